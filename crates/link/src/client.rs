use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use gamewarden_op::{Error, Progress, ProgressSink, Result};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    sync::{mpsc, oneshot},
};

use crate::{
    protocol,
    wire::{self, About, Reader},
};

/// The connection ended before the answer came. The request may or may not have run.
#[derive(Debug)]
pub struct Lost;

/// Parses a result while its line is still at hand, and wakes the caller.
type Deliver = Box<dyn FnOnce(Result<&str>) + Send>;

struct Waiter {
    deliver: Deliver,
    progress: Option<ProgressSink>,
}

/// `None` once the connection has ended.
type Waiters = Mutex<Option<HashMap<u64, Waiter>>>;

/// The asking end of a connection. Requests may overlap.
pub struct Client {
    outbox: mpsc::UnboundedSender<Vec<u8>>,
    waiters: Arc<Waiters>,
    next_id: AtomicU64,
    reading: tokio::task::AbortHandle,
}

impl Client {
    pub fn new(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (input, mut output) = tokio::io::split(stream);
        let (outbox, mut lines) = mpsc::unbounded_channel::<Vec<u8>>();
        let waiters = Arc::new(Mutex::new(Some(HashMap::new())));
        tokio::spawn(async move {
            while let Some(line) = lines.recv().await
                && output.write_all(&line).await.is_ok()
            {}
        });
        let reading = tokio::spawn(read(Reader::new(input), waiters.clone())).abort_handle();
        Self { outbox, waiters, next_id: AtomicU64::new(1), reading }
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
        let line = match wire::request(Some(id), method, params) {
            Ok(line) => line,
            Err(error) => return Ok(Err(error)),
        };
        let (sender, outcome) = oneshot::channel();
        let unreadable = |error| Error::failed(format!("The hub's answer could not be read: {error}."));
        let deliver = Box::new(move |result: Result<&str>| {
            _ = sender.send(result.and_then(|json| serde_json::from_str(json).map_err(unreadable)));
        });
        self.waiters.lock().as_mut().ok_or(Lost)?.insert(id, Waiter { deliver, progress });
        let _cancel = CancelOnDrop { client: self, id };
        self.outbox.send(line).map_err(|_| Lost)?;
        outcome.await.map_err(|_| Lost)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.reading.abort();
    }
}

struct CancelOnDrop<'a> {
    client: &'a Client,
    id: u64,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if take(&self.client.waiters, self.id).is_some()
            && let Ok(line) = wire::request(None, protocol::CANCEL, &About { id: self.id, message: String::new() })
        {
            _ = self.client.outbox.send(line);
        }
    }
}

fn take(waiters: &Waiters, id: u64) -> Option<Waiter> {
    waiters.lock().as_mut()?.remove(&id)
}

async fn read(mut reader: Reader<impl AsyncRead + Unpin>, waiters: Arc<Waiters>) {
    while let Ok(Some(message)) = reader.next().await {
        if message.method == Some(protocol::PROGRESS) {
            report_progress(message.params, &waiters);
        } else if let Some(waiter) = message.id.and_then(|id| take(&waiters, id)) {
            (waiter.deliver)(match message.error {
                Some(fault) => Err(fault.data),
                None => Ok(message.result.map_or("null", RawValue::get)),
            });
        }
    }
    waiters.lock().take();
}

fn report_progress(params: Option<&RawValue>, waiters: &Waiters) -> Option<()> {
    let About { id, message } = serde_json::from_str(params?.get()).ok()?;
    let sink = waiters.lock().as_ref()?.get(&id)?.progress.clone()?;
    sink(Progress { message });
    Some(())
}
