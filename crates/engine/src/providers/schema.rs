//! A provider's input schema, in a form that every MCP client takes and whose checking cannot take long.

use gamewarden_op::{Arguments, Budget, Error, Result, text};
use jsonschema::{PatternOptions, Validator};
use serde_json::{Value, json};

const LARGEST: usize = 8 << 10;
const DEEPEST: usize = 16;
const LARGEST_PATTERN: usize = 256 << 10;

/// With these, checking can take time that is exponential in the schema's size.
const REFUSED: [&str; 5] = ["$dynamicRef", "$recursiveRef", "$anchor", "unevaluatedProperties", "unevaluatedItems"];
/// Model APIs refuse the whole list of tools if one has these at its top.
const REFUSED_AT_TOP: [&str; 5] = ["oneOf", "anyOf", "allOf", "not", "enum"];
const DROPPED: [&str; 5] = ["$schema", "$id", "$defs", "definitions", "$comment"];

/// Inlines references, and spells out what some clients cannot read.
pub fn normalise(given: &Value) -> Result<Value> {
    if given.is_null() {
        return Ok(json!({"type": "object", "properties": {}, "additionalProperties": false}));
    }
    let mut fields = Inliner { root: given, budget: Budget::new(LARGEST) }.schema(given, 0)?;
    if fields.get("type").is_none_or(|it| it != "object") {
        return Err(Error::invalid(r#"`inputSchema` must have "type": "object"."#));
    }
    if let Some(key) = REFUSED_AT_TOP.iter().find(|key| fields.contains_key(**key)) {
        return Err(Error::invalid(format!("`inputSchema` has {key} at its top, which model APIs refuse."))
            .hint("Use it inside a property, or offer several tools."));
    }
    let is_plain = |name: &str| {
        (1..=64).contains(&name.len()) && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it))
    };
    let parameters = fields.entry("properties").or_insert_with(|| json!({})).as_object();
    if let Some(name) = parameters.into_iter().flat_map(Arguments::keys).find(|name| !is_plain(name)) {
        return Err(Error::invalid(format!("The parameter {} has a name that model APIs refuse.", text::quote(name)))
            .hint("Use up to 64 ASCII letters, digits, _, - and dots."));
    }
    let schema = Value::Object(fields);
    compile(&schema).map(|_| schema)
}

pub fn compile(schema: &Value) -> Result<Validator> {
    let patterns = PatternOptions::regex().size_limit(LARGEST_PATTERN).dfa_size_limit(LARGEST_PATTERN);
    jsonschema::draft202012::options().offline().with_pattern_options(patterns).build(schema).map_err(|error| {
        Error::invalid(format!(
            "`inputSchema` is wrong at #{}: {}.",
            error.instance_path(),
            text::clip(&error.to_string(), 300)
        ))
        .hint("Write JSON Schema 2020-12. A pattern cannot look around or refer back.")
    })
}

struct Inliner<'a> {
    root: &'a Value,
    budget: Budget,
}

