//! What a hook receives. It has no id for a call or a turn, so the store joins these to the chat by what they hold.

use super::{calls, chat};
use crate::agent::added::own_words;
use crate::agent::json::{self, string};
use crate::agent::sightings::{self, ended};
use crate::agent::{HookEvent, Moment, Start, lines};
use crate::base::clock;
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Header, Origin, Sighting, Speaker};
use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use std::io::Read;
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    hook_event_name: String,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    cwd: Option<String>,
    timestamp: Option<String>,
    source: Option<String>,
    prompt: Option<String>,
    prompt_response: Option<String>,
    stop_hook_active: Option<bool>,
    tool_name: Option<String>,
    tool_input: Value,
    tool_response: Value,
}

pub fn read(input: impl Read, now: i64) -> Result<Option<HookEvent>> {
    let Some(wire) = json::read_object::<Wire>(input)? else { return Ok(None) };
    let moment = match wire.hook_event_name.as_str() {
        "SessionStart" => Moment::Start(Start::of(wire.source.as_deref())),
        "BeforeAgent" => Moment::Prompt,
        "AfterTool" => Moment::MidTurn,
        "AfterAgent" => Moment::TurnEnd,
        "SessionEnd" => Moment::SessionEnd,
        _ => return Ok(None),
    };
    let mut event = HookEvent::new(moment, &wire.hook_event_name, wire.session_id.as_deref(), wire.cwd.as_deref())?;
    event.sightings =
        wire.sightings(wire.timestamp.as_deref().and_then(clock::parse).unwrap_or(now)).unwrap_or_default();
    event.transcript = wire.transcript_path.filter(|path| !path.as_os_str().is_empty());
    Ok(Some(event))
}

impl Wire {
    /// A hook may be given several messages run together, and the chat has them apart.
    fn last_reply(&self) -> Option<String> {
        let all = own_words(self.prompt_response.as_deref().filter(|&text| text != "[no response text]")?)?;
        let last =
            self.transcript_path.as_ref().and_then(|path| lines::latest(path, "\"gemini\"", |it| chat::replied(&it)));
        Some(last.filter(|last| all.contains(last)).unwrap_or(all))
    }

    fn sightings(&self, at: i64) -> Option<Vec<Sighting>> {
        let mut folder = self.cwd.clone().unwrap_or_default();
        let (kind, speaker, contents) = match self.hook_event_name.as_str() {
            "BeforeAgent" => {
                (EventKind::Prompt, Speaker::User, vec![Content::of(chat::typed(self.prompt.as_deref()?)?)])
            }
            "AfterTool" => {
                let (tool, response) = (self.tool_name.as_deref()?, &self.tool_response);
                let call = calls::called(tool, &self.tool_input, &response["returnDisplay"], &folder);
                folder = calls::folder_of(&self.tool_input, tool, &folder);
                let contents = match response["error"].is_object() {
                    true => ended(vec![call], Outcome::Error, string(&response["error"], "message")),
                    false => calls::answered(call, &calls::text_of(&response["llmContent"])),
                };
                (EventKind::Tool, Speaker::Assistant, contents)
            }
            "AfterAgent" => {
                let origin = if self.stop_hook_active == Some(true) { Origin::Hook.word() } else { "" };
                (EventKind::Reply, Speaker::Assistant, vec![Content::of(self.last_reply()?).with(Key::Origin, origin)])
            }
            _ => return None,
        };
        Some(sightings::of(Header::new(kind, speaker, at), contents, &folder))
    }
}
