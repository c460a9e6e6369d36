//! What the lines of a transcript mean.

use super::message::{self, Message};
use super::queue::Queue;
use super::snapshots::Growing;
use super::tool;
use crate::agent::json::{flatten, global_id, string};
use crate::agent::lines::{self, Format};
use crate::agent::sightings::Times;
use crate::agent::{Progress, added};
use crate::base::{clock, digest};
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::{EventKind, Header, Origin, Sighting, Speaker};
use crate::domain::ids::{WAITING, plain_id};
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Line {
    r#type: String,
    subtype: Option<String>,
    uuid: Option<String>,
    session_id: Option<String>,
    cwd: Option<String>,
    git_branch: Option<String>,
    timestamp: Option<String>,
    prompt_id: Option<String>,
    prompt_source: Option<String>,
    /// Null at the start of a conversation.
    parent_uuid: Option<String>,
    entrypoint: Option<String>,
    origin: Value,
    operation: Option<String>,
    holds_persons_words: Option<bool>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    message: Value,
    attachment: Value,
    content: Value,
    ai_title: Option<String>,
    tool_use_result: Option<Box<serde_json::value::RawValue>>,
    tool_denial_kind: Option<serde::de::IgnoredAny>,
}

/// A subagent's file carries its parent's session id, and is read after the parent's.
fn is_subagent_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-"))
}

/// A compaction's own file only repeats its summary.
fn is_transcript(path: &Path) -> bool {
    lines::has_extension(path, "jsonl")
        && !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-acompact"))
}

/// The transcripts in or below `root`: oldest first, so that a fork follows its
/// origin, and subagents after all the sessions they belong to.
pub fn find(root: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = lines::files_below(root).filter(|path| is_transcript(path)).collect();
    paths.sort_by_cached_key(|path| {
        (is_subagent_file(path), path.metadata().and_then(|file| file.modified()).ok(), path.clone())
    });
    paths
}

#[derive(Default)]
pub struct State {
    read: Progress,
    turn: Option<String>,
    times: Times,
    awaiting_result: Vec<Sighting>,
    /// Only a subagent's last words are kept, as its report.
    report: Option<Sighting>,
    is_warm_up: bool,
    queue: Queue,
    growing: Growing,
    /// Its lines name their parents.
    is_chained: bool,
    /// A Stop hook has sent the model back to work in this turn.
    is_sent_back: bool,
    title: String,
}

impl Format for State {
    type Line = Line;

    fn take(&mut self, line: Line) {
        self.take_line(&line);
        self.is_chained |= line.parent_uuid.is_some();
    }

    fn finish(&mut self) {
        self.read.ready.extend(self.growing.finish());
        self.read.ready.append(&mut self.awaiting_result);
        self.read.ready.extend(self.report.take());
        self.read.ready.extend(self.queue.drain());
    }

    fn progress(&mut self) -> &mut Progress {
        &mut self.read
    }
}

impl State {
    fn sighting(
        &mut self,
        line: &Line,
        block: usize,
        kind: EventKind,
        speaker: Speaker,
        mut content: Content,
    ) -> Sighting {
        let at = self.times.next(line.timestamp.as_deref().and_then(clock::parse));
        let session = self.read.session.as_deref().unwrap_or_default();
        let id = match &line.uuid {
            Some(uuid) => global_id(session, uuid),
            None if kind == EventKind::Title => digest([session, &content.text]),
            None => format!("{session}@{}", self.read.position),
        };
        content.set(Key::Branch, line.git_branch.as_deref().filter(|&branch| branch != "HEAD").unwrap_or_default());
        let turn = self.turn.clone().filter(|_| kind != EventKind::Queued);
        let header = Header { turn, line: Some(format!("{id}#{block}")), ..Header::new(kind, speaker, at) };
        Sighting { header, content: Raw(content), folder: line.cwd.clone() }
    }

    fn emit(&mut self, line: &Line, kind: EventKind, speaker: Speaker, text: &str) {
        let sighting = self.sighting(line, 0, kind, speaker, Content::of(text));
        self.read.ready.push(sighting);
    }

