//! `gamewarden policy`. It works on the file itself, and needs no hub.

use clap::{Arg, ArgMatches, Command};
use gamewarden_engine::policy::{Edit, Explanation, PolicyFile};
use gamewarden_op::{Dimension, Error, Result, text};
use serde_json::{Map, Value, json};

use super::{
    grammar::group,
    options::Options,
    output::{self, Output},
};
use crate::{CATALOGUE, profile::FrontEnd};

const EXAMPLES: &str = "\
Examples:
  gamewarden policy set foundry.write ask
  gamewarden policy set update_actor_attributes allow actors=Goblin,Ogre calls_per_minute=10
  gamewarden policy set update_actor_attributes 'actors=[\"Verrax, the Cinder Dragon\"]'
  gamewarden policy set update_actor_attributes default actors=     # removes the mode and the list
  gamewarden policy set providers.hello.game_ui allow
  gamewarden policy set actions on";

pub fn command() -> Command {
    let set =
        Command::new("set")
            .about("Change a rule or a switch, and keep the file's comments")
            .arg(Arg::new("name").value_name("NAME").required(true).help("A capability, a tool or a switch"))
            .arg(Arg::new("settings").value_name("SETTING").required(true).num_args(1..).help(
                "allow, ask, deny or default; KEY=VALUE for a limit, and KEY= to remove it; on or off for a switch",
            ))
            .after_help(EXAMPLES);
    let explain = Command::new("explain")
        .about("Say what becomes of a call to a tool, and why")
        .arg(Arg::new("tool").value_name("TOOL").required(true));
    group("policy", "What may run, what asks first, and within which limits")
        .subcommand(Command::new("show").about("Show the rules, and each tool's mode"))
        .subcommands([set, explain])
}

pub fn run(options: &Options<'_>, output: Output, word: &str, flags: &ArgMatches) -> Result<()> {
    options.home.create()?;
    let file = PolicyFile::new(options.home.path(), &CATALOGUE);
    let scope = options.profile(FrontEnd::Terminal).scope;
    let argument = |name| flags.get_one::<String>(name).expect("it is required").trim().to_lowercase();
    if word == "explain" {
        let mut explanation = json!(file.current().explain(&CATALOGUE, &scope, &argument("tool"))?);
        if !output.json {
            explanation
                .as_object_mut()
                .iter_mut()
                .for_each(|fields| fields.retain(|key, _| key != "title" && key != "toolset"));
        }
        return output.value(&explanation);
    }
    let mut named = (word == "set").then(|| argument("name"));
    let provided = named.as_ref().and_then(|name| CATALOGUE.tool(&file.current(), name).ok());
    named = provided.as_ref().map(|tool| tool.spec().rule_name().into()).or(named);
    if let Some(name) = &named {
        file.edit(&edit(name, flags.get_many::<String>("settings").into_iter().flatten())?)?;
    }
    let overview = file.current().overview(&CATALOGUE, &scope);
    overview.fault.map_or(Ok(()), Err)?;
    let rules = overview
        .rules
        .iter()
        .chain(&overview.provider_rules)
        .filter(|rule| named.as_ref().map_or(!rule.settings.is_empty(), |name| *name == rule.name));
    let rules: Vec<Map<_, _>> = rules
        .map(|rule| [("name".into(), rule.name.clone().into())].into_iter().chain(rule.settings.clone()).collect())
        .collect();
    let is_covered = |tool: &str, capability: &str| {
        named.as_ref().is_none_or(|name| {
            provided.as_ref().is_some_and(|it| it.name() == tool)
                || format!("{capability}.").starts_with(&format!("{name}."))
        })
    };
    let tools = overview.tools.iter().filter(|it| is_covered(&it.tool, &it.capability));
    let row = |it: &Explanation| {
        let mut row = json!({"name": it.tool, "capability": it.capability, "mode": it.mode});
        it.except.iter().for_each(|except| row["except"] = json!(except));
        row
    };
    let tools: Vec<_> = tools.map(row).collect();
    match &named {
        Some(name) if Edit::is_switch(name) => output.value(&json!({"switches": overview.switches})),
        Some(_) if rules.is_empty() && !output.json => output::print("Saved. It has no rule of its own."),
        Some(_) => output.value(&json!({"rules": rules, "tools": tools})),
        None => {
            output.value(&json!({"file": file.path(), "switches": overview.switches, "rules": rules, "tools": tools}))
        }
    }
}

fn edit<'a>(name: &str, words: impl Iterator<Item = &'a String>) -> Result<Edit> {
    let words: Vec<&str> = words.map(|word| word.trim()).collect();
    if Edit::is_switch(name) {
        return match words.join(" ").to_lowercase().as_str() {
            word @ ("on" | "true" | "off" | "false") => {
                Ok(Edit::Switch { name: name.into(), on: matches!(word, "on" | "true") })
            }
            _ => Err(Error::invalid(format!("{name} is a switch.")).hint("Set it on or off.")),
        };
    }
    let mut settings = Map::new();
    for word in words {
        let (key, value) = word.split_once('=').unwrap_or(("mode", word));
        let key = key.trim().to_lowercase().replace('-', "_");
        if settings.insert(key.clone(), value_of(&key, value.trim())?).is_some() {
            return Err(Error::invalid(format!("{} is given twice.", text::quote(&key)))
                .hint("Give one mode, and each limit as KEY=VALUE. Quote a value that has spaces."));
        }
    }
    Ok(Edit::Rule { name: name.into(), settings })
}

fn value_of(key: &str, text: &str) -> Result<Value> {
    let scalar =
        |text: &str| text.parse::<i64>().ok().filter(|it| it.to_string() == text).map_or(text.into(), Value::from);
    match (Dimension::ALL.iter().any(|(_, name)| *name == key), text) {
        (_, "") => Ok(Value::Null),
        (true, list) if list.starts_with('[') => serde_json::from_str(list).map_err(|error| {
            Error::invalid(format!("The list for {key} is not JSON: {error}."))
                .hint("Write it like '[\"One\", \"Two\"]'.")
        }),
        (true, list) => Ok(list.split(',').map(str::trim).filter(|it| !it.is_empty()).map(scalar).collect()),
        (false, word) if word.eq_ignore_ascii_case("default") => Ok(Value::Null),
        (false, word) => Ok(scalar(&word.to_lowercase())),
    }
}
