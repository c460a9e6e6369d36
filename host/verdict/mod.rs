//! What became of each piece of work, as of now.
//!
//! Only the files of the rows asked about are looked at, and only if they changed
//! since the last verdict. When it cannot tell, the answer is `unverified`.

mod elsewhere;
mod history;
mod tree;

use crate::base::home::Home;
use crate::base::watchdog;
use crate::domain::ids::{ProjectId, RecordId};
use crate::domain::memory::{Record, Status, Summary};
use crate::project::Place;
use crate::project::versions::Expected;
use crate::store::{Row, Store, Verdict};
use anyhow::Result;
pub use history::Renames;
use std::collections::HashMap;
use std::time::Duration;
use tree::{Case, Tree};

/// With less than this left, a hook reaches no new verdict.
const TIME_TO_ANSWER: Duration = Duration::from_millis(350);
const MOST_AT_ONCE: usize = 200;
/// The store's property that names a working tree whose rows a hook had no time to check.
pub const UNCHECKED: &str = "unchecked-tree";

pub struct Checker<'a> {
    home: &'a Home,
    store: &'a Store,
    /// The working tree to check against, for its own project.
    here: Option<Place>,
    trees: HashMap<ProjectId, Option<Tree<'a>>>,
    may_run_git: bool,
    /// The rows that are about to be checked, and their times.
    batch: Vec<(RecordId, i64)>,
    reached: Vec<(RecordId, Verdict)>,
    ran_out_of_time: bool,
}

impl<'a> Checker<'a> {
    pub fn new(home: &'a Home, store: &'a Store, here: Option<&Place>) -> Self {
        Checker {
            home,
            store,
            here: here.cloned(),
            trees: HashMap::new(),
            may_run_git: true,
            batch: Vec::new(),
            reached: Vec::new(),
            ran_out_of_time: false,
        }
    }

    /// For a hook in mid-turn, which starts no process.
    pub fn without_git(mut self) -> Self {
        self.may_run_git = false;
        self
    }

