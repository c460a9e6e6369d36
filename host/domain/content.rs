//! The content of an event or an amendment, in the form in which it is stored and exported.
//!
//! Scrubbers go over this flat form, so no field can pass them by. Fields that a later release adds are kept.

use serde::{Deserialize, Serialize};

worded! {
    Key {
        Tool = "tool",
        Action = "action",
        Outcome = "outcome",
        Path = "path",
        Command = "command",
        Description = "description",
        Old = "old",
        New = "new",
        Input = "input",
        Todos = "todos",
        /// An edit gave the whole file, although its tool's name does not say so.
        Whole = "whole",
        /// The files that a call is known to have changed, a line each.
        Changed = "changed",
        /// The change to each of those, or to `path`, as hashes of lines.
        Lines = "lines",
        /// The whole of an output that Endless Mode may shorten.
        Archive = "archive",
        Branch = "branch",
        /// The commit at which a turn began.
        Head = "head",
        /// Where a command ran, within the project.
        Folder = "folder",
        /// The working tree, where a command spells it out.
        Root = "root",
        /// The repository that `path` is in, if its session began in none or in a submodule.
        Repository = "repository",
        /// The subjects of the commits, and of the pull request, that an edit ended up in, a line each.
        Landed = "landed",
        /// A line for each question that the user answered, with the answer after a tab.
        Answers = "answers",
        /// The reason that the user gave for refusing a call, if the output does not mark it.
        Said = "said",
        /// A plan that the user approved. It is only shown to components, and never stored.
        Plan = "plan",
        /// One of `Origin`.
        Origin = "origin",
        /// What a prompt follows in its transcript. A later prompt with the same parent rewound it.
        /// For a teammate's correction, the event that it corrects.
        Parent = "parent",
        /// The lesson that an order is about, and the order.
        Lesson = "lesson",
        Order = "order",
        /// The lessons that a model provider drew from an observation: a line for each, with its kind before a tab.
        Proposed = "proposed",
        Draft = "draft",
        Record = "record",
        Kind = "kind",
        Type = "type",
        Speaker = "speaker",
        Importance = "importance",
        Pinned = "pinned",
        Ending = "ending",
        Title = "title",
        Subtitle = "subtitle",
        Author = "author",
        Facts = "facts",
        Concepts = "concepts",
        Files = "files",
        FilesRead = "files_read",
        Request = "request",
        Investigated = "investigated",
        Learned = "learned",
        Completed = "completed",
        NextSteps = "next_steps",
        Commands = "commands",
        /// The user's changes to next steps, as `domain::step` writes them.
        StepEdits = "step_edits",
        /// How much had happened when a rewrite was written.
        Covers = "covers",
        Extra = "extra",
        SettledUntil = "settled_until",
        SettledEvents = "settled_events",
    }
}

/// Where a field's value comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// A person or a tool wrote it.
    Written,
    /// Daybook or an agent chose it. It is scrubbed, but is nobody's words.
    Label,
    /// A fixed word, hashes, a time or ids. Only these are not scrubbed.
    Computed,
}

impl Source {
    /// `None` is a key that this release does not know.
    pub fn of(key: Option<Key>) -> Self {
        use Key::*;
        match key {
            Some(Outcome | Lines | Head | SettledUntil | SettledEvents) => Source::Computed,
            Some(Tool | Action | Whole | Record | Kind | Type | Speaker) => Source::Label,
            Some(Origin | Parent | Order | Lesson | Importance | Pinned | Ending | Covers | Extra) => Source::Label,
            _ => Source::Written,
        }
    }
}

/// As it came from outside. It cannot be serialized, and scrubbing is the only way on to the store.
pub struct Raw<T>(pub T);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub text: String,
    fields: Vec<(String, String)>,
}

impl Content {
    pub fn of(text: impl Into<String>) -> Self {
        Content { text: text.into(), fields: Vec::new() }
    }

    /// Empty if it is not there.
    pub fn get(&self, key: Key) -> &str {
        self.all(key).next().unwrap_or_default()
    }

    pub fn has(&self, key: Key) -> bool {
        !self.get(key).is_empty()
    }

    pub fn all(&self, key: Key) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |(name, _)| name == key.word()).map(|(_, value)| value.as_str())
    }

    /// An empty value removes the field.
    pub fn set(&mut self, key: Key, value: impl Into<String>) {
        self.fields.retain(|(name, _)| name != key.word());
        self.add(key, value.into());
    }

    pub fn add(&mut self, key: Key, value: String) {
        if !value.is_empty() {
            self.fields.push((key.word().into(), value));
        }
    }

    pub fn with(mut self, key: Key, value: impl Into<String>) -> Self {
        self.set(key, value);
        self
    }

    pub fn named_fields(&self) -> &[(String, String)] {
        &self.fields
    }

    /// Every value, the text last. It and unknown fields have no key.
    pub fn values(&self) -> impl Iterator<Item = (Option<Key>, &str)> {
        let fields = self.fields.iter().map(|(name, value)| (Key::from_word(name), value.as_str()));
        fields.chain([(None, self.text.as_str())])
    }

    pub fn fields_mut(&mut self) -> (&mut String, impl Iterator<Item = (Option<Key>, &mut String)>) {
        (&mut self.text, self.fields.iter_mut().map(|(name, value)| (Key::from_word(name), value)))
    }

    /// Names are not scrubbed, so those from another store must not be able to hold anything.
    pub fn make_names_plain(&mut self) {
        for (name, _) in &mut self.fields {
            name.retain(|c| c.is_ascii_lowercase() || c == '_');
            name.truncate(24);
        }
    }
}
