//! The page's way to the console. Every request is a POST of JSON, and all but `login` need a session.

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, State},
    http::{HeaderMap, StatusCode},
    middleware,
    response::{IntoResponse, Response},
    routing::post,
};
use gamewarden_op::{Code, Result};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{Place, Site, guard};

/// Room for the policy twice over: as it was, and as it is to be.
const LARGEST_BODY: usize = 3 << 20;

pub fn routes(site: &Site) -> Router {
    Router::new()
        .route("/api/{name}", post(operate))
        .route("/api/logout", post(logout))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .route_layer(middleware::from_fn_with_state(site.clone(), guard::signed_in))
        .route("/api/login", post(login).layer(DefaultBodyLimit::max(1024)))
        .with_state(site.clone())
}

fn respond(outcome: Result<impl Serialize>) -> Response {
    match outcome {
        Ok(value) => Json(value).into_response(),
        Err(error) if error.code == Code::Denied => (StatusCode::FORBIDDEN, Json(error)).into_response(),
        Err(error) => (StatusCode::CONFLICT, Json(error)).into_response(),
    }
}

async fn operate(
    State(site): State<Site>,
    Path(name): Path<String>,
    headers: HeaderMap,
    Json(body): Json<Box<RawValue>>,
) -> Response {
    let signed_out = async {
        while site.logins.knows(guard::token(&headers)) {
            site.host.engine().next_look().await;
        }
    };
    tokio::select! {
        biased;
        () = signed_out => StatusCode::UNAUTHORIZED.into_response(),
        outcome = crate::operate(&*site.host, Place::Dashboard, &name, body.get()) => respond(outcome),
    }
}

async fn login(State(site): State<Site>, Json(code): Json<String>) -> Response {
    respond(site.logins.redeem(&code))
}

async fn logout(State(site): State<Site>, headers: HeaderMap) -> Response {
    respond(site.logins.end(guard::token(&headers)))
}
