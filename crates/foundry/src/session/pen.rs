//! The right to write. Whoever holds it has planned on the world as it is, so no two writes lose an update.

use std::{sync::Arc, time::Duration};

use gamewarden_op::{Code, Error, Json, Result, text};
use serde_json::json;
use tokio::{
    sync::{OwnedMutexGuard, oneshot},
    time::timeout,
};

use super::{
    events::replies,
    follower::get,
    state::{Command, Session, State},
};
use crate::{
    Source,
    net::Payload,
    world::Kind,
    write::{Edit, Step},
};

/// How long a write whose reply was lost waits for the world to come back.
const READING_BACK: Duration = Duration::from_secs(15);

/// One for each server, shared by all logins to it. It holds the address of the session that wrote last.
pub type Turn = tokio::sync::Mutex<usize>;

pub struct Pen {
    session: Arc<Session>,
    /// Which download of the world the plan was made on.
    pub(super) load: u64,
    /// The world has been loaded again since, so the rest of the plan must be checked against it.
    has_reloaded: bool,
    turn: OwnedMutexGuard<usize>,
}

impl Pen {
    pub(super) async fn take(session: &Arc<Session>) -> Self {
        let turn = session.turn.clone().lock_owned().await;
        let pen = Self { session: session.clone(), load: 0, has_reloaded: false, turn };
        // Another login's write may still be on its way to our copy. The server's next answer comes after it.
        if let Source::Server(login) = &session.shared.source
            && ![0, pen.address()].contains(&*pen.turn)
        {
            let (reply, answer) = oneshot::channel();
            _ = session.commands.send(Command::Get(get(Kind::Folder, json!({"_id": ""}), None), reply));
            _ = timeout(login.timeout, answer).await;
        }
        pen
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.session).addr()
    }

    /// Returns once the server has made the change and our copy has it too. Nothing is ever sent twice.
    pub async fn send(&mut self, edit: &Edit, step: &mut Step) -> Result<()> {
        *self.turn = self.address();
        let shared = self.session.shared.clone();
        let generation = {
            let state = shared.state.read();
            let world =
                state.world.as_ref().filter(|world| !self.has_reloaded || Step::of(edit, world).as_ref() == Some(step));
            world.ok_or_else(not_sent)?.about.generation
        };
        let Source::Server(login) = &shared.source else {
            let reply = edit.imagined_reply(generation).to_string();
            let reply = Json::parse(&reply).map_err(|error| Error::failed(error.to_string()))?;
            shared.edit_world(|world| world.apply(&reply));
            return Ok(());
        };
        let (reply, answer) = oneshot::channel();
        _ = self.session.commands.send(Command::Write(edit.request(generation), self.load, reply));
        let answer = timeout(login.timeout, answer).await;
        let is_dropped = matches!(answer, Ok(Err(_)));
        let ack: Option<Payload> = answer.ok().and_then(Result::ok).transpose()?;
        let json = ack.as_ref().and_then(|ack| ack.json().ok()).unwrap_or_default();
        let all = json.items().first().map_or(&[][..], replies);
        let Some(own) = all.iter().find(|reply| reply.is_object() && !reply.is_true("sideEffect")) else {
            return self.read_back(step, is_dropped).await;
        };
        if own.get("error").is_null() {
            step.confirm(own.list("result"));
            return Ok(());
        }
        let why = own.first_text(&["error.message", "error"]).unwrap_or("no reason given");
        Err(Error::failed(format!("Foundry refused the change: {}.", text::clip(why.trim_end_matches('.'), 300)))
            .hint("Check this user's permissions in Foundry, and that the document still exists."))
    }

    /// Finds out from a new download what became of a write. While its connection lives, it could still happen.
    async fn read_back(&mut self, step: &mut Step, is_dropped: bool) -> Result<()> {
        let shared = &self.session.shared;
        let mut milestones = shared.milestones.subscribe();
        _ = self.session.commands.send(Command::Reload);
        let is_fresh = |state: &State| state.loads > self.load && state.stale_since.is_none();
        let reloading = async { while !is_fresh(&shared.state.read()) && milestones.changed().await.is_ok() {} };
        _ = timeout(READING_BACK, reloading).await;
        let state = shared.state.read();
        match state.world.as_ref().filter(|_| is_fresh(&state)) {
            Some(world) if is_dropped && step.never_happened(world) => Err(Error::new(
                Code::Unreachable,
                "The connection dropped, and reading back shows that the change was not made.",
            )
            .hint("Repeat the call.")),
            Some(world) if step.differences(world, false).is_empty() => {
                step.confirm_from(world);
                (self.load, self.has_reloaded) = (state.loads, true);
                Ok(())
            }
            _ => Err(Error::new(
                Code::OutcomeUnknown,
                "Foundry did not confirm the change, and reading back did not settle it.",
            )
            .hint("It will not be sent again. Read the document before you repeat the call.")),
        }
    }
}

pub(super) fn not_sent() -> Error {
    Error::new(Code::Unreachable, "The world changed or was reloaded just before this change, so it was not sent.")
        .hint("Repeat the call.")
}
