use fastrand::Rng;
use gamewarden_op::{Error, Result, text};
use schemars::JsonSchema;
use serde::Serialize;

use super::{pick, random, stock, word, words};
use crate::{search::Hit, sheet::System, view::View, world::Kind};

const RARITIES: [&str; 5] = ["common", "uncommon", "rare", "veryRare", "legendary"];
const THINGS: [&str; 9] =
    ["weapon", "equipment", "consumable", "tool", "loot", "container", "armor", "shield", "treasure"];
const OWN: &str = "Gamewarden's own table";

#[derive(Serialize, JsonSchema)]
pub struct Loot {
    pub coins: Coins,
    pub items: Vec<Item>,
    /// Where the items came from. Coins, gems and art are always from our own table.
    sources: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Coins {
    pub gp: u32,
    pub sp: u32,
    pub cp: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct Item {
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    rarity: String,
    /// Absent for one from our own table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uuid: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Gem,
    Art,
    Gear,
    Weapon,
    Armor,
    Potion,
    Scroll,
    Wonder,
}

/// The words for each type, how many purses of coins it has, and what else.
const TYPES: [(&[&str], u32, &[Slot]); 11] = [
    (&["individual", "mixed"], 1, &[Slot::Gear]),
    (&["hoard"], 12, &[Slot::Gem, Slot::Gem, Slot::Art, Slot::Potion, Slot::Scroll, Slot::Wonder]),
    (&["coins", "gold", "currency"], 3, &[]),
    (&["gems", "jewels"], 0, &[Slot::Gem; 3]),
    (&["art"], 0, &[Slot::Art; 2]),
    (&["magic", "magical"], 0, &[Slot::Wonder; 3]),
    (&["weapons"], 0, &[Slot::Weapon; 2]),
    (&["armor", "armour"], 0, &[Slot::Armor; 2]),
    (&["potions", "consumables"], 0, &[Slot::Potion; 3]),
    (&["scrolls"], 0, &[Slot::Scroll; 2]),
    (&["gear", "mundane", "equipment"], 0, &[Slot::Gear; 4]),
];

pub fn generate(view: &View<'_>, seed: &str, challenge: f64, treasure_type: &str) -> Result<Loot> {
    let wanted = treasure_type.to_lowercase();
    let is_named = |names: &[&str]| {
        wanted
            .split([' ', '_', '-'])
            .any(|word| names.iter().any(|name| *name == word || name.strip_suffix('s') == Some(word)))
    };
    let (_, purses, slots) = TYPES.iter().find(|(names, ..)| is_named(names)).ok_or_else(|| {
        Error::invalid(format!("{} is not a treasure type.", text::quote(treasure_type)))
            .hint(format!("Give one of {}.", TYPES.map(|it| it.0[0]).join(", ")))
    })?;
    // In gold. Products and sums alone give the same on every platform.
    let purse = 2.0 + 4.0 * challenge + challenge * challenge * challenge * 0.35;
    let for_coins = &mut random(seed, "coins");
    let gold = (purse * f64::from(*purses) * f64::from(for_coins.u32(60..=140)) / 100.0) as u32;
    let coins = if *purses == 0 {
        Coins::default()
    } else {
        Coins { gp: gold, sp: for_coins.u32(..=30 * purses), cp: for_coins.u32(..=50 * purses) }
    };

    let needs_packs = slots.iter().any(|slot| !matches!(slot, Slot::Gem | Slot::Art));
    let mut stock =
        if needs_packs { stock(view, Kind::Item, |hit| THINGS.contains(&hit.subtype()))? } else { Vec::new() };
    let (random, mut items, mut sources) = (&mut random(seed, "items"), Vec::new(), Vec::new());
    for slot in *slots {
        let found = choose(view.about().system, random, &stock, *slot, challenge).map(|at| stock.remove(at));
        sources.push(found.as_ref().and_then(|hit| hit.pack).map_or(OWN.into(), |pack| pack.id.clone()));
        let item = match found {
            Some(hit) => Item {
                name: hit.name().into(),
                rarity: hit.facets().rarity.to_string(),
                uuid: Some(hit.uuid().to_string()),
            },
            None => Item {
                name: std::iter::repeat_with(|| made_up(random, *slot, purse))
                    .find(|name| items.iter().all(|it: &Item| it.name != *name))
                    .unwrap_or_default(),
                rarity: String::new(),
                uuid: None,
            },
        };
        items.push(item);
    }
    sources.sort();
    sources.dedup();
    Ok(Loot { coins, items, sources })
}

/// A place in `stock`: of the rarity that is rolled for the challenge, or else the next lower that has something.
fn choose(system: System, random: &mut Rng, stock: &[Hit<'_>], slot: Slot, challenge: f64) -> Option<usize> {
    let is_of_slot = |hit: &Hit<'_>| {
        let named = |words: &[&str]| hit.name().to_lowercase().split(' ').any(|own| words.contains(&own));
        match slot {
            Slot::Gem | Slot::Art => false,
            Slot::Weapon => hit.subtype() == "weapon",
            Slot::Armor => {
                matches!(hit.subtype(), "armor" | "shield")
                    || hit.subtype() == "equipment" && named(&["armor", "mail", "plate", "shield", "breastplate"])
            }
            Slot::Potion => hit.subtype() == "consumable" && named(&["potion", "elixir", "oil", "draught"]),
            Slot::Scroll => hit.subtype() == "consumable" && named(&["scroll"]),
            Slot::Gear | Slot::Wonder => !named(&["potion", "scroll", "unarmed"]),
        }
    };
    // 0 is what is not magical. pf2e goes by an item's level, and its rarity says nothing of its power.
    let tier = |hit: &Hit<'_>| match system {
        System::Pf2e => hit.facets().level.map(|level| (level as usize).div_ceil(4)),
        _ if hit.facets().rarity.is_empty() => Some(0),
        _ => RARITIES.iter().position(|it| it.eq_ignore_ascii_case(&hit.facets().rarity)).map(|at| at + 1),
    };
    let highest = 2 + [5.0, 11.0, 17.0].iter().filter(|from| challenge >= **from).count();
    let rolled = highest - usize::from(random.u32(..3) > 0);
    let tiers = match slot {
        Slot::Gear => 0..=0,
        Slot::Weapon | Slot::Armor => 0..=rolled,
        _ => 1..=rolled,
    };
    let of_tier = |wanted| {
        (0..stock.len()).filter(|at| tier(&stock[*at]) == Some(wanted) && is_of_slot(&stock[*at])).collect::<Vec<_>>()
    };
    let choices =
        tiers.rev().chain((slot != Slot::Gear).then_some(highest)).map(of_tier).find(|choices| !choices.is_empty())?;
    pick(random, &choices).copied()
}

fn made_up(random: &mut Rng, slot: Slot, purse: f64) -> String {
    let table = [
        words::GEMS,
        words::ART,
        words::GEAR,
        words::WEAPONS,
        words::ARMOR,
        words::POTIONS,
        words::SCROLLS,
        words::WONDERS,
    ][slot as usize];
    let (name, worth) = (word(random, table), (purse * f64::from(random.u32(1..=4)) / 5.0).ceil() * 5.0);
    if matches!(slot, Slot::Gem | Slot::Art) { format!("{name} worth {worth} gp") } else { name.into() }
}
