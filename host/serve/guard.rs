//! Lets in only the owner: no other host name, no other page, and no one without the token.

use super::App;
use super::call::refusal;
use crate::base::sha256;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use std::sync::Arc;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// The answer, if the request must not go on to its route.
fn intercept(app: &App, request: &Request) -> Option<Response> {
    let header = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or("?"));
    let is_ours = |host: &str| {
        ["127.0.0.1", "localhost"].iter().any(|name| host.eq_ignore_ascii_case(&format!("{name}:{}", app.port)))
    };
    if !header("host").is_some_and(is_ours) {
        return Some(refusal(
            StatusCode::FORBIDDEN,
            "this server answers only to 127.0.0.1 and localhost, with its port",
        ));
    }
    // A link may lead here, but no other page may load anything or send anything.
    let is_link = super::assets::is_navigation(request);
    let is_foreign = header("origin").is_some_and(|origin| !origin.strip_prefix("http://").is_some_and(is_ours));
    if is_foreign || matches!(header("sec-fetch-site"), Some("cross-site" | "same-site")) && !is_link {
        return Some(refusal(StatusCode::FORBIDDEN, "requests from other pages are refused"));
    }
    let token = app.token.as_ref()?;
    // By digest, so that the time it takes says nothing of the token.
    let is_right = |given: &str| sha256(given.trim().as_bytes()) == sha256(token.as_bytes());
    let in_url = request.uri().query().unwrap_or_default().split('&').filter_map(|pair| pair.strip_prefix("token="));
    let bearer = header("authorization")
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    // No cookie is used, since a browser sends those to every port of the host. So it loads the page's
    // own files, which hold nothing of the user's, without the token, and the script then sends that.
    let is_loading_page = matches!(header("sec-fetch-dest"), Some("document" | "script" | "style" | "image"))
        && super::assets::has(request.uri().path());
    let is_owner = is_loading_page || bearer.map(|(_, given)| given).into_iter().chain(in_url).any(is_right);
    // A person gets the page, which says how to get in.
    let denied = if super::assets::is_navigation(request) {
        super::assets::page(StatusCode::UNAUTHORIZED)
    } else {
        refusal(
            StatusCode::UNAUTHORIZED,
            "open the URL that `daybook serve` printed, or send its token as Authorization: Bearer",
        )
    };
    (!is_owner).then(|| ([(header::WWW_AUTHENTICATE, "Bearer")], denied).into_response())
}

pub async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let mut response = match intercept(&app, &request) {
        Some(answer) => answer,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
