//! Where on a scene a token can stand.

use std::collections::BTreeSet;

use gamewarden_op::{Error, Json, Result};

use crate::view::{cross, ends};

/// A top-left corner and an extent, in pixels.
pub type Area = ([f64; 2], [f64; 2]);

pub struct Canvas {
    /// Like `size` and `padding`, in pixels.
    pub cell: f64,
    pub is_hexagonal: bool,
    size: [f64; 2],
    padding: [f64; 2],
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
            padding,
        }
    }

    pub fn extent(&self, token: &Json<'_>) -> [f64; 2] {
        ["width", "height"].map(|side| token.number(side).unwrap_or(1.0) * self.cell)
    }

    pub fn middle(&self) -> [f64; 2] {
        self.size.map(|side| side / 2.0)
    }

    /// The corner of the free place that is nearest to `goal`, an area, and that can be walked to from there.
    pub fn free_place(&self, scene: &Json<'_>, taken: &[Area], goal: Area, extent: [f64; 2]) -> Option<[f64; 2]> {
        const FURTHEST_CELLS: usize = 4_000;
        let centre = |(corner, extent): Area| [0, 1].map(|axis| corner[axis] + extent[axis] / 2.0);
        let corner_of = |cell: [i64; 2]| cell.map(|count| count as f64 * self.cell);
        let middle_of = |cell| centre((corner_of(cell), [self.cell; 2]));
        // The padding counts only for someone who asks for a place in it.
        let is_on_map = |(corner, extent): Area, margin: [f64; 2]| {
            (0..2).all(|axis| {
                corner[axis] >= margin[axis] && corner[axis] + extent[axis] <= self.size[axis] - margin[axis]
            })
        };
        let margin = if is_on_map(goal, self.padding) { self.padding } else { [0.0; 2] };
        let walls: Vec<_> =
            scene.list("walls").iter().filter(|wall| wall.number("move") != Some(0.0)).filter_map(ends).collect();
        let is_open =
            |[x1, y1]: [f64; 2], [x2, y2]: [f64; 2]| !walls.iter().any(|wall| cross(*wall, ((x1, y1), (x2, y2))));
        let overlaps = |(a, a_extent): Area, (b, b_extent): Area| {
            (0..2).all(|axis| a[axis] < b[axis] + b_extent[axis] && b[axis] < a[axis] + a_extent[axis])
        };
        let distance = |cell| {
            (0..2).map(|axis| (centre((corner_of(cell), extent))[axis] - centre(goal)[axis]).powi(2)).sum::<f64>()
                as u64
        };

        let start = centre(goal).map(|pixels| (pixels / self.cell).floor() as i64);
        let (mut frontier, mut seen) =
            (BTreeSet::from([(distance(start), start)]), foldhash::HashSet::from_iter([start]));
        while let Some((_, cell @ [x, y])) = frontier.pop_first().filter(|_| seen.len() < FURTHEST_CELLS) {
            let area = (corner_of(cell), extent);
            let far_cell = [0, 1].map(|axis| area.0[axis] + (extent[axis] - self.cell / 2.0).max(self.cell / 2.0));
            if is_on_map(area, margin)
                && taken.iter().all(|other| !overlaps(area, *other))
                && is_open(middle_of(cell), far_cell)
            {
                return Some(area.0);
            }
            for next in [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]] {
                if is_on_map((corner_of(next), [self.cell; 2]), margin)
                    && is_open(middle_of(cell), middle_of(next))
                    && seen.insert(next)
                {
                    frontier.insert((distance(next), next));
                }
            }
        }
        None
    }

    pub fn area(&self, token: &Json<'_>) -> Area {
        (["x", "y"].map(|axis| token.number(axis).unwrap_or(0.0)), self.extent(token))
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
    // Only a server can list the files that a wildcard stands for.
    if token.text("texture.src").contains('*') {
        token.set("texture.src", actor.get("img").clone());
    }
    token.set("actorId", actor.get("_id").clone());
    token.into_owned()
}
