//! The user's say over memory: remembering, pinning, correcting, forgetting, and keeping copies.

pub mod amend;
pub mod backups;
pub mod configure;
pub mod forget;
pub mod lessons;
pub mod notes;
pub mod phrase;
pub mod pruning;
pub mod saving;
pub mod steps;
pub mod syncing;

use crate::base::home::Home;
use crate::base::text::{clip, one_line};
use crate::distil::{self, Components, LESSON_COLUMNS};
use crate::scrub::private;
use crate::settings::Settings;
use crate::store::Store;
use anyhow::{Result, ensure};

/// The error for a change to something that is no longer as its author saw it.
#[derive(Debug)]
pub struct Outdated(pub String);

impl std::fmt::Display for Outdated {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// A lesson or a step as the user typed it. One that would be cut is refused.
fn typed_line(text: &str) -> Result<String> {
    let mut text = text.to_owned();
    private::strip(&mut text);
    let line = one_line(&text);
    ensure!(!line.is_empty(), "there is no text\nhint: give one line");
    ensure!(
        clip(&line, LESSON_COLUMNS) == line,
        "that is over {LESSON_COLUMNS} characters\nhint: shorten it, or keep it as a note with `daybook remember`"
    );
    Ok(line)
}

/// Shows a change at once, without waiting for `process`.
fn distil_now(home: &Home, settings: &Settings, store: &Store, session: &str) -> Result<()> {
    distil::session_called(store, &Components::load(home, settings)?, session)
}
