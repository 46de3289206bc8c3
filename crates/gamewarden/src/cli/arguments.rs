//! An operation's command and its arguments, both derived from its input schema.

use std::collections::BTreeSet;

use clap::{Arg, ArgAction, ArgMatches, Command};
use gamewarden_op::{Arguments, Definition, text::kebab};
use serde_json::Value;

pub fn command(definition: &Definition) -> Command {
    let spec = definition.spec;
    let flags = definition.parameters().map(|(name, schema)| {
        let mut help = schema["description"].as_str().unwrap_or_default().trim_end_matches('.').to_owned();
        if let Some(choices) = schema["enum"].as_array().or(schema["items"]["enum"].as_array()) {
            help += &format!(": {}", choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
        }
        if let Some(default) = schema.get("default") {
            help += &format!(" [default: {default}]");
        }
        let placeholder = kebab(name).trim_end_matches("-id").to_uppercase();
        let arg = Arg::new(name.clone()).value_name(placeholder).help(help).required(definition.requires(name));
        match schema["type"].as_str() {
            // So that a name of several words needs no quotes.
            _ if spec.positional == Some(name) => arg.num_args(1..).allow_negative_numbers(true),
            Some("boolean") => arg.long(kebab(name)).num_args(0..=1).default_missing_value("true").value_name("BOOL"),
            Some("array") if holds_objects(schema) => {
                arg.long(kebab(name)).action(ArgAction::Append).value_name("JSON")
            }
            Some("array") => arg.long(kebab(name)).action(ArgAction::Append).value_delimiter(','),
            Some("object") => arg.long(kebab(name)).action(ArgAction::Append).value_name("JSON|KEY=VALUE"),
            _ => arg.long(kebab(name)).allow_negative_numbers(true),
        }
    });
    Command::new(spec.command)
        .about(spec.title)
        .long_about(format!("{}\n\nAs a tool: {}", spec.description, spec.name))
        .aliases(
            BTreeSet::from([spec.name.to_owned(), spec.name.replace('_', "-")])
                .into_iter()
                .filter(|alias| alias != spec.command),
        )
        .args(flags)
}

/// Values stay as typed where they do not fit, so that the pipeline's validation words the error.
pub fn collect(definition: &Definition, matches: &ArgMatches) -> Arguments {
    let value = |(name, schema): (&String, &Value)| {
        let words: Vec<&str> = matches.get_many::<String>(name)?.map(String::as_str).collect();
        let value = match (schema["type"].as_str(), words.join(" ")) {
            (Some("array"), _) if holds_objects(schema) => words
                .iter()
                .map(|word| as_typed(word))
                .flat_map(|it| it.as_array().cloned().unwrap_or(vec![it]))
                .collect(),
            (Some("array"), text) if definition.spec.positional == Some(name) => {
                text.split(',').map(str::trim).collect()
            }
            (Some("array"), _) => words.into(),
            (Some("string"), text) => text.into(),
            (Some("object"), text) if !text.trim_start().starts_with('{') => {
                let pairs =
                    words.iter().map(|word| word.split_once('=').map(|(key, value)| (key.trim(), as_typed(value))));
                pairs.collect::<Option<Value>>().unwrap_or(text.into())
            }
            (_, text) => as_typed(&text),
        };
        Some((name.clone(), value))
    };
    definition.parameters().filter_map(value).collect()
}

fn holds_objects(schema: &Value) -> bool {
    schema["items"]["type"] == "object"
}

fn as_typed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or(text.into())
}
