//! Gemini CLI's tool calls, which have the same fields in a hook and in a chat.

use crate::agent::added::without_added_blocks;
use crate::agent::edits::{FileEdit, within};
use crate::agent::json::{flatten, string};
use crate::agent::sightings::{begun, ended, exited, other, planned};
use crate::domain::call::{Action, Outcome};
use crate::domain::content::{Content, Key};
use serde_json::Value;

/// The lines that may follow a command's output.
const TRAILERS: [&str; 6] =
    ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)", "Stderr: (empty)"];

/// `shown` is what the user saw of the result, which for an edit has both whole files.
pub fn called(tool: &str, input: &Value, shown: &Value, folder: &str) -> Content {
    let path = input["file_path"].as_str().unwrap_or(string(input, "absolute_path"));
    let edited = |edit: FileEdit| match shown["newContent"].as_str() {
        Some(after) => edit.with_texts(string(shown, "originalContent"), after).to_content(tool, folder),
        None => edit.to_content(tool, folder),
    };
    match tool {
        "run_shell_command" => {
            begun(tool, Action::Ran { command: string(input, "command") }, "", string(input, "description"))
        }
        "read_file" => begun(tool, Action::Read, &within(folder, path), ""),
        "replace" => edited(FileEdit::replacing(path, string(input, "old_string"), string(input, "new_string"))),
        "write_file" => edited(FileEdit::writing(path, string(input, "content"))),
        "write_todos" => planned(tool, &input["todos"], "description"),
        "grep_search" | "search_file_content" | "glob" | "list_directory" | "google_web_search" => {
            begun(tool, Action::Searched { input: &flatten(input) }, "", "")
        }
        "ask_user" => begun(tool, Action::Asked { input: &flatten(input) }, "", ""),
        "invoke_agent" | "delegate_to_agent" => begun(tool, Action::Delegated { input: &flatten(input) }, "", ""),
        _ => other(tool, input),
    }
}

/// Where a command ran.
pub fn folder_of(input: &Value, tool: &str, folder: &str) -> String {
    let below = input["dir_path"].as_str().filter(|_| tool == "run_shell_command" && !folder.is_empty());
    below.map_or(folder.into(), |below| within(folder, below))
}

/// The text of a string, a part or a list of parts.
pub fn text_of(content: &Value) -> String {
    let parts = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    let spoken = parts.iter().filter(|part| part["thought"] != true);
    spoken.filter_map(|part| part.as_str().or(part["text"].as_str())).collect()
}

/// For a call that the client takes for a success. Only the end of a command's output says that it failed.
pub fn answered(call: Content, answer: &str) -> Vec<Content> {
    let answer = without_added_blocks(answer);
    let inside =
        answer.trim().strip_prefix("<untrusted_context>\n").and_then(|it| it.strip_suffix("</untrusted_context>"));
    let mut output = inside.unwrap_or(&answer).trim_end();
    if !call.has(Key::Command) {
        return ended(vec![call], Outcome::Ok, output);
    }
    let (mut code, mut was_killed) = (0, false);
    while let Some((before, last)) =
        output.rsplit_once('\n').filter(|(_, last)| TRAILERS.iter().any(|it| last.starts_with(it)))
    {
        code = last.strip_prefix("Exit Code: ").and_then(|code| code.parse().ok()).unwrap_or(code);
        was_killed |= last.strip_prefix("Signal: ").is_some_and(|signal| !["(none)", "0"].contains(&signal));
        output = before;
    }
    let older = || Some(output.split_once("\nOutput: ").filter(|_| output.starts_with("Command: "))?.1);
    match output.strip_prefix("Output: ").or_else(older) {
        Some(printed) if was_killed => ended(vec![call], Outcome::Error, printed),
        Some(printed) => exited(vec![call], code, printed.strip_prefix("(empty)").unwrap_or(printed)),
        // It was cancelled, or goes on in the background.
        None if code == 0 => ended(vec![call], Outcome::Unknown, output),
        None => exited(vec![call], code, output),
    }
}
