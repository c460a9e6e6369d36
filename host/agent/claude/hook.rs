//! What a hook receives.

use super::json::{self, global_id};
use super::{edit, message, reply, tool};
use crate::agent::{Envelope, HookEvent, LARGEST_INPUT, Moment, Start};
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::{EventKind, Header, Origin, Sighting, Speaker};
use crate::domain::ids::{SessionName, plain_id};
use anyhow::{Result, anyhow, bail};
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

/// Returns as soon as a whole object has arrived, even if stdin stays open.
fn read_object(mut input: impl Read) -> Result<Option<Wire>> {
    let mut bytes = Vec::new();
    let mut chunk = vec![0; 64 * 1024];
    let mut parsed = 0;
    loop {
        let length = input.read(&mut chunk)?;
        bytes.extend_from_slice(&chunk[..length]);
        if bytes.len() > LARGEST_INPUT {
            bail!("the payload is over {} MB", LARGEST_INPUT >> 20);
        }
        let received = bytes.trim_ascii();
        if length == 0 {
            return if received.is_empty() {
                Ok(None)
            } else {
                json::parse(received).map(Some).map_err(|cause| anyhow!(cause))
            };
        }
        // Text that is full of braces must not be parsed again after every chunk.
        if received.ends_with(b"}") && parsed <= 2 * bytes.len() + (4 << 20) {
            parsed += bytes.len();
            if let Ok(wire) = json::parse(received) {
                return Ok(Some(wire));
            }
        }
    }
}

pub fn read(input: impl Read, now: i64, project_folder: Option<PathBuf>) -> Result<Option<HookEvent>> {
    let Some(wire) = read_object(input)? else { return Ok(None) };
    let moment = match (wire.hook_event_name.as_str(), wire.source.as_str()) {
        ("SessionStart", Some("compact")) => Moment::Start(Start::Compacted),
        ("SessionStart", Some("resume" | "fork")) => Moment::Start(Start::Continued),
        ("SessionStart", _) => Moment::Start(Start::Fresh),
        ("SubagentStart", _) => Moment::SubagentStart,
        ("UserPromptSubmit", _) => Moment::Prompt,
        ("PostToolUse" | "PostToolUseFailure" | "SubagentStop", _) => Moment::MidTurn,
        ("Stop", _) => Moment::TurnEnd,
        ("StopFailure" | "PreCompact" | "PostCompact", _) => Moment::Break,
        ("SessionEnd", _) => Moment::SessionEnd,
        _ => return Ok(None),
    };
    let Some(session) = wire.session_id.as_deref().filter(|id| !id.is_empty()).map(plain_id) else {
        bail!("the payload has no session_id");
    };
    let project_folder =
        project_folder.or(wire.cwd.as_ref().map(PathBuf::from)).map_or_else(std::env::current_dir, Ok)?;
    let sighting = wire.happening().map(|(kind, speaker, content)| {
        let call = (kind == EventKind::Tool).then(|| {
            global_id(&session, &wire.tool_use_id.clone().unwrap_or_else(|| format!("{now}-{}", std::process::id())))
        });
        let header = Header { turn: wire.prompt_id.as_deref().map(plain_id), call, ..Header::new(kind, speaker, now) };
        Sighting { header, content: Raw(content), folder: wire.cwd.clone() }
    });
    let result = wire.tool_name.and_then(|tool| reply::blank_result(&tool, wire.tool_response));
    let (session, envelope) = (SessionName(session), Envelope { event: wire.hook_event_name, result });
    let (transcript, folder) = (wire.transcript_path, wire.cwd.map(PathBuf::from));
    Ok(Some(HookEvent { moment, session, transcript, project_folder, folder, sighting, envelope }))
}

impl Wire {
    fn happening(&self) -> Option<(EventKind, Speaker, Content)> {
        let agent = if self.agent_id.is_some() { Speaker::Subagent } else { Speaker::Assistant };
        let said = |kind, speaker, text: &Option<String>| {
            let text = message::without_added_blocks(text.as_deref()?);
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
