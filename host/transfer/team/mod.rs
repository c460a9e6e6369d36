//! What travels to a team, through git or a server: observations, notes, corrections and lessons.

pub mod inbox;
pub mod outbox;
mod quoting;

use crate::base::digest;
use crate::base::text::{clip, one_line};
use crate::domain::content::{Content, Key};
use crate::domain::ids::SessionName;
use crate::domain::lesson::{LessonKind, Marks};
use serde::{Deserialize, Serialize};

/// In bytes of JSON. One with the hashes of thousands of changed lines fits.
pub const LARGEST_RECORD: usize = 256 * 1024;

#[derive(Clone, Deserialize, Serialize)]
pub struct Shared {
    pub id: String,
    pub at: i64,
    pub content: Content,
}

pub fn is_lesson(content: &Content) -> bool {
    content.has(Key::Order)
}

/// The name by which a team knows one of the user's sessions.
pub fn name_of(session: &str) -> String {
    format!("{:.16}", digest([session]))
}

/// What every receiver calls a record. `source` names the sender's session and the way by which it came.
pub fn event_id(source: &str, id: &str) -> String {
    format!("{}{}", SessionName::TEAM, digest([source, id]))
}

/// Only the fields that a teammate may set, whatever was sent. `None` for what is no record.
pub fn as_teammates(sent: &Content, author: &str) -> Option<Content> {
    use Key::*;
    let copy = |keys: &[Key], content: Content| keys.iter().fold(content, |all, &key| all.with(key, sent.get(key)));
    let content = if is_lesson(sent) {
        LessonKind::from_word(sent.get(Order)).filter(|_| sent.has(Title))?;
        copy(&[Order, Title, Lesson], Content::default()).with(Facts, Marks::from_lines(sent.get(Facts)).for_team())
    } else {
        let described = copy(&[Title, Kind, Type, Importance, Branch, Facts, Concepts], Content::of(&sent.text));
        let placed = copy(&[Files, FilesRead, Changed, Lines, Outcome, Ending, Parent], described);
        let is_pinned = sent.get(Type) == "note" && sent.has(Pinned);
        placed.with(Pinned, if is_pinned { "yes" } else { "" }).with(Record, "observation").with(Speaker, "teammate")
    };
    let author = Some(clip(&one_line(author), 100)).filter(|name| !name.is_empty()).unwrap_or("a teammate".into());
    Some(content.with(Author, author))
}
