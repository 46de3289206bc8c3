//! The link between the hub and its clients: newline-delimited JSON-RPC on a socket that only its user can open.

mod asker;
mod client;
mod connection;
mod discovery;
mod home;
mod loopback;
pub mod protocol;
mod socket;
mod wire;

pub use asker::Asker;
pub use client::Client;
pub use connection::{Connection, Handler, Incoming, reply};
pub use discovery::{Address, HubLock, StartLock};
pub use home::Home;
pub use loopback::{Door, Loopback};
pub use socket::{Listener, connect};
pub use wire::MESSAGE_LIMIT;
