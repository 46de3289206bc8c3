use gamewarden_op::{NoInput, Spec};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    game::Game,
    model::{Ref, Territory},
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    logged_in: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    character: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    world: Option<Ref>,
    client_language: String,
    territory: Territory,
    map_id: u32,
    instance: u32,
    duty: Duty,
    is_pv_p: bool,
    is_g_posing: bool,
    is_client_idle: bool,
    conditions: Vec<String>,
    eorzea_time: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Duty {
    started: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    content_finder_condition: Option<Ref>,
}

pub struct GetGameStatus;

impl Look for GetGameStatus {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_game_status",
        title: "Show the game's state",
        description: "Whether a character is logged in, where, in which duty and conditions, and the Eorzean time. It works at the title screen.",
        command: "game status",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let mut state = game.state().await?;
        state.conditions.sort();
        // An Eorzean hour lasts 175 s.
        let minutes = Timestamp::now().as_second() * 60 / 175;
        let character =
            state.player.as_ref().map(|it| it.name.clone()).or(game.instance().await?.status.lock().character.clone());
        let summary = character
            .as_ref()
            .map_or("Nobody is logged in.".into(), |name| format!("{name} is in {}.", state.territory.name));
        let output = Output {
            logged_in: character.is_some(),
            character,
            world: state.player.map(|it| it.current_world),
            client_language: state.language,
            duty: Duty {
                started: state.is_duty_started,
                content_finder_condition: state.territory.content_finder_condition.clone(),
            },
            territory: state.territory,
            map_id: state.map_id,
            instance: state.instance,
            is_pv_p: state.is_pv_p,
            is_g_posing: state.is_g_posing,
            is_client_idle: state.is_idle,
            conditions: state.conditions,
            eorzea_time: format!("{:02}:{:02}", minutes / 60 % 24, minutes % 60),
        };
        Ok((summary, output))
    }
}
