//! Resolving an action and its target, which looking at one and using one share.

use gamewarden_op::{Code, Dimension, Error, Plan, Result, Target, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    id::Id,
    model::{Object, State, find_object, fold, refusal},
    op::given,
};

pub const REACHES: &[Dimension] =
    &[Dimension::ClassJobs, Dimension::Territories, Dimension::Targets, Dimension::ActionTypes, Dimension::ActionIds];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum ActionType {
    #[default]
    Action,
    Item,
    EventItem,
    EventAction,
    GeneralAction,
    BuddyAction,
    MainCommand,
    Companion,
    CraftAction,
    PetAction,
    Mount,
    PvPAction,
    FieldMarker,
    ChocoboRaceAbility,
    ChocoboRaceItem,
    BgcArmyAction,
    Ornament,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Wish {
    /// Its kind.
    #[serde(default)]
    action_type: ActionType,
    /// Its row in that kind's sheet.
    #[schemars(range(min = 1, max = u32::MAX))]
    action_id: Option<u32>,
    /// Or its whole name, for the kind Action.
    action_name: Option<String>,
    /// An id or whole name. Left out: the current target.
    target_object_id: Option<String>,
    /// Refuse as any other job.
    required_class_job_id: Option<u32>,
    /// Refuse in any other zone.
    required_territory_id: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resolved {
    pub accepted: bool,
    pub action_type: ActionType,
    pub action_id: u32,
    pub adjusted_action_id: u32,
    pub action_name: String,
    pub target_object_id: Id,
    pub dry_run: bool,
    pub executable: bool,
    pub status_code: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correlation_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_revision: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    name: String,
    adjusted_id: u32,
    code: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Named {
    id: u32,
    name: String,
    /// A player's action, and for PvP just when the player is in it.
    is_players: bool,
}

impl Wish {
    pub async fn resolve(self, game: &Game<'_>) -> Result<(Plan, Resolved)> {
        let (state, objects) = game.surroundings().await?;
        let player = state.player()?;
        if self.required_class_job_id.is_some_and(|id| id != player.job.id) {
            return Err(refusal(
                Code::Conflict,
                "class_job_mismatch",
                format!("The job is {}, {}", player.job.id, player.job.name),
            ));
        }
        if self.required_territory_id.is_some_and(|id| id != state.territory.id) {
            return Err(refusal(
                Code::Conflict,
                "territory_mismatch",
                format!("The zone is {}, {}", state.territory.id, state.territory.name),
            ));
        }
        let (action_type, action_id) = match (self.action_type, self.action_id, given(&self.action_name)) {
            (kind, Some(id), None) => (kind, id),
            (ActionType::Action, None, Some(name)) => (ActionType::Action, by_name(game, name, state.is_pv_p).await?),
            _ => return Err(Error::invalid("Give either `action-id`, or for the kind Action an `action-name`.")),
        };
        let wanted = given(&self.target_object_id).filter(|it| Id::parse(it) != Some(Id::NONE));
        let chosen = wanted.map(|wanted| find_object(objects, wanted)).transpose();
        let chosen = chosen.map_err(|error| Error {
            message: error.message.replace("object_not_found", "target_not_found"),
            ..error
        })?;
        let target_object_id = chosen.as_ref().map_or(Id::NONE, |it| it.game_object_id);
        let status: Status = game
            .look("actionStatus", json!({"type": action_type, "id": action_id, "target": target_object_id}))
            .await?;
        let plan = plan(game, &state, (action_type, action_id, &status.name), chosen.as_ref())?;
        let resolved = Resolved {
            accepted: false,
            action_type,
            action_id,
            adjusted_action_id: status.adjusted_id,
            action_name: status.name,
            target_object_id,
            dry_run: true,
            executable: status.code == 0,
            status_code: status.code,
            correlation_id: None,
            target_revision: chosen.as_ref().or(state.target.as_ref()).map(Object::revision),
        };
        Ok((plan, resolved))
    }
}

impl Resolved {
    pub fn outlook(&self) -> String {
        match self.status_code {
            0 => format!("{} can be used now.", self.action_name),
            code => format!("{} cannot be used now: see row {code} of the LogMessage sheet.", self.action_name),
        }
    }
}

/// With no target of its own, an action goes to what the player has selected, or else to the player.
pub fn plan(
    game: &Game<'_>,
    state: &State,
    (kind, id, name): (ActionType, u32, &str),
    chosen: Option<&Object>,
) -> Result<Plan> {
    let player = state.player()?;
    let selected = [&state.soft_target, &state.target];
    let aimed: Vec<_> = chosen.map_or_else(|| selected.into_iter().flatten().collect(), |it| vec![it]);
    if chosen.is_none() {
        let [soft, hard] = selected.map(|it| it.as_ref().map(|it| it.game_object_id).unwrap_or_default());
        game.expect("softTargetId", json!(soft));
        game.expect("targetId", json!(hard));
    }
    let on = aimed.first().map_or("with no target".into(), |it| format!("on {}", it.label()));
    let mut plan = game.plan(state, format!("Use {name} ({kind:?} {id}) {on}"));
    // Each kind counts its own ids, and a list's bare 7 must not also open item 7.
    let listed_as = if kind == ActionType::Action { id.to_string() } else { format!("{kind:?}:{id}") };
    plan.targets.push(Target::new(Dimension::ActionTypes, format!("{kind:?}"), format!("{kind:?}")));
    plan.targets.push(Target::new(Dimension::ActionIds, listed_as, name));
    plan.targets.extend(aimed.iter().map(|it| it.as_target()));
    plan.targets.extend(aimed.is_empty().then(|| Target::new(Dimension::Targets, player.object_id, &player.name)));
    Ok(plan)
}

/// Monsters have actions of the same names, which no player can use.
async fn by_name(game: &Game<'_>, name: &str, is_pvp: bool) -> Result<u32> {
    let mut found: Vec<Named> = game.look("findActions", json!({"text": name, "isPvP": is_pvp})).await?;
    for is_better in
        [&(|it: &Named| fold(&it.name) == fold(name)) as &(dyn Fn(&Named) -> bool + Sync), &|it| it.is_players]
    {
        if found.iter().any(is_better) {
            found.retain(is_better);
        }
    }
    match &found[..] {
        [] => Err(refusal(Code::NotFound, "action_not_found", format!("No action is named {}", text::quote(name)))
            .hint("Names are in the game client's language.")),
        [only] if fold(&only.name) == fold(name) => Ok(only.id),
        _ => Err(Error {
            candidates: found.iter().take(20).map(|it| format!("{} ({})", it.name, it.id)).collect(),
            ..refusal(Code::Ambiguous, "ambiguous_action_name", format!("{} names no one action", text::quote(name)))
                .hint("Give `action-id`.")
        }),
    }
}
