use std::{collections::BTreeSet, ops::RangeInclusive};

use compact_str::CompactString;
use gamewarden_op::{Error, Result, text};

use super::{Entry, Facets};

/// What a hit must be, besides matching the query.
#[derive(Clone, Default)]
pub struct Filter<'a> {
    pub subtype: Option<&'a str>,
    pub rarity: Option<&'a str>,
    pub creature_type: Option<&'a str>,
    pub challenge: Option<RangeInclusive<f32>>,
    pub spell_level: Option<f32>,
    /// Part of the name of its book, in lower case.
    pub source: Option<&'a str>,
    /// The ids of a folder and all below it.
    pub folders: Option<foldhash::HashSet<CompactString>>,
}

impl Filter<'_> {
    /// Whether it tests something that only the text index has read.
    pub fn needs_facets(&self) -> bool {
        self.rarity.is_some()
            || self.creature_type.is_some()
            || self.challenge.is_some()
            || self.spell_level.is_some()
            || self.source.is_some()
    }

    /// For each value asked for that no entry has, the values that there are.
    pub fn alternatives<'e>(&self, entries: impl Iterator<Item = (&'e str, &'e Facets)> + Clone) -> Vec<String> {
        let offer = |label: &str, wanted: Option<&str>, values: BTreeSet<&str>| {
            let is_known = values.iter().any(|value| wanted.is_some_and(|wanted| same_word(wanted, value)));
            let values: Vec<_> = values.into_iter().filter(|value| !value.is_empty()).take(40).collect();
            (wanted.is_some() && !is_known && !values.is_empty())
                .then(|| format!("The {label} here are: {}.", values.join(", ")))
        };
        let kinds = entries.clone().flat_map(|(_, facets)| facets.creature_type.split(['(', ',', ')'])).map(str::trim);
        let offers = [
            offer("types", self.subtype, entries.clone().map(|(subtype, _)| subtype).collect()),
            offer("rarities", self.rarity, entries.map(|(_, facets)| facets.rarity.as_str()).collect()),
            offer("creature types", self.creature_type, kinds.collect()),
        ];
        offers.into_iter().flatten().collect()
    }

    pub fn admits(&self, entry: &Entry) -> bool {
        let is = |wanted: Option<&str>, value: &str| wanted.is_none_or(|wanted| same_word(wanted, value));
        self.subtype.is_none_or(|wanted| same_word(wanted, entry.subtype()))
            && self.folders.as_ref().is_none_or(|folders| folders.contains(&entry.doc.folder))
            && (!self.needs_facets() || {
                let facets = entry.facets();
                // "humanoid (goblinoid)" is both.
                let creature_types = || facets.creature_type.split(['(', ',']);
                is(self.rarity, &facets.rarity)
                    && self.spell_level.is_none_or(|level| facets.subtype == "spell" && facets.level == Some(level))
                    && self.source.is_none_or(|source| facets.source.to_lowercase().contains(source))
                    && (self.creature_type.is_none() || creature_types().any(|part| is(self.creature_type, part)))
                    && self
                        .challenge
                        .as_ref()
                        .is_none_or(|range| facets.challenge.is_some_and(|it| range.contains(&it)))
            })
    }
}

/// "Very Rare" is `veryRare`.
fn same_word(a: &str, b: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

/// `5`, `1/4`, `2-5` or `10+`.
pub fn parse_challenge(text: &str) -> Result<RangeInclusive<f32>> {
    let number = |text: &str| {
        let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
        Some(top.trim().parse::<f32>().ok()? / bottom.trim().parse::<f32>().ok()?).filter(|number| number.is_finite())
    };
    let text = text.trim();
    // A leading minus is a sign: pf2e has level -1.
    let dash = text.char_indices().skip(1).find(|(_, letter)| matches!(letter, '-' | '–'));
    let bounds = match (text.strip_suffix('+'), dash) {
        (Some(lowest), _) => number(lowest).zip(Some(f32::MAX)),
        (_, Some((at, dash))) => number(&text[..at]).zip(number(&text[at + dash.len_utf8()..])),
        _ => number(text).zip(number(text)),
    };
    bounds.filter(|(low, high)| low <= high).map(|(low, high)| low..=high).ok_or_else(|| {
        Error::invalid(format!("{} is not a challenge rating.", text::quote(text))).hint("Write 5, 1/4, 2-5 or 10+.")
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn challenge_ratings_read_as_people_write_them() {
        for (text, expected) in
            [("5", 5.0..=5.0), (" 1/8 – 1/2", 0.125..=0.5), ("-1-2", -1.0..=2.0), ("10+", 10.0..=f32::MAX)]
        {
            assert_eq!(parse_challenge(text).unwrap(), expected);
        }
        assert!(["", "hard", "5-2", "1/0", "NaN"].iter().all(|text| parse_challenge(text).is_err()));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_accepted_range_is_never_empty(text in "[-–+/0-3. é]{0,7}") {
            prop_assert!(!parse_challenge(&text).is_ok_and(|range| range.is_empty()));
        }
    }
}
