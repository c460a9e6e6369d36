//! Where files went: the renames in recent commits, and which files changed together.

use crate::base::home::Home;
use crate::distil::trees;
use crate::project::{Git, Place};
use serde::{Deserialize, Serialize};

const COMMITS: usize = 500;
/// Files that a larger commit changed together have little to do with each other.
const MOST_TOGETHER: usize = 30;
/// A larger commit is taken to have touched every file.
const MOST_LISTED: usize = 100;

#[derive(Default, Deserialize, Serialize)]
struct Commit {
    id: String,
    at: i64,
    /// A deleted file has no new name.
    moves: Vec<(String, String)>,
    files: Vec<String>,
}

impl Commit {
    fn may_touch(&self, path: &str) -> bool {
        self.files.len() > MOST_LISTED || self.files.iter().any(|file| file == path)
    }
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
            commit.files.extend([path, new].into_iter().filter(|path| !path.is_empty()));
        }
    }
    commits.iter_mut().for_each(|commit| commit.files.truncate(MOST_LISTED + 1));
    commits.reverse();
    commits
}

impl History {
    /// `None` if what is cached is out of date and git cannot be asked.
    pub fn load(home: &Home, place: &Place, head: Option<&str>, git: Option<&Git>) -> Option<Self> {
        if place.git_folder.is_none() {
            return Some(History::default());
        }
        trees::load::<Self>(home, place, "commits")
            .filter(|cached| head.is_some() && cached.head.as_deref() == head)
            .or_else(|| {
                let entries = git?.recent_changes(COMMITS).or(head.is_none().then(Vec::new))?;
                let history = History { head: head.map(String::from), commits: parse(entries) };
                trees::save(home, place, "commits", &history);
                Some(history)
            })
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

    /// The commits that may have changed a file since a time, oldest first. `None` if that is too long ago.
    pub fn touching(&self, path: &str, time: i64) -> Option<Vec<String>> {
        let reaches_back = self.commits.len() < COMMITS || self.commits[0].at < time;
        let touching = self.since(time).filter(|commit| commit.may_touch(path));
        reaches_back.then(|| touching.map(|commit| commit.id.clone()).collect())
    }

    /// The files that changed along with one of these since a time, the latest first.
    pub fn companions(&self, names: &[String], time: i64) -> Vec<String> {
        let small = self.since(time).rev().filter(|commit| commit.files.len() <= MOST_TOGETHER);
        let touching = small.filter(|commit| commit.files.iter().any(|file| names.contains(file)));
        touching.flat_map(|commit| &commit.files).filter(|file| !names.contains(file)).cloned().collect()
    }
}
