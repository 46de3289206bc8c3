//! A call's side of approvals: waiting until there is reason to look again.

use std::sync::{Arc, atomic::Ordering};

use gamewarden_op::Error;

use super::{Status, Ticket};
use crate::{
    Engine,
    policy::{Policy, PolicyFile},
};

struct Waiter<'a>(&'a Ticket);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.waiters.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Engine {
    /// Returns once the request is no longer pending, a session covers it, or the policy is no longer `policy`.
    pub(crate) async fn wait_on(&self, ticket: &Ticket, policy: &Arc<Policy>) {
        ticket.waiters.fetch_add(1, Ordering::Relaxed);
        let _waiter = Waiter(ticket);
        self.changes.send_replace(());
        let mut changes = self.changes.subscribe();
        while !self.queue().has_session(&ticket.call)
            && ticket.status() == Status::Pending
            && Arc::ptr_eq(policy, &self.policy.current())
        {
            _ = tokio::time::timeout(PolicyFile::POLL, changes.changed()).await;
        }
    }
}

impl Ticket {
    pub fn waiting(&self) -> String {
        format!("Waiting for approval of request {}: see `gamewarden approvals`", self.id)
    }

    pub fn declined(&self) -> Error {
        let so_far = if self.is_mid_run { "It stopped there" } else { "Nothing was done" };
        Error::denied(format!("A person declined {} (request {}). {so_far}.", self.call.tool.name(), self.id))
            .hint("Do not repeat the call unless they ask for it.")
    }
}
