//! BM25 over the sections that the reader may see, with most weight on a title that the question names.

use compact_str::CompactString;
use gamewarden_op::{Error, Result};

use super::{
    Book, Section,
    terms::{Terms, compound, kin},
};
use crate::search::words;

const MOST_TERMS: usize = 32;
const USUAL_LENGTH: f32 = 70.0;
/// The share of a question's weight that some section must cover, unless the question names its whole title.
/// Once one does, half as much is enough for the others.
const LEAST_COVERAGE: f32 = 0.6;
/// What a kindred word counts for, beside the one that was asked.
const KIN_SHARE: f32 = 0.8;

/// A book, and which of its sections count.
pub struct Volume<'a> {
    pub book: &'a Book,
    /// What its scores are multiplied by.
    pub weight: f32,
    pub admits: Box<dyn Fn(&Section) -> bool + 'a>,
}

pub struct Match<'a> {
    /// Its place among the volumes.
    pub volume: usize,
    pub section: &'a Section,
    /// It would be shown even if nothing else matched.
    pub answers: bool,
    score: f32,
    /// The share of the question's weight that it has somewhere.
    coverage: f32,
    /// A bit for each term of the question that it has.
    terms: u32,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    text: f32,
    title: f32,
    covered: f32,
    /// Bits as in `Match::terms`.
    title_terms: u32,
    terms: u32,
}

impl Match<'_> {
    /// The words of the question that it lacks, if they are much of what was asked.
    pub fn lacks(&self, question: &str) -> Vec<String> {
        let words = if self.coverage < 0.7 { words::asked(question) } else { Vec::new() };
        let lacking = Terms::asked(&words).into_values().enumerate().filter(|(at, _)| self.terms >> at & 1 == 0);
        lacking.map(|(_, word)| word.into()).collect()
    }
}

/// The best first.
pub fn rank<'a>(question: &str, volumes: &[Volume<'a>]) -> Result<Vec<Match<'a>>> {
    let words = words::asked(question);
    let terms = Terms::asked(&words);
    if terms.is_empty() || terms.len() > MOST_TERMS {
        return Err(Error::invalid(format!(
            "A question needs from 1 to {MOST_TERMS} words that say what it is about."
        ))
        .hint("For example: how does grappling work?"));
    }
    let holders = |term: &CompactString| -> usize {
        let of = |it: &Volume<'_>| {
            it.book
                .postings
                .get(term)
                .map_or(0, |all| all.iter().filter(|p| (it.admits)(&it.book.sections[p.section as usize])).count())
        };
        volumes.iter().map(of).sum()
    };
    let said: Vec<_> = terms.values().collect();
    let compounds: Vec<_> = said.windows(2).map(|pair| compound(pair[0], pair[1])).collect();
    let weighed = terms.into_keys().map(|term| match holders(&term) {
        0 => corrected(&term, volumes, &holders).unwrap_or((term, 0)),
        count => (term, count),
    });
    // Against a fixed size, so that a world with few rules ranks like one with many.
    let rarity = |count: usize| (1.0 + 1500.0 / (count as f32 + 3.0)).ln();
    let asked: Vec<_> = weighed.map(|(term, count)| (term, rarity(count))).collect();
    let whole: f32 = asked.iter().map(|(_, weight)| weight).sum();
    let mut sought: Vec<_> = asked.iter().enumerate().map(|(number, (term, weight))| (number, term, *weight)).collect();
    for (number, (term, weight)) in asked.iter().enumerate() {
        let joined = compounds.iter().take(number + 1).skip(number.saturating_sub(1)).flatten();
        sought
            .extend(kin(term).iter().chain(joined).map(|it| (number, it, KIN_SHARE * weight.min(rarity(holders(it))))));
    }

    let mut matches = Vec::new();
    for (at, Volume { book, weight: trust, admits }) in volumes
        .iter()
        .enumerate()
        .filter(|(_, it)| sought.iter().any(|(_, term, _)| it.book.postings.contains_key(*term)))
    {
        let mut tallies = vec![Tally::default(); book.sections.len()];
        for &(number, term, weight) in &sought {
            for posting in book.postings.get(term).into_iter().flatten() {
                let (tally, uses) = (&mut tallies[posting.section as usize], f32::from(posting.uses));
                if tally.terms >> number & 1 == 0 {
                    let length = book.sections[posting.section as usize].length as f32;
                    tally.text += weight
                        * (uses / (uses + 0.5 + 0.5 * length / USUAL_LENGTH) + 0.2 * f32::from(posting.in_trail));
                    tally.covered += asked[number].1;
                    tally.terms |= 1 << number;
                }
                if posting.in_title && tally.title_terms >> number & 1 == 0 {
                    tally.title += weight;
                    tally.title_terms |= 1 << number;
                }
            }
        }
        for (tally, section) in tallies.iter().zip(&book.sections).filter(|(tally, _)| tally.covered > 0.0) {
            let named = (tally.title_terms.count_ones() as f32 / f32::from(section.title_terms.max(1))).min(1.0);
            let coverage = tally.covered / whole;
            let answers = coverage >= if named == 1.0 { LEAST_COVERAGE / 2.0 } else { LEAST_COVERAGE };
            if coverage >= LEAST_COVERAGE / 2.0 && admits(section) {
                // There is a spell for most words, so one must be named in full to stand out.
                let prior = if section.part.page_id.is_empty() && named < 1.0 { 0.6 } else { 1.0 };
                // "Poisoned" and "Poison" have one stem.
                let is_verbatim = named == 1.0 && words::asked(&section.title).iter().all(|word| words.contains(word));
                let prior = trust * prior * if is_verbatim { 1.15 } else { 1.0 };
                let score = (tally.text + tally.title * (0.2 + 0.8 * named * named)) * (0.5 + coverage) * prior;
                matches.push(Match { volume: at, section, answers, score, coverage, terms: tally.terms });
            }
        }
    }
    if !matches.iter().any(|it| it.answers) {
        matches.clear();
    }
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(matches)
}

/// The commonest term that is one slip away, with how many sections have it.
fn corrected(
    term: &str,
    volumes: &[Volume<'_>],
    holders: &dyn Fn(&CompactString) -> usize,
) -> Option<(CompactString, usize)> {
    let known = volumes.iter().filter(|_| term.len() >= 6).flat_map(|it| it.book.postings.keys());
    let near = known.filter(|it| {
        it.len().abs_diff(term.len()) < 2
            && it.as_bytes().get(..2) == term.as_bytes().get(..2)
            && strsim::osa_distance(term, it) < 2
    });
    near.map(|it| (holders(it), it)).filter(|(count, _)| *count > 0).max().map(|(count, it)| (it.clone(), count))
}
