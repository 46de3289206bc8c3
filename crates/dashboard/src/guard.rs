//! Keeps other sites out. There are no cookies: a browser sends those to every port of a host, and by itself.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use gamewarden_op::secret;

use crate::Site;

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
        base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

fn is_from_own_page(port: u16, request: &Request) -> bool {
    let text = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host =
        text("host").filter(|host| ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{port}")));
    let is_own_origin = text("origin").is_none_or(|origin| origin.strip_prefix("http://") == host);
    // The link is opened from elsewhere, so the page itself may be; it holds nothing.
    let is_own_request =
        request.uri().path() == "/" || matches!(text("sec-fetch-site"), None | Some("same-origin" | "none"));
    host.is_some() && is_own_origin && is_own_request
}

pub async fn same_site(State(port): State<u16>, request: Request, next: Next) -> Response {
    let mut response = match is_from_own_page(port, &request) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "Open this page with `gamewarden dashboard`.\n").into_response(),
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))));
    response
}

pub async fn signed_in(State(site): State<Site>, request: Request, next: Next) -> Response {
    match site.logins.knows(token(request.headers())) {
        true => next.run(request).await,
        false => (StatusCode::UNAUTHORIZED, "Sign in with `gamewarden dashboard`.\n").into_response(),
    }
}

pub fn token(headers: &HeaderMap) -> &str {
    headers.get(header::AUTHORIZATION).and_then(|value| secret::bearer(value.as_bytes())).unwrap_or_default()
}
