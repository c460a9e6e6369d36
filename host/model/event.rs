//! Events: what happened in a session.

use serde::{Deserialize, Serialize};

worded! {
    EventKind {
        Prompt = "prompt",
        /// Typed while the model was working.
        Queued = "queued",
        Command = "command",
        Reply = "reply",
        Tool = "tool",
        /// A command that the user ran with `!`.
        Shell = "shell",
        /// Arrived as a prompt, but a machine wrote it.
        Notice = "notice",
        Interrupt = "interrupt",
        Title = "title",
        Recap = "recap",
        Compaction = "compaction",
        /// A finished memory: remembered, imported or from a teammate.
        Memory = "memory",
    }
}

impl EventKind {
    pub fn is_request(self) -> bool {
        matches!(self, Self::Prompt | Self::Queued | Self::Command)
    }

    pub fn starts_turn(self) -> bool {
        matches!(self, Self::Prompt | Self::Command)
    }

    /// The client's own account of the session, which may repeat anything said in it.
    pub fn retells_session(self) -> bool {
        matches!(self, Self::Title | Self::Recap | Self::Compaction)
    }
}

worded! {
    Speaker {
        User = "user",
        Assistant = "assistant",
        Subagent = "subagent",
        Teammate = "teammate",
        Tool = "tool",
    }
}

worded! {
    /// Why an event is stored as a marker with no content.
    Withheld {
        Private = "private",
        Paused = "paused",
        /// A turn that one of Daybook's own commands began.
        OwnTurn = "own-turn",
        OwnTool = "own-tool",
        SkippedTool = "skipped-tool",
        Excluded = "excluded",
        Forgotten = "forgotten",
        /// Another tool's short account of a session whose transcript was then read.
        Replaced = "replaced",
        /// Older than retention allows.
        Expired = "expired",
        /// A scrubber failed. The only marker that a transcript may fill in later.
        Unscrubbed = "unscrubbed",
    }
}

impl Withheld {
    /// What follows is withheld too, until the user asks something else.
    pub fn covers_turn(self) -> bool {
        matches!(self, Self::Private | Self::Paused | Self::OwnTurn)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub text: String,
    /// `wit/summarizer` lists the keys.
    pub fields: Vec<(String, String)>,
}

impl Content {
    /// The field that holds the whole of an output that Endless Mode may shorten.
    pub const ARCHIVE: &str = "archive";

    /// Fields that hold no one's words: a fixed word, hashes of lines, a time, ids.
    pub const MADE_BY_HOST: [&str; 5] = ["outcome", "lines", "head", "settled_until", "settled_events"];

    pub fn of(text: impl Into<String>) -> Self {
        Content { text: text.into(), fields: Vec::new() }
    }

    pub fn field(&self, key: &str) -> &str {
        self.fields.iter().find(|(name, _)| name == key).map_or("", |(_, value)| value)
    }

    /// Empty values are left out.
    pub fn set(&mut self, key: &str, value: impl Into<String>) {
        self.fields.retain(|(name, _)| name != key);
        self.fields.extend(Some((key.into(), value.into())).filter(|(_, value): &(_, String)| !value.is_empty()));
    }
}

/// All that is known of an event apart from its content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub kind: EventKind,
    pub speaker: Speaker,
    pub at: i64,
    /// The client's id for the turn.
    pub turn: Option<String>,
    /// The client's id for a tool call, which hooks and transcripts share.
    pub call: Option<String>,
    /// The transcript record it came from; `None` from a hook.
    pub record: Option<String>,
}

/// An event as the client reported it, not yet fit to store.
#[derive(Debug)]
pub struct Sighting {
    pub header: Header,
    pub content: Content,
    /// The session's working folder at the time.
    pub folder: Option<String>,
}
