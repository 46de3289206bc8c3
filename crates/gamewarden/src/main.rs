//! The `gamewarden` binary: the command line, configuration, and the hub that wires the crates together.

mod cli;
mod config;
mod desktop;
mod hub;
mod profile;

use std::{process::ExitCode, sync::LazyLock};

use gamewarden_engine::{Catalogue, jobs, providers};

const VERSION: &str = env!("CARGO_PKG_VERSION");

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    Catalogue::new(vec![
        gamewarden_foundry::toolset(),
        gamewarden_xiv::toolset(),
        gamewarden_exile::toolset(),
        jobs::toolset(),
        providers::toolset(),
    ])
});

fn main() -> ExitCode {
    cli::run()
}
