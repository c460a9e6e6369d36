//! A memory as the content of an event, for those that are given and not distilled.

use super::event::{Content, Speaker};
use super::memory::{Details, Kind, Memory, Record, Summary};

type Named<'a, T> = Vec<(&'static str, &'a mut T)>;

impl Memory {
    /// Each list and each text, by the name of its field.
    fn parts(&mut self) -> (Named<'_, Vec<String>>, Named<'_, String>) {
        let details = &mut self.details;
        let mut lists = vec![
            ("facts", &mut details.facts),
            ("concepts", &mut details.concepts),
            ("files", &mut details.files),
            ("files_read", &mut details.files_read),
        ];
        let mut texts = vec![
            ("title", &mut self.title),
            ("type", &mut self.work_type),
            ("subtitle", &mut details.subtitle),
            ("branch", &mut self.branch),
            ("author", &mut self.author),
        ];
        if let Some(Summary { request, investigated, learned, completed, next_steps, commands }) = &mut details.summary
        {
            lists.extend([
                ("investigated", investigated),
                ("learned", learned),
                ("completed", completed),
                ("next_steps", next_steps),
                ("commands", commands),
            ]);
            texts.push(("request", request));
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
            [("record", self.record.word()), ("kind", self.kind.word()), ("speaker", self.speaker.word())]
        {
            content.set(key, word);
        }
        content.set("importance", self.importance.to_string());
        content.set("pinned", if self.is_pinned { "yes" } else { "" });
        content
    }

    /// A correction with no text leaves the narrative and the facts as they are.
    pub fn correct(&mut self, correction: &Content) {
        let (narrative, facts) = (self.details.narrative.clone(), self.details.facts.clone());
        self.restate(correction);
        if correction.text.is_empty() {
            (self.details.narrative, self.details.facts) = (narrative, facts);
        }
        self.details.add_extra(Details::CORRECTED, "yes");
    }

    /// Takes the narrative and the facts, and whatever else the content has.
    pub fn restate(&mut self, content: &Content) {
        self.record = Record::from_word(content.field("record")).unwrap_or(self.record);
        self.kind = Kind::from_word(content.field("kind")).unwrap_or(self.kind);
        self.speaker = Speaker::from_word(content.field("speaker")).unwrap_or(self.speaker);
        self.importance = content.field("importance").parse().unwrap_or(self.importance);
        self.is_pinned |= !content.field("pinned").is_empty();
        self.details.narrative.clone_from(&content.text);
        self.details.facts.clear();
        self.details.add_extra("ending", content.field("ending"));
        if self.record == Record::Summary {
            self.details.summary.get_or_insert_default();
        }
        let (lists, texts) = self.parts();
        for (key, list) in lists.into_iter().filter(|(key, _)| !content.field(key).is_empty()) {
            *list = content.field(key).lines().map(String::from).collect();
        }
        for (key, text) in texts.into_iter().filter(|(key, _)| !content.field(key).is_empty()) {
            *text = content.field(key).into();
        }
    }
}
