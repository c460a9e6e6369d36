//! Recognises Daybook in a session, so that it never remembers itself.

use crate::model::event::Content;

/// The tag around all recalled text.
pub const FENCE: &str = "daybook-memory";

/// Whether the model's shell finds `daybook`. SessionStart puts it on a POSIX shell's PATH, but cannot reach PowerShell.
pub fn is_on_shells_path() -> bool {
    !cfg!(windows) || which::which("daybook").is_ok()
}

pub fn is_own_command(prompt: &str) -> bool {
    prompt.starts_with("/daybook:")
}

/// The text of `/daybook:remember`, and whether it is for all projects.
pub fn note_in(prompt: &str) -> Option<(&str, bool)> {
    let text = prompt.strip_prefix("/daybook:remember")?.strip_prefix(char::is_whitespace)?.trim();
    Some(text.strip_prefix("--all-projects").map_or((text, false), |text| (text.trim(), true)))
}

fn runs_daybook(command: &str) -> bool {
    command.split(['\n', ';', '&', '|', '(', '`']).any(|step| {
        let is_prefix = |word: &&str| {
            word.contains('=') || ["env", "command", "exec", "time", "do", "then", "xargs"].contains(word)
        };
        let step = step.trim_start();
        let quoted = step.strip_prefix(['"', '\'']).and_then(|rest| rest.split(['"', '\'']).next());
        let program = quoted.or_else(|| step.split_whitespace().find(|word| !is_prefix(word))).unwrap_or_default();
        matches!(program.rsplit(['/', '\\']).next(), Some("daybook" | "daybook.exe"))
    })
}

pub fn is_own_call(call: &Content) -> bool {
    let tool = call.field("tool");
    tool.starts_with("mcp__plugin_daybook_")
        || tool.starts_with("mcp__daybook__")
        || matches!(tool, "Skill" | "SlashCommand" | "ToolSearch") && call.field("input").contains("daybook")
        || runs_daybook(call.field("command"))
}
