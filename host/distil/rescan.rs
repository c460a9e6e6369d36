//! Runs today's scrubbers over what is stored.

use super::{queue, redo};
use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::catalog::{self, Catalog};
use crate::domain::content::Content;
use crate::domain::ids::{ProjectId, SessionId};
use crate::scrub::{Scrubbers, labels_in};
use crate::settings::Settings;
use crate::store::{Amendment, Event, Store, chapters, spool};
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::Duration;

/// The digest of the built-in scrubber that has been over the whole store.
const SCRUBBED_BY: &str = "scrubbed-by";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Count,
    Mask,
    /// Also has every session distilled again.
    Rebuild,
}

/// It holds no text of the user's.
#[derive(Default, Serialize)]
pub struct Found {
    pub kinds: BTreeMap<String, usize>,
    /// A correction counts as one.
    pub events: usize,
    pub sessions: usize,
}

impl Found {
    /// False if nothing is new.
    fn note(&mut self, before: &Content, after: &Content) -> bool {
        let mut added = BTreeMap::<&str, isize>::new();
        for (content, step) in [(after, 1), (before, -1)] {
            content
                .values()
                .flat_map(|(_, text)| labels_in(text))
                .for_each(|label| *added.entry(label).or_default() += step);
        }
        for (label, count) in added.into_iter().filter(|&(_, count)| count > 0) {
            *self.kinds.entry(label.into()).or_default() += count.unsigned_abs();
        }
        self.events += usize::from(before != after);
        before != after
    }
}

fn session(store: &Store, scrubbers: &Scrubbers, id: SessionId, purpose: Purpose, found: &mut Found) -> Result<()> {
    let (place, known) = (store.sessions().by_id(id)?.map(|session| session.place), found.events);
    let folders = place.as_ref().map(|place| place.folders(None)).unwrap_or_default();
    for span in chapters::of(&store.events().outline(id)?) {
        let events = store.events().between(id, span.start, span.end)?;
        let contents = scrubbers.scrub_again(&folders, events.iter().map(|event| event.content.clone()).collect())?;
        let changed = events.into_iter().zip(contents).filter(|(event, content)| found.note(&event.content, content));
        let changed: Vec<Event> = changed.map(|(event, content)| Event { content, ..event }).collect();
        if !changed.is_empty() && purpose != Purpose::Count {
            store.upkeep().replace_contents(id, &changed)?;
        }
    }
    let amendments = store.amendments().of(id)?;
    let contents = scrubbers.scrub_again(&folders, amendments.iter().map(|it| it.content.clone()).collect())?;
    for (amendment, content) in amendments.into_iter().zip(contents) {
        if found.note(&amendment.content, &content) && purpose != Purpose::Count {
            store.amendments().put(&Amendment { content, ..amendment })?;
            store.upkeep().replace_contents(id, &[])?;
        }
    }
    found.sessions += usize::from(found.events > known);
    if purpose == Purpose::Rebuild { store.upkeep().requeue(id) } else { Ok(()) }
}

/// What it masks is gone from every byte once the queue has run.
pub fn run(
    (home, settings): (&Home, &Settings),
    project: Option<ProjectId>,
    purpose: Purpose,
    progress: &dyn Fn(usize, usize),
) -> Result<Found> {
    let (store, scrubbers) = (Store::open(home)?, Scrubbers::load(&Catalog::open(home, settings)?)?);
    spool::drain(&store, usize::MAX)?;
    let (sessions, mut found) = (store.sessions().ids(project)?, Found::default());
    for (done, &id) in sessions.iter().enumerate() {
        progress(done, sessions.len());
        let _turn = (purpose != Purpose::Count).then(|| queue::patient_turn(home)).transpose()?;
        session(&store, &scrubbers, id, purpose, &mut found)?;
    }
    if purpose == Purpose::Rebuild {
        // A scrubber may find something in derived text alone.
        store.upkeep().mark_unswept()?;
    }
    Ok(found)
}

/// Once for each new built-in scrubber.
pub fn after_upgrade(home: &Home, settings: &Settings, write_files: &dyn Fn() -> Result<()>) -> Result<()> {
    let (store, today) = (Store::open(home)?, catalog::digest_of_built_in_scrubber());
    let is_due = || anyhow::Ok(store.property(SCRUBBED_BY)? != today);
    let Some(_lock) = is_due()?.then(|| Lock::within(home, Job::RESCAN, Duration::ZERO)).transpose()?.flatten() else {
        return Ok(());
    };
    if is_due()? && settings.capture.redact && run((home, settings), None, Purpose::Mask, &|_, _| {})?.events > 0 {
        log::info!("the new scrubber masked more of what was stored");
        queue::run(home, settings, &|_, _| {})?;
        write_files()?;
        redo::sweep(home, &store)?;
    }
    store.set_property(SCRUBBED_BY, today)
}
