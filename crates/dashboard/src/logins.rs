//! Who may use the page. A session outlives the hub; only its hash is on disk.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use gamewarden_engine::files;
use gamewarden_op::{Error, Result, secret};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

const LINK_LIFETIME: Duration = Duration::from_secs(5 * 60);
const SESSION_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Of links and of sessions. The oldest goes.
const MOST: usize = 16;

pub struct Logins {
    path: PathBuf,
    codes: Mutex<Vec<(String, Instant)>>,
    saved: Mutex<Saved>,
}

/// The content of `dashboard.json`.
#[derive(Default, Serialize, Deserialize)]
struct Saved {
    port: u16,
    sessions: Vec<Session>,
}

#[derive(Serialize, Deserialize)]
struct Session {
    sha256: String,
    began: SystemTime,
}

impl Session {
    fn is_current(&self) -> bool {
        !self.began.elapsed().is_ok_and(|age| age > SESSION_LIFETIME)
    }
}

impl Logins {
    pub fn load(home: &Path) -> Self {
        let path = home.join("dashboard.json");
        let saved = files::read_text(&path).ok().and_then(|text| serde_json::from_str(&text).ok());
        Self { path, codes: Mutex::default(), saved: Mutex::new(saved.unwrap_or_default()) }
    }

    pub fn port(&self) -> u16 {
        self.saved.lock().port
    }

    /// On a new port the sessions end: their pages now talk to whoever took the old one.
    pub fn settle_on(&self, port: u16) -> Result<()> {
        if self.port() == port { Ok(()) } else { self.change(|saved| *saved = Saved { port, sessions: Vec::new() }) }
    }

    pub fn has_sessions(&self) -> bool {
        self.saved.lock().sessions.iter().any(Session::is_current)
    }

    pub fn invite(&self) -> String {
        let code = secret::random::<32>();
        push_bounded(&mut self.codes.lock(), (code.clone(), Instant::now()));
        code
    }

    /// Trades a link's code for a session's token.
    pub fn redeem(&self, code: &str) -> Result<String> {
        let made = self.codes.lock().extract_if(.., |(known, _)| secret::matches(code, known)).next();
        if made.is_none_or(|(_, at)| at.elapsed() > LINK_LIFETIME) {
            return Err(Error::denied("This link has been used or has expired.")
                .hint("Run `gamewarden dashboard` for a new one."));
        }
        let token = secret::random::<32>();
        let session = Session { sha256: hash(&token), began: SystemTime::now() };
        self.change(|saved| push_bounded(&mut saved.sessions, session)).map(|()| token)
    }

    pub fn knows(&self, token: &str) -> bool {
        let given = hash(token);
        self.saved
            .lock()
            .sessions
            .iter()
            .any(|session| secret::matches(&given, &session.sha256) && session.is_current())
    }

    pub fn end(&self, token: &str) -> Result<()> {
        self.change(|saved| saved.sessions.retain(|session| session.sha256 != hash(token)))
    }

    pub fn end_all(&self) -> Result<usize> {
        self.codes.lock().clear();
        self.change(|saved| std::mem::take(&mut saved.sessions).len())
    }

    fn change<T>(&self, change: impl FnOnce(&mut Saved) -> T) -> Result<T> {
        let mut saved = self.saved.lock();
        let outcome = change(&mut saved);
        let written = files::replace(&self.path, &serde_json::to_string(&*saved).unwrap_or_default());
        written.map(|()| outcome).map_err(|error| {
            Error::failed(format!("Cannot write {}: {error}.", self.path.display()))
                .hint("Check the folder's permissions.")
        })
    }
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    list.drain(..list.len().saturating_sub(MOST - 1));
    list.push(item);
}

fn hash(token: &str) -> String {
    secret::hex(ring::digest::digest(&ring::digest::SHA256, token.as_bytes()).as_ref())
}
