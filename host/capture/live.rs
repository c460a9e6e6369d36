//! Captures the event that a hook was given. It is durable when this returns.

use super::gate::Gate;
use super::turn_flag::TurnFlag;
use crate::agent::{Agent, HookEvent, Moment};
use crate::base::home::Home;
use crate::base::trouble;
use crate::catalog::Catalog;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::{EventKind, Sighting, Withheld};
use crate::domain::ids::SessionName;
use crate::project::{Git, Place, Refs};
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::{self, Chores, Delivery, Entry, Payload, Store, spool};
use anyhow::{Result, anyhow};
use std::cell::LazyCell;
use std::mem::ManuallyDrop;
use std::path::Path;

/// What was kept of an event, which is all that a hint may go by.
pub struct Captured {
    pub place: Place,
    pub session: SessionName,
    pub entry: Option<Entry>,
    /// `None` if the event went to the spool.
    pub store: Option<Store>,
}

/// `None` if the project is not recorded.
pub fn capture(home: &Home, settings: &Settings, agent: &dyn Agent, event: HookEvent) -> Result<Option<Captured>> {
    let gate = Gate::open(home, settings, Place::of(&event.project_folder), Some(&event.project_folder))?;
    let Some(mut gate) = gate.map(Gate::for_hooks) else {
        return Ok(None);
    };
    // Opening takes about as long as scrubbing, so the two run side by side.
    let (store_home, expected) = (home.clone(), event.session.clone());
    let open = move || Store::open(&store_home).and_then(|store| store.events().expect(&expected).map(|()| store));
    let opening = std::thread::Builder::new().spawn(open)?;
    let before = TurnFlag::load(home, &event.session)?;
    let mut flag = before.clone();
    let mut entries = Vec::new();
    // The process is about to end, which frees them faster than dropping would.
    let scrubbers = ManuallyDrop::new(LazyCell::new(|| Scrubbers::load(&Catalog::open(home, settings)?)));
    for mut sighting in event.sightings {
        let reason = gate.check(&mut sighting);
        flag.guarded |= gate.guarded;
        let reason = withhold_with_turn(&mut flag, &sighting, reason);
        if flag != before {
            flag.save(home, &event.session)?;
        }
        let Sighting { header, content: Raw(mut content), folder } = sighting;
        let payload = reason.map(Payload::Withheld).unwrap_or_else(|| {
            note_position(&mut content, header.kind, &gate.place, folder.as_deref());
            gate.relocate(&mut content, folder.as_deref());
            scrub(home, &scrubbers, &gate.place.folders(folder.as_deref()), content)
        });
        entries.push(Entry { header, payload });
    }
    let needs_recovery = entries.iter().any(|entry| matches!(entry.payload, Payload::Withheld(Withheld::Unscrubbed)));
    let unread = event.transcript.is_some() && (event.moment.is_rest() || needs_recovery);
    let (session, transcript) = (event.session, event.transcript);
    let chores = match (event.moment, settings.llm.provider.is_on()) {
        (Moment::SessionEnd, true) => Chores::SAVE_CONTEXT | Chores::FOR_MODEL,
        (Moment::SessionEnd, false) => Chores::SAVE_CONTEXT,
        (Moment::TurnEnd, true) => Chores::MODEL_OBSERVATIONS,
        _ => 0,
    };
    let sync = if event.moment == Moment::SessionEnd && settings.sync.after_session { Chores::SYNC } else { 0 };
    let (tree, chores) = (Some(event.project_folder), chores | sync | Chores::LOG);
    let agent = Some(agent.name().into());
    let mut delivery = Delivery {
        session,
        agent,
        tree,
        chores,
        place: gate.place,
        transcript,
        unread,
        guarded: flag.guarded,
        entries,
    };
    let store = deliver(home, opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), &delivery)?;
    Ok(Some(Captured { place: delivery.place, session: delivery.session, entry: delivery.entries.pop(), store }))
}

/// A private prompt, or one of Daybook's commands, takes its whole turn with it.
fn withhold_with_turn(flag: &mut TurnFlag, sighting: &Sighting, reason: Option<Withheld>) -> Option<Withheld> {
    let header = &sighting.header;
    if header.kind.is_request() {
        // A pause has its own end, which may come in mid-turn.
        flag.withheld = reason.filter(|&reason| reason.covers_turn() && reason != Withheld::Paused);
        if flag.withheld == Some(Withheld::Private) {
            flag.turn.clone_from(&header.turn);
        }
        return reason;
    }
    let is_late_report = header.turn.is_some() && header.turn == flag.turn;
    let retells_secret = flag.guarded && header.kind.retells_session();
    flag.withheld.or((is_late_report || retells_secret).then_some(Withheld::Private)).or(reason)
}

/// The session may have moved into another worktree of its repository.
fn note_position(content: &mut Content, kind: EventKind, place: &Place, folder: Option<&str>) {
    let moved = folder.map(Path::new).filter(|&folder| folder != place.tree).map(Place::of);
    let here = moved.as_ref().filter(|moved| moved.is_same(place)).unwrap_or(place);
    // A reftable takes git to read, which no tool call waits for.
    let refs_of = |place| Refs::read(place, Some(&Git::of(place)));
    let branch = match kind {
        EventKind::Tool => Some(here.branch.clone()),
        _ => refs_of(here).map(|refs| refs.branch),
    };
    content.set(Key::Branch, branch.unwrap_or_default());
    if kind.starts_turn() {
        content.set(Key::Head, refs_of(place).and_then(|refs| refs.head).unwrap_or_default());
    }
}

fn scrub(home: &Home, scrubbers: &Result<Scrubbers>, folders: &[&Path], content: Content) -> Payload {
    let scrubbed = scrubbers
        .as_ref()
        .map_err(|error| anyhow!("{error:#}"))
        .and_then(|it| Ok(it.scrub_in(folders, vec![Raw(content)])?.remove(0)));
    scrubbed.map(Payload::Kept).unwrap_or_else(|error| {
        let message = format!(
            "{error:#}\nNothing unscrubbed was stored; `daybook process` recovers the turn from its transcript."
        );
        trouble::report(home, "scrubber", &message);
        Payload::Withheld(Withheld::Unscrubbed)
    })
}

/// Gives the store back if that took the delivery, and otherwise spools it.
pub fn deliver(home: &Home, store: Result<Store>, delivery: &Delivery) -> Result<Option<Store>> {
    let error = match store.and_then(|store| store.events().accept(delivery).map(|()| store)) {
        Ok(store) => return Ok(Some(store)),
        Err(error) => error,
    };
    spool::put(home, delivery)?;
    if store::is_busy(&error) {
        log::debug!("the store is busy; spooled an event");
    } else {
        trouble::report(home, "store", &format!("{error:#}. New events wait in the spool; see `daybook doctor`."));
    }
    Ok(None)
}
