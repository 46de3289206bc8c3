//! One connection's life: download the world, then apply everything that the server says.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gamewarden_op::{Code, Error, Json, Result};
use serde_json::json;
use tokio::{
    sync::{mpsc::UnboundedReceiver, oneshot},
    task::JoinSet,
};

use super::{
    driver,
    events::interpret,
    pen,
    state::{Command, Shared},
};
use crate::{
    Login,
    net::{Incoming, Payload, Socket},
    world::{Kind, Resync, World},
};

/// A restarted host answers a ping with a reset, so this bounds how long a dead socket goes unnoticed.
const PING_EVERY: Duration = Duration::from_secs(1);
/// The server says nothing while it writes out a world, nor between the parts of one on a slow line.
const LOAD_LIMIT: Duration = Duration::from_secs(300);

/// What an ack that we wait for will bring.
enum Awaited {
    World,
    Document(Kind, String, Instant),
    Get(oneshot::Sender<Payload>, Instant),
    Write(oneshot::Sender<Result<Payload>>),
}

impl Awaited {
    fn is_download(&self) -> bool {
        matches!(self, Self::World | Self::Get(..))
    }
}

pub struct Follower<'a> {
    shared: &'a Arc<Shared>,
    login: &'a Login,
    socket: Socket,
    awaited: foldhash::HashMap<u64, Awaited>,
    /// During a load, the events since it was asked for. The download may or may not include them.
    backlog: Option<Vec<Payload>>,
    parsing: JoinSet<Result<World>>,
    last_heard: Instant,
    /// Whether the server has been heard since a download was asked for. Only then is a long silence its work.
    is_working: bool,
}

impl<'a> Follower<'a> {
    pub fn new(shared: &'a Arc<Shared>, login: &'a Login, socket: Socket) -> Self {
        Self {
            shared,
            login,
            socket,
            awaited: Default::default(),
            backlog: None,
            parsing: JoinSet::new(),
            last_heard: Instant::now(),
            is_working: false,
        }
    }

