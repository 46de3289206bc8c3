//! `{{step.field}}` in a step's arguments.

use gamewarden_op::{Budget, Error, Result, text};
use serde_json::Value;

use crate::validate::LARGEST_ARGUMENTS;

const OPEN: &str = "{{";
const ESCAPED_OPEN: &str = "{{{{";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference<'a> {
    pub step: &'a str,
    pub path: &'a str,
}

#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Text(&'a str),
    Reference(Reference<'a>),
    /// A plain brace, from two that begin no template. With the word after them, which a slip would have made a step's id.
    Stray(&'a str),
}

pub fn is_id(word: &str) -> bool {
    (1..=64).contains(&word.len()) && word.chars().all(is_of_id)
}

fn is_of_id(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

impl<'a> Reference<'a> {
    /// The one that `text` starts with, and what follows it.
    pub fn leading(text: &'a str) -> Option<(Self, &'a str)> {
        let inner = text.strip_prefix(OPEN)?;
        let (inner, rest) = inner.split_at(inner.find(['{', '}'])?);
        let (step, path) = inner.trim().split_once('.').unwrap_or((inner.trim(), ""));
        is_id(step).then_some((Self { step, path }, rest.strip_prefix("}}")?))
    }

    /// Keys match in any letter case, and numbers index lists. Null counts as missing.
    pub fn within<'v>(&self, result: &'v Value) -> Option<&'v Value> {
        let field = |value: &'v Value, key: &str| match value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            Value::Object(fields) => {
                fields.get(key).or_else(|| fields.iter().find(|(it, _)| it.eq_ignore_ascii_case(key)).map(|it| it.1))
            }
            _ => None,
        };
        let follow = |start| self.path.split('.').try_fold(start, field);
        // A provider's list is wrapped on its way, which its author need not know.
        let listed = result.get("fromProvider").and(result.get("value")).filter(|value| value.is_array());
        follow(result).or_else(|| follow(listed?)).filter(|value| !value.is_null())
    }

    pub fn quoted(&self) -> String {
        let dot = if self.path.is_empty() { "" } else { "." };
        format!("{{{{{}{dot}{}}}}}", self.step, text::one_line(&text::clip(self.path, 80)))
    }
}

/// Braces around anything but a step's id, such as a dice pool's, are text.
pub fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(at) = text.find(OPEN) {
        pieces.extend((at > 0).then(|| Piece::Text(&text[..at])));
        let braces = &text[at..];
        let (piece, rest) = match (braces.strip_prefix(ESCAPED_OPEN), Reference::leading(braces)) {
            (Some(rest), _) => (Piece::Text(OPEN), rest),
            (_, Some((reference, rest))) => (Piece::Reference(reference), rest),
            _ => {
                let after = braces[OPEN.len()..].trim_start();
                (Piece::Stray(&after[..after.find(|it| !is_of_id(it)).unwrap_or(after.len())]), &braces[1..])
            }
        };
        pieces.push(piece);
        text = rest;
    }
    pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    pieces
}

pub fn pieces_within(value: &Value) -> Vec<Piece<'_>> {
    match value {
        Value::String(text) => pieces(text),
        Value::Array(items) => items.iter().flat_map(pieces_within).collect(),
        Value::Object(fields) => fields.values().flat_map(pieces_within).collect(),
        _ => Vec::new(),
    }
}

pub fn references(value: &Value) -> impl Iterator<Item = Reference<'_>> {
    pieces_within(value).into_iter().filter_map(|piece| if let Piece::Reference(it) = piece { Some(it) } else { None })
}

/// Puts values in place of references. What it puts in is never read as a template.
pub struct Filler<F> {
    look_up: F,
    budget: Budget,
}

impl<'v, F: Fn(Reference<'_>) -> Result<&'v Value>> Filler<F> {
    pub fn new(look_up: F) -> Self {
        Self { look_up, budget: Budget::new(LARGEST_ARGUMENTS) }
    }

    pub fn fill(&mut self, value: &mut Value) -> Result<()> {
        match value {
            Value::String(text) if text.contains(OPEN) => self.filled(text).map(|filled| *value = filled),
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.fill(item)),
            Value::Object(fields) => fields.values_mut().try_for_each(|inner| self.fill(inner)),
            _ => Ok(()),
        }
    }

    fn filled(&mut self, text: &str) -> Result<Value> {
        let pieces = pieces(text);
        if let [Piece::Reference(only)] = pieces[..] {
            return self.value(only).cloned();
        }
        let mut filled = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => filled += text,
                Piece::Stray(_) => filled.push('{'),
                Piece::Reference(reference) => match self.value(reference)? {
                    Value::String(text) => filled += text,
                    other => filled += &other.to_string(),
                },
            }
        }
        Ok(filled.into())
    }

    fn value(&mut self, reference: Reference<'_>) -> Result<&'v Value> {
        let value = (self.look_up)(reference)?;
        self.budget.spend(value).then_some(value).ok_or_else(|| {
            Error::invalid(format!("The templates fill in over {} KiB.", LARGEST_ARGUMENTS >> 10))
                .hint("Refer to smaller fields.")
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    fn fill(mut value: Value, result: &Value) -> Result<Value> {
        Filler::new(|it: Reference<'_>| it.within(result).ok_or_else(|| Error::failed("missing"))).fill(&mut value)?;
        Ok(value)
    }

    #[test]
    fn a_providers_list_is_reached_with_or_without_its_wrapper() {
        let result = json!({"fromProvider": "dice", "value": [4, 6]});
        assert_eq!(fill(json!(["{{a.1}}", "{{a.value.1}}"]), &result).unwrap(), json!([6, 6]));
    }

    #[test]
    fn a_lone_template_keeps_its_type_and_text_stays_text() {
        let result = json!({"Total": 7, "rows": [{"name": "{{a.total}}"}], "ok": true, "none": null});
        let given = json!({"n": "{{ a.total }}", "deep": [{"row": "{{a.rows.0}}"}], "pool": "{{1d6,1d8}kh,2}",
            "text": "{{{a.ok}}} {{a.rows.0.name}} {{{{a.total}}"});
        let expected = json!({"n": 7, "deep": [{"row": {"name": "{{a.total}}"}}], "pool": "{{1d6,1d8}kh,2}",
            "text": "{true} {{a.total}} {{a.total}}"});
        assert_eq!(fill(given, &result), Ok(expected));
        assert!(["{{a.none}}", "{{a.rows.1}}", "{{a.ok.x}}"].iter().all(|it| fill(json!(it), &result).is_err()));
        assert!(fill(json!("{{a.big}}".repeat(100)), &json!({"big": "x".repeat(9_000)})).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_can_be_escaped(text in r"(\{|\}|\{\{|\}\}|a|\.|é| ){0,24}") {
            prop_assert_eq!(fill(json!(text.replace(OPEN, ESCAPED_OPEN)), &Value::Null), Ok(json!(text)));
        }
    }
}
