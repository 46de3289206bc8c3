//! A Foundry VTT stand-in for tests, on a real Socket.IO server library, on loopback only.
//!
//! It follows public descriptions of Foundry's login and socket. It applies what clients write. A test
//! can also edit its world and send any broadcast, so that the two disagree on purpose.

mod documents;
mod http;
mod sockets;
mod tls;

use std::{collections::HashMap, net::TcpListener, sync::Arc, time::Duration};

use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use socketioxide::SocketIo;
pub use tls::Signer;
use tokio::runtime::Runtime;

#[derive(Clone)]
pub struct Options {
    /// Generation and build. They pick the rules for login and sessions.
    pub build: (u32, u32),
    pub prefix: &'static str,
    pub tls: Option<Signer>,
}

impl Default for Options {
    fn default() -> Self {
        Self { build: (13, 348), prefix: "", tls: None }
    }
}

#[derive(Default)]
pub struct State {
    /// Null when the server is on its setup screen.
    pub world: Value,
    /// By user id. A user without one has the empty password.
    pub passwords: HashMap<String, String>,
    /// The documents of each compendium, by its id.
    pub packs: HashMap<String, Vec<Value>>,
    /// The REST module's key, and its log.
    pub rest_module: Option<(&'static str, Value)>,
    /// How long the world takes to send, after it was copied.
    pub world_delay: Duration,
    pub login_attempts: usize,
    pub downloads: usize,
    /// How often a client has asked for a whole compendium.
    pub pack_downloads: usize,
    /// Every write that a client has sent.
    pub writes: Vec<Value>,
    pub next_write: Fate,
    /// Session ids, with the user that each is signed in as.
    sessions: HashMap<String, Option<String>>,
}

/// What becomes of a client's write.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fate {
    #[default]
    Answered,
    Refused,
    /// It is applied, and no ack comes.
    Unanswered,
    /// The connection drops, after the write is applied or before.
    Dropped {
        applied: bool,
    },
}

#[derive(Clone)]
struct Server {
    options: Options,
    state: Arc<Mutex<State>>,
}

pub struct StandIn {
    server: Server,
    port: u16,
    identity: Option<tls::Identity>,
    running: Option<(Runtime, SocketIo)>,
}

impl StandIn {
    pub fn start(world: Value, options: Options) -> Self {
        let identity = options.tls.map(tls::Identity::new);
        let server = Server { options, state: Arc::new(Mutex::new(State { world, ..State::default() })) };
        let mut standin = Self { server, port: 0, identity, running: None };
        standin.resume();
        standin
    }

    pub fn url(&self) -> String {
        let scheme = if self.identity.is_some() { "https" } else { "http" };
        format!("{scheme}://127.0.0.1:{}{}", self.port, self.server.options.prefix)
    }

    /// The authority that signed its certificate, as PEM.
    pub fn authority(&self) -> &str {
        &self.identity.as_ref().expect("it was started with TLS").authority
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.server.state.lock()
    }

    /// Sends an event to everyone who is signed in. A tuple gives several arguments.
    pub fn broadcast(&self, event: &str, arguments: &impl serde::Serialize) {
        let (runtime, io) = self.running.as_ref().expect("it is running");
        runtime.block_on(io.to(sockets::SIGNED_IN).emit(event, arguments)).expect("the event can be sent");
    }

    /// Writes as another user's browser would, and returns the reply.
    pub fn modify(&self, request: &Value) -> Value {
        // The lock is held while broadcasting, so that clients hear of writes in the order that they happened.
        let mut state = self.state();
        let reply = documents::modify(&mut state, request);
        if reply["error"].is_null() {
            self.broadcast("modifyDocument", &reply);
        }
        reply
    }

    /// Dies as a process does: every socket closes, and every session is forgotten.
    pub fn crash(&mut self) {
        self.running = None;
        self.state().sessions.clear();
    }

    /// Listens again, on the same port.
    pub fn resume(&mut self) {
        let listener = TcpListener::bind(("127.0.0.1", self.port)).expect("the port is free");
        listener.set_nonblocking(true).expect("it is a socket");
        self.port = listener.local_addr().expect("it is bound").port();
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a runtime");
        let entered = runtime.enter();
        let (layer, io) = sockets::layer(&self.server);
        let app = http::router(&self.server).layer(layer);
        let listener = tokio::net::TcpListener::from_std(listener).expect("it is a socket");
        match &self.identity {
            Some(identity) => runtime.spawn(axum::serve(identity.wrap(listener), app).into_future()),
            None => runtime.spawn(axum::serve(listener, app).into_future()),
        };
        drop(entered);
        self.running = Some((runtime, io));
    }
}
