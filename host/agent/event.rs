//! What a hook is told and what it answers, in any agent's terms.

use crate::domain::event::Sighting;
use crate::domain::ids::{SessionName, plain_id};
use anyhow::{Context, Result};
use serde_json::{Map, Value};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// A new session, or one that was cleared.
    Fresh,
    Compacted,
    /// Resumed or forked: the agent replays what it was told before.
    Continued,
}

impl Start {
    /// By the `source` that a hook is given.
    pub(super) fn of(source: Option<&str>) -> Self {
        match source {
            Some("compact") => Start::Compacted,
            Some("resume" | "fork") => Start::Continued,
            _ => Start::Fresh,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Start(Start),
    SubagentStart,
    Prompt,
    MidTurn,
    TurnEnd,
    /// A turn has failed, or the session is being compacted.
    Break,
    SessionEnd,
}

impl Moment {
    pub fn is_rest(self) -> bool {
        matches!(self, Moment::TurnEnd | Moment::Break | Moment::SessionEnd)
    }
}

pub struct HookEvent {
    pub moment: Moment,
    pub session: SessionName,
    pub transcript: Option<PathBuf>,
    /// Where the session began, which a `cd` does not change.
    pub project_folder: PathBuf,
    /// Where it is now.
    pub folder: Option<PathBuf>,
    /// Several, if a call changed several files.
    pub sightings: Vec<Sighting>,
    /// A person reads its replies. `None` if the agent does not say.
    pub is_attended: Option<bool>,
    pub envelope: Envelope,
}

impl HookEvent {
    /// With nothing seen yet. `name` is the agent's own for the event.
    pub(super) fn new(moment: Moment, name: &str, session: Option<&str>, folder: Option<&str>) -> Result<Self> {
        let session = session.filter(|id| !id.is_empty()).context("the payload has no session_id")?;
        let folder = folder.map(PathBuf::from);
        Ok(HookEvent {
            moment,
            session: SessionName(plain_id(session)),
            transcript: None,
            project_folder: folder.clone().map_or_else(std::env::current_dir, Ok)?,
            folder,
            sightings: Vec::new(),
            is_attended: None,
            envelope: Envelope { event: name.into(), result: None },
        })
    }
}

/// What an agent needs of an event to answer it.
#[derive(Clone, Default)]
pub struct Envelope {
    event: String,
    /// The tool's result with a null where other text may go, if a reply may replace it.
    pub(super) result: Option<Value>,
}

impl Envelope {
    pub fn takes_result(&self) -> bool {
        self.result.is_some()
    }

    /// In Claude Code's form, which the others have taken over. `specific` is what else the agent is to read.
    pub(super) fn answer(
        &self,
        Reply { context, notice, .. }: Reply,
        mut specific: Map<String, Value>,
    ) -> Option<String> {
        let mut output = Map::new();
        specific.extend(context.map(|text| ("additionalContext".into(), text.into())));
        if !specific.is_empty() {
            specific.insert("hookEventName".into(), self.event.as_str().into());
            output.insert("hookSpecificOutput".into(), specific.into());
        }
        output.extend(notice.map(|text| ("systemMessage".into(), text.into())));
        (!output.is_empty()).then(|| Value::from(output).to_string())
    }
}

#[derive(Default)]
pub struct Reply {
    /// For the model.
    pub context: Option<String>,
    /// For the user.
    pub notice: Option<String>,
    /// Takes the place of the tool's result.
    pub result: Option<String>,
}
