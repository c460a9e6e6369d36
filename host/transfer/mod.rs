//! Memory on its way in and out: other tools' stores, export files, git remotes and team servers.
//!
//! All that comes in is untrusted and scrubbed, and taking it in twice changes nothing.

mod checkout;
pub mod claude_mem;
pub mod claude_mem_settings;
pub mod client;
pub mod portable;
pub mod protocol;
pub mod recall;
pub mod remotes;
pub mod sync;
pub mod team;
pub mod team_search;
mod through_git;
mod through_server;

use crate::domain::content::{Content, Raw};
use crate::domain::event::{EventKind, Header, Sighting, Speaker};

/// `id` makes it the same event on every import.
fn sighting(kind: EventKind, speaker: Speaker, at: i64, id: Option<String>, content: Content) -> Sighting {
    Sighting { header: Header { call: id, ..Header::new(kind, speaker, at) }, content: Raw(content), folder: None }
}
