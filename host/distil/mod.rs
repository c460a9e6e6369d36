//! Turns a session's events into observations, exchanges and a summary.
//!
//! All judgement is the components'. What they write is scrubbed again, and the
//! same events always give the same memories under the same ids.

mod chapters;
mod components;
mod derive;
pub mod erasure;
pub mod homing;
pub mod landing;
mod learning;
pub mod queue;
pub mod redo;
pub mod rescan;
pub mod retention;
pub mod trees;
mod witness;

use crate::domain::content::{Key, Raw};
use crate::domain::event::EventKind;
use crate::domain::ids::EventId;
use crate::domain::memory::{Memory, Record};
use crate::project::Place;
use crate::store::{Event, Session, Settled, Slot, Store};
use anyhow::Result;
pub use components::Components;
pub use derive::draft_of;
pub use learning::LESSON_COLUMNS;
use std::collections::HashSet;

const ATTEMPTS: usize = 4;

/// Distils what is pending in a session. False if it changed meanwhile and must be read again.
pub fn session(store: &Store, components: &Components, session: &Session) -> Result<bool> {
    let Some(pending_from) = session.pending_from else { return Ok(true) };
    let (project, amendments) = (store.projects().settle(&session.place)?, store.amendments().of(session.id)?);
    let (outline, settled) = (store.events().outline(session.id)?, store.amendments().settled(&amendments)?);
    for span in chapters::of(&outline).into_iter().filter(|span| span.end > pending_from) {
        let slots = &outline
            [outline.partition_point(|slot| slot.at < span.start)..outline.partition_point(|slot| slot.at < span.end)];
        let events = store.events().between(session.id, span.start, span.end)?;
        let (stated, happened): (Vec<Event>, Vec<Event>) =
            events.iter().cloned().partition(|event| event.header.kind == EventKind::Memory);
        let happened: Vec<Event> = happened.into_iter().filter(|event| !event.content.has(Key::Order)).collect();
        let untold = untold(&happened, slots);
        let mut memories: Vec<Memory> = stated.iter().map(derive::stated).collect();
        memories.extend(observations(components, &session.place, &settled, &happened, untold)?);
        derive::amend(&mut memories, &amendments);
        let proposals = learning::proposals(&memories, &amendments, &events);
        let mut others = derive::exchanges(&happened, slots);
        if span.end == i64::MAX && !untold.is_empty() {
            let earlier = store.memories().observations_before(session.id, span.start)?;
            let all = earlier.iter().map(|stored| &stored.memory).chain(&memories);
            let observations = all.filter(|memory| memory.record == Record::Observation).collect();
            let opening = store.events().first_prompt(session.id)?.filter(|prompt| prompt.header.at < span.start);
            let context: Vec<&Event> = opening.iter().chain(&events).collect();
            others.splice(..0, derive::summary(components, &session.place, observations, &context)?);
        }
        derive::amend(&mut others, &amendments);
        memories.extend(others);
        let memories = components.scrubbers.scrub(memories.into_iter().map(Raw).collect())?;
        let clues = learning::clues(components, session, &events, &proposals)?;
        if !store.memories().replace(session, project.id, span, &events, &memories, &clues)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Distils a session now, trying again a few times if it changes meanwhile.
pub fn session_called(store: &Store, components: &Components, uid: &str) -> Result<()> {
    for _ in 0..ATTEMPTS {
        if store.sessions().named(uid)?.map_or(Ok(true), |current| session(store, components, &current))? {
            break;
        }
    }
    Ok(())
}

/// What an import brought its own observations for needs none made.
fn untold<'a>(happened: &'a [Event], slots: &[Slot]) -> &'a [Event] {
    let Some(last_told) = slots.iter().rfind(|slot| slot.kind == EventKind::Memory) else { return happened };
    let next_turn = slots.iter().find(|slot| slot.at > last_told.at && slot.kind.starts_turn());
    next_turn.map_or(&[], |turn| &happened[happened.partition_point(|event| event.header.at < turn.at)..])
}

fn observations(
    components: &Components,
    place: &Place,
    settled: &Settled,
    happened: &[Event],
    untold: &[Event],
) -> Result<Vec<Memory>> {
    let mut memories = derive::settled(components, place, &settled.observations, happened)?;
    let taken: HashSet<&EventId> = settled.observations.iter().flat_map(|observation| &observation.events).collect();
    let is_open = |event: &&Event| event.header.at > settled.until && !taken.contains(&event.id);
    let open: Vec<Event> = untold.iter().filter(is_open).cloned().collect();
    if !open.is_empty() {
        memories.extend(derive::observations(components, place, &open)?);
    }
    Ok(memories)
}

/// The summary that these events would get, for when the store cannot be written.
pub fn preview(components: &Components, place: &Place, events: &[Event]) -> Result<Option<Memory>> {
    let observations = derive::observations(components, place, events)?;
    let summary =
        derive::summary(components, place, observations.iter().collect(), &events.iter().collect::<Vec<_>>())?;
    Ok(components.scrubbers.scrub(summary.into_iter().map(Raw).collect())?.pop().map(|summary| (*summary).clone()))
}
