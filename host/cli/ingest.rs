//! Commands that bring events in and distil them.

use super::output::{self, progress_bar, say, with_progress};
use super::scope::Scope;
use crate::agent;
use crate::base::home::Home;
use crate::base::text::count;
use crate::base::trouble;
use crate::brief::briefing;
use crate::capture::backlog::Backlog;
use crate::catalog::Catalog;
use crate::distil::{queue, redo};
use crate::files::upkeep;
use crate::llm::upgrade;
use crate::scrub::Scrubbers;
use crate::semantic::backfill;
use crate::settings::Settings;
use crate::setup::refresh;
use crate::store::Store;
use crate::transfer::claude_mem;
use crate::transfer::claude_mem_settings::TheirSettings;
use anyhow::{Context, Result, bail, ensure};
use std::path::PathBuf;
use std::time::Duration;

fn fail_if_any(errors: &[anyhow::Error], noun: &str) -> Result<()> {
    let Some(first) = errors.first() else { return Ok(()) };
    bail!(
        "{} failed, the first with: {first:#}\nhint: nothing is lost; run this again once the cause is gone",
        count(errors.len(), noun)
    )
}

fn distil(home: &Home, settings: &Settings) -> Result<Vec<anyhow::Error>> {
    let errors = with_progress("Distilling", |progress| queue::run(home, settings, progress))?;
    upkeep::run(home, settings, &Store::open(home)?)?;
    Ok(errors)
}

fn embed(home: &Home) -> Result<()> {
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
    let (sessions, tokens) =
        upgrade::estimate(&store, if scope.options.all_projects { None } else { Some(scope.project(&store)?) })?;
    if sessions.is_empty() {
        return say("A model has rewritten every observation already.");
    }
    let cap = settings.llm.daily_tokens.0;
    scope.confirm(&format!(
        "Send {} to the model, for about {tokens} tokens (at most {cap} a day)?",
        count(sessions.len(), "session")
    ))?;
    upgrade::request(&store, &sessions)?;
    process(scope)?;
    match store.upkeep().chores(crate::store::Chores::FOR_MODEL)?.len() {
        0 => say("Done."),
        left => say(format!("{} will follow later; `daybook status` says why.", count(left, "session"))),
    }
}

pub fn rebuild(scope: &Scope) -> Result<()> {
    let (settings, store) = scope.open()?;
    let project = scope.options.project.as_ref().map(|_| scope.project(&store)).transpose()?;
    let cleaned = with_progress("Scrubbing", |progress| redo::scrub_again(&scope.home, &settings, project, progress))?;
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
            upgrade::run(home, &settings, Duration::ZERO)?;
        }
        Ok(())
    };
    Settings::load(home).and_then(work).inspect_err(|error| {
        trouble::report(home, "process", &format!("{error:#}. Events are kept; `daybook process` tries again."));
    })?;
    backfill::run_in_background(home)
}

pub fn transcripts(scope: &Scope, folder: Option<PathBuf>) -> Result<()> {
    ensure!(
        scope.options.project.is_none(),
        "each transcript names its own project\nhint: pass the folder that holds that project's transcripts"
    );
    let root = match folder {
        Some(folder) if !folder.exists() => {
            bail!("there is no {}\nhint: pass a folder of .jsonl transcripts", folder.display())
        }
        Some(folder) => std::path::absolute(folder)?,
        None => agent::DEFAULT.history()?,
    };
    let home = &scope.home;
    let (mut settings, store) = scope.open()?;
    if store.property(claude_mem::EXCLUSIONS_ADOPTED)?.is_empty() {
        let theirs = TheirSettings::find()?.exclusions();
        if !theirs.is_empty() {
            output::remark(&format!("Leaving out the projects that claude-mem excludes: {}.", theirs.join(", ")));
        }
        settings.capture.exclude_projects.extend(theirs.try_into().map_err(anyhow::Error::msg)?);
    }
    let before = store.activity().counts()?;
    // What hooks left waiting goes first, so that the transcripts find it in place.
    distil(home, &settings)?;

    let scrubbers = Scrubbers::load(&Catalog::open(home, &settings)?)?;
    let backlog = Backlog { home, settings: &settings, store: &store, scrubbers: &scrubbers };
    let (mut files, observers) = (agent::DEFAULT.find_transcripts(&root), claude_mem::observer_sessions());
    files.retain(|file| file.file_stem().is_none_or(|session| !observers.contains(&*session.to_string_lossy())));
    let size = |path: &PathBuf| path.metadata().map_or(0, |file| file.len());
    let bar = progress_bar("Reading", files.iter().map(size).sum());
    let (mut bad_lines, mut errors) = (0, Vec::new());
    for path in &files {
        match backlog.read(path) {
            Ok(0) => {}
            Ok(skipped) => {
                log::warn!("skipped {} in {}", count(skipped, "bad line"), path.display());
                bad_lines += skipped;
            }
            Err(error) => errors.push(error.context(path.display().to_string())),
        }
        bar.inc(size(path));
    }
    drop(bar);
    errors.extend(distil(home, &settings)?);

    let after = store.activity().counts()?;
    let sessions = after.sessions.saturating_sub(before.sessions);
    let prompts = after.prompts.saturating_sub(before.prompts);
    let tool_calls = after.tool_calls.saturating_sub(before.tool_calls);
    if scope.options.json {
        let added = serde_json::json!({
            "files": files.len(),
            "sessions": sessions,
            "prompts": prompts,
            "tool_calls": tool_calls,
            "bad_lines": bad_lines,
        });
        output::json(&added)?;
    } else if files.is_empty() {
        say(format!("There are no transcripts (.jsonl) in {}.", root.display()))?;
    } else {
        let added = [count(sessions, "session"), count(prompts, "prompt"), count(tool_calls, "tool call")].join(", ");
        say(format!("Read {} and added {added}.", count(files.len(), "file")))?;
        if bad_lines > 0 {
            say(format!("Skipped {}; {} names the files.", count(bad_lines, "bad line"), home.log().display()))?;
        }
    }
    fail_if_any(&errors, "transcript")?;
    embed(home).context("everything is imported, but not all of it can be found by meaning")
}
