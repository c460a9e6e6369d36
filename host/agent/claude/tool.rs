//! Reduces a tool call to the same fields, whether a hook or a transcript saw it.

use crate::agent::added::without_added_blocks;
use crate::agent::json::{flatten, string};
use crate::base::text::one_line;
use crate::domain::call::{Action, Call, Outcome};
use crate::domain::content::{Content, Key};
use crate::domain::tool_names::{ActionKind, kind_of};
use serde_json::Value;

fn tasks(tool: &str, input: &Value) -> String {
    let task =
        |id: &str, status: &str, subject: &str| format!("{id}\t{status}\t{}", subject.replace(['\n', '\t'], " "));
    match tool {
        "TaskCreate" => task("", "pending", string(input, "subject")),
        "TaskUpdate" => task(string(input, "taskId"), string(input, "status"), ""),
        _ => {
            let todos = input["todos"].as_array().into_iter().flatten().enumerate();
            let lines = todos.map(|(id, todo)| task(&id.to_string(), string(todo, "status"), string(todo, "content")));
            lines.collect::<Vec<_>>().join("\n")
        }
    }
}

/// A call whose result is not known yet.
pub fn call(tool: &str, input: &Value) -> Content {
    let path = input["file_path"].as_str().unwrap_or(string(input, "notebook_path"));
    let plain = |action: Action, lines| Call { path, ..Call::begun(tool, action) }.to_content(lines);
    let described = |action: Action| {
        Call { path, description: string(input, "description"), ..Call::begun(tool, action) }.to_content(String::new())
    };
    match kind_of(tool) {
        ActionKind::Ran => described(Action::Ran { command: string(input, "command") }),
        ActionKind::Edited => {
            let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
            let joined = |keys: &[&str]| {
                let texts = edits.iter().flat_map(|edit| keys.iter().filter_map(|key| edit[key].as_str()));
                texts.collect::<Vec<_>>().join("\n")
            };
            let (old, new) = (joined(&["old_string"]), joined(&["new_string", "content", "new_source"]));
            plain(Action::Edited { old: &old, new: &new }, super::edit::of_input(edits).into())
        }
        ActionKind::Read => plain(Action::Read, String::new()),
        ActionKind::Planned => plain(Action::Planned { tasks: &tasks(tool, input) }, String::new()),
        ActionKind::Searched => described(Action::Searched { input: &flatten(input) }),
        ActionKind::Asked => described(Action::Asked { input: &flatten(input) }),
        ActionKind::Delegated => described(Action::Delegated { input: &flatten(input) }),
        ActionKind::Other => described(Action::Other { input: &flatten(input) }),
    }
}

pub fn edits_file(tool: &str) -> bool {
    kind_of(tool) == ActionKind::Edited
}

/// `response` is the tool's structured result where there is one, or else what the model was shown.
pub fn succeed(call: &mut Content, response: &Value) {
    call.set_outcome(Outcome::Ok);
    if let Some(id) = response["task"]["id"].as_str().filter(|_| call.get(Key::Tool) == "TaskCreate") {
        call.set(Key::Todos, format!("{id}{}", call.get(Key::Todos)));
    }
    let answers = response["answers"].as_object().filter(|_| kind_of(call.get(Key::Tool)) == ActionKind::Asked);
    let line =
        |(question, answer): (&String, &Value)| format!("{}\t{}", one_line(question), one_line(&flatten(answer)));
    call.set(Key::Answers, answers.into_iter().flatten().map(line).collect::<Vec<_>>().join("\n"));
    let output = match () {
        _ if edits_file(call.get(Key::Tool)) || call.has(Key::Todos) || response["isImage"] == true => String::new(),
        _ if response["stdout"].is_string() => {
            format!("{}\n{}", string(response, "stdout"), string(response, "stderr"))
        }
        _ if response["file"].is_object() => string(&response["file"], "content").into(),
        _ if response["content"].is_array() || response["content"].is_string() => flatten(&response["content"]),
        _ => flatten(response),
    };
    call.text = without_added_blocks(output.trim_end());
}

pub fn fail(call: &mut Content, error: &str, refused: bool) {
    let refused = refused
        || ["The user doesn't want to proceed", "Permission for this tool use was denied"]
            .iter()
            .any(|it| error.starts_with(it));
    call.set_outcome(if refused { Outcome::Refused } else { Outcome::Error });
    call.text = without_added_blocks(error);
}
