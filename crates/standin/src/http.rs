//! The join page, the login, the status and the REST module.

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use serde_json::{Value, json};

use crate::Server;

const NO_WORLD: &str = "<!DOCTYPE html><title>No Active Game</title>";

pub fn router(server: &Server) -> Router {
    let path = |path: &str| format!("{}{path}", server.options.prefix);
    let api = Router::new()
        .route(&path("/api/status"), get(status))
        .route(&path("/api/diagnostics/{name}"), get(diagnostics));
    api.route(&path("/join"), get(page).post(join)).with_state(server.clone())
}

async fn status(State(server): State<Server>) -> Json<Value> {
    let (generation, build) = server.options.build;
    Json(json!({"active": !server.state.lock().world.is_null(), "version": format!("{generation}.{build}")}))
}

async fn diagnostics(State(server): State<Server>, headers: HeaderMap) -> Response {
    match &server.state.lock().rest_module {
        None => StatusCode::NOT_FOUND.into_response(),
        Some((key, _)) if headers.get("x-api-key").is_none_or(|given| given != key) => {
            StatusCode::UNAUTHORIZED.into_response()
        }
        Some((_, logs)) => Json(json!({"status": "healthy", "logs": logs})).into_response(),
    }
}

pub fn session_cookie(headers: &HeaderMap) -> Option<&str> {
    headers.get(header::COOKIE)?.to_str().ok()?.split("; ").find_map(|pair| pair.strip_prefix("session="))
}

async fn page(State(server): State<Server>) -> Response {
    let mut state = server.state.lock();
    let session = format!("session{}of{}", state.sessions.len(), state.login_attempts);
    state.sessions.insert(session.clone(), None);
    let page = if state.world.is_null() { NO_WORLD } else { "<!DOCTYPE html><title>Join</title>" };
    ([(header::SET_COOKIE, format!("session={session}; Path=/; HttpOnly"))], page).into_response()
}

async fn join(State(server): State<Server>, headers: HeaderMap, Json(form): Json<Value>) -> Response {
    let mut state = server.state.lock();
    state.login_attempts += 1;
    let text = |name| headers.get(name).and_then(|value: &header::HeaderValue| value.to_str().ok());
    let is_same_origin =
        text(header::ORIGIN).and_then(|origin| Some(origin.split_once("://")?.1)) == text(header::HOST);
    if server.options.build >= (14, 369) && !is_same_origin {
        return (StatusCode::BAD_REQUEST, Json(json!({"error": "The request could not be processed."})))
            .into_response();
    }
    let id = form[if server.options.build >= (14, 367) { "userId" } else { "userid" }].as_str().unwrap_or_default();
    let user = state.world["users"].as_array().into_iter().flatten().find(|user| user["_id"] == id);
    let refusal = match user {
        _ if state.world.is_null() => return NO_WORLD.into_response(),
        None => "JOIN.ErrorUserDoesNotExist",
        Some(user) if user["role"] == 0 => "JOIN.ErrorBanned",
        Some(_) if form["password"] != state.passwords.get(id).map_or("", String::as_str) => {
            "JOIN.ErrorInvalidPassword"
        }
        Some(_) => {
            let session = session_cookie(&headers).and_then(|session| state.sessions.get_mut(session));
            session.into_iter().for_each(|user| *user = Some(id.into()));
            return Json(json!({"status": "success", "redirect": "/game"})).into_response();
        }
    };
    (StatusCode::UNAUTHORIZED, refusal).into_response()
}
