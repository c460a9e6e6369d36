//! What the plugin sends.

use super::parts;
use crate::agent::added::own_words;
use crate::agent::json::{self, global_id, string};
use crate::agent::{HookEvent, Moment, Start, sightings};
use crate::domain::content::Content;
use crate::domain::event::{EventKind, Header, Sighting, Speaker};
use crate::domain::ids::plain_id;
use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use std::io::Read;
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    event: String,
    /// For a subagent, its parent's.
    session: Option<String>,
    is_subagent: bool,
    directory: Option<String>,
    /// The id of the user's message.
    turn: Option<String>,
    parts: Vec<Value>,
}

pub fn read(input: impl Read, now: i64, database: Option<PathBuf>) -> Result<Option<HookEvent>> {
    let Some(wire) = json::read_object::<Wire>(input)? else { return Ok(None) };
    let moment = match (wire.event.as_str(), wire.is_subagent) {
        ("start", true) => Moment::SubagentStart,
        ("tool", _) | ("idle", true) => Moment::MidTurn,
        // The brief is part of each request and of no history, so a session that is resumed needs it again.
        ("start", false) => Moment::Start(Start::Fresh),
        ("compacted", false) => Moment::Start(Start::Compacted),
        ("prompt", false) => Moment::Prompt,
        ("idle", false) => Moment::TurnEnd,
        ("end", false) => Moment::SessionEnd,
        _ => return Ok(None),
    };
    let mut event = HookEvent::new(moment, &wire.event, wire.session.as_deref(), wire.directory.as_deref())?;
    event.sightings = wire.sightings(&event.session, now).unwrap_or_default();
    event.transcript = database.map(|database| database.join(&*event.session));
    Ok(Some(event))
}

impl Wire {
    fn sightings(&self, session: &str, now: i64) -> Option<Vec<Sighting>> {
        let agent = if self.is_subagent { Speaker::Subagent } else { Speaker::Assistant };
        let header =
            |kind, speaker| Header { turn: self.turn.as_deref().map(plain_id), ..Header::new(kind, speaker, now) };
        let (part, folder) = (self.parts.last()?, self.directory.as_deref().unwrap_or_default());
        Some(match self.event.as_str() {
            "prompt" => sightings::of(
                header(EventKind::Prompt, Speaker::User),
                vec![Content::of(parts::typed(&self.parts)?)],
                folder,
            ),
            "idle" => sightings::of(
                header(EventKind::Reply, agent),
                vec![Content::of(own_words(parts::written(part)?)?)],
                folder,
            ),
            "tool" => {
                let (id, (contents, folder)) = (global_id(session, string(part, "callID")), parts::call(part, folder));
                sightings::of(Header { call: Some(id), ..header(EventKind::Tool, agent) }, contents, &folder)
            }
            _ => return None,
        })
    }
}
