//! MCP for both the handshake revisions and 2026-07-28. No other crate knows rmcp.

mod elicit;
mod handler;
mod http;
mod listing;
mod stdio;
mod subscriptions;

use std::sync::Arc;

use gamewarden_op::{Error, Result, Service};
use handler::Handler;
pub use http::{HTTP_PATH, serve_http};
use rmcp::{ServiceExt, service::ServerInitializeError};

/// How the server introduces itself.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Identity {
    pub name: String,
    pub version: String,
    pub instructions: String,
}

/// Serves one client on standard input and output, until it closes the input.
pub async fn serve_stdio(service: Arc<dyn Service>, identity: Identity) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| {
        Error::failed(format!("The MCP connection failed: {error}.")).hint("`serve mcp` is for an MCP client to start.")
    };
    match Handler::new(service, identity, stdio::verbatim).serve(stdio::Stdio::new()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(failed(&error)),
    }
}
