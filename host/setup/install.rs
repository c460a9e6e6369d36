//! `install` and `uninstall`.

use super::layout::{self, Receipt};
use crate::agent;
use crate::base::home::{Home, unless_missing};
use crate::catalog::Catalog;
use crate::settings::Settings;
use crate::store::Store;
use crate::transfer::claude_mem;
use crate::transfer::claude_mem_settings::TheirSettings;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// Returns where the program now is, and what the user should know. Running it again changes nothing.
pub fn install(home: &Home) -> Result<(PathBuf, Vec<String>)> {
    let agent = agent::DEFAULT;
    let present = agent.footprint()?;
    let footprint = Receipt::load(home).map_or(present, |receipt| receipt.footprint);
    let store = Store::open(home)?;
    let mut notes = Vec::from_iter(agent.check_version().err().map(|error| format!("warning: {error:#}")));
    // Before any hook is registered, so that no excluded project is ever recorded.
    let theirs = store.property(claude_mem::EXCLUSIONS_ADOPTED)?.is_empty().then(TheirSettings::find).transpose()?;
    if let Some(note) = theirs.map(|theirs| theirs.adopt_exclusions(home)).transpose()?.flatten() {
        store.set_property(claude_mem::EXCLUSIONS_ADOPTED, "yes")?;
        notes.push(note);
    }
    Catalog::open(home, &Settings::load(home)?)?.warm_up()?;
    layout::write(home, footprint)?;
    agent.install(home)?;
    Ok((layout::program(home), notes))
}

/// Leaves the store and the settings.
pub fn uninstall(home: &Home) -> Result<()> {
    agent::DEFAULT.uninstall(home, Receipt::load(home).map(|receipt| receipt.footprint).as_ref())?;
    unless_missing(std::fs::remove_file(Receipt::file(home)))?;
    let (cache, program) = (home.join("cache"), layout::program(home));
    unless_missing(std::fs::remove_dir_all(&cache)).with_context(|| format!("cannot remove {}", cache.display()))?;
    unless_missing(remove_program(&program)).with_context(|| format!("cannot remove {}", program.display()))?;
    let _ = std::fs::remove_dir(home.join("bin"));
    Ok(())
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
