//! Splits text into the terms that are indexed and asked for.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Longer runs are ids or noise; their start still matches.
const LONGEST_TERM: usize = 48;

/// Scripts without spaces are indexed by single characters and by pairs, and asked for by pairs.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Index,
    Ask,
}

pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{0E00}'..='\u{0EFF}' | '\u{3005}'..='\u{3007}' | '\u{3040}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}'
        | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{323AF}')
}

fn is_mark(letter: char) -> bool {
    // The half-width voicing marks are letters to Unicode, and become combining when normalised.
    !letter.is_ascii() && (is_combining_mark(letter) || matches!(letter, '\u{FF9E}' | '\u{FF9F}' | '\u{AD}'))
}

/// Calls `emit` with each folded term and the byte at which it starts in `text`.
pub fn each_term(text: &str, purpose: Purpose, mut emit: impl FnMut(&str, usize)) {
    let mut term = String::new();
    let mut send = |start: usize, end: usize| {
        term.clear();
        fold_into(&mut term, &text[start..end]);
        if !term.is_empty() {
            emit(&term[..term.floor_char_boundary(LONGEST_TERM)], start);
        }
    };
    let end_of =
        |from: usize, belongs: fn(char) -> bool| text[from..].find(|it| !belongs(it)).map_or(text.len(), |n| from + n);
    let mut at = 0;
    // Where the previous character began, within a run of an unspaced script.
    let mut previous = None;
    while let Some(letter) = text[at..].chars().next() {
        let start = at;
        at += letter.len_utf8();
        if !letter.is_alphanumeric() {
            previous = None;
        } else if is_unspaced(letter) {
            at = end_of(at, is_mark);
            let run_goes_on = text[at..].starts_with(|next: char| is_unspaced(next) && next.is_alphanumeric());
            if let Some(previous) = previous {
                send(previous, at);
            }
            if purpose == Purpose::Index || (previous.is_none() && !run_goes_on) {
                send(start, at);
            }
            previous = Some(start);
        } else {
            at = end_of(at, |it| {
                it.is_ascii_alphanumeric() || (it.is_alphanumeric() && !is_unspaced(it)) || is_mark(it)
            });
            send(start, at);
            previous = None;
        }
    }
}

/// The distinct terms that a query for `text` asks for.
pub fn asked(text: &str) -> Vec<String> {
    let mut terms = indexmap::IndexSet::<String, foldhash::fast::RandomState>::default();
    each_term(text, Purpose::Ask, |term, _| _ = terms.insert(term.into()));
    terms.into_iter().collect()
}

/// Lower case, without accents or width variants.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(&mut folded, text);
    folded
}

fn fold_into(out: &mut String, text: &str) {
    if text.is_ascii() {
        let from = out.len();
        out.push_str(text);
        return out[from..].make_ascii_lowercase();
    }
    // Only accents go: the marks of kana and Indic scripts tell words apart.
    let bare = text.nfkd().filter(|letter| !matches!(letter, '\u{300}'..='\u{36F}' | '\u{AD}'));
    for letter in bare.nfc().flat_map(char::to_lowercase) {
        match letter {
            'ß' => out.push_str("ss"),
            'æ' => out.push_str("ae"),
            'œ' => out.push_str("oe"),
            'þ' => out.push_str("th"),
            'ø' => out.push('o'),
            'ł' => out.push('l'),
            'đ' | 'ð' => out.push('d'),
            'ı' => out.push('i'),
            'ς' => out.push('σ'),
            '’' => out.push('\''),
            other => out.push(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn terms_are_folded_and_unspaced_scripts_paired() {
        assert_eq!(
            asked("Éowyn's STRAẞE, Bjørn 2d6 Ｆｉｒｅ e\u{301}pe\u{301}e"),
            ["eowyn", "s", "strasse", "bjorn", "2d6", "fire", "epee"]
        );
        assert_eq!(asked("赤い竜、剣abc"), ["赤い", "い竜", "剣", "abc"]);
        assert_eq!(asked("ｺﾞﾌﾞﾘﾝ"), asked("ゴブリン"));
        assert_ne!(asked("コフリン"), asked("ゴブリン"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_text_is_indexed_under_every_term_that_asks_for_it(text in "(\\PC|[ a-cé竜ｺﾞ・\u{301}]){0,24}") {
            let mut indexed = Vec::new();
            each_term(&text, Purpose::Index, |term, at| indexed.push((term.to_owned(), at)));
            prop_assert!(indexed.iter().all(|(_, at)| text.is_char_boundary(*at)));
            prop_assert!(asked(&text).iter().all(|term| indexed.iter().any(|(known, _)| known == term)));
        }
    }
}
