//! Looks for work that is not in the working tree on its branch and in the stash.
//! However many rows ask, git is started only a few times. `None` means that it cannot tell.

use super::history::History;
use crate::evidence::{Change, Evidence, Text, Trace, find, read_source};
use crate::project::{Git, Refs};
use crate::store::Row;
use std::cell::OnceCell;

/// So many of a piece of work's files are enough to know it by.
const TELLING_FILES: usize = 3;
const MOST_SQUASH_CANDIDATES: usize = 12;

#[derive(Default)]
pub struct Elsewhere {
    /// The tips of the branches that HEAD contains.
    merged: OnceCell<Option<Vec<String>>>,
    stashes: OnceCell<Option<Vec<String>>>,
}

fn traces(evidence: &Evidence, read: impl Fn(&str) -> Option<Vec<u8>>) -> Option<Vec<Trace>> {
    let look =
        |(path, change): (&String, &Change)| read(path).map(|bytes| find(change, &bytes, &Text::of(&bytes), None));
    evidence.0.iter().take(TELLING_FILES).map(look).collect()
}

fn has_trace(traces: Vec<Trace>) -> bool {
    traces.iter().any(|trace| *trace != Trace::Undone)
}

fn is_in_commit(git: &Git, commit: &str, evidence: &Evidence) -> Option<bool> {
    Some(traces(evidence, |path| git.file_at(commit, path))?.contains(&Trace::Holds))
}

/// One of the first commits here that touched its file, since it was done, had it.
fn was_squashed_in(git: &Git, history: &History, tip: &str, row: &Row, evidence: &Evidence) -> Option<bool> {
    let path = evidence.0.keys().next()?;
    let since_parting = || git.lines(&["rev-list", "--reverse", &format!("{tip}..HEAD"), "--", path]);
    for commit in history.touching(path, row.created_at).or_else(since_parting)?.iter().take(MOST_SQUASH_CANDIDATES) {
        if is_in_commit(git, commit, evidence)? {
            return Some(true);
        }
    }
    Some(false)
}

impl Elsewhere {
    /// Its own branch still has it, and has not been merged into this one.
    pub fn is_on_its_branch(
        &self,
        refs: &Refs,
        git: Option<(&Git, &History)>,
        row: &Row,
        evidence: &Evidence,
    ) -> Option<bool> {
        if row.branch.is_empty() || row.branch == refs.branch {
            return Some(false);
        }
        let in_worktree = refs.worktree_of(&row.branch).is_some_and(|tree| {
            traces(evidence, |path| Some(read_source(&tree.join(path)).unwrap_or_default())).is_some_and(has_trace)
        });
        let Some(tip) = refs.tip(&row.branch) else { return Some(in_worktree) };
        let Some((git, history)) = git else { return Some(true) };
        if !has_trace(traces(evidence, |path| git.file_at(&tip, path))?) {
            return Some(in_worktree);
        }
        if refs.head.is_none() {
            return Some(true);
        }
        let listing = ["for-each-ref", "--merged=HEAD", "--format=%(objectname)", "refs/heads", "refs/remotes/origin"];
        let is_merged = self.merged.get_or_init(|| git.lines(&listing)).as_ref()?.contains(&tip);
        Some(!is_merged && !was_squashed_in(git, history, &tip, row, evidence)?)
    }

    /// Work that is put aside is no dead end. Without git, any stash may hold it.
    pub fn is_stashed(&self, refs: &Refs, git: Option<&Git>, evidence: &Evidence) -> Option<bool> {
        let has_stash = refs.stash().is_some();
        let Some(git) = git.filter(|_| has_stash) else { return Some(has_stash) };
        let latest = || git.lines(&["rev-list", "--walk-reflogs", "--max-count=10", "refs/stash", "--"]);
        for stash in self.stashes.get_or_init(latest).as_ref()? {
            // Its third parent holds the files that were new.
            let has_it = is_in_commit(git, stash, evidence)? || is_in_commit(git, &format!("{stash}^3"), evidence)?;
            if has_it && !is_in_commit(git, &format!("{stash}^"), evidence)? {
                return Some(true);
            }
        }
        Some(false)
    }
}
