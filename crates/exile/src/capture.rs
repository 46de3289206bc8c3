//! What the companion plugin, or ExileApiPluginDev's bridge, has written.

use std::sync::Arc;

use gamewarden_op::{Budget, Code, Error, Result, Window, text};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{
    Bench,
    disk::{self, Stamp},
    install::Install,
};

/// How far a deeper page may pass its size.
const SLACK: usize = 500;

/// The newest file of this name. The companion notes in `paths.json` where it was told to write.
pub fn locate(install: &Install, name: &str) -> Option<Stamp> {
    let (own, older) = (install.root.join("gamewarden"), install.plugins("Source").join("ExileApiPluginDev"));
    let chosen = disk::read_json(&own.join("paths.json")).ok().and_then(|it| install.local(it[name].as_str()?));
    let usual = [own, older].into_iter().filter_map(|folder| disk::within(&folder, &folder.join(name)));
    usual.chain(chosen).filter_map(|it| Stamp::of(&it)).max_by_key(|it| it.modified)
}

pub struct Capture {
    stamp: Stamp,
    whole: Arc<Value>,
}

#[derive(Serialize, JsonSchema)]
pub struct Origin {
    snapshot_file: String,
    modified_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    captured_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Part {
    #[serde(flatten)]
    origin: Origin,
    content: Value,
    truncated: bool,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

impl Capture {
    pub fn open(bench: &Bench) -> Result<Self> {
        let stamp = locate(&bench.install()?, "game-snapshot.json").ok_or_else(|| {
            Error::new(Code::NotFound, "No game snapshot has been captured.")
                .hint("Press Capture snapshot in the companion's menu. install_companion installs it.")
        })?;
        let whole = bench.caches.capture.get(vec![stamp.clone()], || disk::read_json(stamp.path.as_ref()))?;
        if !whole["shortcuts"].is_object() {
            return Err(disk::unreadable(stamp.path.as_ref(), "it has no \"shortcuts\"").hint("Capture it again."));
        }
        Ok(Self { stamp, whole })
    }

    pub fn sections(&self) -> &Value {
        &self.whole["shortcuts"]
    }

    pub fn origin(&self) -> Origin {
        let field = |name: &str| self.whole[name].as_str().map(|it| text::clip(it, 80).into());
        Origin {
            snapshot_file: self.stamp.path.clone(),
            modified_at: self.stamp.modified_at(),
            captured_at: field("capturedAtUtc"),
            profile: field("profile"),
        }
    }

    /// With no path, the whole file.
    pub fn part(&self, path: &str, most: usize, cursor: Option<&str>) -> Result<Part> {
        let path = dotted(path.trim());
        let value = match (descend(self.sections(), &path), descend(&self.whole, &path)) {
            (_, Ok(value)) if path.is_empty() => value,
            (Ok(value), _) | (_, Ok(value)) => value,
            (Err((rest, nearest)), _) => {
                let names: Vec<_> = nearest.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
                let hint = match nearest {
                    Value::Array(items) => format!("That is a list of {}, counted from 0.", items.len()),
                    Value::Object(_) => format!("There it has: {}.", text::clip(&names.join(", "), 1500)),
                    _ => "That is a plain value.".into(),
                };
                let message = format!("The snapshot has no {} in {}.", text::quote(rest), text::quote(&path));
                return Err(Error::new(Code::NotFound, message).hint(hint));
            }
        };
        let (content, truncated, next_cursor) = fit(value, most.min(Budget::TOOL / 2), Window::from_cursor(cursor)?);
        Ok(Part { origin: self.origin(), content, truncated, next_cursor })
    }
}

fn dotted(path: &str) -> String {
    path.replace('[', ".").replace(']', "")
}

/// Keys may have dots, so the longest is tried first. It fails with what was left at the furthest point.
fn descend<'v, 'p>(value: &'v Value, path: &'p str) -> Result<&'v Value, (&'p str, &'v Value)> {
    if path.is_empty() {
        return Ok(value);
    }
    let after = |key: &str| {
        let key = dotted(key);
        let (head, rest) = path.split_at_checked(key.len())?;
        rest.strip_prefix('.')
            .or(rest.is_empty().then_some(""))
            .filter(|_| head.eq_ignore_ascii_case(&key))
            .map(|rest| (rest, head != key))
    };
    let (first, others) = path.split_once('.').unwrap_or((path, ""));
    let mut ways: Vec<_> = match value {
        Value::Object(fields) => fields.iter().filter_map(|(key, inner)| Some((after(key)?, inner))).collect(),
        Value::Array(items) => {
            Vec::from_iter(first.parse().ok().and_then(|at: usize| Some(((others, false), items.get(at)?))))
        }
        _ => Vec::new(),
    };
    ways.sort_by_key(|((rest, has_other_case), _)| (rest.len(), *has_other_case));
    let mut furthest = (path, value);
    for ((rest, _), inner) in ways {
        match descend(inner, rest) {
            Err(miss) if miss.0.len() < furthest.0.len() => furthest = miss,
            Err(_) => {}
            found => return found,
        }
    }
    Err(furthest)
}

/// As many levels as fit. If not even the first does, a page of it.
fn fit(value: &Value, bytes: usize, window: Window) -> (Value, bool, Option<String>) {
    if window.start == 0 && Budget::new(bytes).spend(value) {
        return (value.clone(), false, None);
    }
    let page = |levels: usize| {
        let budget = &mut Budget::new(bytes);
        // With more values than bytes it cannot fit, so the rest need not be copied.
        let shallow = |value| shallow(value, levels, &mut (bytes + SLACK));
        match value {
            Value::Object(fields) => {
                window.rows(fields, budget, |(key, it)| (key.clone(), shallow(it))).into_iter().collect()
            }
            Value::Array(items) => window.rows(items, budget, shallow).into(),
            plain => shallow(plain),
        }
    };
    let (flat, total) = (page(0), size(value));
    // All of an object's names are worth more than their content, and a list's entries are worth nothing without theirs.
    let least = if value.is_object() && window.start + size(&flat) >= total { size(&flat) } else { size(&flat).min(5) };
    let best = (1..20)
        .map(page)
        .take_while(|it| size(it) >= least && Budget::new(bytes + SLACK).spend(it))
        .last()
        .unwrap_or(flat);
    let next_cursor = window.next_cursor(size(&best), total);
    (best, true, next_cursor)
}

pub fn size(value: &Value) -> usize {
    value.as_array().map(Vec::len).or(value.as_object().map(Map::len)).unwrap_or(0)
}

fn shallow(value: &Value, levels: usize, left: &mut usize) -> Value {
    let mut inner = |it| {
        *left = left.checked_sub(1)?;
        Some(shallow(it, levels - 1, left))
    };
    match value {
        Value::String(long) => text::clip(long, 900).into(),
        _ if size(value) == 0 => value.clone(),
        _ if levels == 0 => json!({"_omitted": size(value)}),
        Value::Object(fields) => fields.iter().map_while(|(key, it)| Some((key.clone(), inner(it)?))).collect(),
        _ => value.as_array().into_iter().flatten().map_while(inner).collect(),
    }
}
