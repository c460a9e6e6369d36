//! Where we left off: the first lines of the index.

use crate::base::clock;
use crate::base::text::{clip, one_line, tokens};
use crate::distil::trees::Uncommitted;
use crate::domain::ids::{ProjectId, RecordId, SessionName};
use crate::domain::memory::{Memory, Record, Summary};
use crate::store::{Filter, Store};
use crate::verdict::Checker;
use anyhow::Result;

/// Sessions that only asked a question do not hide the last one that did work.
const LOOK_BACK: usize = 5;

const MOST_FILES: usize = 5;

pub struct Recap {
    /// The summary's id, if it is stored yet.
    pub id: Option<RecordId>,
    pub session: SessionName,
    pub memory: Memory,
}

impl Recap {
    fn summary(&self) -> Summary {
        self.memory.details.summary.clone().unwrap_or_default()
    }

    fn says_something(&self) -> bool {
        let summary = self.summary();
        !(summary.completed.is_empty() && summary.learned.is_empty() && summary.next_steps.is_empty())
    }

    fn lines(
        &self,
        checker: &mut Checker,
        heading: &str,
        steps: &[String],
        uncommitted: &Uncommitted,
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
        let inside: Vec<&String> = self
            .memory
            .details
            .files
            .iter()
            .rev()
            .filter(|file| !file.starts_with('/') && !file.contains(':'))
            .collect();
        if !inside.is_empty() {
            let more = inside.len().checked_sub(MOST_FILES + 1).map(|more| format!(" and {} more", more + 1));
            let names: Vec<&str> = inside.iter().take(MOST_FILES).map(|file| file.as_str()).collect();
            let label = if inside.iter().all(|file| uncommitted.has(file)) { "Uncommitted" } else { "Files" };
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
    let mut recent: Vec<Recap> = Vec::new();
    for row in
        store.memories().latest(&Filter::of(project, Record::Summary), if project.is_some() { LOOK_BACK } else { 0 })?
    {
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

/// `unsaved` is a session more recent than any in the store.
pub fn tell(
    store: &Store,
    checker: &mut Checker,
    project: Option<ProjectId>,
    uncommitted: &Uncommitted,
    current_session: Option<&str>,
    unsaved: Option<Recap>,
) -> Result<Vec<String>> {
    let mut recent = recent(store, project)?;
    if let Some(unsaved) = unsaved {
        recent.retain(|recap| recap.session != unsaved.session);
        recent.insert(0, unsaved);
    }
    recent.retain(Recap::says_something);
    // After a compaction the session's own state comes first, whatever ran beside it.
    recent.sort_by_key(|recap| Some(&*recap.session) != current_session);
    let Some(last) = recent.first() else { return Ok(Vec::new()) };
    let heading = if Some(&*last.session) == current_session { "This session" } else { "Last session" };
    let steps = super::steps::open(store, checker, project, &recent)?;
    let mut lines = last.lines(checker, heading, &steps, uncommitted, 230)?;
    if last.summary().completed.is_empty() {
        let worked = recent[1..].iter().find(|recap| !recap.summary().completed.is_empty());
        lines.extend(
            worked
                .map(|recap| recap.lines(checker, "Before that", &[], uncommitted, 120))
                .transpose()?
                .unwrap_or_default(),
        );
    }
    Ok(lines)
}
