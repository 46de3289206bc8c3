use gamewarden_op::{Plan, Result, Spec};

use crate::{
    action::{Resolved, Wish},
    game::Game,
    op::{Said, Staged},
};

pub struct GameActionResolve;

impl Staged for GameActionResolve {
    type Input = Wish;
    type Order = Resolved;
    type Output = Resolved;

    const SPEC: Spec = Spec {
        name: "game_action_resolve",
        title: "Check an action",
        description: "Finds an action by id or name, and says whether the game would take it now. It uses nothing.",
        command: "game action resolve",
        capability: "game.action.read",
        reaches: crate::action::REACHES,
        positional: Some("action-name"),
        ..crate::READ
    };

    async fn plan(game: &Game<'_>, input: Wish) -> Result<(Plan, Resolved)> {
        input.resolve(game).await
    }

    async fn run(_: &Game<'_>, resolved: Resolved) -> Said<Resolved> {
        Ok((resolved.outlook(), resolved))
    }
}
