//! Changes to what is already stored: a new scrubber, and the last traces of what was erased.

use super::{Components, chapters, queue};
use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::catalog::empty_scratch_folders;
use crate::domain::ids::ProjectId;
use crate::settings::Settings;
use crate::store::{Amendment, Event, Store, spool};
use anyhow::Result;

/// Runs the scrubbers over every event, and queues every session. Returns how many events changed.
pub fn scrub_again(
    home: &Home,
    settings: &Settings,
    project: Option<ProjectId>,
    progress: &dyn Fn(usize, usize),
) -> Result<usize> {
    let (store, components) = (Store::open(home)?, Components::load(home, settings)?);
    spool::drain(&store, usize::MAX)?;
    let (sessions, mut cleaned) = (store.sessions().ids(project)?, 0);
    for (done, &session) in sessions.iter().enumerate() {
        progress(done, sessions.len());
        let _turn = queue::patient_turn(home)?;
        for span in chapters::of(&store.events().outline(session)?) {
            let events = store.events().between(session, span.start, span.end)?;
            let contents =
                components.scrubbers.scrub_again(events.iter().map(|event| event.content.clone()).collect())?;
            let changed = events.into_iter().zip(contents).filter(|(event, content)| *event.content != **content);
            let changed: Vec<Event> = changed.map(|(event, content)| Event { content, ..event }).collect();
            if !changed.is_empty() {
                store.upkeep().replace_contents(session, &changed)?;
                cleaned += changed.len();
            }
        }
        for amendment in store.amendments().of(session)? {
            let content = components.scrubbers.scrub_again(vec![amendment.content.clone()])?.remove(0);
            store.amendments().put(&Amendment { content, ..amendment })?;
        }
        store.upkeep().requeue(session)?;
    }
    // A scrubber may find something in derived text alone.
    store.upkeep().mark_unswept()?;
    Ok(cleaned)
}

/// Removes the last traces of what was taken out, if anything was.
pub fn sweep(home: &Home, store: &Store) -> Result<()> {
    let Some(mark) = store.upkeep().unswept_mark()? else { return Ok(()) };
    let no_sync = Lock::wait(home, Job::SYNC)?;
    let _ = std::fs::remove_dir_all(home.sync_clones());
    drop(no_sync);
    let _turn = Lock::wait(home, Job::QUEUE)?;
    if store.upkeep().unswept_mark()?.is_some() {
        empty_scratch_folders(home)?;
        super::trees::forget_all(home);
        store.upkeep().sweep(&mark)?;
    }
    Ok(())
}
