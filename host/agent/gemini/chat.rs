//! A chat, which is Gemini CLI's transcript.
//!
//! A message is written again whenever one of its calls gets further. A compaction writes its summary and
//! the latest messages anew, as if the user had sent them, and only the line after them tells.

use super::{calls, project};
use crate::agent::added::own_words;
use crate::agent::json::string;
use crate::agent::lines::{self, Format, Reader};
use crate::agent::sightings::{self, Times, ended};
use crate::agent::{LARGEST_INPUT, Progress, Transcript};
use crate::base::clock;
use crate::domain::call::Outcome;
use crate::domain::content::Content;
use crate::domain::event::{EventKind, Header, Speaker};
use crate::domain::ids::plain_id;
use indexmap::IndexMap;
use serde_json::Value;
use std::collections::HashSet;
use std::io::{self, BufRead, Cursor, Read};
use std::path::{Path, PathBuf};

const WHAT: &str = "a chat of Gemini CLI's";

#[derive(Default)]
struct Chat {
    read: Progress,
    path: PathBuf,
    project_hash: String,
    /// A subagent's chat is part of its parent's session.
    chat: String,
    is_subagent: bool,
    times: Times,
    /// Messages of the user's, with their positions, until the next line says whether they are.
    held: Vec<(Value, u64)>,
    /// What this turn has given already.
    seen: HashSet<String>,
    unfinished: IndexMap<String, Value>,
    /// Only a subagent's last words are kept, as its report.
    report: Option<Value>,
}

/// Older versions wrote one JSON document. As one line it keeps its length.
pub fn open(path: &Path, position: u64) -> io::Result<Box<dyn Transcript>> {
    let (mut input, chat) = (lines::open(path)?, Chat { path: path.into(), ..Chat::default() });
    let start = String::from_utf8_lossy(input.fill_buf()?.get(..64).unwrap_or_default()).into_owned();
    if start.trim_start_matches('\u{feff}').trim_start().lines().next().map(str::trim) != Some("{") {
        return Ok(Box::new(Reader::new(input, chat).past_heading(WHAT)?.at(position)?));
    }
    let mut whole = Vec::new();
    input.take(LARGEST_INPUT as u64).read_to_end(&mut whole)?;
    whole.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
    Ok(Box::new(Reader::new(Cursor::new(whole), chat).past_heading(WHAT)?))
}

/// What the user typed, without the brief or the files that they mentioned.
pub fn typed(prompt: &str) -> Option<String> {
    let request = prompt.split("--- Content from referenced files ---").next()?;
    own_words(request).filter(|text| text != "System: Please continue.")
}

/// The text of a reply as the model gave it. A copy that a compaction made names no model.
pub fn replied(message: &Value) -> Option<String> {
    let is_own = message["type"] == "gemini" && (message["content"].is_string() || message["model"].is_string());
    is_own.then(|| own_words(&calls::text_of(&message["content"])))?
}

impl Chat {
    fn begin(&mut self, heading: &Value) {
        (self.chat, self.project_hash) =
            (plain_id(string(heading, "sessionId")), string(heading, "projectHash").into());
        self.is_subagent = heading["kind"] == "subagent";
        let parent = self.path.parent().filter(|folder| self.is_subagent && !folder.ends_with("chats"));
        let parent = parent.and_then(Path::file_name).map(|name| plain_id(&name.to_string_lossy()));
        self.read.session = Some(parent.unwrap_or(self.chat.clone()));
        self.read.folder = project::noted(&self.path, &self.project_hash);
        let name = project::own_folder(&self.path).or(self.path.parent()).and_then(Path::file_name);
        self.read.project_name = name.map(|name| name.to_string_lossy().into_owned());
        for message in heading["messages"].as_array().into_iter().flatten() {
            self.take_message(message);
        }
    }

    fn emit(&mut self, record: &Value, kind: EventKind, contents: Vec<Content>, folder: &str) {
        let speaker = match kind {
            EventKind::Prompt => Speaker::User,
            _ if self.is_subagent => Speaker::Subagent,
            _ => Speaker::Assistant,
        };
        let at = self.times.next(clock::parse(string(record, "timestamp")));
        let name = format!("{}/{}", self.chat, plain_id(string(record, "id")));
        self.read.ready.extend(sightings::of(
            Header { line: Some(name), ..Header::new(kind, speaker, at) },
            contents,
            folder,
        ));
    }

