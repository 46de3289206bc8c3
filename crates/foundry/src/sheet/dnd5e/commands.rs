//! dnd5e's inline commands, such as `[[/save]]`, which read their numbers from the item when they carry none.

use gamewarden_op::Json;

use super::{Item, activity::Activity};
use crate::{
    markup::{Enricher, Sigil},
    sheet::{block::join, formula},
};

impl Item<'_> {
    pub fn resolve(&self, enricher: &Enricher<'_>) -> Option<String> {
        if enricher.sigil != Sigil::Brackets {
            return None;
        }
        let written: Vec<_> = enricher.words().filter(|word| !matches!(*word, "twoHanded" | "oneHanded")).collect();
        match (enricher.name, &written[..]) {
            ("lookup", [path, ..]) => {
                let value = self.look_up(path.trim_start_matches('@'))?;
                Some(if enricher.has_flag("lowercase") { value.to_lowercase() } else { value })
            }
            _ if enricher.label.is_some() => None,
            ("item", [target]) => {
                let id = target.rsplit('.').next()?;
                self.shown.list("items").iter().find(|it| it.text("_id") == id).map(|it| it.text("name").into())
            }
            (_, []) => self.read_activity(enricher),
            _ => Some(self.activity(&Json::Null).substitute(&enricher.wording())),
        }
    }

    fn look_up(&self, path: &str) -> Option<String> {
        if path != "resources.legact.label" {
            return self.creature.data(path);
        }
        let count = self.creature.system.number("resources.legact.max")?;
        Some(format!("{count} a round, each taken right after another creature's turn."))
    }

    fn read_activity(&self, enricher: &Enricher<'_>) -> Option<String> {
        let chosen = enricher.option("activity").map(|id| self.activity(self.item.at("system.activities").get(id)));
        let is_long = enricher.has_flag("extended");
        match enricher.name {
            "attack" => attack(&chosen.or_else(|| self.first(&["attack"]))?, is_long),
            "save" | "check" => chosen.or_else(|| self.first(&[enricher.name]))?.challenge(),
            "damage" | "heal" | "healing" => {
                let two_handed = enricher.has_flag("twoHanded") || enricher.option("attackMode") == Some("twoHanded");
                chosen
                    .into_iter()
                    .chain(self.activities())
                    .find_map(|it| damage(&Activity { two_handed, ..it }, is_long))
            }
            _ => None,
        }
    }

    /// A description without the opening sentences that a stat block's own fields already say.
    pub(super) fn without_repetition<'t>(&self, text: &'t str) -> &'t str {
        let said = [
            self.first(&["attack"]).and_then(|it| attack(&it, true)),
            self.activities().find_map(|it| damage(&it, true)),
        ];
        said.iter().flatten().fold(text, |text, sentence| {
            let rest = text.strip_prefix(sentence.as_str()).filter(|rest| rest.is_empty() || rest.starts_with('.'));
            rest.map_or(text, |rest| rest.trim_start_matches(['.', ' ']))
        })
    }
}

fn attack(activity: &Activity<'_>, is_long: bool) -> Option<String> {
    let to_hit = format!("{} to hit", activity.attack_bonus()?);
    let kind = if activity.is_ranged() { "Ranged" } else { "Melee" };
    Some(if is_long {
        format!("{kind} attack: {}", join([to_hit.into()].into_iter().chain(activity.range()))?)
    } else {
        to_hit
    })
}

fn damage(activity: &Activity<'_>, is_long: bool) -> Option<String> {
    let worded = |(dice, kind): (String, String)| match formula::average(&dice).filter(|_| formula::has_dice(&dice)) {
        Some(average) => format!("{average} ({dice}) {kind}"),
        None => format!("{dice} {kind}"),
    };
    let rolls = activity.damage().into_iter().map(worded).reduce(|all, next| format!("{all} plus {next}"))?;
    Some(if is_long { format!("Hit: {rolls} damage") } else { rolls })
}
