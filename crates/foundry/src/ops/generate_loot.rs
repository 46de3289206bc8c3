use gamewarden_op::{Context, Effect, Plan, Planned, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{create_actor_item::CreateActorItem, given, update_actor_attributes::UpdateActorAttributes};
use crate::{
    Table,
    generate::{self, loot::Loot},
    sheet::System,
    view::View,
    world::Uuid,
    write::{self, Child, Done, Draft, Prepared, Rehearsable, Write, number},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Of the foes who had it. Default: 1.
    #[schemars(range(min = 0, max = 30))]
    challenge_rating: Option<f64>,
    /// individual (the default), hoard, coins, gems, art, magic, weapons, armor, potions, scrolls or gear.
    treasure_type: Option<String>,
    /// The same seed gives the same answer.
    seed: Option<String>,
    /// Also give it to this actor or token. That needs a seed, and leave to write.
    give_to: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    loot: Loot,
    seed: String,
}

pub struct GenerateLoot;

impl Planned for GenerateLoot {
    type Input = Rehearsable<Input>;
    type Prepared = Prepared<Output>;
    type Output = Done<Output>;

    const SPEC: Spec = Spec {
        name: "generate_loot",
        title: "Make up treasure",
        description: "Coins, and real items from the compendiums, to suit a challenge rating.",
        effect: Effect::Either,
        command: "loot",
        positional: Some("treasureType"),
        ..crate::READ
    };

    async fn plan(cx: &Context, Rehearsable { input, dry_run }: Self::Input) -> Result<(Plan, Self::Prepared)> {
        let (seed, treasure_type) =
            (generate::seed(given(&input.seed)), given(&input.treasure_type).unwrap_or("individual"));
        let make = |view: &View<'_>| {
            let loot = generate::loot::generate(view, &seed, input.challenge_rating.unwrap_or(1.0), treasure_type)?;
            Ok(Output { loot, seed: seed.clone() })
        };
        let Some(receiver) = given(&input.give_to) else {
            return Ok((Plan::default(), Prepared::without_write(Table::read(cx, make).await?)));
        };
        generate::require_seed(given(&input.seed))?;
        let drafting = |draft: &mut Draft<'_>| {
            make(draft.view).and_then(|output| give(draft, receiver, &output.loot).map(|()| output))
        };
        write::prepare(cx, Self::SPEC.name, dry_run == Some(true), drafting).await
    }

    async fn carry_out(cx: &Context, prepared: Self::Prepared) -> Result<Self::Output> {
        prepared.carry_out(cx).await
    }
}

fn give(draft: &mut Draft<'_>, receiver: &str, Loot { coins, items, .. }: &Loot) -> Result<()> {
    draft.plan.needs = vec![CreateActorItem::SPEC, UpdateActorAttributes::SPEC];
    let (subject, is_dnd5e) = (draft.actor(receiver)?, matches!(draft.view.about().system, System::Dnd5e { .. }));
    let (mut values, mut children) = (Vec::new(), Vec::new());
    for (coin, count) in
        [("gp", coins.gp), ("sp", coins.sp), ("cp", coins.cp)].into_iter().filter(|(_, count)| *count > 0)
    {
        let Some(before) = subject.shown.at("system.currency").number(coin).or(is_dnd5e.then_some(0.0)) else {
            draft.note("We do not know where this system keeps coins, so they were not added.");
            continue;
        };
        draft.change(&subject.name, coin, before, before + f64::from(count));
        values.push((format!("currency.{coin}"), number(before + f64::from(count))));
    }
    for item in items {
        let copies = match item.uuid.as_deref().and_then(Uuid::parse) {
            Some(uuid) => draft.copy_with_contents(&uuid)?.iter().map(|it| json!(it)).collect(),
            None if is_dnd5e => {
                vec![json!({"_id": write::new_id(), "name": item.name, "type": "loot", "system": {"quantity": 1}})]
            }
            None => {
                draft.note(format!("No item was made for: {}.", item.name));
                continue;
            }
        };
        draft.change(&subject.name, "item", (), &item.name);
        children.extend(copies.into_iter().map(Child::Add));
    }
    draft.set_system(&subject, values);
    draft.edit_children(&subject, "Item", children)
}
