use gamewarden_op::{NoInput, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    game::Game,
    model::Position,
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    character_name: String,
    home_world: String,
    class_job_id: u32,
    job_name: String,
    job_level: u32,
    territory_id: u32,
    territory_name: String,
    position: Position,
}

pub struct GetPlayerContext;

impl Look for GetPlayerContext {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_player_context",
        title: "Show the character",
        description: "The character's name, home world, job, level, zone and position.",
        command: "player context",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let state = game.state().await?;
        let (player, territory) = (state.player()?.clone(), state.territory);
        let summary = format!("{}, level {} {}, in {}.", player.name, player.level, player.job.name, territory.name);
        let output = Output {
            character_name: player.name,
            home_world: player.home_world.name,
            class_job_id: player.job.id,
            job_name: player.job.name,
            job_level: player.level,
            territory_id: territory.id,
            territory_name: territory.name,
            position: player.position,
        };
        Ok((summary, output))
    }
}
