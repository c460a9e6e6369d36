//! Faults that the user must hear of, at the next session start and in `status`.
//!
//! They are plain files, one for each area, so they can be written when the
//! database cannot.

use super::home::{Home, files_in, write_atomically};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

fn file(home: &Home, area: &str) -> PathBuf {
    home.join("trouble").join(area).with_extension("txt")
}

pub fn report(home: &Home, area: &str, message: &str) {
    log::error!("{area}: {message}");
    if home.root().is_dir() {
        let _ = write_atomically(&file(home, area), message.as_bytes());
    }
}

pub fn resolve(home: &Home, area: &str) {
    let _ = fs::remove_file(file(home, area));
}

pub fn read(home: &Home, area: &str) -> Option<String> {
    fs::read_to_string(file(home, area)).ok()
}

pub fn list(home: &Home) -> Vec<String> {
    files_in(&home.join("trouble"), "txt").iter().filter_map(|path| fs::read_to_string(path).ok()).collect()
}

/// Lists them for the last time. A fault that persists reports itself again.
pub fn take(home: &Home) -> Vec<String> {
    let messages = list(home);
    for path in files_in(&home.join("trouble"), "txt") {
        let _ = fs::remove_file(path);
    }
    messages
}

/// A component's last failure is shown for this long.
const REMEMBERED: Duration = Duration::from_secs(7 * 86_400);

fn failure_file(home: &Home, component: &str) -> PathBuf {
    home.join("failures").join(format!("{component}.txt"))
}

/// Unlike a report, this outlasts the next session start.
pub fn blame(home: &Home, component: &str, message: &str) {
    if home.root().is_dir() {
        let when = super::clock::local(super::clock::now(), "%Y-%m-%d %H:%M");
        let _ = write_atomically(&failure_file(home, component), format!("{when}: {message}").as_bytes());
    }
}

pub fn last_failure(home: &Home, component: &str) -> Option<String> {
    let path = failure_file(home, component);
    let age = path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
    fs::read_to_string(path).ok().filter(|_| age < REMEMBERED)
}

pub fn absolve(home: &Home, component: &str) {
    let _ = fs::remove_file(failure_file(home, component));
}
