//! Writes messages to the client, with one shortcut: an answer's JSON goes out as the hub wrote it.
//!
//! rmcp wants structured content as a tree. Building one only to print it again would take longer
//! than the hub takes to answer.

use std::{io, sync::Arc};

use rmcp::{
    RoleServer,
    model::{JsonRpcMessage, ServerResult},
    service::TxJsonRpcMessage,
    transport::io::StdioWriter,
};
use serde_json::{Value, value::RawValue};
use tokio::{io::AsyncWriteExt, sync::Mutex};

const VERBATIM: &str = "verbatim";
const MOST_UNSENT: usize = 64;

/// Structured content that [`Output`] will write out as `json`.
pub fn verbatim(json: Box<RawValue>) -> Value {
    Value::from_iter([(VERBATIM, String::from(Box::<str>::from(json)))])
}

/// Each message that waits to be written holds a clone.
#[derive(Clone)]
pub struct Output(Arc<Mutex<StdioWriter>>);

impl Output {
    pub fn new(writer: StdioWriter) -> Self {
        Self(Arc::new(Mutex::new(writer)))
    }

    pub fn send(&self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + use<> {
        let writer = self.0.clone();
        async move {
            let line = encode(message)?;
            let mut writer = writer.lock().await;
            writer.write_all(&line).await?;
            writer.flush().await
        }
    }

    /// A client that reads no answers is asked for no more requests.
    pub async fn caught_up(&self) {
        if Arc::strong_count(&self.0) > MOST_UNSENT {
            drop(self.0.lock().await);
        }
    }

    pub async fn flush(&self) -> io::Result<()> {
        self.0.lock().await.flush().await
    }
}

fn encode(mut message: TxJsonRpcMessage<RoleServer>) -> io::Result<Vec<u8>> {
    let mut content = None;
    if let JsonRpcMessage::Response(response) = &mut message
        && let ServerResult::CallToolResult(result) = &mut response.result
    {
        content = result.structured_content.take();
    }
    let json = content.as_ref().and_then(|content| content[VERBATIM].as_str());
    let mut line = Vec::with_capacity(256 + 2 * json.map_or(0, str::len));
    serde_json::to_writer(&mut line, &message)?;
    if let Some(json) = json {
        // The result is the message's last member, so the line ends with the braces of both.
        line.truncate(line.len() - "}}".len());
        [r#","structuredContent":"#, json, "}}"].iter().for_each(|part| line.extend_from_slice(part.as_bytes()));
    }
    line.push(b'\n');
    Ok(line)
}
