//! `backup`, `restore` and `repair`.

use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::capture::pauses::{Pause, Pauses};
use crate::settings::Settings;
use crate::store::Store;
use crate::store::replacing::{self, Repair};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// A backup's property. Without the pauses, an import on another machine would bring that time in.
const PAUSES: &str = "pauses";

/// `target` is a file, a folder, or `None` for the data folder's own. Returns the file.
pub fn back_up(home: &Home, settings: &Settings, store: &Store, target: Option<PathBuf>) -> Result<PathBuf> {
    if target.is_some() {
        settings.policy.permit_export()?;
    }
    let name = format!("daybook-{}.db", replacing::timely_name());
    let file = match target {
        Some(folder) if folder.is_dir() || folder.to_string_lossy().ends_with(std::path::is_separator) => {
            folder.join(name)
        }
        Some(file) => file,
        None => home.join(replacing::BACKUPS).join(name),
    };
    let file = std::path::absolute(file)?;
    ensure!(!file.exists(), "{} exists already\nhint: name another file, or a folder", file.display());
    settings.policy.audit_copy(home, "backup", serde_json::json!({ "file": file }))?;
    let pauses: Vec<Pause> = Pauses::load(home)?.ended().collect();
    store
        .upkeep()
        .back_up(&file, &[(PAUSES, serde_json::to_string(&pauses)?)])
        .with_context(|| format!("cannot write {}", file.display()))?;
    Ok(file)
}

/// `confirm` is asked once the backup has proved sound. Returns where the replaced store is kept.
pub fn restore(home: &Home, file: &Path, confirm: impl FnOnce() -> Result<()>) -> Result<PathBuf> {
    let is_the_store =
        dunce::canonicalize(file).is_ok_and(|file| dunce::canonicalize(home.database()).ok() == Some(file));
    ensure!(!is_the_store, "that is the store itself\nhint: name a file that `daybook backup` wrote");
    let backup = replacing::open_backup(file).with_context(|| format!("cannot restore {}", file.display()))?;
    confirm()?;
    let _lock = Lock::wait(home, Job::QUEUE)?;
    let set_aside = replacing::restore(home, &backup)?;
    let pauses: Vec<Pause> = serde_json::from_str(&Store::open(home)?.property(PAUSES)?).unwrap_or_default();
    pauses.into_iter().try_for_each(|pause| Pauses::adopt(home, pause))?;
    Ok(set_aside)
}

/// `None` if the store is sound.
pub fn repair(home: &Home) -> Result<Option<Repair>> {
    let _lock = Lock::wait(home, Job::QUEUE)?;
    replacing::repair(home)
}
