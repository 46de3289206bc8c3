//! The catalogue of operations, the policy over them, and the one pipeline that every call passes.

mod catalogue;
mod pipeline;
mod policy;
mod validate;

pub use catalogue::Catalogue;
pub use pipeline::{CALL_LIMIT, Caller};
pub use policy::Scope;
