//! The viewer's files, which are embedded.

use super::App;
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;
use std::sync::Arc;

macro_rules! embedded {
    ($($name:literal),*) => {
        [$((concat!("/assets/", $name), include_str!(concat!("viewer/", $name)))),*]
    };
}

const PAGES: [&str; 5] = ["/", "/record/{id}", "/sessions", "/settings", "/system"];

pub fn has(path: &str) -> bool {
    PAGES.contains(&path) || ["/assets/", "/record/"].iter().any(|folder| path.starts_with(folder))
}

pub fn routes() -> Router<Arc<App>> {
    let files = embedded![
        "style.css",
        "icon.svg",
        "main.js",
        "dom.js",
        "api.js",
        "rows.js",
        "feed.js",
        "record.js",
        "source.js",
        "sessions.js",
        "settings.js",
        "system.js"
    ];
    let with_files = files.into_iter().fold(Router::new(), |router, (path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        router.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    });
    let page = async || Html(include_str!("viewer/index.html"));
    PAGES.into_iter().fold(with_files, |router, path| router.route(path, get(page)))
}
