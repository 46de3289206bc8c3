use std::sync::Arc;

use futures_util::future::BoxFuture;
use gamewarden_op::Services;
use serde::{Deserialize, Serialize};

/// What a caller's own configuration asks for. A rule of the policy beats all of it but the narrowing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    pub toolsets: Vec<String>,
    pub read_only: bool,
    /// Toolsets whose game cannot be changed at all, each with the reason.
    #[serde(default)]
    pub frozen: Vec<(String, gamewarden_op::Error)>,
    /// Capabilities whose ordinary writes are allowed where no rule speaks.
    pub enabled: Vec<String>,
    /// Set where the caller is a provider.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
}

#[derive(Default)]
pub struct Identity {
    /// The front end and the login, for people to read. It is the same from one run to the next.
    pub name: String,
    /// Tells apart callers of one name. Approvals are bound to both.
    pub session: String,
    /// Kept out of the activity log, should they turn up in an argument.
    pub secrets: Vec<String>,
}

impl Identity {
    pub fn is(&self, other: &Self) -> bool {
        (&self.name, &self.session) == (&other.name, &other.session)
    }
}

/// Who is calling, and with which way into each game.
pub struct Caller {
    pub identity: Arc<Identity>,
    pub scope: Scope,
    pub services: Arc<Services>,
    /// See [`gamewarden_op::Context::patient`].
    pub patient: bool,
    /// A person at the dashboard, whose click is the approval that `ask` wants.
    pub is_person: bool,
    /// A person's own commands, which reach every caller's jobs.
    pub oversees_jobs: bool,
    /// What a later hub needs to make this caller again, with no secret in it.
    pub recipe: String,
    /// Whether its games have accepted its logins. Until then, its name proves nothing.
    pub vouch: Box<dyn Fn() -> BoxFuture<'static, bool> + Send + Sync>,
    /// For each toolset, which of that kind of game it reaches.
    pub places: Vec<(&'static str, String)>,
    /// The id of the game client that it means, for a provider that runs in each.
    pub client_meant: Box<dyn Fn() -> BoxFuture<'static, gamewarden_op::Result<String>> + Send + Sync>,
    /// Tells the person at this caller's desktop that the named tool waits for approval.
    pub alert: Box<dyn Fn(&str) + Send + Sync>,
}

impl Caller {
    pub fn is(&self, other: &Self) -> bool {
        self.identity.is(&other.identity)
    }
}
