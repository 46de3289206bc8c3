use gamewarden_op::{Code, Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    addon,
    game::Game,
    model::refusal,
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its name in get_addon_list.
    #[schemars(length(max = 31))]
    addon: String,
    /// Such as [0] for Yes in SelectYesno.
    #[schemars(length(max = 64), inner(range(min = i32::MIN, max = i32::MAX)))]
    values: Vec<i32>,
    /// Lets the window close or refresh, as a real click does.
    #[serde(default)]
    update_state: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    addon_name: String,
    values: Vec<i32>,
}

pub struct SendAddonCallbackValues;

impl Staged for SendAddonCallbackValues {
    type Input = Input;
    type Order = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "send_addon_callback_values",
        title: "Fire a window's callback",
        description: "Sends whole numbers to a window's callback, as its own buttons do. Wrong ones can buy, discard, or crash the game.",
        command: "addon callback values",
        ..crate::UI
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Input)> {
        if input.values.is_empty() {
            return Err(refusal(Code::InvalidArguments, "no_values", "`values` is empty"));
        }
        Ok((addon::plan(game, &input.addon, format!("fire its callback with {:?}", input.values)).await?, input))
    }

    async fn run(game: &Game<'_>, input: Input) -> Said<Output> {
        let addon_name = input.addon.trim().to_owned();
        game.act::<()>(
            "addonCallback",
            json!({"addon": addon_name, "values": input.values, "updateState": input.update_state}),
        )
        .await?;
        Ok((
            format!("{addon_name} was sent the values. Read the window to see what came of it."),
            Output { addon_name, values: input.values },
        ))
    }
}
