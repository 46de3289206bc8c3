//! rmcp's stdio transport, with one shortcut: an answer's JSON goes out as the hub wrote it.
//!
//! rmcp wants structured content as a tree. Building one only to print it again would take longer
//! than the hub takes to answer.

use std::{io, sync::Arc};

use rmcp::{
    RoleServer,
    model::{JsonRpcMessage, ServerResult},
    service::{RxJsonRpcMessage, TxJsonRpcMessage},
    transport::{
        Transport,
        async_rw::AsyncRwTransport,
        io::{StdioReader, StdioWriter, stdio_pipes},
    },
};
use serde_json::{Value, value::RawValue};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream},
    sync::Mutex,
};

const VERBATIM: &str = "verbatim";

/// Structured content that [`Stdio`] will write out as `json`.
pub fn verbatim(json: Box<RawValue>) -> Value {
    Value::from_iter([(VERBATIM, String::from(Box::<str>::from(json)))])
}

pub struct Stdio {
    input: AsyncRwTransport<RoleServer, StdioReader, DuplexStream>,
    output: Arc<Mutex<StdioWriter>>,
}

impl Stdio {
    pub fn new() -> Self {
        let (reader, writer) = stdio_pipes();
        let output = Arc::new(Mutex::new(writer));
        // The reading half answers malformed requests by itself.
        let (refusals, refused) = tokio::io::duplex(4096);
        let shared = output.clone();
        tokio::spawn(async move {
            let mut lines = BufReader::new(refused).lines();
            while let Ok(Some(line)) = lines.next_line().await
                && write_line(&shared, line.into()).await.is_ok()
            {}
        });
        Self { input: AsyncRwTransport::new(reader, refusals), output }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let output = self.output.clone();
        async move { write_line(&output, encode(message)?).await }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        self.input.receive().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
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
    Ok(line)
}

async fn write_line(output: &Mutex<StdioWriter>, mut line: Vec<u8>) -> io::Result<()> {
    line.push(b'\n');
    let mut output = output.lock().await;
    output.write_all(&line).await?;
    output.flush().await
}
