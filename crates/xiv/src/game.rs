//! One call's way to its game client.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use gamewarden_op::{Code, Context, Dimension, Error, Lost, Plan, Result, Target};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};
use tokio::time::{timeout, timeout_at};

use crate::{
    Aim, Games,
    games::{RELOADING, not_running},
    instance::{Instance, Line},
    model::{Object, Plugin, State},
};

/// The plugin gives up sooner on a game that draws no frames.
const PATIENCE: Duration = Duration::from_secs(30);

/// What a call's plan hands on to its run.
#[derive(Default)]
pub struct Choice {
    pub wanted: Option<String>,
    pub acts: bool,
    pub picked: OnceLock<Arc<Instance>>,
    /// What the plan saw. The plugin holds it against the game in the very frame in which it acts.
    pub expected: Mutex<gamewarden_op::Arguments>,
}

pub struct Game<'a> {
    pub cx: &'a Context,
    pub aim: &'a Aim,
    pub choice: Choice,
}

impl Game<'_> {
    pub fn games(&self) -> &Games {
        self.aim.games()
    }

    /// The same one for the whole call.
    pub async fn instance(&self) -> Result<&Arc<Instance>> {
        if let Some(picked) = self.choice.picked.get() {
            return Ok(picked);
        }
        let picked = self.aim.pick(self.choice.wanted.as_deref(), self.choice.acts).await?;
        Ok(self.choice.picked.get_or_init(|| picked))
    }

    /// Waits out a reload of the plugin.
    pub async fn line(&self) -> Result<Arc<Line>> {
        let mut presence = self.instance().await?.presence.subscribe();
        let left = presence.borrow().left;
        if let Some(left) = left {
            self.cx.progress("Waiting for the plugin to come back");
            timeout_at(left + RELOADING, presence.wait_for(|it| it.left.is_none()))
                .await
                .map_err(|_| not_running())?
                .ok();
        }
        Ok(presence.borrow().line.clone())
    }

    /// A primitive that changes nothing, and so is asked again after a reload.
    pub async fn look<T: DeserializeOwned>(&self, primitive: &str, params: Value) -> Result<T> {
        for _ in 0..3 {
            let line = self.line().await?;
            match timeout(PATIENCE, ask(&line, primitive, &params)).await.map_err(|_| silent(Code::Timeout))? {
                Ok(outcome) => return outcome,
                Err(Lost) => self.see_off(&line).await?,
            }
        }
        Err(not_running())
    }

    /// A connection's requests fail a moment before it counts as gone.
    async fn see_off(&self, line: &Arc<Line>) -> Result<()> {
        let mut presence = self.instance().await?.presence.subscribe();
        _ = timeout(RELOADING, presence.wait_for(|it| it.left.is_some() || !Arc::ptr_eq(&it.line, line))).await;
        Ok(())
    }

    /// A primitive that acts. It is never sent twice.
    pub async fn act<T: DeserializeOwned>(&self, primitive: &str, params: Value) -> Result<T> {
        self.act_within(PATIENCE, primitive, params).await
    }

    pub async fn act_within<T: DeserializeOwned>(
        &self,
        limit: Duration,
        primitive: &str,
        mut params: Value,
    ) -> Result<T> {
        params["expect"] = self.choice.expected.lock().clone().into();
        let outcome = timeout(limit, ask(&*self.line().await?, primitive, &params)).await;
        outcome.map_err(|_| silent(Code::OutcomeUnknown))?.unwrap_or_else(|Lost| {
            Err(Error::new(Code::OutcomeUnknown, "The plugin went away before it answered, so the outcome is unknown.")
                .hint("Look at the game before you repeat it."))
        })
    }

    pub async fn state(&self) -> Result<State> {
        self.look("state", Value::Null).await
    }

    /// Asked together, so that they take one frame.
    pub async fn state_and<T: DeserializeOwned>(&self, primitive: &str, params: Value) -> Result<(State, T)> {
        self.instance().await?;
        tokio::try_join!(self.state(), self.look(primitive, params))
    }

    pub async fn surroundings(&self) -> Result<(State, Vec<Object>)> {
        self.state_and("objects", Value::Null).await
    }

    pub async fn plugins(&self) -> Result<Vec<Plugin>> {
        self.look("plugins", Value::Null).await
    }

    /// A plan for this character, job and zone, as the game has them. It holds only while they stay so.
    pub fn plan(&self, state: &State, preview: String) -> Plan {
        let mut targets = vec![Target::new(Dimension::Territories, state.territory.id, &state.territory.name)];
        targets.extend(state.player.iter().map(|it| Target::new(Dimension::ClassJobs, it.job.id, &it.job.name)));
        let content_id = state.player.as_ref().map(|it| it.content_id).unwrap_or_default();
        self.expect("contentId", json!(content_id));
        self.expect("territoryId", json!(state.territory.id));
        self.expect("classJobId", json!(state.player.as_ref().map_or(0, |it| it.job.id)));
        let who = state
            .player
            .as_ref()
            .map_or("At the title screen".into(), |it| format!("As {}, in {}", it.name, state.territory.name));
        Plan { targets, subjects: vec![content_id.to_string()], preview: vec![preview, who], ..Plan::default() }
    }

    pub fn expect(&self, what: &str, value: Value) {
        self.choice.expected.lock().insert(what.into(), value);
    }
}

pub async fn ask<T: DeserializeOwned>(line: &Line, primitive: &str, params: &Value) -> Result<Result<T>, Lost> {
    let params = to_raw_value(params).unwrap_or_default();
    let unreadable = |error| {
        Error::failed(format!("The plugin's answer to {primitive} could not be read: {error}."))
            .hint("Update the plugin and Gamewarden together.")
    };
    let parse = |json: Box<RawValue>| serde_json::from_str(json.get()).map_err(unreadable);
    Ok(line.peer.ask(&format!("xiv.{primitive}"), &params, None).1.await?.and_then(parse))
}

fn silent(code: Code) -> Error {
    Error::new(code, "The game did not answer in time.")
        .hint("See whether it has frozen, and look before you repeat an action.")
}
