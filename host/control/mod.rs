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

use crate::base::home::Home;
use crate::distil::{self, Components};
use crate::settings::Settings;
use crate::store::Store;
use anyhow::Result;

/// Shows a change at once, without waiting for `process`.
fn distil_now(home: &Home, settings: &Settings, store: &Store, session: &str) -> Result<()> {
    distil::session_called(store, &Components::load(home, settings)?, session)
}
