//! Finds what shell commands changed, which no hook is told, and adds it to their events.
//!
//! A commit that a command reports is exact. Otherwise a file counts if it differs
//! from how the turn found it, and was written during the turn or named in a command.

use super::chapters;
use super::trees::Snapshot;
use crate::base::home::Home;
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::ids::EventId;
use crate::evidence::{Change, Text, read_source};
use crate::project::{Git, Place};
use crate::scrub::Scrubbers;
use crate::shell;
use crate::store::{Event, Session, Store};
use anyhow::Result;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const MOST_FILES: usize = 50;
/// File times are coarser than the clock.
const SLACK: i64 = 20;
/// These rewrite files that are no part of the work.
const MOVING: [&str; 8] =
    ["git checkout", "git switch", "git pull", "git merge", "git rebase", "git reset", "git stash", "gh pr checkout"];

/// By event: the paths, each with its change.
type Seen = BTreeMap<EventId, Vec<(String, Change)>>;

fn is_shell(event: &&Event) -> bool {
    event.content.has(Key::Command) && event.content.outcome() == Some(Outcome::Ok)
}

/// From git's own line, `[main 1a2b3c4] Subject`.
fn reported_commit(call: &Content) -> Option<&str> {
    let mut ids = call.text.lines().filter_map(|line| line.strip_prefix('[')?.split_once("] ")?.0.rsplit(' ').next());
    ids.rfind(|id| id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .filter(|_| shell::read(call.get(Key::Command)).iter().any(|command| command.program() == "git"))
}

/// Of the file, or of the folder that it was removed from.
fn written_at(path: &Path) -> Option<i64> {
    let time = path.ancestors().find_map(|path| path.symlink_metadata().ok())?.modified().ok()?;
    Some(jiff::Timestamp::try_from(time).ok()?.as_millisecond())
}

fn paths_known(events: &[Event]) -> BTreeSet<String> {
    let known = events.iter().map(|event| &event.content).filter(|call| call.has(Key::Lines));
    known.flat_map(|call| call.get(Key::Changed).lines().chain([call.get(Key::Path)])).map(String::from).collect()
}

struct Witness<'a> {
    place: &'a Place,
    git: Git,
    snapshot: Snapshot,
    uncommitted: OnceCell<Vec<String>>,
}

impl Witness<'_> {
    fn uncommitted(&self) -> &[String] {
        self.uncommitted.get_or_init(|| self.git.uncommitted().unwrap_or_default())
    }

    /// `known` are the paths whose change an earlier event already has.
    fn of_commit(&self, commit: &str, known: &BTreeSet<String>) -> Vec<(String, Change)> {
        let text = |commit: &str, path: &str| {
            self.git.file_at(commit, path).filter(|bytes| !bytes.contains(&0)).map(|bytes| Text::of(&bytes))
        };
        let paths = self.git.changed_by(&[commit]).unwrap_or_default().into_iter().filter(|path| !known.contains(path));
        let change =
            |path: String| Some((Change::between(&text(&format!("{commit}^"), &path)?, &text(commit, &path)?), path));
        paths.take(MOST_FILES + 1).filter_map(change).map(|(change, path)| (path, change)).collect()
    }

    fn of_turn(&self, turn: &[Event], seen: &mut Seen) -> Option<()> {
        let calls: Vec<&Event> = turn.iter().filter(is_shell).collect();
        let (last, head) = (calls.last()?, Some(turn[0].content.get(Key::Head)).filter(|head| !head.is_empty())?);
        let (start, end) = (turn[0].header.at, turn[turn.len() - 1].header.at);
        let commands_of = |call: &Event| shell::read(call.content.get(Key::Command));
        let moves = calls.iter().flat_map(|call| commands_of(call)).any(|it| it.is_any(&MOVING) && !it.has("-b"));
        let mut known = paths_known(turn);
        known.extend(calls.iter().filter_map(|call| seen.get(&call.id)).flatten().map(|(path, _)| path.clone()));
        let committed = self.git.changed_by(&[head, "HEAD"]).filter(|_| !moves).unwrap_or_default();
        let candidates: BTreeSet<&String> =
            self.uncommitted().iter().chain(&committed).filter(|path| !known.contains(*path)).collect();
        let author = |path: &'_ String| {
            let (file, name) = (self.place.tree.join(path), path.rsplit('/').next()?);
            let named_by = calls.iter().rfind(|call| call.content.get(Key::Command).contains(name));
            // Moving a file keeps its time.
            let is_moved = named_by.is_some_and(|call| commands_of(call).iter().any(|it| it.is_any(&["mv", "git mv"])));
            let earliest = if is_moved {
                i64::MIN
            } else if named_by.is_some() {
                start - 5000
            } else {
                start - SLACK
            };
            let is_theirs = (earliest..=end + SLACK).contains(&written_at(&file)?) && (named_by.is_some() || !moves);
            is_theirs.then_some(named_by.unwrap_or(last).id)
        };
        for (path, event) in candidates.into_iter().filter_map(|path| Some((path, author(path)?))).take(MOST_FILES + 1)
        {
            let is_fresh = self.snapshot.at <= start && self.snapshot.head.as_deref() == Some(head);
            let before = self
                .snapshot
                .text_of(path)
                .filter(|_| is_fresh)
                .or_else(|| Some(Text::of(&self.git.file_at(head, path)?)))?;
            let change =
                read_source(&self.place.tree.join(path)).map(|after| Change::between(&before, &Text::of(&after)));
            seen.entry(event).or_default().extend(change.map(|change| (path.clone(), change)));
        }
        Some(())
    }
}

