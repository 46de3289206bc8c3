//! The contract between games and front ends: what an operation is, and what it answers.

mod amount;
mod answer;
mod context;
mod error;
mod json;
mod operation;
mod page;
pub mod render;
mod schema;
mod service;
pub mod text;

pub use amount::Amount;
pub use answer::{ANSWER_LIMIT, Answer, Notices};
pub use context::{Context, Progress, ProgressSink, Services};
pub use error::{Code, Error, Result};
pub use json::Json;
pub use operation::{Arguments, Definition, Effect, Listing, NoInput, Operation, Spec, Toolset};
pub use page::{Budget, Window};
pub use service::Service;
