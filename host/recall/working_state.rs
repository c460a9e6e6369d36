//! What a session needs to go on after a compaction, from its own events.

use super::fence;
use crate::base::text::{clip, one_line, tokens};
use crate::model::event::EventKind;
use crate::model::memory::{Kind, Record, Status};
use crate::store::{Event, Filter, Store};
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
pub fn tell(store: &Store, checker: &mut Checker, session: &str) -> Result<Option<String>> {
    let Some(known) = store.session(session)? else { return Ok(None) };
    let outline = store.outline(known.id)?;
    let events = store.events_between(
        known.id,
        outline.get(outline.len().saturating_sub(1500)).map_or(0, |slot| slot.at),
        i64::MAX,
    )?;
    let first = store.first_prompt(known.id)?;
    let is_later_request = |event: &&Event| {
        matches!(event.header.kind, EventKind::Prompt | EventKind::Queued)
            && first.as_ref().is_none_or(|first| first.id != event.id)
    };
    let asked = events
        .iter()
        .filter(is_later_request)
        .map(|event| event.content.text.clone())
        .filter(|text| text.len() >= TELLING);
    let mut rows = store.observations_of(session, 60)?;
    rows.reverse();
    checker.check_all(&mut rows)?;
    let titles = |is_wanted: fn(Kind, Status) -> bool| {
        rows.iter()
            .filter(move |row| is_wanted(row.kind, row.status))
            .map(|row| format!("#{} {}", row.id, row.status.qualify(&row.title)))
    };
    // The last run of each command says whether it works.
    let mut runs = IndexMap::new();
    for call in events.iter().map(|event| &event.content).filter(|call| !call.field("command").is_empty()) {
        runs.shift_remove(call.field("command"));
        runs.insert(call.field("command"), call);
    }
    let ran = |outcome: &'static str| runs.iter().filter(move |(_, call)| call.field("outcome") == outcome);
    let failed = ran("error").map(|(command, call)| {
        format!(
            "`{}` failed: {}",
            clip(command, 60),
            call.text.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default()
        )
    });
    let summary =
        store.newest(&Filter { session: Some(session.into()), ..Filter::of(None, Record::Summary) }, 1)?.pop();
    let details = summary
        .map(|row| store.memory(row.id))
        .transpose()?
        .flatten()
        .map(|stored| stored.memory.details)
        .unwrap_or_default();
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
