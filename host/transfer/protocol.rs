//! What a client and a team server say to each other. `docs/server.md` describes it.

use crate::domain::content::Content;
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;
/// The most that one request may bring, and one answer does.
pub const MOST_RECORDS: usize = 500;
pub const LARGEST_BODY: usize = 4 * 1024 * 1024;
pub const LONGEST_QUERY: usize = 1000;
pub const MOST_HITS: usize = 50;

#[derive(Deserialize, Serialize)]
pub struct Greeting {
    pub daybook_server: u32,
}

#[derive(Deserialize, Serialize)]
pub struct Refusal {
    pub error: String,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Membership {
    pub name: String,
    /// Patterns, not the projects that there are.
    pub projects: Vec<String>,
    pub read_only: bool,
}

#[derive(Deserialize, Serialize)]
pub struct Push {
    pub project: String,
    pub machine: String,
    pub records: Vec<Sent>,
}

/// Without content, it is taken back.
#[derive(Deserialize, Serialize)]
pub struct Sent {
    pub session: String,
    pub id: String,
    pub at: i64,
    pub content: Option<Content>,
}

#[derive(Deserialize, Serialize)]
pub struct Pushed {
    pub receipt: i64,
}

#[derive(Deserialize, Serialize)]
pub struct Pull {
    pub project: String,
    pub machine: String,
    pub after: i64,
}

#[derive(Deserialize, Serialize)]
pub struct Page {
    pub changes: Vec<Change>,
    pub cursor: i64,
    pub more: bool,
    /// The last that the machine was given. If it has a later one, the database was restored from a backup.
    pub receipt: i64,
    /// The asker's own, as in [`Change`].
    pub sender: String,
    pub read_only: bool,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Eraser {
    Author,
    Administrator,
    Retention,
}

#[derive(Deserialize, Serialize)]
pub struct Change {
    /// Stands for one member in one project.
    pub sender: String,
    #[serde(flatten)]
    pub record: Sent,
    pub erased_by: Option<Eraser>,
}

/// What a server's records have in place of a file's path.
pub fn source(sender: &str, session: &str) -> String {
    format!("{sender}/{session}")
}

#[derive(Deserialize, Serialize)]
pub struct Search {
    pub query: String,
    pub limit: usize,
}

#[derive(Deserialize, Serialize)]
pub struct Hit {
    /// What an administrator erases it by.
    pub id: String,
    pub project: String,
    pub at: i64,
    pub content: Content,
}
