//! The routes for how Daybook itself is doing.

use super::App;
use super::call::Call;
use crate::base::digest;
use crate::base::home::read_optional;
use crate::catalog::Catalog;
use crate::setup::status::Status;
use anyhow::Result;
use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};
use std::sync::Arc;

/// Changes when the store or the settings may have. It opens neither, so it answers even when they are broken.
pub async fn revision(State(app): State<Arc<App>>) -> Json<Value> {
    let files = [app.home.database(), app.home.database().with_extension("db-wal"), app.home.config()];
    let state = files.map(|path| format!("{:?}", path.metadata().ok().map(|it| (it.len(), it.modified().ok()))));
    Json(json!({ "revision": digest(state) }))
}

pub fn components(call: &mut Call) -> Result<Value> {
    let place = call.place()?;
    Ok(json!(Catalog::open(&call.app.home, &call.settings)?.list(place.as_ref())))
}

pub fn status(call: &mut Call) -> Result<Value> {
    let mut status = Status::of(&call.app.home, &call.settings, &call.store)?;
    if let Some(place) = call.place()? {
        status.safeguards.capture =
            crate::capture::is_recorded(&call.settings.for_project(&place.tree)?.settings, &place);
    }
    Ok(json!(status))
}

pub fn logs(call: &mut Call) -> Result<Value> {
    let (most, text) =
        (call.arguments.number("limit")?.unwrap_or(200), read_optional(&call.app.home.log())?.unwrap_or_default());
    let lines: Vec<&str> = text.lines().skip(text.lines().count().saturating_sub(most)).collect();
    Ok(json!({ "logs": lines.join("\n"), "returnedLines": lines.len() }))
}
