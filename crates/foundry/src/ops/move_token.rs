use gamewarden_op::{Dimension, Error, Json, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::given;
use crate::{
    world::Kind,
    write::{Draft, Nothing, Place, Write, number},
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
        let (cell, is_hex, canvas) = draft.view.with_tokens(scene, |scene, _| {
            (cell_of(scene), scene.number("grid.type") > Some(1.0), ["width", "height"].map(|side| canvas(scene, side)))
        })?;
        if is_hex && input.unit == Some(Unit::Cells) {
            return Err(Error::invalid("That scene has a hexagonal grid.").hint("Move by pixels."));
        }
        let step = if input.unit == Some(Unit::Cells) { cell } else { 1.0 };
        let from = ["x", "y"].map(|axis| token.number(axis).unwrap_or(0.0));
        let to = [0, 1].map(|axis| {
            ([input.x, input.y][axis] * step + if input.relative == Some(true) { from[axis] } else { 0.0 }).round()
        });
        let most = [0, 1].map(|axis| canvas[axis] - token.number(["width", "height"][axis]).unwrap_or(1.0) * cell);
        if (0..2).any(|axis| !(0.0..=most[axis]).contains(&to[axis])) {
            return Err(Error::invalid(format!("{:.0}, {:.0} in pixels is outside the scene.", to[0], to[1]))
                .hint(format!("This token fits from 0, 0 to {}, {}. A cell is {cell} pixels.", most[0], most[1])));
        }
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

fn cell_of(scene: &Json<'_>) -> f64 {
    scene.number("grid.size").filter(|size| *size > 0.0).unwrap_or(100.0)
}

/// The map, and on both sides its padding in whole cells.
fn canvas(scene: &Json<'_>, side: &str) -> f64 {
    let (map, cell) = (scene.number(side).unwrap_or(4000.0), cell_of(scene));
    map + 2.0 * (scene.number("padding").unwrap_or(0.25) * map / cell).ceil() * cell
}
