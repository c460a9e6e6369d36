//! `pin`, `correct`, and removing a summary.

use super::lessons;
use super::notes::Note;
use crate::base::clock;
use crate::base::home::Home;
use crate::base::text::one_line;
use crate::catalog::Catalog;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::Speaker;
use crate::domain::lesson::ClueKind;
use crate::domain::memory::{Amending, Record};
use crate::files::upkeep;
use crate::scrub::{Scrubbed, Scrubbers};
use crate::settings::Settings;
use crate::store::{Amendment, Chores, Store, Stored};
use anyhow::{Result, ensure};

pub(super) fn amend(
    home: &Home,
    settings: &Settings,
    store: &Store,
    target: &Stored,
    kind: Amending,
    content: Scrubbed<Content>,
) -> Result<()> {
    store.amendments().put(&Amendment {
        event: target.memory.events[0],
        record: target.row.record,
        kind,
        at: clock::now(),
        content,
    })?;
    super::distil_now(home, settings, store, &target.row.session_id)?;
    if let Some(session) = store.sessions().named(&target.row.session_id)?.filter(|_| kind != Amending::Pin) {
        store.upkeep().add_chores(session.id, Chores::SAVE_CONTEXT)?;
        upkeep::run(home, settings, store)?;
    }
    Ok(())
}

fn mark(home: &Home, settings: &Settings, text: &str) -> Result<Scrubbed<Content>> {
    Scrubbers::load(&Catalog::open(home, settings)?)?.scrub_one(Raw(Content::of(text)))
}

/// A pinned record is always in the index.
pub fn pin(home: &Home, settings: &Settings, store: &Store, target: &Stored, is_pinned: bool) -> Result<()> {
    if let Some(learned) = store.lessons().get(target.row.id)? {
        let kind = if is_pinned { ClueKind::Pin } else { ClueKind::Unpin };
        return lessons::order(home, settings, store, &learned, kind, (Speaker::User, ""));
    }
    amend(home, settings, store, target, Amending::Pin, mark(home, settings, if is_pinned { "pinned" } else { "" })?)
}

/// Unlike `forget`, it leaves what the record was made from.
pub fn remove(home: &Home, settings: &Settings, store: &Store, target: &Stored) -> Result<()> {
    amend(home, settings, store, target, Amending::Removal, mark(home, settings, "")?)
}

/// Text replaces an observation's narrative and facts, and its title unless the note has one. Without
/// new text those stay, as does any earlier correction of them. What was said at the time stays as its source.
pub fn correct(home: &Home, settings: &Settings, store: &Store, target: &Stored, mut note: Note) -> Result<()> {
    let Stored { row, memory } = target;
    if let Some(learned) = store.lessons().get(row.id)? {
        let text = note.title.filter(|title| *title != row.title).unwrap_or(note.text);
        return lessons::order(home, settings, store, &learned, ClueKind::Reword, (note.speaker, &text));
    }
    ensure!(
        row.record == Record::Observation,
        "#{0} is not an observation\nhint: correct one that `daybook timeline {0}` shows, or forget it",
        row.id
    );
    // A form sends the narrative back as it was, or the title if there was none.
    let is_echo = |title: &String| {
        let narrative = one_line(&memory.details.narrative);
        one_line(&note.text) == if narrative.is_empty() { one_line(title) } else { narrative }
    };
    if note.title.as_ref().is_some_and(is_echo) {
        note.text.clear();
    }
    let mut content = if note.text.is_empty() { latest_correction(store, target)? } else { Content::default() };
    content.set(Key::Importance, row.importance.max(60).to_string());
    let places = store.projects().places_of(row.project_id)?;
    let folders: Vec<_> = places.iter().flat_map(|place| place.folders(None)).collect();
    amend(home, settings, store, target, Amending::Correction, note.scrubbed(home, settings, &folders, content)?)
}

pub(super) fn latest_correction(store: &Store, target: &Stored) -> Result<Content> {
    let amendments =
        store.sessions().named(&target.row.session_id)?.map_or(Ok(Vec::new()), |it| store.amendments().of(it.id))?;
    let is_its = |it: &&Amendment| {
        it.kind == Amending::Correction && it.record == target.row.record && target.memory.events.contains(&it.event)
    };
    Ok(amendments.iter().rfind(is_its).map(|correction| (*correction.content).clone()).unwrap_or_default())
}
