//! Checks arguments against an operation's input schema, with messages that name the fix.

use gamewarden_op::{Arguments, Budget, Definition, Error, Result, text};
use serde_json::Value;

/// Names, queries and paths are far below these. A parameter for prose states its own length.
const LONGEST_STRING: usize = 2_000;
const LONGEST_LIST: u64 = 200;
/// As JSON. A person may have to read all of it.
pub const LARGEST_ARGUMENTS: usize = 256 << 10;

pub fn check_size(arguments: &Arguments) -> Result<()> {
    let too_large = || Error::invalid(format!("The arguments are over {} KiB.", LARGEST_ARGUMENTS >> 10));
    Budget::new(LARGEST_ARGUMENTS)
        .spend(arguments)
        .then_some(())
        .ok_or_else(|| too_large().hint("Send less at a time."))
}

/// Of a value that is not final yet, only its name is checked.
pub fn validate(
    definition: &Definition,
    mut arguments: Arguments,
    is_final: impl Fn(&Value) -> bool,
) -> Result<Arguments> {
    // Models often send null for "not given".
    arguments.retain(|_, value| !value.is_null());
    for (name, value) in &mut arguments {
        let Some((_, schema)) = definition.parameters().find(|(known, _)| *known == name) else {
            return Err(unknown_parameter(definition, name));
        };
        if is_final(value) {
            check(schema, value)
                .map_err(|wanted| Error::invalid(format!("`{name}` must be {wanted}.")).hint(describe(name, schema)))?;
        }
    }
    match definition.parameters().find(|(name, _)| !arguments.contains_key(*name) && definition.requires(name)) {
        Some((name, schema)) => Err(Error::invalid(format!("`{name}` is missing.")).hint(describe(name, schema))),
        None => Ok(arguments),
    }
}

fn describe(name: &str, schema: &Value) -> String {
    format!("{name}: {}", schema["description"].as_str().unwrap_or("see the tool's schema."))
}

fn unknown_parameter(definition: &Definition, name: &str) -> Error {
    let known: Vec<&str> = definition.parameters().map(|(name, _)| name.as_str()).collect();
    let error = Error::invalid(format!("{} has no parameter {}.", definition.spec.name, text::quote(name)));
    match text::nearest(name, known.iter().copied()) {
        Some(nearest) => error.hint(format!("Did you mean `{nearest}`?")),
        None if known.is_empty() => error.hint("It takes none."),
        None => error.hint(format!("It takes: {}.", known.join(", "))),
    }
}

/// On a mismatch, says what was wanted. A number written as `10.0` or `"10"` is made plain.
fn check(schema: &Value, value: &mut Value) -> Result<(), String> {
    let require = |holds: bool, wanted: &str| if holds { Ok(()) } else { Err(wanted.to_owned()) };
    let longest_list = || schema["maxItems"].as_u64().unwrap_or(LONGEST_LIST);
    match (schema["type"].as_str().unwrap_or_default(), &mut *value) {
        ("string", Value::String(text)) => match (schema["enum"].as_array(), schema["maxLength"].as_u64()) {
            (Some(choices), _) => {
                let choice =
                    choices.iter().filter_map(Value::as_str).find(|choice| choice.eq_ignore_ascii_case(text.trim()));
                choice.map(|choice| *text = choice.into()).ok_or_else(|| format!("one of {}", schema["enum"]))
            }
            (_, Some(most)) => require(text.chars().count() as u64 <= most, &format!("at most {most} characters")),
            _ => require(text.len() <= LONGEST_STRING, &format!("at most {LONGEST_STRING} bytes")),
        },
        ("string", Value::Number(number)) => {
            *value = number.to_string().into();
            Ok(())
        }
        ("string", _) => Err("a string".into()),
        ("integer", _) => check_number(schema, value, true),
        ("number", _) => check_number(schema, value, false),
        ("boolean", other) => require(other.is_boolean(), "true or false"),
        ("object", Value::Object(fields)) if let Some(known) = schema["properties"].as_object() => {
            fields.retain(|_, value| !value.is_null());
            let missing = schema["required"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .find(|name| !fields.contains_key(*name));
            missing.map_or(Ok(()), |name| Err(format!("an object with `{name}`")))?;
            fields.iter_mut().try_for_each(|(name, value)| match known.get(name) {
                Some(schema) => check(schema, value).map_err(|wanted| format!("an object whose `{name}` is {wanted}")),
                None => Err(format!(
                    "an object without {}: it takes {}",
                    text::quote(name),
                    Vec::from_iter(known.keys().cloned()).join(", ")
                )),
            })
        }
        ("object", other) => require(other.is_object(), "an object"),
        ("array", Value::Array(items)) if items.len() as u64 <= longest_list() => {
            items.iter_mut().zip(1..).try_for_each(|(item, number)| {
                check(&schema["items"], item).map_err(|wanted| format!("a list whose item {number} is {wanted}"))
            })
        }
        ("array", _) => Err(format!("a list of at most {} items", longest_list())),
        _ => Ok(()),
    }
}

fn check_number(schema: &Value, value: &mut Value, whole: bool) -> Result<(), String> {
    let (min, max) = (schema["minimum"].as_f64(), schema["maximum"].as_f64());
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number: &f64| {
        number.is_finite()
            && (!whole || number.fract() == 0.0)
            && min.is_none_or(|min| *number >= min)
            && max.is_none_or(|max| *number <= max)
    });
    let Some(number) = number else {
        let kind = if whole { "a whole number" } else { "a number" };
        let from = min.map(|min| format!(" from {min}")).unwrap_or_default();
        let to = max.map(|max| format!(" up to {max}")).unwrap_or_default();
        return Err(format!("{kind}{from}{to}"));
    };
    *value = if whole { (number as i64).into() } else { number.into() };
    Ok(())
}
