//! claude-mem's routes, with its parameters and its replies.

use super::call::{Call, MOST_ROWS};
use super::peer_rows::{row, table, text};
use crate::base::clock;
use crate::base::text::count;
use crate::brief::record::{self, Missing, Whole};
use crate::control::notes::{self, Note};
use crate::control::{amend, forget};
use crate::domain::event::Speaker;
use crate::domain::ids::RecordId;
use crate::domain::memory::Record;
use crate::project::Place;
use crate::search::{Hit, Order, Request};
use crate::store::{Store, Stored};
use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use serde_json::{Value, json};
use std::collections::BTreeMap;

fn rows<'a>(call: &Call, hits: impl IntoIterator<Item = &'a Hit>) -> Result<Vec<Value>> {
    let mut checker = call.checker();
    hits.into_iter().map(|hit| row(&call.store, &mut checker, hit.row.id)).collect()
}

fn in_full(call: &Call, hits: &[Hit]) -> Result<String> {
    let mut checker = call.checker();
    let whole = |hit: &Hit| {
        Ok(Whole::load(&call.store, &mut checker, record::find(&call.store, hit.row.id)?, false)?.to_text())
    };
    Ok(hits.iter().map(whole).collect::<Result<Vec<_>>>()?.join("\n\n"))
}

pub fn search(call: &mut Call) -> Result<Value> {
    let (format, request) = (call.arguments.text("format"), call.request()?);
    let hits = call.search(&request)?;
    let of = |record: Record| rows(call, hits.iter().filter(|hit| hit.row.record == record));
    let heading =
        if hits.is_empty() { "No results found.".into() } else { format!("Found {}.", count(hits.len(), "result")) };
    Ok(match format.as_deref() {
        Some("json") => json!({
            "observations": of(Record::Observation)?, "sessions": of(Record::Summary)?, "prompts": of(Record::Exchange)?,
            "totalResults": hits.len(), "query": request.query.unwrap_or_default(),
        }),
        Some("full") => text(&heading, &in_full(call, &hits)?),
        _ => text(&heading, &table(hits.iter().map(|hit| &hit.row))),
    })
}

pub fn search_in(call: &mut Call, sort: &str) -> Result<Value> {
    call.arguments.0.insert("type".into(), sort.into());
    search(call)
}

pub fn search_by(call: &mut Call, parameter: &str, filter: &str) -> Result<Value> {
    call.rename(parameter, filter)?;
    search_in(call, "observations")
}

pub fn help(_: &mut Call) -> Result<Value> {
    let routes = super::routes::ROUTES
        .iter()
        .filter(|route| ["/search", "/timeline", "/context"].iter().any(|part| route.target.contains(part)));
    let describe = |route: &super::routes::Route| {
        json!({
            "method": "GET",
            "path": route.target.trim_start_matches("GET "),
            "description": route.summary,
            "parameters": route.parameters.split_whitespace().collect::<Vec<_>>(),
        })
    };
    Ok(json!({ "title": "Daybook search", "endpoints": routes.map(describe).collect::<Vec<_>>() }))
}

/// An anchor is an id, with or without `S` or `#`, or a time.
pub fn timeline(call: &mut Call) -> Result<Value> {
    let anchor = call.arguments.text("anchor");
    let mut depth = |name| anyhow::Ok(call.arguments.number(name)?.unwrap_or(10).min(MOST_ROWS));
    let (before, after) = (depth("depth_before")?, depth("depth_after")?);
    let mut request = Request { limit: 1, ..call.request()? };
    ensure!(anchor.is_some() || request.query.is_some(), "give an anchor or a query");
    let found = match anchor.as_deref().map(|anchor| (anchor, anchor.trim_start_matches(['S', '#']).parse::<u32>())) {
        Some((_, Ok(id))) => Some(record::find(&call.store, RecordId(id.into()))?.row),
        time => {
            request.filter.before = time.map(|(time, _)| clock::span(time)).transpose()?.map(|span| span.end);
            call.search(&request)?.pop().map(|hit| hit.row)
        }
    };
    let Some(anchor) = found else { return Ok(text("No results found.", "")) };
    let mut around = call.store.memories().around(&anchor, before, after)?;
    call.checker().check_all(&mut around)?;
    Ok(text(&format!("Timeline around #{}.", anchor.id), &table(around.iter())))
}

pub fn recent(call: &mut Call) -> Result<Value> {
    call.arguments.0.entry("limit").or_insert(3.into());
    call.arguments.0.insert("type".into(), "sessions".into());
    let request = call.request()?;
    let hits = call.search(&request)?;
    Ok(text(&format!("{}.", count(hits.len(), "recent session")), &in_full(call, &hits)?))
}

pub fn index(call: &mut Call) -> Result<Value> {
    let names =
        call.arguments.text("project").or_else(|| call.arguments.text("projects")).context("project is required")?;
    let mut indexes = IndexSet::new();
    for name in names.split(',').take(MOST_ROWS) {
        call.arguments.0.insert("project".into(), name.trim().into());
        indexes
            .extend(super::brief::preview(call)?["context"].as_str().filter(|text| !text.is_empty()).map(String::from));
    }
    Ok(Vec::from_iter(indexes).join("\n\n").into())
}

