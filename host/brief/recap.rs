//! Where we left off: the first lines of the index.

use super::selection::Whereabouts;
use crate::base::clock;
use crate::base::text::{clip, one_line, tokens};
use crate::domain::ids::{ProjectId, RecordId, SessionName};
use crate::domain::memory::{Memory, Record, Summary};
use crate::store::{Filter, Store};
use crate::verdict::Checker;
use anyhow::Result;

/// Sessions that only asked a question do not hide the last one that did work.
const LOOK_BACK: usize = 5;

const MOST_FILES: usize = 5;

#[derive(Clone)]
pub struct Recap {
    /// The summary's id, if it is stored yet.
    pub id: Option<RecordId>,
    pub session: SessionName,
    pub memory: Memory,
}

impl Recap {
    pub(super) fn summary(&self) -> Summary {
        self.memory.details.summary.clone().unwrap_or_default()
    }

    pub(super) fn says_something(&self) -> bool {
        let summary = self.summary();
        // Work that has no good title is told by its request.
        let has_worked = !summary.investigated.is_empty() || !self.memory.details.files.is_empty();
        let has_outcome = [summary.completed, summary.learned, summary.next_steps].iter().any(|it| !it.is_empty());
        has_outcome || has_worked && !summary.request.is_empty()
    }

    pub(super) fn lines(
        &self,
        checker: &mut Checker,
        heading: &str,
        steps: &[String],
        here: &Whereabouts,
        most_tokens: usize,
    ) -> Result<Vec<String>> {
        let mut summary = self.summary();
        checker.qualify(&self.session, &mut summary)?;
        let mut facts = vec![clock::local(self.memory.created_at, "%a %b %-d")];
        facts.extend(Some(clip(&self.memory.branch, 40)).filter(|branch| !branch.is_empty()));
        facts.extend(self.id.map(|id| format!("#{id}")));
        let outcomes = if summary.completed.is_empty() { &summary.learned } else { &summary.completed };
        let mut told: Vec<String> =
            outcomes[outcomes.len().saturating_sub(2)..].iter().map(|title| clip(title, 130)).collect();
        if told.is_empty() {
            told.push(format!("asked \"{}\"", clip(&summary.request, 120)));
        }
        let mut lines = vec![format!("{heading} ({}): {}", facts.join(", "), told.join("; "))];
        lines.extend(steps.iter().map(|step| format!("Open: {}", clip(step, 150))));
        let files = self.memory.details.files.iter().rev().filter(|file| !file.starts_with('/') && !file.contains(':'));
        let is_here =
            self.memory.branch == here.place.branch || self.memory.branch.is_empty() || here.place.branch.is_empty();
        let (uncommitted, others): (Vec<&String>, Vec<&String>) =
            files.partition(|file| is_here && here.uncommitted.may_have(here.place, file));
        let (label, shown) = if uncommitted.is_empty() { ("Files", others) } else { ("Uncommitted", uncommitted) };
        if !shown.is_empty() {
            let more = shown.len().checked_sub(MOST_FILES + 1).map(|more| format!(" and {} more", more + 1));
            let names: Vec<&str> = shown.iter().take(MOST_FILES).map(|file| file.as_str()).collect();
            lines.push(format!("{label}: {}{}", clip(&names.join(", "), 200), more.unwrap_or_default()));
        }
        let mut spent = 0;
        let affordable = |line: &String| {
            spent += tokens(line) + 1;
            spent <= most_tokens
        };
        Ok(lines.iter().map(|line| one_line(line)).take_while(affordable).collect())
    }
}

/// The latest sessions, newest first.
pub fn recent(store: &Store, project: Option<ProjectId>) -> Result<Vec<Recap>> {
    latest(store, project, if project.is_some() { LOOK_BACK } else { 0 })
}

pub(super) fn latest(store: &Store, project: Option<ProjectId>, most: usize) -> Result<Vec<Recap>> {
    let mut recent: Vec<Recap> = Vec::new();
    for row in store.memories().latest(&Filter::of(project, Record::Summary), most)? {
        if recent.iter().all(|recap| recap.session != row.session_id) {
            recent.extend(store.memories().get(row.id)?.map(|stored| Recap {
                id: Some(row.id),
                session: row.session_id,
                memory: stored.memory,
            }));
        }
    }
    Ok(recent)
}
