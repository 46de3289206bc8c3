//! What a player's tokens can see of a scene: an estimate that errs towards hiding.
//!
//! It knows walls, doors, sight ranges and the reach of lights. One-way, terrain and window walls
//! count as solid, and cones of vision, elevation and special senses are not modelled.

use gamewarden_op::Json;

type Point = (f64, f64);

struct Circle {
    centre: Point,
    radius: f64,
}

pub struct Sight {
    cell: f64,
    walls: Vec<(Point, Point)>,
    /// Each with the range at which it sees in the dark.
    eyes: Vec<Circle>,
    /// `None` in daylight.
    lights: Option<Vec<Circle>>,
}

impl Sight {
    pub fn new<'a>(scene: &Json<'_>, own_tokens: impl Iterator<Item = &'a Json<'a>>) -> Self {
        const OPEN: f64 = 1.0;
        let cell = scene.number("grid.size").unwrap_or(100.0);
        let pixels =
            |distance: f64| distance * cell / scene.number("grid.distance").filter(|it| *it > 0.0).unwrap_or(5.0);
        let wall = |wall: &Json<'_>| {
            let is_open_door = wall.number("door").is_some_and(|door| door > 0.0) && wall.number("ds") == Some(OPEN);
            ends(wall).filter(|_| wall.number("sight") != Some(0.0) && !is_open_door)
        };
        let eye = |token: &Json<'_>| Circle {
            centre: centre(token, cell),
            // A range of null is unlimited.
            radius: token.number("sight.range").map_or(f64::MAX, pixels),
        };
        let light = |centre: Point, config: &Json<'_>| {
            let reach = ["dim", "bright"].into_iter().filter_map(|key| config.number(key)).fold(0.0, f64::max);
            (reach > 0.0 && !config.is_true("negative")).then(|| Circle { centre, radius: pixels(reach) })
        };
        let shown = |field| scene.list(field).iter().filter(|it| !it.is_true("hidden"));
        let fixed = shown("lights").filter_map(|it| light(it.number("x").zip(it.number("y"))?, it.get("config")));
        let carried = shown("tokens").filter_map(|it| light(centre(it, cell), it.get("light")));
        let darkness = scene.number("environment.darknessLevel").unwrap_or(0.0);
        let daylight = scene.is_true("environment.globalLight.enabled")
            && scene.number("environment.globalLight.darkness.max").is_none_or(|limit| darkness <= limit);
        Self {
            cell,
            walls: scene.list("walls").iter().filter_map(wall).collect(),
            eyes: own_tokens.filter(|token| !token.is_false("sight.enabled")).map(eye).collect(),
            lights: (!daylight).then(|| fixed.chain(carried).collect()),
        }
    }

    pub fn sees(&self, token: &Json<'_>) -> bool {
        let target = centre(token, self.cell);
        let clear = |from: Point| !self.walls.iter().any(|wall| cross(*wall, (from, target)));
        let near = |it: &Circle| (it.centre.0 - target.0).hypot(it.centre.1 - target.1) <= it.radius;
        let is_lit = self.lights.as_ref().is_none_or(|lights| lights.iter().any(|it| near(it) && clear(it.centre)));
        self.eyes.iter().any(|eye| (is_lit || near(eye)) && clear(eye.centre))
    }
}

fn centre(token: &Json<'_>, cell: f64) -> Point {
    let middle = |corner, cells| token.number(corner).unwrap_or(0.0) + token.number(cells).unwrap_or(1.0) * cell / 2.0;
    (middle("x", "width"), middle("y", "height"))
}

pub fn ends(wall: &Json<'_>) -> Option<(Point, Point)> {
    let [x1, y1, x2, y2] = wall.list("c") else { return None };
    Some((x1.as_number().zip(y1.as_number())?, x2.as_number().zip(y2.as_number())?))
}

/// Touching counts, so that no sight slips through the joint of two walls.
pub fn cross((a, b): (Point, Point), (c, d): (Point, Point)) -> bool {
    let side =
        |from: Point, to: Point, at: Point| (to.0 - from.0) * (at.1 - from.1) - (to.1 - from.1) * (at.0 - from.0);
    side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) <= 0.0
}
