use futures_util::future::BoxFuture;
use serde_json::value::RawValue;

use crate::{ProgressSink, Result};

/// The connection ended before the answer came. The request may or may not have run.
#[derive(Debug)]
pub struct Lost;

/// Its first poll sends the request. Dropping it cancels that.
pub type Reply<'a> = BoxFuture<'a, Result<Result<Box<RawValue>>, Lost>>;

/// A program that has connected to the hub, and that the hub asks things of.
pub trait Peer: Send + Sync {
    /// Returns the request's id too, by which the program speaks of it.
    fn ask(&self, method: &str, params: &RawValue, progress: Option<ProgressSink>) -> (u64, Reply<'_>);

    /// Asks it to stop a request whose reply is still awaited.
    fn cancel(&self, id: u64);

    fn hang_up(&self);
}
