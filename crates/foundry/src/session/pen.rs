//! The right to write. Whoever holds it has planned on the world as it is, so no two writes lose an update.

use std::sync::Arc;

use gamewarden_op::{Code, Error, Json, Result};
use tokio::sync::{OwnedMutexGuard, oneshot};

use super::state::{Command, Session};
use crate::{Source, write::Edit};

pub struct Pen {
    pub(super) session: Arc<Session>,
    /// Which download of the world the plan was made on.
    pub(super) load: u64,
    pub(super) _turn: OwnedMutexGuard<()>,
}

impl Pen {
    /// Returns once the server has made the change and our copy has it too. Nothing is ever sent twice.
    pub async fn send(&self, edit: &Edit) -> Result<()> {
        let Source::Server(login) = &self.session.shared.source else {
            let reply = edit.imagined_reply().to_string();
            let reply = Json::parse(&reply).map_err(|error| Error::failed(error.to_string()))?;
            self.session.shared.state.write().world.iter_mut().for_each(|world| _ = world.apply(&reply));
            return Ok(());
        };
        let (reply, answer) = oneshot::channel();
        _ = self.session.commands.send(Command::Write(edit.request(), self.load, reply));
        tokio::time::timeout(login.timeout, answer).await.ok().and_then(Result::ok).unwrap_or_else(|| {
            Err(Error::new(Code::OutcomeUnknown, "Foundry did not confirm the change, so its outcome is unknown.")
                .hint("It will not be sent again. Read the document before you repeat the call."))
        })
    }
}

pub(super) fn not_sent() -> Error {
    Error::new(Code::Unreachable, "The connection to Foundry changed just before the write. Nothing was sent.")
        .hint("Repeat the call.")
}
