//! Judges evidence against one working tree.

use super::elsewhere::Elsewhere;
use super::history::History;
use crate::base::digest;
use crate::base::home::Home;
use crate::base::text::count;
use crate::domain::memory::Status;
use crate::evidence::{Change, Evidence, Text, Trace, find, read_source, stands_whole};
use crate::project::{Git, Place, Refs};
use crate::store::{Row, Verdict};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

/// The other files that moved lines are looked for in.
const MOST_CANDIDATES: usize = 24;

type Source = Rc<(Vec<u8>, Text)>;
/// A path, and what became of the change to it if that can be told.
type Found<'a> = (&'a String, Option<Trace>);

pub struct Tree<'a> {
    home: &'a Home,
    place: Place,
    refs: OnceCell<Option<Refs>>,
    elsewhere: Elsewhere,
    git: Option<Git>,
    sources: HashMap<String, Option<Source>>,
    history: OnceCell<Option<History>>,
    uncommitted: OnceCell<Option<Vec<String>>>,
}

impl<'a> Tree<'a> {
    pub fn new(home: &'a Home, place: Place, may_run_git: bool) -> Self {
        let git = (may_run_git && place.git_folder.is_some()).then(|| Git::of(&place));
        Tree {
            home,
            refs: OnceCell::new(),
            elsewhere: Elsewhere::default(),
            place,
            git,
            sources: HashMap::new(),
            history: OnceCell::new(),
            uncommitted: OnceCell::new(),
        }
    }

    pub fn has_asked_git(&self) -> bool {
        self.git.as_ref().is_some_and(Git::has_run)
    }

    pub fn is_git_stuck(&self) -> bool {
        self.git.as_ref().is_some_and(Git::is_stuck)
    }

    fn refs(&self) -> Option<&Refs> {
        self.refs.get_or_init(|| Refs::read(&self.place, self.git.as_ref())).as_ref()
    }

    fn history(&self) -> Option<&History> {
        let load = || History::load(self.home, &self.place, self.refs()?.head.as_deref(), self.git.as_ref());
        self.history.get_or_init(load).as_ref()
    }

    /// Changes when any reference does that a verdict on the row rests on.
    fn state_of_refs(&self, row: &Row) -> String {
        if self.place.has_reftable() {
            return self.place.moves().to_string();
        }
        let Some(refs) = self.refs() else { return String::new() };
        let elsewhere = (row.branch != refs.branch).then(|| (refs.tip(&row.branch), refs.worktree_of(&row.branch)));
        format!("{:?}", (&refs.head, &refs.branch, refs.stash(), elsewhere))
    }

    /// Changes when anything does that a verdict rests on.
    pub fn state(&self, row: &Row, status: Status, files: &[String]) -> String {
        let stamp = |path: &String| {
            let file = self.place.tree.join(path).symlink_metadata().ok()?;
            #[cfg(unix)]
            let changed =
                (std::os::unix::fs::MetadataExt::ctime(&file), std::os::unix::fs::MetadataExt::ctime_nsec(&file));
            #[cfg(not(unix))]
            let changed = file.created().ok();
            Some((file.len(), file.modified().ok(), changed))
        };
        let commits = (status != Status::Current).then(|| self.state_of_refs(row));
        digest([format!("{:?}", (&self.place.tree, commits, files.iter().map(stamp).collect::<Vec<_>>()))])
    }

    fn source(&mut self, path: &str) -> Option<Source> {
        let read = || {
            read_source(&self.place.tree.join(path))
                .map(|bytes| (Text::of(&bytes), bytes))
                .map(|(text, bytes)| Rc::new((bytes, text)))
        };
        self.sources.entry(path.into()).or_insert_with(read).clone()
    }

