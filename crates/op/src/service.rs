use futures_util::{future::BoxFuture, stream::BoxStream};
use serde::{Deserialize, Serialize};

use crate::{Answer, Arguments, Listing, ProgressSink, Result};

/// A call of a tool by name, or a read of a resource by URI.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub name: String,
    pub arguments: Arguments,
    /// What the client calls itself. It is a label, and nothing is decided by it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    /// The client can put a question to its user. Where policy permits that, a call that needs approval
    /// returns at once, with the question.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub can_elicit: bool,
}

impl Request {
    /// As JSON, through every front end. It is checked before parsing, which can take forty times the size.
    pub const LARGEST: usize = 1 << 20;

    pub fn check_size(json: &[u8]) -> Result<()> {
        let too_large = || crate::Error::invalid("The request is over 1 MiB.").hint("Send less at a time.");
        (json.len() <= Self::LARGEST).then_some(()).ok_or_else(too_large)
    }

    pub fn new(name: &str, arguments: Arguments) -> Self {
        Self { name: name.into(), arguments, ..Self::default() }
    }
}

/// A person's answer to a request for approval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Once,
    Session,
    Always,
    Decline,
}

/// A request for approval, for the client to put to its user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    pub choices: Vec<Choice>,
}

/// The pipeline as a front end sees it, wherever it runs. It is used as `dyn`, so that the MCP server is compiled once.
pub trait Service: Send + Sync + 'static {
    /// The tools and resources that this caller may use, sorted by name.
    fn list(&self) -> BoxFuture<'_, Vec<Listing>>;

    /// An item each time that list changes, from now on.
    fn list_changes(&self) -> BoxStream<'static, ()>;

    fn prompts(&self) -> Vec<&'static crate::Prompt>;

    /// Dropping the future cancels a read, or the wait for a write.
    fn call(&self, request: Request, progress: Option<ProgressSink>) -> BoxFuture<'_, Result<Answer>>;

    /// A resource's version, as soon as that is not `known`, or after a while in any case.
    fn watch(&self, uri: String, known: Option<String>) -> BoxFuture<'_, Result<String>>;

    /// Passes on what the client's user said to a [`Question`].
    fn reply(&self, approval_id: String, choice: Choice) -> BoxFuture<'_, Result<()>>;
}
