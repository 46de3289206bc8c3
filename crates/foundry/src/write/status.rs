//! Conditions, each in its system's own form. Only browsers have the lists, so they are repeated here.

use gamewarden_op::{Code, Error, Json, Result, text};
use serde_json::{Value, json};

use super::{Child, Draft, Field, new_id};
use crate::{
    sheet::{System, statuses},
    view::Subject,
    world::Kind,
};

/// Each id, and after a colon its picture where that has another name.
const CORE: &str = "dead:skull unconscious sleep stun:daze prone:falling restrain:net paralysis fly:wing blind deaf silence:silenced \
    fear:terror burning:fire frozen shock:lightning corrode:acid bleeding:blood disease:biohazard poison curse:sun regen degen \
    hover:wingfoot burrow:mole upgrade downgrade invisible target eye bless:angel fireShield:fire-shield coldShield:ice-shield \
    magicShield:mage-shield holyShield:holy-shield";
const DND5E: &str = "blinded charmed deafened exhaustion frightened grappled incapacitated invisible paralyzed petrified poisoned prone \
    restrained stunned unconscious bleeding burning cursed dehydration diseased falling malnutrition silenced suffocation surprised \
    transformed burrowing concentrating coverHalf coverThreeQuarters coverTotal dead dodging ethereal flying hiding hovering marked \
    sleeping stable";
const PF2E_PACK: &str = "pf2e.conditionitems";
const SHOW_ICON_ALWAYS: u8 = 2;

