//! Small things that messages and answers do with words.

use std::borrow::Cow;

/// At most `bytes` of `text`, with an ellipsis when something was dropped.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))].trim_end()).into()
}

/// A caller's or a game's words, fit for the middle of a message.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", clip(text, 80).replace(char::is_control, " "))
}

/// The choice that `wanted` most likely meant, if any is close.
pub fn nearest<'a>(wanted: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = clip(wanted, 100).to_lowercase();
    let scored = choices.into_iter().map(|choice| (strsim::jaro_winkler(&wanted, &choice.to_lowercase()), choice));
    scored.filter(|(score, _)| *score > 0.84).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
}

/// `actorId` or `actor_id` as `actor-id`.
pub fn kebab(name: &str) -> String {
    let mut out = String::with_capacity(name.len() + 2);
    for letter in name.replace('_', "-").chars() {
        if letter.is_uppercase() && !out.is_empty() {
            out.push('-');
        }
        out.extend(letter.to_lowercase());
    }
    out
}

/// The start of `text` that takes about `bytes` as JSON, ending after a paragraph or a word where it can.
pub fn piece(text: &str, bytes: usize) -> &str {
    const LEAST: usize = 200;
    let mut size = 0;
    let too_far = text.bytes().position(|byte| {
        size += if matches!(byte, b'"' | b'\\' | ..b' ') { 2 } else { 1 };
        size > bytes.max(LEAST)
    });
    let Some(head) = too_far.map(|at| &text[..text.floor_char_boundary(at)]) else { return text };
    let after = |gap: &str| head.rfind(gap).map(|at| at + gap.len()).filter(|end| *end > head.len() / 2);
    &head[..["\n\n", "\n", " "].into_iter().find_map(after).unwrap_or(head.len())]
}

/// Text that can neither start a line of its own nor reverse the words around it.
pub fn one_line(text: &str) -> String {
    text.replace(is_layout, " ")
}

pub fn is_layout(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
