//! One connection, on which either end may ask.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use futures_util::{
    FutureExt, StreamExt,
    future::{AbortHandle, abortable},
    stream::FuturesUnordered,
};
use gamewarden_op::{Code, Error, Progress, ProgressSink, Result};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    sync::mpsc,
};

use crate::{
    Asker,
    asker::Line,
    protocol,
    wire::{self, About, Reader},
};

const MOST_IN_FLIGHT: usize = 1024;
/// An end that leaves this much unread is not listened to, and so holds up only itself.
const MOST_UNREAD: usize = 1 << 20;
const LAST_WORDS: Duration = Duration::from_secs(1);

pub struct Incoming {
    pub id: u64,
    pub method: String,
    /// As JSON.
    pub params: String,
    pub progress: ProgressSink,
}

/// Answers one connection's requests.
pub trait Handler: Sync {
    /// A cancellation drops the future.
    fn handle(&self, request: Incoming) -> impl Future<Output = Result<Box<RawValue>>> + Send;
}

impl Incoming {
    /// Serde's message could quote a password, so it is left out.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.params)
            .map_err(|_| Error::invalid("The parameters are malformed, or nested over 120 levels deep."))
    }
}

/// A handler's result.
pub fn reply(result: &impl Serialize) -> Result<Box<RawValue>> {
    to_raw_value(result).map_err(|error| Error::failed(format!("The answer could not be written: {error}.")))
}

pub struct Connection {
    asker: Arc<Asker>,
    requests: mpsc::UnboundedReceiver<Line>,
}

impl Default for Connection {
    fn default() -> Self {
        let (outbox, requests) = mpsc::unbounded_channel();
        Self { asker: Arc::new(Asker::new(outbox)), requests }
    }
}

impl Connection {
    pub fn asker(&self) -> Arc<Asker> {
        self.asker.clone()
    }

    /// Carries messages until the stream ends, which cancels whatever the other end still waits for.
    ///
    /// Its requests all run in this one task: most finish at once, and handing one to another thread
    /// would cost more than answering it.
    pub async fn run(mut self, stream: impl AsyncRead + AsyncWrite, handler: &impl Handler) {
        let (input, mut output) = tokio::io::split(stream);
        let (mut reader, mut unsent) = (Reader::new(input), VecDeque::<u8>::new());
        let (reports, mut reported) = mpsc::channel::<About>(64);
        let mut running = FuturesUnordered::new();
        let mut aborts = HashMap::<u64, AbortHandle>::new();
        let asker = self.asker();
        let mut hung_up = std::pin::pin!(asker.hung_up.notified());
        let refusal = loop {
            let (is_all_sent, has_room) = (unsent.is_empty(), unsent.len() < MOST_UNREAD);
            let line = tokio::select! {
                biased;
                written = output.write_buf(&mut unsent), if !is_all_sent => match written {
                    Ok(1..) => continue,
                    _ => return,
                },
                Some(about) = reported.recv(), if has_room => {
                    wire::request(None, protocol::PROGRESS, &about).unwrap_or_default()
                }
                Some((id, outcome)) = running.next() => {
                    aborts.remove(&id);
                    wire::response(Some(id), outcome)
                }
                Some((line, _place)) = self.requests.recv(), if is_all_sent => line,
                () = &mut hung_up => return,
                message = reader.next(), if has_room => {
                    let message = match message {
                        Ok(Some(message)) => message,
                        Ok(None) => return,
                        Err(error) => break error,
                    };
                    let params = message.params.map_or("null", RawValue::get);
                    let about = || serde_json::from_str::<About>(params).ok();
                    match (message.id, message.method.as_deref()) {
                        (Some(id), Some(_)) if running.len() >= MOST_IN_FLIGHT => {
                            let error = Error::failed(format!("{MOST_IN_FLIGHT} calls are already under way."));
                            unsent.extend(wire::response(Some(id), Err(error.hint("Wait for some to finish."))));
                        }
                        (Some(id), Some(method)) => {
                            let reports = reports.clone();
                            let progress = Arc::new(move |Progress { message }| _ = reports.try_send(About { id, message }));
                            let request = Incoming { id, method: method.into(), params: params.into(), progress };
                            let (call, abort) = abortable(handler.handle(request));
                            aborts.insert(id, abort);
                            running.push(call.map(move |outcome| (id, outcome.unwrap_or_else(|_| Err(cancelled())))));
                        }
                        (None, Some(protocol::CANCEL)) => _ = about().and_then(|it| aborts.get(&it.id)).map(AbortHandle::abort),
                        (None, Some(protocol::PROGRESS)) => _ = about().map(|it| self.asker.report(it)),
                        (None, Some(_)) => {}
                        (_, None) => self.asker.deliver(message),
                    }
                    // Otherwise a queue of requests keeps this thread for a hundred calls on end.
                    if reader.has_more() {
                        tokio::task::yield_now().await;
                    }
                    continue;
                }
            };
            if unsent.is_empty() { unsent = line.into() } else { unsent.extend(line) }
        };
        self.asker.close();
        unsent.extend(wire::response(None, Err(refusal)));
        _ = tokio::time::timeout(LAST_WORDS, output.write_all_buf(&mut unsent)).await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.asker.close();
    }
}

fn cancelled() -> Error {
    Error::new(Code::Cancelled, "It was cancelled.")
}
