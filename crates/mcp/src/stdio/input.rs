//! Reads a client's messages. rmcp's own reader drops a request that is too large or too deep, and its caller waits in vain.

use std::sync::Arc;

use gamewarden_op::Request;
use rmcp::{
    ErrorData, RoleServer,
    model::{JsonRpcMessage, RequestId},
    service::RxJsonRpcMessage,
    transport::{async_rw::JsonRpcMessageCodec, io::StdioReader},
};
use serde::{Deserialize, de::IgnoredAny};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    sync::Semaphore,
};
use tokio_util::codec::Decoder;

use super::output::Output;

const PIECE: usize = 64 << 10;
/// As many as the hub takes. Further ones wait in the pipe.
const MOST_IN_FLIGHT: usize = 1024;

type Message = RxJsonRpcMessage<RoleServer>;

#[derive(Deserialize)]
struct Head {
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
}

pub struct Input {
    reader: BufReader<StdioReader>,
    output: Output,
    room: Arc<Semaphore>,
}

impl Input {
    pub fn new(reader: StdioReader, output: Output) -> Self {
        Self { reader: BufReader::new(reader), output, room: Arc::new(Semaphore::new(MOST_IN_FLIGHT)) }
    }

    /// Not safe to cancel.
    pub async fn next(&mut self) -> Option<Message> {
        loop {
            self.output.caught_up().await;
            let line = self.line().await?;
            let outcome = Request::check_size(&line).map_err(|error| error.to_string()).and_then(|()| {
                let decoded = JsonRpcMessageCodec::<Message>::new().decode(&mut line[..].into());
                decoded.map_err(|_| "The request is not one of MCP's, or is nested over 120 levels deep.".into())
            });
            match outcome {
                Ok(Some(mut request @ JsonRpcMessage::Request(_))) => {
                    request.insert_extension(Arc::new(self.room.clone().acquire_owned().await.ok()?));
                    return Some(request);
                }
                Ok(Some(message)) => return Some(message),
                Ok(None) => {}
                Err(cause) => self.refuse(&line, cause).await?,
            }
        }
    }

    /// Of a line that is too long, only the start and the end.
    async fn line(&mut self) -> Option<Vec<u8>> {
        let mut line = Vec::with_capacity(256);
        while !line.ends_with(b"\n") {
            if line.len() > Request::LARGEST + PIECE {
                line.drain(Request::LARGEST..line.len() - PIECE);
            }
            (&mut self.reader).take(PIECE as u64).read_until(b'\n', &mut line).await.ok().filter(|read| *read > 0)?;
        }
        Some(line)
    }

    /// A response or a notification gets no answer, and nor does a stray line: two programs could echo such for ever.
    async fn refuse(&self, line: &[u8], cause: String) -> Option<()> {
        let id = match serde_json::from_slice(line) {
            _ if line.len() > Request::LARGEST => id_beside_params(&String::from_utf8_lossy(line)),
            Ok(Head { id: Some(id), method: Some(_) }) => Some(id),
            _ => return Some(()),
        };
        self.output.send(JsonRpcMessage::error(ErrorData::invalid_request(cause, None), id)).await.ok()
    }
}

/// Clients write the id before a request's parameters, or last.
fn id_beside_params(line: &str) -> Option<RequestId> {
    let first = line.split_once("\"params\"").map(|(start, _)| format!("{start}\"params\":0}}"));
    let last = line.rsplit_once("\"id\"").map(|(_, end)| format!("{{\"id\"{end}"));
    first.into_iter().chain(last).find_map(|json| serde_json::from_str::<Head>(&json).ok()?.id)
}
