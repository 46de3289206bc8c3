//! The catalogue of operations, the policy over them, and the one pipeline that every call passes.

pub mod activity;
pub mod approvals;
mod call;
mod caller;
mod catalogue;
mod database;
mod detached;
mod engine;
pub mod files;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod inside;
pub mod jobs;
mod pipeline;
pub mod policy;
pub mod providers;
mod rates;
mod running;
mod subscriptions;
mod tool;
mod validate;
mod words;

pub use caller::{Caller, Identity, Scope};
pub use catalogue::Catalogue;
pub use engine::{Engine, Seat};
pub use pipeline::CALL_LIMIT;
pub use tool::Tool;
