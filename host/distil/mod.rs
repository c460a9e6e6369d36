//! Turns a session's events into observations, exchanges and a summary.
//!
//! All judgement is the components'. What they write is scrubbed again, and the
//! same events always give the same memories under the same ids.

mod ahead;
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
use crate::domain::ids::{EventId, ProjectId};
use crate::domain::memory::{Memory, Record};
use crate::project::Place;
use crate::store::{Amendment, Chapter, Event, Session, Settled, Slot, Store, Stored, chapters};
use anyhow::Result;
pub use components::Components;
pub use derive::draft_of;
pub use learning::LESSON_COLUMNS;
use std::collections::HashSet;
use std::ops::Range;

const ATTEMPTS: usize = 4;

/// What all chapters of a session are distilled by.
struct Source {
    session: Session,
    project: ProjectId,
    amendments: Vec<Amendment>,
    outline: Vec<Slot>,
    settled: Settled,
}

/// What the store has of one chapter.
struct Reading {
    span: Range<i64>,
    events: Vec<Event>,
    /// For the summary, which the last chapter makes: the observations and the first prompt of those before it.
    earlier: Vec<Stored>,
    opening: Option<Event>,
}

impl Source {
    fn of(store: &Store, session: Session) -> Result<Self> {
        let (project, amendments) = (store.projects().settle(&session.place)?.id, store.amendments().of(session.id)?);
        let (outline, settled) = (store.events().outline(session.id)?, store.amendments().settled(&amendments)?);
        Ok(Source { session, project, amendments, outline, settled })
    }

    fn pending(&self) -> Vec<Range<i64>> {
        let is_pending = |span: &Range<i64>| self.session.pending_from.is_some_and(|from| span.end > from);
        chapters::of(&self.outline).into_iter().filter(is_pending).collect()
    }

    fn read(&self, store: &Store, span: Range<i64>) -> Result<Reading> {
        let (id, mut earlier, mut opening) = (self.session.id, Vec::new(), None);
        if span.end == i64::MAX {
            earlier = store.memories().observations_before(id, span.start)?;
            opening = store.events().first_prompt(id)?.filter(|prompt| prompt.header.at < span.start);
        }
        Ok(Reading { events: store.events().between(id, span.start, span.end)?, span, earlier, opening })
    }

    /// It needs no store, so any thread can do it.
    fn distil(&self, components: &Components, Reading { span, events, earlier, opening }: Reading) -> Result<Chapter> {
        let Source { session, amendments, outline, settled, .. } = self;
        let slots = &outline
            [outline.partition_point(|slot| slot.at < span.start)..outline.partition_point(|slot| slot.at < span.end)];
        let (stated, happened): (Vec<Event>, Vec<Event>) =
            events.iter().cloned().partition(|event| event.header.kind == EventKind::Memory);
        let happened: Vec<Event> = happened.into_iter().filter(|event| !event.content.has(Key::Order)).collect();
        let untold = untold(&happened, slots);
        let mut memories: Vec<Memory> = stated.iter().map(derive::stated).collect();
        memories.extend(observations(components, &session.place, settled, &happened, untold)?);
        derive::amend(&mut memories, amendments);
        let proposals = learning::proposals(&memories, amendments, &events);
        let mut others = derive::exchanges(&happened, slots);
        if span.end == i64::MAX && !untold.is_empty() {
            let all = earlier.iter().map(|stored| &stored.memory).chain(&memories);
            let observations = all.filter(|memory| memory.record == Record::Observation).collect();
            let context: Vec<&Event> = opening.iter().chain(&events).collect();
            others.splice(..0, derive::summary(components, &session.place, observations, &context)?);
        }
        derive::amend(&mut others, amendments);
        memories.extend(others);
        let memories = components.scrubbers.scrub(memories.into_iter().map(Raw).collect())?;
        let clues = learning::clues(components, session, &events, &proposals)?;
        Ok(Chapter::new(span, events, memories, clues))
    }

    /// False if the session has changed since it was read.
    fn save(&self, store: &Store, chapter: Chapter) -> Result<bool> {
        store.memories().replace(&self.session, self.project, chapter)
    }
}

/// Distils what is pending in a session. False if it changed meanwhile and must be read again.
pub fn session(store: &Store, components: &Components, session: &Session) -> Result<bool> {
    if session.pending_from.is_none() {
        return Ok(true);
    }
    let source = Source::of(store, session.clone())?;
    for span in source.pending() {
        let is_spared = store.upkeep().is_untouched(session, &span)?;
        if !is_spared && !source.save(store, source.distil(components, source.read(store, span)?)?)? {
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
