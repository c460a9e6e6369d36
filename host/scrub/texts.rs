//! Which parts of a value are text, and how many bytes of each are kept.

use crate::domain::call::{Action, Call};
use crate::domain::content::{Content, Key, Source};
use crate::domain::lesson::Clue;
use crate::domain::memory::Memory;

const MESSAGE: usize = 32 * 1024;
const TOOL_FIELD: usize = 8 * 1024;
/// The file is still there to be read again.
const FILE_READ: usize = 2 * 1024;
const DERIVED: usize = 4 * 1024;

pub trait Texts {
    fn texts(&mut self) -> Vec<(&mut String, usize)>;
}

impl Texts for Content {
    fn texts(&mut self) -> Vec<(&mut String, usize)> {
        let limit = match Call::of(self).map(|call| call.action) {
            None => MESSAGE,
            Some(Action::Read) => FILE_READ,
            Some(_) => TOOL_FIELD,
        };
        let (text, fields) = self.fields_mut();
        let written = fields.filter(|&(key, _)| Source::of(key) != Source::Computed);
        let limited =
            written.map(|(key, value)| (value, if key == Some(Key::Archive) { usize::MAX } else { TOOL_FIELD }));
        limited.chain([(text, limit)]).collect()
    }
}

impl Texts for Memory {
    fn texts(&mut self) -> Vec<(&mut String, usize)> {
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
        texts.into_iter().map(|text| (text, DERIVED)).collect()
    }
}

impl Texts for Clue {
    fn texts(&mut self) -> Vec<(&mut String, usize)> {
        let marks = self.marks.0.iter_mut().map(|(_, value)| value);
        marks.chain([&mut self.text]).map(|text| (text, DERIVED)).collect()
    }
}