    fn say(&mut self, message: &Value, kind: EventKind, text: String) {
        if self.seen.insert(string(message, "id").into()) {
            self.emit(message, kind, vec![Content::of(text)], &self.read.folder.clone().unwrap_or_default());
        }
    }

    fn emit_call(&mut self, call: &Value) {
        let (tool, project) = (string(call, "name"), self.read.folder.clone().unwrap_or_default());
        let content = calls::called(tool, &call["args"], &call["resultDisplay"], &project);
        let responses =
            call["result"].as_array().into_iter().flatten().map(|part| &part["functionResponse"]["response"]);
        let answer: String = responses.filter_map(|it| it["output"].as_str().or(it["error"].as_str())).collect();
        let contents = match string(call, "status") {
            "success" => calls::answered(content, &answer),
            "error" => ended(vec![content], Outcome::Error, &answer),
            "cancelled" => ended(vec![content], Outcome::Refused, &answer),
            _ => vec![content],
        };
        self.emit(call, EventKind::Tool, contents, &calls::folder_of(&call["args"], tool, &project));
    }

    fn take_call(&mut self, call: &Value) {
        let id = string(call, "id");
        if self.read.folder.is_none() {
            self.read.folder = project::shown_by(call, &self.project_hash);
        }
        if !["success", "error", "cancelled"].contains(&string(call, "status")) {
            self.unfinished.extend((!self.seen.contains(id)).then(|| (id.into(), call.clone())));
        } else if self.seen.insert(id.into()) {
            self.unfinished.shift_remove(id);
            self.emit_call(call);
        }
    }

    fn give_up_calls(&mut self) {
        std::mem::take(&mut self.unfinished).values().for_each(|call| self.emit_call(call));
    }

    /// They were the user's after all.
    fn release(&mut self) {
        for (message, position) in std::mem::take(&mut self.held) {
            let Some(text) = typed(&calls::text_of(&message["content"])) else { continue };
            if !self.seen.contains(string(&message, "id")) {
                self.give_up_calls();
                self.seen.clear();
                self.read.turn_start = position;
                self.say(&message, EventKind::Prompt, text);
            }
        }
    }

    fn take_message(&mut self, message: &Value) {
        let is_result = || {
            message["content"].as_array().is_some_and(|it| it.iter().any(|part| part["functionResponse"].is_object()))
        };
        match string(message, "type") {
            "user" if self.is_subagent || is_result() => {}
            "user" => self.held.push((message.clone(), self.read.position)),
            "gemini" if message["content"].is_array() && message["model"].is_null() => {}
            "gemini" => {
                self.release();
                match replied(message) {
                    Some(_) if self.is_subagent => self.report = Some(message.clone()),
                    Some(text) => self.say(message, EventKind::Reply, text),
                    None => {}
                }
                message["toolCalls"].as_array().into_iter().flatten().for_each(|call| self.take_call(call));
            }
            "info" | "warning" | "error" => {}
            _ => self.read.unknown_records += 1,
        }
    }

    /// The messages just before a patch are the client's own doing, and if it removes others the first is their summary.
    fn take_patch(&mut self, patch: &Value) {
        let held = std::mem::take(&mut self.held).into_iter().filter(|_| patch["removeIds"].is_array());
        let mut texts =
            held.filter_map(|(message, _)| Some((own_words(&calls::text_of(&message["content"]))?, message)));
        if let Some((summary, message)) = texts.next() {
            self.say(&message, EventKind::Compaction, summary);
        }
    }
}

impl Format for Chat {
    type Line = Value;

    fn take(&mut self, line: Value) {
        match () {
            _ if self.read.session.is_none() && line["sessionId"].is_string() && line["startTime"].is_string() => {
                self.begin(&line)
            }
            _ if self.read.session.is_none() => {}
            _ if line["$patch"].is_object() => self.take_patch(&line["$patch"]),
            _ if ["$set", "$rewindTo", "sessionId"].iter().any(|key| line.get(key).is_some()) => self.release(),
            _ => self.take_message(&line),
        }
    }

    fn finish(&mut self) {
        self.release();
        self.give_up_calls();
        if let Some((text, message)) = self.report.take().and_then(|message| Some((replied(&message)?, message))) {
            self.say(&message, EventKind::Reply, text);
        }
    }

    fn progress(&mut self) -> &mut Progress {
        &mut self.read
    }
}
