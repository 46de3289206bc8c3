//! Tests of the built binary, through its command line and MCP, against the stand-in or the demo.

mod activity;
mod answers;
#[cfg(unix)]
mod approvals;
mod architecture;
mod attributes;
mod cli;
mod combat;
mod compendiums;
mod conditions;
mod config;
mod diagnostics;
mod dice;
mod disk;
mod documents;
mod events;
mod faults;
mod following;
mod generated;
mod generators;
mod http;
mod hub;
mod items;
mod login;
mod mcp;
mod policy;
#[cfg(unix)]
mod providers;
mod random;
mod rig;
mod rules;
mod search;
mod secrecy;
#[cfg(target_os = "linux")]
mod setup;
mod sheets;
#[cfg(unix)]
mod terminal;
mod undo;
#[cfg(unix)]
mod wire;
mod world;
