//! What the combat tools share.

use gamewarden_op::{Code, Error, Json, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Draft, Place};
use crate::{view::View, world::Kind};

/// A stored turn is a place in this order, and means another combatant once the order has changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub combat: String,
    before: Vec<String>,
    after: Vec<String>,
}

impl Order {
    pub fn of(view: &View<'_>, before: &Json<'_>, after: &Json<'_>) -> Self {
        Self { combat: before.text("_id").into(), before: ids(view, before), after: ids(view, after) }
    }

    pub fn reversed(self) -> Self {
        Self { combat: self.combat, before: self.after, after: self.before }
    }

    /// Newcomers at the end move nobody.
    pub fn holds(&self, view: &View<'_>) -> bool {
        let source = view.unfiltered().of(Kind::Combat).get(&self.combat).map(|doc| doc.source());
        source.is_none_or(|source| source.read().is_ok_and(|combat| ids(view, &combat).starts_with(&self.after)))
    }
}

fn ids(view: &View<'_>, combat: &Json<'_>) -> Vec<String> {
    view.with_order(combat, |entrants, _| entrants.iter().map(|it| it.id().into()).collect())
}

impl Draft<'_> {
    /// The named combat or else the current one, as it is stored: hidden combatants count in its turn.
    pub fn combat(&mut self, wanted: Option<&str>) -> Result<Json<'static>> {
        let none = || Error::new(Code::NotFound, "No combat is under way.").hint("start_combat begins one.");
        let seen = wanted.map_or_else(
            || self.view.current_combat().ok_or_else(none),
            |id| self.view.find_exactly(Kind::Combat, id),
        )?;
        let source = self.view.unfiltered().of(Kind::Combat).get(seen.id()).ok_or_else(none)?.source();
        let combat = source.json()?.into_owned();
        self.reach_scene(combat.text("scene"))?;
        self.reach_no_scene()?;
        self.plan.subjects.push(seen.uuid());
        Ok(combat)
    }

    /// Moves the marker so that whoever acts in `before` still does in `after`, or else whoever took their place.
    ///
    /// While initiative is still being entered for the first turn, nobody has acted, and the marker stays at the top.
    pub fn keep_turn(&mut self, before: &Json<'_>, after: &Json<'_>) {
        let acting = self.view.with_order(before, |entrants, turn| {
            let is_forming = before.number("round") == Some(1.0)
                && turn == Some(0)
                && entrants.iter().any(|it| it.initiative.is_none());
            turn.map(|turn| (turn, (!is_forming).then(|| entrants[turn].id().to_owned())))
        });
        let Some((turn, id)) = acting else { return };
        let turn = self.view.with_order(after, |entrants, _| {
            entrants
                .iter()
                .position(|it| Some(it.id()) == id.as_deref())
                .unwrap_or(turn.min(entrants.len().saturating_sub(1)))
        });
        self.order = Some(Order::of(self.view, before, after));
        // Also when it stays the same: an undo must know that the turn has not passed since.
        self.push(Place::world(Kind::Combat).set(before.text("_id"), [("turn", json!(turn))]));
    }
}

pub fn combatant(scene_id: &str, token: &Json<'_>) -> serde_json::Value {
    json!({
        "_id": super::new_id(), "tokenId": token.text("_id"), "sceneId": scene_id, "actorId": token.first_text(&["actorId"]),
        "hidden": token.is_true("hidden"), "defeated": false, "initiative": null,
    })
}
