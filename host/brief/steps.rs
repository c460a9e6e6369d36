//! Next steps that are still open. One closes when later work is about it, and fades when it is ignored.

use super::handover;
use super::recap::{self, Recap};
use crate::base::clock::{self, DAY};
use crate::domain::ids::{ProjectId, RecordId};
use crate::domain::memory::{Ending, Extra, Record, Status};
use crate::domain::step::{self, StepId};
use crate::store::{Filter, Store};
use crate::verdict::Checker;
use crate::words::{self, Shape};
use anyhow::Result;
use serde::Serialize;
use std::collections::HashSet;

/// A step is dropped after this many later sessions, or when the latest is this much newer.
const SESSIONS: usize = 3;
const LIFESPAN: i64 = 14 * DAY;
const MOST: usize = 4;
/// Branches are looked for among this many of the latest sessions.
const LOOK_BACK: usize = 60;

#[derive(Serialize)]
pub struct Step {
    pub id: String,
    pub text: String,
    pub branch: String,
    /// The summary of the session that left it.
    pub summary: RecordId,
    since: String,
}

fn subject(text: &str) -> HashSet<String> {
    let words = words::split(text.trim_start_matches("Unfinished:")).into_iter();
    words.filter(|word| word.shape != Shape::Slight).map(|word| word.term).collect()
}

fn covers(said: &HashSet<String>, step: &HashSet<String>) -> bool {
    let shared = said.intersection(step).count();
    shared >= step.len().clamp(1, 2) && shared * 5 >= step.len() * 3
}

/// While `step` is open, `older` is not listed beside it.
pub fn repeats(step: &str, older: &str) -> bool {
    covers(&subject(step), &subject(older))
}

/// Those that a session is told. `recent` are the latest sessions, newest first.
pub fn open(store: &Store, checker: &mut Checker, project: Option<ProjectId>, recent: &[Recap]) -> Result<Vec<String>> {
    Ok(all_open(store, checker, project, recent)?.into_iter().take(MOST).map(|step| step.text).collect())
}

/// The sessions whose steps may be open on each branch: first `branch`, then those that were worked on lately.
pub fn sessions_by_branch(store: &Store, project: ProjectId, branch: &str) -> Result<Vec<Vec<Recap>>> {
    let (recent, mut groups) = (recap::latest(store, Some(project), LOOK_BACK)?, Vec::<Vec<Recap>>::new());
    let latest = recent.first().map_or(0, |recap| recap.memory.created_at);
    let taken_over = handover::last_on(store, project, branch)?;
    let unlisted = taken_over.filter(|recap| recent.iter().all(|other| other.session != recap.session));
    for recap in recent.into_iter().filter(Recap::says_something).chain(unlisted) {
        match groups.iter_mut().find(|group| group[0].memory.branch == recap.memory.branch) {
            Some(group) => group.push(recap),
            None => groups.push(vec![recap]),
        }
    }
    groups.retain(|group| group[0].memory.branch == branch || group[0].memory.created_at + LIFESPAN >= latest);
    groups.sort_by_key(|group| group[0].memory.branch != branch);
    Ok(groups)
}

/// Of every branch, those of `branch` first.
pub fn of_project(store: &Store, checker: &mut Checker, project: ProjectId, branch: &str) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for sessions in sessions_by_branch(store, project, branch)? {
        steps.extend(all_open(store, checker, Some(project), &sessions)?);
    }
    Ok(steps)
}

impl Step {
    fn of(recap: &Recap, text: &str) -> Self {
        let summary = recap.id.unwrap_or(RecordId(0));
        Step {
            id: StepId { summary, mark: step::mark_of(text) }.to_string(),
            text: text.into(),
            branch: recap.memory.branch.clone(),
            summary,
            since: clock::iso(recap.memory.created_at),
        }
    }
}

fn all_open(store: &Store, checker: &mut Checker, project: Option<ProjectId>, recent: &[Recap]) -> Result<Vec<Step>> {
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
                steps.push(Step::of(recap, step));
                subjects.push(wanted);
            }
        }
    }
    Ok(steps)
}
