use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use super::{
    Connection, Table, driver,
    state::{Session, Shared},
};
use crate::{Settings, Source};

/// The hub's connections, one for each distinct login.
#[derive(Default)]
pub struct Sessions(Mutex<indexmap::IndexMap<Source, Held>>);

struct Held {
    session: Arc<Session>,
    last_used: Instant,
}

impl Sessions {
    /// Starts connecting if this login is new. It does not wait.
    pub fn join(&self, Settings { source, as_user }: Settings) -> Table {
        let mut held = self.0.lock();
        let held = held.entry(source.clone()).or_insert_with(|| {
            let shared = Arc::new(Shared { source, state: Default::default(), milestones: watch::Sender::new(()) });
            let (commands, inbox) = mpsc::unbounded_channel();
            tokio::spawn(driver::run(shared.clone(), inbox));
            Held { session: Arc::new(Session { shared, commands, turn: Arc::default() }), last_used: Instant::now() }
        });
        held.last_used = Instant::now();
        Table::new(held.session.clone(), as_user)
    }

    /// Logs out of, and forgets the password of, each login that nobody has held for `idle`.
    pub fn sweep(&self, idle: Duration) {
        self.0.lock().retain(|_, held| {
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
        self.0.lock().values().map(|held| held.session.shared.connection()).collect()
    }
}
