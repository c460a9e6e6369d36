//! Every route, in one table that both the router and the OpenAPI description are made from.

use super::call::{self, Handler, refusal};
use super::{App, assets, brief, guard, openapi, peer, records, sessions, settings, stream, system};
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
const RECORDS: &str = "query project session type obs_type kind status concepts files branch agent dateStart dateEnd orderBy limit offset";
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
    route("POST /api/settings/entry", "key add remove", "Add one entry to a list setting, or remove one", settings::change_entry),
    route("GET /api/logs", "limit", "The end of the log", system::logs),
    route("GET /api/records", RECORDS, "Search or list, as rows with status and snippet", records::list),
    route("GET /api/facets", "project", "The combinations of labels that observations have", records::facets),
    route("GET /api/record/{id}", "", "A whole record, with its events and neighbours", records::one),
    route("GET /api/record/{id}/forget-plan", "", "What forgetting it would erase and reword", records::forget_plan),
    route("DELETE /api/record/{id}", "", "Forget a record; a summary takes its session", records::forget),
    route("POST /api/record/{id}/pin", "pinned", "Pin or unpin", records::pin),
    route("POST /api/record/{id}/correct", "text title kind was_title was_text", "Replace what an observation or a lesson says, unless it no longer says what it was", records::correct),
    route("POST /api/record/{id}/retire", "", "End a lesson, and keep its history", brief::retire),
    route("GET /api/sessions", PAGE, "A page of whole session summaries", sessions::list),
    route("GET /api/brief", "project", "What the next session would be told, with every lesson and open step", brief::whole),
    route("GET /api/lessons", "project", "As `daybook lessons --all --json`", brief::lessons),
    route("POST /api/lessons", "project text kind job", "Add a lesson", brief::add_lesson),
    route("POST /api/steps/close", "step", "Close an open step", brief::close_step),
    route("POST /api/steps/edit", "step text", "Give an open step new words", brief::edit_step),
    route("GET /api/underway", "project", "The latest events that are not distilled yet", records::underway),
    route("GET /api/activity", "project", "Totals, and observations and injected tokens by day", sessions::activity),
    route("GET /api/preview", "project", "What the next session would be told, and its cost", brief::preview),
    route("GET /api/components", "project", "Components, with their grants and failures", system::components),
    route("GET /api/status", "project", "As `daybook status --json`", system::status),
    route("GET /api/openapi.json", "", "This description", |_| Ok(openapi::describe())),
    route("GET /openapi.json", "", "This description", |_| Ok(openapi::describe())),
];

pub fn router(app: Arc<App>) -> Router {
    let mut router = assets::routes().route("/stream", get(stream::open)).route("/api/revision", get(system::revision));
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
    let missing = async |request: Request| match assets::is_navigation(&request) {
        true => assets::page(StatusCode::NOT_FOUND),
        false => refusal(StatusCode::NOT_FOUND, "there is no such route; /api/openapi.json lists them"),
    };
    router.fallback(missing).layer(axum::middleware::from_fn_with_state(app.clone(), guard::guard)).with_state(app)
}
