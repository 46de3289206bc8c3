use std::{borrow::Cow, sync::Arc};

use futures_util::{StreamExt, stream::BoxStream};
use gamewarden_op::{Error, Json, Result, Stage};
use reqwest::{Method, StatusCode, Upgraded, header};
use serde::Serialize;
use soketto::connection::{self, Builder, Mode, Receiver, Sender};
use tokio::io::BufStream;
use tokio_util::compat::{Compat, TokioAsyncReadCompatExt};

use super::{
    http::{Http, unreachable},
    packet::{self, Packet},
};
use crate::world::SharedText;

/// A world comes as one message. Node cannot make a string much larger than half of this.
const LARGEST_MESSAGE: usize = 1 << 30;

/// A JSON array of arguments, within the frame that brought it.
#[derive(Clone)]
pub struct Payload {
    pub text: SharedText,
    pub start: usize,
}

impl Payload {
    pub fn json(&self) -> serde_json::Result<Json<'_>> {
        Json::parse(&(*self.text).as_ref()[self.start..])
    }
}

pub enum Incoming {
    Event(Payload),
    Ack(u64, Payload),
    /// Only shows that the server is there.
    Heartbeat,
}

/// Buffered, so that a frame's header and body go in one packet.
type Stream = Compat<BufStream<Upgraded>>;

pub struct Socket {
    sender: Sender<Stream>,
    /// A stream keeps its place when a wait for it is cancelled. Frames other than text come as empty strings.
    frames: BoxStream<'static, Result<String>>,
    last_id: u64,
}

impl Socket {
    /// Connects with the client's session, and returns the id of the user that it is signed in as, if any.
    pub async fn open(http: &mut Http<'_>) -> Result<(Self, Option<String>)> {
        let mut builder = Builder::new(BufStream::new(upgrade(http).await?).compat(), Mode::Client);
        builder.set_max_frame_size(LARGEST_MESSAGE);
        builder.set_max_message_size(LARGEST_MESSAGE);
        let (sender, receiver) = builder.finish();
        let frames = futures_util::stream::unfold(receiver, |mut it| async { Some((read_frame(&mut it).await, it)) });
        let mut socket = Self { sender, frames: frames.boxed(), last_id: 0 };
        loop {
            if let Incoming::Event(payload) = socket.next().await?
                && let [name, session] = payload.json().unwrap_or_default().items()
                && name.as_text() == "session"
            {
                return Ok((socket, session.first_text(&["userId"]).map(Into::into)));
            }
        }
    }

    /// Emits an event, its name first among `arguments`, and returns the id that its ack will have.
    pub async fn ask(&mut self, arguments: impl Serialize) -> Result<u64> {
        self.last_id += 1;
        let arguments = serde_json::to_string(&arguments).map_err(|error| Error::failed(error.to_string()))?;
        self.send(&format!("42{}{arguments}", self.last_id)).await?;
        Ok(self.last_id)
    }

    pub async fn ping(&mut self) -> Result<()> {
        self.sender.send_ping([0_u8; 0][..].try_into().expect("it is short enough")).await.map_err(lost)?;
        self.sender.flush().await.map_err(lost)
    }

    pub async fn next(&mut self) -> Result<Incoming> {
        let frame = self.frames.next().await.ok_or_else(closed)??;
        let packet = packet::parse(&frame);
        let payload = |start| {
            let mended = if let Cow::Owned(mended) = packet::mend_surrogates(&frame) { mended } else { frame };
            Payload { text: Arc::new(mended), start }
        };
        match packet {
            Packet::Event(start) => return Ok(Incoming::Event(payload(start))),
            Packet::Ack { id, start } => return Ok(Incoming::Ack(id, payload(start))),
            Packet::Closed => return Err(closed()),
            Packet::Open => self.send("40").await?,
            Packet::Ping => self.send("3").await?,
            Packet::Connected | Packet::Other => {}
        }
        Ok(Incoming::Heartbeat)
    }

    async fn send(&mut self, text: &str) -> Result<()> {
        self.sender.send_text(text).await.map_err(lost)?;
        self.sender.flush().await.map_err(lost)
    }
}

/// The upgrade goes through the HTTP client, so that both have the same cookies and trust.
async fn upgrade(http: &mut Http<'_>) -> Result<Upgraded> {
    // v13 takes the session from the query, and v14 from the cookie.
    let session: String = url::form_urlencoded::byte_serialize(http.session().unwrap_or_default().as_bytes()).collect();
    let path = format!("/{}/?session={session}&EIO=4&transport=websocket", http.login.socket_path.trim_matches('/'));
    let nonce = jiff::Timestamp::now().as_nanosecond().to_le_bytes();
    let request = (http.request(Method::GET, &path))
        .header(header::CONNECTION, "Upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, data_encoding::BASE64.encode(&nonce));
    let response = http.send(request).await?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(unreachable(format!("{} refused a WebSocket, with {}.", http.login.url, response.status()))
            .at(Stage::Socket)
            .hint("A proxy in front of Foundry must pass WebSocket upgrades and cookies."));
    }
    response.upgrade().await.map_err(|error| http.explain(error))
}

/// Each message gets a buffer of its own, so a world's is freed with its last document.
async fn read_frame(receiver: &mut Receiver<Stream>) -> Result<String> {
    let mut bytes = Vec::new();
    match receiver.receive(&mut bytes).await.map_err(lost)? {
        soketto::Incoming::Data(data) if data.is_text() => {
            String::from_utf8(bytes).map_err(|error| lost(connection::Error::Utf8(error.utf8_error())))
        }
        soketto::Incoming::Closed(_) => Err(closed()),
        _ => Ok(String::new()),
    }
}

fn closed() -> Error {
    unreachable("Foundry closed the connection.".into()).at(Stage::Socket).hint("Check that the world is running.")
}

fn lost(error: connection::Error) -> Error {
    match error {
        connection::Error::MessageTooLarge { .. }
        | connection::Error::Codec(soketto::base::Error::PayloadTooLarge { .. }) => {
            Error::failed(format!("The world is larger than {} MiB.", LARGEST_MESSAGE >> 20))
                .at(Stage::Socket)
                .hint("Move unused documents into compendiums.")
        }
        connection::Error::Closed => closed(),
        other => unreachable(format!("The connection to Foundry broke: {other}."))
            .at(Stage::Socket)
            .hint("Check that the world is running."),
    }
}
