//! Events as text for a model, within a budget.

use daybook_guest::field;
use daybook_guest::summarizer::Event;

/// Its start and its end, in at most about `bytes`.
fn ends(text: &str, bytes: usize) -> String {
    let text = text.trim().replace("</events", "‹/events");
    if text.len() <= bytes {
        return text;
    }
    format!(
        "{} […] {}",
        &text[..text.floor_char_boundary(bytes * 2 / 3)],
        &text[text.ceil_char_boundary(text.len() - bytes / 3)..]
    )
}

/// What was said gets many times the room of a tool call, and an error more than a success.
fn line(event: &Event, room: usize) -> String {
    let of = |key| field(&event.fields, key);
    if event.kind != "tool" && event.kind != "shell" {
        return format!("[{} says] {}\n", event.speaker, ends(&event.text, room * 8).replace("\n[", "\n ["));
    }
    let subject = ["command", "path", "description", "input"]
        .into_iter()
        .map(of)
        .find(|text| !text.is_empty())
        .unwrap_or_default();
    let result = match (of("action"), of("outcome")) {
        ("read", _) => String::new(),
        _ if !of("new").is_empty() => format!("{} => {}", ends(of("old"), room / 2), ends(of("new"), room)),
        (_, "error") => ends(&event.text, room * 2),
        _ => ends(&event.text, room / 2),
    };
    format!("[{} {}] {} {}\n", of("tool"), of("outcome"), ends(subject, room.clamp(60, 200)), result)
        .replace("\n[", "\n [")
}

/// Each piece of work under its number, from 1.
pub fn of(pieces: &[Vec<&Event>], bytes: usize) -> String {
    let share = bytes / pieces.len().max(1);
    let piece = |(index, events): (usize, &Vec<&Event>)| {
        let told = |room| events.iter().map(|event| line(event, room)).collect::<String>();
        let fitting = [600, 300, 150, 80].into_iter().map(told).find(|text| text.len() <= share);
        format!("Work {}:\n{}\n", index + 1, fitting.unwrap_or_else(|| ends(&told(80), share)))
    };
    format!("<events>\n{}</events>", pieces.iter().enumerate().map(piece).collect::<String>())
}
