//! Memories: what is distilled from events.

use super::event::Speaker;
use super::ids::EventId;
use serde::{Deserialize, Serialize};

worded! {
    Kind {
        SessionRequest = "session-request",
        Gotcha = "gotcha",
        ProblemSolution = "problem-solution",
        HowItWorks = "how-it-works",
        WhatChanged = "what-changed",
        Discovery = "discovery",
        WhyItExists = "why-it-exists",
        Decision = "decision",
        TradeOff = "trade-off",
    }
}

impl Kind {
    pub fn icon(self) -> &'static str {
        match self {
            Kind::SessionRequest => "🎯",
            Kind::Gotcha => "🔴",
            Kind::ProblemSolution => "🟡",
            Kind::HowItWorks => "🔵",
            Kind::WhatChanged => "🟢",
            Kind::Discovery => "🟣",
            Kind::WhyItExists => "🟠",
            Kind::Decision => "🟤",
            Kind::TradeOff => "⚖️",
        }
    }

    /// Still worth knowing long after the work.
    pub fn is_durable(self) -> bool {
        matches!(self, Kind::Gotcha | Kind::Decision | Kind::TradeOff)
    }
}

worded! {
    /// The sorts of record that share one space of ids.
    Record {
        Observation = "observation",
        Summary = "summary",
        /// A prompt and the replies to it, word for word.
        Exchange = "exchange",
        Lesson = "lesson",
    }
}

worded! {
    /// What became of a piece of work.
    Status {
        Current = "current",
        Changed = "changed",
        Reverted = "reverted",
        Superseded = "superseded",
        OtherBranch = "other-branch",
        Unverified = "unverified",
    }
}

worded! {
    Amending {
        /// By a model.
        Rewrite = "rewrite",
        Correction = "correction",
        Pin = "pin",
        Removal = "removal",
    }
}

worded! {
    /// The extras that the host acts on. `docs/components.md` says how.
    Extra {
        Ending = "ending",
        Changed = "changed",
        Commit = "commit",
        Fixes = "fixes",
        Fix = "fix",
        Chooses = "chooses",
        Replaces = "replaces",
        Revises = "revises",
        Kind = "kind",
        Type = "type",
        Concept = "concept",
        Pitfall = "pitfall",
        Decision = "decision",
        Rule = "rule",
        Corrected = "corrected",
    }
}

worded! {
    Ending {
        Reverted = "reverted",
        Unresolved = "unresolved",
    }
}

impl Record {
    /// Stands before a title in a listing.
    pub fn label(self) -> &'static str {
        match self {
            Record::Observation => "",
            Record::Summary => "Session: ",
            Record::Exchange => "Prompt: ",
            Record::Lesson => "Lesson: ",
        }
    }
}

impl Status {
    /// A title as the model may be told it: a dead end is never stated as fact.
    pub fn qualify(self, title: &str) -> String {
        match self {
            Status::Current => format!("{title} ✓"),
            Status::Changed => format!("{title} [changed since]"),
            Status::Reverted => format!("Tried, and reverted: {title}"),
            Status::Superseded => format!("Superseded: {title}"),
            Status::OtherBranch => format!("{title} [other branch]"),
            Status::Unverified => title.into(),
        }
    }
}

/// An observation below this importance can be found but stays out of the index.
pub const WORTH_INDEXING: u8 = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Details {
    pub subtitle: String,
    pub narrative: String,
    pub facts: Vec<String>,
    pub concepts: Vec<String>,
    pub files: Vec<String>,
    pub files_read: Vec<String>,
    pub extras: Vec<(String, String)>,
    /// Only a session summary has these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<Summary>,
}

impl Details {
    /// Unless it is empty, or already there.
    pub fn add_extra(&mut self, key: Extra, value: &str) {
        if !value.is_empty() && self.extra(key).all(|known| known != value) {
            self.extras.push((key.word().into(), value.into()));
        }
    }

    /// Every value of it.
    pub fn extra(&self, key: Extra) -> impl Iterator<Item = &str> {
        self.extras.iter().filter(move |(name, _)| name == key.word()).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, key: Extra) -> bool {
        self.extra(key).next().is_some()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.extra(Extra::Ending).last().and_then(Ending::from_word)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub request: String,
    pub investigated: Vec<String>,
    pub learned: Vec<String>,
    pub completed: Vec<String>,
    pub next_steps: Vec<String>,
    pub commands: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub record: Record,
    pub kind: Kind,
    pub work_type: String,
    pub title: String,
    pub speaker: Speaker,
    pub importance: u8,
    pub is_pinned: bool,
    /// The teammate whose it is.
    pub author: String,
    pub created_at: i64,
    pub branch: String,
    pub details: Details,
    /// Ids of the events behind it. The first gives it its identity.
    pub events: Vec<EventId>,
}

impl Memory {
    /// A record with no content yet, labelled as a request.
    pub fn new(record: Record, events: Vec<EventId>) -> Self {
        Memory {
            record,
            kind: Kind::SessionRequest,
            work_type: record.word().into(),
            title: String::new(),
            speaker: Speaker::User,
            importance: 0,
            is_pinned: false,
            author: String::new(),
            created_at: 0,
            branch: String::new(),
            details: Details::default(),
            events,
        }
    }

    /// What reading it shows, below its title.
    pub fn body(&self) -> String {
        let details = &self.details;
        let mut lines: Vec<String> = vec![details.subtitle.clone(), details.narrative.clone()];
        lines.extend(details.facts.iter().map(|fact| format!("- {fact}")));
        if let Some(summary) = &details.summary {
            lines.push(format!("Request: {}", summary.request));
            let sections = [
                ("Investigated", &summary.investigated),
                ("Learned", &summary.learned),
                ("Completed", &summary.completed),
                ("Next steps", &summary.next_steps),
                ("Commands", &summary.commands),
            ];
            for (heading, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
                lines.push(format!("{heading}:\n- {}", entries.join("\n- ")));
            }
        }
        for (heading, entries) in [("Files", &details.files), ("Concepts", &details.concepts)] {
            lines.extend((!entries.is_empty()).then(|| format!("{heading}: {}", entries.join(", "))));
        }
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}
