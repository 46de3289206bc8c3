//! Where on a scene a token can stand.

use gamewarden_op::{Error, Json, Result};

pub struct Canvas {
    /// Like `size` and `padding`, in pixels.
    pub cell: f64,
    pub is_hexagonal: bool,
    size: [f64; 2],
}

impl Canvas {
    pub fn of(scene: &Json<'_>) -> Self {
        let cell = scene.number("grid.size").filter(|size| *size > 0.0).unwrap_or(100.0);
        let map = ["width", "height"].map(|side| scene.number(side).unwrap_or(4000.0));
        let padding = map.map(|side| (scene.number("padding").unwrap_or(0.25) * side / cell).ceil() * cell);
        Self {
            cell,
            is_hexagonal: scene.number("grid.type") > Some(1.0),
            size: [0, 1].map(|axis| map[axis] + 2.0 * padding[axis]),
        }
    }

    pub fn extent(&self, token: &Json<'_>) -> [f64; 2] {
        ["width", "height"].map(|side| token.number(side).unwrap_or(1.0) * self.cell)
    }

    pub fn check(&self, token: &Json<'_>, corner: [f64; 2]) -> Result<()> {
        let most = [0, 1].map(|axis| self.size[axis] - self.extent(token)[axis]);
        if (0..2).all(|axis| (0.0..=most[axis]).contains(&corner[axis])) {
            return Ok(());
        }
        Err(Error::invalid("That place is outside the scene.").hint(format!(
            "In pixels, this token fits from 0, 0 to {}, {}. A cell is {} pixels.",
            most[0], most[1], self.cell
        )))
    }
}

/// A token as a browser would make it of an actor.
pub fn token_of(actor: &Json<'_>) -> Json<'static> {
    let mut token = Json::object();
    let defaults = [
        ("name", actor.get("name").clone()),
        ("actorLink", Json::Bool(actor.text("type") == "character")),
        ("x", Json::Number(0.0)),
        ("y", Json::Number(0.0)),
    ];
    defaults.into_iter().for_each(|(key, value)| token.set(key, value));
    actor.get("prototypeToken").entries().iter().for_each(|(key, value)| *token.slot(key) = value.clone());
    // These say how tokens are made, and are no part of one.
    token.retain_keys(|key| !matches!(key, "randomImg" | "appendNumber" | "prependAdjective"));
    token.set("actorId", actor.get("_id").clone());
    token.into_owned()
}
