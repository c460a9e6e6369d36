//! `install`, `uninstall` and `demo`.

use super::output::{DIM, say, styled};
use super::scope::Scope;
use crate::agent::claude::demo;
use crate::settings::Settings;
use crate::setup::install;
use anyhow::{Context, Result};

pub fn install(scope: &Scope, import: bool) -> Result<()> {
    Settings::load(&scope.home)?;
    let (program, notes) = install::install(&scope.home)?;
    say(format!("Installed {} and its Claude Code plugin.", program.display()))?;
    notes.into_iter().try_for_each(say)?;
    if import {
        super::ingest::transcripts(scope, None)
            .context("Daybook is installed, but past sessions were not all imported")?;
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
    say("New sessions are now recorded. In a project, `daybook context` shows what the next one will be told.")
}

pub fn uninstall(scope: &Scope) -> Result<()> {
    install::uninstall(&scope.home)?;
    say(format!("Removed the plugin. What was recorded is still in {}.", scope.home.root().display()))
}

pub fn demo() -> Result<()> {
    say("Playing two sample sessions through the real hooks and components, in a scratch store.\n")?;
    let index = demo::play(|session, prompt| styled(&format!("{DIM}session {session} >{DIM:#} {prompt}")))?;
    say(format!("\nThe made-up key was masked before anything was stored. The next session starts with:\n\n{index}"))
}
