//! Schemas in the form that every MCP client accepts: inlined, with no null types and no bare `true`.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::Arguments;

pub fn input<T: JsonSchema>() -> Arguments {
    let mut schema = generate::<T>(SchemaSettings::draft2020_12().for_deserialize(), true);
    schema.entry("properties").or_insert_with(|| json!({}));
    schema.insert("additionalProperties".into(), false.into());
    schema
}

/// Field descriptions are left out: answers explain themselves, and every listing pays for these bytes.
pub fn output<T: JsonSchema>() -> Arguments {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize(), false)
}

fn generate<T: JsonSchema>(settings: SchemaSettings, described: bool) -> Arguments {
    let settings = settings.with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    normalise(&mut schema, described);
    let Value::Object(mut schema) = schema else { unreachable!("normalised schemas are objects") };
    schema.shift_remove("description");
    schema
}

fn normalise(schema: &mut Value, described: bool) {
    if !schema.is_object() {
        *schema = json!({});
    }
    let Value::Object(fields) = schema else { return };
    fields.retain(|key, value| match key.as_str() {
        "title" | "format" => false,
        "description" | "minimum" | "maximum" => described,
        "default" => !value.is_null(),
        _ => true,
    });
    if let Some(Value::String(description)) = fields.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // An optional value is left out, never null.
    for key in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(choices)) = fields.get_mut(key) {
            choices.retain(|choice| !(choice.is_null() || choice == "null" || choice["type"] == "null"));
        }
    }
    if let Some(Value::Array(types)) = fields.get("type")
        && let [only] = types.as_slice()
    {
        fields.insert("type".into(), only.clone());
    }
    for (key, value) in fields.iter_mut() {
        match (key.as_str(), value) {
            ("properties", Value::Object(inner)) => inner.values_mut().for_each(|each| normalise(each, described)),
            ("anyOf" | "oneOf", Value::Array(inner)) => inner.iter_mut().for_each(|each| normalise(each, described)),
            ("items" | "additionalProperties", inner) if *inner != false => normalise(inner, described),
            _ => {}
        }
    }
    if let Some(Value::Array(choices)) = fields.get("anyOf")
        && let [Value::Object(only)] = choices.as_slice()
    {
        let only = only.clone();
        fields.shift_remove("anyOf");
        fields.extend(only);
    }
}
