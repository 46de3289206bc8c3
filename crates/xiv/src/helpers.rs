//! The two plugins that move a character: vnavmesh walks, and Lifestream travels.

use gamewarden_op::{Code, Error, Plan, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    game::Game,
    id::Id,
    ipc::{Kind, argument},
    model::{Object, Position, State, refusal},
    op::Said,
};

#[derive(Clone, Copy)]
pub struct Helper {
    pub name: &'static str,
    /// A gate that changes nothing.
    probe: &'static str,
    reason: &'static str,
}

pub const VNAVMESH: Helper = Helper { name: "vnavmesh", probe: "Nav.IsReady", reason: "vnavmesh_ipc_missing" };
pub const LIFESTREAM: Helper = Helper { name: "Lifestream", probe: "IsBusy", reason: "lifestream_ipc_missing" };

impl Helper {
    /// What its probe says, or nothing if it is not loaded.
    pub async fn probe(self, game: &Game<'_>) -> Result<Option<bool>> {
        match self.ask(game, self.probe, []).await {
            Err(error) if error.code == Code::NotFound => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    pub fn missing(self) -> Error {
        refusal(Code::Failed, self.reason, format!("This needs the {} plugin, which is not loaded", self.name))
            .hint(format!("Install {} from its own repository, or enable it in /xlplugins.", self.name))
    }

    pub async fn ask<T: DeserializeOwned>(
        self,
        game: &Game<'_>,
        gate: &str,
        arguments: impl Into<Vec<Value>>,
    ) -> Result<T> {
        game.look("peek", json!({"gate": format!("{}.{gate}", self.name), "arguments": arguments.into()})).await
    }

    pub async fn order<T: DeserializeOwned>(
        self,
        game: &Game<'_>,
        gate: &str,
        arguments: impl Into<Vec<Value>>,
    ) -> Result<T> {
        let outcome =
            game.act("ipc", json!({"gate": format!("{}.{gate}", self.name), "arguments": arguments.into()})).await;
        outcome.map_err(|error| if error.code == Code::NotFound { self.missing() } else { error })
    }
}

/// As .NET's `Vector3` is written.
#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct Vector {
    x: f64,
    y: f64,
    z: f64,
}

pub async fn floor_under(game: &Game<'_>, point: Position, within: f64) -> Result<Option<Position>> {
    let near = [argument("vector3", point), argument(Kind::Bool, false), argument(Kind::Float, within)];
    let floor: Option<Vector> = VNAVMESH.ask(game, "Query.Mesh.PointOnFloor", near).await?;
    Ok(floor.map(|Vector { x, y, z }| Position { x, y, z }))
}

pub async fn is_walking(game: &Game<'_>) -> Result<bool> {
    let [running, finding] =
        ["Path.IsRunning", "SimpleMove.PathfindInProgress"].map(|probe| Helper { probe, ..VNAVMESH }.probe(game));
    let (running, finding) = tokio::try_join!(running, finding)?;
    Ok(running == Some(true) || finding == Some(true))
}

pub struct Walk {
    pub object: Object,
    pub may_fly: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Walking {
    resolved_game_object_id: Id,
    target_name: String,
    destination: Position,
}

impl Walk {
    pub async fn plan(self, game: &Game<'_>, state: &State) -> Result<(Plan, Self)> {
        state.player()?;
        let verb = if self.may_fly { "Walk or fly" } else { "Walk" };
        let mut plan = game.plan(state, format!("{verb} to {}", self.object.label()));
        plan.targets.push(self.object.as_target());
        plan.obstacle = match VNAVMESH.probe(game).await? {
            None => Some(VNAVMESH.missing()),
            Some(false) => Some(
                refusal(Code::Failed, "vnavmesh_not_ready", "vnavmesh has no mesh of this zone yet")
                    .hint("Try again in a few seconds."),
            ),
            Some(true) => None,
        };
        Ok((plan, self))
    }

    pub async fn start(self, game: &Game<'_>) -> Said<Walking> {
        let Object { game_object_id, name, position, .. } = self.object;
        // The mesh may lie a little above the object's feet, and vnavmesh looks only downwards, through any floor.
        let floor = floor_under(game, Position { y: position.y + 2.0, ..position }, 4.0).await?;
        let destination = floor.filter(|it| it.y > position.y - 4.0).unwrap_or(position);
        let route = [argument("vector3", destination), argument(Kind::Bool, self.may_fly)];
        if !VNAVMESH.order::<bool>(game, "SimpleMove.PathfindAndMoveTo", route).await? {
            return Err(refusal(Code::Failed, "pathfind_start_failed", "vnavmesh did not start the walk")
                .hint("Let its last one end first."));
        }
        Ok((
            format!("On the way to {name}."),
            Walking { resolved_game_object_id: game_object_id, target_name: name, destination },
        ))
    }
}
