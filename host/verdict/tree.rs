//! Judges evidence against one working tree.

use super::elsewhere::{Elsewhere, Whereabouts};
use super::history::History;
use crate::base::digest;
use crate::base::home::{Home, written_at};
use crate::base::text::count;
use crate::domain::memory::Status;
use crate::evidence::{Change, Evidence, Text, Trace, find, may_have_gained, read_source, stands_whole};
use crate::project::versions::{Expected, Source};
use crate::project::{Git, Place, Refs};
use crate::store::{Row, Verdict};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

/// The other files that moved lines are looked for in.
const MOST_CANDIDATES: usize = 24;

/// A path, and what became of the change to it if that can be told.
type Found<'a> = (&'a String, Option<Trace>);

/// A piece of work, and what is known of it apart from the code.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub row: &'a Row,
    pub evidence: &'a Evidence,
    /// Its session ran in this clone, and not in another or on another machine.
    pub is_of_this_clone: bool,
    pub last_status: Option<Status>,
}

pub struct Tree<'a> {
    home: &'a Home,
    place: Place,
    refs: OnceCell<Option<Refs>>,
    state_of_refs: OnceCell<String>,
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
            state_of_refs: OnceCell::new(),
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

    pub fn has_answers_from_git(&self) -> bool {
        self.git.as_ref().is_some_and(|git| git.has_run() && git.refusal().is_none() && !git.is_stuck())
    }

    fn refs(&self) -> Option<&Refs> {
        self.refs.get_or_init(|| Refs::read(&self.place, self.git.as_ref())).as_ref()
    }

    fn history(&self) -> Option<&History> {
        let load = || History::load(self.home, &self.place, self.refs()?.head.as_deref(), self.git.as_ref());
        self.history.get_or_init(load).as_ref()
    }

    pub fn place(&self) -> &Place {
        &self.place
    }

    pub fn expect(&mut self, expected: Expected) {
        self.elsewhere.expected = expected;
    }

    /// Changes when any reference does that a verdict on the row rests on.
    fn state_of_refs(&self, row: &Row) -> String {
        let refs = (!self.place.has_reftable()).then(|| self.refs()).flatten();
        let tip = refs.filter(|refs| refs.branch != row.branch).map(|refs| refs.tip(&row.branch));
        format!("{:?}", (self.state_of_refs.get_or_init(|| self.place.state_of_refs()), tip))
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

    fn uncommitted(&self) -> Option<&[String]> {
        self.uncommitted.get_or_init(|| self.git.as_ref()?.uncommitted()).as_deref()
    }

    fn source(&mut self, path: &str) -> Option<Source> {
        let read = || {
            read_source(&self.place.tree.join(path))
                .map(|bytes| (Text::of(&bytes), bytes))
                .map(|(text, bytes)| Rc::new((bytes, text)))
        };
        self.sources.entry(path.into()).or_insert_with(read).clone()
    }

    /// All of its changes are in the files that they were made to.
    pub fn plainly_has(&mut self, evidence: &Evidence) -> bool {
        evidence.0.iter().filter(|(_, change)| change.has_lines()).all(|(path, change)| {
            self.source(path).is_some_and(|source| find(change, &source.0, &source.1, None) == Trace::Holds)
        })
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
        } else if self.git.is_some() && (is_lost || may_have_moved) {
            let uncommitted = self.uncommitted()?;
            // A sparse checkout leaves files out that nobody deleted.
            let name = &names[names.len() - 1];
            if is_lost && !uncommitted.contains(name) && !self.git.as_ref()?.file_at("HEAD", name)?.is_empty() {
                return None;
            }
            candidates.splice(..0, uncommitted.iter().filter(|other| !names.contains(other)).cloned());
        } else if is_lost {
            return None;
        }
        candidates.sort_by_key(|other| other.rsplit('/').next() != path.rsplit('/').next());
        let mut seen = std::collections::HashSet::new();
        for other in candidates.into_iter().filter(|other| seen.insert(other.clone())).take(MOST_CANDIDATES) {
            let Some(there) = self.source(&other) else { continue };
            let is_renamed = is_lost && stands_whole(change, &there.1);
            if !is_renamed && !may_have_gained(change, &there.1) {
                continue;
            }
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

    /// The submodule or other repository within this one that has a file.
    fn inner_repository(&self, path: &str) -> Option<String> {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
        folders.find(|folder| self.place.tree.join(folder).join(".git").exists()).map(String::from)
    }

    /// Work that lies wholly in an inner repository is judged by that one's history.
    fn judge_within(&self, case: &Case) -> Option<Verdict> {
        let folder = self.inner_repository(case.evidence.0.keys().next()?)?;
        let inside = |(path, change): (&String, &Change)| Some((path.strip_prefix(&folder)?.into(), change.clone()));
        let evidence = Evidence(case.evidence.0.iter().map(inside).collect::<Option<_>>()?);
        let place = Some(Place::of(&self.place.tree.join(&folder))).filter(|inner| !inner.is_same(&self.place))?;
        let row = Row { branch: String::new(), ..case.row.clone() };
        let inner =
            Tree::new(self.home, place, self.git.is_some()).judge(&Case { row: &row, evidence: &evidence, ..*case });
        let files: Vec<String> = inner.files.iter().map(|file| format!("{folder}{file}")).collect();
        Some(Verdict { state: self.state(case.row, inner.status, &files), files, ..inner })
    }

    pub fn judge(&mut self, case: &Case) -> Verdict {
        if let Some(verdict) = self.judge_within(case) {
            return verdict;
        }
        let (Case { row, evidence, .. }, mut files) = (*case, Vec::new());
        let checkable = evidence.0.iter().filter(|(_, change)| change.has_lines());
        let traces: Vec<Found> =
            checkable.map(|(path, change)| (path, self.follow(path, change, row.created_at, &mut files))).collect();
        let is_whole = evidence.0.values().all(|change| !change.is_partial);
        let (status, reason) = match traces.iter().find(|(_, trace)| trace.is_some_and(|it| it != Trace::Holds)) {
            None if are_all(&traces, Trace::Holds) && is_whole => {
                (Status::Current, format!("its change is in {}", named(&files)))
            }
            _ if row.status == Status::Reverted => (Status::Reverted, "it was undone".into()),
            None => (Status::Unverified, "not all of its change can be looked for".into()),
            Some(differing) => self
                .explain_absence(case, &traces, differing, &files)
                .unwrap_or((Status::Unverified, "git cannot tell where it went; see `daybook doctor`".into())),
        };
        Verdict { status, reason, state: self.state(row, status, &files), files }
    }

    /// The work was once in this clone's files: it was seen there, or they have been written since it was done here.
    fn was_here(&self, case: &Case) -> bool {
        let is_written_since = |path: &String| written_at(&self.place.tree.join(path)) >= Some(case.row.created_at);
        let was_done_here =
            case.is_of_this_clone && self.place.born_at().is_none_or(|born| born <= case.row.created_at);
        matches!(case.last_status, Some(Status::Current | Status::Reverted))
            || was_done_here && case.evidence.0.keys().all(is_written_since)
    }

    /// A new file that is gone may live on under another name, in other words.
    fn may_be_reworked(&self, case: &Case, has_landed: bool) -> bool {
        let (history, since) = (self.history(), case.row.created_at);
        let has_successor = |path: &String| match has_landed {
            true => history.is_some_and(|history| history.was_replaced(path, since)),
            false => history.is_some_and(|history| history.has_new_neighbour(path, since)),
        };
        case.last_status != Some(Status::Reverted)
            && case.evidence.0.iter().any(|(path, change)| change.creates() && has_successor(path))
    }

    /// `None` if git's state cannot be read, without which any answer would be a guess.
    fn explain_absence(
        &self,
        case: &Case,
        traces: &[Found],
        (path, trace): &Found,
        files: &[String],
    ) -> Option<(Status, String)> {
        let changed = match trace {
            Some(Trace::Altered { missing: missing @ 1.. }) => {
                (Status::Changed, format!("{path} no longer has {} of it", count(*missing, "line")))
            }
            _ => (Status::Changed, format!("part of it has been undone in {path}")),
        };
        if traces.iter().any(|(_, trace)| *trace == Some(Trace::Holds)) {
            return Some(changed);
        }
        let is_undone = are_all(traces, Trace::Undone);
        let whereabouts = match &self.git {
            _ if self.place.git_folder.is_none() => Whereabouts::Nowhere,
            None if is_undone && case.last_status == Some(Status::Reverted) => Whereabouts::Dropped,
            None if !is_undone && case.row.branch == self.place.branch => Whereabouts::Landed,
            git => self.elsewhere.find(git.as_ref()?, &self.place, self.refs()?, case.row, case.evidence)?,
        };
        let has_landed = matches!(whereabouts, Whereabouts::Landed);
        Some(match whereabouts {
            Whereabouts::Kept(place) => (Status::OtherBranch, format!("it is {place}, and not here")),
            Whereabouts::BranchGone => (Status::Unverified, "its branch is deleted, and may have been merged".into()),
            Whereabouts::Nowhere if !self.was_here(case) && (is_undone || self.has_none_of(case)) => {
                (Status::Unverified, "it was never seen in this clone".into())
            }
            _ if is_undone && !self.may_be_reworked(case, has_landed) => {
                (Status::Reverted, format!("it has been undone in {}", named(files)))
            }
            _ => changed,
        })
    }

    fn has_none_of(&self, case: &Case) -> bool {
        let has_some = |(path, change): (&String, &Change)| {
            self.sources.get(path).and_then(Option::as_ref).is_some_and(|source| may_have_gained(change, &source.1))
        };
        !case.evidence.0.iter().any(has_some)
    }
}

fn are_all(traces: &[Found], wanted: Trace) -> bool {
    !traces.is_empty() && traces.iter().all(|(_, trace)| *trace == Some(wanted))
}

fn named(files: &[String]) -> String {
    if files.len() <= 3 { files.join(", ") } else { count(files.len(), "file") }
}
