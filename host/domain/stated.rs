//! A memory as the content of an event, for those that are given and not distilled.

use super::content::{Content, Key};
use super::event::Speaker;
use super::memory::{Extra, Kind, Memory, Record, Summary};

type Named<'a, T> = Vec<(Key, &'a mut T)>;

impl Memory {
    /// Each list and each text, by the name of its field.
    fn parts(&mut self) -> (Named<'_, Vec<String>>, Named<'_, String>) {
        let details = &mut self.details;
        let mut lists = vec![
            (Key::Facts, &mut details.facts),
            (Key::Concepts, &mut details.concepts),
            (Key::Files, &mut details.files),
            (Key::FilesRead, &mut details.files_read),
        ];
        let mut texts = vec![
            (Key::Title, &mut self.title),
            (Key::Type, &mut self.work_type),
            (Key::Subtitle, &mut details.subtitle),
            (Key::Branch, &mut self.branch),
            (Key::Author, &mut self.author),
        ];
        if let Some(Summary { request, investigated, learned, completed, next_steps, commands }) = &mut details.summary
        {
            lists.extend([
                (Key::Investigated, investigated),
                (Key::Learned, learned),
                (Key::Completed, completed),
                (Key::NextSteps, next_steps),
                (Key::Commands, commands),
            ]);
            texts.push((Key::Request, request));
        }
        (lists, texts)
    }

    pub fn to_content(&self) -> Content {
        let (mut copy, mut content) = (self.clone(), Content::of(&self.details.narrative));
        let (lists, texts) = copy.parts();
        lists.into_iter().for_each(|(key, list)| {
            content.set(key, list.iter().map(|entry| entry.replace('\n', " ")).collect::<Vec<_>>().join("\n"))
        });
        texts.into_iter().for_each(|(key, text)| content.set(key, text.as_str()));
        for (key, word) in
            [(Key::Record, self.record.word()), (Key::Kind, self.kind.word()), (Key::Speaker, self.speaker.word())]
        {
            content.set(key, word);
        }
        content.set(Key::Importance, self.importance.to_string());
        content.set(Key::Pinned, if self.is_pinned { "yes" } else { "" });
        content
    }

    /// A correction with no text leaves the narrative and the facts as they are.
    pub fn correct(&mut self, correction: &Content) {
        let (narrative, facts) = (self.details.narrative.clone(), self.details.facts.clone());
        self.restate(correction);
        if correction.text.is_empty() {
            (self.details.narrative, self.details.facts) = (narrative, facts);
        }
        if let Some(summary) = &mut self.details.summary {
            super::step::apply(correction.get(Key::StepEdits), &mut summary.next_steps);
        }
        self.details.add_extra(Extra::Corrected, "yes");
    }

    /// Takes the narrative and the facts, and whatever else the content has.
    pub fn restate(&mut self, content: &Content) {
        self.record = Record::from_word(content.get(Key::Record)).unwrap_or(self.record);
        self.kind = Kind::from_word(content.get(Key::Kind)).unwrap_or(self.kind);
        self.speaker = Speaker::from_word(content.get(Key::Speaker)).unwrap_or(self.speaker);
        self.importance = content.get(Key::Importance).parse().unwrap_or(self.importance);
        self.is_pinned |= content.has(Key::Pinned);
        self.details.narrative.clone_from(&content.text);
        self.details.facts.clear();
        self.details.add_extra(Extra::Ending, content.get(Key::Ending));
        if self.record == Record::Summary {
            self.details.summary.get_or_insert_default();
        }
        let (lists, texts) = self.parts();
        for (key, list) in lists.into_iter().filter(|(key, _)| content.has(*key)) {
            *list = content.get(key).lines().map(String::from).collect();
        }
        for (key, text) in texts.into_iter().filter(|(key, _)| content.has(*key)) {
            *text = content.get(key).into();
        }
    }
}
