//! The routes. Each checks the token, then the limits, then the project, before it reads or writes a record.

use super::access::Asker;
use super::database::Database;
use super::metrics::{self, Metrics};
use super::oidc::Issuer;
use super::refusal::{Refusal, unless};
use super::{audit, members, records, search};
use crate::domain::project_name;
use crate::scrub::Scrubbers;
use crate::transfer::protocol::{
    Greeting, Hit, LARGEST_BODY, LONGEST_QUERY, MOST_HITS, MOST_RECORDS, Page, Pull, Push, Pushed, Search, Sent,
    VERSION,
};
use crate::transfer::team::LARGEST_RECORD;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, MatchedPath, Request, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use governor::DefaultKeyedRateLimiter;
use serde::de::DeserializeOwned;
use serde_json::json;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

const LONGEST_REQUEST: Duration = Duration::from_secs(30);

pub struct Server {
    pub database: Database,
    pub scrubbers: Scrubbers,
    pub issuer: Option<Issuer>,
    pub metrics: Metrics,
    /// By member.
    pub requests: DefaultKeyedRateLimiter<String>,
    /// By address. Only bad tokens count, so that strangers behind one proxy cannot lock members out.
    pub failures: DefaultKeyedRateLimiter<IpAddr>,
}

type Shared = State<Arc<Server>>;
type Answer<T> = Result<Json<T>, Refusal>;
type Body = Result<Bytes, BytesRejection>;

fn too_large() -> Refusal {
    Refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("a request may have {LARGEST_BODY} bytes"))
}

/// Serde's own message could quote the text.
fn parsed<T: DeserializeOwned>(body: Body) -> Result<T, Refusal> {
    let unreadable = || Refusal(StatusCode::BAD_REQUEST, "the body is not the JSON that this route takes".into());
    let bytes =
        body.map_err(|it| if it.status() == StatusCode::PAYLOAD_TOO_LARGE { too_large() } else { unreadable() })?;
    serde_json::from_slice(&bytes).map_err(|_| unreadable())
}

