//! The routes for what only Daybook has. The viewer is built on these.

use super::call::Call;
use crate::base::clock::{self, DAY};
use crate::base::home::read_optional;
use crate::base::text::{clip, one_line, tokens};
use crate::brief::record::{self, Whole};
use crate::catalog::Catalog;
use crate::control::notes::Note;
use crate::control::{amend, forget};
use crate::domain::content::Key;
use crate::domain::event::Speaker;
use crate::files::Output;
use crate::project::Place;
use crate::search::criteria;
use crate::setup::status::Status;
use crate::store::Event;
use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

const CHART_DAYS: i64 = 90;
const MOST_EVENTS: usize = 300;

pub fn records(call: &mut Call) -> Result<Value> {
    let request = call.request()?;
    let hits = call.search(&request)?;
    let mut rows = Vec::new();
    for hit in &hits {
        let details = record::find(&call.store, hit.row.id)?.memory.details;
        let (mut row, snippet) = (json!(hit.row), &hit.snippet);
        // In pieces, every second of which matches, so that a page needs no markup from here.
        let cuts: Vec<usize> = [0]
            .into_iter()
            .chain(snippet.matches.iter().flat_map(|found| [found.start, found.end]))
            .chain([snippet.text.len()])
            .collect();
        let pieces = cuts.windows(2).map(|cut| snippet.text[cut[0]..cut[1]].to_owned()).collect();
        let opening = Some(clip(&one_line(&details.narrative), 220))
            .filter(|text| text.trim_end_matches('.') != hit.row.title)
            .unwrap_or_default();
        row["snippet"] = json!(if snippet.text.is_empty() { vec![opening] } else { pieces });
        row["files"] = json!(details.files[..details.files.len().min(4)]);
        rows.push(row);
    }
    Ok(rows.into())
}

fn shown(Event { header, content, .. }: &Event) -> Value {
    let shown = (**content).clone().with(Key::Lines, "").with(Key::Archive, "");
    let fields: Map<String, Value> =
        shown.named_fields().iter().map(|(key, value)| (key.clone(), json!(value))).collect();
    json!({ "kind": header.kind, "speaker": header.speaker, "at": clock::iso(header.at), "text": content.text, "fields": fields })
}

pub fn record(call: &mut Call) -> Result<Value> {
    let stored = call.record()?;
    let (events, mut neighbours) =
        (call.store.events().by_id(&stored.memory.events)?, call.store.memories().around(&stored.row, 4, 4)?);
    let mut checker = call.checker();
    checker.check_all(&mut neighbours)?;
    let mut whole = json!(Whole::load(&call.store, &mut checker, stored, false)?);
    let ends = events
        .iter()
        .enumerate()
        .filter(|&(position, _)| position < MOST_EVENTS / 2 || position + MOST_EVENTS / 2 >= events.len());
    whole["events"] = ends.map(|(_, event)| shown(event)).collect();
    (whole["events_left_out"], whole["neighbours"]) =
        (events.len().saturating_sub(MOST_EVENTS).into(), json!(neighbours));
    Ok(whole)
}

pub fn forget(call: &mut Call) -> Result<Value> {
    let id = call.id()?;
    forget::record(&call.app.home, &call.settings, &call.store, id)?;
    Ok(json!({ "success": true, "id": id }))
}

pub fn pin(call: &mut Call) -> Result<Value> {
    let (target, is_pinned) = (call.record()?, call.arguments.text("pinned").as_deref() != Some("false"));
    amend::pin(&call.app.home, &call.settings, &call.store, &target, is_pinned)?;
    Ok(json!({ "success": true, "id": target.row.id }))
}

pub fn correct(call: &mut Call) -> Result<Value> {
    let (target, text, title) = (call.record()?, call.arguments.text("text"), call.arguments.text("title"));
    let kind = call.arguments.text("kind").map(|word| criteria::kind(&word)).transpose()?;
    ensure!(text.is_some() || title.is_some() || kind.is_some(), "text, title or kind is required");
    let note = Note { title, kind, ..Note::new(&text.unwrap_or_default(), Speaker::User) };
    amend::correct(&call.app.home, &call.settings, &call.store, &target, note)?;
    Ok(json!({ "success": true, "id": target.row.id }))
}

pub fn sessions(call: &mut Call) -> Result<Value> {
    call.arguments.0.insert("type".into(), "sessions".into());
    let request = call.request()?;
    let mut checker = call.checker();
    call.search(&request)?
        .iter()
        .map(|hit| Ok(json!(Whole::load(&call.store, &mut checker, record::find(&call.store, hit.row.id)?, false)?)))
        .collect()
}

pub fn lessons(call: &mut Call) -> Result<Value> {
    let (project, place) = (call.request()?.filter.project, call.place()?);
    Ok(json!(crate::brief::lesson_list::of(&call.store, &mut call.checker(), project, place.as_ref())?))
}

pub fn underway(call: &mut Call) -> Result<Value> {
    let line = |found: crate::store::overview::Underway| {
        let content = &found.event.content;
        let detail = [content.get(Key::Command), content.get(Key::Path), content.get(Key::Description), &content.text]
            .into_iter()
            .find(|text| !text.is_empty());
        json!({
            "project": Place::unplaced(&found.root).name(),
            "tool": content.get(Key::Tool),
            "text": clip(&one_line(detail.unwrap_or_default()), 200),
        })
    };
    Ok(call.store.activity().underway()?.into_iter().map(line).collect())
}

/// Every day of the period that ends with the latest amount.
fn by_day(amounts: Vec<(i64, i64)>) -> Value {
    let last = amounts.iter().map(|&(at, _)| at).max().unwrap_or_else(clock::now);
    let mut days: BTreeMap<String, i64> =
        (0..CHART_DAYS).map(|back| (clock::local(last - back * DAY, "%F"), 0)).collect();
    amounts
        .into_iter()
        .for_each(|(at, amount)| _ = days.entry(clock::local(at, "%F")).and_modify(|total| *total += amount));
    days.into_iter().map(|(day, amount)| json!({ "day": day, "amount": amount })).collect()
}

pub fn activity(call: &mut Call) -> Result<Value> {
    let project = call.request()?.filter.project;
    let injected = call.store.activity().tokens_injected_since(clock::now() - CHART_DAYS * DAY)?;
    Ok(
        json!({ "observations": by_day(call.store.activity().activity(project, CHART_DAYS)?), "tokens": by_day(injected) }),
    )
}

pub fn preview(call: &mut Call) -> Result<Value> {
    let place = call.place()?.context("project is required")?;
    let context = Output::at(&call.app.home, &call.settings, &place.tree)
        .briefing(&call.store, &place, None)?
        .unwrap_or_default();
    Ok(json!({ "tokens": tokens(&context), "context": context }))
}

pub fn components(call: &mut Call) -> Result<Value> {
    Ok(json!(Catalog::open(&call.app.home, &call.settings)?.list(None)))
}

pub fn status(call: &mut Call) -> Result<Value> {
    Ok(json!(Status::of(&call.app.home, &call.settings, &call.store)?))
}

pub fn logs(call: &mut Call) -> Result<Value> {
    let (most, text) =
        (call.arguments.number("limit")?.unwrap_or(200), read_optional(&call.app.home.log())?.unwrap_or_default());
    let lines: Vec<&str> = text.lines().skip(text.lines().count().saturating_sub(most)).collect();
    Ok(json!({ "logs": lines.join("\n"), "returnedLines": lines.len() }))
}
