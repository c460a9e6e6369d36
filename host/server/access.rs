//! Who is asking, and which projects are theirs.

use crate::base::digest;
use crate::domain::project_name::ProjectPattern;
use crate::transfer::protocol::Membership;

#[derive(Clone)]
pub struct Asker {
    /// Lasts when a token is replaced, and is nobody else's whatever they are called.
    pub identity: String,
    /// What their records bear.
    pub name: String,
    pub readable: Vec<ProjectPattern>,
    pub writable: Vec<ProjectPattern>,
}

impl Asker {
    pub fn may_read(&self, project: &str) -> bool {
        self.readable.iter().any(|pattern| pattern.covers(project))
    }

    pub fn may_write(&self, project: &str) -> bool {
        self.writable.iter().any(|pattern| pattern.covers(project))
    }

    pub fn as_sender(&self, project: &str) -> String {
        format!("{:.24}", digest([project, &self.identity]))
    }

    pub fn membership(&self) -> Membership {
        let projects = self.readable.iter().map(|pattern| pattern.0.clone()).collect();
        Membership { name: self.name.clone(), projects, read_only: self.writable.is_empty() }
    }
}
