//! The shape of a stat block. What a system or an actor does not have is left out.

use std::{borrow::Cow, collections::BTreeMap, fmt, sync::Arc};

use gamewarden_op::{Amount, Json};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    pub id: String,
    pub name: String,
    pub r#type: String,
    /// Size, kind and alignment, as a stat block's second line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challenge_rating: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Amount>,
    pub hp: Gauge,
    pub ac: Amount,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub speed: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initiative: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proficiency_bonus: Option<Amount>,
    #[serde(skip_serializing_if = "Pairs::is_empty")]
    pub abilities: Pairs<Ability>,
    #[serde(skip_serializing_if = "Pairs::is_empty")]
    pub saves: Pairs<Amount>,
    #[serde(skip_serializing_if = "Pairs::is_empty")]
    pub skills: Pairs<Amount>,
    /// Senses, languages, resistances and the like.
    #[serde(skip_serializing_if = "Pairs::is_empty")]
    pub traits: Pairs<String>,
    pub conditions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub spellcasting: String,
    /// Spell slots, legendary actions and other things that run out.
    #[serde(skip_serializing_if = "Pairs::is_empty")]
    pub resources: Pairs<Gauge>,
    /// Stored values of a system that we know no better, by path.
    #[serde(skip_serializing_if = "Pairs::is_empty")]
    pub stored: Pairs<Json<'static>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub biography: String,
    /// The fields that Foundry does not store and we worked out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub computed: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Gauge {
    pub value: Amount,
    pub max: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temp: Option<Amount>,
}

impl Gauge {
    pub fn new(value: Option<f64>, max: Option<f64>) -> Self {
        let amount = |number: Option<f64>| number.map_or(Amount::UNKNOWN, Amount::of);
        Self { value: amount(value), max: amount(max), temp: None }
    }

    pub fn stored(json: &Json<'_>) -> Self {
        let temp = json.number("temp").filter(|temp| *temp != 0.0).map(Amount::of);
        Self { temp, ..Self::new(json.number("value").or(json.as_number()), json.number("max")) }
    }

    pub fn is_known(&self) -> bool {
        self.value != Amount::UNKNOWN || self.max != Amount::UNKNOWN
    }
}

impl fmt::Display for Gauge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.value, self.max)?;
        self.temp.iter().try_for_each(|temp| write!(f, " +{temp} temporary"))
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Ability {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Amount>,
    pub r#mod: Amount,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Attacks,
    Features,
    Spells,
    #[default]
    Inventory,
}

/// An attack, feature, spell or possession.
#[derive(Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    #[serde(skip)]
    pub section: Section,
    pub id: Box<str>,
    pub name: Box<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<u8>,
    /// As it is rolled: `+5`, or `+5 + 1d4`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_hit: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub save: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage: Option<Box<str>>,
    /// What it costs and how it stands: "bonus action", "2/3 uses", "prepared", "x20".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Arc<str>>,
}

impl Line {
    pub fn new(section: Section, item: &Json<'_>) -> Self {
        Self { section, id: item.text("_id").into(), name: item.text("name").into(), ..Self::default() }
    }
}

/// The parts that say something, joined by commas. None if no part does.
pub fn join<T: AsRef<str>>(parts: impl IntoIterator<Item = T>) -> Option<Box<str>> {
    let mut joined = String::new();
    for part in parts.into_iter().filter(|part| !part.as_ref().is_empty()) {
        joined.extend([if joined.is_empty() { "" } else { ", " }, part.as_ref()]);
    }
    (!joined.is_empty()).then(|| joined.into())
}

/// A small map that keeps its order.
pub struct Pairs<V>(pub Vec<(compact_str::CompactString, V)>);

impl<V> Pairs<V> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, key: &str, value: V) {
        if !self.0.iter().any(|(known, _)| known == key) {
            self.0.reserve_exact(1);
            self.0.push((key.into(), value));
        }
    }
}

impl Pairs<String> {
    pub fn push_list<T: AsRef<str>>(&mut self, key: &str, parts: impl IntoIterator<Item = T>) {
        join(parts).into_iter().for_each(|joined| self.push(key, joined.into()));
    }
}

impl<V> Default for Pairs<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V: Serialize> Serialize for Pairs<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<V: JsonSchema> JsonSchema for Pairs<V> {
    fn schema_name() -> Cow<'static, str> {
        BTreeMap::<String, V>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<String, V>::json_schema(generator)
    }
}
