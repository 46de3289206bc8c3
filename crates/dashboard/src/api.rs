//! What the page asks of the hub. Every request is a POST of JSON, and all but `login` need a session.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode},
    middleware,
    response::{IntoResponse, Response},
    routing::post,
};
use gamewarden_engine::{
    activity::Filter,
    jobs::{Change, Selection, Who},
    policy::Edit,
    providers::{Loan, Ruling, Verb},
};
use gamewarden_op::{Choice, Code, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Site, guard};

const LONGEST_POLL: Duration = Duration::from_secs(20);
/// Room for the policy twice over: as it was, and as it is to be.
const LARGEST_BODY: usize = 3 << 20;

pub fn routes(site: &Site) -> Router {
    Router::new()
        .route("/api/state", post(state))
        .route("/api/answer", post(answer))
        .route("/api/revoke", post(revoke))
        .route("/api/activity", post(activity))
        .route("/api/undo", post(undo))
        .route("/api/jobs", post(jobs))
        .route("/api/job", post(job))
        .route("/api/steer", post(steer))
        .route("/api/providers", post(providers))
        .route("/api/rule", post(rule))
        .route("/api/policy", post(policy))
        .route("/api/edit", post(edit))
        .route("/api/http", post(http))
        .route("/api/token", post(token))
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

fn fingerprint(text: &str) -> String {
    format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(text))
}

/// Answers once there is something other than the version that the page has.
async fn state(State(site): State<Site>, headers: HeaderMap, Json(known): Json<String>) -> Response {
    let (engine, started) = (site.host.engine(), Instant::now());
    let _watcher = engine.watch();
    loop {
        if !site.logins.knows(guard::token(&headers)) {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        let policy = engine.policy.current();
        let mut state = json!({
            "desk": engine.desk(),
            "games": site.host.games(),
            "endpoint": site.host.endpoint(),
            "fault": policy.fault,
            "policyVersion": fingerprint(&format!("{}{:?}", policy.text, site.host.scope())),
            "providersVersion": format!("{}.{}", std::process::id(), engine.providers_version()),
            "unreviewed": policy.providers.all().filter(|it| it.standing.needs_review()).count(),
            "activityVersion": format!("{}.{}", std::process::id(), engine.activity.revision()),
            "jobsVersion": format!("{}.{}", std::process::id(), engine.jobs.revision()),
        });
        let version = fingerprint(&state.to_string());
        if version != known || started.elapsed() > LONGEST_POLL {
            state["version"] = version.into();
            return Json(state).into_response();
        }
        engine.next_look().await;
    }
}

#[derive(Deserialize)]
struct Answer {
    id: String,
    choice: Choice,
}

async fn answer(State(site): State<Site>, Json(Answer { id, choice }): Json<Answer>) -> Response {
    respond(site.host.engine().answer(&id, choice, "the dashboard"))
}

async fn revoke(State(site): State<Site>, Json(id): Json<String>) -> Response {
    respond(Ok(site.host.engine().revoke(Some(&id))))
}

async fn activity(State(site): State<Site>, Json(filter): Json<Filter>) -> Response {
    respond(site.host.engine().activity.query(filter).await)
}

async fn undo(State(site): State<Site>, Json(entry): Json<i64>) -> Response {
    respond(site.host.undo(entry).await)
}

async fn jobs(State(site): State<Site>, Json(cursor): Json<Option<String>>) -> Response {
    respond(site.host.engine().jobs.list(Who::Dashboard, true, cursor.as_deref(), 20))
}

async fn job(State(site): State<Site>, Json(selection): Json<Selection>) -> Response {
    respond(site.host.engine().jobs.detail(Who::Dashboard, &selection))
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Steer {
    Pause(String),
    Resume(String),
    Cancel(String),
    Update(Change),
}

async fn steer(State(site): State<Site>, Json(steer): Json<Steer>) -> Response {
    let (engine, who) = (site.host.engine(), Who::Dashboard);
    respond(match steer {
        Steer::Pause(id) => engine.pause_job(who, &id).await,
        Steer::Resume(id) => engine.resume_job(who, &id),
        Steer::Cancel(id) => engine.cancel_job(who, &id).await,
        Steer::Update(change) => engine.update_job(who, change),
    })
}

async fn providers(State(site): State<Site>) -> Response {
    respond(Ok(site.host.engine().provider_cards()))
}

async fn rule(State(site): State<Site>, Json(ruling): Json<Ruling>) -> Response {
    let ruled = async {
        let loan = if let Verb::Enable { .. } = ruling.verb { site.host.loan(&ruling.name)? } else { Loan::default() };
        site.host.engine().rule_on_provider(ruling, loan, "the dashboard").await
    };
    respond(ruled.await)
}

async fn policy(State(site): State<Site>) -> Response {
    let engine = site.host.engine();
    respond(Ok(engine.policy.current().overview(engine.catalogue, &site.host.scope())))
}

async fn edit(State(site): State<Site>, Json(edit): Json<Edit>) -> Response {
    respond(site.host.engine().policy.edit(&edit))
}

async fn http(State(site): State<Site>, Json(on): Json<bool>) -> Response {
    respond(site.host.set_http(on))
}

/// Asked for only when the button is pressed, so that the token is never in the page.
async fn token(State(site): State<Site>) -> Response {
    respond(site.host.http_token())
}

async fn login(State(site): State<Site>, Json(code): Json<String>) -> Response {
    respond(site.logins.redeem(&code))
}

async fn logout(State(site): State<Site>, headers: HeaderMap) -> Response {
    respond(site.logins.end(guard::token(&headers)))
}
