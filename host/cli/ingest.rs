//! Commands that distil events.

use super::output::{self, say, with_progress};
use super::scope::Scope;
use crate::base::home::Home;
use crate::base::text::count;
use crate::base::trouble;
use crate::brief::briefing;
use crate::distil::rescan::{self, Purpose};
use crate::distil::{queue, redo};
use crate::files::upkeep;
use crate::llm::upgrade;
use crate::semantic::backfill;
use crate::settings::Settings;
use crate::setup::refresh;
use crate::store::Store;
use anyhow::{Result, bail, ensure};
use std::time::Duration;

pub fn fail_if_any(errors: &[anyhow::Error], noun: &str) -> Result<()> {
    let Some(first) = errors.first() else { return Ok(()) };
    bail!(
        "{} failed, the first with: {first:#}\nhint: nothing is lost; run this again once the cause is gone",
        count(errors.len(), noun)
    )
}

pub fn distil(home: &Home, settings: &Settings) -> Result<Vec<anyhow::Error>> {
    let errors = with_progress("Distilling", |progress| queue::run(home, settings, progress))?;
    upkeep::run(home, settings, &Store::open(home)?)?;
    Ok(errors)
}

pub fn embed(home: &Home) -> Result<()> {
    with_progress("Indexing", |progress| backfill::run(home, progress))
}

pub fn catch_up(home: &Home) -> Result<()> {
    fail_if_any(&distil(home, &Settings::load(home)?)?, "session")?;
    embed(home)
}

pub fn process(scope: &Scope) -> Result<()> {
    Settings::load(&scope.home)?;
    refresh::run(&scope.home)?;
    let settings = Settings::load(&scope.home)?;
    let write_files = || upkeep::run(&scope.home, &settings, &Store::open(&scope.home)?);
    rescan::after_upgrade(&scope.home, &settings, &write_files)
        .unwrap_or_else(|error| log::warn!("not scrubbed anew: {error:#}"));
    if settings.llm.provider.is_on() {
        distil(&scope.home, &settings)?;
        upgrade::run(&scope.home, &settings, Duration::MAX)?;
    }
    catch_up(&scope.home)?;
    briefing::check_the_rest(&scope.home, &settings, &Store::open(&scope.home)?)
}

/// History goes to a model only this way.
pub fn rewrite(scope: &Scope) -> Result<()> {
    let (settings, store) = scope.open()?;
    ensure!(
        settings.llm.provider.is_on(),
        "no model provider is set\nhint: `daybook config set llm.provider claude`, or another"
    );
    catch_up(&scope.home)?;
    let project = (!scope.options.all_projects).then(|| scope.project(&store)).transpose()?;
    let (sessions, tokens) = upgrade::estimate(&store, project)?;
    if sessions.is_empty() {
        return say("A model has rewritten every observation already.");
    }
    let cap = settings.llm.daily_tokens.0;
    scope.confirm(&format!(
        "Send {} to the model, for about {tokens} tokens (at most {cap} a day)?",
        count(sessions.len(), "session")
    ))?;
    upgrade::request(&scope.home, &store, &sessions)?;
    process(scope)?;
    if let Some(setback) = upgrade::last_setback(&scope.home) {
        let left = upgrade::estimate(&store, project)?.0.len();
        return say(format!("Work is left in {left} of {}. {setback}", count(sessions.len(), "session")));
    }
    match store.upkeep().chores(crate::store::Chores::FOR_MODEL)?.len() {
        0 => say("Done."),
        left => say(format!("{} will follow later; `daybook status` says why.", count(left, "session"))),
    }
}

pub fn rebuild(scope: &Scope) -> Result<()> {
    let (settings, store) = scope.open()?;
    let project = scope.options.project.as_ref().map(|_| scope.project(&store)).transpose()?;
    let scrub =
        |progress: &dyn Fn(usize, usize)| rescan::run((&scope.home, &settings), project, Purpose::Rebuild, progress);
    let cleaned = with_progress("Scrubbing", scrub)?.events;
    fail_if_any(&distil(&scope.home, &settings)?, "session")?;
    embed(&scope.home)?;
    let observations = store.activity().counts()?.observations;
    if scope.options.json {
        return output::json(&serde_json::json!({ "events_cleaned": cleaned, "observations": observations }));
    }
    say(format!(
        "Masked more in {}, and derived everything again. The store has {}.",
        count(cleaned, "event"),
        count(observations, "observation")
    ))
}

pub fn scan(scope: &Scope, fix: bool) -> Result<()> {
    let (settings, store) = scope.open()?;
    let project = scope.options.project.as_ref().map(|_| scope.project(&store)).transpose()?;
    if !settings.capture.redact {
        output::remark("warning: capture.redact is off, so only the scrubbers that you added are run");
    }
    let purpose = if fix { Purpose::Mask } else { Purpose::Count };
    let found =
        with_progress("Scanning", |progress| rescan::run((&scope.home, &settings), project, purpose, progress))?;
    if fix {
        fail_if_any(&distil(&scope.home, &settings)?, "session")?;
        redo::sweep(&scope.home, &store)?;
    }
    if scope.options.json {
        let rescan::Found { kinds, events, sessions } = found;
        return output::json(
            &serde_json::json!({ "kinds": kinds, "events": events, "sessions": sessions, "fixed": fix }),
        );
    }
    found.kinds.iter().try_for_each(|(kind, number)| say(format!("{number:7}  {kind}")))?;
    let extent = format!("{} of {}", count(found.events, "event"), count(found.sessions, "session"));
    say(match (found.events, fix) {
        (0, _) if !settings.capture.redact => {
            "Masking is off, so secrets were not looked for.\nhint: `daybook config set capture.redact true`".into()
        }
        (0, _) => "Today's scrubbers find nothing more in the store.".into(),
        (_, false) => format!("Those are in {extent}. Nothing was changed; `daybook scan --fix` masks them for good."),
        (_, true) => format!(
            "Masked those in {extent}. Backups and exports made earlier still have them, also those in the data folder's backups/."
        ),
    })
}

/// No one reads this run's stderr, so its faults are kept for the next session start.
pub fn process_in_background(home: &Home) -> Result<()> {
    ensure!(home.config().exists(), "the data folder is gone");
    if let Err(error) = refresh::run(home) {
        trouble::report(home, "upgrade", &format!("{error:#}. Run `daybook install` to finish the upgrade."));
    }
    let work = |settings: Settings| {
        let write_files = || upkeep::run(home, &settings, &Store::open(home)?);
        // Whoever finds another run at work leaves the rest to that one.
        if queue::run_unless_running(home, &settings, &write_files)? {
            briefing::check_the_rest(home, &settings, &Store::open(home)?)?;
            rescan::after_upgrade(home, &settings, &write_files)?;
            upgrade::run(home, &settings, Duration::ZERO)?;
            crate::control::syncing::after_sessions(home, &settings)?;
        }
        Ok(())
    };
    Settings::load(home).and_then(work).inspect_err(|error| {
        trouble::report(home, "process", &format!("{error:#}. Events are kept; `daybook process` tries again."));
    })?;
    backfill::run_in_background(home)
}
