//! An operation's command and its arguments, both derived from its input schema.

use std::collections::BTreeSet;

use clap::{Arg, ArgAction, ArgMatches, Command};
use gamewarden_op::{Arguments, Definition, text::kebab};
use serde_json::Value;

/// The global flag of this name says the same.
const INSTANCE: &str = "instance";

/// The commands of operations that have their first `depth` words in common.
pub fn commands(definitions: &[&Definition], depth: usize) -> Vec<Command> {
    let word = |definition: &Definition, depth| definition.spec.command.split(' ').nth(depth);
    let mut made = Vec::<Command>::new();
    for (definition, name) in definitions.iter().filter_map(|it| Some((*it, word(it, depth)?))) {
        if word(definition, depth + 1).is_none() {
            made.push(command(definition, name));
        } else if made.iter().all(|it| it.get_name() != name) {
            let members: Vec<_> = definitions.iter().copied().filter(|it| word(it, depth) == Some(name)).collect();
            let rests: Vec<_> = members.iter().filter_map(|it| it.spec.command.splitn(depth + 2, ' ').last()).collect();
            let group =
                Command::new(name).about(rests.join(", ")).subcommand_required(true).arg_required_else_help(true);
            made.push(group.subcommands(commands(&members, depth + 1)));
        }
    }
    made
}

fn parameters(definition: &Definition) -> impl Iterator<Item = (&String, &Value)> {
    definition.parameters().filter(|(name, _)| *name != INSTANCE)
}

fn command(definition: &Definition, word: &'static str) -> Command {
    let spec = definition.spec;
    let flags = parameters(definition).map(|(name, schema)| {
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
            Some("array") => {
                arg.long(kebab(name)).action(ArgAction::Append).value_delimiter(',').allow_negative_numbers(true)
            }
            Some("object") => arg.long(kebab(name)).action(ArgAction::Append).value_name("JSON|KEY=VALUE"),
            _ => arg.long(kebab(name)).allow_negative_numbers(true),
        }
    });
    let own_names = BTreeSet::from([spec.name.to_owned(), spec.name.replace('_', "-")]);
    Command::new(word)
        .about(spec.title)
        .long_about(format!("{}\n\nAs a tool: {}", spec.description, spec.name))
        .aliases(own_names.into_iter().filter(|alias| alias != word && spec.command == word))
        .args(flags)
        .mut_args(|arg| match spec.positional.filter(|name| arg.get_id() == name && arg.is_required_set()) {
            Some(name) => arg.required(false).required_unless_present(flag_id(name)),
            None => arg,
        })
        // Scripts name every parameter.
        .args(spec.positional.map(|name| {
            Arg::new(flag_id(name)).long(kebab(name)).hide(true).conflicts_with(name).allow_negative_numbers(true)
        }))
}

fn flag_id(positional: &str) -> String {
    format!("--{positional}")
}

/// Values stay as typed where they do not fit, so that the pipeline's validation words the error.
pub fn collect(definition: &Definition, matches: &ArgMatches) -> Arguments {
    let flag_of = |name: &String| (definition.spec.positional == Some(name)).then(|| flag_id(name));
    let value = |(name, schema): (&String, &Value), id: &str| {
        let words: Vec<&str> = matches.get_many::<String>(id)?.map(String::as_str).collect();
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
    let flagged = |(name, schema)| value((name, schema), &flag_of(name)?);
    parameters(definition).filter_map(|it| value(it, it.0).or_else(|| flagged(it))).collect()
}

fn holds_objects(schema: &Value) -> bool {
    schema["items"]["type"] == "object"
}

fn as_typed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or(text.into())
}
