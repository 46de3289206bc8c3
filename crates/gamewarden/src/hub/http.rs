//! The hub's one HTTP server for assistants, and its token.

use std::{net::Ipv4Addr, path::PathBuf, sync::Arc};

use gamewarden_engine::files;
use gamewarden_foundry::Password;
use gamewarden_link::Home;
use gamewarden_mcp::{HTTP_PATH, Identity};
use gamewarden_op::{Code, Error, Result, secret};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{net::TcpListener, sync::watch, task::JoinSet};

use super::state::Hub;
use crate::profile::Profile;

pub const DEFAULT_PORT: u16 = 38473;
pub const TOKEN_FILE: &str = "http.token";
const SHORTEST_TOKEN: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub struct HttpSettings {
    pub profile: Profile,
    pub identity: Identity,
    pub port: u16,
    /// In place of the generated one.
    pub token: Option<Password>,
}

impl HttpSettings {
    /// `origin` names the variable or the file.
    pub fn check_token(token: &str, origin: &str) -> Result<Password> {
        let token = token.trim();
        let has_variety = token.bytes().collect::<std::collections::BTreeSet<_>>().len() > 4;
        if token.len() < SHORTEST_TOKEN || !has_variety || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let message =
                format!("{origin} must hold at least {SHORTEST_TOKEN} random ASCII characters, with no spaces.");
            return Err(Error::new(Code::InvalidConfig, message)
                .hint("Remove it to have a token generated, or make one with `openssl rand -hex 32`."));
        }
        Ok(Password(token.into()))
    }
}

pub struct Http {
    token_file: PathBuf,
    running: Mutex<Option<Running>>,
}

/// Dropping it stops the server.
struct Running {
    endpoint: String,
    token: String,
    alive: watch::Sender<()>,
    _task: JoinSet<()>,
}

/// Tells when one run of the server ends.
pub struct Lease(watch::Receiver<()>);

impl Lease {
    pub async fn ended(&self) {
        _ = self.0.clone().changed().await;
    }
}

impl Http {
    pub fn new(home: &Home) -> Self {
        Self { token_file: home.file(TOKEN_FILE), running: Mutex::default() }
    }

    pub fn endpoint(&self) -> Option<String> {
        self.running.lock().as_ref().map(|running| running.endpoint.clone())
    }

    pub fn token_in_use(&self) -> Option<String> {
        self.running.lock().as_ref().map(|running| running.token.clone())
    }

    /// The given token, or else the generated one, which is kept so that clients need be set up only once.
    pub fn token(&self, given: Option<&Password>) -> Result<String> {
        if let Some(Password(token)) = given {
            return Ok(token.clone());
        }
        let path = self.token_file.display();
        let failed =
            |error| Error::failed(format!("Cannot use {path}: {error}.")).hint("Remove it to have a new token made.");
        let kept = files::read_text(&self.token_file).map_err(failed)?;
        if !kept.is_empty() {
            return Ok(HttpSettings::check_token(&kept, &path.to_string())?.0);
        }
        let token = secret::random::<32>();
        files::replace(&self.token_file, &token).map(|()| token).map_err(failed)
    }

    pub fn start(&self, hub: &Hub, settings: HttpSettings) -> Result<(String, Lease)> {
        let mut running = self.running.lock();
        if let Some(Running { endpoint, .. }) = &*running {
            return Err(Error::failed(format!("The HTTP server already runs, at {endpoint}."))
                .hint("Use that one, or stop it first in `gamewarden dashboard`."));
        }
        let HttpSettings { mut profile, identity, port, token } = settings;
        let token = self.token(token.as_ref())?;
        let bound = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| {
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, TcpListener::from_std(listener)?))
        });
        let (address, listener) = bound.map_err(|error| {
            Error::failed(format!("Cannot listen on 127.0.0.1:{port}: {error}."))
                .hint("Stop the program that has the port, or choose another with `gamewarden serve http --port`.")
        })?;
        profile.session = secret::random::<16>();
        let mut caller = profile.identity();
        caller.secrets.push(token.clone());
        let serving =
            gamewarden_mcp::serve_http(listener, Arc::new(hub.seat(profile, caller)), identity, token.clone());
        let (endpoint, (alive, lease)) = (format!("http://{address}{HTTP_PATH}"), watch::channel(()));
        *running = Some(Running { endpoint: endpoint.clone(), token, alive, _task: JoinSet::from_iter([serving]) });
        Ok((endpoint, Lease(lease)))
    }

    pub fn stop(&self) {
        self.running.lock().take();
    }

    /// Stops the server, unless it has since been started by someone else.
    pub fn release(&self, lease: &Lease) {
        self.running.lock().take_if(|running| running.alive.subscribe().same_channel(&lease.0));
    }
}
