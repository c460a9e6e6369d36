//! Finds what shell commands changed, which no hook is told, and adds it to their events.
//!
//! A commit that a command reports is exact. Otherwise a file counts if it differs
//! from how the turn found it, and was written during the turn or named in a command.
//! What a merge or a pull brought in, and what another session did, never counts.

use super::trees::Snapshot;
use crate::base::clock::DAY;
use crate::base::home::{Home, written_at};
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::ids::EventId;
use crate::evidence::{Change, Text, read_source};
use crate::project::{Git, Place};
use crate::scrub::Scrubbers;
use crate::shell;
use crate::store::{Event, Session, Store, chapters};
use anyhow::Result;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

const MOST_FILES: usize = 50;
/// File times are coarser than the clock.
const SLACK: i64 = 20;
/// These rewrite files that are no part of the work.
const MOVING: [&str; 8] =
    ["git checkout", "git switch", "git pull", "git merge", "git rebase", "git reset", "git stash", "gh pr checkout"];

const MERGING: [&str; 4] = ["git pull", "git merge", "git rebase", "gh pr checkout"];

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

fn runs_any(calls: &[Event], beginnings: &[&str]) -> bool {
    let mut commands = calls.iter().flat_map(|call| shell::read(call.content.get(Key::Command)));
    commands.any(|command| command.is_any(beginnings) && !command.has("-b"))
}

fn paths_known<'a>(events: impl IntoIterator<Item = &'a Event>) -> BTreeSet<String> {
    let known = events.into_iter().map(|event| &event.content).filter(|call| call.has(Key::Lines));
    known.flat_map(|call| call.get(Key::Changed).lines().chain([call.get(Key::Path)])).map(String::from).collect()
}

struct Witness<'a> {
    place: &'a Place,
    git: Git,
    snapshot: Snapshot,
    /// What other sessions did in this working tree lately.
    others: Vec<Event>,
    uncommitted: OnceCell<Vec<String>>,
}

