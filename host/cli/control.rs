//! Commands that change how Daybook behaves.

use super::output::{self, say};
use super::scope::Scope;
use crate::base::clock;
use crate::capture::pauses::Pauses;
use crate::control::configure;
use crate::files::Output;
use crate::project::Place;
use crate::settings::{Settings, edit};
use crate::store::Store;
use anyhow::{Result, bail, ensure};

/// Every place of the chosen project, the nearest first; none for all projects.
fn places(scope: &Scope) -> Result<Vec<Place>> {
    scope.home.create()?;
    if scope.options.all_projects {
        return Ok(Vec::new());
    }
    let store = match Store::open(&scope.home) {
        // A damaged store must not stand in the way of a pause.
        Err(_) if scope.options.project.is_none() => return Ok(vec![Place::of(&std::env::current_dir()?)]),
        store => store?,
    };
    scope.places(&store)
}

fn name(places: &[Place]) -> &str {
    places.first().map_or("all projects", Place::name)
}

pub fn pause(scope: &Scope) -> Result<()> {
    let places = places(scope)?;
    Pauses::begin(&scope.home, places.clone(), clock::now())?;
    let resume = if places.is_empty() { "daybook resume --all-projects" } else { "daybook resume" };
    say(format!("Recording is paused in {}, until `{resume}`.", name(&places)))
}

pub fn resume(scope: &Scope) -> Result<()> {
    let places = places(scope)?;
    let pauses = Pauses::end(&scope.home, &places, clock::now())?;
    let still_paused = places.first().is_some_and(|place| pauses.hold(place));
    ensure!(!still_paused, "recording is paused in all projects\nhint: run `daybook resume --all-projects`");
    // Settings that cannot be read must not stand in the way either.
    let layout = |place: &Place| Some(Output::at(&scope.home, &Settings::load(&scope.home).ok()?, &place.tree).layout);
    if let Some(notice) = places.first().and_then(layout).and_then(|layout| layout.pause_notice()) {
        bail!(notice);
    }
    say(format!("Recording is on in {}.", name(&places)))
}

#[derive(clap::Subcommand)]
pub enum Config {
    /// Print one setting
    Get { key: String },
    /// Change one setting; a list is written a,b,c
    Set {
        key: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Put one setting back to its default
    Unset { key: String },
    /// Print every setting
    List,
}

pub fn config(scope: &Scope, action: Config) -> Result<()> {
    let json = scope.options.json;
    ensure!(
        scope.options.project.is_none(),
        "`config` acts on every project\nhint: a project's own settings go in daybook.toml at its root"
    );
    match action {
        Config::Set { key, value } => {
            configure::set(&scope.home, &key, &value)?
                .iter()
                .for_each(|text| output::remark(&format!("warning: {text}")));
            Ok(())
        }
        Config::Unset { key } => edit::unset(&scope.home, &key),
        Config::Get { key } => match edit::get(&Settings::load(&scope.home)?, &key)? {
            serde_json::Value::String(text) if !json => say(text),
            value => say(value.to_string()),
        },
        Config::List if json => output::json(&edit::list(&Settings::load(&scope.home)?)?),
        Config::List => edit::list(&Settings::load(&scope.home)?)?
            .iter()
            .try_for_each(|(key, value)| say(format!("{key} = {value}"))),
    }
}
