//! Codex's tool calls: as the model made them, and as the items that record how they ended.

use crate::agent::edits::{self, FileEdit};
use crate::agent::json::{flatten, string};
use crate::agent::sightings::{begun, ended, exited, other, planned};
use crate::domain::call::{Action, Outcome};
use crate::domain::content::Content;
use serde_json::Value;

/// What its hooks call any way of running a command.
const SHELL: &str = "Bash";
const PATCH: &str = "apply_patch";

/// The script in `bash -lc SCRIPT`, or else the words as a shell would need them.
fn command_line(command: &Value) -> String {
    let words: Vec<&str> = command.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let quoted = |word: &&str| {
        let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_./:=@,+".contains(c));
        if is_plain { word.to_string() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    match words[..] {
        [] => command.as_str().unwrap_or_default().into(),
        [_, .., "-lc" | "-c" | "-Command", script] if words.len() <= 4 => script.into(),
        _ => words.iter().map(quoted).collect::<Vec<_>>().join(" "),
    }
}

/// By path, so that a patch and its item name their parts alike.
fn edited(files: Vec<FileEdit>, folder: &str) -> Vec<Content> {
    let mut files: Vec<(String, FileEdit)> =
        files.into_iter().map(|it| (edits::within(folder, &it.path), it)).collect();
    files.sort_by(|a, b| a.0.cmp(&b.0));
    if files.is_empty() {
        return vec![other(PATCH, &Value::Null)];
    }
    files.iter().map(|(_, file)| file.to_content(PATCH, folder)).collect()
}

fn ran(command: &str, folder: &str) -> Vec<Content> {
    match command.split_once("*** Begin Patch").filter(|(before, _)| before.starts_with(PATCH)) {
        Some((_, patch)) => edited(edits::of_patch(patch), folder),
        None => vec![begun(SHELL, Action::Ran { command }, "", "")],
    }
}

/// One content, or one for each file of a patch. `input` is a patch's text, or the arguments.
pub fn called(tool: &str, input: &Value, folder: &str) -> Vec<Content> {
    let given = |keys: &[&str]| keys.iter().map(|&key| &input[key]).find(|value| !value.is_null()).unwrap_or(input);
    vec![match tool {
        SHELL | "exec_command" | "shell" | "shell_command" | "local_shell" => {
            return ran(&command_line(given(&["cmd", "command"])), folder);
        }
        PATCH => return edited(edits::of_patch(given(&["command", "input"]).as_str().unwrap_or_default()), folder),
        "update_plan" => planned(tool, &input["plan"], "step"),
        "view_image" => begun(tool, Action::Read, &edits::within(folder, string(input, "path")), ""),
        "web_search" => begun(tool, Action::Searched { input: &flatten(input) }, "", ""),
        "request_user_input" => begun(tool, Action::Asked { input: &flatten(input) }, "", ""),
        "spawn_agent" => begun(tool, Action::Delegated { input: &flatten(input) }, "", string(input, "task_name")),
        // What is typed into a running program may be its password.
        "write_stdin" => other(tool, &Value::Null),
        _ => other(tool, input),
    }]
}

/// What a tool answered, with the lines before `Output:` read.
pub struct Answer {
    pub output: String,
    pub code: Option<i64>,
    /// The command goes on, and is asked after by this number.
    pub running_as: Option<i64>,
}

impl Answer {
    pub fn of(answer: &Value) -> Self {
        let text = flatten(answer);
        let wrapped: Value =
            text.starts_with("{\"output\"").then(|| serde_json::from_str(&text).ok()).flatten().unwrap_or_default();
        if let Some(output) = wrapped["output"].as_str() {
            return Answer { output: output.into(), code: wrapped["metadata"]["exit_code"].as_i64(), running_as: None };
        }
        let has_heading =
            ["Command: ", "Chunk ID: ", "Exit code: ", "Wall time: "].iter().any(|it| text.starts_with(it));
        let timed = text.find("Wall time: ").filter(|_| has_heading);
        let Some(end) = timed.and_then(|at| Some(at + text[at..].find("\nOutput:")?)) else {
            return Answer { output: text, code: None, running_as: None };
        };
        let number =
            |label: &str| text[..end].lines().rev().take(4).find_map(|line| line.strip_prefix(label)?.parse().ok());
        Answer {
            output: text[end + "\nOutput:".len()..].trim_start_matches('\n').into(),
            code: number("Process exited with code ").or(number("Exit code: ")),
            running_as: number("Process running with session ID "),
        }
    }

    /// A command or a patch that gives no exit code never ran to its end.
    pub fn end(&self, calls: Vec<Content>) -> Vec<Content> {
        let needs_code = calls.iter().any(|call| [SHELL, PATCH].contains(&call.get(crate::domain::content::Key::Tool)));
        let is_refused = self.output.len() < 400
            && ["aborted by user", "rejected by user"].iter().any(|it| self.output.contains(it));
        match self.code {
            Some(code) => exited(calls, code, &self.output),
            None if is_refused => ended(calls, Outcome::Refused, &self.output),
            None if needs_code && !self.output.starts_with("Success.") => ended(calls, Outcome::Error, &self.output),
            None => ended(calls, Outcome::Ok, &self.output),
        }
    }
}

fn file_edit((path, change): (&String, &Value)) -> FileEdit {
    match string(change, "type") {
        "add" => FileEdit::writing(path, string(change, "content")),
        "delete" => FileEdit::deleting(path, string(change, "content")),
        _ => FileEdit::of_diff(change["move_path"].as_str().unwrap_or(path), string(change, "unified_diff")),
    }
}

/// Where an item's command ran, if it says.
pub fn folder_of(item: &Value) -> Option<String> {
    let folder = item["cwd"].as_str()?;
    let of_url = || Some(url::Url::parse(folder).ok()?.to_file_path().ok()?.to_string_lossy().into_owned());
    if folder.starts_with("file:") { of_url() } else { Some(folder.into()) }
}

/// `None` for an item that is no call.
pub fn completed(item: &Value, folder: &str) -> Option<Vec<Content>> {
    let outcome = match string(item, "status") {
        "declined" => Outcome::Refused,
        "failed" => Outcome::Error,
        _ if item["result"]["isError"] == true => Outcome::Error,
        _ => Outcome::Ok,
    };
    Some(match string(item, "type") {
        "CommandExecution" => {
            let (calls, output) = (ran(&command_line(&item["command"]), folder), string(item, "aggregated_output"));
            match item["exit_code"].as_i64().filter(|_| outcome != Outcome::Refused) {
                Some(code) => exited(calls, code, output),
                None => ended(calls, if outcome == Outcome::Ok { Outcome::Unknown } else { outcome }, output),
            }
        }
        "FileChange" => {
            let files = item["changes"].as_object().into_iter().flatten().map(file_edit).collect();
            ended(edited(files, folder), outcome, string(item, "stderr"))
        }
        "McpToolCall" => {
            let tool = format!("mcp__{}__{}", string(item, "server"), string(item, "tool"));
            let output = flatten(if item["error"].is_null() { &item["result"]["content"] } else { &item["error"] });
            ended(vec![other(&tool, &item["arguments"])], outcome, &output)
        }
        "WebSearch" => ended(called("web_search", &item["action"], folder), outcome, ""),
        _ => return None,
    })
}
