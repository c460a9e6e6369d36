//! Lessons: facts that outlive their task, and the clues that they are made from.

use super::event::Speaker;
use super::ids::{EventId, SessionId};
use super::memory::Kind;
use crate::base::text::clip;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

worded! {
    LessonKind {
        Rule = "rule",
        Decision = "decision",
        Command = "command",
        Pitfall = "pitfall",
    }
}

impl LessonKind {
    /// Otherwise it was counted.
    pub fn is_said(self) -> bool {
        matches!(self, LessonKind::Rule | LessonKind::Decision)
    }

    /// Its label among the observations.
    pub fn label(self) -> Kind {
        match self {
            LessonKind::Rule | LessonKind::Decision => Kind::Decision,
            LessonKind::Command => Kind::HowItWorks,
            LessonKind::Pitfall => Kind::Gotcha,
        }
    }
}

worded! {
    /// `wit/learner` describes those up to `Note`. The host makes the rest.
    ClueKind {
        Rule = "rule",
        Decision = "decision",
        Correction = "correction",
        Reversal = "reversal",
        Command = "command",
        Broken = "broken",
        Pitfall = "pitfall",
        Worked = "worked",
        /// A line with which the agent closed a reply. It is only counted.
        Note = "note",
        /// The session worked on a branch.
        Branch = "branch",
        Pin = "pin",
        Unpin = "unpin",
        Reword = "reword",
        Retire = "retire",
        Forget = "forget",
        Share = "share",
        Unshare = "unshare",
    }
}

impl ClueKind {
    pub fn is_said(self) -> bool {
        matches!(self, Self::Rule | Self::Decision | Self::Correction | Self::Reversal)
    }

    pub fn bears_on_lessons(self) -> bool {
        !matches!(self, Self::Branch | Self::Note)
    }

    pub fn is_counted(self) -> bool {
        matches!(self, Self::Command | Self::Broken | Self::Pitfall | Self::Worked)
    }
}

worded! {
    /// The extras of a clue that the host acts on, as `wit/learner` describes them.
    Mark {
        Unsure = "unsure",
        Local = "local",
        Subject = "subject",
        Negative = "negative",
        Slot = "slot",
        Drops = "drops",
        Rivals = "rivals",
        Context = "context",
        Job = "job",
        Bare = "bare",
        Proven = "proven",
        Script = "script",
        Fails = "fails",
        File = "file",
        Headless = "headless",
        /// The host sets it on a command or a pitfall that somebody put into words.
        Worded = "worded",
        /// Only a teammate's clue has these: whose it is, and how many of their sessions show it.
        Author = "author",
        Sessions = "sessions",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Marks(pub Vec<(String, String)>);

impl Marks {
    pub fn all(&self, mark: Mark) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(name, _)| name == mark.word()).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, mark: Mark) -> &str {
        self.all(mark).next().unwrap_or_default()
    }

    pub fn with(mut self, mark: Mark, value: &str) -> Self {
        self.0.push((mark.word().into(), value.into()));
        self
    }

    pub fn has(&self, mark: Mark) -> bool {
        !self.get(mark).is_empty()
    }

    /// Those that help on another machine, a line each.
    pub fn for_team(&self) -> String {
        use Mark::*;
        let travelling = [Sessions, Job, Script, Fails, File, Worded, Subject, Negative];
        let lines =
            travelling.into_iter().flat_map(|mark| self.all(mark).map(move |it| format!("{} {it}", mark.word())));
        lines.collect::<Vec<_>>().join("\n")
    }

    pub fn from_lines(lines: &str) -> Self {
        let pairs = lines.lines().filter_map(|line| line.split_once(' '));
        Marks(pairs.map(|(name, value)| (name.into(), value.into())).collect())
    }
}

/// What one session shows of a lesson.
#[derive(Clone, Debug, PartialEq)]
pub struct Clue {
    pub kind: ClueKind,
    /// A digest. Clues with one key are about one lesson; what was said may also join another's.
    pub key: String,
    pub text: String,
    pub speaker: Speaker,
    pub session: SessionId,
    pub event: EventId,
    pub at: i64,
    pub marks: Marks,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Lesson {
    pub kind: LessonKind,
    pub text: String,
    pub speaker: Speaker,
    pub sessions: usize,
    pub last_seen: i64,
    /// Why it is no longer in force.
    pub ended: Option<String>,
    /// Fit for the brief. Any other is only found by search.
    pub is_sure: bool,
    pub is_pinned: bool,
    /// The session that its text comes from.
    pub session: SessionId,
    /// The latest that show it, newest first.
    pub events: Vec<EventId>,
    /// The user's orders about it.
    pub orders: Vec<EventId>,
    pub marks: Marks,
    /// How many of its sessions are each teammate's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub team: BTreeMap<String, usize>,
    #[serde(default)]
    pub sharing: Sharing,
    /// When the user last gave it other words.
    #[serde(default)]
    pub reworded_at: Option<i64>,
}

/// The user's say on whether a lesson goes to the team.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub enum Sharing {
    /// Commands and pitfalls go, and what was said does not.
    #[default]
    ByKind,
    Never,
    /// In the words that it had then: what is said later may not be meant for the team.
    As {
        text: String,
        at: i64,
    },
}

impl Lesson {
    pub fn own_sessions(&self) -> usize {
        self.sessions.saturating_sub(self.team.values().sum())
    }

    /// Nothing that the user said or did is behind it.
    pub fn is_teammates(&self) -> bool {
        self.speaker == Speaker::Teammate || !self.kind.is_said() && self.own_sessions() == 0
    }

    /// The first few who have it too.
    pub fn teammates(&self) -> String {
        let named = self.team.keys().take(2).map(|name| clip(name, 24)).collect::<Vec<_>>().join(", ");
        if self.team.len() > 2 { format!("{named} and {} more", self.team.len() - 2) } else { named }
    }

    /// Its text for the team, and since when that stands. `None` if it stays on this machine.
    pub fn for_team(&self) -> Option<(&str, i64)> {
        let (text, at) = match &self.sharing {
            _ if self.speaker == Speaker::Teammate || self.ended.is_some() => return None,
            Sharing::As { text, at } => (text, *at),
            Sharing::ByKind if !self.kind.is_said() && self.is_sure => (&self.text, self.last_seen),
            _ => return None,
        };
        Some((text, self.reworded_at.map_or(at, |reworded| reworded.max(at))))
    }

    /// Its text is somebody's words. Any other was put together from calls.
    pub fn is_worded(&self) -> bool {
        self.kind.is_said() || self.marks.has(Mark::Worded)
    }
}
