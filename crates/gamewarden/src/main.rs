//! The `gamewarden` binary: the command line, configuration, and the hub that wires the crates together.

mod cli;
mod config;
mod hub;
mod profile;

use std::{process::ExitCode, sync::LazyLock};

use gamewarden_engine::Catalogue;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Every game's operations.
static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| Catalogue::new(vec![gamewarden_foundry::toolset()]));

fn main() -> ExitCode {
    cli::run()
}
