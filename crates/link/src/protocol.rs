//! The link's methods and their parameters.

use gamewarden_op::Arguments;
use serde::{Deserialize, Serialize};

/// Raised when a hub and a client of different versions could misread each other.
/// `status` and `stop` work across all versions.
pub const VERSION: u32 = 1;

/// [`Attach`] → null. Comes before `list` and `call`.
pub const ATTACH: &str = "attach";
/// null → a list of [`gamewarden_op::Listing`].
pub const LIST: &str = "list";
/// [`Call`] → [`gamewarden_op::Answer`].
pub const CALL: &str = "call";
/// null → the hub's state.
pub const STATUS: &str = "status";
/// [`Stop`] → whether the hub is stopping.
pub const STOP: &str = "stop";

/// A notification from the client, with the `id` of a request that it no longer waits for.
pub(crate) const CANCEL: &str = "cancel";
/// A notification from the hub, with a request's `id` and a `message`.
pub(crate) const PROGRESS: &str = "progress";

#[derive(Serialize, Deserialize)]
pub struct Attach<Profile> {
    pub protocol: u32,
    pub profile: Profile,
}

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    pub arguments: Arguments,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stop {
    /// Stop only when no client is attached.
    pub if_idle: bool,
}
