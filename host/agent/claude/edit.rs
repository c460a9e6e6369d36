//! The evidence of an edit, from the best that is known of it.

use crate::agent::edits::between;
use crate::agent::json::string;
use crate::domain::content::{Content, Key};
use crate::evidence::{Change, read_source};
use serde_json::Value;

/// From the tool's input alone.
pub fn of_input(edits: &[Value]) -> Change {
    let change = |edit: &Value| match edit["content"].as_str() {
        Some(content) => between("", content),
        None => Change::of_fragment(string(edit, "old_string"), string(edit, "new_string")),
    };
    edits.iter().map(change).fold(Change::default(), Change::then)
}

/// From the patch in the tool's result. False if there is none.
pub fn note_result(call: &mut Content, response: &Value) -> bool {
    let Some(hunks) = response["structuredPatch"].as_array().filter(|hunks| !hunks.is_empty()) else { return false };
    let side = |hunk: &Value, without: char| -> Vec<String> {
        let lines = hunk["lines"].as_array().into_iter().flatten().filter_map(Value::as_str);
        lines
            .filter(|line| !line.starts_with([without, '\\']))
            .map(|line| line.get(1..).unwrap_or_default().into())
            .collect()
    };
    let change =
        match response["originalFile"].as_str().filter(|original| !original.is_empty() && original.len() <= 1 << 20) {
            Some(original) => {
                let mut lines: Vec<String> = original.lines().map(String::from).collect();
                for hunk in hunks.iter().rev() {
                    let start = (hunk["oldStart"].as_u64().unwrap_or(1) as usize).saturating_sub(1).min(lines.len());
                    lines.splice(start..lines.len().min(start + side(hunk, '+').len()), side(hunk, '-'));
                }
                between(original, &lines.join("\n"))
            }
            None => hunks
                .iter()
                .map(|hunk| Change::of_fragment(&side(hunk, '+').join("\n"), &side(hunk, '-').join("\n")))
                .fold(Change::default(), Change::then),
        };
    call.set(Key::Lines, change);
    if call.get(Key::Tool) == "Write" {
        // All of it, since a removed line alone may have lost what marks it as private or secret.
        call.set(Key::Old, string(response, "originalFile"));
    }
    true
}

/// From the file itself, just after an edit of it.
pub fn note_file(call: &mut Content) {
    let (old, new) = (call.get(Key::Old), call.get(Key::New));
    let source =
        (call.get(Key::Tool) == "Edit" && !new.is_empty()).then(|| read_source(call.get(Key::Path).as_ref())).flatten();
    let after = String::from_utf8_lossy(source.as_deref().unwrap_or_default());
    if !after.is_empty() && after.matches(new).count() == 1 {
        let change = between(&after.replacen(new, old, 1), &after);
        call.set(Key::Lines, change);
    }
}
