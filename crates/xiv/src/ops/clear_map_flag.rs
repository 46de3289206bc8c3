use gamewarden_op::{NoInput, Spec};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{
    game::Game,
    map::Flag,
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    cleared: bool,
}

pub struct ClearMapFlag;

impl Look for ClearMapFlag {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "clear_map_flag",
        title: "Remove the flag",
        description: "Takes the player's flag off the map.",
        command: "map clear",
        capability: "game.map",
        reaches: &[],
        ..crate::ACTION
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let cleared = game.look::<Option<Flag>>("flag", Value::Null).await?.is_some();
        game.look::<()>("clearFlag", Value::Null).await?;
        Ok((if cleared { "The flag is gone." } else { "There was no flag." }.into(), Output { cleared }))
    }
}
