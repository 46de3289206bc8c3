use gamewarden_op::{Amount, Error, Result, Spec, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::{
    sheet::{Blow, Gauge, System, damage, hp_path, join},
    view::Subject,
    write::{Draft, Write, number},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// A token's id or whole name.
    token_id: Option<String>,
    /// An actor's id or whole name.
    actor_id: Option<String>,
    /// Several targets, each taking the whole amount.
    token_ids: Option<Vec<String>>,
    /// The same, by actor.
    actor_ids: Option<Vec<String>>,
    /// Before resistances.
    #[schemars(range(max = 1_000_000))]
    amount: u32,
    /// Such as fire or slashing. Left out, no resistance applies.
    damage_type: Option<String>,
    /// What the weapon is, where that gets past a resistance.
    properties: Option<Vec<Property>>,
    /// Heal instead, up to the maximum.
    healing: Option<bool>,
    /// Grant temporary HP instead. They do not add up.
    temporary: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    targets: Vec<Hit>,
}

pub struct ApplyDamage;

impl Write for ApplyDamage {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "apply_damage",
        title: "Deal damage or heal",
        description: "Damage or heal one or more tokens or actors. Temporary HP go first, and dnd5e's immunities, resistances \
            and vulnerabilities apply. It sets no condition at 0 HP.",
        command: "damage",
        positional: Some("tokenId"),
        ..super::ACTOR_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        let (view, limits) = (draft.view, draft.limits);
        let damage_type = given(&input.damage_type).map(str::to_lowercase);
        let mode = match (input.healing == Some(true), input.temporary == Some(true), damage_type.as_deref()) {
            (_, true, _) | (.., Some("temphp")) => Mode::Shield,
            (true, ..) | (.., Some("healing")) => Mode::Heal,
            (.., Some(kind)) if !matches!(view.about().system, System::Dnd5e { .. }) => {
                draft.note(format!("Resistances to {} are not applied: only dnd5e's are known.", text::quote(kind)));
                Mode::Harm
            }
            (.., Some(kind)) if !damage::TYPES.contains(&kind) => {
                return Err(Error::invalid(format!("dnd5e has no damage type {}.", text::quote(kind)))
                    .hint(format!("It has {}.", damage::TYPES.join(", "))));
            }
            _ => Mode::Harm,
        };
        let properties = input.properties.iter().flatten().map(|it| ["mgc", "sil", "ada"][*it as usize]).collect();
        let blow = Blow { amount: input.amount.into(), damage_type: damage_type.as_deref(), properties };
        let tokens = named(&input.token_id, &input.token_ids).map(|id| view.token_subject(id, None, limits));
        let mut targets: Vec<Hit> = Vec::new();
        for subject in tokens.chain(named(&input.actor_id, &input.actor_ids).map(|id| view.fighter(id, limits))) {
            let subject = subject?;
            if !draft.plan.subjects.contains(&subject.uuid.to_string()) {
                if named(&input.actor_id, &input.actor_ids).any(|name| name.trim().eq_ignore_ascii_case(&subject.name))
                    && subject.delta_id.is_some()
                {
                    draft.note(format!(
                        "That name was taken as the token {}, and not as its shared actor.",
                        subject.uuid
                    ));
                }
                let subject = draft.aim(subject);
                targets.push(hit(draft, subject, mode, &blow)?);
            }
        }
        if targets.is_empty() {
            return Err(Error::invalid("No target is given.").hint("Pass tokenId, actorId, tokenIds or actorIds."));
        }
        Ok(Output { targets })
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Property {
    Magical,
    Silvered,
    Adamantine,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Harm,
    Heal,
    Shield,
}

#[derive(Serialize, JsonSchema)]
struct Hit {
    name: String,
    /// After its defences.
    amount: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Box<str>>,
    hp: Gauge,
}

fn named<'a>(one: &'a Option<String>, several: &'a Option<Vec<String>>) -> impl Iterator<Item = &'a str> {
    given(one).into_iter().chain(several.iter().flatten().map(String::as_str))
}

fn hit(draft: &mut Draft<'_>, subject: Subject, mode: Mode, blow: &Blow<'_>) -> Result<Hit> {
    let (rules, system) = (subject.rules(draft.view.about().system), subject.shown.get("system"));
    let (before, name) = (rules.hit_points(), &subject.name);
    let lacks = |what: &str| {
        Error::invalid(format!("{} has no {what} that we know of.", text::quote(name)))
            .hint("update_actor_attributes sets any stored value.")
    };
    let (path, hp) = hp_path(system).zip(before.value.0).ok_or_else(|| lacks("hit points"))?;
    let temp = system.at(path).number("temp").unwrap_or(0.0);
    let (amount, reasons) = if mode == Mode::Harm { rules.soften(blow) } else { (blow.amount, Vec::new()) };
    let (hp_after, temp_after) = match (mode, before.max.0.filter(|max| *max > 0.0)) {
        (Mode::Harm, _) => ((hp - (amount - temp).max(0.0)).max(hp.min(0.0)), (temp - amount).max(0.0)),
        (Mode::Heal, Some(max)) => ((hp + amount).min(max.max(hp)), temp),
        (Mode::Heal, None) => {
            draft.note(format!("Only a browser knows {name}'s maximum HP, so the healing was not capped."));
            (hp + amount, temp)
        }
        (Mode::Shield, _) if draft.view.about().system == System::Other && system.at(path).number("temp").is_none() => {
            return Err(lacks("temporary HP"));
        }
        (Mode::Shield, _) => (hp, temp.max(amount)),
    };
    let hp_path = if system.at(path).is_object() { format!("{path}.value") } else { path.into() };
    let mut values = Vec::new();
    for (label, path, before, after) in
        [("temporary HP", format!("{path}.temp"), temp, temp_after), ("HP", hp_path, hp, hp_after)]
    {
        draft.change(name, label, before, after);
        values.extend((before != after).then(|| (path, number(after))));
    }
    draft.set_system(&subject, values);
    let hp = Gauge {
        value: Amount::of(hp_after),
        max: before.max,
        temp: (temp_after > 0.0).then(|| Amount::of(temp_after)),
    };
    Ok(Hit { name: subject.name, amount: Amount::of(amount), because: join(reasons), hp })
}
