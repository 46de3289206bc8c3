//! One step at a time acts in each game.

use std::sync::Arc;

use gamewarden_op::Plan;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{call::Call, policy::Policy};

/// How the reason of a job that waits for its turn ends. That wait needs nobody's attention.
pub const IN_THE_SAME_GAME: &str = "which acts in the same game.";

/// A toolset, or a provider that names no game, and which of its kind. An unknown one may be any of them.
#[derive(Clone, PartialEq)]
pub struct Lane(String, Option<String>);

impl Lane {
    pub fn of(call: &Call, plan: &Plan, policy: &Policy) -> Self {
        let provider = call.tool.spec().provider();
        let game = provider.and_then(|it| policy.providers.find(it).ok()?.record.registration.game.as_deref());
        let game = game.or(provider).unwrap_or(call.tool.toolset());
        let callers = || call.caller.places.iter().find(|it| it.0 == game && provider.is_none()).map(|it| it.1.clone());
        Self(game.into(), plan.place.clone().or_else(callers))
    }

    fn crosses(&self, other: &Self) -> bool {
        self.0 == other.0 && self.1.as_ref().zip(other.1.as_ref()).is_none_or(|(a, b)| a == b)
    }
}

/// A number, a lane, and what the step is.
type Waiting = (u64, Lane, String);

/// The last number, and the steps that act or wait to, in the order in which they came.
#[derive(Default)]
pub struct Lanes {
    queue: Mutex<(u64, Vec<Waiting>)>,
    moved: Notify,
}

/// A place in the queue, until it is dropped.
pub struct Turn {
    lanes: Arc<Lanes>,
    number: u64,
    pub lane: Lane,
}

impl Lanes {
    pub fn join(self: &Arc<Self>, lane: Lane, call: &Call) -> Turn {
        let (last, queue) = &mut *self.queue.lock();
        *last += 1;
        queue.push((
            *last,
            lane.clone(),
            format!("{} of {}", call.tool.name(), call.client.as_deref().unwrap_or_default()),
        ));
        Turn { lanes: self.clone(), number: *last, lane }
    }
}

impl Turn {
    /// The first step that is in its way.
    pub fn behind(&self) -> Option<String> {
        let queue = self.lanes.queue.lock();
        queue
            .1
            .iter()
            .find(|(number, lane, _)| *number < self.number && lane.crosses(&self.lane))
            .map(|it| it.2.clone())
    }

    pub async fn comes(&self) {
        loop {
            let moved = self.lanes.moved.notified();
            if self.behind().is_none() {
                return;
            }
            moved.await;
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.lanes.queue.lock().1.retain(|it| it.0 != self.number);
        self.lanes.moved.notify_waiters();
    }
}
