//! Streamable HTTP, for one caller with one token.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, Uri, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use gamewarden_op::{Service, secret};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use serde_json::value::RawValue;
use tokio::net::TcpListener;

use crate::{Identity, handler::Handler};

pub const HTTP_PATH: &str = "/mcp";
const LARGEST_BODY: usize = gamewarden_op::Request::LARGEST;
/// How long an answer is kept for a client whose stream broke, which is told to come back after 3 s.
const RESUMABLE: Duration = Duration::from_secs(5);

/// Serves until the future is dropped, which also ends every session and stream.
pub async fn serve_http(listener: TcpListener, service: Arc<dyn Service>, identity: Identity, token: String) {
    let config = StreamableHttpServerConfig::default().with_max_request_body_bytes(LARGEST_BODY);
    let running = config.cancellation_token.clone();
    let _stop = running.clone().drop_guard();
    let as_tree = |json: Box<RawValue>| serde_json::from_str(json.get()).unwrap_or_default();
    let handler = move || Ok(Handler::new(service.clone(), identity.clone(), as_tree));
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.completed_cache_ttl = RESUMABLE;
    let mcp = StreamableHttpService::new(handler, Arc::new(sessions), config);
    let app =
        Router::new().route_service(HTTP_PATH, mcp).layer(middleware::from_fn_with_state(Arc::from(token), guard));
    // Small writes follow each other on an event stream, and must not wait for an ack.
    let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
    _ = axum::serve(listener, app).with_graceful_shutdown(running.cancelled_owned()).await;
}

/// A web page can reach a loopback port, directly or by rebinding a name of its own. Host and Origin give it away.
async fn guard(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let hosts = headers.get_all(header::HOST);
    let is_local = hosts.iter().count() == 1
        && hosts.iter().all(|host| is_loopback(host, &[None]))
        && headers.get_all(header::ORIGIN).iter().all(|origin| is_loopback(origin, &[Some("http"), Some("https")]));
    if !is_local {
        return (StatusCode::FORBIDDEN, "Host and Origin must be 127.0.0.1 or localhost.\n").into_response();
    }
    let given = headers.get(header::AUTHORIZATION).and_then(|value| secret::bearer(value.as_bytes()));
    if !given.is_some_and(|given| secret::matches(given, &token)) {
        let text = "Send `Authorization: Bearer TOKEN`. `gamewarden dashboard` has a button that copies the token.\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], text).into_response();
    }
    let length = headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse::<usize>().ok());
    if length.is_some_and(|length| length > LARGEST_BODY) {
        discard(request).await;
        return (StatusCode::PAYLOAD_TOO_LARGE, "The body is over 1 MiB. Send less at a time.\n").into_response();
    }
    next.run(request).await
}

/// A client that is cut off while it still sends sees a reset, and not our answer.
async fn discard(request: Request) {
    use futures_util::StreamExt;

    if !request.headers().contains_key(header::EXPECT) {
        let chunks = request.into_body().into_data_stream().take_while(|chunk| std::future::ready(chunk.is_ok()));
        _ = tokio::time::timeout(Duration::from_millis(250), chunks.count()).await;
    }
}

fn is_loopback(value: &HeaderValue, schemes: &[Option<&str>]) -> bool {
    let Ok(uri) = Uri::try_from(value.as_bytes()) else { return false };
    let host = uri.authority().filter(|it| !it.as_str().contains('@')).map(|it| it.host().to_lowercase());
    schemes.contains(&uri.scheme_str()) && matches!(host.as_deref(), Some("127.0.0.1" | "localhost" | "[::1]"))
}