pub fn page(call: &mut Call, sort: &str) -> Result<Value> {
    call.arguments.0.insert("type".into(), sort.into());
    let request = call.request()?;
    let hits = call.search(&Request { limit: request.limit + 1, ..request.clone() })?;
    Ok(json!({
        "items": rows(call, hits.iter().take(request.limit))?,
        "hasMore": hits.len() > request.limit,
        "offset": request.offset,
        "limit": request.limit,
    }))
}

/// Each sort has its own ids in claude-mem, so a script never means a record of another sort.
fn of_sort(call: &mut Call, sort: Record) -> Result<Stored> {
    let stored = call.record()?;
    ensure!(stored.row.record == sort, Missing::Unknown(stored.row.id));
    Ok(stored)
}

pub fn one(call: &mut Call, sort: Record) -> Result<Value> {
    let id = of_sort(call, sort)?.row.id;
    row(&call.store, &mut call.checker(), id)
}

/// A summary goes alone, as in claude-mem: forgetting it would take its whole session.
pub fn delete(call: &mut Call, sort: Record) -> Result<Value> {
    let (target, home) = (of_sort(call, sort)?, call.app.home.clone());
    if sort == Record::Summary {
        amend::remove(&home, &call.settings, &call.store, &target)?;
    } else {
        forget::record(&home, &call.settings, &call.store, call.id()?)?;
    }
    Ok(json!({ "success": true, "id": target.row.id, "kind": sort.word().replace("exchange", "prompt") }))
}

pub fn batch(call: &mut Call) -> Result<Value> {
    let ids =
        if call.arguments.0.get("ids") == Some(&json!([])) { Vec::new() } else { call.arguments.numbers("ids")? };
    ensure!(ids.len() <= MOST_ROWS, "ask for at most {MOST_ROWS} ids at a time");
    call.arguments.0.entry("limit").or_insert(MOST_ROWS.into());
    let Request { filter, order, limit, .. } = call.request()?;
    let mut found = ids
        .into_iter()
        .filter_map(|id| call.store.memories().get(RecordId(id as i64)).transpose())
        .collect::<Result<Vec<_>>>()?;
    found.retain(|stored| filter.project.is_none_or(|project| project == stored.row.project_id));
    found.sort_by_key(|stored| if order == Order::Oldest { stored.row.created_at } else { -stored.row.created_at });
    let mut checker = call.checker();
    found.iter().take(limit).map(|stored| row(&call.store, &mut checker, stored.row.id)).collect()
}

pub fn by_file(call: &mut Call) -> Result<Value> {
    call.rename("path", "files")?;
    let request = call.request()?;
    let observations = rows(call, &call.search(&request)?)?;
    Ok(json!({ "count": observations.len(), "observations": observations }))
}

/// Any program may call this, so the note is not taken for the user's own words.
pub fn save(call: &mut Call) -> Result<Value> {
    let text = call.arguments.text("text").context("text is required")?;
    if let Some(project) = call.arguments.0.get("metadata").map(|metadata| metadata["project"].clone()) {
        let named = call.arguments.text("project");
        call.arguments.0.insert("project".into(), named.map_or(project, Value::from));
    }
    let (note, place) =
        (Note { title: call.arguments.text("title"), ..Note::new(&text, Speaker::Tool) }, call.place()?);
    let id = notes::remember(&call.app.home, &call.settings, place.unwrap_or_else(Place::everywhere), note)?;
    let row = call.store.memories().row(id)?;
    Ok(
        json!({ "success": true, "id": id, "title": row.title, "project": row.project, "message": format!("Saved as #{id}") }),
    )
}

pub fn projects(call: &mut Call) -> Result<Value> {
    let listed = call.store.activity().listed_projects()?;
    let names: Vec<&String> = listed.iter().map(|project| &project.key).collect();
    let mut by_source = BTreeMap::from([(crate::agent::DEFAULT.name().to_owned(), Vec::new())]);
    for project in &listed {
        for agent in call.store.activity().agents_in(project.id)? {
            by_source.entry(agent).or_default().push(&project.key);
        }
    }
    Ok(json!({ "projects": names, "sources": by_source.keys().collect::<Vec<_>>(), "projectsBySource": by_source }))
}

pub fn health(call: &mut Call) -> Result<Value> {
    let (version, uptime) = (env!("CARGO_PKG_VERSION"), call.app.started.elapsed().as_secs());
    Ok(
        json!({ "status": "ok", "version": version, "pid": std::process::id(), "uptime": uptime, "port": call.app.port }),
    )
}

pub fn stats(call: &mut Call) -> Result<Value> {
    let (path, mut database) = (call.app.home.database(), json!(call.store.activity().counts()?));
    (database["size"], database["path"]) = (path.metadata()?.len().into(), path.to_string_lossy().into());
    Ok(json!({ "worker": health(call)?, "database": database }))
}

pub fn processing(store: &Store) -> Result<Value> {
    let waiting = store.sessions().with_work()?.len();
    Ok(json!({ "isProcessing": waiting > 0, "queueDepth": waiting }))
}
