use gamewarden_op::{Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    game::Game,
    op::{Said, Staged, previewing},
    ring::{EVENT_TYPES, spell},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Empty: all. Left out: as they are.
    types: Option<Vec<String>>,
    /// How many are kept.
    #[schemars(range(min = 16, max = 10_000))]
    capacity: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    enabled_types: Vec<String>,
    all_types_enabled: bool,
    capacity: usize,
    buffered_count: usize,
    dropped_count: u64,
}

pub struct EventsConfigure;

impl Staged for EventsConfigure {
    type Input = Input;
    type Order = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "events_configure",
        title: "Configure events",
        description: "Chooses which events are kept, and how many, for every caller and until the hub ends.",
        command: "events configure",
        capability: "events.configure",
        ..crate::UNSAFE
    };

    async fn plan(_: &Game<'_>, input: Input) -> Result<(Plan, Input)> {
        let types = input.types.map(|types| spell(&types, EVENT_TYPES.into_iter(), "type")).transpose()?;
        Ok((previewing("Change which events are kept".into()), Input { types, ..input }))
    }

    async fn run(game: &Game<'_>, input: Input) -> Said<Output> {
        let events = &game.instance().await?.events;
        events.send_modify(|events| {
            events.types = input.types.unwrap_or_else(|| events.types.clone());
            events.ring.capacity = input.capacity.unwrap_or(events.ring.capacity);
            events.ring.trim();
        });
        let now = events.borrow();
        let (all_types_enabled, capacity) = (now.types.is_empty(), now.ring.capacity);
        let enabled_types = if all_types_enabled { EVENT_TYPES.map(Into::into).into() } else { now.types.clone() };
        let output = Output {
            enabled_types,
            all_types_enabled,
            capacity,
            buffered_count: now.ring.buffered(),
            dropped_count: now.ring.dropped,
        };
        Ok((format!("The last {capacity} events are kept."), output))
    }
}
