//! The local web page, where a person approves, sets policy and watches. It is served from the binary.

mod api;
mod assets;
mod console;
mod guard;
mod logins;

use std::{net::Ipv4Addr, path::Path, sync::Arc};

use axum::middleware;
pub use console::{Place, operate};
use gamewarden_engine::{Engine, Scope, providers::Loan};
use gamewarden_op::{Error, Result};
use logins::Logins;
use serde::Serialize;
use tokio::{net::TcpListener, sync::Mutex};

/// What the page shows and controls outside the engine.
pub trait Host: Send + Sync + 'static {
    fn engine(&self) -> &Arc<Engine>;
    /// The settings with which the dashboard was opened.
    fn scope(&self) -> Scope;
    fn games(&self) -> Vec<Game>;
    /// Takes back the write with this activity entry.
    fn undo(&self, entry: i64) -> futures_util::future::BoxFuture<'_, Result<()>>;
    /// The way into games that a provider's jobs get when the page enables it.
    fn loan(&self, provider: &str, place: Place) -> Result<Loan>;
    /// The HTTP server's endpoint, while it runs.
    fn endpoint(&self) -> Option<String>;
    fn set_http(&self, on: bool, place: Place) -> Result<()>;
    fn http_token(&self, place: Place) -> Result<String>;
}

/// The health of one connection.
#[derive(Serialize)]
pub struct Game {
    pub game: &'static str,
    /// `connecting`, `live`, `stale` or `disconnected`.
    pub status: String,
    pub title: String,
    /// Labels and their values.
    pub facts: Vec<(&'static str, String)>,
    pub problem: Option<String>,
}

pub struct Dashboard {
    logins: Arc<Logins>,
    /// Set once it listens, which it then does until the hub ends.
    port: Mutex<Option<u16>>,
}

/// What every request has at hand.
#[derive(Clone)]
struct Site {
    host: Arc<dyn Host>,
    logins: Arc<Logins>,
}

impl Dashboard {
    pub fn new(home: &Path) -> Self {
        Self { logins: Arc::new(Logins::load(home)), port: Mutex::default() }
    }

    /// Listens where an earlier hub did, if a page may still be open there.
    pub async fn resume(&self, host: Arc<dyn Host>) {
        if self.logins.has_sessions() {
            _ = self.listen(host, false).await;
        }
    }

    /// A link that signs one browser in, once.
    pub async fn link(&self, host: Arc<dyn Host>) -> Result<String> {
        let port = self.listen(host, true).await?;
        // A fragment is not sent with requests, so the code reaches no log and no referrer.
        Ok(format!("http://127.0.0.1:{port}/#login={}", self.logins.invite()))
    }

    pub fn sign_out_all(&self) -> Result<usize> {
        self.logins.end_all()
    }

    async fn listen(&self, host: Arc<dyn Host>, may_move: bool) -> Result<u16> {
        let mut listening = self.port.lock().await;
        if let Some(port) = *listening {
            return Ok(port);
        }
        let failed = |error| Error::failed(format!("The dashboard cannot listen on 127.0.0.1: {error}."));
        let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, self.logins.port())).await {
            Err(_) if may_move => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await,
            bound => bound,
        };
        let listener = listener.map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        self.logins.settle_on(port)?;
        let site = Site { host, logins: self.logins.clone() };
        let app =
            api::routes(&site).merge(assets::routes()).layer(middleware::from_fn_with_state(port, guard::same_site));
        tokio::spawn(axum::serve(listener, app).into_future());
        Ok(*listening.insert(port))
    }
}
