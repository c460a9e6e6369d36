//! What a hook receives.

use super::calls::{self, Answer};
use super::rollout;
use crate::agent::json::{self, flatten, global_id};
use crate::agent::sightings::{self, ended};
use crate::agent::{HookEvent, Moment, Start, lines};
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Header, Origin, Sighting, Speaker};
use crate::domain::ids::plain_id;
use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use std::io::{BufRead, Read};
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    hook_event_name: String,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    cwd: Option<String>,
    turn_id: Option<String>,
    agent_id: Option<String>,
    source: Option<String>,
    prompt: Option<String>,
    tool_name: Option<String>,
    tool_use_id: Option<String>,
    tool_input: Value,
    tool_response: Value,
    last_assistant_message: Option<String>,
    stop_hook_active: Option<bool>,
}

pub fn read(input: impl Read, now: i64) -> Result<Option<HookEvent>> {
    let Some(wire) = json::read_object::<Wire>(input)? else { return Ok(None) };
    let is_subagents = wire.agent_id.is_some();
    let moment = match (wire.hook_event_name.as_str(), wire.source.as_deref()) {
        ("SubagentStart", _) => Moment::SubagentStart,
        ("PostToolUse" | "SubagentStop", _) => Moment::MidTurn,
        _ if is_subagents => return Ok(None),
        ("SessionStart", source) => Moment::Start(Start::of(source)),
        ("UserPromptSubmit", _) => Moment::Prompt,
        ("Stop", _) => Moment::TurnEnd,
        ("PreCompact" | "PostCompact" | "Interrupt", _) => Moment::Break,
        ("SessionEnd", _) => Moment::SessionEnd,
        _ => return Ok(None),
    };
    let mut event = HookEvent::new(moment, &wire.hook_event_name, wire.session_id.as_deref(), wire.cwd.as_deref())?;
    event.sightings = wire.sightings(&event.session, now).unwrap_or_default();
    event.is_attended = matches!(moment, Moment::Start(_)).then(|| wire.is_attended());
    event.transcript = wire.transcript_path.filter(|_| !is_subagents);
    Ok(Some(event))
}

impl Wire {
    /// Only the rollout says how Codex was started.
    fn is_attended(&self) -> bool {
        let first_line =
            || lines::open(self.transcript_path.as_ref().filter(|it| it.is_file())?).ok()?.lines().next()?.ok();
        let about = first_line().and_then(|line| json::parse::<Value>(line.as_bytes()).ok());
        about.is_some_and(|about| rollout::origin_of(&about["payload"]).is_none())
    }

    /// A hook is not told whether a command failed, but its item is in the rollout by now.
    fn call(&self, id: &str, folder: &mut String) -> Option<Vec<Content>> {
        let is_its = |mut line: Value| (line["payload"]["item"]["id"] == id).then(|| line["payload"]["item"].take());
        if let Some(item) = self.transcript_path.as_ref().and_then(|path| lines::latest(path, id, is_its)) {
            *folder = calls::folder_of(&item).unwrap_or(folder.clone());
            if let Some(contents) = calls::completed(&item, folder) {
                return Some(contents);
            }
        }
        let (tool, response) = (self.tool_name.as_deref()?, &self.tool_response);
        let contents = calls::called(tool, &self.tool_input, folder);
        Some(match () {
            // The rollout may yet say how it ended.
            _ if contents[0].has(Key::Command) => ended(contents, Outcome::Unfinished, &flatten(response)),
            _ if response["isError"] == true => ended(contents, Outcome::Error, &flatten(&response["content"])),
            _ => Answer::of(response.get("content").unwrap_or(response)).end(contents),
        })
    }

    fn sightings(&self, session: &str, now: i64) -> Option<Vec<Sighting>> {
        let agent = if self.agent_id.is_some() { Speaker::Subagent } else { Speaker::Assistant };
        let header =
            |kind, speaker| Header { turn: self.turn_id.as_deref().map(plain_id), ..Header::new(kind, speaker, now) };
        let mut folder = self.cwd.clone().unwrap_or_default();
        let (header, contents) = match self.hook_event_name.as_str() {
            "UserPromptSubmit" => {
                (header(EventKind::Prompt, Speaker::User), vec![Content::of(rollout::typed(self.prompt.as_deref()?)?)])
            }
            "PostToolUse" => {
                let id = self.tool_use_id.as_deref().filter(|id| !id.is_empty())?;
                (
                    Header { call: Some(global_id(session, id)), ..header(EventKind::Tool, agent) },
                    self.call(id, &mut folder)?,
                )
            }
            "Stop" | "SubagentStop" => {
                let reply = Content::of(rollout::replied(self.last_assistant_message.as_deref()?)?);
                let origin = if self.stop_hook_active == Some(true) { Origin::Hook.word() } else { "" };
                (header(EventKind::Reply, agent), vec![reply.with(Key::Origin, origin)])
            }
            _ => return None,
        };
        Some(sightings::of(header, contents, &folder))
    }
}
