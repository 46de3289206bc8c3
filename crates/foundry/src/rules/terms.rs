//! The words of questions and of rules, brought to one form.

use std::sync::LazyLock;

use compact_str::CompactString;
use rust_stemmers::{Algorithm, Stemmer};

use crate::search::words::{self, Purpose};

/// They make a question, and say nothing of its subject.
const FILLERS: &str = "a about am an and any are as at be been but by can could did do does doing explain for from get gets give gives happen \
    happens has have how i if in instead into is it its let lets many may me mean means much must my need of on once or our please rule rules s \
    should so someone something t tell than that the their them then there they this to us used was we were what when where which while who why will with \
    work works would you your";
/// What players say, and what the books say.
const SHORTHAND: [(&str, &str); 18] = [
    ("ac", "armor class"),
    ("aoe", "area effect"),
    ("aoo", "opportunity attack"),
    ("armour", "armor"),
    ("cha", "charisma"),
    ("con", "constitution"),
    ("cr", "challenge rating"),
    ("crit", "critical hit"),
    ("crits", "critical hit"),
    ("dc", "difficulty class"),
    ("dex", "dexterity"),
    ("hp", "hit points"),
    ("int", "intelligence"),
    ("nat", "natural"),
    ("str", "strength"),
    ("wis", "wisdom"),
    ("xp", "experience points"),
    ("zero", "0"),
];

/// Everyday words, and those that the books may have in their place.
const KINDRED: [(&str, &str); 29] = [
    ("ambush unaware", "surprise"),
    ("dying die dead", "death"),
    ("revive", "revivify resurrection"),
    ("delay prepare wait", "ready"),
    ("horse ride steed", "mount"),
    ("shoot bow crossbow archer", "ranged"),
    ("fast quick", "pace speed"),
    ("overland journey", "travel"),
    ("enemy foe opponent", "hostile creature"),
    ("friend teammate", "ally creature"),
    ("next adjacent", "close"),
    ("breath drown choke", "suffocating"),
    ("starve hunger eat", "food"),
    ("thirst drink", "water"),
    ("sneak", "stealth hiding"),
    ("flee retreat", "disengage"),
    ("run sprint", "dash move"),
    ("push trip", "shove"),
    ("grab wrestle", "grapple"),
    ("punch kick fist", "unarmed"),
    ("dark dim", "darkness light"),
    ("see sight", "vision"),
    ("tired fatigue", "exhaustion"),
    ("scared afraid fear", "frightened"),
    ("sleep camp", "rest"),
    ("fight battle", "combat"),
    ("assist aid", "help"),
    ("upcast", "higher"),
    ("price buy", "cost"),
];

static KIN: LazyLock<foldhash::HashMap<CompactString, Vec<CompactString>>> = LazyLock::new(|| {
    let all = |words: &'static str| words.split(' ').flat_map(stems);
    KINDRED.iter().flat_map(|(said, kin)| all(said).map(|term| (term, all(kin).collect()))).collect()
});

/// The terms that may stand for this one.
pub fn kin(term: &str) -> &'static [CompactString] {
    KIN.get(term).map_or(&[], Vec::as_slice)
}

/// Two words as one term: "counter a spell" asks about Counterspell.
pub fn compound(first: &str, second: &str) -> Option<CompactString> {
    stems(&format!("{first}{second}")).pop()
}

/// Remembers each word's stems, since a book has the same few thousand many times over.
#[derive(Default)]
pub struct Terms(foldhash::HashMap<CompactString, Vec<CompactString>>);

fn stems(word: &str) -> Vec<CompactString> {
    let spelt_out = SHORTHAND.iter().find(|(short, _)| *short == word).map_or(word, |(_, long)| long);
    let telling = spelt_out.split(' ').filter(|word| !FILLERS.split(' ').any(|filler| filler == *word));
    telling.map(|word| Stemmer::create(Algorithm::English).stem(word).into()).collect()
}

impl Terms {
    pub fn each(&mut self, text: &str, mut visit: impl FnMut(&CompactString)) {
        words::each_term(text, Purpose::Ask, |word, _| {
            self.0.entry(word.into()).or_insert_with(|| stems(word)).iter().for_each(&mut visit)
        });
    }

    /// Each once, in order.
    pub fn of(&mut self, text: &str) -> Vec<CompactString> {
        let mut terms = indexmap::IndexSet::new();
        self.each(text, |term| _ = terms.insert(term.clone()));
        terms.into_iter().collect()
    }

    /// Each with the word that it came from.
    pub fn asked(words: &[String]) -> indexmap::IndexMap<CompactString, &str> {
        // "How long" is no question about a long rest.
        let is_degree =
            |at: usize| at > 0 && words[at - 1] == "how" && matches!(&*words[at], "long" | "far" | "big" | "often");
        let telling = words.iter().enumerate().filter(|(at, _)| !is_degree(*at));
        telling.flat_map(|(_, word)| stems(word).into_iter().map(move |stem| (stem, word.as_str()))).collect()
    }
}
