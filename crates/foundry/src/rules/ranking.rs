//! BM25 over the sections that the reader may see, with most weight on a title that the question names.

use compact_str::CompactString;
use gamewarden_op::{Error, Result};

use super::{Book, Section, terms::Terms};

const MOST_TERMS: usize = 32;
const USUAL_LENGTH: f32 = 70.0;
/// The share of a question's weight that a section must cover, unless the question names its whole title.
const LEAST_COVERAGE: f32 = 0.5;

/// A book, and which of its sections count.
pub struct Volume<'a> {
    pub book: &'a Book,
    pub admits: Box<dyn Fn(&Section) -> bool + 'a>,
}

pub struct Match<'a> {
    /// Its place among the volumes.
    pub volume: usize,
    pub section: &'a Section,
    pub score: f32,
    /// The share of the question's weight that it has somewhere.
    pub coverage: f32,
    /// Every word of its title is in the question.
    pub is_named: bool,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    text: f32,
    title: f32,
    covered: f32,
    title_terms: u8,
}

/// The best first.
pub fn rank<'a>(question: &str, volumes: &[Volume<'a>]) -> Result<Vec<Match<'a>>> {
    let terms = Terms::asked(question);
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
    let weighed = terms.into_iter().map(|term| match holders(&term) {
        0 => corrected(&term, volumes, &holders).unwrap_or((term, 0)),
        count => (term, count),
    });
    // Against a fixed size, so that a world with few rules ranks like one with many.
    let weighed: Vec<_> = weighed.map(|(term, count)| (term, (1.0 + 1500.0 / (count as f32 + 3.0)).ln())).collect();
    let whole: f32 = weighed.iter().map(|(_, weight)| weight).sum();

    let mut matches = Vec::new();
    for (at, Volume { book, admits }) in
        volumes.iter().enumerate().filter(|(_, it)| weighed.iter().any(|(term, _)| it.book.postings.contains_key(term)))
    {
        let mut tallies = vec![Tally::default(); book.sections.len()];
        for (term, weight) in &weighed {
            for posting in book.postings.get(term).into_iter().flatten() {
                let (tally, uses) = (&mut tallies[posting.section as usize], f32::from(posting.uses));
                let length = book.sections[posting.section as usize].length as f32;
                tally.text +=
                    weight * (uses / (uses + 0.5 + 0.5 * length / USUAL_LENGTH) + 0.2 * f32::from(posting.in_trail));
                tally.title += weight * f32::from(posting.in_title);
                tally.title_terms += u8::from(posting.in_title);
                tally.covered += weight;
            }
        }
        for (tally, section) in tallies.iter().zip(&book.sections).filter(|(tally, _)| tally.covered > 0.0) {
            let (named, coverage) =
                (f32::from(tally.title_terms) / f32::from(section.title_terms.max(1)), tally.covered / whole);
            if coverage >= if named == 1.0 { LEAST_COVERAGE * 0.6 } else { LEAST_COVERAGE } && admits(section) {
                // There is a spell for most words, so one must be named in full to stand out.
                let prior = if section.part.page_id.is_empty() && named < 1.0 { 0.6 } else { 1.0 };
                let score = (tally.text + tally.title * (0.2 + 0.8 * named * named)) * (0.5 + coverage) * prior;
                matches.push(Match { volume: at, section, score, coverage, is_named: named == 1.0 });
            }
        }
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
