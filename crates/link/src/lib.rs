//! The link between the hub and its clients: newline-delimited JSON-RPC on a socket that only its user can open.

mod client;
mod discovery;
mod home;
pub mod protocol;
mod server;
mod socket;
mod wire;

pub use client::{Client, Lost};
pub use discovery::{Address, HubLock, StartLock};
pub use home::Home;
pub use server::{Handler, serve};
pub use socket::{Listener, connect};
pub use wire::MESSAGE_LIMIT;
