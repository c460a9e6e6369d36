//! `install` and `uninstall`.

use super::layout::{self, Footprints, Receipt};
use crate::agent::{self, Agent};
use crate::base::home::{Home, unless_missing};
use crate::catalog::Catalog;
use crate::settings::Settings;
use crate::store::Store;
use crate::transfer::claude_mem;
use crate::transfer::claude_mem_settings::TheirSettings;
use anyhow::{Context, Result, ensure};
use std::path::Path;

/// What was done about each agent. One that fails costs no other.
#[derive(Default)]
pub struct Outcome {
    pub done: Vec<&'static dyn Agent>,
    /// What the user should know.
    pub notes: Vec<String>,
    pub errors: Vec<anyhow::Error>,
}

impl Outcome {
    /// `None` if it failed.
    fn unless_failed<T>(&mut self, agent: &dyn Agent, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error.context(agent.title()))).ok()
    }
}

/// Those whose program is on PATH.
pub fn present() -> Vec<&'static dyn Agent> {
    agent::ALL.iter().copied().filter(|agent| which::which(agent.name()).is_ok()).collect()
}

pub fn footprints(home: &Home) -> Footprints {
    Receipt::load(home).map(|receipt| receipt.footprints()).unwrap_or_default()
}

/// In one agent, or in all that are present. Running it again changes nothing.
pub fn install(home: &Home, chosen: Option<&'static dyn Agent>) -> Result<Outcome> {
    let mut agents = chosen.map_or_else(present, |agent| vec![agent]);
    ensure!(
        !agents.is_empty(),
        "there is no `claude` on PATH, nor `codex`, `gemini` or `opencode`\n\
         hint: install one, add its folder to PATH, or name it with --agent"
    );
    let (mut outcome, mut footprints) = (Outcome::default(), footprints(home));
    agents.retain(|&agent| {
        let Some(now) = outcome.unless_failed(agent, agent.footprint()) else { return false };
        footprints.entry(agent.name().into()).or_insert(now);
        outcome.notes.extend(agent.check_version().err().map(|error| format!("warning: {error:#}")));
        true
    });
    if agents.is_empty() {
        return Ok(outcome);
    }
    let store = Store::open(home)?;
    // Before any hook is registered, so that no excluded project is ever recorded.
    let theirs = store.property(claude_mem::EXCLUSIONS_ADOPTED)?.is_empty().then(TheirSettings::find).transpose()?;
    if let Some(note) = theirs.map(|theirs| theirs.adopt_exclusions(home)).transpose()?.flatten() {
        store.set_property(claude_mem::EXCLUSIONS_ADOPTED, "yes")?;
        outcome.notes.push(note);
    }
    Catalog::open(home, &Settings::load(home)?)?.warm_up()?;
    layout::write(home, footprints.clone())?;
    for agent in agents {
        let installed = agent.install(home, &layout::program(home), &footprints[agent.name()]);
        if let Some(left_to_do) = outcome.unless_failed(agent, installed) {
            outcome.done.push(agent);
            outcome.notes.extend(left_to_do);
        }
    }
    Ok(outcome)
}

fn settings_of(agent: &dyn Agent) -> Vec<Option<Vec<u8>>> {
    agent.settings_files().unwrap_or_default().iter().map(|file| std::fs::read(file).ok()).collect()
}

/// From one agent or all. The program goes with the last; the store and the settings stay.
pub fn uninstall(home: &Home, chosen: Option<&'static dyn Agent>) -> Result<Outcome> {
    let (mut outcome, mut footprints) = (Outcome::default(), footprints(home));
    let installed = agent::ALL.iter().copied().filter(|agent| footprints.contains_key(agent.name()));
    let agents = match chosen {
        Some(agent) => vec![agent],
        // The plugin may have been installed from within Claude Code.
        None if footprints.is_empty() => present(),
        None => installed.collect(),
    };
    for agent in agents {
        let before = settings_of(agent);
        if outcome.unless_failed(agent, agent.uninstall(home, footprints.get(agent.name()))).is_none() {
            continue;
        }
        footprints.remove(agent.name());
        match settings_of(agent) == before {
            true => outcome.notes.push(format!("Nothing of Daybook's is in the settings of {}.", agent.title())),
            false => outcome.done.push(agent),
        }
    }
    let receipt = Receipt::load(home);
    if !footprints.is_empty() || !outcome.errors.is_empty() || chosen.is_some() && receipt.is_none() {
        receipt.map_or(Ok(()), |receipt| receipt.with(footprints).save(home))?;
        return Ok(outcome);
    }
    unless_missing(std::fs::remove_file(Receipt::file(home)))?;
    let (cache, program) = (home.join("cache"), layout::program(home));
    unless_missing(std::fs::remove_dir_all(&cache)).with_context(|| format!("cannot remove {}", cache.display()))?;
    unless_missing(remove_program(&program)).with_context(|| format!("cannot remove {}", program.display()))?;
    let _ = std::fs::remove_dir(home.join("bin"));
    Ok(outcome)
}

fn remove_program(program: &Path) -> std::io::Result<()> {
    // Windows does not delete a running program, and an upgrade leaves the last one beside it.
    #[cfg(windows)]
    {
        let _ = std::fs::remove_file(program.with_extension("old"));
        if dunce::canonicalize(program)? == dunce::canonicalize(std::env::current_exe()?)? {
            return self_replace::self_delete();
        }
    }
    std::fs::remove_file(program)
}
