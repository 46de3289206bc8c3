//! Checks a caller's data against documents of the same type, because no server sends its schemas.

use gamewarden_op::{Error, Json, Result, text};
use serde_json::{Map, Value, json};

use super::{Draft, Field, Fields, attributes, guard, input, shown};
use crate::{sheet::System, view::View, world::Kind};

const MOST_EXAMPLES: usize = 12;
const MOST_HOLDERS: usize = 24;
const MOST_FIELDS: usize = 2_000;
/// Any document may have these, and older ones leave them out.
const COMMON: &str = r#"{"name":"","type":"","img":"","folder":null,"sort":0,"hidden":false,"ownership":{}}"#;
const DND5E_ITEM: &str = r#"{"system":{"description":{"value":"","chat":""},"quantity":1,"equipped":false,"identified":true,
    "attuned":false,"attunement":"","rarity":"","properties":[],"weight":{"value":0,"units":""},
    "price":{"value":0,"denomination":""},"uses":{"spent":0,"max":""}}}"#;

/// Documents that show which paths a type has, and what they hold.
pub struct Shape {
    examples: Vec<Json<'static>>,
    /// Nothing of its type was found, so only the common fields can be checked.
    is_open: bool,
}

impl Shape {
    /// `near` are documents that are already at hand, such as its siblings.
    pub fn of(view: &View<'_>, document_type: &str, subtype: &str, near: &[Json<'_>]) -> Self {
        let mut examples = Vec::new();
        let mut learn = |documents: &[Json<'_>]| {
            let alike = documents.iter().filter(|it| it.text("type") == subtype && !it.is_true("unidentified"));
            examples.extend(alike.take(MOST_EXAMPLES - examples.len()).map(|it| it.clone().into_owned()));
            examples.len() >= MOST_EXAMPLES / 4
        };
        let open = |kind| view.all(kind).filter(|it| !it.is_limited());
        let mut has_enough = learn(near);
        if let Some(kind) = Kind::of_type(document_type).filter(|_| !has_enough) {
            let alike = open(kind).filter(|it| it.subtype() == subtype).take(MOST_EXAMPLES / 2);
            has_enough = learn(&alike.filter_map(|it| view.open(it).ok()).collect::<Vec<_>>());
        }
        if let Some((holder, field)) = guard::holder_of(document_type).filter(|_| !has_enough) {
            open(holder).take(MOST_HOLDERS).filter_map(|it| view.open(it).ok()).any(|json| learn(json.list(field)));
        }
        let is_dnd5e_item = document_type == "Item" && matches!(view.about().system, System::Dnd5e { .. });
        let is_open = examples.is_empty();
        examples.extend(
            [COMMON].into_iter().chain(is_dnd5e_item.then_some(DND5E_ITEM)).filter_map(|it| Json::parse(it).ok()),
        );
        Self { examples, is_open }
    }

    /// The fields that a merge patch changes in `stored`, where null removes.
    pub fn fields(&self, stored: &Json<'_>, patch: &Map<String, Value>) -> Result<Fields> {
        let mut leaves = indexmap::IndexMap::new();
        flatten("", patch, &mut leaves)?;
        let mut after = stored.clone();
        for (path, value) in &leaves {
            if let Some((dot, _)) =
                path.match_indices('.').find(|(dot, _)| leaves.get(&path[..*dot]).is_some_and(|it| !it.is_object()))
            {
                return Err(twice(&path[..dot]));
            }
            check_type(path, &self.examples_at(stored, path)?, value)?;
            value.as_f64().into_iter().for_each(|number| after.set(path, Json::Number(number)));
        }
        leaves
            .iter()
            .try_for_each(|(path, value)| value.as_f64().map_or(Ok(()), |number| check_bounds(&after, path, number)))?;
        let field = |(path, value): (String, &Value)| match (value, stored.at(&path)) {
            (Value::Null, Json::Null) | (Value::Object(_), Json::Object(_)) => None,
            (Value::Null, _) => Some((path, Field::Remove)),
            _ => Some((path, Field::Set(value.as_f64().map_or_else(|| value.clone(), super::number)))),
        };
        Ok(leaves.into_iter().filter_map(field).collect())
    }

    /// A new document, with `data` laid over `base`.
    pub fn document(&self, draft: &mut Draft<'_>, mut base: Json<'static>, data: &Map<String, Value>) -> Result<Value> {
        if self.is_open {
            draft.note("This world has nothing else of that type, so its fields could not all be checked.");
        }
        let fields = self.fields(&base, data)?;
        super::apply(&mut base, &fields);
        base.set("_id", super::new_id().into());
        Ok(json!(base))
    }

    /// What is stored at a path in each document that has it. None means that anything may be.
    fn examples_at<'j>(&'j self, stored: &'j Json<'j>, path: &str) -> Result<Vec<&'j Json<'j>>> {
        let is_id = |key: &str| key.len() == 16 && key.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let (mut reached, mut above): (Vec<&Json<'_>>, _) =
            ([stored].into_iter().chain(&self.examples).collect(), String::new());
        for key in path.split('.') {
            let entries = || reached.iter().flat_map(|it| it.entries());
            let mut inner: Vec<_> = entries().filter(|(name, _)| name == key).map(|(_, it)| it).collect();
            if inner.is_empty() && is_id(key) {
                inner.extend(entries().filter(|(name, _)| is_id(name)).map(|(_, it)| it));
            }
            let is_map = entries().next().is_none() && reached.iter().all(|it| it.is_object() || it.is_null());
            let is_plain = !is_map && !reached.iter().any(|it| it.is_object());
            if inner.is_empty() && (is_plain || !is_map && !self.is_open && above != "ownership.") {
                let keys: indexmap::IndexSet<&str> = entries().map(|(name, _)| &**name).collect();
                return Err(attributes::nothing_at(path, &above, key, Vec::from_iter(keys)));
            }
            (reached, above) = (inner, format!("{above}{key}."));
        }
        Ok(reached)
    }
}

