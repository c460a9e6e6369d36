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
