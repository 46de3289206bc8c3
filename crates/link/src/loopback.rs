//! The link on a loopback port, for a plugin under Wine, which can reach no socket or pipe outside it.
//!
//! Any user can reach such a port, or take it once the hub has gone. So each end proves that it can read `hub.json`,
//! the hub first, and the token itself is never sent. Each part is 64 hexadecimal digits:
//!
//! ```text
//! → NONCE \n     ← NONCE PROOF \n     → PROOF \n
//! ```

use std::{io, net::Ipv4Addr, sync::Arc, time::Duration};

use gamewarden_op::secret;
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::Semaphore,
};

const PATIENCE: Duration = Duration::from_secs(5);
const MOST_UNPROVEN: usize = 256;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Door {
    port: u16,
    token: String,
}

pub struct Loopback {
    listener: TcpListener,
    pub door: Door,
    unproven: Arc<Semaphore>,
}

impl Loopback {
    pub async fn bind() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let door = Door { port: listener.local_addr()?.port(), token: secret::random::<32>() };
        Ok(Self { listener, door, unproven: Arc::new(Semaphore::new(MOST_UNPROVEN)) })
    }

    /// The future gives the stream once the other end has proved itself.
    pub async fn accept(&self) -> io::Result<impl Future<Output = Option<TcpStream>> + use<>> {
        let (mut stream, _) = self.listener.accept().await?;
        let (token, place) = (self.door.token.clone(), self.unproven.clone().try_acquire_owned());
        Ok(async move {
            let _place = place.ok()?;
            tokio::time::timeout(PATIENCE, exchange_proofs(&mut stream, &token)).await.ok()?.map(|()| stream)
        })
    }
}

async fn exchange_proofs(stream: &mut TcpStream, token: &str) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let (theirs, ours) = (read_part(stream).await?, secret::random::<32>());
    let proof = |role: &str| {
        let mac = Hmac::<sha2::Sha256>::new_from_slice(token.as_bytes()).ok()?;
        Some(secret::hex(&mac.chain_update(format!("{role} {theirs} {ours}")).finalize().into_bytes()))
    };
    stream.write_all(format!("{ours}{}\n", proof("hub")?).as_bytes()).await.ok()?;
    secret::matches(&read_part(stream).await?, &proof("client")?).then_some(())
}

async fn read_part(stream: &mut TcpStream) -> Option<String> {
    let mut line = [0; 65];
    stream.read_exact(&mut line).await.ok()?;
    let digits = line.strip_suffix(b"\n").filter(|it| it.iter().all(u8::is_ascii_hexdigit))?;
    String::from_utf8(digits.into()).ok()
}
