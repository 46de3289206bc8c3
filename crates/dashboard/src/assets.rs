//! The page's files.

use axum::{Router, http::header, routing::get};

macro_rules! asset {
    ($file:literal, $type:literal) => {
        (concat!("/", $file), concat!($type, "; charset=utf-8"), include_str!(concat!("../page/", $file)))
    };
}

const ASSETS: [(&str, &str, &str); 12] = [
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    asset!("style.css", "text/css"),
    asset!("icon.svg", "image/svg+xml"),
    asset!("main.js", "text/javascript"),
    asset!("hub.js", "text/javascript"),
    asset!("dom.js", "text/javascript"),
    asset!("approvals.js", "text/javascript"),
    asset!("activity.js", "text/javascript"),
    asset!("jobs.js", "text/javascript"),
    asset!("providers.js", "text/javascript"),
    asset!("policy.js", "text/javascript"),
    asset!("connections.js", "text/javascript"),
];

pub fn routes() -> Router {
    ASSETS.into_iter().fold(Router::new(), |routes, (path, content_type, content)| {
        routes.route(path, get(async move || ([(header::CONTENT_TYPE, content_type)], content)))
    })
}
