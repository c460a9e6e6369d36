//! The viewer's files, which are embedded.

use super::App;
use axum::Router;
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use std::sync::Arc;

macro_rules! embedded {
    ($($name:literal),*) => {
        [$((concat!("/assets/", $name), include_str!(concat!("viewer/", $name)))),*]
    };
}

const PAGES: [&str; 6] = ["/", "/memory", "/record/{id}", "/sessions", "/settings", "/system"];

const FILES: &[(&str, &str)] = &embedded![
    "icon.svg",
    "styles/base.css",
    "styles/frame.css",
    "styles/brief.css",
    "styles/records.css",
    "styles/system.css",
    "vendor/preact.js",
    "vendor/hooks.js",
    "main.js",
    "frame.js",
    "address.js",
    "api.js",
    "loader.js",
    "live.js",
    "text.js",
    "parts.js",
    "dialogs.js",
    "actions.js",
    "brief.js",
    "lesson.js",
    "steps.js",
    "rows.js",
    "feed.js",
    "filters.js",
    "controls.js",
    "record.js",
    "source.js",
    "diff.js",
    "sessions.js",
    "settings.js",
    "system.js"
];

pub fn has(path: &str) -> bool {
    PAGES.contains(&path) || ["/assets/", "/record/"].iter().any(|folder| path.starts_with(folder))
}

/// A browser is about to show the answer as a page.
pub fn is_navigation(request: &Request) -> bool {
    request.method() == Method::GET && request.headers().get("sec-fetch-dest").is_some_and(|value| value == "document")
}

pub fn page(status: StatusCode) -> Response {
    // Otherwise each module is asked for only once another has named it.
    let modules = FILES.iter().map(|(path, _)| path).filter(|path| path.ends_with(".js"));
    let links: String = modules.map(|path| format!("<link rel=\"modulepreload\" href=\"{path}\" />")).collect();
    (status, Html(include_str!("viewer/index.html").replace("</head>", &(links + "</head>")))).into_response()
}

pub fn routes() -> Router<Arc<App>> {
    let with_files = FILES.iter().fold(Router::new(), |router, &(path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        router.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    });
    PAGES.into_iter().fold(with_files, |router, path| router.route(path, get(async || page(StatusCode::OK))))
}
