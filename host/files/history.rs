//! Writes events to `history.md`.

use super::history_format::{ASSISTANT, CALL, HEADING, USER, heading, said, short_id};
use super::{Folder, HISTORY, Output, scrubbed};
use crate::base::clock;
use crate::base::text::{clip, one_line};
use crate::domain::event::{Happening, Speaker};
use crate::domain::tool_names;
use crate::scrub::Scrubbers;
use crate::store::{Event, Store};
use anyhow::Result;

const CALL_COLUMNS: usize = 160;

fn entry(Event { header, content, .. }: &Event) -> Option<String> {
    match Happening::of(header, content) {
        Happening::Request(text) => Some(said(USER, text)),
        Happening::Reply(text) if header.speaker == Speaker::Assistant => Some(said(ASSISTANT, text)),
        Happening::Call(call) => {
            let (tool, subject) = (tool_names::known_name(call.tool, call.kind()), call.subject());
            let line = one_line(&if subject.is_empty() { tool.into() } else { format!("{tool}: {subject}") });
            Some(format!("{CALL}{}`\n", clip(&line.replace('`', "'"), CALL_COLUMNS)))
        }
        _ => None,
    }
}

/// Empty if the events have nothing to show.
pub(super) fn render(session: Option<&str>, events: &[Event]) -> String {
    let entries: String = events.iter().filter_map(entry).collect();
    match session.filter(|_| !entries.is_empty()) {
        Some(session) => format!(
            "{HEADING}{} — {}\n{entries}\n\n",
            short_id(session),
            clock::local(events[0].header.at, "%Y-%m-%d %H:%M")
        ),
        None => entries,
    }
}

pub(super) fn append(
    output: &Output,
    store: &Store,
    scrubbers: &Scrubbers,
    folder: &Folder,
    session: &str,
    events: &[Event],
) -> Result<()> {
    let end = folder.read_end(HISTORY)?.map(|(text, _)| text).unwrap_or_default();
    let continues = end.lines().rev().find_map(heading).is_some_and(|(id, _)| id == short_id(session));
    let text = render(Some(session).filter(|_| !continues), events);
    if !text.is_empty() {
        let name = if output.layout.is_recall { "Recall" } else { "Daybook" };
        let title = if end.is_empty() {
            format!("# {name} History — {}\n", one_line(output.place.name()))
        } else {
            String::new()
        };
        folder.append(
            HISTORY,
            &scrubbed(scrubbers, format!("{title}{}{}\n", if continues { "" } else { "\n\n" }, text.trim_end()))?,
        )?;
    }
    store.upkeep().mark_logged(events)
}
