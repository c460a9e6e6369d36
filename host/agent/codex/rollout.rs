//! A rollout, which is Codex's transcript.
//!
//! It holds most things twice: as the model saw them, and as the user did. Messages are taken only
//! from the second, since the first gives the harness's own text the user's role.

use super::calls::{self, Answer};
use crate::agent::added::own_words;
use crate::agent::json::{global_id, string};
use crate::agent::lines::Format;
use crate::agent::sightings::{self, Times, ended};
use crate::agent::{Progress, edits};
use crate::base::clock;
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Header, Origin, Speaker};
use crate::domain::ids::plain_id;
use serde::Deserialize;
use serde_json::Value;

/// Records that say nothing which another does not, or nothing of the work.
const SILENT: &str = "message reasoning additional_tools ghost_snapshot tool_search_call tool_search_output compaction \
    token_count token_usage_record world_state thread_settings_applied context_compacted thread_rolled_back \
    agent_reasoning agent_reasoning_raw_content entered_review_mode exited_review_mode error warning \
    dynamic_tool_call_request dynamic_tool_call_response view_image_tool_call Reasoning ContextCompaction";
/// What the harness puts in the user's mouth.
const HARNESS_TAGS: [&str; 6] = [
    "<environment_context",
    "<user_instructions",
    "<turn_aborted",
    "<subagent_notification",
    "<user_action",
    "<hook_prompt",
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Line {
    timestamp: String,
    r#type: String,
    payload: Value,
}

/// A call that waits for its output, or for its command to end.
struct Open {
    header: Header,
    contents: Vec<Content>,
    folder: String,
    output: String,
    running_as: Option<i64>,
    /// It asks after the command with this number.
    polls: Option<i64>,
}

#[derive(Default)]
pub struct Rollout {
    read: Progress,
    /// A subagent's thread is part of its parent's session.
    thread: String,
    is_subagent: bool,
    is_fork: bool,
    origin: Option<Origin>,
    folder: String,
    branch: String,
    turn: Option<String>,
    has_prompt: bool,
    /// A fork begins with a copy of turns that are in another rollout.
    is_copied: bool,
    times: Times,
    /// The last timestamp, and how many messages have had it.
    stamp: (String, usize),
    /// The last message, and whether it was an item.
    last_said: (String, bool),
    open: Vec<Open>,
}

/// What the user typed, without what an editor put before it.
pub fn typed(message: &str) -> Option<String> {
    let request = message.rsplit_once("## My request for Codex:").map_or(message, |(_, request)| request);
    own_words(request).filter(|text| !HARNESS_TAGS.iter().any(|tag| text.starts_with(tag)))
}

/// A review answers in JSON.
pub fn replied(message: &str) -> Option<String> {
    let review: Value =
        message.starts_with('{').then(|| serde_json::from_str(message).ok()).flatten().unwrap_or_default();
    let Some(findings) = review["findings"].as_array() else { return own_words(message) };
    let finding = |it: &Value| {
        let title = string(it, "title");
        let title = title.strip_prefix("[P").and_then(|rest| rest.split_once("] ")).map_or(title, |(_, title)| title);
        format!("\n- {title}. {}", string(it, "body"))
    };
    own_words(&format!(
        "{}\n{}",
        string(&review, "overall_explanation"),
        findings.iter().map(finding).collect::<String>()
    ))
}

/// Who gives the prompts, by the first line. `None` is a person at a terminal or in an editor.
pub fn origin_of(about: &Value) -> Option<Origin> {
    match about["source"].as_str() {
        Some("cli" | "vscode") => None,
        Some(_) => Some(Origin::Headless),
        None => about["source"].is_object().then_some(Origin::Machine),
    }
}

fn text_of(item: &Value) -> String {
    let parts = item["content"].as_array().into_iter().flatten();
    parts.filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
}

impl Rollout {
    fn begin(&mut self, about: &Value) {
        self.thread = plain_id(string(about, "id"));
        let parent = about["source"]["subagent"]["thread_spawn"]["parent_thread_id"].as_str();
        let root = parent.map(|parent| about["session_id"].as_str().filter(|&id| id != self.thread).unwrap_or(parent));
        self.read.session = Some(root.map_or(self.thread.clone(), plain_id)).filter(|id| !id.is_empty());
        self.read.folder = about["cwd"].as_str().map(String::from);
        (self.folder, self.branch) = (string(about, "cwd").into(), string(&about["git"], "branch").into());
        (self.is_subagent, self.is_fork, self.origin) =
            (parent.is_some(), about["forked_from_id"].is_string(), origin_of(about));
    }

    fn header(&mut self, line: &Line, kind: EventKind) -> Header {
        let speaker = match kind {
            EventKind::Prompt | EventKind::Queued | EventKind::Interrupt => Speaker::User,
            _ if self.is_subagent => Speaker::Subagent,
            _ => Speaker::Assistant,
        };
        let count = if self.stamp.0 == line.timestamp { self.stamp.1 + 1 } else { 0 };
        self.stamp = (line.timestamp.clone(), count);
        let name = format!("{}/{}#{count}", self.thread, plain_id(&line.timestamp));
        let at = self.times.next(clock::parse(&line.timestamp));
        Header { turn: self.turn.clone(), line: Some(name), ..Header::new(kind, speaker, at) }
    }

    fn call_header(&mut self, line: &Line, id: &str) -> Header {
        let header = self.header(line, EventKind::Tool);
        let id = if id.is_empty() {
            header.line.clone()
        } else {
            Some(global_id(self.read.session.as_deref().unwrap_or_default(), id))
        };
        Header { line: id.clone(), call: id, ..header }
    }

    fn emit(&mut self, header: Header, contents: Vec<Content>, folder: &str) {
        let on_branch = contents.into_iter().map(|content| content.with(Key::Branch, &self.branch)).collect();
        self.read.ready.extend(sightings::of(header, on_branch, folder));
    }

    fn say(&mut self, line: &Line, kind: EventKind, content: Content) {
        let header = self.header(line, kind);
        self.emit(header, vec![content], &self.folder.clone());
    }

    fn begin_turn(&mut self, id: Option<&str>) {
        self.finish();
        // Such ids begin with their time.
        let is_older = |id: &str| id.as_bytes().get(14) == Some(&b'7') && id < self.thread.as_str();
        self.is_copied = self.is_fork && id.is_some_and(is_older);
        (self.turn, self.has_prompt, self.read.turn_start) = (id.map(plain_id), false, self.read.position);
    }

    /// Some versions write a message both as an event and as an item.
    fn is_new(&mut self, text: &str, is_item: bool) -> bool {
        let last = std::mem::replace(&mut self.last_said, (text.into(), is_item));
        !self.is_subagent && (last.0 != text || last.1 == is_item)
    }

    fn take_prompt(&mut self, line: &Line, message: &str, is_item: bool) {
        let Some(text) = typed(message).filter(|text| self.is_new(text, is_item)) else { return };
        if self.turn.is_none() {
            self.begin_turn(None);
        }
        let kind = if std::mem::replace(&mut self.has_prompt, true) { EventKind::Queued } else { EventKind::Prompt };
        self.say(line, kind, Content::of(text).with(Key::Origin, self.origin.map_or("", Origin::word)));
    }

    fn take_reply(&mut self, line: &Line, message: &str, is_item: bool) {
        if let Some(text) = replied(message).filter(|text| self.is_new(text, is_item)) {
            self.say(line, EventKind::Reply, Content::of(text));
        }
    }

    fn take_call(&mut self, line: &Line) {
        let call = &line.payload;
        let arguments = serde_json::from_str(string(call, "arguments")).unwrap_or_default();
        let input = [&call["input"], &call["action"]].into_iter().find(|it| !it.is_null()).unwrap_or(&arguments);
        let tool = match (call["name"].as_str().unwrap_or("local_shell"), string(call, "namespace")) {
            // A script that makes calls, each of which has its own item.
            ("exec" | "wait", _) => return,
            (name, server) if server.starts_with("mcp__") => format!("{}__{name}", server.trim_end_matches('_')),
            (name, _) => name.into(),
        };
        let folder = edits::within(&self.folder, input["workdir"].as_str().unwrap_or("."));
        let (header, contents) =
            (self.call_header(line, string(call, "call_id")), calls::called(&tool, input, &folder));
        let polls = input["session_id"].as_i64().filter(|_| tool == "write_stdin");
        self.open.push(Open { header, contents, folder, output: String::new(), running_as: None, polls });
    }

    fn close(&mut self, id: &str) -> Option<Open> {
        let id = Some(global_id(self.read.session.as_deref()?, id));
        Some(self.open.remove(self.open.iter().position(|open| open.header.call == id)?))
    }

    fn take_output(&mut self, payload: &Value) {
        let Some(mut open) = self.close(string(payload, "call_id")) else { return };
        let mut answer = Answer::of(&payload["output"]);
        if let Some(number) = open.polls {
            self.emit(open.header, ended(open.contents, Outcome::Ok, ""), &open.folder);
            let asked_after = self.open.iter().position(|it| it.running_as == Some(number));
            let Some(position) = asked_after.filter(|_| answer.code.or(answer.running_as).is_some()) else { return };
            open = self.open.remove(position);
        }
        open.output += &answer.output;
        if answer.running_as.is_some() {
            return self.open.push(Open { running_as: answer.running_as, ..open });
        }
        answer.output = open.output;
        self.emit(open.header, answer.end(open.contents), &open.folder);
    }

    fn take_item(&mut self, line: &Line, item: &Value) {
        let folder = calls::folder_of(item).unwrap_or_else(|| self.folder.clone());
        match (string(item, "type"), calls::completed(item, &folder)) {
            (_, Some(contents)) => {
                let open = self.close(string(item, "id"));
                let header = open.map_or_else(|| self.call_header(line, string(item, "id")), |open| open.header);
                self.emit(header, contents, &folder);
            }
            ("UserMessage", _) => self.take_prompt(line, &text_of(item), true),
            ("AgentMessage", _) => self.take_reply(line, &text_of(item), true),
            (kind, _) => self.pass_over(kind),
        }
    }

    fn pass_over(&mut self, kind: &str) {
        let is_known = kind.ends_with("_end") || SILENT.split_whitespace().any(|silent| silent == kind);
        self.read.unknown_records += usize::from(!is_known);
    }
}

impl Format for Rollout {
    type Line = Line;

    fn take(&mut self, line: Line) {
        let payload = &line.payload;
        let kind = if ["event_msg", "response_item"].contains(&&*line.r#type) {
            string(payload, "type")
        } else {
            &line.r#type
        };
        let words = |key| own_words(string(payload, key)).map(Content::of);
        match kind {
            "session_meta" if self.read.session.is_none() => self.begin(payload),
            _ if self.read.session.is_none() => {}
            "task_started" | "turn_started" => self.begin_turn(payload["turn_id"].as_str()),
            _ if self.is_copied => {}
            "session_meta" => {}
            "turn_context" => self.folder = payload["cwd"].as_str().unwrap_or(&self.folder).into(),
            "user_message" => self.take_prompt(&line, string(payload, "message"), false),
            "agent_message" => self.take_reply(&line, string(payload, "message"), false),
            "item_completed" => self.take_item(&line, &payload["item"]),
            "function_call" | "custom_tool_call" | "local_shell_call" => self.take_call(&line),
            "function_call_output" | "custom_tool_call_output" => self.take_output(payload),
            "web_search_call" => {
                let header = self.call_header(&line, string(payload, "id"));
                self.emit(header, ended(calls::called("web_search", &payload["action"], ""), Outcome::Ok, ""), "");
            }
            "task_complete" | "turn_complete" => {
                // Only a subagent's last words are kept, as its report.
                let report = words("last_agent_message").filter(|_| self.is_subagent);
                report.into_iter().for_each(|report| self.say(&line, EventKind::Reply, report));
            }
            "turn_aborted" | "compacted" | "thread_name_updated" if self.is_subagent => {}
            "turn_aborted" => self.say(&line, EventKind::Interrupt, Content::default()),
            "compacted" => words("message").into_iter().for_each(|it| self.say(&line, EventKind::Compaction, it)),
            "thread_name_updated" => {
                words("thread_name").into_iter().for_each(|it| self.say(&line, EventKind::Title, it))
            }
            _ => self.pass_over(kind),
        }
    }

    fn finish(&mut self) {
        for Open { header, contents, folder, output, .. } in std::mem::take(&mut self.open) {
            self.emit(header, ended(contents, Outcome::Unfinished, &output), &folder);
        }
    }

    fn progress(&mut self) -> &mut Progress {
        &mut self.read
    }
}