impl Inliner<'_> {
    fn schema(&mut self, given: &Value, depth: usize) -> Result<Arguments> {
        self.spend(&"")?;
        if depth > DEEPEST {
            return Err(Error::invalid(format!("`inputSchema` refers to itself, or is over {DEEPEST} levels deep.")));
        }
        let given = match given {
            Value::Object(fields) => fields,
            Value::Bool(true) => return Ok(Arguments::new()),
            Value::Bool(false) => return Ok(Arguments::from_iter([("not".into(), json!({}))])),
            other => {
                return Err(Error::invalid(format!(
                    "`inputSchema` has {} where a schema belongs.",
                    text::clip(&other.to_string(), 60)
                )));
            }
        };
        let mut fields = Arguments::new();
        for (key, value) in given.iter().filter(|(key, _)| *key != "$ref" && !DROPPED.contains(&key.as_str())) {
            self.spend(key)?;
            fields.insert(key.clone(), self.keyword(key, value, depth + 1)?);
        }
        let Some(reference) = given.get("$ref") else { return Ok(fields) };
        let target = reference.as_str().and_then(|it| self.root.pointer(it.strip_prefix('#')?)).ok_or_else(|| {
            Error::invalid(format!(
                "The $ref {} leads nowhere in `inputSchema`.",
                text::clip(&reference.to_string(), 80)
            ))
            .hint("Refer within the schema, like #/$defs/Name.")
        })?;
        let mut target = self.schema(target, depth + 1)?;
        // Merging constraints could change what either side means.
        if fields.keys().all(|key| matches!(key.as_str(), "title" | "description" | "default" | "examples")) {
            target.extend(fields);
            return Ok(target);
        }
        Ok(Arguments::from_iter([("allOf".into(), json!([target, fields]))]))
    }

    fn keyword(&mut self, key: &str, value: &Value, depth: usize) -> Result<Value> {
        match (key, value) {
            _ if REFUSED.contains(&key) => Err(Error::invalid(format!("`inputSchema` cannot use {key}."))),
            ("properties" | "patternProperties" | "dependentSchemas" | "dependencies", Value::Object(inner)) => inner
                .iter()
                .map(|(name, each)| {
                    self.spend(name)?;
                    let is_list_of_names = key == "dependencies" && each.is_array();
                    Ok((name, self.keyword(if is_list_of_names { "required" } else { "items" }, each, depth)?))
                })
                .collect(),
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(inner)) => {
                inner.iter().map(|each| self.schema(each, depth).map(Value::Object)).collect()
            }
            ("items", Value::Array(_)) => Err(Error::invalid("`inputSchema` has a list as `items`.")
                .hint("In JSON Schema 2020-12, that is prefixItems.")),
            ("additionalProperties", Value::Bool(_)) => Ok(value.clone()),
            (
                "items"
                | "additionalProperties"
                | "contains"
                | "propertyNames"
                | "not"
                | "if"
                | "then"
                | "else"
                | "contentSchema",
                _,
            ) => self.schema(value, depth).map(Value::Object),
            _ => self.spend(value).map(|()| value.clone()),
        }
    }

    fn spend(&mut self, part: &impl serde::Serialize) -> Result<()> {
        let too_large =
            || Error::invalid(format!("`inputSchema` is over {} KiB with its references inlined.", LARGEST >> 10));
        self.budget.spend(part).then_some(()).ok_or_else(too_large)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn references_are_inlined_and_a_property_may_be_named_like_a_keyword() {
        let given = json!({"type": "object", "$defs": {"n": {"type": "integer"}},
            "properties": {"definitions": {"$ref": "#/$defs/n", "description": "d"}, "any": true}});
        let properties = json!({"definitions": {"type": "integer", "description": "d"}, "any": {}});
        assert_eq!(normalise(&given).unwrap(), json!({"type": "object", "properties": properties}));
    }

    #[test]
    fn what_would_hang_the_hub_or_break_a_client_is_refused() {
        let doubling: Arguments = (0..7)
            .map(|n| (n.to_string(), json!({"anyOf": vec![json!({"$ref": format!("#/$defs/{}", n + 1)}); 30]})))
            .chain([("7".into(), json!(true))])
            .collect();
        let with = |property: Value| json!({"type": "object", "$defs": doubling, "properties": {"a": property}});
        for (schema, cause) in [
            (with(json!({"$ref": "#/$defs/1"})), "8 KiB"),
            (with(json!({"$ref": "#"})), "itself"),
            (with(json!({"$ref": "other.json"})), "leads nowhere"),
            (with(json!({"pattern": "(?=a)"})), "is wrong"),
            (with(json!({"type": "text"})), "#/properties/a/type"),
            (json!({"type": "object", "anyOf": [{}]}), "at its top"),
            (json!({"type": "object", "properties": {"a b": {}}}), "model APIs"),
            (json!({"type": "string"}), "must have"),
        ] {
            let error = normalise(&schema).unwrap_err();
            assert!(error.message.contains(cause), "{error}");
        }
    }

    fn schemas() -> impl Strategy<Value = Value> {
        let leaves = [
            json!(true),
            json!(false),
            json!({"type": "integer"}),
            json!({"minimum": 2}),
            json!({"$ref": "#/$defs/d"}),
        ];
        prop::sample::select(leaves.to_vec()).prop_recursive(3, 12, 2, |inner| {
            (0..5, inner.clone(), inner).prop_map(|(shape, a, b)| match shape {
                0 => json!({"anyOf": [a, b]}),
                1 => json!({"not": a}),
                2 => json!({"properties": {"k": a}, "additionalProperties": b}),
                3 => json!({"$ref": "#/$defs/d", "items": a}),
                _ => json!({"if": a, "then": b}),
            })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn normalising_keeps_what_a_schema_accepts(inner in schemas()) {
            let given = json!({"type": "object", "$defs": {"d": {"maximum": 2, "maxItems": 1}}, "properties": {"a": inner}});
            let plain = normalise(&given).unwrap();
            prop_assert_eq!(&normalise(&plain).unwrap(), &plain);
            let (before, after) = (compile(&given).unwrap(), compile(&plain).unwrap());
            for value in [json!(1), json!(3), json!("x"), json!([1]), json!([3, 1]), json!({"k": 3}), json!({"z": 1})] {
                prop_assert_eq!(before.is_valid(&json!({"a": value})), after.is_valid(&json!({"a": value})));
            }
        }
    }
}
