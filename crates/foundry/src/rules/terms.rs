//! The words of questions and of rules, brought to one form.

use compact_str::CompactString;
use rust_stemmers::{Algorithm, Stemmer};

use crate::search::words::{self, Purpose};

/// They make a question, and say nothing of its subject.
const FILLERS: &str = "a about am an and any are as at be been but by can could did do does doing explain for from get gets give gives happen \
    happens has have how i if in instead into is it its many may me mean means much must my of on once or our please rule rules s should so \
    someone t tell than that the their them then there they this to us used was we were what when where which while who why will with \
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
        words.iter().flat_map(|word| stems(word).into_iter().map(move |stem| (stem, word.as_str()))).collect()
    }
}
