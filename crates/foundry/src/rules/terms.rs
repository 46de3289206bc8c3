//! The words of questions and of rules, brought to one form.

use compact_str::CompactString;
use rust_stemmers::{Algorithm, Stemmer};

use crate::search::words::{self, Purpose};

/// They make a question, and say nothing of its subject.
const FILLERS: &str = "a about am an and any are as at be been but by can could did do does doing explain for from get gets give gives happen \
    happens has have how i if in instead into is it its many may me mean means much must my of on once or our rule rules s should so \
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

/// Remembers each word's stem, since a book has the same few thousand many times over.
#[derive(Default)]
pub struct Terms(foldhash::HashMap<CompactString, Option<CompactString>>);

impl Terms {
    pub fn each(&mut self, text: &str, mut visit: impl FnMut(&CompactString)) {
        words::each_term(text, Purpose::Ask, |word, _| {
            let stem = || {
                (!FILLERS.split(' ').any(|filler| filler == word))
                    .then(|| Stemmer::create(Algorithm::English).stem(word).into())
            };
            self.0.entry(word.into()).or_insert_with(stem).iter().for_each(&mut visit);
        });
    }

    /// Each once, in order.
    pub fn of(&mut self, text: &str) -> Vec<CompactString> {
        let mut terms = indexmap::IndexSet::new();
        self.each(text, |term| _ = terms.insert(term.clone()));
        terms.into_iter().collect()
    }

    pub fn asked(question: &str) -> Vec<CompactString> {
        let words = words::asked(question);
        let spelt_out = words
            .iter()
            .map(|word| SHORTHAND.iter().find(|(short, _)| short == word).map_or(word.as_str(), |(_, long)| long));
        Self::default().of(&spelt_out.collect::<Vec<_>>().join(" "))
    }
}
