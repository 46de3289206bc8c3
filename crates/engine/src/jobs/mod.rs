//! Long work as a list of calls, which a person can watch, pause and repair.
//!
//! The database holds all of a job's state. While a job runs, only its task changes that.

mod condition;
mod control;
mod ops;
mod runner;
mod step;
mod store;
mod template;
mod view;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

pub use control::{Change, Who};
use gamewarden_op::Result;
pub use ops::{TOOLSET, toolset};
use parking_lot::Mutex;
pub(crate) use runner::Errand;
use runner::Halt;
use store::{Fault, Store};
use tokio::{
    runtime::{Handle, RuntimeFlavor},
    sync::watch,
};
pub use view::{Detail, Page, Selection};

use crate::{Caller, call::Call, database, policy::Policy, words::words};

words!(JobState {
    /// It runs as soon as its creator's login is at hand.
    Queued = "queued",
    Running = "running",
    Paused = "paused",
    /// A step failed, and waits to be retried, skipped or replaced.
    Pending = "pending",
    Completed = "completed",
    Cancelled = "cancelled",
});

words!(StepState {
    Queued = "queued",
    Running = "running",
    Done = "done",
    Failed = "failed",
    /// Stopped before it changed anything.
    Interrupted = "interrupted",
    /// Its write was sent, and may or may not have happened.
    Unknown = "unknown",
    Skipped = "skipped",
});

/// Makes a caller again from its [`Caller::recipe`], if the secrets that this lacks are at hand.
pub type Revive = Box<dyn Fn(&str) -> Option<Caller> + Send + Sync>;

/// A toolset and the place that a caller reaches with it, or a provider that names no game.
type Game = (String, Option<String>);

pub struct Jobs {
    path: PathBuf,
    /// Opened on first use.
    store: Mutex<Option<Store>>,
    running: Mutex<HashMap<i64, watch::Sender<Option<Halt>>>>,
    /// One for each game. A step holds it while it acts.
    lanes: Mutex<HashMap<Game, Arc<tokio::sync::Mutex<()>>>>,
    revision: watch::Sender<u64>,
    pub revive: OnceLock<Revive>,
}

impl Jobs {
    pub(crate) fn new(home: &Path) -> Self {
        Self {
            path: home.join("jobs.db"),
            store: Mutex::default(),
            running: Mutex::default(),
            lanes: Mutex::default(),
            revision: watch::Sender::default(),
            revive: OnceLock::new(),
        }
    }

    /// Rises with each change to any job.
    pub fn revision(&self) -> u64 {
        *self.revision.borrow()
    }

    pub fn running(&self) -> usize {
        self.running.lock().len()
    }

    pub(crate) fn lane(&self, call: &Call, policy: &Policy) -> Arc<tokio::sync::Mutex<()>> {
        let provider = call.tool.spec().provider();
        let game = provider.and_then(|it| policy.providers.find(it).ok()?.record.registration.game.as_deref());
        let game = game.or(provider).unwrap_or(call.tool.toolset());
        let place = call.caller.places.iter().find(|it| it.0 == game).map(|it| it.1.clone());
        self.lanes.lock().entry((game.into(), place)).or_default().clone()
    }

    fn transact<T>(&self, work: impl FnOnce(&Store) -> Result<T, Fault>) -> Result<T> {
        self.with_store(|store| store.atomically(work))
    }

    /// For what a caller is told has been kept, and for what must be known before a game is changed.
    fn transact_durably<T>(&self, work: impl FnOnce(&Store) -> Result<T, Fault>) -> Result<T> {
        self.with_store(|store| database::durably(&store.db, || store.atomically(work)))
    }

    fn with_store<T>(&self, work: impl FnOnce(&Store) -> Result<T, Fault>) -> Result<T> {
        let blocking = || {
            let mut held = self.store.lock();
            let store = match &mut *held {
                Some(store) => store,
                none => none.insert(Store::open(&self.path)?),
            };
            let before = store.db.total_changes();
            let outcome = work(store);
            if store.db.total_changes() != before {
                self.revision.send_modify(|revision| *revision += 1);
            }
            outcome
        };
        let outcome = match Handle::current().runtime_flavor() {
            RuntimeFlavor::MultiThread => tokio::task::block_in_place(blocking),
            _ => blocking(),
        };
        outcome.map_err(|fault| match fault {
            Fault::Refusal(error) => error,
            Fault::Database(error) => database::unusable(&self.path, &error),
        })
    }
}
