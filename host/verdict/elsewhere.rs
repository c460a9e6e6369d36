//! Looks for work that is not in the working tree: in its history, on other branches, in other
//! working trees, in the stash and in the reflog. `None` means that git cannot tell.

use crate::evidence::{Change, Evidence, Text, Trace, is_mostly_in, read_source};
use crate::project::versions::{Contents, Expected, Version, Versions};
use crate::project::{Fingerprint, Git, Place, Refs};
use crate::store::Row;
use std::cell::OnceCell;

/// Work is in one of the first commits since it was done that touch its file.
const MOST_IN_HISTORY: usize = 16;
const MOST_ELSEWHERE: usize = 60;

pub enum Whereabouts {
    /// A commit that led up to this tree had it.
    Landed,
    /// It is kept, in the place that these words name.
    Kept(String),
    /// It was committed, and then taken out of its branch or deleted with it.
    Dropped,
    /// Its branch is deleted, and may have been merged on the remote.
    BranchGone,
    Nowhere,
}

pub struct Elsewhere {
    pub expected: Expected,
    in_history: Versions,
    on_branches: Versions,
    in_reflog: Versions,
    contents: Contents,
    /// Every commit that one of today's branches has pointed to.
    former_tips: OnceCell<Option<Vec<String>>>,
    has_remote: OnceCell<bool>,
}

impl Default for Elsewhere {
    fn default() -> Self {
        Elsewhere {
            expected: Expected::default(),
            in_history: Versions::new(&["--ignore-missing", "HEAD"]),
            on_branches: Versions::new(&["--ignore-missing", "--exclude=refs/stash", "--all", "--not", "HEAD"]),
            in_reflog: Versions::new(&["--reflog", "--not", "--exclude=refs/stash", "--all"]),
            contents: Contents::default(),
            former_tips: OnceCell::new(),
            has_remote: OnceCell::new(),
        }
    }
}

fn branch_of(version: &Version) -> &str {
    let source = version.commit.source.as_str();
    ["refs/heads/", "refs/remotes/", "refs/"].iter().find_map(|start| source.strip_prefix(start)).unwrap_or(source)
}

/// By the subjects that git gives a stash's commits.
fn is_stash(version: &Version) -> bool {
    let commit = &version.commit;
    commit.is_merge && ["WIP on ", "On "].iter().any(|start| commit.subject.starts_with(start))
        || ["index on ", "untracked files on "].iter().any(|start| commit.subject.starts_with(start))
}

impl Elsewhere {
    /// Those of the first `most` that brought the change in.
    fn bringing<'v>(
        &self,
        git: &Git,
        versions: &'v [Version],
        most: usize,
        change: &Change,
    ) -> Option<Vec<&'v Version>> {
        let mut found = Vec::new();
        for version in versions.iter().take(most) {
            if self.contents.have(git, &version.after, change)? && !self.contents.have(git, &version.before, change)? {
                found.push(version);
            }
        }
        Some(found)
    }

    fn has_landed(&self, git: &Git, path: &str, change: &Change, row: &Row) -> Option<bool> {
        let versions = self.in_history.of(git, path, row.created_at, &self.expected)?;
        for version in versions.iter().take(MOST_IN_HISTORY) {
            if self.contents.have(git, &version.after, change)? {
                return Some(true);
            }
        }
        Some(false)
    }

    fn on_a_branch(&self, git: &Git, path: &str, change: &Change, row: &Row) -> Option<Whereabouts> {
        let mut versions = self.on_branches.of(git, path, row.created_at, &self.expected)?;
        versions.sort_by_key(|version| branch_of(version) != row.branch);
        let bringing = self.bringing(git, &versions, MOST_ELSEWHERE, change)?;
        for first in &bringing {
            let latest = versions.iter().rfind(|version| version.commit.source == first.commit.source)?;
            if self.contents.trace(git, &latest.after, change)? != Trace::Undone || change.creates() {
                return Some(Whereabouts::Kept(format!("on {}", branch_of(first))));
            }
        }
        Some(if bringing.is_empty() { Whereabouts::Nowhere } else { Whereabouts::Dropped })
    }

    fn in_the_reflog(&self, git: &Git, refs: &Refs, path: &str, change: &Change, row: &Row) -> Option<Whereabouts> {
        let versions = self.in_reflog.of(git, path, row.created_at, &self.expected)?;
        let bringing = self.bringing(git, &versions, MOST_ELSEWHERE, change)?;
        let Some(latest) = bringing.last() else { return Some(Whereabouts::Nowhere) };
        if refs.stash().is_some() && bringing.iter().any(|version| is_stash(version)) {
            return Some(Whereabouts::Kept("in git's stash".into()));
        }
        let former_tips =
            self.former_tips.get_or_init(|| git.lines(&["rev-list", "--walk-reflogs", "--branches", "--"]));
        if former_tips.as_ref().is_some_and(|tips| tips.contains(&latest.commit.id)) {
            return Some(Whereabouts::Dropped);
        }
        let is_branch_gone = !row.branch.is_empty() && refs.tip(&row.branch).is_none();
        let on_no_branch = Whereabouts::Kept(format!("in commit {:.8}, which is on no branch", latest.commit.id));
        Some(if is_branch_gone { Whereabouts::BranchGone } else { on_no_branch })
    }

    fn of_file(
        &self,
        git: &Git,
        place: &Place,
        refs: &Refs,
        (path, change): (&str, &Change),
        row: &Row,
    ) -> Option<Whereabouts> {
        if self.has_landed(git, path, change, row)? {
            return Some(Whereabouts::Landed);
        }
        let on_a_branch = self.on_a_branch(git, path, change, row)?;
        if matches!(on_a_branch, Whereabouts::Kept(_)) {
            return Some(on_a_branch);
        }
        let has_it = |tree: &std::path::PathBuf| {
            read_source(&tree.join(path)).is_some_and(|source| is_mostly_in(change, &source, &Text::of(&source)))
        };
        if let Some(tree) = place.other_trees().into_iter().find(has_it) {
            return Some(Whereabouts::Kept(format!("in {}", tree.display())));
        }
        Some(match self.in_the_reflog(git, refs, path, change, row)? {
            Whereabouts::Nowhere => on_a_branch,
            Whereabouts::BranchGone if !self.has_remote.get_or_init(|| Fingerprint::of(place).remote.is_some()) => {
                Whereabouts::Dropped
            }
            found => found,
        })
    }

    pub fn find(&self, git: &Git, place: &Place, refs: &Refs, row: &Row, evidence: &Evidence) -> Option<Whereabouts> {
        for file in evidence.telling() {
            match self.of_file(git, place, refs, file, row)? {
                Whereabouts::Nowhere => {}
                found => return Some(found),
            }
        }
        Some(Whereabouts::Nowhere)
    }
}
