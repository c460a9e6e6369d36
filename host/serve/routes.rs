//! Every route, in one table that both the router and the OpenAPI description are made from.

use super::call::{self, Handler, refusal};
use super::{App, assets, guard, openapi, own, peer, settings, stream};
use crate::domain::memory::Record;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::routing::{MethodFilter, get, on};
use serde_json::json;
use std::sync::Arc;

pub struct Route {
    /// Such as `GET /api/record/{id}`.
    pub target: &'static str,
    /// Names, separated by spaces. Those of a POST are in its body.
    pub parameters: &'static str,
    pub summary: &'static str,
    handler: Handler,
}

const fn route(target: &'static str, parameters: &'static str, summary: &'static str, handler: Handler) -> Route {
    Route { target, parameters, summary, handler }
}

const SEARCH: &str = "query project type obs_type kind status concepts concept files filePath branch agent dateStart dateEnd date_from date_to orderBy platformSource limit offset format";
const NARROW: &str = "query project dateStart dateEnd limit format";
const AROUND: &str = "anchor query depth_before depth_after project";
const PAGE: &str = "project offset limit";

#[rustfmt::skip]
pub const ROUTES: &[Route] = &[
    route("GET /api/search", SEARCH, "Search everything; text, or with format=json the rows", peer::search),
    route("GET /api/search/observations", NARROW, "Search observations", |call| peer::search_in(call, "observations")),
    route("GET /api/search/sessions", NARROW, "Search session summaries", |call| peer::search_in(call, "sessions")),
    route("GET /api/search/prompts", NARROW, "Search prompts", |call| peer::search_in(call, "prompts")),
    route("GET /api/search/by-concept", "concept project limit format", "Observations with a concept", |call| peer::search_by(call, "concept", "concepts")),
    route("GET /api/search/by-file", "filePath project limit format", "Observations about a file", |call| peer::search_by(call, "filePath", "files")),
    route("GET /api/search/by-type", "type project limit format", "Observations of a type", |call| peer::search_by(call, "type", "obs_type")),
    route("GET /api/search/help", "", "The search routes", peer::help),
    route("GET /api/timeline", AROUND, "The observations around a record", peer::timeline),
    route("GET /api/timeline/by-query", AROUND, "The observations around the best match", peer::timeline),
    route("GET /api/context/timeline", AROUND, "The observations around a record or a time", peer::timeline),
    route("GET /api/context/recent", "project limit", "The latest session summaries", peer::recent),
    route("GET /api/context/inject", "project projects", "What the next session would be told, as plain text", peer::index),
    route("GET /api/context/preview", "project", "What the next session would be told, as plain text", peer::index),
    route("GET /api/observations", PAGE, "A page of observations", |call| peer::page(call, "observations")),
    route("GET /api/summaries", PAGE, "A page of session summaries", |call| peer::page(call, "sessions")),
    route("GET /api/prompts", PAGE, "A page of prompts", |call| peer::page(call, "prompts")),
    route("GET /api/observation/{id}", "", "An observation", |call| peer::one(call, Record::Observation)),
    route("GET /api/session/{id}", "", "A session summary", |call| peer::one(call, Record::Summary)),
    route("GET /api/prompt/{id}", "", "A prompt", |call| peer::one(call, Record::Exchange)),
    route("POST /api/observations/batch", "ids orderBy limit project", "Several rows", peer::batch),
    route("GET /api/observations/by-file", "path projects limit", "The rows about some files", peer::by_file),
    route("DELETE /api/observation/{id}", "", "Forget an observation and its events", |call| peer::delete(call, Record::Observation)),
    route("DELETE /api/summary/{id}", "", "Remove a summary; its session stays", |call| peer::delete(call, Record::Summary)),
    route("DELETE /api/prompt/{id}", "", "Forget a turn", |call| peer::delete(call, Record::Exchange)),
    route("POST /api/memory/save", "text title project metadata", "Keep a note; with no project, for all", peer::save),
    route("GET /api/projects", "", "The projects", peer::projects),
    route("GET /api/stats", "", "Counts", peer::stats),
    route("GET /api/health", "", "Whether it is running", peer::health),
    route("GET /health", "", "Whether it is running", peer::health),
    route("GET /api/readiness", "", "Whether it can answer", |_| Ok(json!({ "status": "ready", "mcpReady": true }))),
    route("GET /api/version", "", "Daybook's version", |_| Ok(json!({ "version": env!("CARGO_PKG_VERSION") }))),
    route("GET /api/processing-status", "", "How many sessions wait to be distilled", |call| peer::processing(&call.store)),
    route("GET /api/settings", "", "The settings, without keys", settings::read),
    route("POST /api/settings", "", "Change the settings that the body names", settings::write),
    route("GET /api/logs", "limit", "The end of the log", own::logs),
    route("GET /api/records", SEARCH, "Search or list, as rows with status and snippet", own::records),
    route("GET /api/record/{id}", "", "A whole record, with its events and neighbours", own::record),
    route("DELETE /api/record/{id}", "", "Forget a record; a summary takes its session", own::forget),
    route("POST /api/record/{id}/pin", "pinned", "Pin or unpin", own::pin),
    route("POST /api/record/{id}/correct", "text title kind", "Replace what an observation says, or only its title or kind", own::correct),
    route("GET /api/sessions", PAGE, "A page of whole session summaries", own::sessions),
    route("GET /api/lessons", "project", "As `daybook lessons --all --json`", own::lessons),
    route("GET /api/underway", "", "The latest events that are not distilled yet", own::underway),
    route("GET /api/activity", "project", "Observations and injected tokens by day", own::activity),
    route("GET /api/preview", "project", "What the next session would be told, and its cost", own::preview),
    route("GET /api/components", "", "Components, with their grants and failures", own::components),
    route("GET /api/status", "", "As `daybook status --json`", own::status),
    route("GET /api/openapi.json", "", "This description", |_| Ok(openapi::describe())),
    route("GET /openapi.json", "", "This description", |_| Ok(openapi::describe())),
];

pub fn router(app: Arc<App>) -> Router {
    let mut router = assets::routes().route("/stream", get(stream::open));
    for &Route { target, handler, .. } in ROUTES {
        let (method, path) = target.split_once(' ').unwrap_or_default();
        let filter = match method {
            "POST" => MethodFilter::POST,
            "DELETE" => MethodFilter::DELETE,
            _ => MethodFilter::GET,
        };
        let handle = move |State(app), request: Request| {
            let id = path
                .split('/')
                .zip(request.uri().path().split('/'))
                .find(|(step, _)| *step == "{id}")
                .map(|(_, id)| id.to_owned());
            call::answer(app, handler, id, request)
        };
        router = router.route(path, on(filter, handle));
    }
    let missing = async || refusal(StatusCode::NOT_FOUND, "there is no such route; /api/openapi.json lists them");
    router.fallback(missing).layer(axum::middleware::from_fn_with_state(app.clone(), guard::guard)).with_state(app)
}
