//! One request: its arguments from the path, the query and the body, and what handlers share.

use super::App;
use crate::base::text::printable;
use crate::brief::record::{self, Missing};
use crate::control::Outdated;
use crate::domain::ids::RecordId;
use crate::project::Place;
use crate::search::arguments::Arguments;
use crate::search::{Hit, Request, Searcher};
use crate::semantic::EmbeddingModel;
use crate::settings::Settings;
use crate::store::{Row, Store, Stored};
use crate::verdict::Checker;
use anyhow::{Context, Result};
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

const LARGEST_BODY: usize = 256 << 10;
const TO_SEND_BODY: Duration = Duration::from_secs(10);
pub const MOST_ROWS: usize = 100;

/// A string goes out as plain text, and anything else as JSON.
pub type Handler = fn(&mut Call) -> Result<Value>;

pub struct Call {
    pub app: Arc<App>,
    pub settings: Settings,
    pub store: Store,
    pub arguments: Arguments,
}

pub fn refusal(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "error": printable(message) }))).into_response()
}

fn failure(error: &anyhow::Error) -> Response {
    let is_ours = error.chain().any(|cause| cause.is::<rusqlite::Error>() || cause.is::<std::io::Error>());
    let status = match () {
        _ if error.is::<Missing>() => StatusCode::NOT_FOUND,
        _ if error.is::<Outdated>() => StatusCode::CONFLICT,
        _ if is_ours => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_REQUEST,
    };
    refusal(status, &format!("{error:#}"))
}

/// `id` is the path's, if it has one. A parameter that repeats makes a list.
pub async fn answer(app: Arc<App>, handler: Handler, id: Option<String>, request: axum::extract::Request) -> Response {
    let (mut arguments, is_change) = (Map::new(), !request.method().is_safe());
    for (name, value) in url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes()) {
        let joined = arguments
            .get(&*name)
            .and_then(Value::as_str)
            .map_or(value.to_string(), |earlier| format!("{earlier},{value}"));
        arguments.insert(name.into(), joined.into());
    }
    match tokio::time::timeout(TO_SEND_BODY, axum::body::to_bytes(request.into_body(), LARGEST_BODY)).await {
        Err(_) => return refusal(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time"),
        Ok(Err(_)) => return refusal(StatusCode::PAYLOAD_TOO_LARGE, "the body is incomplete, or over 256 KB"),
        Ok(Ok(body)) if body.is_empty() => {}
        Ok(Ok(body)) => match serde_json::from_slice::<Map<String, Value>>(&body) {
            Ok(fields) => arguments.extend(fields),
            Err(_) => return refusal(StatusCode::BAD_REQUEST, "the body is not a JSON object"),
        },
    }
    arguments.extend(id.map(|id| ("id".into(), id.into())));
    let work = move || {
        let _turn = is_change.then(|| app.changing.lock().unwrap_or_else(PoisonError::into_inner));
        handler(&mut Call {
            settings: Settings::load(&app.home)?,
            store: Store::open(&app.home)?,
            arguments: Arguments(arguments),
            app: app.clone(),
        })
    };
    match tokio::task::spawn_blocking(work).await {
        Ok(Ok(Value::String(text))) => text.into_response(),
        Ok(Ok(value)) => Json(value).into_response(),
        Ok(Err(error)) => failure(&error),
        Err(_) => refusal(StatusCode::INTERNAL_SERVER_ERROR, "the request crashed; please report this as a bug"),
    }
}

impl Call {
    pub fn checker(&self) -> Checker<'_> {
        Checker::new(&self.app.home, &self.store, None)
    }

    /// `None` for all projects. One that is not known has no memory, which is no error.
    pub fn place(&mut self) -> Result<Option<Place>> {
        // Of `projects`, the parent of a worktree comes first.
        let named =
            self.arguments.text("project").or_else(|| Some(self.arguments.text("projects")?.split(',').next()?.into()));
        let Some(name) = named.filter(|name| name != "*") else { return Ok(None) };
        match self.store.projects().place_called(&name) {
            Err(_) if self.store.projects().places_called(&name)?.is_empty() => Ok(Some(Place::unplaced(&name))),
            found => found.map(Some),
        }
    }

    /// Where a record's project is now.
    pub fn place_of(&self, row: &Row) -> Result<Option<Place>> {
        Ok(self.store.projects().places_of(row.project_id)?.into_iter().next().map(Place::refreshed))
    }

    pub fn request(&mut self) -> Result<Request> {
        let place = self.place()?;
        self.arguments.request(&self.store, place.as_ref(), MOST_ROWS)
    }

    pub fn search(&self, request: &Request) -> Result<Vec<Hit>> {
        let model = EmbeddingModel::chosen(&self.settings).ok().flatten().filter(|_| request.query.is_some());
        if model.is_none() {
            return Searcher::default().search(&self.store, &mut self.checker(), request);
        }
        let mut searcher = self.app.searcher.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(error) = searcher.use_model(&self.app.home, model) {
            log::warn!("searching by keyword only: {error:#}");
        }
        searcher.search(&self.store, &mut self.checker(), request)
    }

    pub fn id(&self) -> Result<RecordId> {
        Ok(RecordId(Arguments(self.arguments.0.clone()).number("id")?.context("give an id")? as i64))
    }

    /// The record that the path names.
    pub fn record(&mut self) -> Result<Stored> {
        record::find(&self.store, self.id()?)
    }

    /// For a route that has its own name for a parameter.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let value = self.arguments.text(from).with_context(|| format!("{from} is required"))?;
        self.arguments.0.insert(to.into(), value.into());
        Ok(())
    }
}
