//! What a session needs to go on after a compaction, from its own events.

use super::fence;
use crate::base::text::{clip, one_line, tokens};
use crate::domain::call::{Call, Outcome};
use crate::domain::event::EventKind;
use crate::domain::ids::SessionName;
use crate::domain::memory::{Kind, Status};
use crate::store::{Event, Store};
use crate::verdict::Checker;
use anyhow::Result;
use indexmap::{IndexMap, IndexSet};

/// Shorter prompts, such as "yes", say nothing alone.
const TELLING: usize = 20;

/// The latest entries that fit, in their order.
fn section(heading: &str, entries: impl IntoIterator<Item = String>, columns: usize, most_tokens: usize) -> String {
    let lines: IndexSet<String> =
        entries.into_iter().map(|entry| format!("- {}\n", clip(&one_line(&entry), columns))).collect();
    let mut spent = 0;
    let fitting = lines.iter().rev().take_while(|line| {
        spent += tokens(line);
        spent <= most_tokens
    });
    let kept: String = lines.iter().skip(lines.len() - fitting.count()).map(String::as_str).collect();
    if kept.is_empty() { kept } else { format!("{heading}:\n{kept}") }
}

/// At most about 850 tokens. `None` if nothing of the session is known.
pub fn tell(store: &Store, checker: &mut Checker, session: &SessionName) -> Result<Option<String>> {
    let Some(known) = store.sessions().named(session)? else { return Ok(None) };
    let outline = store.events().outline(known.id)?;
    let events = store.events().between(
        known.id,
        outline.get(outline.len().saturating_sub(1500)).map_or(0, |slot| slot.at),
        i64::MAX,
    )?;
    let first = store.events().first_prompt(known.id)?;
    let is_later_request = |event: &&Event| {
        matches!(event.header.kind, EventKind::Prompt | EventKind::Queued)
            && first.as_ref().is_none_or(|first| first.id != event.id)
    };
    let asked = events
        .iter()
        .filter(is_later_request)
        .map(|event| event.content.text.clone())
        .filter(|text| text.len() >= TELLING);
    let mut rows = store.memories().observations_of(session, 60)?;
    rows.reverse();
    checker.check_all(&mut rows)?;
    let titles = |is_wanted: fn(Kind, Status) -> bool| {
        rows.iter()
            .filter(move |row| is_wanted(row.kind, row.status))
            .map(|row| format!("#{} {}", row.id, row.status.qualify(&row.title)))
    };
    // The last run of each command says whether it works.
    let mut runs = IndexMap::new();
    for call in events.iter().filter_map(|event| Call::of(&event.content)).filter(|call| !call.command().is_empty()) {
        runs.shift_remove(call.command());
        runs.insert(call.command(), call);
    }
    let failed = runs.values().filter(|call| call.outcome == Outcome::Error).map(|call| {
        let last_line = call.output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        format!("`{}` failed: {last_line}", clip(call.command(), 60))
    });
    let details = store.memories().summary_of(session)?.map(|stored| stored.memory.details).unwrap_or_default();
    let summary = details.summary.unwrap_or_default();
    let sections = [
        section("The task, in the user's words", first.iter().map(|first| first.content.text.clone()), 560, 290),
        section("Later they said", asked, 240, 130),
        section(
            "Decided",
            titles(|kind, status| kind == Kind::Decision && !matches!(status, Status::Reverted | Status::Superseded)),
            130,
            90,
        ),
        section("Tried, and failed", failed.chain(titles(|_, status| status == Status::Reverted)), 150, 130),
        section("Commands that worked", summary.commands, 100, 70),
        section("Files in play", details.files, 80, 70),
        section("Still open", summary.next_steps, 140, 100),
    ];
    let state = sections.concat();
    Ok((!state.is_empty()).then(|| {
        format!(
            "This session's own working state from before the compaction, as Daybook recorded it:\n{}",
            fence(&state)
        )
    }))
}
