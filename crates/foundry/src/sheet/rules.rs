//! The numbers that rolls and blows need, worked out from a whole actor.

use gamewarden_op::Json;

use super::{Gauge, System, dnd5e, hp_path};

pub struct Rules<'a> {
    system: System,
    /// With its effects applied.
    actor: Json<'a>,
}

/// Damage of one type, before the target's defences.
pub struct Blow<'a> {
    pub amount: f64,
    pub damage_type: Option<&'a str>,
    /// dnd5e's ids of the weapon's properties that get past defences.
    pub properties: Vec<&'a str>,
}

/// An actor without the items that none of its own numbers depend on, which are most of its size.
pub fn numbers_of<'a>(actor: &'a Json<'_>) -> Json<'a> {
    let matters = |item: &&Json<'_>| {
        matches!(item.text("type"), "class" | "subclass" | "race" | "equipment" | "condition")
            || !item.at("system.advancement").is_null()
            || item.list("effects").iter().any(|effect| effect.is_true("transfer"))
    };
    let member = |(key, value): &'a (std::borrow::Cow<'_, str>, Json<'_>)| match &**key {
        "items" => ("items".into(), Json::List(value.items().iter().filter(matters).map(Json::borrowed).collect())),
        key => (key.into(), value.borrowed()),
    };
    Json::Object(actor.entries().iter().map(member).collect())
}

impl<'a> Rules<'a> {
    pub fn new(system: System, actor: &'a Json<'_>) -> Self {
        let mut actor = numbers_of(actor);
        if let System::Dnd5e { .. } = system {
            dnd5e::prepare(&mut actor);
        }
        Self { system, actor }
    }

    fn creature(&self) -> Option<dnd5e::Creature<'_>> {
        let System::Dnd5e { legacy } = self.system else { return None };
        dnd5e::is_creature(&self.actor).then(|| dnd5e::Creature::new(&self.actor, legacy))
    }

    /// What `@path` means in a formula.
    pub fn data(&self, path: &str) -> Option<String> {
        match self.creature() {
            Some(creature) => {
                // No formula of a sheet may use these, since they are worked out from such formulas.
                let total = match path {
                    "attributes.hp.max" | "attributes.hp.effectiveMax" => creature.hit_points().max.0,
                    "attributes.hp.temp" => Some(creature.bonus(path)),
                    "attributes.ac.value" => Some(creature.armor_class()),
                    "attributes.init.mod" => Some(
                        creature.modifier(creature.system.first_text(&["attributes.init.ability"]).unwrap_or("dex")),
                    ),
                    "skills.prc.passive" => creature.passive_perception(),
                    _ => return creature.data(path).filter(|_| path != "name"),
                };
                total.filter(|it| it.is_finite()).map(|it| it.to_string())
            }
            None => self.actor.get("system").number(path).map(|number| number.to_string()),
        }
    }

    pub fn hit_points(&self) -> Gauge {
        let system = self.actor.get("system");
        self.creature().map_or_else(
            || Gauge::stored(hp_path(system).map_or(&Json::Null, |path| system.at(path))),
            |it| it.hit_points(),
        )
    }

    /// None where only a browser can work it out.
    pub fn initiative_formula(&self) -> Option<String> {
        match self.creature() {
            Some(creature) => creature.initiative_formula(),
            None if self.system == System::Pf2e => self
                .actor
                .first_number(&["system.perception.mod", "system.attributes.perception.value"])
                .map(|bonus| format!("1d20 + {bonus}")),
            None => None,
        }
    }

    /// What is left of a blow, and why.
    pub fn soften(&self, blow: &Blow<'_>) -> (f64, Vec<&'static str>) {
        self.creature().map_or((blow.amount, Vec::new()), |creature| dnd5e::damage::soften(&creature, blow))
    }
}
