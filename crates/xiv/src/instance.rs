//! One game client, as the hub knows it across reloads of its plugin.

use std::sync::Arc;

use gamewarden_op::{Peer, Result};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::{sync::watch, time::Instant};

use crate::{
    Games,
    ring::{Batch, ChatLine, Event, Ring},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hello {
    /// The game's process id.
    pub instance: String,
    pub plugin_version: String,
    pub data_version: String,
    pub language: String,
    pub chat_channels: Vec<String>,
    pub containers: Vec<String>,
    pub status: Status,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub character: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    /// By the button in the game.
    pub stopped: bool,
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub bell_location: String,
}

#[derive(Deserialize)]
pub struct Push {
    status: Status,
    chat: Batch<ChatLine>,
    events: Batch<Event>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub instance: String,
    #[serde(flatten)]
    pub status: Status,
    pub connected: bool,
    pub plugin_version: String,
}

/// One load of the plugin.
pub struct Line {
    pub peer: Arc<dyn Peer>,
    pub hello: Hello,
}

#[derive(Clone)]
pub struct Presence {
    /// The last one, also after it has ended.
    pub line: Arc<Line>,
    pub left: Option<Instant>,
}

pub struct Events {
    pub ring: Ring<Event>,
    /// Empty for all.
    pub types: Vec<String>,
}

/// How far a `navigate_to` has come.
pub struct Progress {
    pub phase: String,
    pub is_told_to_stop: bool,
}

pub struct Instance {
    pub id: String,
    pub presence: watch::Sender<Presence>,
    pub status: Mutex<Status>,
    pub chat: Mutex<Ring<ChatLine>>,
    pub events: watch::Sender<Events>,
    pub trip: watch::Sender<Option<Progress>>,
}

impl Instance {
    pub fn new(line: Arc<Line>) -> Self {
        Self {
            id: line.hello.instance.clone(),
            status: Mutex::new(line.hello.status.clone()),
            presence: watch::Sender::new(Presence { line, left: None }),
            trip: watch::Sender::default(),
            chat: Mutex::new(Ring::new(1_000)),
            events: watch::Sender::new(Events { ring: Ring::new(2_048), types: Vec::new() }),
        }
    }

    pub fn line(&self) -> Arc<Line> {
        self.presence.borrow().line.clone()
    }

    pub fn is_connected(&self) -> bool {
        self.presence.borrow().left.is_none()
    }

    /// By its id, its character's name, or `Name@World`.
    pub fn answers_to(&self, wanted: &str) -> bool {
        let (status, fold) = (self.status.lock(), crate::model::fold);
        let (name, world) = wanted.split_once('@').map_or((wanted, None), |(name, world)| (name, Some(world)));
        let is = |own: &Option<String>, given: &str| own.as_deref().is_some_and(|own| fold(own) == fold(given.trim()));
        wanted.trim() == self.id || is(&status.character, name) && world.is_none_or(|world| is(&status.world, world))
    }

    /// A spelling that `answers_to` takes, and that outlasts the process if it can.
    pub fn name(&self) -> String {
        match &*self.status.lock() {
            Status { character: Some(name), world: Some(world), .. } => format!("{name}@{world}"),
            _ => self.id.clone(),
        }
    }

    pub fn health(&self) -> Health {
        let (status, plugin_version) = (self.status.lock().clone(), self.line().hello.plugin_version.clone());
        Health { instance: self.id.clone(), status, connected: self.is_connected(), plugin_version }
    }

    pub fn take(&self, Push { status, chat, events }: Push) {
        *self.status.lock() = status;
        self.chat.lock().add(chat, |_| true);
        self.events.send_modify(|Events { ring, types }| {
            ring.add(events, |it| types.is_empty() || types.contains(&it.r#type))
        });
    }
}

/// A plugin's connection. Its game can be reached until this is dropped.
pub struct Backend {
    instance: Arc<Instance>,
    line: Arc<Line>,
}

impl Backend {
    pub fn attach(games: &Games, hello: Hello, peer: Arc<dyn Peer>) -> Result<Self> {
        let line = Arc::new(Line { peer, hello });
        Ok(Self { instance: games.admit(&line)?, line })
    }

    pub fn push(&self, push: Push) {
        self.instance.take(push);
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        self.instance.presence.send_if_modified(|presence| {
            let is_ours = Arc::ptr_eq(&presence.line, &self.line);
            presence.left = if is_ours { Some(Instant::now()) } else { presence.left };
            is_ours
        });
    }
}
