//! Talking to a Foundry server: the login over HTTP, and Socket.IO over a WebSocket.

mod http;
mod login;
pub mod packet;
mod socket;
mod tls;

pub use http::Http;
pub use login::log_in;
pub use socket::{Incoming, Payload, Socket};
