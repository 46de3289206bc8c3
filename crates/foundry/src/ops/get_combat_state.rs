use gamewarden_op::{Amount, Budget, Context, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{get_scene_info::State, given, is_false};
use crate::{
    Table,
    view::{Seen, View},
    world::Kind,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// A combat's id. Left out: the active one.
    combat_id: Option<String>,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    active: bool,
    #[serde(flatten)]
    combat: Option<Combat>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_combat_ids: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Combat {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    scene: Option<String>,
    /// 0 until the fight begins.
    round: u32,
    /// The place of the acting combatant, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    current: Option<String>,
    combatants: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    id: String,
    name: String,
    initiative: Amount,
    #[serde(skip_serializing_if = "is_false")]
    acting: bool,
    #[serde(flatten)]
    state: State,
    #[serde(skip_serializing_if = "is_false")]
    defeated: bool,
    #[serde(skip_serializing_if = "is_false")]
    hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    token_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor_id: Option<String>,
}

pub struct GetCombatState;

impl Operation for GetCombatState {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_combat_state",
        title: "Show the combat",
        description: "The current encounter: round, whose turn it is, and the combatants in turn order with HP and conditions. \
            Round 0 has not begun. active is false when there is no fight.",
        command: "combat",
        positional: Some("combatId"),
        ..crate::READ
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let window = Window::from_cursor(given(&input.cursor))?;
        Table::read(cx, |view| {
            let named = given(&input.combat_id).map(|id| view.find_exactly(Kind::Combat, id)).transpose()?;
            let combat = named.or_else(|| view.current_combat());
            let others = view.all(Kind::Combat).map(Seen::id).filter(|id| Some(*id) != combat.map(Seen::id));
            Ok(Output {
                active: combat.is_some_and(Seen::is_active),
                combat: combat.map(|combat| describe(view, combat, window)).transpose()?,
                other_combat_ids: others.rev().take(20).map(Into::into).collect(),
            })
        })
        .await
    }
}

pub fn describe(view: &View<'_>, combat: Seen<'_>, window: Window) -> Result<Combat> {
    let encounter = view.encounter(combat)?;
    let rows =
        window.rows(encounter.combatants.iter().enumerate(), &mut Budget::new(Budget::TOOL - 400), |(place, it)| Row {
            id: it.id.clone(),
            name: it.name.clone(),
            initiative: Amount(it.initiative),
            acting: encounter.turn == Some(place),
            state: State::of(it.sheet.as_deref()),
            defeated: it.defeated,
            hidden: it.hidden,
            token_id: it.token_id.clone(),
            actor_id: it.actor_id.clone(),
        });
    Ok(Combat {
        id: combat.id().into(),
        scene: view.get(Kind::Scene, &encounter.scene_id).map(|scene| scene.name().into()),
        round: encounter.round,
        turn: encounter.turn,
        current: encounter.turn.map(|turn| encounter.combatants[turn].name.clone()),
        next_cursor: window.next_cursor(rows.len(), encounter.combatants.len()),
        combatants: rows,
    })
}
