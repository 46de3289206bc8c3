//! A step's `if`: one field of an earlier result, alone, negated or compared.

use std::cmp::Ordering;

use gamewarden_op::{Error, Result, text};
use serde_json::Value;

use super::template::Reference;

/// Longer signs come first, and each has the orderings that satisfy it.
const SIGNS: [(&str, &[Ordering]); 6] = [
    ("==", &[Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<", &[Ordering::Less]),
    (">", &[Ordering::Greater]),
];

pub struct Condition<'a> {
    subject: Reference<'a>,
    test: Test<'a>,
}

enum Test<'a> {
    Is(bool),
    Compared((&'static str, &'static [Ordering]), Operand<'a>),
}

enum Operand<'a> {
    Literal(Value),
    Field(Reference<'a>),
}

impl<'a> Condition<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let parse = || {
            let negated = text.trim().strip_prefix('!');
            let (subject, rest) = Reference::leading(negated.unwrap_or(text).trim())?;
            if rest.is_empty() {
                return Some(Self { subject, test: Test::Is(negated.is_none()) });
            }
            let (sign, rest) = SIGNS.iter().find_map(|it| Some((*it, rest.trim().strip_prefix(it.0)?.trim())))?;
            let operand = match Reference::leading(rest) {
                Some((field, "")) => Operand::Field(field),
                _ => Operand::Literal(serde_json::from_str(rest).ok()?),
            };
            negated.is_none().then_some(Self { subject, test: Test::Compared(sign, operand) })
        };
        parse().ok_or_else(|| {
            Error::invalid(format!("{} is not a condition.", text::quote(text))).hint(
                r#"Write it like {{walk.arrived}}, !{{walk.arrived}}, {{roll.total}} >= 15 or {{foe.name}} == "Ogre"."#,
            )
        })
    }

    pub fn references(&self) -> impl Iterator<Item = Reference<'a>> + use<'a> {
        let other = if let Test::Compared(_, Operand::Field(field)) = self.test { Some(field) } else { None };
        std::iter::once(self.subject).chain(other)
    }

    /// Answers leave out what is false or empty, so a missing field counts as null.
    pub fn holds<'v>(&self, look_up: impl Fn(Reference<'_>) -> Option<&'v Value>) -> Result<bool> {
        let value = look_up(self.subject).unwrap_or(&Value::Null);
        let ((sign, wanted), other) = match &self.test {
            Test::Is(wanted) => return Ok(is_something(value) == *wanted),
            Test::Compared(sign, Operand::Literal(other)) => (*sign, other),
            Test::Compared(sign, Operand::Field(field)) => (*sign, look_up(*field).unwrap_or(&Value::Null)),
        };
        let is_same = || value == other || value.is_null() && other == false;
        match (value.as_f64().zip(other.as_f64()), sign) {
            (Some((value, other)), _) => Ok(value.partial_cmp(&other).is_some_and(|it| wanted.contains(&it))),
            (None, "==") => Ok(is_same()),
            (None, "!=") => Ok(!is_same()),
            _ => {
                let [value, other] = [value, other].map(|it| text::clip(&it.to_string(), 60).into_owned());
                Err(Error::invalid(format!("Its condition comes to {value} {sign} {other}, and {sign} takes numbers.")))
            }
        }
    }
}

fn is_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    fn holds(text: &str, result: &Value) -> Result<bool> {
        Condition::parse(text)?.holds(|it| it.within(result))
    }

    #[test]
    fn a_field_stands_alone_or_is_compared() {
        let result = json!({"yes": true, "none": [], "name": "a == b", "n": 2});
        let truths = ["{{s.yes}}", " ! {{s.none}} ", "!{{s.gone}}", r#"{{s.name}} == "a == b""#, "{{s.n}}==2.0"];
        assert!(truths.into_iter().chain(["{{s.gone}} == false"]).all(|it| holds(it, &result) == Ok(true)));
        assert!(["{{s.none}}", "{{s.n}} != {{s.n}}"].iter().all(|it| holds(it, &result) == Ok(false)));
        let mistakes = ["true", "{{s.n}} = 2", "!{{s.n}} > 1", "{{s.n}} > 1 && {{s.yes}}", "{{s.gone}} < 1"];
        assert!(mistakes.iter().all(|it| holds(it, &result).is_err()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn numbers_compare_as_numbers(a in -12..12, b in -12..12, gap in " {0,2}") {
            for (sign, expected) in [("==", a == b), ("!=", a != b), ("<", a < b), ("<=", a <= b), (">", a > b), (">=", a >= b)] {
                prop_assert_eq!(holds(&format!("{{{{s.a}}}}{gap}{sign}{gap}{b}"), &json!({"a": a})), Ok(expected));
            }
        }
    }
}
