//! What a person's console can ask of the hub, be it the page or a window in a game.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::{Duration, Instant},
};

use gamewarden_engine::{
    jobs::{Change, Who},
    providers::{Ruling, Verb},
};
use gamewarden_op::{Choice, Code, Error, Result};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::Host;

const LONGEST_POLL: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Dashboard,
    /// With the port on which it starts the HTTP server.
    Game(u16),
}

#[derive(Deserialize)]
struct Answer {
    id: String,
    choice: Choice,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Steer {
    Pause(String),
    Resume(String),
    Cancel(String),
    Update(Change),
}

pub async fn operate(host: &dyn Host, place: Place, name: &str, body: &str) -> Result<Value> {
    fn parse<T: DeserializeOwned>(body: &str) -> Result<T> {
        serde_json::from_str(body).map_err(|error| Error::invalid(format!("The request is malformed: {error}.")))
    }

    let (engine, words) = (host.engine(), if place == Place::Dashboard { "the dashboard" } else { "the game" });
    let who = Who::Person(words);
    Ok(match name {
        "state" => state(host, &parse::<String>(body)?).await,
        "answer" => json!(parse(body).and_then(|Answer { id, choice }| engine.answer(&id, choice, words))?),
        "revoke" => json!(engine.revoke(Some(&parse::<String>(body)?))),
        "activity" => json!(engine.activity.query(parse(body)?).await?),
        "undo" => json!(host.undo(parse(body)?).await?),
        "jobs" => {
            let mut page = json!(engine.jobs.list(who, true, parse::<Option<String>>(body)?.as_deref(), 20)?);
            page["loss"] = engine.jobs.loss().into();
            page
        }
        "job" => json!(engine.jobs.detail(who, &parse(body)?)?),
        "steer" => json!(match parse(body)? {
            Steer::Pause(id) => engine.pause_job(who, &id).await,
            Steer::Resume(id) => engine.resume_job(who, &id),
            Steer::Cancel(id) => engine.cancel_job(who, &id).await,
            Steer::Update(change) => engine.update_job(who, change),
        }?),
        "providers" => json!(engine.provider_cards()),
        "rule" => {
            let ruling: Ruling = parse(body)?;
            let loan =
                matches!(ruling.verb, Verb::Enable { .. }).then(|| host.loan(&ruling.name, place)).transpose()?;
            json!(engine.rule_on_provider(ruling, loan.unwrap_or_default(), words).await?)
        }
        "policy" => json!(engine.policy.current().overview(engine.catalogue, &host.scope())),
        "edit" => json!(engine.policy.edit(&parse(body)?)?),
        "http" => json!(host.set_http(parse(body)?, place)?),
        // Asked for only when its button is pressed, so that it is never on a screen.
        "token" => json!(host.http_token(place)?),
        _ => return Err(Error::new(Code::NotFound, "The hub has no such request.")),
    })
}

fn fingerprint(text: &str) -> String {
    format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(text))
}

/// Answers once there is something other than the version that the console has.
async fn state(host: &dyn Host, known: &str) -> Value {
    let (engine, started) = (host.engine(), Instant::now());
    let _watcher = engine.watch();
    loop {
        let policy = engine.policy.current();
        let mut state = json!({
            "desk": engine.desk(),
            "games": host.games(),
            "endpoint": host.endpoint(),
            "fault": policy.fault,
            "policyVersion": fingerprint(&format!("{}{:?}", policy.text, host.scope())),
            "providersVersion": format!("{}.{}", std::process::id(), engine.providers_version()),
            "unreviewed": policy.providers.all().filter(|it| it.standing.needs_review()).count(),
            "activityVersion": format!("{}.{}", std::process::id(), engine.activity.revision()),
            "jobsVersion": format!("{}.{}", std::process::id(), engine.jobs.revision()),
        });
        let version = fingerprint(&state.to_string());
        if version != known || started.elapsed() > LONGEST_POLL {
            state["version"] = version.into();
            return state;
        }
        engine.next_look().await;
    }
}