    /// Returns `Ok` when nobody needs the session any more.
    pub async fn follow(mut self, commands: &mut UnboundedReceiver<Command>) -> Result<()> {
        self.resync(Resync::World).await?;
        let mut pings = tokio::time::interval_at(tokio::time::Instant::now() + PING_EVERY, PING_EVERY);
        pings.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let resyncs = tokio::select! {
                incoming = self.socket.next() => self.receive(incoming?)?,
                Some(parsed) = self.parsing.join_next() => {
                    self.adopt(parsed.map_err(|error| Error::failed(format!("Loading the world failed: {error}.")))??)?
                }
                _ = pings.tick() => self.check_pulse().await?,
                command = commands.recv() => match command {
                    None => return Ok(()),
                    Some(Command::Reload) => vec![Resync::World],
                    Some(Command::Get(request, reply)) => self.ask(request, Awaited::Get(reply, Instant::now())).await.map(|()| Vec::new())?,
                    Some(Command::Write(request, load, reply)) => self.write(request, load, reply).await.map(|()| Vec::new())?,
                },
            };
            for resync in resyncs {
                self.resync(resync).await?;
            }
        }
    }

    async fn ask(&mut self, arguments: serde_json::Value, awaited: Awaited) -> Result<()> {
        if awaited.is_download() && !self.awaited.values().any(Awaited::is_download) {
            // The pong comes before the server falls silent to write the download out.
            self.is_working = false;
            self.socket.ping().await?;
        }
        self.awaited.insert(self.socket.ask(arguments).await?, awaited);
        Ok(())
    }

    async fn write(
        &mut self,
        request: serde_json::Value,
        load: u64,
        reply: oneshot::Sender<Result<Payload>>,
    ) -> Result<()> {
        if self.backlog.is_some() || self.shared.state.read().loads != load || reply.is_closed() {
            _ = reply.send(Err(pen::not_sent()));
            return Ok(());
        }
        self.ask(json!(["modifyDocument", request]), Awaited::Write(reply)).await
    }

    async fn resync(&mut self, what: Resync) -> Result<()> {
        match what {
            Resync::Pack(id) => {
                self.shared.cache.remove(&id);
                Ok(())
            }
            // The load under way ends with its backlog applied, which asks for anything still unsure.
            _ if self.backlog.is_some() => Ok(()),
            Resync::World => {
                self.backlog = Some(Vec::new());
                // An answer from before the download must not overwrite it.
                self.awaited.retain(|_, awaited| !matches!(awaited, Awaited::Document(..)));
                self.shared.update(|state| {
                    state.activity = "Downloading the world";
                    state.stale_since.get_or_insert_with(jiff::Timestamp::now);
                });
                self.ask(json!(["world"]), Awaited::World).await
            }
            Resync::Document(kind, id) => {
                self.ask(get(kind, json!({"_id": id}), None), Awaited::Document(kind, id, Instant::now())).await
            }
        }
    }

    async fn check_pulse(&mut self) -> Result<Vec<Resync>> {
        // A whole pack can take as long as a world. A request whose caller has given up does not count.
        self.awaited.retain(|_, awaited| !matches!(awaited, Awaited::Get(reply, asked) if reply.is_closed() || asked.elapsed() > LOAD_LIMIT));
        let is_loading = self.backlog.is_some() || self.awaited.values().any(Awaited::is_download);
        let limit = if is_loading && self.is_working { LOAD_LIMIT } else { self.login.timeout.max(PING_EVERY * 3) };
        if self.last_heard.elapsed() > limit {
            let message = format!("Foundry has been silent for {} s.", limit.as_secs());
            return Err(Error::new(Code::Unreachable, message).hint("Check the network, and that Foundry is running."));
        }
        self.socket.ping().await?;
        let is_overdue = |awaited: &Awaited| matches!(awaited, Awaited::Document(.., asked) if asked.elapsed() > limit);
        Ok(Vec::from_iter(self.awaited.values().any(is_overdue).then_some(Resync::World)))
    }

    fn receive(&mut self, incoming: Incoming) -> Result<Vec<Resync>> {
        self.is_working = true;
        // A server that answers pings but never sends the world must still run out of time.
        if self.backlog.is_none() {
            self.last_heard = Instant::now();
        }
        match incoming {
            Incoming::Heartbeat => Ok(Vec::new()),
            Incoming::Event(payload) => self.apply(payload),
            Incoming::Ack(id, payload) => match self.awaited.remove(&id) {
                Some(awaited) => self.acknowledge(awaited, payload),
                None => Ok(Vec::new()),
            },
        }
    }

    fn apply(&mut self, payload: Payload) -> Result<Vec<Resync>> {
        let resyncs = interpret(&payload, |change| self.shared.edit_world(change));
        self.backlog.iter_mut().for_each(|backlog| backlog.push(payload.clone()));
        resyncs
    }

    fn acknowledge(&mut self, awaited: Awaited, payload: Payload) -> Result<Vec<Resync>> {
        match awaited {
            // The sender gets no broadcast of its own write.
            Awaited::Write(reply) => {
                let resyncs = self.apply(payload.clone());
                _ = reply.send(Ok(payload));
                return resyncs;
            }
            Awaited::Get(reply, _) => _ = reply.send(payload),
            Awaited::World => _ = self.parsing.spawn_blocking(move || World::load(&payload.text, payload.start + 1)),
            Awaited::Document(kind, id, _) => match documents(&payload) {
                Ok(found) => {
                    let json = found.iter().find(|json| json.text("_id") == id);
                    self.shared.state.write().world.iter_mut().for_each(|world| world.replace(kind, &id, json));
                }
                Err(error) => {
                    tracing::warn!("could not read {}.{id} again: {}", kind.document_type(), error.message);
                    return Ok(vec![Resync::World]);
                }
            },
        }
        Ok(Vec::new())
    }

    fn adopt(&mut self, mut world: World) -> Result<Vec<Resync>> {
        let mut resyncs = Vec::new();
        for event in self.backlog.take().unwrap_or_default() {
            resyncs.extend(interpret(&event, |change| Some(change(&mut world)))?);
        }
        // The copy that this one replaces has told of those.
        world.happenings.clear();
        self.last_heard = Instant::now();
        tracing::info!("{}: loaded world {:?}", self.login.url, world.about.id);
        tokio::task::spawn_blocking(driver::publish(self.shared, world));
        Ok(resyncs)
    }
}

pub fn get(kind: Kind, query: serde_json::Value, pack: Option<&str>) -> serde_json::Value {
    let operation = json!({"action": "get", "query": query, "pack": pack, "index": false, "broadcast": false});
    json!(["modifyDocument", {"type": kind.document_type(), "action": "get", "operation": operation}])
}

pub fn documents(ack: &Payload) -> Result<Vec<Json<'_>>> {
    let unreadable = |why: &str| {
        Error::failed(format!("Foundry did not send the document: {}.", gamewarden_op::text::clip(why, 200)))
    };
    let Json::List(mut arguments) = ack.json().map_err(|error| unreadable(&error.to_string()))? else {
        return Err(unreadable("no reply"));
    };
    let mut reply = arguments.drain(..).next().unwrap_or_default();
    match reply.remove("result") {
        Json::List(found) if reply.get("error").is_null() => Ok(found),
        _ => Err(unreadable(reply.first_text(&["error.message"]).unwrap_or("no reason given"))),
    }
}
