//! What several primitives answer with. `plugins/Gamewarden.Core/Model.cs` has the other end.

use gamewarden_op::{Code, Dimension, Error, Result, Target, secret, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::id::Id;

/// A failure with one of DalamudMCP's reasons, which programs look for.
pub fn refusal(code: Code, reason: &str, message: impl std::fmt::Display) -> Error {
    Error::new(code, format!("{message} ({reason})."))
}

/// Names are compared in any letter case, and with either apostrophe.
pub fn fold(text: &str) -> String {
    let plain = |letter| match letter {
        '’' | '‘' => Some('\''),
        '\u{a0}' => Some(' '),
        '\u{ad}' => None,
        other => Some(other),
    };
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.chars().filter_map(plain).flat_map(char::to_lowercase).collect()
    }
}

/// With no part, every name has it.
pub fn has_part(name: &str, part: Option<&str>) -> bool {
    part.is_none_or(|part| fold(name).contains(&fold(part.trim())))
}

pub fn tenths(number: f64) -> f64 {
    (number * 10.0).round() / 10.0
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Ref {
    pub id: u32,
    pub name: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Position {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Position {
    pub fn ground_distance(self, other: Self) -> f64 {
        self.distance(Self { y: self.y, ..other })
    }

    pub fn distance(self, other: Self) -> f64 {
        tenths((self.x - other.x).hypot(self.y - other.y).hypot(self.z - other.z))
    }
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub player: Option<Player>,
    pub territory: Territory,
    /// Which of the character's own it is in: `home`, `fc`, `workshop` or `apartment`.
    pub house: Option<String>,
    pub map_id: u32,
    pub instance: u32,
    pub language: String,
    pub conditions: Vec<String>,
    pub is_duty_started: bool,
    pub is_pv_p: bool,
    pub is_g_posing: bool,
    pub is_idle: bool,
    pub is_duty_complete: bool,
    pub target: Option<Object>,
    pub soft_target: Option<Object>,
}

impl State {
    pub fn player(&self) -> Result<&Player> {
        let missing = || {
            refusal(Code::Unreachable, "not_logged_in", "No character is in the world")
                .hint("Log in, or wait for the loading screen.")
        };
        self.player.as_ref().ok_or_else(missing)
    }

    pub fn is_in_duty(&self) -> bool {
        self.conditions.iter().any(|flag| flag.starts_with("BoundByDuty"))
    }
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Player {
    pub name: String,
    pub content_id: Id,
    pub object_id: Id,
    pub home_world: Ref,
    pub current_world: Ref,
    pub job: Ref,
    pub level: u32,
    pub position: Position,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Territory {
    pub id: u32,
    pub name: String,
    pub region: String,
    pub zone: String,
    pub intended_use: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_finder_condition: Option<Ref>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Object {
    pub game_object_id: Id,
    pub entity_id: u32,
    pub data_id: u32,
    pub name: String,
    pub object_kind: String,
    pub is_targetable: bool,
    pub is_dead: bool,
    #[serde(flatten)]
    pub position: Position,
    pub hitbox_radius: f64,
    pub is_casting: bool,
    #[serde(flatten)]
    pub cast: Option<Cast>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cast {
    cast_action_type: u32,
    cast_action_id: u32,
    cast_target_object_id: Id,
    current_cast_time: f64,
    total_cast_time: f64,
}

impl Object {
    pub fn is_player(&self) -> bool {
        self.object_kind == "Pc"
    }

    pub fn label(&self) -> String {
        format!("{} ({})", text::quote(&self.name), self.game_object_id)
    }

    pub fn as_target(&self) -> Target {
        Target::new(Dimension::Targets, self.game_object_id, &self.name)
    }

    /// Tells a reused id from the object that had it. Moving does not change it.
    pub fn revision(&self) -> String {
        secret::digest(&format!("{} {} {} {}", self.game_object_id, self.object_kind, self.data_id, self.name))[..24]
            .into()
    }
}

/// By id, or by a whole name that only one targetable object has.
pub fn find_object(objects: Vec<Object>, wanted: &str) -> Result<Object> {
    let (id, name) = (Id::parse(wanted), fold(wanted.trim()));
    let is_it =
        |it: &Object| id.map_or_else(|| it.is_targetable && fold(&it.name) == name, |id| it.game_object_id == id);
    let mut found: Vec<_> = objects.into_iter().filter(is_it).collect();
    if found.len() > 1 && id.is_none() {
        return Err(several(&found, wanted));
    }
    found.pop().ok_or_else(|| {
        refusal(Code::NotFound, "object_not_found", format!("Nothing around is {}", text::quote(wanted)))
            .hint("get_nearby_interactables gives ids and names.")
    })
}

pub fn several(objects: &[Object], wanted: &str) -> Error {
    let error =
        Error::new(Code::Ambiguous, format!("Several objects match {}.", text::quote(wanted))).hint("Give the id.");
    Error { candidates: objects.iter().take(20).map(Object::label).collect(), ..error }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Aetheryte {
    pub id: u32,
    pub sub_index: u8,
    pub name: String,
    pub territory: Ref,
    pub cost: u32,
}

#[derive(Deserialize)]
pub struct Container {
    pub name: String,
    pub slots: usize,
    pub items: Vec<Item>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    container: String,
    slot: u32,
    item_id: u32,
    pub base_item_id: u32,
    name: String,
    pub quantity: u32,
    is_hq: bool,
    condition: u32,
    spiritbond_or_collectability: u32,
    glamour_id: u32,
}

#[derive(Deserialize)]
pub struct Quests {
    /// Those that the player tracks come first.
    pub accepted: Vec<Quest>,
    pub available: Vec<Quest>,
    pub links: Vec<LinkMarker>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Quest {
    pub id: u32,
    pub name: String,
    pub level: u32,
    /// `Normal` or `Leve`.
    pub kind: String,
    pub sequence: u32,
    pub is_tracked: bool,
    pub markers: Vec<Marker>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Marker {
    objective_id: u32,
    issuer_data_id: u32,
    map_id: u32,
    pub territory_type_id: u32,
    place_name_zone_id: u32,
    place_name_id: u32,
    recommended_level: u32,
    radius: f64,
    position: Position,
    label: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LinkMarker {
    scope: String,
    pub quest_id: u32,
    tooltip_text: String,
    recommended_level: i32,
    icon_id: u32,
    level_id: u32,
    source_map_id: u32,
    target_map_id: u32,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plugin {
    pub internal_name: String,
    pub name: String,
    pub version: String,
    pub is_loaded: bool,
    pub is_dev: bool,
    /// The rest of what Dalamud says of it.
    #[serde(flatten)]
    pub details: gamewarden_op::Arguments,
}

impl Plugin {
    pub fn as_target(&self) -> Target {
        Target::new(Dimension::PluginNames, &self.internal_name, &self.internal_name)
    }

    pub fn state(&self) -> &'static str {
        if self.is_loaded { "loaded" } else { "unloaded" }
    }
}

/// By internal name, or else by the name that is shown.
pub fn find_plugin<'a>(plugins: &'a [Plugin], wanted: &str) -> Result<&'a Plugin> {
    let named =
        |name: fn(&Plugin) -> &str| Vec::from_iter(plugins.iter().filter(|it| fold(name(it)) == fold(wanted.trim())));
    let mut found =
        Some(named(|it| &it.internal_name)).filter(|it| !it.is_empty()).unwrap_or_else(|| named(|it| &it.name));
    // A developer's copy may lie beside the installed one.
    if found.iter().any(|it| it.is_loaded) {
        found.retain(|it| it.is_loaded);
    }
    match found[..] {
        [only] => Ok(only),
        [] => {
            Err(refusal(Code::NotFound, "plugin_not_found", format!("No plugin {} is installed", text::quote(wanted)))
                .hint(
                    text::nearest(wanted, plugins.iter().map(|it| it.internal_name.as_str()))
                        .map_or("plugin_list shows them.".into(), |nearest| format!("Did you mean {nearest}?")),
                ))
        }
        _ => Err(Error {
            candidates: found.iter().map(|it| format!("{} {}", it.internal_name, it.version)).collect(),
            ..Error::new(Code::Ambiguous, format!("Several plugins are named {}.", text::quote(wanted)))
                .hint("Use Dalamud's own installer.")
        }),
    }
}
