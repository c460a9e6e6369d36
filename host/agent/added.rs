//! Blocks that an agent or a memory tool adds to what the user or a tool wrote.

const ADDED_BLOCKS: [&str; 9] = [
    "hook_context",
    "session_context",
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "local-command-caveat",
    "claude-mem-context",
    super::own::FENCE,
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

/// What is left of a message, if anything.
pub fn own_words(text: &str) -> Option<String> {
    Some(without_added_blocks(text).trim().to_owned()).filter(|text| !text.is_empty())
}
