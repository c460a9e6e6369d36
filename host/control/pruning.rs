//! `prune`: gives disk space back.

use super::forget::Plan;
use crate::base::home::Home;
use crate::catalog::Catalog;
use crate::distil::erasure::{self, Request};
use crate::domain::event::Withheld;
use crate::domain::ids::{ProjectId, SessionId};
use crate::settings::Settings;
use crate::store::Store;
use anyhow::Result;
use std::collections::HashSet;
use std::fs;
use std::time::Duration;
use walkdir::WalkDir;

/// A temporary file of this age belongs to a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// Erases nothing yet. Pinned records are spared.
pub fn older_than(
    home: &Home,
    settings: &Settings,
    store: &Store,
    project: Option<ProjectId>,
    time: i64,
) -> Result<Plan> {
    let sessions = HashSet::<SessionId>::from_iter(store.sessions().ids(project)?);
    let old = store.events().before(time, true)?.into_iter().filter(|(session, _)| sessions.contains(session));
    let plans = old.map(|(session, events)| erasure::plan(store, session, Request::of(events), Withheld::Expired));
    Plan::of((home, settings, store), plans.collect::<Result<_>>()?, None)
}

pub fn remove_leftovers(home: &Home, settings: &Settings) -> Result<()> {
    Catalog::open(home, settings)?.drop_unused_compiled();
    let is_abandoned = |entry: &walkdir::DirEntry| {
        let age = entry.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
        entry.file_name().to_string_lossy().starts_with(".tmp") && age > Some(ABANDONED_AFTER)
    };
    for entry in WalkDir::new(home.root()).min_depth(1).max_depth(2).into_iter().flatten().filter(is_abandoned) {
        let _ =
            if entry.file_type().is_dir() { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) };
    }
    Ok(())
}

pub fn bytes_on_disk(home: &Home) -> u64 {
    let files = WalkDir::new(home.root()).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
}
