//! The hub: one background process for each user, which owns the game connections.

mod backend;
mod console;
mod http;
mod launch;
mod providers;
mod recipe;
mod remote;
mod server;
mod state;
mod visitor;

use std::time::UNIX_EPOCH;

use gamewarden_foundry::Connection;
pub use http::{DEFAULT_PORT, HttpSettings, TOKEN_FILE};
pub use launch::Locator;
pub use remote::Remote;
use serde::{Deserialize, Serialize};
pub use server::run;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub running: bool,
    pub pid: u32,
    pub version: String,
    pub socket: String,
    pub uptime_seconds: u64,
    pub clients: usize,
    #[serde(default)]
    pub waiting_approvals: usize,
    #[serde(default)]
    pub running_jobs: usize,
    #[serde(default)]
    pub providers: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http: Option<String>,
    /// One for each database that has been set aside.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub losses: Vec<String>,
    pub foundry: Vec<Connection>,
    #[serde(default)]
    pub xiv: Vec<gamewarden_xiv::Health>,
}

/// When a binary was written, in seconds since 1970.
fn built(program: &std::path::Path) -> u64 {
    let modified = program.metadata().and_then(|found| found.modified());
    modified.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map_or(0, |age| age.as_secs())
}
