//! Tests of the built binary, through its command line and MCP, against the stand-in or the demo.

mod activity;
mod answers;
#[cfg(unix)]
mod approvals;
mod attributes;
mod cli;
mod config;
mod following;
mod generated;
mod http;
mod hub;
mod login;
mod mcp;
mod policy;
mod rig;
mod search;
mod secrecy;
mod sheets;
mod world;