impl Witness<'_> {
    fn uncommitted(&self) -> &[String] {
        self.uncommitted.get_or_init(|| self.git.uncommitted().unwrap_or_default())
    }

    fn edited_by_others(&self, since: i64) -> BTreeSet<String> {
        paths_known(self.others.iter().filter(|event| event.header.at >= since))
    }

    /// `earlier` are the session's events since its last commit.
    fn of_commit(&self, commit: &str, earlier: &[Event]) -> Vec<(String, Change)> {
        let text = |commit: &str, path: &str| {
            self.git.file_at(commit, path).filter(|bytes| !bytes.contains(&0)).map(|bytes| Text::of(&bytes))
        };
        let parent = format!("{commit}^");
        let parents_time = || self.git.first_line(&["log", "-1", "--format=%ct000", &parent, "--"])?.parse().ok();
        let mut known = paths_known(earlier);
        if !self.others.is_empty() {
            known.extend(self.edited_by_others(parents_time().unwrap_or(i64::MIN)));
        }
        let paths = self.git.changed_by(&[commit]).unwrap_or_default().into_iter().filter(|path| !known.contains(path));
        let change = |path: String| Some((Change::between(&text(&parent, &path)?, &text(commit, &path)?), path));
        paths.take(MOST_FILES + 1).filter_map(change).map(|(change, path)| (path, change)).collect()
    }

    /// The paths that changed since HEAD was at a commit: by commits made here, and by any other move of HEAD.
    fn changed_since(&self, head: &str) -> (BTreeSet<String>, BTreeSet<String>) {
        let (mut committed, mut brought_in) = (BTreeSet::new(), BTreeSet::new());
        let is_there = self.place.head().as_deref() == Some(head);
        let log =
            (!is_there).then(|| self.git.lines(&["log", "--walk-reflogs", "-20", "--format=%H %gs", "HEAD", "--"]));
        let log = log.flatten().unwrap_or_default();
        let moves: Vec<(&str, &str)> = log.iter().filter_map(|line| line.split_once(' ')).collect();
        for pair in moves.windows(2).take_while(|pair| pair[0].0 != head) {
            let ((to, how), (from, _)) = (pair[0], pair[1]);
            let is_commit = how.starts_with("commit") && !how.starts_with("commit (merge)");
            let paths = self.git.changed_by(&[from, to]).unwrap_or_default();
            if is_commit { &mut committed } else { &mut brought_in }.extend(paths);
        }
        (committed, brought_in)
    }

    /// The call that wrote a file, if it was one of this turn's.
    fn author(&self, path: &str, turn: &[Event], moves: bool) -> Option<EventId> {
        let (start, end) = (turn[0].header.at, turn[turn.len() - 1].header.at);
        let (written, name) = (written_at(&self.place.tree.join(path))?, path.rsplit('/').next()?);
        let names_it = |call: &&Event| call.content.get(Key::Command).contains(name);
        let own = || turn.iter().filter(is_shell);
        if let Some(call) = own().rfind(names_it) {
            // Moving a file keeps its time.
            let is_moved = runs_any(std::slice::from_ref(call), &["mv", "git mv"]);
            return (written <= end + SLACK && (is_moved || written >= start - 5000)).then_some(call.id);
        }
        let distance = |call: &Event| (call.header.at - written).abs();
        let mut rivals = self.others.iter().filter(is_shell).filter(|call| call.header.at >= start);
        let nearest = own().map(distance).min()?;
        let is_anothers = rivals.any(|call| names_it(&call) || distance(call) < nearest);
        own()
            .next_back()
            .map(|call| call.id)
            .filter(|_| !moves && !is_anothers && (start - SLACK..=end + SLACK).contains(&written))
    }

    fn of_turn(&self, turn: &[Event], seen: &mut Seen) -> Option<()> {
        let (start, head) = (turn[0].header.at, turn[0].content.get(Key::Head));
        if head.is_empty() || !turn.iter().any(|event| is_shell(&event)) || self.place.is_merging() {
            return None;
        }
        let mut known = paths_known(turn);
        known.extend(turn.iter().filter_map(|call| seen.get(&call.id)).flatten().map(|(path, _)| path.clone()));
        known.extend(self.edited_by_others(start));
        let (moves, (committed, brought_in)) = (runs_any(turn, &MOVING), self.changed_since(head));
        let has_merged = runs_any(turn, &MERGING);
        let committed = committed.difference(&brought_in).filter(|_| !has_merged);
        let candidates: BTreeSet<&String> =
            self.uncommitted().iter().chain(committed).filter(|path| !known.contains(*path)).collect();
        let authored = candidates.into_iter().filter_map(|path| Some((path, self.author(path, turn, moves)?)));
        let is_fresh = self.snapshot.at <= start && self.snapshot.head.as_deref() == Some(head);
        for (path, event) in authored.take(MOST_FILES + 1) {
            let base = if brought_in.contains(path) { "HEAD" } else { head };
            let noted = self.snapshot.text_of(path).filter(|_| is_fresh && base == head);
            let before = noted.or_else(|| Some(Text::of(&self.git.file_at(base, path)?)))?;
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
    let began_in = session.tree.as_deref().map(Place::of).filter(|place| place.is_same(&session.place));
    let place = began_in.unwrap_or_else(|| Place::of(&session.place.tree));
    let Some(pending_from) = session.unwitnessed_from.filter(|_| place.is_live() && place.is_same(&session.place))
    else {
        return Ok(());
    };
    let snapshot = session.tree.as_ref().map(|_| Snapshot::load(home, &place)).unwrap_or_default();
    let mut others = Vec::new();
    for other in store.sessions().beside(session)? {
        if other.tree.is_some_and(|tree| Place::of(&tree).tree == place.tree) {
            others.extend(store.events().changing_since(other.id, pending_from.saturating_sub(DAY))?);
        }
    }
    let witness = Witness { place: &place, git: Git::of(&place), snapshot, others, uncommitted: OnceCell::new() };
    for span in chapters::of(&store.events().outline(session.id)?).into_iter().filter(|span| span.end > pending_from) {
        let (events, mut seen) = (store.events().between(session.id, span.start, span.end)?, Seen::new());
        let mut since_commit = 0;
        for (position, call) in events.iter().enumerate().filter(|(_, event)| is_shell(event)) {
            let Some(commit) = reported_commit(&call.content) else { continue };
            let earlier = &events[since_commit..=position];
            let squashes = || earlier.iter().any(|it| it.content.get(Key::Command).contains("merge --squash"));
            if call.header.at >= pending_from && !call.content.has(Key::Changed) && !squashes() {
                seen.insert(call.id, witness.of_commit(commit, earlier));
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
