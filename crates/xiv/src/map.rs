//! Points on the game's maps, whose coordinates are not the world's.

use gamewarden_op::{Code, Error, Result, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    game::Game,
    model::{Position, Ref, State, fold, tenths},
    op::given,
};

#[derive(Deserialize, JsonSchema)]
pub struct Point {
    /// A name or a territory id. Left out: this one.
    zone: Option<String>,
    /// As the map shows it, such as 12.3.
    #[schemars(range(min = 0, max = 100))]
    x: Option<f64>,
    /// Likewise.
    #[schemars(range(min = 0, max = 100))]
    y: Option<f64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Flag {
    pub territory_id: u32,
    pub map_id: u32,
    pub position: Position,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Map {
    id: u32,
    territory: Ref,
    size_factor: f64,
    offset_x: f64,
    offset_y: f64,
}

impl Point {
    /// With its zone's name. Nothing if no coordinates are given.
    pub async fn locate(&self, game: &Game<'_>, state: &State) -> Result<Option<(Flag, String)>> {
        let (x, y) = match (self.x, self.y, given(&self.zone)) {
            (Some(x), Some(y), _) => (x, y),
            (None, None, None) => return Ok(None),
            _ => return Err(Error::invalid("Give both `x` and `y`.")),
        };
        let maps: Vec<Map> = game.look("maps", Value::Null).await?;
        let zone = given(&self.zone).map_or(state.territory.id.to_string(), fold);
        let named = maps.iter().filter(|it| it.territory.id.to_string() == zone || fold(&it.territory.name) == zone);
        // Duties reuse the names of the open world, whose zones come first.
        let map = named
            .min_by_key(|it| (it.id != state.map_id, it.territory.id != state.territory.id, it.territory.id, it.id))
            .ok_or_else(|| {
                let nearest = text::nearest(&zone, maps.iter().map(|it| it.territory.name.as_str()));
                Error::new(Code::NotFound, format!("No map is of a zone {}.", text::quote(&zone))).hint(
                    nearest.map_or("The TerritoryType sheet has the zones.".into(), |name| {
                        format!("Did you mean {name}?")
                    }),
                )
            })?;
        let in_world = |shown: f64, offset: f64| tenths((shown - 1.0 - 2048.0 / map.size_factor) * 50.0 - offset);
        let position = Position { x: in_world(x, map.offset_x), y: 0.0, z: in_world(y, map.offset_y) };
        Ok(Some((Flag { territory_id: map.territory.id, map_id: map.id, position }, map.territory.name.clone())))
    }
}

impl Flag {
    pub async fn set(self, game: &Game<'_>, opens_map: bool, title: Option<&str>) -> Result<()> {
        let mut order = json!(self);
        (order["opensMap"], order["title"]) = (json!(opens_map), json!(title));
        game.act("setFlag", order).await
    }
}
