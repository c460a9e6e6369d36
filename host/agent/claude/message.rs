//! Tells the user's own words from everything else that arrives as a prompt.

use crate::domain::event::{EventKind, Speaker};

/// Blocks that the client or a memory tool adds to what the user or a tool wrote.
const ADDED_BLOCKS: [&str; 7] = [
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "local-command-caveat",
    "claude-mem-context",
    crate::agent::own::FENCE,
];

/// Removes each whole block. A tag that is never closed is just text.
pub fn without_added_blocks(text: &str) -> String {
    let mut text = text.to_owned();
    if !text.contains("</") {
        return text;
    }
    for tag in ADDED_BLOCKS {
        let (open, close) = (format!("<{tag}"), format!("</{tag}>"));
        let mut kept = String::new();
        let mut rest = text.as_str();
        while let Some((before, (_, after))) =
            rest.split_once(&open).and_then(|(before, block)| Some((before, block.split_once(&close)?)))
        {
            kept.push_str(before);
            rest = after;
        }
        if rest.len() < text.len() {
            text = kept + rest;
        }
    }
    text
}

pub fn inner<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>")).map_or(rest, |(inside, _)| inside).trim())
}

pub struct Message {
    pub kind: EventKind,
    pub speaker: Speaker,
    pub text: String,
}

/// `None` for text that holds nothing to keep.
pub fn read(raw: &str) -> Option<Message> {
    let cleaned = without_added_blocks(raw);
    let text = cleaned.trim();
    let starts = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let (kind, speaker, text) = match () {
        _ if text.is_empty() || starts(&["<local-command-", "<system-reminder", "<ide_", "<bash-"]) => return None,
        _ if starts(&["<command-"]) => {
            let command =
                format!("{} {}", inner(text, "command-name")?, inner(text, "command-args").unwrap_or_default());
            (EventKind::Command, Speaker::User, command.trim_end().to_owned())
        }
        _ if starts(&["<task-notification"]) => {
            (EventKind::Notice, Speaker::Tool, inner(text, "summary").unwrap_or_default().into())
        }
        _ if starts(&["<teammate-message"]) => (EventKind::Notice, Speaker::Teammate, text.into()),
        _ if starts(&["[Request interrupted by user"]) => (EventKind::Interrupt, Speaker::User, String::new()),
        _ => (EventKind::Prompt, Speaker::User, text.into()),
    };
    Some(Message { kind, speaker, text })
}

/// Hooks get slash commands as they were typed.
pub fn looks_like_command(text: &str) -> bool {
    let name = text.split_whitespace().next().and_then(|word| word.strip_prefix('/')).unwrap_or_default();
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | ':'))
}
