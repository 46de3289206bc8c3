use std::time::Duration;

use gamewarden_op::Spec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    game::Game,
    op::{Look, Said},
    ring::{EVENT_TYPES, Entry, Event, Page, spell},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// An earlier answer's nextCursor.
    #[serde(default)]
    after_cursor: u64,
    /// Such as territory.changed, target.changed, cast.changed, condition.changed, party.changed, inventory.changed, action.accepted. Left out: all.
    types: Option<Vec<String>>,
    /// The most to return.
    #[serde(default = "crate::op::default::<100>")]
    #[schemars(range(min = 1, max = 500))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    page: Page<Entry<Event>>,
    timed_out: bool,
}

pub struct EventsQuery;

impl Look for EventsQuery {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "events_query",
        title: "Read events",
        description: "What has changed lately, oldest first: zone, target, casts, conditions, party, inventory, and actions that were sent.",
        command: "events query",
        capability: "events.read",
        count: Some("limit"),
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        read(game, input, Duration::ZERO).await
    }
}

/// Waits up to `patience` for a first one.
pub async fn read(game: &Game<'_>, input: Input, patience: Duration) -> Said<Output> {
    let types = spell(&input.types.unwrap_or_default(), EVENT_TYPES.into_iter(), "type")?;
    let (mut events, deadline) = (game.instance().await?.events.subscribe(), tokio::time::Instant::now() + patience);
    let is_wanted = |event: &Event| types.is_empty() || types.contains(&event.r#type);
    loop {
        let page = events.borrow_and_update().ring.page(
            game.cx,
            Some(input.after_cursor),
            input.limit,
            is_wanted,
            Clone::clone,
        );
        if !page.entries.is_empty()
            || patience.is_zero()
            || tokio::time::timeout_at(deadline, events.changed()).await.is_err()
        {
            let timed_out = page.entries.is_empty() && !patience.is_zero();
            if timed_out {
                game.line().await?;
            }
            return Ok((format!("Events: {}.", page.entries.len()), Output { page, timed_out }));
        }
    }
}
