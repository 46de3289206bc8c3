//! Long work as a list of calls, which a person can watch, pause and repair.
//!
//! The database holds all of a job's state. While a job runs, only its task changes that.

pub(crate) mod condition;
mod control;
mod lanes;
mod ops;
mod runner;
mod step;
mod store;
pub(crate) mod template;
mod view;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

pub use control::{Change, Who};
use gamewarden_op::Result;
pub(crate) use lanes::{Lane, Turn};
pub use ops::{TOOLSET, toolset};
use parking_lot::Mutex;
pub(crate) use runner::Errand;
use runner::Halt;
use store::Store;
use tokio::{
    runtime::{Handle, RuntimeFlavor},
    sync::watch,
};
pub use view::{Detail, Page, Selection};

use crate::{
    Caller,
    database::{self, Fault},
    words::words,
};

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

pub struct Jobs {
    path: PathBuf,
    /// Opened on first use.
    store: Mutex<Option<Store>>,
    running: Mutex<HashMap<i64, watch::Sender<Option<Halt>>>>,
    pub(crate) lanes: Arc<lanes::Lanes>,
    revision: watch::Sender<u64>,
    pub revive: OnceLock<Revive>,
}

impl Jobs {
    pub(crate) fn new(home: &Path) -> Self {
        Self {
            path: home.join("jobs.db"),
            store: Mutex::default(),
            running: Mutex::default(),
            lanes: Arc::default(),
            revision: watch::Sender::default(),
            revive: OnceLock::new(),
        }
    }

    /// Rises with each change to any job.
    pub fn revision(&self) -> u64 {
        *self.revision.borrow()
    }

    /// Says so if jobs have been set aside with a damaged database.
    pub fn loss(&self) -> Option<String> {
        database::loss(&self.path)
    }

    pub fn running(&self) -> usize {
        self.running.lock().len()
    }

    pub(crate) fn checkpoint(&self) -> Result<()> {
        let is_open = self.store.try_lock().is_none_or(|store| store.is_some());
        if is_open { self.with_store(|store| database::checkpoint(&store.db)) } else { Ok(()) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.with_store(|store| database::check(&store.db))
    }

    fn transact<T>(&self, work: impl FnOnce(&Store) -> Result<T, Fault>) -> Result<T> {
        self.with_store(|store| store.atomically(work))
    }

    /// For what a caller is told has been kept, and for what must be known before a game is changed.
    fn transact_durably<T>(&self, work: impl FnOnce(&Store) -> Result<T, Fault>) -> Result<T> {
        self.with_store(|store| database::durably(&store.db, || store.atomically(work)))
    }

    fn with_store<T>(&self, work: impl FnOnce(&Store) -> Result<T, Fault>) -> Result<T> {
        let attempt = |held: &mut Option<Store>| {
            let store = match held {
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
        let blocking = || {
            let mut held = self.store.lock();
            attempt(&mut held).map_err(|fault| {
                if fault.is_damage() {
                    *held = None;
                    self.halt_all("Its database was damaged.");
                }
                fault.settle(&self.path)
            })
        };
        match Handle::current().runtime_flavor() {
            RuntimeFlavor::MultiThread => tokio::task::block_in_place(blocking),
            _ => blocking(),
        }
    }
}