    /// Follows the file through renames, and its lines into other files. `None` if it cannot tell.
    fn follow(&mut self, path: &str, change: &Change, since: i64, looked_at: &mut Vec<String>) -> Option<Trace> {
        looked_at.push(path.into());
        let mut source = self.source(path)?;
        let mut trace = find(change, &source.0, &source.1, None);
        if trace == Trace::Holds && !source.0.is_empty() || trace == (Trace::Altered { missing: 0 }) {
            return Some(trace);
        }
        let Some(history) = self.history() else { return Some(trace).filter(|_| !source.0.is_empty()) };
        let (names, is_deleted) = history.names_of(path, since);
        let mut candidates = history.companions(&names, since);
        if let Some(name) = names.last().filter(|name| source.0.is_empty() && *name != path) {
            looked_at.push(name.clone());
            source = self.source(name)?;
            trace = find(change, &source.0, &source.1, None);
        }
        let is_lost = source.0.is_empty() && !is_deleted;
        // Asking git takes long in a large tree, and lines can only have just left a file that was just written.
        let may_have_moved = trace == Trace::Undone && self.place.may_be_uncommitted(path);
        if trace == Trace::Holds {
            return Some(trace);
        } else if self.place.git_folder.is_none() && is_lost {
            return None;
        } else if let Some(git) = self.git.as_ref().filter(|_| is_lost || may_have_moved) {
            let uncommitted = self.uncommitted.get_or_init(|| git.uncommitted()).as_ref()?;
            candidates.splice(..0, uncommitted.iter().filter(|other| !names.contains(other)).cloned());
        } else if is_lost {
            return None;
        }
        candidates.sort_by_key(|other| other.rsplit('/').next() != path.rsplit('/').next());
        let mut seen = std::collections::HashSet::new();
        for other in candidates.into_iter().filter(|other| seen.insert(other.clone())).take(MOST_CANDIDATES) {
            let Some(there) = self.source(&other) else { continue };
            let is_renamed = is_lost && stands_whole(change, &there.1);
            match if is_renamed { Trace::Holds } else { find(change, &source.0, &source.1, Some(&there.1)) } {
                Trace::Holds => {
                    looked_at.push(other);
                    return Some(Trace::Holds);
                }
                // Much of it is there, so it was moved and edited, not undone.
                partly @ Trace::Altered { missing } if trace == Trace::Undone && missing * 2 < change.lines_added() => {
                    trace = partly
                }
                _ => {}
            }
        }
        Some(trace)
    }

    pub fn judge(&mut self, row: &Row, evidence: &Evidence) -> Verdict {
        let mut files = Vec::new();
        let checkable = evidence.0.iter().filter(|(_, change)| change.has_lines());
        let traces: Vec<Found> =
            checkable.map(|(path, change)| (path, self.follow(path, change, row.created_at, &mut files))).collect();
        let is_whole = evidence.0.values().all(|change| !change.is_partial);
        let (status, reason) = match traces.iter().find(|(_, trace)| trace.is_some_and(|it| it != Trace::Holds)) {
            None if are_all(&traces, Trace::Holds) && is_whole => {
                (Status::Current, format!("its change is in {}", named(&files)))
            }
            None => (Status::Unverified, "not all of its change can be looked for".into()),
            Some(differing) => self
                .explain_absence(row, evidence, &traces, differing, &files)
                .unwrap_or((Status::Unverified, "git cannot tell where it went; see `daybook doctor`".into())),
        };
        Verdict { status, reason, state: self.state(row, status, &files), files }
    }

    /// `None` if git's state cannot be read, without which any answer would be a guess.
    fn explain_absence(
        &self,
        row: &Row,
        evidence: &Evidence,
        traces: &[Found],
        (path, trace): &Found,
        files: &[String],
    ) -> Option<(Status, String)> {
        let git = self.git.as_ref();
        let refs = self.refs().filter(|_| git.is_none_or(|git| git.refusal().is_none() && !git.is_stuck()))?;
        if traces.iter().all(|(_, trace)| *trace != Some(Trace::Holds)) {
            let with_history = if let Some(git) = git { Some((git, self.history()?)) } else { None };
            if self.elsewhere.is_on_its_branch(refs, with_history, row, evidence)? {
                return Some((Status::OtherBranch, format!("it is on {}, and not here", row.branch)));
            }
        }
        if are_all(traces, Trace::Undone) {
            if self.elsewhere.is_stashed(refs, git, evidence)? {
                return Some((Status::OtherBranch, "it is in git's stash, and not here".into()));
            }
            // With a reftable, a tool call's hook cannot tell its branch.
            let may_be_on_any_branch = row.branch.is_empty() && self.place.has_reftable();
            return (!may_be_on_any_branch)
                .then(|| (Status::Reverted, format!("it has been undone in {}", named(files))));
        }
        let reason = match trace {
            Some(Trace::Altered { missing: missing @ 1.. }) => {
                format!("{path} no longer has {} of it", count(*missing, "line"))
            }
            _ => format!("part of it has been undone in {path}"),
        };
        Some((Status::Changed, reason))
    }
}

fn are_all(traces: &[Found], wanted: Trace) -> bool {
    !traces.is_empty() && traces.iter().all(|(_, trace)| *trace == Some(wanted))
}

fn named(files: &[String]) -> String {
    if files.len() <= 3 { files.join(", ") } else { count(files.len(), "file") }
}
