use gamewarden_op::{Code, Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    addon,
    addon::Driven,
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
    /// Which of the window's handlers gets it.
    input_type: Kind,
    /// The game's number for the button.
    #[schemars(range(min = 0, max = 65_535))]
    input_id: i32,
    /// The d-pad and back handlers' second argument.
    #[serde(default)]
    auxiliary_state: bool,
    /// For gamepad. Left out: down.
    input_state: Option<Press>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Gamepad,
    Dpad,
    Back,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Press {
    Down,
    Up,
    Held,
    Repeat,
}

pub struct SendAddonInput;

impl Staged for SendAddonInput {
    type Input = Input;
    type Order = Input;
    type Output = Driven;

    const SPEC: Spec = Spec {
        name: "send_addon_input",
        title: "Send input to a window",
        description: "Gives a window a gamepad, d-pad or back input.",
        command: "addon input",
        ..crate::UI
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Input)> {
        Ok((
            addon::plan(game, &input.addon, format!("send {:?} input {}", input.input_type, input.input_id)).await?,
            input,
        ))
    }

    async fn run(game: &Game<'_>, input: Input) -> Said<Driven> {
        let (addon_name, press) = (input.addon.trim().to_owned(), input.input_state.unwrap_or(Press::Down));
        let order = json!({"addon": addon_name, "kind": input.input_type, "id": input.input_id, "auxiliary": input.auxiliary_state, "state": press});
        if !game.act::<bool>("addonInput", order).await? {
            return Err(refusal(Code::Failed, "input_not_handled", format!("{addon_name} did not take that input")));
        }
        Ok((format!("{addon_name} took the input."), Driven { addon_name }))
    }
}
