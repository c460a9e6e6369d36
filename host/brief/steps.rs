//! Next steps that are still open. One closes when later work is about it, and fades when it is ignored.

use super::recap::Recap;
use crate::base::clock::{self, DAY};
use crate::domain::ids::ProjectId;
use crate::domain::memory::{Ending, Extra, Record, Status};
use crate::store::{Filter, Store};
use crate::verdict::Checker;
use crate::words::{self, Shape};
use anyhow::Result;
use std::collections::HashSet;

/// A step is dropped after this many later sessions, or when the latest is this much newer.
const SESSIONS: usize = 3;
const LIFESPAN: i64 = 14 * DAY;
const MOST: usize = 4;

fn subject(text: &str) -> HashSet<String> {
    let words = words::split(text.trim_start_matches("Unfinished:")).into_iter();
    words.filter(|word| word.shape != Shape::Slight).map(|word| word.term).collect()
}

fn covers(said: &HashSet<String>, step: &HashSet<String>) -> bool {
    let shared = said.intersection(step).count();
    shared >= step.len().clamp(1, 2) && shared * 5 >= step.len() * 3
}

/// `recent` are the latest sessions, newest first.
pub fn open(store: &Store, checker: &mut Checker, project: Option<ProjectId>, recent: &[Recap]) -> Result<Vec<String>> {
    let (mut steps, mut subjects) = (Vec::new(), Vec::new());
    let latest = recent.first().map_or(0, |recap| recap.memory.created_at);
    for recap in recent.iter().take(SESSIONS).filter(|recap| recap.memory.created_at + LIFESPAN >= latest) {
        let stated = recap.memory.details.summary.iter().flat_map(|summary| &summary.next_steps);
        let later = Filter {
            since: Some(recap.memory.created_at + 1),
            before: Some(clock::now() + clock::SKEW),
            ..Filter::of(project.or(Some(ProjectId::UNRECORDED)), Record::Observation)
        };
        let mut done = Vec::new();
        for mut row in if stated.clone().next().is_some() { store.memories().oldest(&later, 40)? } else { Vec::new() } {
            let Some(details) = store.memories().get(row.id)?.map(|stored| stored.memory.details) else { continue };
            let said = subject(&format!("{} {} {}", row.title, details.subtitle, details.narrative));
            let did_something = !details.files.is_empty() || details.has(Extra::Changed) || row.kind.is_durable();
            if did_something && stated.clone().any(|step| covers(&said, &subject(step))) {
                checker.check(&mut row)?;
                done.extend(
                    (row.status != Status::Reverted && details.ending() != Some(Ending::Unresolved)).then_some(said),
                );
            }
        }
        for step in stated {
            let wanted = subject(step);
            if !done.iter().chain(&subjects).any(|said| covers(said, &wanted)) {
                steps.push(step.clone());
                subjects.push(wanted);
            }
        }
    }
    steps.truncate(MOST);
    Ok(steps)
}
