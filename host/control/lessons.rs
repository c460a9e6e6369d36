//! The user's say over lessons. An order is an event, so it outlives a rebuild and travels with an export.

use super::notes::session_at;
use crate::agent::claude::auto_memory::Note;
use crate::base::home::Home;
use crate::base::{clock, digest};
use crate::capture::is_recorded;
use crate::catalog::Catalog;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::{EventKind, Header, Speaker};
use crate::domain::ids::RecordId;
use crate::domain::lesson::{ClueKind, LessonKind};
use crate::project::Place;
use crate::scrub::{Scrubbers, private};
use crate::settings::Settings;
use crate::store::{Delivery, Entry, Learned, Payload, Store};
use anyhow::{Context, Result, ensure};

/// Each is a notice with no text, of which a release that knows no lessons makes nothing. Returns their time.
fn keep(
    home: &Home,
    settings: &Settings,
    store: &Store,
    place: Place,
    all: Vec<(String, Speaker, Content)>,
) -> Result<i64> {
    let (scrubbers, mut entries, at) = (Scrubbers::load(&Catalog::open(home, settings)?)?, Vec::new(), clock::now());
    for (name, speaker, content) in all {
        let header = Header { call: Some(name), ..Header::new(EventKind::Notice, speaker, at) };
        entries.push(Entry {
            header,
            payload: Payload::Kept(scrubbers.scrub_in(&place.folders(None), vec![Raw(content)])?.remove(0)),
        });
    }
    let delivery = Delivery::new(session_at(&place), place, entries);
    store.events().accept(&delivery)?;
    super::distil_now(home, settings, store, &delivery.session)?;
    Ok(at)
}

fn stating(kind: ClueKind, mut text: String) -> Content {
    private::strip(&mut text);
    Content::default().with(Key::Order, kind.word()).with(Key::Title, text.trim())
}

pub fn find(store: &Store, id: RecordId) -> Result<Learned> {
    crate::brief::record::find(store, id)?;
    store.lessons().get(id)?.with_context(|| format!("#{id} is not a lesson\nhint: `daybook lessons` lists them"))
}

/// Only `Reword` has a text.
pub fn order(
    home: &Home,
    settings: &Settings,
    store: &Store,
    learned: &Learned,
    kind: ClueKind,
    (speaker, text): (Speaker, &str),
) -> Result<()> {
    let text = if kind == ClueKind::Reword { super::typed_line(text)? } else { String::new() };
    let content = stating(kind, text).with(Key::Lesson, &learned.key);
    let place = store.projects().places_of(learned.project)?.into_iter().next().context("its project has no place")?;
    keep(home, settings, store, place, vec![(uuid::Uuid::new_v4().to_string(), speaker, content)]).map(drop)
}

fn check_recorded(settings: &Settings, place: &Place) -> Result<()> {
    ensure!(
        is_recorded(&settings.for_project(&place.tree)?.settings, place),
        "{} is not recorded\nhint: see [capture] in config.toml and daybook.toml, and any managed policy",
        place.root
    );
    Ok(())
}

pub struct NewLesson {
    pub kind: LessonKind,
    pub text: String,
    /// What a command is for.
    pub job: Option<String>,
}

pub fn kind_called(word: &str) -> Result<LessonKind> {
    LessonKind::from_word(&word.trim().to_lowercase())
        .with_context(|| format!("{word:?} is no kind of lesson\nhint: use rule, decision, command or pitfall"))
}

/// As the user's own words.
pub fn add(home: &Home, settings: &Settings, store: &Store, place: Place, new: NewLesson) -> Result<RecordId> {
    check_recorded(settings, &place)?;
    let kind = match new.kind {
        LessonKind::Rule => ClueKind::Rule,
        LessonKind::Decision => ClueKind::Decision,
        LessonKind::Command => ClueKind::Command,
        LessonKind::Pitfall => ClueKind::Pitfall,
    };
    let mut content = stating(kind, super::typed_line(&new.text)?);
    if kind == ClueKind::Command {
        let job = new.job.unwrap_or("run".into()).trim().to_lowercase();
        let is_word = (1..=20).contains(&job.chars().count()) && job.chars().all(char::is_alphanumeric);
        ensure!(is_word, "a command's job is one word\nhint: such as test, lint or deploy");
        content.set(Key::Type, job);
    }
    let at =
        keep(home, settings, store, place.clone(), vec![(uuid::Uuid::new_v4().to_string(), Speaker::User, content)])?;
    let all = store.lessons().of(Some(store.projects().settle(&place)?.id))?;
    let added = all.into_iter().find(|it| it.lesson.last_seen == at && it.lesson.speaker == Speaker::User);
    let Learned { id, lesson, .. } =
        added.context("the lesson is saved, but not listed yet\nhint: run `daybook process`")?;
    ensure!(
        lesson.kind == new.kind,
        "#{id} says that already, as a {}\nhint: forget it to give it another kind",
        lesson.kind.word()
    );
    Ok(id)
}

/// The lessons from an earlier state of these notes' files, which no note says any more.
fn outdated(store: &Store, place: &Place, notes: &[(String, Speaker, Content)]) -> Result<Vec<Learned>> {
    let Some(project) = store.projects().recorded(place)? else { return Ok(Vec::new()) };
    let any_has = |key, old: &Content| notes.iter().any(|(.., new)| new.get(key) == old.get(key));
    let mut found = Vec::new();
    for learned in store.lessons().to_tell(project.id)?.into_iter().filter(|it| it.lesson.speaker == Speaker::Assistant)
    {
        let sources = store.events().by_id(&learned.lesson.events)?;
        if sources.iter().any(|old| any_has(Key::Parent, &old.content) && !any_has(Key::Title, &old.content)) {
            found.push(learned);
        }
    }
    Ok(found)
}

/// As the assistant's lessons. A note that was imported before adds nothing, and one that has changed ends its old lesson.
pub fn import(home: &Home, settings: &Settings, store: &Store, place: Place, notes: Vec<Note>) -> Result<()> {
    check_recorded(settings, &place)?;
    let of_note = |note: Note| {
        let content = stating(if note.is_rule { ClueKind::Rule } else { ClueKind::Decision }, note.text);
        let file = format!("{:.16}", digest([note.file.as_os_str().as_encoded_bytes()]));
        let name = format!("note-{:.8}-{file}", digest([&place.root, content.get(Key::Title)]));
        content.has(Key::Title).then(|| (name, Speaker::Assistant, content.with(Key::Parent, file)))
    };
    let mut all: Vec<_> = notes.into_iter().filter_map(of_note).collect();
    let scrubbers = Scrubbers::load(&Catalog::open(home, settings)?)?;
    for (.., content) in &mut all {
        *content = (*scrubbers.scrub_one(Raw(content.clone()))?).clone();
    }
    for old in outdated(store, &place, &all)? {
        let retiring = stating(ClueKind::Retire, String::new()).with(Key::Lesson, old.key);
        all.push((uuid::Uuid::new_v4().to_string(), Speaker::Assistant, retiring));
    }
    keep(home, settings, store, place, all).map(drop)
}
