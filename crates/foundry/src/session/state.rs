use std::{sync::Arc, time::Instant};

use gamewarden_op::{Error, Result};
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot, watch};

use super::{cache::Cache, feed::Feed, pen::Turn};
use crate::{Source, disk::Watch, net::Payload, world::World};

/// What callers ask of the task that owns the socket.
pub enum Command {
    /// Load the world again; when disconnected, try now.
    Reload,
    /// A `modifyDocument` request that only reads.
    Get(serde_json::Value, oneshot::Sender<Payload>),
    /// A `modifyDocument` request, to be sent only while the world is still of this load.
    Write(serde_json::Value, u64, oneshot::Sender<Result<Payload>>),
}

/// A connection's task runs for as long as someone holds its session.
pub struct Session {
    pub shared: Arc<Shared>,
    pub commands: mpsc::UnboundedSender<Command>,
    /// Held from a write's plan to its ack.
    pub turn: Arc<Turn>,
}

pub struct Shared {
    pub source: Source,
    pub cache: Cache,
    pub state: RwLock<State>,
    /// Ticks when a load or an index is finished, or an attempt fails.
    pub milestones: watch::Sender<()>,
    /// Ticks when the feed grows.
    pub news: watch::Sender<()>,
}

#[derive(Default)]
pub struct State {
    pub world: Option<World>,
    pub feed: Feed,
    /// For a world on disk: its files, and when they were last looked at.
    pub files: Mutex<(Watch, Option<Instant>)>,
    /// Since when `world` has not been following the server.
    pub stale_since: Option<Timestamp>,
    /// Why the last attempt failed, until one succeeds.
    pub failure: Option<(Error, Instant)>,
    /// What a waiting caller is told.
    pub activity: &'static str,
    /// The server has taken this login's password at least once.
    pub is_accepted: bool,
    pub loads: u64,
    pub failures: u64,
    pub loaded_at: Option<Timestamp>,
}

impl Shared {
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.write());
        self.milestones.send_replace(());
    }

    /// Changes our copy, if there is one, and puts what that amounts to into the feed.
    pub fn edit_world<T>(&self, change: impl FnOnce(&mut World) -> T) -> Option<T> {
        let mut state = self.state.write();
        let State { world, feed, .. } = &mut *state;
        let world = world.as_mut()?;
        let outcome = change(world);
        if !world.happenings.is_empty() {
            feed.collect(world);
            self.news.send_replace(());
        }
        Some(outcome)
    }

    pub fn connection(&self) -> Connection {
        let state = self.state.read();
        let user = if let Source::Server(login) = &self.source { Some(login.user.clone()) } else { None };
        let status = match (&state.world, &state.failure) {
            (Some(_), _) if state.stale_since.is_some() => "stale",
            (Some(_), _) => "live",
            (None, Some(_)) => "disconnected",
            (None, None) => "connecting",
        };
        Connection {
            address: self.source.address().into(),
            user,
            status: status.into(),
            world: state.world.as_ref().map(|world| world.about.title.clone()),
            loaded_at: state.loaded_at.map(|at| format!("{at:.0}")),
            loads: state.loads,
            problem: state.failure.as_ref().map(|(error, _)| error.message.clone()),
        }
    }
}

/// The state of one connection, fit to show: it has no secret in it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    pub address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// `connecting`, `live`, `stale` or `disconnected`.
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loaded_at: Option<String>,
    pub loads: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}
