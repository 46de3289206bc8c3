use crate::{Answer, Arguments, Listing, ProgressSink, Result};

/// The pipeline as a front end sees it, wherever it runs.
pub trait Service: Send + Sync + 'static {
    /// The tools and resources that this caller may use, sorted by name.
    fn list(&self) -> impl Future<Output = Vec<Listing>> + Send;

    /// Calls a tool by name or reads a resource by URI. Dropping the future cancels the call.
    fn call(
        &self,
        name: &str,
        arguments: Arguments,
        progress: Option<ProgressSink>,
    ) -> impl Future<Output = Result<Answer>> + Send;
}
