//! Scrubbed deliveries that wait, a file each, until the database can take them.

use super::{Delivery, Store};
use crate::base::home::{Home, files_in, read_optional, write_atomically};
use crate::base::{clock, trouble};
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};

pub fn files(home: &Home) -> Vec<PathBuf> {
    files_in(&home.join("spool"), "json")
}

pub fn unreadable(home: &Home) -> Vec<PathBuf> {
    files_in(&home.join("spool"), "unreadable")
}

pub fn put(home: &Home, delivery: &Delivery) -> Result<()> {
    let name = format!("{:015}-{}.json", clock::now(), uuid::Uuid::new_v4().simple());
    write_atomically(&home.join("spool").join(name), &serde_json::to_vec(delivery)?)
}

/// `None` if another process took it first, or if it had to be set aside.
pub fn read(home: &Home, path: &Path) -> Option<Delivery> {
    let delivery = read_optional(path).transpose()?.ok().and_then(|text| serde_json::from_str(&text).ok());
    if delivery.is_none() && fs::rename(path, path.with_extension("unreadable")).is_ok() {
        trouble::report(home, "spool", &format!("{} could not be read and was set aside", path.display()));
    }
    delivery
}

/// Moves up to `most` deliveries into the store. One that is moved twice, by two
/// processes or after a crash, changes nothing.
pub fn drain(store: &Store, most: usize) -> Result<()> {
    for path in files(&store.home).into_iter().take(most) {
        if let Some(delivery) = read(&store.home, &path) {
            store.events().accept(&delivery)?;
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}
