//! MCP for both the handshake revisions and 2026-07-28. No other crate knows rmcp.

mod handler;
mod listing;
mod stdio;

use gamewarden_op::{Error, Result, Service};
use handler::Handler;
use rmcp::{ServiceExt, service::ServerInitializeError};

/// How the server introduces itself.
pub struct Identity {
    pub name: String,
    pub version: String,
    pub instructions: String,
}

/// Serves one client on standard input and output, until it closes the input.
pub async fn serve_stdio(service: impl Service, identity: Identity) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| {
        Error::failed(format!("The MCP connection failed: {error}.")).hint("`serve mcp` is for an MCP client to start.")
    };
    match Handler::new(service, identity).serve(stdio::Stdio::new()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(failed(&error)),
    }
}
