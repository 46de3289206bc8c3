use std::time::Duration;

use gamewarden_op::{NoInput, Spec};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{
    game::Game,
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    stopped: bool,
}

pub struct StopNavigation;

impl Look for StopNavigation {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "stop_navigation",
        title: "Stop moving",
        description: "Ends navigate_to, and any walk of vnavmesh or trip of Lifestream.",
        command: "navigate stop",
        capability: crate::TRAVEL,
        amounts_to: "move_character",
        reaches: &[],
        ..crate::ACTION
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let trip = &game.instance().await?.trip;
        trip.send_modify(|trip| trip.iter_mut().for_each(|it| it.is_told_to_stop = true));
        _ = tokio::time::timeout(Duration::from_secs(5), trip.subscribe().wait_for(Option::is_none)).await;
        game.look::<()>("halt", Value::Null).await?;
        Ok(("Stopped.".into(), Output { stopped: true }))
    }
}
