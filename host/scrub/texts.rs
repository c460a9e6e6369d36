//! Which parts of a value are text, and how many bytes of each are kept.

use super::origin::{Origin, Secrecy};
use crate::domain::call::{Action, Call};
use crate::domain::content::{Content, Key, Source};
use crate::domain::lesson::Clue;
use crate::domain::memory::Memory;
use crate::evidence::Change;

const MESSAGE: usize = 32 * 1024;
const TOOL_FIELD: usize = 8 * 1024;
/// The file is still there to be read again.
const FILE_READ: usize = 2 * 1024;
const DERIVED: usize = 4 * 1024;

pub struct Text<'a> {
    pub text: &'a mut String,
    /// In bytes.
    pub limit: usize,
    /// By where it comes from.
    pub secrecy: Secrecy,
}

impl<'a> Text<'a> {
    fn derived(text: &'a mut String) -> Self {
        Text { text, limit: DERIVED, secrecy: Secrecy::None }
    }
}

pub trait Texts {
    fn texts(&mut self) -> Vec<Text<'_>>;
}

impl Texts for Content {
    fn texts(&mut self) -> Vec<Text<'_>> {
        let limit = match Call::of(self).map(|call| call.action) {
            None => MESSAGE,
            Some(Action::Read) => FILE_READ,
            Some(_) => TOOL_FIELD,
        };
        let origin = Call::of(self).as_ref().map(Origin::of).unwrap_or_default();
        if origin.edit != Secrecy::None && self.has(Key::Lines) {
            // Hashes of its lines would let someone test a guess.
            self.set(Key::Lines, Change::unknown());
        }
        let (text, fields) = self.fields_mut();
        let written = fields.filter(|&(key, _)| Source::of(key) != Source::Computed).map(|(key, text)| match key {
            Some(Key::Archive) => Text { text, limit: usize::MAX, secrecy: origin.output },
            Some(Key::Old | Key::New) => Text { text, limit: TOOL_FIELD, secrecy: origin.edit },
            _ => Text { text, limit: TOOL_FIELD, secrecy: Secrecy::None },
        });
        written.chain([Text { text, limit, secrecy: origin.output }]).collect()
    }
}

impl Texts for Memory {
    fn texts(&mut self) -> Vec<Text<'_>> {
        let details = &mut self.details;
        let mut texts = vec![&mut self.title, &mut self.work_type, &mut details.subtitle, &mut details.narrative];
        let mut lists = vec![&mut details.facts, &mut details.concepts, &mut details.files, &mut details.files_read];
        if let Some(summary) = &mut details.summary {
            texts.push(&mut summary.request);
            lists.extend([&mut summary.investigated, &mut summary.learned, &mut summary.completed]);
            lists.extend([&mut summary.next_steps, &mut summary.commands]);
        }
        texts.extend(lists.into_iter().flatten());
        texts.extend(details.extras.iter_mut().flat_map(|(key, value)| [key, value]));
        texts.into_iter().map(Text::derived).collect()
    }
}

impl Texts for Clue {
    fn texts(&mut self) -> Vec<Text<'_>> {
        let marks = self.marks.0.iter_mut().map(|(_, value)| value);
        marks.chain([&mut self.text]).map(Text::derived).collect()
    }
}
