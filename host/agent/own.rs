//! Recognises Daybook in a session, so that it never remembers itself.

use crate::domain::call::Call;
use crate::shell;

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

pub fn is_own_call(call: &Call) -> bool {
    let runs_daybook = || shell::read(call.command()).iter().any(|command| command.program() == "daybook");
    super::ALL.iter().any(|agent| agent.is_call_to_daybook(call))
        || call.command().contains("daybook") && runs_daybook()
}
