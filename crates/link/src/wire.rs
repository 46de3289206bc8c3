//! JSON-RPC messages, one to a line.

use gamewarden_op::{Awaited, Code, Error, Result, Stage};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

pub const MESSAGE_LIMIT: usize = 16 << 20;

/// JSON-RPC wants a number. Our own code travels in `data`.
const APPLICATION_ERROR: i32 = -32000;

/// Any incoming message. Payloads stay unparsed until their type is known.
#[derive(Default, Deserialize)]
pub struct Message<'a> {
    pub id: Option<u64>,
    pub method: Option<String>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
    #[serde(borrow)]
    pub result: Option<&'a RawValue>,
    pub error: Option<Fault>,
}

#[derive(Serialize, Deserialize)]
pub struct Fault {
    #[serde(skip_deserializing)]
    code: i32,
    message: String,
    #[serde(default, deserialize_with = "ours_or_nothing")]
    data: Details,
}

/// The rest of an [`Error`]. Another program may leave out any of it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Details {
    code: Option<Code>,
    /// Every version's client reads it here.
    #[serde(skip_deserializing)]
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<Box<Awaited>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<Stage>,
}

/// JSON-RPC lets `data` be anything.
fn ours_or_nothing<'de, D: serde::Deserializer<'de>>(data: D) -> Result<Details, D::Error> {
    Ok(serde_json::from_str(<&RawValue>::deserialize(data)?.get()).unwrap_or_default())
}

impl From<Error> for Fault {
    fn from(Error { code, message, hint, candidates, approval, stage }: Error) -> Self {
        let data = Details { code: Some(code), message: message.clone(), hint, candidates, approval, stage };
        Self { code: APPLICATION_ERROR, message, data }
    }
}

impl From<Fault> for Error {
    fn from(Fault { message, data: Details { code, hint, candidates, approval, stage, .. }, .. }: Fault) -> Self {
        Self { code: code.unwrap_or(Code::Failed), message, hint, candidates, approval, stage }
    }
}

/// The parameters of both notifications.
#[derive(Serialize, Deserialize)]
pub struct About {
    pub id: u64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

#[derive(Serialize)]
struct Outgoing<'a, Body> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'a str>,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Body<T> {
    Params(T),
    Result(T),
    Error(Fault),
}

/// A request, or without an id a notification.
pub fn request(id: Option<u64>, method: &str, params: &impl Serialize) -> Result<Vec<u8>> {
    line(&Outgoing { jsonrpc: "2.0", id, method: Some(method), body: Body::Params(params) })
}

pub fn response(id: Option<u64>, outcome: Result<Box<RawValue>>) -> Vec<u8> {
    let body = match outcome {
        Ok(result) => Body::Result(result),
        Err(error) => Body::Error(error.into()),
    };
    line(&Outgoing { jsonrpc: "2.0", id, method: None, body }).unwrap_or_else(|error| response(id, Err(error)))
}

fn line(message: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = Vec::with_capacity(512);
    serde_json::to_writer(&mut line, message).map_err(|error| Error::failed(format!("Cannot send: {error}.")))?;
    if line.len() > MESSAGE_LIMIT {
        return Err(too_long());
    }
    line.push(b'\n');
    Ok(line)
}

fn too_long() -> Error {
    Error::invalid(format!("The message is over {} MiB.", MESSAGE_LIMIT >> 20)).hint("Send less at a time.")
}

pub struct Reader<R> {
    stream: BufReader<R>,
    line: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Reader<R> {
    pub fn new(stream: R) -> Self {
        Self { stream: BufReader::with_capacity(32 << 10, stream), line: Vec::new() }
    }

    pub fn has_more(&self) -> bool {
        !self.stream.buffer().is_empty()
    }

    /// The next message, or `None` once the other end has gone. Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Message<'_>>> {
        if self.line.ends_with(b"\n") {
            self.line.clear();
            self.line.shrink_to(64 << 10);
        }
        let room = (MESSAGE_LIMIT + 1 - self.line.len()) as u64;
        let read = (&mut self.stream).take(room).read_until(b'\n', &mut self.line).await;
        if read.is_err() || !self.line.ends_with(b"\n") {
            return if self.line.len() > MESSAGE_LIMIT { Err(too_long()) } else { Ok(None) };
        }
        if self.line.trim_ascii().is_empty() {
            return Ok(Some(Message::default()));
        }
        serde_json::from_slice(&self.line).map(Some).map_err(|_| {
            Error::invalid("The line is not a JSON-RPC message.")
                .hint("Send one UTF-8 object to a line. An id is a whole number, and an error has a message.")
        })
    }
}
