use gamewarden_op::{Error, Json, Result, Spec, text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::given;
use crate::write::{Draft, Nothing, Place, Write, number};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// A combatant's id or whole name, or its token's id.
    combatant_id: String,
    /// Higher goes first.
    #[schemars(range(min = -1_000_000, max = 1_000_000))]
    initiative: f64,
    /// Left out: the active combat.
    combat_id: Option<String>,
}

pub struct SetInitiative;

impl Write for SetInitiative {
    type Input = Input;
    type Output = Nothing;

    const SPEC: Spec = Spec {
        name: "set_initiative",
        title: "Set initiative",
        description: "Set a combatant's initiative. Whoever is acting keeps the turn.",
        command: "initiative",
        positional: Some("combatantId"),
        ..super::COMBAT_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        let (combat, view) = (draft.combat(given(&input.combat_id))?, draft.view);
        let (id, name, before) = view.with_order(&combat, |entrants, _| {
            let entrant = view.pick_entrant(entrants, &input.combatant_id)?;
            if !view.controls(entrant) {
                draft.require_gm("set someone else's initiative")?;
            }
            Ok::<_, Error>((entrant.id().to_owned(), entrant.name().to_owned(), entrant.initiative))
        })?;
        let mut after = combat.clone();
        for combatant in after.list_mut("combatants").into_iter().flatten().filter(|it| it.text("_id") == id) {
            if combatant.number("initiative") != before {
                return Err(Error::invalid(format!("{} takes its initiative from its group.", text::quote(&name)))
                    .hint("Change the group in Foundry."));
            }
            combatant.set("initiative", Json::Number(input.initiative));
        }
        draft.change(&name, "initiative", before, input.initiative);
        draft.push(
            Place::under(format!("Combat.{}", combat.text("_id")), "Combatant")
                .set(&id, [("initiative", number(input.initiative))]),
        );
        draft.keep_turn(&combat, &after);
        draft.plan.subjects.push(id);
        Ok(Nothing {})
    }
}
