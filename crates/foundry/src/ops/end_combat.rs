use gamewarden_op::{Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::given;
use crate::{
    world::Kind,
    write::{Draft, Nothing, Place, Write},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Left out: the active combat.
    combat_id: Option<String>,
}

pub struct EndCombat;

impl Write for EndCombat {
    type Input = Input;
    type Output = Nothing;

    const SPEC: Spec = Spec {
        name: "end_combat",
        title: "End a combat",
        description: "End the encounter and delete it from the tracker. Tokens and their conditions stay.",
        command: "end-combat",
        positional: Some("combatId"),
        ..super::COMBAT_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        draft.require_gm("end a combat")?;
        let combat = draft.combat(given(&input.combat_id))?;
        let scene = draft.view.get(Kind::Scene, combat.text("scene")).map_or("The world".into(), |scene| scene.name());
        let (count, round) = (combat.list("combatants").len(), combat.number("round").unwrap_or(0.0));
        draft.change(&scene, "combat", format!("{count} combatants, round {round}"), ());
        draft.push(Place::world(Kind::Combat).delete(vec![combat.text("_id").into()]));
        Ok(Nothing {})
    }
}