    /// `origin` is the client's word on who wrote it.
    fn message(&mut self, line: &Line, origin: &Value, mut message: Message) -> Sighting {
        let is_machine = origin["kind"].as_str().is_some_and(|kind| !["human", "channel"].contains(&kind));
        let headless = message::origin_of(line.entrypoint.as_deref());
        message.origin = message.origin.or(is_machine.then_some(Origin::Machine)).or(headless);
        let is_first = self.read.position == self.read.turn_start && !self.times.has_begun();
        let parent = line.parent_uuid.as_deref().or((self.is_chained || is_first).then_some("start"));
        let parent = parent
            .filter(|_| message.kind.starts_turn() && line.uuid.is_some())
            .map(|id| format!("{:.12}", digest([id])));
        self.sighting(
            line,
            0,
            message.kind,
            message.speaker,
            message.into_content().with(Key::Parent, parent.unwrap_or_default()),
        )
    }

    fn take_queued(&mut self, line: &Line, text: &str) {
        let Some(mut message) = message::read(text) else { return };
        if message.kind == EventKind::Prompt {
            message.kind = EventKind::Queued;
        }
        if line.r#type == "attachment" {
            self.queue.drop_copies_of(&message.text);
            let sighting = self.message(line, &line.attachment["origin"], message);
            self.read.ready.push(sighting);
        } else if message.kind == EventKind::Queued && !message::looks_like_command(&message.text) {
            let mut sighting = self.message(line, &line.origin, message);
            sighting.header.line.iter_mut().for_each(|name| name.push_str(WAITING));
            self.queue.add(sighting);
        }
    }

    fn take_line(&mut self, line: &Line) {
        if matches!(line.r#type.as_str(), "user" | "assistant") {
            self.read.session = self.read.session.take().or_else(|| line.session_id.as_deref().map(plain_id));
            self.read.folder = self.read.folder.take().or_else(|| line.cwd.clone());
        }
        if self.read.session.is_none() {
            return;
        }
        match (line.r#type.as_str(), line.subtype.as_deref()) {
            ("user", _) => self.take_user(line),
            ("assistant", _) if line.message["model"] != "<synthetic>" && !self.is_warm_up => self.take_assistant(line),
            ("attachment", _) if line.attachment["type"] == "queued_command" && line.is_sidechain != Some(true) => {
                self.take_queued(line, &flatten(&line.attachment["prompt"]))
            }
            ("queue-operation", _) => match line.operation.as_deref().unwrap_or_default() {
                "enqueue" => self.take_queued(line, &flatten(&line.content)),
                operation => self.queue.apply(operation),
            },
            ("system", Some("away_summary")) => {
                let recap = line.content.as_str().unwrap_or_default().trim_end_matches("(disable recaps in /config)");
                self.emit(line, EventKind::Recap, Speaker::Assistant, recap.trim());
            }
            ("ai-title", _)
                if line.ai_title.as_ref().is_some_and(|title| *title != self.title) && self.times.has_begun() =>
            {
                self.title = line.ai_title.clone().unwrap_or_default();
                self.emit(line, EventKind::Title, Speaker::Assistant, &self.title.clone());
            }
            _ => {}
        }
    }

    fn take_user(&mut self, line: &Line) {
        let content = &line.message["content"];
        let results: Vec<&Value> =
            content.as_array().into_iter().flatten().filter(|block| block["type"] == "tool_result").collect();
        if !results.is_empty() {
            return results.into_iter().for_each(|result| self.take_result(line, result));
        }
        self.read.ready.extend(self.growing.finish());
        let text = flatten(content);
        if line.is_sidechain == Some(true) {
            self.is_warm_up = text == "Warmup";
            return self.read.ready.extend(self.report.take());
        }
        self.is_warm_up = false;
        if line.is_compact_summary == Some(true) {
            return self.emit(line, EventKind::Compaction, Speaker::Assistant, &added::without_added_blocks(&text));
        }
        self.is_sent_back |= line.is_meta == Some(true) && text.starts_with("Stop hook feedback");
        if line.is_meta == Some(true) && message::of_channel(&text).is_none() {
            return;
        }
        if text.starts_with("<bash-") {
            return self.take_shell(line, &text);
        }
        let Some(mut message) = message::read(&text) else { return };
        if message.kind == EventKind::Prompt
            && line.prompt_source.as_deref() == Some("system")
            && message::of_channel(&text).is_none()
        {
            (message.kind, message.speaker) = (EventKind::Notice, Speaker::Tool);
        }
        if message.kind.starts_turn() {
            self.read.ready.append(&mut self.awaiting_result);
            self.queue.drop_copies_of(&message.text);
            self.read.ready.extend(self.queue.drain());
            (self.read.turn_start, self.is_sent_back) = (self.read.position, false);
        }
        if message.kind != EventKind::Interrupt {
            self.turn = line.prompt_id.as_deref().map(plain_id);
        }
        let sighting = self.message(line, &line.origin, message);
        self.read.ready.push(sighting);
    }

    /// `!command` and its output are two records.
    fn take_shell(&mut self, line: &Line, text: &str) {
        if let Some(command) = message::inner(text, "bash-input") {
            let content = Content::default().with(Key::Command, command);
            let sighting = self.sighting(line, 0, EventKind::Shell, Speaker::User, content);
            self.awaiting_result.push(sighting);
        } else if let Some(mut shell) = self.awaiting_result.pop_if(|last| last.header.kind == EventKind::Shell) {
            shell.content.0.text =
                ["bash-stdout", "bash-stderr"].map(|tag| message::inner(text, tag).unwrap_or_default()).join("\n");
            self.read.ready.push(shell);
        }
    }

    fn take_result(&mut self, line: &Line, result: &Value) {
        let id = global_id(self.read.session.as_deref().unwrap_or_default(), string(result, "tool_use_id"));
        let Some(index) = self.awaiting_result.iter().position(|call| call.header.call.as_ref() == Some(&id)) else {
            return;
        };
        let mut call = self.awaiting_result.remove(index);
        if result["is_error"] == true {
            tool::fail(&mut call.content.0, &flatten(&result["content"]), line.tool_denial_kind.is_some());
            if line.holds_persons_words == Some(true) {
                call.content.0.set(Key::Said, call.content.0.text.clone());
            }
        } else {
            let name = call.content.0.get(Key::Tool);
            let structured = line
                .tool_use_result
                .as_ref()
                .filter(|_| matches!(name, "TaskCreate" | "AskUserQuestion") || tool::edits_file(name));
            let structured: Option<Value> = structured.and_then(|raw| serde_json::from_str(raw.get()).ok());
            structured.iter().for_each(|result| _ = super::edit::note_result(&mut call.content.0, result));
            tool::succeed(&mut call.content.0, structured.as_ref().unwrap_or(&result["content"]));
        }
        self.read.ready.push(call);
    }

    fn take_assistant(&mut self, line: &Line) {
        let speaker = if line.is_sidechain == Some(true) { Speaker::Subagent } else { Speaker::Assistant };
        let content = &line.message["content"];
        for (index, block) in content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice).iter().enumerate()
        {
            if block["type"] == "tool_use" {
                let mut call = self.sighting(
                    line,
                    index,
                    EventKind::Tool,
                    speaker,
                    tool::call(string(block, "name"), &block["input"]),
                );
                call.header.call =
                    Some(global_id(self.read.session.as_deref().unwrap_or_default(), string(block, "id")));
                self.awaiting_result.retain(|earlier| earlier.header.call != call.header.call);
                self.awaiting_result.push(call);
                self.report.take_if(|_| speaker == Speaker::Subagent);
                continue;
            }
            let text = added::without_added_blocks(block.as_str().unwrap_or(string(block, "text")));
            if !text.trim().is_empty() {
                let reply = self.sighting(
                    line,
                    index,
                    EventKind::Reply,
                    speaker,
                    Content::of(text.trim())
                        .with(Key::Origin, if self.is_sent_back { Origin::Hook.word() } else { "" }),
                );
                match speaker {
                    Speaker::Subagent => self.report = Some(reply),
                    _ => self.read.ready.extend(self.growing.add(string(&line.message, "id"), reply)),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::Transcript;
    use proptest::prelude::*;

    fn prompts_in(bytes: &[u8]) -> Vec<String> {
        let mut transcript = lines::Reader::new(std::io::Cursor::new(bytes), State::default());
        while transcript.advance().unwrap() {}
        transcript.progress().ready.drain(..).map(|sighting| sighting.content.0.text).collect()
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn no_damaged_line_costs_its_neighbours(noise in prop::collection::vec(any::<u8>(), 0..40), cut in 0..60_usize) {
            let line = |text: &str| format!(r#"{{"type":"user","sessionId":"s","message":{{"content":"{text}"}}}}"#).into_bytes();
            let damaged = [&line("damaged")[..cut], b"\0", &noise].concat();
            let prompts = prompts_in(&[line("before"), damaged, line("after")].join(&b'\n'));
            prop_assert_eq!(prompts, ["before", "after"]);
        }
    }
}
