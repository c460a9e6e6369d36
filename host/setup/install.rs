//! `install` and `uninstall`.

use super::client::{self, Client};
use super::layout::{self, Receipt};
use crate::base::home::Home;
use crate::catalog::Catalog;
use crate::settings::Settings;
use crate::store::Store;
use crate::transfer::claude_mem;
use crate::transfer::claude_mem_settings::TheirSettings;
use anyhow::{Context, Result};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Returns where the program now is, and what the user should know. Running it again changes nothing.
pub fn install(home: &Home) -> Result<(PathBuf, Vec<String>)> {
    let client = Client::find()?;
    let client_keys =
        Receipt::load(home).map_or_else(client::plugin_keys_present, |receipt| Ok(receipt.client_keys))?;
    let store = Store::open(home)?;
    let mut notes = Vec::from_iter(client.check_version().err().map(|error| format!("warning: {error:#}")));
    // Before any hook is registered, so that no excluded project is ever recorded.
    let theirs = store.property(claude_mem::EXCLUSIONS_ADOPTED)?.is_empty().then(TheirSettings::find).transpose()?;
    if let Some(note) = theirs.map(|theirs| theirs.adopt_exclusions(home)).transpose()?.flatten() {
        store.set_property(claude_mem::EXCLUSIONS_ADOPTED, "yes")?;
        notes.push(note);
    }
    Catalog::open(home, &Settings::load(home)?)?.warm_up()?;
    layout::write(home, client_keys)?;
    client.register(&layout::marketplace(home))?;
    Ok((layout::program(home), notes))
}

/// Leaves the store and the settings.
pub fn uninstall(home: &Home) -> Result<()> {
    Client::find()?.unregister()?;
    if let Some(receipt) = Receipt::load(home) {
        client::remove_leftovers(receipt.client_keys.as_deref())?;
        std::fs::remove_file(Receipt::file(home))?;
    }
    for folder in [layout::marketplace(home), home.join("cache")] {
        removed(std::fs::remove_dir_all(&folder)).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    let program = layout::program(home);
    removed(remove_program(&program)).with_context(|| format!("cannot remove {}", program.display()))?;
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

fn removed(result: std::io::Result<()>) -> std::io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
