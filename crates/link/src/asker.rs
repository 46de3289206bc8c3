//! The asking side of a connection.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use gamewarden_op::{Error, Lost, Peer, Progress, ProgressSink, Reply, Result};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use crate::{
    protocol,
    wire::{self, About, Message},
};

/// Further requests wait with their callers, so an end that has stopped reading piles up nothing here.
const MOST_UNSENT: usize = 64;

/// A message on its way out, and its place among the unsent.
pub(crate) type Line = (Vec<u8>, Option<OwnedSemaphorePermit>);

/// Parses a result while its line is still at hand, and wakes the caller.
type Deliver = Box<dyn FnOnce(Result<&str>) + Send>;

struct Waiter {
    deliver: Deliver,
    progress: Option<ProgressSink>,
}

/// Requests may overlap.
pub struct Asker {
    outbox: mpsc::UnboundedSender<Line>,
    room: Arc<Semaphore>,
    /// `None` once the connection has ended.
    waiters: Mutex<Option<HashMap<u64, Waiter>>>,
    next_id: AtomicU64,
    pub(crate) hung_up: Notify,
}

impl Asker {
    pub(crate) fn new(outbox: mpsc::UnboundedSender<Line>) -> Self {
        let room = Arc::new(Semaphore::new(MOST_UNSENT));
        Self { outbox, room, waiters: Mutex::new(Some(HashMap::new())), next_id: 1.into(), hung_up: Notify::new() }
    }

    pub fn is_open(&self) -> bool {
        self.waiters.lock().is_some()
    }

    /// Dropping the future tells the other end to cancel.
    pub async fn request<T: DeserializeOwned + Send + 'static>(
        &self,
        method: &str,
        params: &impl Serialize,
        progress: Option<ProgressSink>,
    ) -> Result<Result<T>, Lost> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.exchange(id, wire::request(Some(id), method, params), progress).await
    }

    async fn exchange<T: DeserializeOwned + Send + 'static>(
        &self,
        id: u64,
        line: Result<Vec<u8>>,
        progress: Option<ProgressSink>,
    ) -> Result<Result<T>, Lost> {
        let line = match line {
            Ok(line) => line,
            Err(error) => return Ok(Err(error)),
        };
        let place = self.room.clone().acquire_owned().await.map_err(|_| Lost)?;
        let (sender, outcome) = oneshot::channel();
        let unreadable = |error| Error::failed(format!("The answer could not be read: {error}."));
        let deliver = Box::new(move |result: Result<&str>| {
            _ = sender.send(result.and_then(|json| serde_json::from_str(json).map_err(unreadable)));
        });
        self.waiters.lock().as_mut().ok_or(Lost)?.insert(id, Waiter { deliver, progress });
        let _cancel = CancelOnDrop { asker: self, id };
        self.outbox.send((line, Some(place))).map_err(|_| Lost)?;
        outcome.await.map_err(|_| Lost)
    }

    fn take(&self, id: u64) -> Option<Waiter> {
        self.waiters.lock().as_mut()?.remove(&id)
    }

    pub(crate) fn deliver(&self, response: Message<'_>) {
        if let Some(waiter) = response.id.and_then(|id| self.take(id)) {
            (waiter.deliver)(match response.error {
                Some(fault) => Err(fault.into()),
                None => Ok(response.result.map_or("null", RawValue::get)),
            });
        }
    }

    pub(crate) fn report(&self, About { id, message }: About) {
        let sink = self.waiters.lock().as_ref().and_then(|waiters| waiters.get(&id)?.progress.clone());
        sink.inspect(|sink| sink(Progress { message }));
    }

    pub(crate) fn close(&self) {
        self.waiters.lock().take();
        self.room.close();
    }
}

impl Peer for Asker {
    fn ask(&self, method: &str, params: &RawValue, progress: Option<ProgressSink>) -> (u64, Reply<'_>) {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        (id, Box::pin(self.exchange(id, wire::request(Some(id), method, &params), progress)))
    }

    fn hang_up(&self) {
        self.hung_up.notify_one();
    }

    fn cancel(&self, id: u64) {
        if let Ok(line) = wire::request(None, protocol::CANCEL, &About { id, message: String::new() }) {
            _ = self.outbox.send((line, None));
        }
    }
}

struct CancelOnDrop<'a> {
    asker: &'a Asker,
    id: u64,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if self.asker.take(self.id).is_some() {
            self.asker.cancel(self.id);
        }
    }
}
