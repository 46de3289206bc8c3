use std::{collections::HashMap, sync::Arc};

use futures_util::{
    StreamExt,
    future::{AbortHandle, abortable},
    stream::FuturesUnordered,
};
use gamewarden_op::{Error, Progress, ProgressSink, Result};
use serde_json::value::RawValue;
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    sync::mpsc,
};

use crate::{
    protocol,
    wire::{self, About, Reader},
};

const MOST_IN_FLIGHT: usize = 1024;

/// Answers one connection's requests.
pub trait Handler: Sync {
    fn handle(
        &self,
        method: &str,
        params: &str,
        progress: ProgressSink,
    ) -> impl Future<Output = Result<Box<RawValue>>> + Send;
}

/// Serves a connection until it ends, which cancels whatever it still waits for.
///
/// Its requests all run in this one task: most finish at once, and handing one to another thread
/// would cost more than answering it. A client that does not read holds up only itself.
pub async fn serve(stream: impl AsyncRead + AsyncWrite, handler: &impl Handler) {
    let (input, mut output) = tokio::io::split(stream);
    let mut reader = Reader::new(input);
    let (reports, mut reported) = mpsc::channel::<About>(64);
    let mut running = FuturesUnordered::new();
    let mut aborts = HashMap::<u64, AbortHandle>::new();
    loop {
        let line = tokio::select! {
            biased;
            Some(about) = reported.recv() => wire::request(None, protocol::PROGRESS, &about).unwrap_or_default(),
            Some(finished) = running.next() => {
                let Ok((id, outcome)) = finished else { continue };
                aborts.remove(&id);
                wire::response(Some(id), outcome)
            }
            message = reader.next() => {
                let message = match message {
                    Ok(Some(message)) => message,
                    Ok(None) => return,
                    Err(error) => {
                        _ = output.write_all(&wire::response(None, Err(error))).await;
                        return;
                    }
                };
                let params = message.params.map_or("null", RawValue::get);
                match (message.id, message.method) {
                    (Some(id), Some(_)) if running.len() >= MOST_IN_FLIGHT => {
                        let error = Error::failed(format!("{MOST_IN_FLIGHT} calls are already under way."));
                        wire::response(Some(id), Err(error.hint("Wait for some to finish.")))
                    }
                    (Some(id), Some(method)) => {
                        let (method, params, reports) = (method.to_owned(), params.to_owned(), reports.clone());
                        let progress = Arc::new(move |Progress { message }| _ = reports.try_send(About { id, message }));
                        let (call, abort) =
                            abortable(async move { (id, handler.handle(&method, &params, progress).await) });
                        aborts.insert(id, abort);
                        running.push(call);
                        continue;
                    }
                    (None, Some(protocol::CANCEL)) => {
                        let about = serde_json::from_str::<About>(params);
                        about.ok().and_then(|about| aborts.remove(&about.id)).inspect(|call| call.abort());
                        continue;
                    }
                    _ => continue,
                }
            }
        };
        if output.write_all(&line).await.is_err() {
            return;
        }
    }
}
