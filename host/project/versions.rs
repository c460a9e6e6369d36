//! The versions that some files went through in a set of commits. However many are asked about, git runs once.

use super::Git;
use crate::evidence::{Change, Text, Trace, find, is_mostly_in};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// Commits may be dated by another clock.
const SLACK: i64 = 3_600_000;
/// Keeps a command line within what Windows allows.
const PATHS_AT_ONCE: usize = 200;

#[derive(Clone, Default)]
pub struct Commit {
    pub id: String,
    at: i64,
    /// The reference from which git reached it.
    pub source: String,
    pub is_merge: bool,
    pub subject: String,
    pub body: String,
}

#[derive(Clone)]
pub struct Version {
    pub commit: Rc<Commit>,
    /// The file's contents, by their ids.
    pub before: String,
    pub after: String,
}

/// The files that are likely to be asked about, and how far back.
#[derive(Clone, Default)]
pub struct Expected {
    pub paths: BTreeSet<String>,
    pub since: Option<i64>,
}

impl Expected {
    pub fn add(&mut self, paths: impl IntoIterator<Item = String>, since: i64) {
        self.paths.extend(paths);
        self.since = Some(self.since.map_or(since, |earlier| earlier.min(since)));
    }
}

pub struct Versions {
    revisions: &'static [&'static str],
    /// By path: how far back they were listed, and those found, oldest first.
    listed: RefCell<HashMap<String, (i64, Vec<Version>)>>,
}

fn commit_of(heading: &str) -> Option<Commit> {
    let [id, seconds, source, parents, subject, body] = heading.splitn(6, '\n').collect::<Vec<_>>()[..] else {
        return None;
    };
    let (at, is_merge) = (seconds.parse::<i64>().ok()?.saturating_mul(1000), parents.contains(' '));
    Some(Commit { id: id.into(), at, source: source.into(), is_merge, subject: subject.into(), body: body.into() })
}

impl Versions {
    /// `revisions` are as `git log` takes them.
    pub fn new(revisions: &'static [&'static str]) -> Self {
        Versions { revisions, listed: RefCell::default() }
    }

    fn list(&self, git: &Git, paths: &[&str], since: i64) -> Option<()> {
        let mut entries = git.changes_to(self.revisions, paths, since - SLACK)?.into_iter();
        let mut found: HashMap<String, (i64, Vec<Version>)> =
            paths.iter().map(|&path| (path.into(), (since, Vec::new()))).collect();
        let mut commit = Rc::default();
        while let Some(entry) = entries.next() {
            if let Some(heading) = entry.trim_start().strip_prefix('@') {
                commit = Rc::new(commit_of(heading)?);
            } else if let [_, _, before, after, _] = entry.split_whitespace().collect::<Vec<_>>()[..]
                && let Some((_, versions)) = found.get_mut(&entries.next()?)
            {
                versions.push(Version { commit: commit.clone(), before: before.into(), after: after.into() });
            }
        }
        found.values_mut().for_each(|(_, versions)| versions.reverse());
        self.listed.borrow_mut().extend(found);
        Some(())
    }

    /// Oldest first. `None` if git cannot tell.
    pub fn of(&self, git: &Git, path: &str, since: i64, expected: &Expected) -> Option<Vec<Version>> {
        let is_listed = |path: &str| self.listed.borrow().get(path).is_some_and(|&(from, _)| from <= since);
        if !is_listed(path) {
            let others = expected.paths.iter().map(String::as_str).filter(|path| !is_listed(path));
            let paths: Vec<&str> = [path].into_iter().chain(others).take(PATHS_AT_ONCE).collect();
            self.list(git, &paths, since.min(expected.since.unwrap_or(since)))?;
        }
        let listed = self.listed.borrow();
        Some(listed.get(path)?.1.iter().filter(|version| version.commit.at >= since - SLACK).cloned().collect())
    }
}

/// Files' contents by their ids, each read and hashed once.
#[derive(Default)]
pub struct Contents(RefCell<HashMap<String, Source>>);

pub type Source = Rc<(Vec<u8>, Text)>;

const MOST_KEPT: usize = 200;

impl Contents {
    fn get(&self, git: &Git, id: &str) -> Option<Source> {
        let mut known = self.0.borrow_mut();
        if !known.contains_key(id) {
            if known.len() >= MOST_KEPT {
                known.clear();
            }
            let bytes = git.object(id)?;
            let text = Text::of(&bytes);
            known.insert(id.into(), Rc::new((bytes, text)));
        }
        known.get(id).cloned()
    }

    pub fn have(&self, git: &Git, id: &str, change: &Change) -> Option<bool> {
        self.get(git, id).map(|source| is_mostly_in(change, &source.0, &source.1))
    }

    pub fn trace(&self, git: &Git, id: &str, change: &Change) -> Option<Trace> {
        self.get(git, id).map(|source| find(change, &source.0, &source.1, None))
    }
}
