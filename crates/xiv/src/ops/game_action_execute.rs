use gamewarden_op::{Code, Plan, Result, Spec, secret};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    action::{Resolved, Wish},
    game::Game,
    model::refusal,
    op::{Said, Staged, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    #[serde(flatten)]
    wish: Wish,
    /// Refuse unless the target still has this targetRevision.
    expected_revision: Option<String>,
    /// How the game queues it.
    #[serde(default)]
    mode: Mode,
    /// For the game; 65535 lets it pick an item's stack.
    #[serde(default)]
    #[schemars(range(max = u32::MAX))]
    extra_param: u32,
    /// For a PvP combo.
    #[serde(default)]
    #[schemars(range(max = u32::MAX))]
    combo_route_id: u32,
    /// Only check it.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
enum Mode {
    #[default]
    None,
    Queue,
    Macro,
    Combo,
}

pub struct GameActionExecute;

impl Staged for GameActionExecute {
    type Input = Input;
    type Order = (Resolved, Option<Value>);
    type Output = Resolved;

    const SPEC: Spec = Spec {
        name: "game_action_execute",
        title: "Use an action",
        description: "Sends one action, such as a skill, an item or a mount. accepted means that the client took it, not that it hit.",
        command: "game action execute",
        capability: "game.action.execute",
        amounts_to: "combat",
        reaches: crate::action::REACHES,
        positional: Some("action-name"),
        ..crate::ACTION
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (Resolved, Option<Value>))> {
        let (mut plan, resolved) = input.wish.resolve(game).await?;
        if given(&input.expected_revision)
            .is_some_and(|it| resolved.target_revision.as_ref().is_none_or(|now| !now.eq_ignore_ascii_case(it)))
        {
            return Err(refusal(
                Code::Conflict,
                "target_revision_mismatch",
                "The target is no longer the one that was resolved",
            ));
        }
        plan.is_dry_run = input.dry_run;
        let order = json!({"type": resolved.action_type, "id": resolved.action_id, "target": resolved.target_object_id,
    "mode": input.mode, "extraParam": input.extra_param, "comboRouteId": input.combo_route_id});
        Ok((plan, (resolved, (!input.dry_run).then_some(order))))
    }

    async fn run(game: &Game<'_>, (resolved, order): (Resolved, Option<Value>)) -> Said<Resolved> {
        let Some(mut order) = order else { return Ok((resolved.outlook(), resolved)) };
        let correlation_id = secret::random::<8>();
        order["correlationId"] = json!(correlation_id);
        if !game.act::<bool>("useAction", order).await? {
            let why = if resolved.executable { "Look at the target and the range.".into() } else { resolved.outlook() };
            return Err(refusal(Code::Failed, "action_rejected", format!("The game refused {}", resolved.action_name))
                .hint(why));
        }
        Ok((
            format!("Sent {}.", resolved.action_name),
            Resolved { accepted: true, dry_run: false, correlation_id: Some(correlation_id), ..resolved },
        ))
    }
}
