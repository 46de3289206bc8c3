//! What the combat tools share.

use gamewarden_op::{Code, Error, Json, Result};
use serde_json::json;

use super::{Draft, Place};
use crate::world::Kind;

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
