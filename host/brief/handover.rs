//! Which sessions a new one takes over from: its branch's last, and the project's.

use super::recap::{self, Recap};
use super::selection::Whereabouts;
use super::steps;
use crate::base::clock;
use crate::domain::ids::ProjectId;
use crate::store::Store;
use crate::verdict::Checker;
use anyhow::Result;

/// The last session that worked on a branch, told by what it did there.
pub(super) fn last_on(store: &Store, project: ProjectId, branch: &str) -> Result<Option<Recap>> {
    for session in store.lessons().last_on(project, branch, clock::now() + clock::SKEW)?.into_iter().take(3) {
        let Some(name) = store.sessions().by_id(session)?.map(|session| session.uid) else { continue };
        let Some(stored) = store.memories().summary_of(&name)? else { continue };
        let mut recap = Recap { id: Some(stored.row.id), session: name, memory: stored.memory };
        let rows = store.memories().observations_of(&recap.session, 40)?;
        let is_elsewhere = |title: &String| rows.iter().any(|row| row.title == *title && row.branch != branch);
        let has_work_here = rows.iter().any(|row| row.branch == branch);
        if let Some(summary) = recap.memory.details.summary.as_mut().filter(|_| has_work_here) {
            summary.completed.retain(|title| !is_elsewhere(title));
            summary.learned.retain(|title| !is_elsewhere(title));
        }
        recap.memory.branch = branch.into();
        return Ok(Some(recap));
    }
    Ok(None)
}

/// The latest sessions that said something, newest first. Headless ones count only where there are no others.
fn latest(store: &Store, project: Option<ProjectId>, has_other: bool, unsaved: Option<Recap>) -> Result<Vec<Recap>> {
    let (mut attended, mut headless) = (Vec::new(), Vec::new());
    for recap in recap::recent(store, project)? {
        if unsaved.as_ref().is_none_or(|unsaved| unsaved.session != recap.session) {
            if store.lessons().is_headless(&recap.session)? { &mut headless } else { &mut attended }.push(recap);
        }
    }
    attended.splice(..0, unsaved);
    attended.retain(Recap::says_something);
    headless.retain(|recap| recap.says_something() && !has_other);
    Ok(if attended.is_empty() { headless } else { attended })
}

/// `unsaved` is a session more recent than any in the store.
pub fn tell(
    store: &Store,
    checker: &mut Checker,
    project: Option<ProjectId>,
    here: &Whereabouts,
    current_session: Option<&str>,
    unsaved: Option<Recap>,
) -> Result<Vec<String>> {
    let on_branch = project.map_or(Ok(None), |project| last_on(store, project, &here.place.branch))?;
    let is_attended =
        on_branch.as_ref().map_or(Ok(false), |recap| store.lessons().is_headless(&recap.session).map(|it| !it))?;
    let mut recent = latest(store, project, is_attended, unsaved)?;
    // After a compaction the session's own state comes first, whatever ran beside it.
    recent.sort_by_key(|recap| Some(&*recap.session) != current_session);
    let is_elsewhere = |recap: &Recap| recap.memory.branch != here.place.branch && !here.place.branch.is_empty();
    let is_own = recent.first().is_some_and(|last| Some(&*last.session) == current_session);
    let on_branch = on_branch.filter(|_| !is_own);
    if let Some(recap) = on_branch.as_ref().filter(|_| recent.first().is_none_or(is_elsewhere)) {
        let steps = steps::open(store, checker, project, std::slice::from_ref(recap))?;
        let heading = if recent.is_empty() { "Last session" } else { "This branch" };
        let mut lines = recap.lines(checker, heading, &steps, here, 200)?;
        if let Some(last) = recent.first().filter(|last| last.session != recap.session) {
            lines.extend(last.lines(checker, "Last session", &[], here, 100)?.into_iter().take(1));
        }
        return Ok(lines);
    }
    let Some(last) = recent.first() else { return Ok(Vec::new()) };
    let same_branch =
        recent.iter().filter(|recap| recap.memory.branch == last.memory.branch || recap.memory.branch.is_empty());
    let steps = steps::open(store, checker, project, &same_branch.cloned().collect::<Vec<_>>())?;
    let mut lines = last.lines(checker, if is_own { "This session" } else { "Last session" }, &steps, here, 230)?;
    let has_worked = |recap: &&Recap| !recap.summary().completed.is_empty();
    let worked = recent[1..].iter().find(has_worked).filter(|_| !has_worked(&last));
    if let Some(other) = on_branch.as_ref().filter(|recap| recap.session != last.session).or(worked) {
        let heading = if other.memory.created_at <= last.memory.created_at { "Before that" } else { "Since then" };
        lines.extend(other.lines(checker, heading, &[], here, 120)?);
    }
    Ok(lines)
}
