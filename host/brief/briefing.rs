//! What a session is told at its start, including the turn that ended a moment ago.
//!
//! It never waits for `process`: whatever is still pending in the project is
//! distilled here, newest first, while there is time.

use super::index::{self, Index, Occasion, Recap};
use crate::base::home::Home;
use crate::base::{trouble, watchdog};
use crate::capture::backlog::{self, Backlog};
use crate::capture::is_recorded;
use crate::distil::{self, Components, homing, landing};
use crate::domain::ids::EventId;
use crate::project::Place;
use crate::settings::{OnStart, Settings};
use crate::store::{self, Event, Payload, Session, Store, spool};
use crate::verdict::{Renames, UNCHECKED};
use anyhow::Result;
use std::time::Duration;

const MOST_SESSIONS: usize = 3;
const MOST_SPOOLED: usize = 300;
/// More than this left unread in a transcript, or undistilled, is left to `process`.
const MOST_UNREAD_BYTES: u64 = 4 << 20;
const MOST_UNSAVED_EVENTS: usize = 500;
const TIME_TO_ANSWER: Duration = Duration::from_millis(900);

pub fn is_told(settings: &Settings, place: &Place) -> bool {
    settings.on_start != OnStart::Off && (!settings.capture.enabled || is_recorded(settings, place))
}

/// `settings` are those in force at the place. `None` when the session is told nothing.
pub fn prepare(
    home: &Home,
    settings: &Settings,
    store: &Store,
    place: &Place,
    mut occasion: Occasion,
) -> Result<Option<Index>> {
    if !is_told(settings, place) {
        return Ok(None);
    }

    if let Err(error) = catch_up(home, settings, store, place) {
        if store::is_busy(&error) {
            occasion.unsaved = recap_unsaved(home, settings, store, place)?;
        } else {
            trouble::report(home, "process", &format!("{error:#}. The last turn may be missing from the index."));
        }
    }
    let last_home = homing::last_home(store, place)?;
    let place = last_home.as_ref().unwrap_or(place);
    follow_commits(home, settings, store, place).unwrap_or_else(|error| log::warn!("commits not followed: {error:#}"));
    index::build(home, store, place, settings, occasion)
}

/// Titles and hints go by what was committed and renamed since.
fn follow_commits(home: &Home, settings: &Settings, store: &Store, place: &Place) -> Result<()> {
    let Some(project) = store.projects().recorded(place)? else { return Ok(()) };
    if landing::have_refs_moved(home, place) {
        landing::look(home, settings, store, project.id, place)?;
    }
    Renames::refresh(home, place);
    Ok(())
}

/// Asks git what hooks have no time for: about renames, and the verdicts that a session start left open.
pub fn check_the_rest(home: &Home, settings: &Settings, store: &Store) -> Result<()> {
    for place in store.projects().repositories()?.iter().filter(|place| place.is_live()) {
        Renames::refresh(home, place);
    }
    let tree = store.property(UNCHECKED)?;
    if !tree.is_empty() {
        store.set_property(UNCHECKED, "")?;
        let place = Place::of(tree.as_ref());
        index::build(home, store, &place, &settings.for_project(&place.tree)?.settings, Occasion::default())?;
    }
    Ok(())
}

/// Newest first.
fn pending_here(store: &Store, place: &Place) -> Result<Vec<Session>> {
    let is_here = |session: &Session| session.place.is_same(place) || session.place.is_everywhere();
    store.sessions().latest_with_work(MOST_SESSIONS, |session| !session.failed && is_here(session))
}

fn catch_up(home: &Home, settings: &Settings, store: &Store, place: &Place) -> Result<()> {
    spool::drain(store, MOST_SPOOLED)?;
    let sessions = pending_here(store, place)?;
    if sessions.is_empty() {
        return Ok(());
    }
    let components = Components::load(home, settings)?;
    let backlog = Backlog { home, settings, store, scrubbers: &components.scrubbers };
    for session in sessions.iter().take_while(|_| watchdog::remaining().is_none_or(|left| left > TIME_TO_ANSWER)) {
        if let Some((agent, path)) = backlog::agent_of(session).zip(session.transcript.as_ref()) {
            let read = store.sessions().cursor(path)?.map_or(0, |cursor| cursor.turn_start);
            if agent.transcript_size(path).is_some_and(|size| size.saturating_sub(read) < MOST_UNREAD_BYTES) {
                // `process` reports a transcript that cannot be read; the hooks' events are enough here.
                let _ = backlog.read(agent, path);
            }
        }
        store.sessions().named(&session.uid)?.map_or(Ok(()), |current| homing::settle(settings, store, &current))?;
        distil::session_called(store, &components, &session.uid)?;
    }
    Ok(())
}

/// With the store locked, the last session is summed up in memory, spooled events included.
fn recap_unsaved(home: &Home, settings: &Settings, store: &Store, place: &Place) -> Result<Option<Recap>> {
    let files = spool::files(home);
    let newest = files[files.len().saturating_sub(MOST_SPOOLED)..].iter().filter_map(|path| spool::read(home, path));
    let spooled: Vec<_> =
        newest.filter(|delivery| delivery.place.is_same(place) && !delivery.entries.is_empty()).collect();
    let stored = pending_here(store, place)?.into_iter().next().map(|session| session.uid);
    let Some(session) = spooled.last().map(|delivery| delivery.session.clone()).or(stored) else { return Ok(None) };
    let mut events = store
        .sessions()
        .named(&session)?
        .map_or(Ok(Vec::new()), |known| store.events().between(known.id, i64::MIN, i64::MAX))?;
    for entry in
        spooled.into_iter().filter(|delivery| delivery.session == session).flat_map(|delivery| delivery.entries)
    {
        if let Payload::Kept(content) = entry.payload {
            events.push(Event { id: EventId::default(), header: entry.header, content });
        }
    }
    events.sort_by_key(|event| event.header.at);
    let summary = distil::preview(
        &Components::load(home, settings)?,
        place,
        &events[events.len().saturating_sub(MOST_UNSAVED_EVENTS)..],
    )?;
    Ok(summary.map(|memory| Recap { id: None, session, memory }))
}
