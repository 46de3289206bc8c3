use std::collections::VecDeque;

use super::{
    Query,
    words::{self, Purpose},
};

const BEFORE: usize = 30;
const AFTER: usize = 75;

/// A line of `text` around its best match. `first` is where the index saw the first one.
pub fn around(text: &str, first: u16, query: &Query) -> String {
    let known = (query.words.len() == 1 && first < u16::MAX).then_some(usize::from(first));
    let at = text.floor_char_boundary(known.unwrap_or_else(|| densest(text, query)));
    let mut start = text.floor_char_boundary(at.saturating_sub(BEFORE));
    let mut end = text.ceil_char_boundary((at + AFTER).min(text.len()));
    if start > 0 {
        start += text[start..at].find(' ').map_or(0, |space| space + 1);
    }
    if end < text.len() {
        end = text[at..end].rfind(' ').filter(|space| *space > AFTER / 2).map_or(end, |space| at + space);
    }
    [if start > 0 { "…" } else { "" }, &text[start..end], if end < text.len() { "…" } else { "" }].concat()
}

/// The start of the stretch with the most of the query's words.
fn densest(text: &str, query: &Query) -> usize {
    let mut recent = VecDeque::new();
    let mut best = (0, 0);
    words::each_term(text, Purpose::Index, |term, at| {
        if best.0 as usize == query.words.len() {
            return;
        }
        let Some(word) = query.words.iter().position(|word| query.matches(word, term)) else { return };
        recent.push_back((at, word));
        while recent.pop_front_if(|(start, _)| *start + AFTER - 15 < at).is_some() {}
        let distinct = recent.iter().fold(0u64, |seen, (_, word)| seen | 1 << word).count_ones();
        if distinct > best.0 {
            best = (distinct, recent[0].0);
        }
    });
    best.1
}
