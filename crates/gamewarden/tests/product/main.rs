//! Tests of the built binary, through its command line and MCP, against the stand-in or the demo.

mod answers;
mod cli;
mod config;
mod following;
mod generated;
mod hub;
mod login;
mod mcp;
mod rig;
mod search;
mod secrecy;
mod sheets;
mod world;
