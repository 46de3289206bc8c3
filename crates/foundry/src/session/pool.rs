use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::{
    Connection, Table,
    cache::Cache,
    driver,
    state::{Session, Shared},
};
use crate::{Settings, Source};

/// The hub's connections, one for each distinct login.
pub struct Sessions {
    held: Mutex<indexmap::IndexMap<Source, Held>>,
    cache_folder: std::path::PathBuf,
}

struct Held {
    session: Arc<Session>,
    last_used: Instant,
}

impl Sessions {
    pub fn new(cache_folder: std::path::PathBuf) -> Self {
        Self { held: Mutex::default(), cache_folder }
    }

    /// Starts connecting if this login is new. It does not wait.
    pub fn join(&self, settings: Settings) -> Table {
        let mut held = self.held.lock();
        let source = &settings.source;
        let neighbour = held.iter().find(|(other, _)| other.address() == source.address());
        let turn = neighbour.map(|(_, held)| held.session.turn.clone()).unwrap_or_default();
        let held = held.entry(source.clone()).or_insert_with(|| {
            let (milestones, news) = Default::default();
            let shared = Arc::new(Shared {
                source: source.clone(),
                cache: Cache::new(&self.cache_folder, source.address()),
                state: Default::default(),
                milestones,
                news,
            });
            let (commands, inbox) = mpsc::unbounded_channel();
            tokio::spawn(driver::run(shared.clone(), inbox));
            Held { session: Arc::new(Session { shared, commands, turn }), last_used: Instant::now() }
        });
        held.last_used = Instant::now();
        Table::new(held.session.clone(), settings)
    }

    pub fn holds(&self, source: &Source) -> bool {
        self.held.lock().contains_key(source)
    }

    pub fn has_accepted(&self, source: &Source) -> bool {
        self.held.lock().get(source).is_some_and(|held| held.session.shared.state.read().is_accepted)
    }

    /// Logs out of, and forgets the password of, each login that nobody has held for `idle`.
    pub fn sweep(&self, idle: Duration) {
        self.held.lock().retain(|_, held| {
            if Arc::strong_count(&held.session) > 1 {
                held.last_used = Instant::now();
                return true;
            }
            // A login that never worked has nothing worth keeping warm.
            let state = held.session.shared.state.read();
            held.last_used.elapsed() < idle && (state.world.is_some() || state.failure.is_none())
        });
    }

    pub fn connections(&self) -> Vec<Connection> {
        self.held.lock().values().map(|held| held.session.shared.connection()).collect()
    }
}
