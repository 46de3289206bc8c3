use gamewarden_op::{Error, Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    addon,
    addon::Driven,
    game::Game,
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its name in get_addon_list.
    #[schemars(length(max = 31))]
    addon: String,
    /// What happens.
    event_type: Kind,
    /// Picks among the node's listeners; for a list, the row; for an input, its id.
    #[schemars(range(min = 0, max = i32::MAX))]
    event_param: Option<i32>,
    /// The node, by its place among the window's collision nodes.
    #[schemars(range(max = 65_535))]
    collision_index: Option<u32>,
    /// Or by its id in get_addon_tree.
    #[schemars(range(max = u32::MAX))]
    node_id: Option<u32>,
    /// The ids of the components around that node, outermost first. Each has ids of its own.
    #[serde(default)]
    #[schemars(length(max = 16))]
    within: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Kind {
    MouseDown,
    MouseUp,
    MouseClick,
    SystemMouseClick,
    InputReceived,
    InputNavigation,
    ButtonPress,
    ButtonClick,
    ListButtonPress,
    ListItemClick,
    Focus,
}

pub struct SendAddonEvent;

impl Staged for SendAddonEvent {
    type Input = Input;
    type Order = Input;
    type Output = Driven;

    const SPEC: Spec = Spec {
        name: "send_addon_event",
        title: "Send an event to a window",
        description: "Fires an event that a node of a window listens for, such as a click. systemMouseClick moves the real mouse.",
        command: "addon event",
        ..crate::UI
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Input)> {
        let node = match (input.node_id, input.collision_index) {
            (Some(id), None) => {
                input.within.iter().rev().fold(format!("node {id}"), |inner, it| format!("{inner} in {it}"))
            }
            (None, Some(index)) => format!("collision node {index}"),
            (None, None) => "the one node that listens for it".into(),
            _ => return Err(Error::invalid("Give either `node-id` or `collision-index`.")),
        };
        Ok((addon::plan(game, &input.addon, format!("send {:?} to {node}", input.event_type)).await?, input))
    }

    async fn run(game: &Game<'_>, input: Input) -> Said<Driven> {
        let addon_name = input.addon.trim().to_owned();
        let order = json!({"addon": addon_name, "kind": input.event_type, "param": input.event_param, "collisionIndex": input.collision_index, "nodeId": input.node_id, "within": input.within});
        game.act::<()>("addonEvent", order).await?;
        Ok((format!("{addon_name} was sent the event. Read the window to see what came of it."), Driven { addon_name }))
    }
}