fn extended(call: &Content, mut changes: Vec<(String, Change)>) -> Option<Content> {
    changes.retain(|(path, change)| !change.is_empty() && !path.contains(['\n', '\r']) && path.len() < 160);
    let room = MOST_FILES.saturating_sub(call.get(Key::Changed).lines().count());
    let is_cut = changes.len() > room;
    changes.truncate(room);
    changes.last_mut()?.1.is_partial |= is_cut;
    let (paths, lines): (Vec<String>, Vec<String>) =
        changes.into_iter().map(|(path, change)| (path, change.into())).unzip();
    let mut call = call.clone();
    for (key, more) in [(Key::Changed, paths), (Key::Lines, lines)] {
        call.set(key, call.get(key).lines().map(String::from).chain(more).collect::<Vec<_>>().join("\n"));
    }
    Some(call)
}

/// For the turns that are new. Running it twice adds nothing.
pub fn record(home: &Home, store: &Store, scrubbers: &Scrubbers, session: &Session) -> Result<()> {
    let place = Place::of(session.tree.as_ref().filter(|tree| tree.is_dir()).unwrap_or(&session.place.tree));
    let Some(pending_from) = session.unwitnessed_from.filter(|_| place.is_live() && place.is_same(&session.place))
    else {
        return Ok(());
    };
    let snapshot = session.tree.as_ref().map(|_| Snapshot::load(home, &place)).unwrap_or_default();
    let witness = Witness { place: &place, git: Git::of(&place), snapshot, uncommitted: OnceCell::new() };
    for span in chapters::of(&store.events().outline(session.id)?).into_iter().filter(|span| span.end > pending_from) {
        let (events, mut seen) = (store.events().between(session.id, span.start, span.end)?, Seen::new());
        let mut since_commit = 0;
        for (position, call) in events.iter().enumerate().filter(|(_, event)| is_shell(event)) {
            let Some(commit) = reported_commit(&call.content) else { continue };
            if call.header.at >= pending_from && call.content.get(Key::Changed).is_empty() {
                seen.insert(call.id, witness.of_commit(commit, &paths_known(&events[since_commit..position])));
            }
            since_commit = position + 1;
        }
        for turn in events
            .chunk_by(|_, next| !next.header.kind.starts_turn())
            .filter(|turn| turn[turn.len() - 1].header.at >= pending_from)
        {
            witness.of_turn(turn, &mut seen);
        }
        for event in &events {
            if let Some(call) = seen.remove(&event.id).and_then(|changes| extended(&event.content, changes)) {
                store.events().extend(event.id, &scrubbers.scrub_uncut(vec![Raw(call)])?[0])?;
            }
        }
    }
    if session.tree.is_some() {
        Snapshot::take(home, &place, witness.uncommitted());
    }
    store.sessions().mark_witnessed(session)
}
