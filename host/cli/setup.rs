//! `install`, `uninstall` and `demo`.

use super::output::{self, DIM, say, styled};
use super::scope::{self, Scope};
use crate::agent::Agent;
use crate::agent::claude::demo;
use crate::control::configure;
use crate::settings::Settings;
use crate::setup::install::{self, Outcome};
use crate::setup::layout;
use anyhow::{Context, Result};
use std::io::IsTerminal;

/// Asked once. `--yes` is for confirmations, and agrees to no cost.
fn offer_notes(scope: &Scope) -> Result<()> {
    const OFFERED: &str = "notes-offered";
    let (settings, store) = scope.open()?;
    let can_ask = std::io::stdin().is_terminal() && std::io::stderr().is_terminal() && !scope.options.yes;
    if !can_ask || settings.notes.by_agent || !store.property(OFFERED)?.is_empty() {
        return Ok(());
    }
    let question = "Have the agent end its replies with a one-line note? It makes better titles and lessons, and costs\n\
        80 tokens a session and about 30 a turn.";
    if scope::is_agreed(question)? {
        configure::set(&scope.home, "notes.by_agent", "true")?;
    } else {
        say("`daybook config set notes.by_agent true` turns that on later.")?;
    }
    store.set_property(OFFERED, "yes")
}

/// Says which of the user's files each was changed in.
fn report(verb: &str, Outcome { done, notes, .. }: &Outcome) -> Result<()> {
    for agent in done {
        let files: Vec<String> = agent.settings_files()?.iter().map(|file| file.display().to_string()).collect();
        say(format!("{verb} {}: {}", agent.title(), files.join(" and ")))?;
    }
    notes.iter().try_for_each(say)
}

fn fail_if_any(mut errors: Vec<anyhow::Error>) -> Result<()> {
    let last = errors.pop();
    errors.iter().for_each(|error| output::remark(&format!("error: {}", output::with_hints_last(error))));
    last.map_or(Ok(()), Err)
}

pub fn install(scope: &Scope, only: Option<&'static dyn Agent>, import: bool) -> Result<()> {
    Settings::load(&scope.home)?;
    let (mut outcome, program) = (install::install(&scope.home, only)?, layout::program(&scope.home));
    if outcome.done.is_empty() {
        return fail_if_any(outcome.errors);
    }
    say(format!("Installed {}.", program.display()))?;
    report("Set up", &outcome)?;
    offer_notes(scope)?;
    for &agent in outcome.done.iter().filter(|_| import) {
        let imported = super::transcripts::import(scope, agent, None);
        outcome.errors.extend(imported.context("Daybook is installed, but past sessions were not all imported").err());
    }
    let here = crate::project::Place::of(&std::env::current_dir()?);
    crate::setup::doctor::other_tools(&scope.home, &Settings::load(&scope.home)?, &here)
        .into_iter()
        .try_for_each(say)?;
    if which::which("daybook").is_err() {
        say(format!(
            "To run `daybook` yourself, add {} to your PATH.",
            program.parent().unwrap_or(&program).display()
        ))?;
    }
    let but = if outcome.notes.iter().any(|note| note.starts_with("warning")) { ", but see the warnings" } else { "" };
    say(format!(
        "New sessions are now recorded{but}. In a project, `daybook context` shows what the next one will be told."
    ))?;
    fail_if_any(outcome.errors)
}

pub fn uninstall(scope: &Scope, only: Option<&'static dyn Agent>) -> Result<()> {
    let outcome = install::uninstall(&scope.home, only)?;
    report("Removed from", &outcome)?;
    fail_if_any(outcome.errors)?;
    say(format!("What was recorded is still in {}.", scope.home.root().display()))
}

pub fn demo() -> Result<()> {
    say("Playing two sample sessions through the real hooks and components, in a scratch store.\n")?;
    let index = demo::play(|session, prompt| styled(&format!("{DIM}session {session} >{DIM:#} {prompt}")))?;
    say(format!("\nThe made-up key was masked before anything was stored. The next session starts with:\n\n{index}"))
}