impl Draft<'_> {
    /// `level` is for a condition that has one.
    pub fn set_status(&mut self, subject: &Subject, wanted: &str, active: bool, level: Option<u32>) -> Result<()> {
        let (active, system) = (active && level != Some(0), self.view.about().system);
        if system == System::Pf2e {
            return self.set_condition(subject, wanted, active, level);
        }
        let is_dnd5e = system != System::Other;
        let listed = if is_dnd5e { DND5E } else { CORE }.split(' ').map(|it| it.split_once(':').unwrap_or((it, it)));
        // One that a module added can still be taken off.
        let borne = statuses(&subject.shown).filter(|_| !active).map(|id| (id, ""));
        let (id, picture) = choose(wanted, &listed.chain(borne).collect::<Vec<_>>())?;
        if is_dnd5e && id == "exhaustion" {
            let now = subject.shown.number("system.attributes.exhaustion").unwrap_or(0.0) as u32;
            let level = if active { level.unwrap_or(now.max(1)) } else { 0 };
            if level > 6 {
                return Err(Error::invalid(format!("Exhaustion cannot be {level}.")).hint("It is at most 6."));
            }
            self.change(&subject.name, "exhaustion", now, level);
            if now != level {
                self.set_system(subject, vec![("attributes.exhaustion".into(), level.into())]);
            }
            return self.match_exhaustion(subject, level);
        }
        if level.is_some_and(|level| level > 1) {
            return Err(no_levels(id));
        }
        let mut children = self.toggle(subject, id, picture, active);
        if is_dnd5e && active && !children.is_empty() {
            let companions: &[_] = match id {
                "unconscious" => &[("prone", true)],
                "coverHalf" | "coverThreeQuarters" | "coverTotal" => {
                    &[("coverHalf", false), ("coverThreeQuarters", false), ("coverTotal", false)]
                }
                _ => &[],
            };
            for (other, active) in companions.iter().filter(|(other, _)| *other != id) {
                children.extend(self.toggle(subject, other, other, *active));
            }
            if subject.shown.lists("system.traits.ci.value", id) {
                self.note(format!("{} is immune to being {id}, so it has no effect.", subject.name));
            }
        }
        self.edit_children(subject, "ActiveEffect", children)
    }

    /// dnd5e reads the level from the effect, and a browser keeps the two in step.
    pub fn match_exhaustion(&mut self, subject: &Subject, level: u32) -> Result<()> {
        let id = fixed_id("exhaustion");
        let child = match (subject.shown.list("effects").iter().any(|it| it.text("_id") == id), level) {
            (false, 0) => return Ok(()),
            (true, 0) => Child::Remove(id),
            (true, _) => Child::Update(id, vec![("flags.dnd5e.exhaustionLevel".into(), Field::Set(level.into()))]),
            (false, _) => {
                let mut effect = self.effect("exhaustion", "exhaustion");
                effect["flags"] = json!({"dnd5e": {"exhaustionLevel": level}});
                Child::Add(effect)
            }
        };
        self.edit_children(subject, "ActiveEffect", vec![child])
    }

    fn toggle(&mut self, subject: &Subject, id: &str, picture: &str, active: bool) -> Vec<Child> {
        let is_core = self.view.about().system == System::Other;
        // In dnd5e a spell's effect lists statuses too, and is not ours to delete.
        let is_own = |it: &&Json<'_>| {
            it.text("_id") == fixed_id(id)
                || it.lists("statuses", id) && (is_core || plain(it.text("name")) == plain(id))
        };
        let (own, others): (Vec<_>, Vec<_>) = subject.shown.list("effects").iter().partition(is_own);
        let is_on = own.iter().any(|it| !it.is_true("disabled"));
        self.change(&subject.name, id, is_on, active);
        if let Some(source) = others.iter().find(|it| !active && it.lists("statuses", id) && !it.is_true("disabled")) {
            self.note(format!(
                "{} is still {id}, through the effect {}.",
                subject.name,
                text::quote(source.text("name"))
            ));
        }
        match own.first() {
            _ if is_on == active => Vec::new(),
            None => vec![Child::Add(self.effect(id, picture))],
            Some(off) if active => {
                vec![Child::Update(off.text("_id").into(), vec![("disabled".into(), Field::Set(false.into()))])]
            }
            Some(_) => own.iter().map(|it| Child::Remove(it.text("_id").into())).collect(),
        }
    }

    fn effect(&self, id: &str, picture: &str) -> Value {
        let words = text::kebab(id);
        let name = id[..1].to_uppercase() + &words[1..].replace('-', " ");
        let mut effect =
            json!({"_id": new_id(), "name": name, "img": format!("icons/svg/{picture}.svg"), "statuses": [id]});
        if self.view.about().system != System::Other {
            (effect["_id"], effect["img"]) =
                (fixed_id(id).into(), format!("systems/dnd5e/icons/svg/statuses/{words}.svg").into());
            match id {
                "paralyzed" | "petrified" | "stunned" | "unconscious" => {
                    effect["statuses"] = json!([id, "incapacitated"])
                }
                "sleeping" => effect["statuses"] = json!([id, "incapacitated", "unconscious"]),
                _ => {}
            }
        }
        if self.view.about().generation >= 14 {
            effect["showIcon"] = SHOW_ICON_ALWAYS.into();
        }
        effect
    }

    /// pf2e's conditions are items, copied from its pack.
    fn set_condition(&mut self, subject: &Subject, wanted: &str, active: bool, level: Option<u32>) -> Result<()> {
        let is_it = |item: &&Json<'_>| {
            item.text("type") == "condition"
                && [item.text("system.slug"), item.text("name")].iter().any(|it| plain(it) == plain(wanted))
        };
        let own: Vec<_> = subject.shown.list("items").iter().filter(is_it).collect();
        let condition = match own.first() {
            Some(own) => (*own).clone(),
            None => {
                let pack = self.view.find_pack(PF2E_PACK).map_err(|error| Error {
                    hint: Some("pf2e keeps its conditions there. Check that this user may read it.".into()),
                    ..error
                })?;
                let index = self.view.pack_index(pack)?;
                let (_, id) = choose(wanted, &index.iter().map(|(name, id)| (name.as_str(), *id)).collect::<Vec<_>>())?;
                self.copy(&self.view.find_in_pack(pack, Kind::Item, id)?)?
            }
        };
        let (name, now) =
            (condition.text("name").to_lowercase(), own.first().and_then(|it| it.number("system.value.value")));
        let value = condition.is_true("system.value.isValued").then(|| level.unwrap_or(now.unwrap_or(1.0) as u32));
        match value {
            Some(value) => self.change(&subject.name, &name, now.unwrap_or(0.0), if active { value } else { 0 }),
            None if level.is_some_and(|level| level > 1) => return Err(no_levels(&name)),
            None => self.change(&subject.name, &name, !own.is_empty(), active),
        }
        let fields = Vec::from_iter(value.map(|value| ("system.value.value".into(), Field::Set(value.into()))));
        let children = match own.first() {
            _ if !active => own.iter().map(|it| Child::Remove(it.text("_id").into())).collect(),
            Some(_) if value.map(f64::from) == now => Vec::new(),
            Some(own) => vec![Child::Update(own.text("_id").into(), fields)],
            None => {
                let mut condition = condition.clone();
                super::apply(&mut condition, &fields);
                vec![Child::Add(json!(condition))]
            }
        };
        self.edit_children(subject, "Item", children)
    }
}

fn fixed_id(id: &str) -> String {
    format!("{:0<16.16}", format!("dnd5e{id}"))
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

fn no_levels(id: &str) -> Error {
    Error::invalid(format!("{id} has no levels.")).hint("Leave `level` out.")
}

fn choose<'a>(wanted: &str, known: &[(&'a str, &'a str)]) -> Result<(&'a str, &'a str)> {
    let key = plain(&text::clip(wanted, 100));
    // dnd5e's id for half cover is coverHalf.
    let turned = key.strip_suffix("cover").map(|degree| format!("cover{degree}"));
    known.iter().copied().find(|(name, _)| plain(name) == key || Some(plain(name)) == turned).ok_or_else(|| {
        let mut scored: Vec<_> =
            known.iter().map(|(name, _)| (strsim::jaro_winkler(&key, &plain(name)), *name)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let nearest: Vec<_> =
            scored.into_iter().map(|(_, name)| name).collect::<indexmap::IndexSet<_>>().into_iter().take(4).collect();
        Error::new(Code::NotFound, format!("This game system has no status {}.", text::quote(wanted)))
            .hint(format!("The nearest are {}.", nearest.join(", ")))
    })
}
