use gamewarden_op::{Error, Plan, Result, Spec, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    game::Game,
    map::{Flag, Point},
    op::{Said, Staged, given},
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    point: Point,
    /// Left out: true.
    open_map: Option<bool>,
    /// The title of the map.
    #[schemars(length(max = 60))]
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    zone: String,
    territory_id: u32,
    map_opened: bool,
}

pub struct SetMapFlag;

impl Staged for SetMapFlag {
    type Input = Input;
    type Order = (Flag, String, Input);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "set_map_flag",
        title: "Flag a place",
        description: "Puts the player's flag on a map. Nothing moves.",
        command: "map flag",
        capability: "game.map",
        ..crate::ACTION
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (Flag, String, Input))> {
        let state = game.state().await?;
        state.player()?;
        let (flag, zone) =
            input.point.locate(game, &state).await?.ok_or_else(|| Error::invalid("Give `x` and `y`."))?;
        Ok((game.plan(&state, format!("Flag a place on the map of {zone}")), (flag, zone, input)))
    }

    async fn run(game: &Game<'_>, (flag, zone, input): (Flag, String, Input)) -> Said<Output> {
        let map_opened = input.open_map.unwrap_or(true);
        flag.set(game, map_opened, given(&input.name).map(text::one_line).as_deref()).await?;
        Ok((format!("The flag is in {zone}."), Output { zone, territory_id: flag.territory_id, map_opened }))
    }
}
