//! The adapter for the tool names of WIT 1.0.0 and of format 1, which told an action by the name alone.

worded! {
    ActionKind {
        Ran = "ran",
        Edited = "edited",
        Read = "read",
        Searched = "searched",
        Planned = "planned",
        Asked = "asked",
        Delegated = "delegated",
        Other = "other",
    }
}

/// The first name of each is the usual one.
const NAMES: [(ActionKind, &[&str]); 7] = [
    (ActionKind::Ran, &["Bash", "PowerShell"]),
    (ActionKind::Edited, &["Edit", "MultiEdit", "Write", "NotebookEdit"]),
    (ActionKind::Read, &["Read"]),
    (ActionKind::Searched, &["Grep", "Glob", "WebSearch"]),
    (ActionKind::Planned, &["TodoWrite", "TaskCreate", "TaskUpdate"]),
    (ActionKind::Asked, &["AskUserQuestion"]),
    (ActionKind::Delegated, &["Agent", "Task"]),
];

pub fn kind_of(tool: &str) -> ActionKind {
    NAMES.iter().find(|(_, names)| names.contains(&tool)).map_or(ActionKind::Other, |&(kind, _)| kind)
}

/// The name from which a reader that knows only these can tell the action.
pub fn known_name(tool: &str, kind: ActionKind) -> &str {
    let usual = NAMES.iter().find(|(known, names)| *known == kind && !names.contains(&tool));
    usual.map_or(tool, |(_, names)| names[0])
}

/// It gives a whole file or task list, and not a change to one.
pub fn replaces_whole(tool: &str) -> bool {
    matches!(tool, "Write" | "TodoWrite")
}

/// As `known_name`, for a call that gave a whole file.
pub const WRITING: &str = "Write";

/// The names that the same tool has among these, or would have as a tool of an MCP server.
/// A user who lists those means every agent's.
pub fn equivalents(tool: &str, kind: ActionKind) -> Vec<String> {
    if tool.starts_with("mcp__") || !tool.starts_with(char::is_lowercase) {
        return Vec::new();
    }
    let squeezed = tool.replace('_', "");
    let is_spelt_in = |name: &&str| squeezed.contains(&name.to_lowercase());
    let mut names: Vec<&str> =
        NAMES.iter().filter(|(of, _)| *of == kind).flat_map(|(_, names)| *names).copied().collect();
    if matches!(kind, ActionKind::Searched | ActionKind::Other) {
        names = names.into_iter().chain(["WebFetch", "Skill"]).filter(is_spelt_in).collect();
    }
    // Any of its underscores may be the one after the server's name.
    let unprefixed = Some(tool.trim_start_matches("mcp_")).filter(|_| kind == ActionKind::Other).unwrap_or_default();
    let served =
        unprefixed.match_indices('_').map(|(at, _)| format!("mcp__{}__{}", &unprefixed[..at], &unprefixed[at + 1..]));
    names.into_iter().map(String::from).chain(served).collect()
}
