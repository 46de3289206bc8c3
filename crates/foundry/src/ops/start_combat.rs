use gamewarden_op::{Amount, Error, Json, Result, Spec, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{given, is_false};
use crate::{
    dice,
    sheet::Rules,
    view::{Token, View, pick_exactly},
    world::Kind,
    write::{Draft, Place, Write, combat::combatant, new_id, number, owned},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Tokens' ids or whole names. Left out: every token of the scene that has an actor.
    token_ids: Option<Vec<String>>,
    /// Left out: the active scene.
    scene_id: Option<String>,
    /// Roll everyone's initiative.
    roll_initiative: Option<bool>,
    /// Start it although there already is one.
    another: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    combat_id: String,
    /// In turn order.
    combatants: Vec<Row>,
}

pub struct StartCombat;

impl Write for StartCombat {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "start_combat",
        title: "Start a combat",
        description: "Begin an encounter at round 1, and give the turn order. Hidden tokens stay hidden in the tracker.",
        command: "start-combat",
        ..super::COMBAT_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        draft.require_gm("start a combat")?;
        let (view, place) = (draft.view, Place::world(Kind::Combat));
        let scene = view.scene(given(&input.scene_id))?;
        draft.reach_scene(scene.id())?;
        for other in view.all(Kind::Combat) {
            let other_scene = view.open(other)?.text("scene").to_owned();
            if (other.is_active() || other_scene == scene.id()) && input.another != Some(true) {
                return Err(Error::invalid(format!("There already is a combat, {}.", other.id()))
                    .hint("End it with end_combat, or pass another: true to start a second one."));
            }
            // The server would do this itself, but then no undo would know of it.
            if other.is_active() {
                draft.reach_scene(&other_scene)?;
                draft.push(place.clone().set(other.id(), [("active", false.into())]));
                draft.change(&format!("Combat {}", other.id()), "active", true, false);
            }
        }
        let combatants = view.with_tokens(scene, |json, tokens| {
            let wanted = input
                .token_ids
                .iter()
                .flatten()
                .map(|id| pick_exactly("token", id, json.list("tokens")).map(|it| it.text("_id")));
            let wanted = wanted.collect::<Result<Vec<_>>>()?;
            let takes_part = |token: &Token<'_>| {
                if wanted.is_empty() { token.actor_id().is_some() } else { wanted.contains(&token.id()) }
            };
            let entrant = |token: &Token<'_>| {
                let mut combatant = combatant(scene.id(), &token.outline());
                if input.roll_initiative == Some(true) {
                    match initiative(view, token) {
                        Some(total) => combatant["initiative"] = number(total),
                        None => draft.note(format!(
                            "Only a browser knows {}'s initiative bonus: use set_initiative.",
                            token.name()
                        )),
                    }
                }
                draft.plan.subjects.push(token.id().into());
                Ok((token.name().to_owned(), combatant))
            };
            tokens.iter().filter(|it| takes_part(it)).map(entrant).collect::<Result<(Vec<_>, Vec<_>)>>()
        });
        let ((names, combatants), combat_id) = (combatants??, new_id());
        if combatants.is_empty() {
            return Err(Error::invalid(format!("{} has no token with an actor.", text::quote(&scene.name())))
                .hint("Place some, or name another scene."));
        }
        let combat = json!({"_id": combat_id, "scene": scene.id(), "active": true, "round": 1, "turn": 0, "combatants": combatants});
        let rows = view.with_order(&owned(&combat), |entrants, _| {
            entrants
                .iter()
                .map(|it| Row {
                    id: it.id().into(),
                    name: it.name().into(),
                    initiative: Amount(it.initiative),
                    hidden: it.is_hidden(),
                })
                .collect()
        });
        draft.change(&scene.name(), "combat", (), format!("{} combatants: {}", names.len(), names.join(", ")));
        draft.push(place.create(vec![combat]));
        Ok(Output { combat_id, combatants: rows })
    }
}

#[derive(Serialize, JsonSchema)]
struct Row {
    id: String,
    name: String,
    initiative: Amount,
    #[serde(skip_serializing_if = "is_false")]
    hidden: bool,
}

/// By the rules that we know, or else by the formula in the system's manifest.
fn initiative(view: &View<'_>, token: &Token<'_>) -> Option<f64> {
    let actor = view.token_actor(token).ok()?.unwrap_or(Json::Null);
    let rules = Rules::new(view.about().system, &actor);
    let stated = || {
        view.about()
            .packages
            .first_text(&["system.initiative"])
            .filter(|_| view.about().system == crate::sheet::System::Other)
            .map(Into::into)
    };
    let formula = rules.initiative_formula().or_else(stated)?;
    dice::roll(&formula, &|path| rules.data(path), &mut dice::random()).ok().map(|roll| roll.total)
}
