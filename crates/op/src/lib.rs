//! The contract between games and front ends: what an operation is, and what it answers.

mod amount;
mod answer;
mod context;
mod error;
pub mod fuzz;
mod json;
mod operation;
mod page;
mod peer;
mod plan;
mod prompt;
pub mod provider;
pub mod render;
mod schema;
pub mod secret;
mod service;
mod spec;
mod tails;
pub mod text;

pub use amount::Amount;
pub use answer::{ANSWER_LIMIT, Answer, Image, Notices};
pub use context::{Confirm, Context, History, Progress, ProgressSink, Services};
pub use error::{Awaited, Code, Error, Result, Stage};
pub use json::Json;
pub use operation::{Arguments, Definition, Listing, NoInput, Operation, Planned, Planning, Prepared, Toolset};
pub use page::{Budget, Window};
pub use peer::{Lost, Peer, Reply};
pub use plan::{AllowList, Dimension, Limits, Past, Plan, Target};
pub use prompt::Prompt;
pub use service::{Choice, Question, Request, Service};
pub use spec::{Descriptor, Effect, Risk, Spec};
pub use tails::Tails;
