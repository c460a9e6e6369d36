//! What a command acts on: the data folder, and one project or all.

use crate::base::home::Home;
use crate::domain::ids::{ProjectId, RecordId};
use crate::project::Place;
use crate::search::Request;
use crate::search::criteria::Criteria;
use crate::settings::Settings;
use crate::store::Store;
use crate::verdict::Checker;
use anyhow::{Context, Result, ensure};
use std::io::{IsTerminal, Write};

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// A project's path or folder name [default: the working directory's]
    #[arg(long, global = true, value_name = "PROJECT")]
    pub project: Option<String>,
    /// Act on every project
    #[arg(long, global = true, conflicts_with = "project")]
    pub all_projects: bool,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Do not ask for confirmation
    #[arg(long, short, global = true)]
    pub yes: bool,
}

pub struct Scope {
    pub home: Home,
    pub options: Options,
}

impl Scope {
    pub fn open(&self) -> Result<(Settings, Store)> {
        Ok((Settings::load(&self.home)?, Store::open(&self.home)?))
    }

    pub fn place(&self, store: &Store) -> Result<Place> {
        match &self.options.project {
            Some(wanted) => store.projects().place_called(wanted),
            None => {
                Ok(Place::of(&std::env::current_dir().context("the working directory is gone\nhint: pass --project")?))
            }
        }
    }

    /// The working directory, or the named project's folder.
    pub fn folder(&self, store: &Store) -> Result<std::path::PathBuf> {
        if self.options.project.is_some() { Ok(self.place(store)?.tree) } else { Ok(std::env::current_dir()?) }
    }

    /// The id of a project of which something is recorded.
    pub fn project(&self, store: &Store) -> Result<ProjectId> {
        let place = self.place(store)?;
        Ok(store
            .projects()
            .find(&place)?
            .with_context(|| format!("nothing is recorded for {}\nhint: pass --project or --all-projects", place.root))?
            .id)
    }

    /// Every place of the chosen project, the nearest first.
    pub fn places(&self, store: &Store) -> Result<Vec<Place>> {
        let place = self.place(store)?;
        let others =
            store.projects().find(&place)?.map_or(Ok(Vec::new()), |project| store.projects().places_of(project.id))?;
        Ok([place].into_iter().chain(others).collect())
    }

    /// Checks against the working tree that was named, or else the one that the command runs in.
    pub fn checker<'a>(&'a self, store: &'a Store) -> Checker<'a> {
        Checker::new(&self.home, store, self.place(store).ok().as_ref())
    }

    pub fn request(&self, store: &Store, criteria: &Criteria) -> Result<Request> {
        let place = (!self.options.all_projects).then(|| self.place(store)).transpose()?;
        criteria.request(store, place.as_ref())
    }

    pub fn confirm(&self, question: &str) -> Result<()> {
        confirm(question, self.options.yes)
    }

    /// Says that a listing is empty, and where else to look.
    pub fn report_nothing(&self, what: &str) {
        let wider = if self.options.all_projects { "" } else { " in this project; --all-projects looks in the others" };
        super::output::remark(&format!("{what}{wider}."));
    }
}

/// Asks on the terminal. Anything but a yes is a no.
pub fn is_agreed(question: &str) -> Result<bool> {
    write!(std::io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

/// Ids are shown as `#41`, and may be given back that way.
pub fn record_id(text: &str) -> Result<RecordId, &'static str> {
    text.trim_start_matches('#').parse().map(RecordId).map_err(|_| "an id is a number, such as 41")
}

pub fn confirm(question: &str, is_said_yes: bool) -> Result<()> {
    if !is_said_yes {
        ensure!(std::io::stdin().is_terminal(), "{question}\nhint: there is no terminal to answer on; pass --yes");
        ensure!(is_agreed(question)?, "nothing was done");
    }
    Ok(())
}
