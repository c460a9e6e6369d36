//! The parts of a message, which are the same in the database and from the plugin.

use crate::agent::added::own_words;
use crate::agent::edits::{self, FileEdit, within};
use crate::agent::json::{flatten, string};
use crate::agent::sightings::{begun, ended, exited, other, planned};
use crate::domain::call::{Action, Outcome};
use crate::domain::content::{Content, Key};
use serde_json::Value;

/// What a person or the model wrote. The harness marks its own text.
pub fn written(part: &Value) -> Option<&str> {
    let is_own = part["type"] == "text" && part["synthetic"] != true && part["ignored"] != true;
    part["text"].as_str().filter(|_| is_own)
}

/// `opencode run` puts quotes around an argument that has a space, and escapes those within.
pub fn typed(parts: &[Value]) -> Option<String> {
    let text = own_words(&parts.iter().filter_map(written).collect::<Vec<_>>().join("\n"))?;
    let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let is_one_argument = |inside: &&str| inside.contains(' ') && !inside.replace("\\\"", "").contains('"');
    Some(inside.filter(is_one_argument).map_or(text.clone(), |inside| inside.replace("\\\"", "\"")))
}

fn called(tool: &str, state: &Value, folder: &str) -> Vec<Content> {
    let (input, path) = (&state["input"], string(&state["input"], "filePath"));
    vec![match tool {
        "bash" => begun(tool, Action::Ran { command: string(input, "command") }, "", string(input, "description")),
        "read" => begun(tool, Action::Read, &within(folder, path), ""),
        "edit" | "multiedit" => {
            let given = || FileEdit::replacing(path, string(input, "oldString"), string(input, "newString"));
            let diff = state["metadata"]["filediff"]["patch"].as_str();
            diff.map_or_else(given, |diff| FileEdit::of_diff(path, diff)).to_content(tool, folder)
        }
        "write" => FileEdit::writing(path, string(input, "content")).to_content(tool, folder),
        "apply_patch" | "patch" if string(input, "patchText").contains(" File: ") => {
            return edits::of_patch(string(input, "patchText")).iter().map(|it| it.to_content(tool, folder)).collect();
        }
        "todowrite" => planned(tool, &input["todos"], "content"),
        "grep" | "glob" | "list" | "websearch" | "codesearch" => {
            begun(tool, Action::Searched { input: &flatten(input) }, "", "")
        }
        "question" => begun(tool, Action::Asked { input: &flatten(input) }, "", ""),
        "task" => begun(tool, Action::Delegated { input: &flatten(input) }, "", string(input, "description")),
        _ => other(tool, input),
    }]
}

/// One content, or one for each file of a patch, and the folder that it ran in.
pub fn call(part: &Value, folder: &str) -> (Vec<Content>, String) {
    let (state, details) = (&part["state"], &part["state"]["metadata"]);
    let calls = called(string(part, "tool"), state, folder);
    let is_command = calls.iter().any(|call| call.has(Key::Command));
    let (output, error) =
        (details["display"]["text"].as_str().unwrap_or(string(state, "output")), string(state, "error"));
    let is_refused = ["The user rejected", "The user has specified a rule", "Tool execution aborted"]
        .iter()
        .any(|it| error.contains(it));
    let calls = match (string(state, "status"), details["exit"].as_i64()) {
        ("completed", Some(code)) if is_command => exited(calls, code, output),
        ("completed", _) => ended(calls, if is_command { Outcome::Unknown } else { Outcome::Ok }, output),
        ("error", _) => ended(calls, if is_refused { Outcome::Refused } else { Outcome::Error }, error),
        _ => calls,
    };
    (calls, within(folder, state["input"]["workdir"].as_str().filter(|_| is_command).unwrap_or(".")))
}
