use gamewarden_op::{Dimension, Error, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::given;
use crate::{
    world::Kind,
    write::{Draft, Nothing, Place, Write, canvas::Canvas, number},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// A token's id or whole name.
    token_id: String,
    /// Of its top-left corner, from the left of the canvas.
    x: f64,
    /// From the top.
    y: f64,
    /// Default: pixels. Cells count from 0.
    unit: Option<Unit>,
    /// x and y are a distance from where it stands.
    relative: Option<bool>,
    /// Left out: the active scene.
    scene_id: Option<String>,
}

pub struct MoveToken;

impl Write for MoveToken {
    type Input = Input;
    type Output = Nothing;

    const SPEC: Spec = Spec {
        name: "move_token",
        title: "Move a token",
        description: "Put a token elsewhere on its scene, by pixels or grid cells. Walls do not stop it.",
        capability: "foundry.write.scene",
        reaches: &[Dimension::Actors, Dimension::Scenes],
        command: "move",
        positional: Some("tokenId"),
        ..Spec::WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        let placed = draft.view.placed(&input.token_id, given(&input.scene_id), draft.limits)?;
        let (token, scene) = (&placed.token, draft.view.scene(Some(&placed.scene_id))?);
        let canvas = draft.view.with_tokens(scene, |scene, _| Canvas::of(scene))?;
        if placed.is_locked || draft.view.is_paused() {
            draft.require_gm("move a token that is locked, or while the game is paused")?;
        }
        if canvas.is_hexagonal && input.unit == Some(Unit::Cells) {
            return Err(Error::invalid("That scene has a hexagonal grid.").hint("Move by pixels."));
        }
        let step = if input.unit == Some(Unit::Cells) { canvas.cell } else { 1.0 };
        let from = ["x", "y"].map(|axis| token.number(axis).unwrap_or(0.0));
        let to = [0, 1].map(|axis| {
            ([input.x, input.y][axis] * step + if input.relative == Some(true) { from[axis] } else { 0.0 }).round()
        });
        canvas.check(token, to)?;
        let place = Place::under(format!("{}.{}", Kind::Scene.document_type(), placed.scene_id), "Token");
        draft.plan.targets.extend(placed.targets.iter().cloned());
        draft.plan.subjects.push(place.uuid(token.text("_id")));
        draft.change(token.text("name"), "position", from, to);
        draft.push(place.set(token.text("_id"), [("x", number(to[0])), ("y", number(to[1]))]));
        Ok(Nothing {})
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Unit {
    Pixels,
    Cells,
}
