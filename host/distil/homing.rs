//! Moves a session to the repository whose files it touched, if it began above several, in a
//! submodule, or in a working tree that has since been removed.

use crate::base::digest;
use crate::capture::is_recorded;
use crate::domain::content::Key;
use crate::evidence::{Evidence, Text, Trace, find, is_in_project, read_source};
use crate::project::{Place, Refs};
use crate::settings::Settings;
use crate::store::{Event, Session, Store, chapters};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::Path;

const MOST_SIBLINGS: usize = 200;
const MOST_CALLS: usize = 500;

/// The store's property that says where the last session that began in a folder went.
fn destination_of(folder: &Place) -> String {
    format!("destination-{}", digest([&folder.root]))
}

/// For a folder that is no repository: the one that its last session worked in.
pub fn last_home(store: &Store, place: &Place) -> Result<Option<Place>> {
    let root = if place.git_folder.is_none() { store.property(&destination_of(place))? } else { String::new() };
    Ok((!root.is_empty()).then(|| Place::of(Path::new(&root))).filter(Place::is_live))
}

/// Any edit outweighs all reading.
fn most_touched(events: &[Event]) -> Option<Place> {
    let mut counts = BTreeMap::<&str, (usize, usize)>::new();
    for Event { content, .. } in events.iter().filter(|event| event.content.has(Key::Repository)) {
        let (edits, reads) = counts.entry(content.get(Key::Repository)).or_default();
        *if content.has(Key::Lines) { edits } else { reads } += 1;
    }
    let (root, (edits, _)) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    let is_own_edit = |event: &&Event| event.content.has(Key::Lines) && !event.content.has(Key::Repository);
    Some(Place::of(Path::new(root)))
        .filter(|place| place.is_live() && edits >= events.iter().filter(is_own_edit).count())
}

/// It has the session's branch and one of its files, or the very lines that the session edited.
fn had_worktree(repository: &Place, events: &[Event], evidence: &Evidence) -> bool {
    let branch = events.iter().map(|event| event.content.get(Key::Branch)).rfind(|branch| !branch.is_empty());
    let own_branch = branch.filter(|branch| !["main", "master", "develop", "dev", "trunk"].contains(branch));
    let has_branch = own_branch.and_then(|branch| Refs::read(repository, None)?.tip(branch)).is_some();
    let files = evidence.telling();
    let has_lines = files.iter().any(|(path, change)| {
        let source = read_source(&repository.tree.join(path)).unwrap_or_default();
        let trace = find(change, &source, &Text::of(&source), None);
        !source.is_empty()
            && (trace == Trace::Holds && change.lines_added() > 0 || trace == Trace::Undone && !change.creates())
    });
    let has_file = |event: &Event| {
        is_in_project(event.content.get(Key::Path)) && repository.tree.join(event.content.get(Key::Path)).is_file()
    };
    has_branch && events.iter().any(has_file) || has_lines
}

/// Of the repositories around a folder that is gone and those that are known, the only one that fits.
fn owner_of_removed(store: &Store, folder: &Path, events: &[Event]) -> Result<Option<Place>> {
    let Some(above) = folder.ancestors().find(|above| above.is_dir()) else { return Ok(None) };
    let siblings = above.read_dir().into_iter().flatten().flatten().take(MOST_SIBLINGS).map(|entry| entry.path());
    let around = siblings.filter(|sibling| sibling.join(".git").exists()).chain([above.into()]);
    let all = around.map(|folder| Place::of(&folder)).chain(store.projects().repositories()?).filter(Place::is_live);
    let distinct: BTreeMap<String, Place> = all.map(|it| (it.root.clone(), Place::of(Path::new(&it.root)))).collect();
    let evidence = Evidence::of(events.iter().map(|event| &*event.content));
    let mut fitting: Vec<Place> = distinct.into_values().filter(|it| had_worktree(it, events, &evidence)).collect();
    Ok(fitting.pop().filter(|_| fitting.is_empty()))
}

fn calls_on_files(store: &Store, session: &Session, from: i64) -> Result<Vec<Event>> {
    let mut calls = Vec::new();
    for span in chapters::of(&store.events().outline(session.id)?).into_iter().filter(|span| span.end > from) {
        let events = store.events().between(session.id, span.start.max(from), span.end)?;
        calls.extend(events.into_iter().filter(|event| event.content.has(Key::Path)).take(MOST_CALLS - calls.len()));
    }
    Ok(calls)
}

pub fn settle(settings: &Settings, store: &Store, session: &Session) -> Result<()> {
    let start = session.tree.as_deref().map_or_else(|| session.place.clone(), Place::of);
    let is_loose = start.git_folder.is_none() && start.tree.is_absolute() || start.is_submodule();
    let has_moved = session.place.git_folder.is_some() && !start.tree.is_dir();
    let Some(pending_from) = session.pending_from.filter(|_| is_loose && !has_moved) else { return Ok(()) };
    let events = |from| calls_on_files(store, session, from);
    let home = if !start.tree.is_dir() {
        owner_of_removed(store, &start.tree, &events(pending_from)?)?
    } else if !events(pending_from)?.is_empty() {
        let home = most_touched(&events(i64::MIN)?);
        store.set_property(&destination_of(&start), home.as_ref().map_or("", |home| &home.root))?;
        home
    } else {
        None
    };
    let Some(home) = home.filter(|home| !home.is_same(&session.place)) else { return Ok(()) };
    if is_recorded(&settings.for_project(&home.tree)?.settings, &home) {
        store.sessions().move_to(session.id, &home)?;
    }
    Ok(())
}
