use std::{borrow::Cow, sync::Arc};

use futures_util::{SinkExt, StreamExt};
use gamewarden_op::{Error, Json, Result};
use reqwest::{Method, StatusCode, Upgraded, header};
use serde::Serialize;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};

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

pub struct Socket {
    stream: WebSocketStream<Upgraded>,
    last_id: u64,
}

impl Socket {
    /// Connects with the client's session, and returns the id of the user that it is signed in as, if any.
    pub async fn open(http: &mut Http<'_>) -> Result<(Self, Option<String>)> {
        // v13 takes the session from the query, and v14 from the cookie.
        let session: String =
            url::form_urlencoded::byte_serialize(http.session().unwrap_or_default().as_bytes()).collect();
        let path =
            format!("/{}/?session={session}&EIO=4&transport=websocket", http.login.socket_path.trim_matches('/'));
        let request = (http.request(Method::GET, &path))
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, generate_key());
        let response = http.send(request).await?;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            return Err(unreachable(format!("{} refused a WebSocket, with {}.", http.login.url, response.status()))
                .hint("A proxy in front of Foundry must pass WebSocket upgrades and cookies."));
        }
        let upgraded = response.upgrade().await.map_err(|error| http.explain(error))?;
        let limits =
            WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)).max_frame_size(Some(LARGEST_MESSAGE));
        let mut socket =
            Self { stream: WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(limits)).await, last_id: 0 };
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
        self.send(Message::text(format!("42{}{arguments}", self.last_id))).await?;
        Ok(self.last_id)
    }

    pub async fn ping(&mut self) -> Result<()> {
        self.send(Message::Ping(Default::default())).await
    }

    pub async fn next(&mut self) -> Result<Incoming> {
        let frame = match self.stream.next().await.transpose().map_err(lost)? {
            Some(Message::Text(frame)) => frame,
            Some(Message::Close(_)) | None => return Err(closed()),
            Some(_) => return Ok(Incoming::Heartbeat),
        };
        let payload = |start| match packet::mend_surrogates(&frame) {
            Cow::Borrowed(_) => Payload { text: Arc::new(frame.clone()), start },
            Cow::Owned(mended) => Payload { text: Arc::new(mended), start },
        };
        match packet::parse(&frame) {
            Packet::Event(start) => return Ok(Incoming::Event(payload(start))),
            Packet::Ack { id, start } => return Ok(Incoming::Ack(id, payload(start))),
            Packet::Closed => return Err(closed()),
            Packet::Open => self.send(Message::text("40")).await?,
            Packet::Ping => self.send(Message::text("3")).await?,
            Packet::Connected | Packet::Other => {}
        }
        Ok(Incoming::Heartbeat)
    }

    async fn send(&mut self, message: Message) -> Result<()> {
        self.stream.send(message).await.map_err(lost)
    }
}

fn closed() -> Error {
    unreachable("Foundry closed the connection.".into()).hint("Check that the world is running.")
}

fn lost(error: tungstenite::Error) -> Error {
    match error {
        tungstenite::Error::Capacity(_) => {
            Error::failed(format!("The world is larger than {} MiB.", LARGEST_MESSAGE >> 20))
                .hint("Move unused documents into compendiums.")
        }
        tungstenite::Error::Protocol(_) => closed(),
        other => {
            unreachable(format!("The connection to Foundry broke: {other}.")).hint("Check that the world is running.")
        }
    }
}
