//! Events: what happened in a session.

use super::call::Call;
use super::content::{Content, Raw};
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

    /// The agent's own account of the session, which may repeat anything said in it.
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
    /// Why a prompt or a reply counts for less than it seems to.
    Origin {
        /// A schedule, a webhook or another program wrote the prompt.
        Machine = "machine",
        /// Nobody was at the terminal.
        Headless = "headless",
        /// A hook made the agent go on after its answer.
        Hook = "hook",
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
        /// Another tool's short account of a session whose transcript was then read, or what a teammate took back.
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

/// All that is known of an event apart from its content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub kind: EventKind,
    pub speaker: Speaker,
    pub at: i64,
    /// The agent's id for the turn.
    pub turn: Option<String>,
    /// The agent's id for a tool call, which hooks and transcripts share.
    pub call: Option<String>,
    /// The transcript line it came from; `None` from a hook.
    #[serde(rename = "record")]
    pub line: Option<String>,
}

impl Header {
    pub fn new(kind: EventKind, speaker: Speaker, at: i64) -> Self {
        Header { kind, speaker, at, turn: None, call: None, line: None }
    }
}

/// What an event is, with its content.
pub enum Happening<'a> {
    Request(&'a str),
    Reply(&'a str),
    Call(Call<'a>),
    /// A machine's message, or the agent's own account of the session.
    Report(&'a str),
    Interrupt,
    /// A finished memory.
    Stated(&'a str),
}

impl<'a> Happening<'a> {
    pub fn of(header: &Header, content: &'a Content) -> Self {
        use EventKind::*;
        let text = content.text.as_str();
        match header.kind {
            Prompt | Queued | Command => Happening::Request(text),
            Reply => Happening::Reply(text),
            Tool | Shell => Call::of(content).map_or(Happening::Report(text), Happening::Call),
            Notice | Title | Recap | Compaction => Happening::Report(text),
            Interrupt => Happening::Interrupt,
            Memory => Happening::Stated(text),
        }
    }
}

/// An event as the agent reported it, not yet fit to store.
pub struct Sighting {
    pub header: Header,
    pub content: Raw<Content>,
    /// The session's working folder at the time.
    pub folder: Option<String>,
}
