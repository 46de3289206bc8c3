//! The catalogue of operations, the policy over them, and the one pipeline that every call passes.

pub mod activity;
pub mod approvals;
mod call;
mod caller;
mod catalogue;
mod detached;
mod engine;
pub mod files;
mod pipeline;
pub mod policy;
mod rates;
mod subscriptions;
mod validate;

pub use caller::{Caller, Identity, Scope};
pub use catalogue::Catalogue;
pub use engine::{Engine, Seat};
pub use pipeline::CALL_LIMIT;
