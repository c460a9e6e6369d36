//! `remember`: a note is an event, in a session that holds a project's notes.

use crate::base::home::Home;
use crate::base::text::{clip, one_line};
use crate::base::{clock, digest};
use crate::capture::{is_recorded, live};
use crate::catalog::Catalog;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::{EventKind, Header, Speaker};
use crate::domain::ids::{RecordId, SessionName};
use crate::domain::memory::{Kind, Memory, Record};
use crate::project::Place;
use crate::scrub::{Scrubbed, Scrubbers, private};
use crate::settings::Settings;
use crate::store::{Delivery, Entry, Payload, Store, spool};
use anyhow::{Context, Result, ensure};
use std::path::Path;

const LONGEST: usize = 8000;

pub struct Note {
    pub text: String,
    pub title: Option<String>,
    pub speaker: Speaker,
    pub kind: Option<Kind>,
    pub files: Vec<String>,
}

impl Note {
    pub fn new(text: &str, speaker: Speaker) -> Self {
        Note { text: text.into(), title: None, speaker, kind: None, files: Vec::new() }
    }

    /// `content` with this text and title. The title is cut only after it is scrubbed.
    pub(super) fn scrubbed(
        mut self,
        home: &Home,
        settings: &Settings,
        folders: &[&Path],
        mut content: Content,
    ) -> Result<Scrubbed<Content>> {
        ensure!(
            self.text.len() <= LONGEST,
            "the text is over {LONGEST} bytes\nhint: keep it in a file, and remember where"
        );
        let has_text = !self.text.is_empty();
        [&mut self.text].into_iter().chain(&mut self.title).for_each(|text| _ = private::strip(text));
        if has_text {
            ensure!(!one_line(&self.text).is_empty(), "there is no text to keep");
            content.text = self.text.trim().into();
            content.set(Key::Title, self.text);
            content.set(Key::Speaker, self.speaker.word());
        }
        if let Some(title) = self.title {
            ensure!(!one_line(&title).is_empty(), "the title is empty");
            content.set(Key::Title, title);
        }
        self.kind.into_iter().for_each(|kind| content.set(Key::Kind, kind.word()));
        if !self.files.is_empty() {
            content.set(Key::Files, self.files.join("\n"));
        }
        Ok(Scrubbers::load(&Catalog::open(home, settings)?)?.scrub_in(folders, vec![Raw(content)])?.remove(0))
    }
}

/// The session that holds a place's notes, and the orders about its lessons.
pub(super) fn session_at(place: &Place) -> SessionName {
    SessionName(format!("{}{:.12}", SessionName::NOTES, digest([&place.root, &place.stamp])))
}

/// Stores it, and returns its session and its time.
pub fn keep(home: &Home, settings: &Settings, place: Place, mut note: Note) -> Result<(SessionName, i64)> {
    ensure!(!note.text.is_empty(), "there is no text to keep");
    let is_wanted = place.is_everywhere() || is_recorded(&settings.for_project(&place.tree)?.settings, &place);
    ensure!(
        is_wanted,
        "{} is not recorded\nhint: see [capture] in config.toml and daybook.toml, and any managed policy",
        clip(&place.root, 200)
    );
    note.files = note.files.iter().map(|file| place.relative(file).trim_start_matches("./").into()).collect();
    let (speaker, at) = (note.speaker, clock::now());
    // Only what the user says is kept in the index for good.
    let blank = Memory {
        kind: Kind::Decision,
        work_type: "note".into(),
        importance: 90,
        is_pinned: speaker == Speaker::User,
        ..Memory::new(Record::Observation, Vec::new())
    };
    let header = Header { call: Some(uuid::Uuid::new_v4().to_string()), ..Header::new(EventKind::Memory, speaker, at) };
    let entries = vec![Entry {
        header,
        payload: Payload::Kept(note.scrubbed(home, settings, &place.folders(None), blank.to_content())?),
    }];
    let delivery = Delivery::new(session_at(&place), place, entries);
    live::deliver(home, Store::open(home), &delivery)?;
    Ok((delivery.session, at))
}

/// Returns its id.
pub fn remember(home: &Home, settings: &Settings, place: Place, note: Note) -> Result<RecordId> {
    let (session, at) = keep(home, settings, place, note)?;
    let store = Store::open(home)?;
    spool::drain(&store, usize::MAX)?;
    super::distil_now(home, settings, &store, &session)?;
    let found = store.memories().observations_of(&session, 20)?.into_iter().find(|row| row.created_at == at);
    Ok(found.context("the note is saved, but not indexed yet\nhint: run `daybook process`")?.id)
}
