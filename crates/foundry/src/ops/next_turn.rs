use gamewarden_op::{Error, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::given;
use crate::{
    sheet::System,
    world::Kind,
    write::{Draft, Edit, Place, Write, combat::Order},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Default: the world's own setting.
    skip_defeated: Option<bool>,
    /// Left out: the active combat.
    combat_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    round: u32,
    /// Who acts now, unless they are hidden from this user.
    #[serde(skip_serializing_if = "Option::is_none")]
    current: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    combatant_id: Option<String>,
}

pub struct NextTurn;

impl Write for NextTurn {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "next_turn",
        title: "Go to the next turn",
        description: "Pass the turn to the next combatant, or to the first of the next round.",
        command: "next-turn",
        ..super::COMBAT_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        const ROUND_SECONDS: i64 = 6;
        let (combat, view) = (draft.combat(given(&input.combat_id))?, draft.view);
        let setting =
            || view.unfiltered().setting("core.combatTrackerConfig").is_some_and(|it| it.is_true("skipDefeated"));
        let (skips, before) =
            (input.skip_defeated.unwrap_or_else(setting), combat.number("round").unwrap_or(0.0) as u32);
        view.with_order(&combat, |entrants, turn| {
            if !turn.is_some_and(|turn| view.controls(&entrants[turn])) {
                draft.require_gm("end someone else's turn")?;
            }
            if entrants.is_empty() {
                return Err(Error::invalid("That combat has no combatants.").hint("End it, and start another."));
            }
            let first_from = |start: usize| (start..entrants.len()).find(|at| !skips || !entrants[*at].is_defeated());
            let (round, next) = match first_from(turn.map_or(0, |turn| turn + 1)) {
                Some(next) => (before.max(1), next),
                None => (before + 1, first_from(0).unwrap_or(0)),
            };
            let shown = |at: usize| Some(&entrants[at]).filter(|it| view.is_gm() || !it.is_hidden());
            let (acting, current) =
                (turn.and_then(shown).map(|it| it.name()), shown(next).map(|it| it.name().to_owned()));
            draft.order = Some(Order::of(view, &combat, &combat));
            // An approval is for this turn, and not for whichever has come since.
            draft.plan.subjects.push(format!("{before}.{turn:?}"));
            draft.change("Combat", "round", before, round);
            match (acting, current.as_deref()) {
                (Some(name), Some(same)) if name == same && turn != Some(next) => {
                    draft.change("Combat", "turn", name, format!("the next {name}"))
                }
                (acting, current) => draft.change("Combat", "turn", acting, current),
            }
            let seconds =
                if before > 0 && round > before && view.about().system != System::Other { ROUND_SECONDS } else { 0 };
            draft.push(Edit {
                direction: 1,
                seconds,
                ..Place::world(Kind::Combat).set(combat.text("_id"), [("round", json!(round)), ("turn", json!(next))])
            });
            Ok(Output { round, current, combatant_id: shown(next).map(|it| it.id().into()) })
        })
    }
}
