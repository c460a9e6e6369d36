//! What a hook receives.

use super::{edit, message, reply, tool};
use crate::agent::json::{self, global_id};
use crate::agent::{HookEvent, Moment, Start, added};
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::{EventKind, Header, Origin, Sighting, Speaker};
use crate::domain::ids::plain_id;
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
    prompt_id: Option<String>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    source: Value,
    prompt: Option<String>,
    tool_name: Option<String>,
    tool_use_id: Option<String>,
    tool_input: Value,
    tool_response: Value,
    error: Value,
    is_interrupt: Option<bool>,
    last_assistant_message: Option<String>,
    compact_summary: Option<String>,
    stop_hook_active: Option<bool>,
}

pub fn read(input: impl Read, now: i64, project_folder: Option<PathBuf>) -> Result<Option<HookEvent>> {
    let Some(wire) = json::read_object::<Wire>(input)? else { return Ok(None) };
    let moment = match (wire.hook_event_name.as_str(), wire.source.as_str()) {
        ("SessionStart", source) => Moment::Start(Start::of(source)),
        ("SubagentStart", _) => Moment::SubagentStart,
        ("UserPromptSubmit", _) => Moment::Prompt,
        ("PostToolUse" | "PostToolUseFailure" | "SubagentStop", _) => Moment::MidTurn,
        ("Stop", _) => Moment::TurnEnd,
        ("StopFailure" | "PreCompact" | "PostCompact", _) => Moment::Break,
        ("SessionEnd", _) => Moment::SessionEnd,
        _ => return Ok(None),
    };
    let mut event = HookEvent::new(moment, &wire.hook_event_name, wire.session_id.as_deref(), wire.cwd.as_deref())?;
    event.project_folder = project_folder.unwrap_or(event.project_folder);
    let session = &event.session;
    let sighting = wire.happening().map(|(kind, speaker, content)| {
        let call = (kind == EventKind::Tool).then(|| {
            global_id(session, &wire.tool_use_id.clone().unwrap_or_else(|| format!("{now}-{}", std::process::id())))
        });
        let header = Header { turn: wire.prompt_id.as_deref().map(plain_id), call, ..Header::new(kind, speaker, now) };
        Sighting { header, content: Raw(content), folder: wire.cwd.clone() }
    });
    event.sightings.extend(sighting);
    event.envelope.result = wire.tool_name.and_then(|tool| reply::blank_result(&tool, wire.tool_response));
    Ok(Some(HookEvent { transcript: wire.transcript_path, is_attended: Some(is_attended()), ..event }))
}

/// Older clients have only the entry point.
fn is_attended() -> bool {
    let is_headless = message::origin_of(std::env::var("CLAUDE_CODE_ENTRYPOINT").ok().as_deref()).is_some();
    !is_headless && std::env::var("CLAUDE_CODE_SESSION_ATTENDED").ok().is_none_or(|value| value == "1")
}

impl Wire {
    fn happening(&self) -> Option<(EventKind, Speaker, Content)> {
        let agent = if self.agent_id.is_some() { Speaker::Subagent } else { Speaker::Assistant };
        let said = |kind, speaker, text: &Option<String>| {
            let text = added::without_added_blocks(text.as_deref()?);
            (!text.trim().is_empty()).then(|| (kind, speaker, Content::of(text.trim())))
        };
        match self.hook_event_name.as_str() {
            "UserPromptSubmit" => {
                let mut message = message::read(self.prompt.as_deref()?)?;
                message.origin =
                    message.origin.or(message::origin_of(std::env::var("CLAUDE_CODE_ENTRYPOINT").ok().as_deref()));
                let (kind, speaker) = match message.kind {
                    EventKind::Prompt if self.source == "system" || self.agent_id.is_some() => {
                        (EventKind::Notice, Speaker::Tool)
                    }
                    EventKind::Prompt if message::looks_like_command(&message.text) => {
                        (EventKind::Command, Speaker::User)
                    }
                    kind => (kind, message.speaker),
                };
                Some((kind, speaker, message.into_content()))
            }
            event @ ("PostToolUse" | "PostToolUseFailure") => {
                let mut call = tool::call(self.tool_name.as_deref()?, &self.tool_input);
                if event == "PostToolUse" {
                    tool::succeed(&mut call, &self.tool_response);
                    if !edit::note_result(&mut call, &self.tool_response) {
                        edit::note_file(&mut call);
                    }
                } else {
                    tool::fail(&mut call, &json::flatten(&self.error), self.is_interrupt == Some(true));
                }
                Some((EventKind::Tool, agent, call))
            }
            "Stop" => {
                let (kind, speaker, reply) = said(EventKind::Reply, Speaker::Assistant, &self.last_assistant_message)?;
                let origin = if self.stop_hook_active == Some(true) { Origin::Hook.word() } else { "" };
                Some((kind, speaker, reply.with(Key::Origin, origin)))
            }
            // A compaction stops as a subagent with no type; its text comes again with PostCompact.
            "SubagentStop" if self.agent_type.as_deref() != Some("") => {
                said(EventKind::Reply, Speaker::Subagent, &self.last_assistant_message)
            }
            "PostCompact" => said(EventKind::Compaction, Speaker::Assistant, &self.compact_summary),
            _ => None,
        }
    }
}