fn check_ids<'a>(ids: impl IntoIterator<Item = &'a String>) -> Result<(), Refusal> {
    let is_id = |id: &String| (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    unless(
        ids.into_iter().all(is_id),
        StatusCode::BAD_REQUEST,
        "a machine, a session or an id has 1 to 64 letters and digits",
    )
}

impl Server {
    async fn holder_of(&self, token: &str) -> anyhow::Result<Option<Asker>> {
        match &self.issuer {
            _ if token.starts_with(members::TOKEN_PREFIX) => {
                members::holder_of(&self.database.connection().await?, token).await
            }
            Some(issuer) => issuer.holder_of(token).await,
            None => Ok(None),
        }
    }

    /// The answer is the same whether or not there is such a project.
    async fn check_project(&self, asker: &Asker, project: &str, writes: bool) -> Result<(), Refusal> {
        unless(project_name::is_valid(project), StatusCode::BAD_REQUEST, "that is no project's name")?;
        if asker.may_write(project) || !writes && asker.may_read(project) {
            return Ok(());
        }
        let verb = if writes { "write to" } else { "read" };
        audit::record(
            &self.database.connection().await?,
            &asker.name,
            "refused",
            json!({ "project": project, "writes": writes }),
        )
        .await?;
        Err(Refusal(StatusCode::FORBIDDEN, format!("{} may not {verb} {project}", asker.name)))
    }
}

fn text_of(request: &Request, name: HeaderName) -> String {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().into()
}

async fn admit(
    State(server): Shared,
    Extension(peer): Extension<IpAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let (credentials, length) = (text_of(&request, header::AUTHORIZATION), text_of(&request, header::CONTENT_LENGTH));
    let token = credentials.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let Some(asker) = server.holder_of(token.map_or("", |(_, token)| token.trim())).await? else {
        unless(
            server.failures.check_key(&peer).is_ok(),
            StatusCode::TOO_MANY_REQUESTS,
            "too many bad tokens from this address",
        )?;
        audit::record(&server.database.connection().await?, "(unknown)", "refused", json!({ "address": peer })).await?;
        return Err(Refusal(StatusCode::UNAUTHORIZED, "the token is missing, unknown, removed or expired".into()));
    };
    unless(
        server.requests.check_key(&asker.identity).is_ok(),
        StatusCode::TOO_MANY_REQUESTS,
        "too many requests in a minute",
    )?;
    if length.parse().is_ok_and(|length: u64| length > LARGEST_BODY as u64) {
        return Err(too_large());
    }
    request.extensions_mut().insert(asker);
    Ok(next.run(request).await)
}

async fn measure(State(server): Shared, request: Request, next: Next) -> Response {
    let (route, started) = (request.extensions().get::<MatchedPath>().cloned(), Instant::now());
    let too_slow = |_| Refusal(StatusCode::SERVICE_UNAVAILABLE, "the request took too long".into()).into_response();
    let response = tokio::time::timeout(LONGEST_REQUEST, next.run(request)).await.unwrap_or_else(too_slow);
    server.metrics.count(
        route.as_ref().map_or("other", MatchedPath::as_str),
        response.status().as_u16(),
        started.elapsed(),
    );
    response
}

async fn pull(State(server): Shared, Extension(asker): Extension<Asker>, body: Body) -> Answer<Page> {
    let pull: Pull = parsed(body)?;
    server.check_project(&asker, &pull.project, false).await?;
    check_ids([&pull.machine])?;
    Ok(Json(records::pull(&server.database.connection().await?, &asker, &pull).await?))
}

async fn push(State(server): Shared, Extension(asker): Extension<Asker>, body: Body) -> Answer<Pushed> {
    let mut push: Push = parsed(body)?;
    server.check_project(&asker, &push.project, true).await?;
    let fits = |record: &Sent| json!(record.content).to_string().len() <= LARGEST_RECORD;
    let limits = format!("a request may have {MOST_RECORDS} records of {LARGEST_RECORD} bytes each");
    unless(push.records.len() <= MOST_RECORDS && push.records.iter().all(fits), StatusCode::PAYLOAD_TOO_LARGE, limits)?;
    check_ids(push.records.iter().flat_map(|it| [&it.session, &it.id]).chain([&push.machine]))?;
    let (scrubbing, name, sent) = (server.clone(), asker.name.clone(), std::mem::take(&mut push.records));
    let admitted = tokio::task::spawn_blocking(move || records::admit(&scrubbing.scrubbers, &name, sent)).await??;
    Ok(Json(Pushed {
        receipt: records::push(&mut server.database.connection().await?, &asker, &push, admitted).await?,
    }))
}

async fn search(State(server): Shared, Extension(asker): Extension<Asker>, body: Body) -> Answer<Vec<Hit>> {
    let search: Search = parsed(body)?;
    let limits = format!("a query may have {LONGEST_QUERY} bytes, and ask for {MOST_HITS} records");
    unless(search.query.len() <= LONGEST_QUERY && search.limit <= MOST_HITS, StatusCode::BAD_REQUEST, limits)?;
    Ok(Json(search::search(&mut server.database.connection().await?, &asker, &search).await?))
}

async fn readiness(State(server): Shared) -> Result<&'static str, Refusal> {
    server.database.connection().await?.batch_execute("SELECT FROM retention").await?;
    Ok("ready\n")
}

async fn figures(State(server): Shared) -> Result<impl IntoResponse, Refusal> {
    Ok(([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], server.metrics.text(server.database.connections_in_use())?))
}

pub fn router(server: Arc<Server>) -> Router {
    let for_members = Router::new()
        .route("/v1/member", get(async |Extension(asker): Extension<Asker>| Json(asker.membership())))
        .route("/v1/pull", post(pull))
        .route("/v1/push", post(push))
        .route("/v1/search", post(search))
        .route_layer(from_fn_with_state(server.clone(), admit));
    for_members
        .route("/v1/server", get(async || Json(Greeting { daybook_server: VERSION })))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(figures))
        .fallback(async || Refusal(StatusCode::NOT_FOUND, "there is no such route".into()))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(from_fn_with_state(server.clone(), measure))
        .with_state(server)
}