fn twice(path: &str) -> Error {
    Error::invalid(format!("{} is given twice.", text::quote(path))).hint("Remove one.")
}

fn flatten<'v>(
    above: &str,
    patch: &'v Map<String, Value>,
    leaves: &mut indexmap::IndexMap<String, &'v Value>,
) -> Result<()> {
    for (key, value) in patch {
        let path = format!("{above}{}", key.trim());
        guard::path(&path)?;
        match value {
            Value::Object(inner) if !inner.is_empty() => flatten(&format!("{path}."), inner, leaves)?,
            _ if leaves.len() >= MOST_FIELDS => {
                return Err(Error::invalid(format!("It has over {MOST_FIELDS} fields.")).hint("Send less at a time."));
            }
            _ if leaves.insert(path.clone(), value).is_some() => return Err(twice(&path)),
            _ => {}
        }
    }
    Ok(())
}

fn check_type(path: &str, examples: &[&Json<'_>], value: &Value) -> Result<()> {
    let known = || examples.iter().filter(|it| !it.is_null());
    let fits = |example: &&&Json<'_>| match (example, value) {
        (Json::Number(known), Value::Number(number)) => {
            let is_whole = number.as_f64().is_some_and(|it| it.fract() == 0.0);
            is_whole || known.fract() != 0.0 || !path.starts_with("system.") || attributes::is_measure(path)
        }
        (Json::Text(_), Value::String(_)) | (Json::Bool(_), Value::Bool(_)) => true,
        (Json::List(_), Value::Array(_)) | (Json::Object(_), Value::Object(_)) => true,
        _ => false,
    };
    if let Some(first) = known().next().filter(|_| !value.is_null() && known().find(fits).is_none()) {
        let wanted = match first {
            Json::Number(_) if value.is_number() => "a whole number",
            Json::Number(_) => "a number",
            Json::Text(_) => "text",
            Json::Bool(_) => "true or false",
            Json::List(_) => "a list",
            _ => "a group of values",
        };
        return Err(Error::invalid(format!("{path} takes {wanted}.")).hint(format!("For example: {}", shown(first))));
    }
    match value {
        Value::Number(number) if number.as_f64().is_none_or(|it| it.abs() > attributes::LARGEST_NUMBER) => {
            Err(Error::invalid(format!("{path} takes a smaller number.")).hint("Lower it."))
        }
        Value::String(words) if path.ends_with("name") => input::plain_text(path, words),
        Value::String(words) => input::harmless_text(path, words),
        Value::Array(items) => {
            let members: Vec<_> = known().flat_map(|it| it.items()).take(MOST_EXAMPLES).collect();
            items.iter().try_for_each(|item| check_type(path, &members, item))
        }
        Value::Object(inner) => inner.iter().try_for_each(|(key, value)| {
            let path = format!("{path}.{key}");
            guard::path(&path)
                .and_then(|()| check_type(&path, &known().map(|it| it.get(key)).collect::<Vec<_>>(), value))
        }),
        _ => Ok(()),
    }
}

fn check_bounds(after: &Json<'_>, path: &str, number: f64) -> Result<()> {
    let keys: Vec<&str> = path.split('.').collect();
    let maximum = || after.at(&path[..path.rfind('.')?]).number("max").filter(|max| *max > 0.0);
    let (least, most) = match keys[..] {
        ["ownership", _] => (-1.0, Some(3.0)),
        ["system", "levels"] => (1.0, None),
        ["system", "level" | "quantity"] | ["system", "weight" | "price", ..] => (0.0, None),
        ["system", .., "uses" | "hp" | "hd", "spent" | "value"] => (0.0, maximum()),
        _ => return Ok(()),
    };
    let hint = match most {
        _ if number < least => format!("It is at least {least}."),
        Some(most) if number > most => format!("It is at most {most}."),
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{path} cannot be {number}.")).hint(hint))
}

impl Draft<'_> {
    /// Says whether any of them differs from what is stored.
    pub fn change_fields(&mut self, of: &str, stored: &Json<'_>, fields: &Fields) -> bool {
        let before = self.changes.len();
        for (path, field) in fields {
            let after = if let Field::Set(value) = field { value } else { &Value::Null };
            self.change(of, path.strip_prefix("system.").unwrap_or(path), stored.at(path), after);
        }
        self.changes.len() > before
    }
}