    fn open_tree(&self, project: ProjectId) -> Result<Option<Tree<'a>>> {
        let places = self.store.projects().places_of(project)?;
        let here = self.here.as_ref().filter(|here| places.iter().any(|place| place.is_same(here)));
        let is_there = |place: &&Place| {
            place.tree.is_absolute() && place.tree.is_dir() && (place.git_folder.is_none() || place.is_live())
        };
        let found = here.into_iter().chain(&places).find(is_there);
        Ok(found.map(|place| Tree::new(self.home, Place::of(&place.tree), self.may_run_git)))
    }

    pub fn check(&mut self, row: &mut Row) -> Result<()> {
        (row.status, row.reason) = match row.superseded_by {
            Some(newer) => (Status::Superseded, format!("#{newer} took its place")),
            None if row.record == Record::Lesson && row.status == Status::Superseded => {
                (row.status, "it has ended".into())
            }
            None => match self.look_up(row)? {
                // What its own session undid is a dead end, unless it is in the code again.
                (status, _) if row.status == Status::Reverted && status != Status::Current => {
                    (Status::Reverted, "it was undone".into())
                }
                verdict => verdict,
            },
        };
        Ok(())
    }

    fn look_up(&mut self, row: &Row) -> Result<(Status, String)> {
        let last = if row.record == Record::Observation { self.store.memories().last_verdict(row.id)? } else { None };
        let Some(last) = last else { return Ok((Status::Unverified, "it has no change to look for".into())) };
        if !self.trees.contains_key(&row.project_id) {
            self.trees.insert(row.project_id, self.open_tree(row.project_id)?);
        }
        let Some(Some(tree)) = self.trees.get_mut(&row.project_id) else {
            return Ok((Status::Unverified, "the project's folder is not on this machine".into()));
        };
        let last_status = last.as_ref().map(|last| last.status);
        if let Some(last) = last.filter(|last| last.state == tree.state(row, last.status, &last.files)) {
            return Ok((last.status, last.reason));
        }
        if watchdog::remaining().is_some_and(|left| left < TIME_TO_ANSWER) {
            self.ran_out_of_time = true;
            return Ok((Status::Unverified, "there was no time to check it".into()));
        }
        let memories = self.store.memories();
        let evidence = &memories.evidence(row.id)?;
        // Git takes longer for each path and each day that it is asked about, so work that is plainly here is left out.
        if self.may_run_git && !self.batch.is_empty() && !tree.plainly_has(evidence) {
            let mut expected = Expected::default();
            for (id, at) in self.batch.drain(..).skip_while(|&(id, _)| id != row.id) {
                let other = memories.evidence(id)?;
                if !tree.plainly_has(&other) {
                    expected.add(other.telling().into_iter().map(|(path, _)| path.into()), at);
                }
            }
            tree.expect(expected);
        }
        let origin = self.store.sessions().named(&row.session_id)?.map(|session| session.place);
        let is_of_this_clone = row.author.is_none()
            && origin.is_some_and(|origin| origin.is_same(tree.place()) && origin.stamp == tree.place().stamp);
        // The last verdict may have been reached in another clone, where the work was done.
        let is_other_clone = |place: &Place| !place.is_same(tree.place()) && place.is_live();
        let is_from_here =
            is_of_this_clone || !self.store.projects().places_of(row.project_id)?.iter().any(is_other_clone);
        let verdict =
            tree.judge(&Case { row, evidence, is_of_this_clone, last_status: last_status.filter(|_| is_from_here) });
        self.ran_out_of_time |= tree.is_git_stuck();
        let answer = (verdict.status, verdict.reason.clone());
        let is_final = match verdict.status {
            Status::Current => true,
            Status::Unverified => {
                self.may_run_git && tree.has_answers_from_git() && last_status.is_none_or(|it| it == Status::Unverified)
            }
            _ => self.may_run_git,
        };
        self.reached.extend(is_final.then_some((row.id, verdict)));
        Ok(answer)
    }

    /// Git is asked about all of them at once.
    pub fn check_all<'r>(&mut self, rows: impl IntoIterator<Item = &'r mut Row>) -> Result<()> {
        let rows: Vec<&mut Row> = rows.into_iter().collect();
        self.batch = rows.iter().take(MOST_AT_ONCE).map(|row| (row.id, row.created_at)).collect();
        rows.into_iter().try_for_each(|row| self.check(row))
    }

    /// For rows that may never be shown again: storing a verdict takes longer than reaching it, unless git was asked.
    pub fn glance_at<'r>(&mut self, rows: impl IntoIterator<Item = &'r mut Row>) -> Result<()> {
        let earlier = self.reached.len();
        self.check_all(rows)?;
        if !self.trees.values().flatten().any(Tree::has_asked_git) {
            self.reached.truncate(earlier);
        }
        Ok(())
    }

    /// A summary repeats its observations' titles, so it must not state as fact those that no longer hold.
    pub fn qualify(&mut self, session: &str, summary: &mut Summary) -> Result<()> {
        for mut row in self.store.memories().observations_of(session, 40)? {
            if let Some(entry) =
                summary.completed.iter_mut().chain(&mut summary.learned).find(|entry| **entry == row.title)
            {
                self.check(&mut row)?;
                if row.status != Status::Current {
                    *entry = row.status.qualify(entry);
                }
            }
        }
        Ok(())
    }
}

impl Drop for Checker<'_> {
    fn drop(&mut self) {
        if !self.reached.is_empty() {
            self.store.memories().keep_verdicts(&self.reached);
        }
        if let Some(here) = self.here.as_ref().filter(|_| self.ran_out_of_time && watchdog::remaining().is_some()) {
            self.store.set_property_if_free(UNCHECKED, &here.tree.to_string_lossy());
        }
    }
}
