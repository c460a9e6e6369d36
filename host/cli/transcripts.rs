//! Imports an agent's past sessions.

use super::ingest::{distil, embed, fail_if_any};
use super::output::{self, progress_bar, say};
use super::scope::Scope;
use crate::agent::{self, Agent};
use crate::base::text::count;
use crate::capture::backlog::{Backlog, Skipped};
use crate::catalog::Catalog;
use crate::scrub::Scrubbers;
use crate::transfer::claude_mem;
use crate::transfer::claude_mem_settings::TheirSettings;
use anyhow::{Context, Result, bail, ensure};
use std::path::PathBuf;

/// A transcript that fails costs no other.
fn read_all(backlog: &Backlog, agent: &dyn Agent, files: &[PathBuf]) -> (Skipped, Vec<anyhow::Error>) {
    let size = |path: &PathBuf| agent.transcript_size(path).unwrap_or(0).max(1);
    let bar = progress_bar("Reading", files.iter().map(size).sum());
    let (mut all, mut errors) = (Skipped::default(), Vec::new());
    for path in files {
        match backlog.read(agent, path) {
            Ok(Skipped { bad_lines: 0, unknown_records: 0 }) => {}
            Ok(Skipped { bad_lines, unknown_records }) => {
                let skipped = [count(bad_lines, "bad line"), count(unknown_records, "unknown record")];
                log::warn!("skipped {} in {}", skipped.join(" and "), path.display());
                all.bad_lines += bad_lines;
                all.unknown_records += unknown_records;
            }
            Err(error) if format!("{error}").contains(&*path.to_string_lossy()) => errors.push(error),
            Err(error) => errors.push(error.context(path.display().to_string())),
        }
        bar.inc(size(path));
    }
    (all, errors)
}

pub fn import(scope: &Scope, agent: &dyn Agent, given: Option<PathBuf>) -> Result<()> {
    ensure!(
        scope.options.project.is_none(),
        "each transcript names its own project\nhint: pass the folder that holds that project's transcripts"
    );
    let root = match given {
        Some(path) if !path.exists() => {
            bail!("there is no {}\nhint: pass where {} keeps its sessions", path.display(), agent.title())
        }
        Some(path) => std::path::absolute(path)?,
        None => agent.history()?,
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
    let (mut files, observers) = (agent.find_transcripts(&root)?, claude_mem::observer_sessions());
    files.retain(|file| file.file_stem().is_none_or(|session| !observers.contains(&*session.to_string_lossy())));
    let backlog = Backlog { home, settings: &settings, store: &store, scrubbers: &scrubbers };
    let (Skipped { bad_lines, unknown_records }, mut errors) = read_all(&backlog, agent, &files);
    errors.extend(distil(home, &settings)?);

    let after = store.activity().counts()?;
    let sessions = after.sessions.saturating_sub(before.sessions);
    let prompts = after.prompts.saturating_sub(before.prompts);
    let tool_calls = after.tool_calls.saturating_sub(before.tool_calls);
    if scope.options.json {
        let mut added = serde_json::json!({
            "files": files.len(),
            "sessions": sessions,
            "prompts": prompts,
            "tool_calls": tool_calls,
            "bad_lines": bad_lines,
        });
        // Claude Code's transcripts are mostly bookkeeping, which is not counted.
        if agent.name() != agent::DEFAULT.name() {
            added["unknown_records"] = unknown_records.into();
        }
        output::json(&added)?;
    } else if files.is_empty() {
        say(format!("There are no transcripts of {} in {}.", agent.title(), root.display()))?;
    } else {
        let added = [count(sessions, "session"), count(prompts, "prompt"), count(tool_calls, "tool call")].join(", ");
        say(format!("Read {} of {} and added {added}.", count(files.len(), "transcript"), agent.title()))?;
        for (number, noun) in [(bad_lines, "bad line"), (unknown_records, "unknown record")] {
            if number > 0 {
                say(format!("Skipped {}; {} names the files.", count(number, noun), home.log().display()))?;
            }
        }
    }
    errors.iter().skip(1).for_each(|error| output::remark(&format!("{error:#}")));
    fail_if_any(&errors, "transcript")?;
    embed(home).context("everything is imported, but not all of it can be found by meaning")
}
