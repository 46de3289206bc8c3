use std::time::Duration;

use gamewarden_op::Spec;
use schemars::JsonSchema;
use serde::Deserialize;

use super::events_query::{self, Output};
use crate::{
    game::Game,
    op::{Look, Said},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    #[serde(flatten)]
    query: events_query::Input,
    /// How long to wait.
    #[serde(default = "crate::op::default::<10_000>")]
    #[schemars(range(min = 1, max = 30_000))]
    timeout_milliseconds: usize,
}

pub struct EventsWait;

impl Look for EventsWait {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "events_wait",
        title: "Wait for an event",
        description: "As events_query, but it waits for the first event after the cursor. Running out of time is a result, with timedOut.",
        command: "events wait",
        capability: "events.read",
        count: Some("limit"),
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        events_query::read(game, input.query, Duration::from_millis(input.timeout_milliseconds as u64)).await
    }
}
