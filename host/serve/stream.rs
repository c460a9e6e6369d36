//! `/stream`: server-sent events. Each stream keeps its own place in the store and
//! reads only when its client does, so a stalled one costs nothing and misses nothing.

use super::call::refusal;
use super::{App, peer, peer_rows};
use crate::domain::memory::Record;
use crate::project::Place;
use crate::store::Store;
use crate::verdict::Checker;
use anyhow::Result;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(150);
const BATCH: u32 = 50;
/// Well below the limit on connections, so that streams cannot shut requests out.
const MOST_STREAMS: usize = 128;

/// The last memory and the last event that were sent.
type Cursor = (i64, i64);

/// SQLite has no way to wake another process, so one thread looks while anyone listens.
pub fn watch_store(app: Arc<App>) {
    std::thread::spawn(move || {
        let (mut store, mut seen) = (None, None);
        loop {
            std::thread::sleep(POLL);
            store =
                if app.changes.receiver_count() == 0 { None } else { store.or_else(|| Store::open(&app.home).ok()) };
            let version = store.as_ref().and_then(|store| store.activity().data_version().ok());
            if std::mem::replace(&mut seen, version) != version {
                app.changes.send_replace(());
            }
        }
    });
}

fn event(kind: &str, mut data: Value) -> Event {
    (data["type"], data["timestamp"]) = (kind.into(), crate::base::clock::now().into());
    Event::default().data(data.to_string())
}

/// What is new after `cursor`, where that leaves it, and whether there is more.
fn news(app: &App, cursor: Option<Cursor>, is_first: bool) -> Result<(Vec<Event>, Cursor, bool)> {
    let (store, mut events) = (Store::open(&app.home)?, Vec::new());
    let latest = store.activity().latest_ids()?;
    let (mut memory, last_event) = cursor.unwrap_or(latest);
    if is_first {
        let projects: Vec<String> =
            store.activity().listed_projects()?.into_iter().map(|project| project.key).collect();
        events.extend([
            event("connected", json!({})).retry(Duration::from_millis(500)),
            event("initial_load", json!({ "projects": projects })),
        ]);
    }
    for found in store.activity().prompts_between(last_event, latest.1)?.into_iter().rev() {
        let project = Place::unplaced(&found.root);
        let prompt = json!({
            "content_session_id": found.session,
            "project": project.name(),
            "prompt_text": found.event.content.text,
            "created_at_epoch": found.event.header.at,
        });
        events.push(event("new_prompt", json!({ "prompt": prompt })));
    }
    let (ids, mut checker) = (store.activity().memory_ids_after(memory, BATCH)?, Checker::new(&app.home, &store, None));
    for &id in &ids {
        memory = id.0;
        let Some(record) = store
            .memories()
            .get(id)?
            .map(|stored| stored.row.record)
            .filter(|&record| matches!(record, Record::Observation | Record::Summary))
        else {
            continue;
        };
        let data = json!({ record.word(): peer_rows::row(&store, &mut checker, id)? });
        events.push(event(&format!("new_{}", record.word()), data).id(format!("{memory}-{}", latest.1)));
    }
    events.push(event("processing_status", peer::processing(&store)?).id(format!("{memory}-{}", latest.1)));
    Ok((events, (memory, latest.1), ids.len() == BATCH as usize))
}

pub async fn open(State(app): State<Arc<App>>, headers: HeaderMap) -> Response {
    if app.changes.receiver_count() >= MOST_STREAMS {
        return refusal(StatusCode::TOO_MANY_REQUESTS, "too many streams are open");
    }
    let parse = |id: &str| id.split_once('-').and_then(|(memory, event)| memory.parse().ok().zip(event.parse().ok()));
    let cursor = headers.get("last-event-id").and_then(|id| parse(id.to_str().ok()?));
    let batches = stream::unfold(
        (app.changes.subscribe(), cursor, true, true),
        move |(mut changes, cursor, is_first, has_more)| {
            let app = app.clone();
            async move {
                if !has_more {
                    changes.changed().await.ok()?;
                }
                let (events, cursor, has_more) =
                    tokio::task::spawn_blocking(move || news(&app, cursor, is_first)).await.ok()?.ok()?;
                Some((stream::iter(events), (changes, Some(cursor), false, has_more)))
            }
        },
    );
    Sse::new(batches.flatten().map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()).into_response()
}
