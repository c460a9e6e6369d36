//! Where files went: the renames in recent commits, and which files changed together.

use crate::base::home::Home;
use crate::distil::trees;
use crate::project::{Git, Place};
use serde::{Deserialize, Serialize};
use std::path::Path;

const COMMITS: usize = 500;
/// Files that a larger commit changed together have little to do with each other.
const MOST_TOGETHER: usize = 30;

#[derive(Default, Deserialize, Serialize)]
struct Commit {
    id: String,
    at: i64,
    /// A deleted file has no new name.
    moves: Vec<(String, String)>,
    files: Vec<String>,
    #[serde(default)]
    adds: bool,
}

#[derive(Default, Deserialize, Serialize)]
pub struct History {
    head: Option<String>,
    /// Oldest first.
    commits: Vec<Commit>,
}

fn parse(entries: Vec<String>) -> Vec<Commit> {
    let (mut commits, mut entries) = (Vec::<Commit>::new(), entries.into_iter());
    while let Some(entry) = entries.next() {
        let entry = entry.trim_start();
        if let Some((seconds, id)) = entry.strip_prefix('@').and_then(|heading| heading.split_once(' ')) {
            let at = seconds.parse::<i64>().unwrap_or(0).saturating_mul(1000);
            commits.push(Commit { id: id.trim().into(), at, ..Commit::default() });
        } else if let Some((commit, path)) = commits.last_mut().zip(entries.next()) {
            let new = if entry.starts_with(['R', 'C']) { entries.next().unwrap_or_default() } else { String::new() };
            commit.moves.extend(entry.starts_with(['R', 'D']).then(|| (path.clone(), new.clone())));
            commit.adds |= entry.starts_with('A');
            commit.files.extend([path, new].into_iter().filter(|path| !path.is_empty()));
        }
    }
    commits.iter_mut().for_each(|commit| commit.files.truncate(MOST_TOGETHER + 1));
    commits.reverse();
    commits
}

impl History {
    /// `None` if what is cached is out of date and git cannot be asked.
    pub fn load(home: &Home, place: &Place, head: Option<&str>, git: Option<&Git>) -> Option<Self> {
        let Some(head) = head.filter(|_| place.git_folder.is_some()) else { return Some(History::default()) };
        let mut history = trees::load::<Self>(home, place, "commits").unwrap_or_default();
        if history.head.as_deref() == Some(head) {
            return Some(history);
        }
        let git = git?;
        let leads_here = |old: &String| git.run(&["merge-base", "--is-ancestor", old, head]).is_some();
        match history.head.take().filter(|old| old.bytes().all(|byte| byte.is_ascii_hexdigit())).filter(leads_here) {
            Some(old) => history.commits.extend(parse(git.recent_changes(COMMITS, &format!("{old}..{head}"))?)),
            None => history.commits = parse(git.recent_changes(COMMITS, head)?),
        }
        history.commits.drain(..history.commits.len().saturating_sub(COMMITS));
        history.head = Some(head.into());
        trees::save(home, place, "commits", &history);
        Some(history)
    }

    /// A commit's time is in whole seconds.
    fn since(&self, time: i64) -> impl DoubleEndedIterator<Item = &Commit> {
        self.commits.iter().filter(move |commit| commit.at + 1000 >= time)
    }

    /// Every name that a file has had since a time, and whether it ended by being deleted.
    pub fn names_of(&self, path: &str, time: i64) -> (Vec<String>, bool) {
        let (mut names, mut is_deleted) = (vec![path.to_owned()], false);
        for commit in self.since(time) {
            if let Some((_, new)) = commit.moves.iter().find(|(old, _)| names.last() == Some(old)) {
                is_deleted = new.is_empty();
                names.extend(Some(new.clone()).filter(|_| !is_deleted));
            }
        }
        (names, is_deleted)
    }

    /// The commit that deleted the file added others, which may have taken its place.
    pub fn was_replaced(&self, path: &str, time: i64) -> bool {
        self.since(time).any(|commit| commit.adds && commit.moves.iter().any(|(old, _)| old == path))
    }

    /// A commit added a file to this one's folder.
    pub fn has_new_neighbour(&self, path: &str, time: i64) -> bool {
        let is_beside = |other: &String| Path::new(other).parent() == Path::new(path).parent();
        self.since(time).any(|commit| commit.adds && commit.files.iter().any(is_beside))
    }

    /// The files that changed along with one of these since a time, the latest first.
    pub fn companions(&self, names: &[String], time: i64) -> Vec<String> {
        let small = self.since(time).rev().filter(|commit| commit.files.len() <= MOST_TOGETHER);
        let touching = small.filter(|commit| commit.files.iter().any(|file| names.contains(file)));
        touching.flat_map(|commit| &commit.files).filter(|file| !names.contains(file)).cloned().collect()
    }
}

/// The renames alone, which are few enough for a hook in mid-turn to read.
#[derive(Default, Deserialize, Serialize)]
pub struct Renames {
    head: Option<String>,
    /// Old and new names, the latest first.
    pairs: Vec<(String, String)>,
}

impl Renames {
    /// As of the last refresh.
    pub fn cached(home: &Home, place: &Place) -> Self {
        trees::load(home, place, "renames").unwrap_or_default()
    }

    /// It asks git only if HEAD has moved.
    pub fn refresh(home: &Home, place: &Place) {
        let head = place.head();
        if head != Renames::cached(home, place).head
            && let Some(history) = History::load(home, place, head.as_deref(), Some(&Git::of(place)))
        {
            let moves = history.commits.into_iter().rev().flat_map(|commit| commit.moves);
            let pairs = moves.filter(|(_, new)| !new.is_empty()).take(COMMITS).collect();
            trees::save(home, place, "renames", &Renames { head, pairs });
        }
    }

    /// This name, and then those that the file had before.
    pub fn names_of<'a>(&'a self, path: &'a str) -> Vec<&'a str> {
        let mut names = vec![path];
        for (old, new) in &self.pairs {
            if new == names[names.len() - 1] {
                names.push(old);
            }
        }
        names
    }
}
