//! Changes one rule or switch in the text of `policy.toml`, and leaves the rest as it was typed.

use gamewarden_op::{Error, Result, text};
use serde::Deserialize;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{Policy, SWITCHES, clean, parse, providers};
use crate::Catalogue;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Edit {
    /// A tool's or capability's keys. Null removes one.
    Rule {
        name: String,
        settings: Map<String, Value>,
    },
    Switch {
        name: String,
        on: bool,
    },
    /// The whole file, unless it is no longer `base`.
    Text {
        base: String,
        text: String,
    },
}

impl Edit {
    pub fn is_switch(name: &str) -> bool {
        SWITCHES.iter().any(|(known, _)| *known == clean(name))
    }

    pub(super) fn apply(&self, policy: &Policy, catalogue: &'static Catalogue) -> Result<String> {
        let before = policy.text.as_str();
        let (path, settings) = match self {
            Self::Text { base, text } if base == before => return Ok(text.clone()),
            Self::Text { .. } => {
                return Err(Error::failed("policy.toml has changed since you began to edit it.")
                    .hint("Copy your text, load the file again, and repeat your change."));
            }
            Self::Switch { name, on } => {
                let switch = SWITCHES.iter().find(|(known, _)| *known == clean(name));
                let (name, section) = switch.ok_or_else(|| unknown(name, catalogue))?;
                (vec![section.to_string()], Map::from_iter([(name.to_string(), Value::Bool(*on))]))
            }
            Self::Rule { name, settings } => match clean(name) {
                name if let Ok(tool) = catalogue.tool(policy, &name) => {
                    (vec!["tool".into(), tool.spec().rule_name().into()], settings.clone())
                }
                name if policy.reaches_provider(&name) || policy.provider_rules().any(|(own, _)| own == name) => {
                    let section = if providers::subject("tool", &name).is_some() { "tool" } else { "capability" };
                    (vec![section.into(), name], settings.clone())
                }
                name if catalogue.capabilities().contains(name.as_str()) => {
                    (vec!["capability".into(), name], settings.clone())
                }
                name => return Err(unknown(&name, catalogue)),
            },
        };
        let mut document: DocumentMut = before.parse().map_err(|error| Error::failed(format!("{error}")))?;
        let path = spelling(document.as_table(), &path).unwrap_or_else(|| {
            let section = spelling(document.as_table(), &path[..1]).unwrap_or_else(|| path[..1].to_vec());
            [&section, &path[1..]].concat()
        });
        let ending = document.trailing().as_str().unwrap_or_default().to_owned();
        let (table, is_new) = open(document.as_table_mut(), &path, &ending, before)?;
        let mut orphans = String::new();
        for (key, value) in &settings {
            orphans += &put(table, &clean(key), value)?;
        }
        document.set_trailing(if is_new { orphans } else { orphans + &ending });
        let after = document.to_string().replace("\r\n", "\n");
        Ok(if before.contains("\r\n") { after.replace('\n', "\r\n") } else { after })
    }
}

fn unknown(name: &str, catalogue: &Catalogue) -> Error {
    let tools = catalogue.definitions().map(|(_, definition)| definition.spec.name);
    let names: Vec<_> = SWITCHES.iter().map(|(name, _)| *name).chain(catalogue.capabilities()).chain(tools).collect();
    Error::invalid(format!("No tool, capability or switch is named {}.", text::quote(name)))
        .hint(parse::choose(name, names.into_iter()))
}

/// The keys by which the file already reaches a table: in any letter case, and a capability quoted or not.
fn spelling(table: &dyn TableLike, path: &[String]) -> Option<Vec<String>> {
    let Some((wanted, below)) = path.split_first() else { return Some(Vec::new()) };
    let mut found = table
        .iter()
        .filter_map(|(key, item)| {
            let rest = match wanted.strip_prefix(&clean(key))? {
                "" => below.to_vec(),
                rest => vec![rest.strip_prefix('.')?.to_owned()],
            };
            let has_settings = item.as_table_like()?.iter().any(|(_, inner)| !inner.is_table_like());
            Some((
                rest.is_empty() && !has_settings,
                [vec![key.to_owned()], spelling(item.as_table_like()?, &rest)?].concat(),
            ))
        })
        .collect::<Vec<_>>();
    found.sort_by_key(|(is_bare, _)| *is_bare);
    found.into_iter().next().map(|(_, keys)| keys)
}

/// The table at `path`. One that is new goes last, after the comments that `ending` the file has.
fn open<'t>(root: &'t mut Table, path: &[String], ending: &str, before: &str) -> Result<(&'t mut dyn TableLike, bool)> {
    let mut table: &mut dyn TableLike = root;
    let mut is_new = false;
    for (at, key) in path.iter().enumerate() {
        let item = table.entry(key).or_insert_with(|| {
            let mut made = Table::new();
            made.set_implicit(at + 1 < path.len());
            if at + 1 == path.len() {
                let gap = if before.trim().is_empty() || ending.ends_with("\n\n") { "" } else { "\n" };
                let end_of_line = if ending.is_empty() || ending.ends_with('\n') { "" } else { "\n" };
                made.decor_mut().set_prefix(format!("{ending}{end_of_line}{gap}"));
                made.set_position(Some(isize::MAX));
                is_new = true;
            }
            Item::Table(made)
        });
        table =
            item.as_table_like_mut().ok_or_else(|| Error::failed(format!("{key} is not a table in policy.toml.")))?;
    }
    Ok((table, is_new))
}

/// Sets or removes a key. A value keeps the comment beside it. A removed one's comments move to the next
/// key, or are returned if there is none.
fn put(table: &mut dyn TableLike, key: &str, value: &Value) -> Result<String> {
    let keys: Vec<String> = table.iter().filter(|(_, it)| it.is_value()).map(|(key, _)| key.to_owned()).collect();
    let at = keys.iter().position(|known| clean(known) == key);
    let spelt = at.map_or(key, |at| &keys[at]);
    let decor = table.get(spelt).and_then(Item::as_value).map(|old| old.decor().clone()).unwrap_or_default();
    if !value.is_null() {
        let mut value =
            to_toml(value).ok_or_else(|| Error::invalid(format!("{} cannot hold that value.", text::quote(key))))?;
        *value.decor_mut() = decor;
        *table.entry(spelt).or_insert(Item::None) = Item::Value(value);
        return Ok(String::new());
    }
    let above = |table: &dyn TableLike, key: &str| {
        table.key(key).and_then(|key| key.leaf_decor().prefix()?.as_str()).unwrap_or_default().to_owned()
    };
    let beside = decor.suffix().and_then(|it| it.as_str()).unwrap_or_default().trim();
    let comments = above(table, spelt).trim_end_matches([' ', '\t']).to_owned()
        + beside
        + if beside.is_empty() { "" } else { "\n" };
    table.remove(spelt);
    let Some(next) = at.and_then(|at| keys.get(at + 1)) else { return Ok(comments) };
    let prefix = comments + &above(table, next);
    table.key_mut(next).iter_mut().for_each(|key| key.leaf_decor_mut().set_prefix(&prefix));
    Ok(String::new())
}

fn to_toml(value: &Value) -> Option<toml_edit::Value> {
    match value {
        Value::Bool(flag) => Some((*flag).into()),
        Value::Number(number) => number.as_i64().map(Into::into),
        Value::String(text) => Some(text.as_str().into()),
        Value::Array(items) => items.iter().map(to_toml).collect::<Option<toml_edit::Array>>().map(Into::into),
        _ => None,
    }
}
