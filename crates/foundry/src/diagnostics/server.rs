//! What Foundry answers over plain HTTP: its status, and the REST module's diagnostics.

use gamewarden_op::{Code, Error, Json, Result};
use jiff::tz::TimeZone;
use reqwest::Method;

use super::Entry;
use crate::{Login, Password, Settings, Source, net::Http};

const LONGEST_BODY: usize = 8 << 20;

/// None for the sample world.
pub async fn status(settings: &Settings) -> Option<Result<Json<'static>>> {
    let Source::Server(login) = &settings.source else { return None };
    let status = get(login, "/api/status", None).await;
    Some(status.map(|mut status| {
        status.retain_keys(|key| {
            matches!(key, "active" | "version" | "world" | "system" | "systemVersion" | "users" | "uptime")
        });
        status
    }))
}

/// None without a key.
async fn ask_module(settings: &Settings, path: &str) -> Option<Result<Json<'static>>> {
    let Source::Server(login) = &settings.source else { return None };
    Some(get(login, &format!("/api/diagnostics/{path}"), Some(settings.api_key.as_ref()?)).await)
}

pub async fn module_health(settings: &Settings) -> Option<Result<Json<'static>>> {
    let mut health = ask_module(settings, "health").await?;
    health.iter_mut().for_each(|it| it.retain_keys(|key| matches!(key, "status" | "performance" | "logs")));
    Some(health)
}

pub(super) async fn log(settings: &Settings) -> Option<Result<Vec<Entry>>> {
    let entries = |answer: Json<'_>| match answer.get("logs") {
        Json::List(logs) => Ok(logs.iter().filter_map(|it| Entry::read(it, &TimeZone::UTC)).collect()),
        _ => Err(Error::failed("The REST module's answer has no logs.").hint("Check the module's version.")),
    };
    Some(ask_module(settings, "logs?lines=1000&includeStack=true").await?.and_then(entries))
}

async fn get(login: &Login, path: &str, key: Option<&Password>) -> Result<Json<'static>> {
    let mut http = Http::new(login).await?;
    let request = key.into_iter().fold(http.request(Method::GET, path).timeout(login.timeout), |request, key| {
        request.header("x-api-key", &key.0)
    });
    let response = http.send(request).await?;
    let (status, name) = (response.status(), path.split('?').next().unwrap_or(path));
    let body = http.body_within(response, LONGEST_BODY).await?;
    Json::parse(&body).ok().filter(|json| status.is_success() && json.is_object()).map(Json::into_owned).ok_or_else(
        || {
            let hint = match (key, status.as_u16()) {
                (None, _) => "Check that the address is Foundry's.",
                (Some(_), 401 | 403) => "Check FOUNDRY_API_KEY.",
                (Some(_), _) => "Check that the REST module is active, or use FOUNDRY_LOG_DIR instead.",
            };
            Error::new(Code::Unreachable, format!("{name} gave no usable answer (HTTP {}).", status.as_u16()))
                .hint(hint)
        },
    )
}
