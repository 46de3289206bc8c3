//! The log of every call, denial and approval.
//!
//! Entries gather in memory and go to SQLite together, so that a read never waits for the disk. A write does.

mod entry;
mod record;
mod redact;
mod store;

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::{Duration, SystemTime, UNIX_EPOCH},
};

pub(crate) use entry::Entry;
pub use entry::{Decision, Filter, Kind, Outcome, Row};
use gamewarden_op::{Error, History, Result};
use parking_lot::Mutex;
pub(crate) use record::Record;
use store::{Ending, Store};
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::{
    Identity,
    database::{self, Fault},
};

const GATHERING: Duration = Duration::from_millis(250);
/// Far more than callers can make while one batch is written. It bounds memory while the log is unusable.
const MOST_GATHERED: usize = 20_000;

pub struct Activity {
    path: PathBuf,
    gathered: Mutex<Vec<Entry>>,
    /// The ends of writes, which go to the database at once, but after their callers have been answered.
    ended: Mutex<Vec<Ending>>,
    /// Opened on first use, and again after a failure.
    store: Mutex<Option<Store>>,
    is_flush_due: AtomicBool,
    revision: AtomicU64,
}

impl Activity {
    pub(crate) fn new(home: &Path) -> Self {
        Self {
            path: home.join("gamewarden.db"),
            gathered: Mutex::default(),
            ended: Mutex::default(),
            store: Mutex::default(),
            is_flush_due: false.into(),
            revision: 0.into(),
        }
    }

    /// Rises with each change to the log.
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Relaxed)
    }

    /// Says so if entries have been set aside with a damaged database.
    pub fn loss(&self) -> Option<String> {
        database::loss(&self.path)
    }

    pub(crate) fn record(self: &Arc<Self>, entry: Entry) {
        let mut gathered = self.gathered.lock();
        if let Ok(runtime) = Handle::try_current()
            && !self.is_flush_due.swap(true, Ordering::Relaxed)
        {
            let activity = self.clone();
            runtime.spawn(async move {
                tokio::time::sleep(GATHERING).await;
                activity.is_flush_due.store(false, Ordering::Relaxed);
                activity.flush().await;
            });
        }
        if gathered.len() < MOST_GATHERED * if entry.kind == Kind::Read { 1 } else { 2 } {
            gathered.push(entry);
        }
    }

    fn conclude(self: &Arc<Self>, ending: Ending) {
        self.ended.lock().push(ending);
        let activity = self.clone();
        tokio::task::spawn_blocking(move || {
            activity.use_store(|_| Ok(())).inspect_err(|error| tracing::warn!("{}", error.message))
        });
    }

    pub(crate) async fn flush(self: &Arc<Self>) {
        let has_nothing = self.gathered.lock().is_empty() && self.ended.lock().is_empty() && !self.store.is_locked();
        if !has_nothing && let Err(error) = self.with_store(|_| Ok(())).await {
            tracing::warn!("{}", error.message);
        }
    }

    pub(crate) async fn checkpoint(self: &Arc<Self>) -> Result<()> {
        let is_open = self.store.try_lock().is_none_or(|store| store.is_some());
        if is_open { self.with_store(|store| database::checkpoint(&store.db)).await } else { Ok(()) }
    }

    pub(crate) async fn check(self: &Arc<Self>) -> Result<()> {
        self.with_store(|store| database::check(&store.db)).await
    }

    /// Oldest first.
    pub async fn query(self: &Arc<Self>, filter: Filter) -> Result<Vec<Row>> {
        self.with_store(move |store| Ok(store.query(&filter)?)).await
    }

    pub(crate) fn history_of(self: &Arc<Self>, identity: &Arc<Identity>) -> History {
        let (activity, identity) = (self.clone(), identity.clone());
        Box::new(move |id| {
            let (activity, identity) = (activity.clone(), identity.clone());
            Box::pin(async move {
                let past = activity.with_store(move |store| Ok(store.past(&identity, id)?)).await?;
                past.map_err(|error| activity.loss().into_iter().fold(error, Error::hint))
            })
        })
    }

    /// Lets other tasks go on meanwhile. Where it can, it stays on this thread, which spares a write two wake-ups.
    async fn with_store<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Store) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T> {
        if Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread {
            return tokio::task::block_in_place(|| self.use_store(work));
        }
        let activity = self.clone();
        let working = tokio::task::spawn_blocking(move || activity.use_store(work));
        working.await.unwrap_or_else(|error| Err(Error::failed(format!("The activity log failed: {error}."))))
    }

    /// Runs `work` once all that came before it is in the database.
    fn use_store<T>(&self, work: impl FnOnce(&mut Store) -> Result<T, Fault>) -> Result<T> {
        let mut held = self.store.lock();
        let mut store =
            held.take().map_or_else(|| Store::open(&self.path), Ok).map_err(|fault| fault.settle(&self.path))?;
        let (entries, ended) = (std::mem::take(&mut *self.gathered.lock()), std::mem::take(&mut *self.ended.lock()));
        let before = store.changes();
        let appended = store.append(&entries, &ended).inspect_err(|_| {
            self.gathered.lock().splice(..0, entries);
            self.ended.lock().splice(..0, ended);
        });
        let outcome = appended.map_err(Fault::from).and_then(|()| work(&mut store));
        self.revision.fetch_add(store.changes() - before, Ordering::Relaxed);
        *held = outcome.is_ok().then_some(store);
        outcome.map_err(|fault| fault.settle(&self.path))
    }
}

/// Since 1970.
pub(crate) fn milliseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |age| age.as_millis() as i64)
}
