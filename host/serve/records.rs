//! The routes for records: lists, one in full, and the user's changes to it.

use super::call::Call;
use crate::base::clock;
use crate::base::text::{clip, one_line};
use crate::brief::lesson_list::Listed;
use crate::brief::record::{self, Whole};
use crate::control::notes::Note;
use crate::control::{Outdated, amend, forget};
use crate::domain::content::Key;
use crate::domain::event::Speaker;
use crate::domain::memory::Record;
use crate::project::Place;
use crate::search::criteria;
use crate::store::{Event, Row};
use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

const MOST_EVENTS: usize = 300;

pub fn list(call: &mut Call) -> Result<Value> {
    let mut request = call.request()?;
    request.filter.session = call.arguments.text("session");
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

pub fn one(call: &mut Call) -> Result<Value> {
    let stored = call.record()?;
    let (events, mut neighbours) =
        (call.store.events().by_id(&stored.memory.events)?, call.store.memories().around(&stored.row, 4, 4)?);
    let mut checker = call.checker();
    checker.check_all(&mut neighbours)?;
    let row = stored.row.clone();
    let mut whole = json!(Whole::load(&call.store, &mut checker, stored, false)?);
    if let Some(learned) = call.store.lessons().get(row.id)? {
        let sources = call.store.lessons().sources(&learned.lesson)?.into_iter();
        whole["sources"] = json!(sources.map(|id| call.store.memories().row(id)).collect::<Result<Vec<_>>>()?);
        whole["lesson"] = json!(Listed::of(&call.store, &mut checker, learned, call.place_of(&row)?.as_ref())?);
    }
    if row.record == Record::Summary {
        super::sessions::Describer::new(call).describe(&row, &mut whole)?;
    }
    let ends = events
        .iter()
        .enumerate()
        .filter(|&(position, _)| position < MOST_EVENTS / 2 || position + MOST_EVENTS / 2 >= events.len());
    whole["events"] = ends.map(|(_, event)| shown(event)).collect();
    (whole["events_left_out"], whole["neighbours"]) =
        (events.len().saturating_sub(MOST_EVENTS).into(), json!(neighbours));
    Ok(whole)
}

pub fn forget_plan(call: &mut Call) -> Result<Value> {
    let target = forget::Target::Records(vec![call.id()?]);
    let plan = forget::plan(&call.app.home, &call.settings, &call.store, &target)?;
    let files: Vec<_> = plan.files.iter().map(|change| change.file.to_string_lossy()).collect();
    let (erased, revised): (Vec<&Row>, Vec<&Row>) = (plan.gone(), plan.revised());
    Ok(json!({ "events": plan.events(), "erased": erased, "revised": revised, "files": files }))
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
    for (name, now) in [("was_title", &target.row.title), ("was_text", &target.memory.details.narrative)] {
        let is_as_seen = call.arguments.0.get(name).is_none_or(|seen| seen == now);
        ensure!(is_as_seen, Outdated(format!("#{} was changed meanwhile, so this was not saved", target.row.id)));
    }
    let kind = call.arguments.text("kind").map(|word| criteria::kind(&word)).transpose()?;
    ensure!(text.is_some() || title.is_some() || kind.is_some(), "text, title or kind is required");
    let note = Note { title, kind, ..Note::new(&text.unwrap_or_default(), Speaker::User) };
    amend::correct(&call.app.home, &call.settings, &call.store, &target, note)?;
    Ok(json!({ "success": true, "id": target.row.id }))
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
    let project = call.request()?.filter.project;
    Ok(call.store.activity().underway(project)?.into_iter().map(line).collect())
}

pub fn facets(call: &mut Call) -> Result<Value> {
    let project = call.request()?.filter.project;
    Ok(json!(call.store.activity().facets(project)?))
}
