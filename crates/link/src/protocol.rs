//! The link's methods and their parameters. Those for providers are in [`gamewarden_op::provider`].

use gamewarden_op::Choice;
use serde::{Deserialize, Serialize};

/// Raised when a hub and a client of different versions could misread each other.
/// `status` and `stop` work across all versions.
pub const VERSION: u32 = 3;

/// [`Attach`] → null. Comes before `list` and `call`.
pub const ATTACH: &str = "attach";
/// null → a list of [`gamewarden_op::Listing`].
pub const LIST: &str = "list";
/// [`gamewarden_op::Request`] → [`gamewarden_op::Answer`].
pub const CALL: &str = "call";
/// A resource's URI and the version known of it → its version, once that differs or after a while.
pub const WATCH: &str = "watch";
/// [`Answer`] → null. What the user of an MCP client said to a question.
pub const REPLY: &str = "reply";
/// null → the hub's state.
pub const STATUS: &str = "status";
/// [`Stop`] → whether the hub is stopping.
pub const STOP: &str = "stop";

/// The methods of a game's plugin, which serves primitives to built-in operations.
pub mod backend {
    /// Raised when a plugin and a hub could misread each other.
    pub const VERSION: u32 = 1;
    /// `protocol`, and what the game has to say of itself → null. Comes first.
    pub const HELLO: &str = "backend.hello";
    /// The game's status, and its latest chat and events → null.
    pub const PUSH: &str = "backend.push";
    /// Followed by a name in the dashboard's API. The plugin's window is a person's.
    pub const CONSOLE: &str = "console.";
}

/// The methods for a person. An assistant's connection is refused them.
pub mod operator {
    /// Whether a person is watching → the requests that wait for approval, and the sessions' grants.
    pub const DESK: &str = "desk";
    /// [`super::Answer`] → null.
    pub const ANSWER: &str = "answer";
    /// A grant's id, or null for all → how many ended.
    pub const REVOKE: &str = "revoke";
    /// A filter → entries of the activity log.
    pub const ACTIVITY: &str = "activity";
    /// null → null, once the databases have been read through.
    pub const CHECK: &str = "check";
    /// null → a card for each provider.
    pub const PROVIDERS: &str = "providers";
    /// A person's ruling on a provider, and the profile that its jobs would have → null.
    pub const RULE: &str = "rule";
    /// The HTTP server's settings → a login link.
    pub const DASHBOARD: &str = "dashboard";
    /// null → how many browsers were signed out.
    pub const SIGN_OUT: &str = "signOut";
    /// The HTTP server's settings → null, once it is stopped. Its progress is the endpoint, and cancelling stops it.
    pub const SERVE_HTTP: &str = "serveHttp";
}

/// A notification from the end that asked, with the `id` of a request that it no longer waits for.
pub(crate) const CANCEL: &str = "cancel";
/// A notification from the end that answers, with a request's `id` and a `message`.
pub(crate) const PROGRESS: &str = "progress";

#[derive(Serialize, Deserialize)]
pub struct Attach<Profile> {
    pub protocol: u32,
    pub profile: Profile,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub id: String,
    pub choice: Choice,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stop {
    /// Stop only when no client is attached.
    pub if_idle: bool,
}
