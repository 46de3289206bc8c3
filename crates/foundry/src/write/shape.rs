//! Checks a caller's data against documents of the same type, because no server sends its schemas.

use gamewarden_op::{Error, Json, Result, text};
use serde_json::{Map, Value, json};

use super::{Draft, Field, Fields, attributes, guard, input, shown};
use crate::{sheet::System, view::View, world::Kind};

const MOST_EXAMPLES: usize = 8;
/// How many documents one call may open in search of an example.
const MOST_OPENED: usize = 300;
const MOST_FIELDS: usize = 2_000;
/// Any document may have these, and older ones leave them out.
const COMMON: &str = r#"{"name":"","type":"","img":"","folder":null,"sort":0,"hidden":false,"ownership":{}}"#;
const DND5E_ITEM: &str = r#"{"system":{"description":{"value":"","chat":""},"quantity":1,"equipped":false,"identified":true,
    "attuned":false,"attunement":"","rarity":"","properties":[],"weight":{"value":0,"units":""},
    "price":{"value":0,"denomination":""},"uses":{"spent":0,"max":"","recovery":[]},"container":null,
    "unidentified":{"name":"","description":""},"method":"","prepared":0}}"#;

/// Documents that show which paths a type has, and what they hold.
pub struct Shape<'a> {
    view: &'a View<'a>,
    document_type: &'a str,
    subtype: &'a str,
    examples: Vec<Json<'static>>,
    /// Nothing of its type was found, so only the common fields can be checked.
    is_open: bool,
    opened: usize,
}

impl<'a> Shape<'a> {
    /// `near` are documents that are already at hand, such as its siblings.
    pub fn of(view: &'a View<'a>, document_type: &'a str, subtype: &'a str, near: &[Json<'_>]) -> Self {
        let alike = near.iter().filter(|it| it.text("type") == subtype && is_telling(it));
        let examples = alike.take(MOST_EXAMPLES).map(|it| it.clone().into_owned()).collect();
        let mut shape = Self { view, document_type, subtype, examples, is_open: false, opened: 0 };
        let found = shape.find(subtype, false, &|_| true);
        shape.examples.extend(found);
        shape.is_open = shape.examples.is_empty();
        let is_dnd5e_item = document_type == "Item" && matches!(view.about().system, System::Dnd5e { .. });
        shape.examples.extend(
            [COMMON].into_iter().chain(is_dnd5e_item.then_some(DND5E_ITEM)).filter_map(|it| Json::parse(it).ok()),
        );
        shape
    }

    /// The first in the world that `suits`. Only documents that have `word` in them are opened.
    fn find(&mut self, word: &str, of_any_subtype: bool, suits: &dyn Fn(&Json<'_>) -> bool) -> Option<Json<'static>> {
        let (view, subtype, quoted) =
            (self.view, self.subtype, if word.is_empty() { String::new() } else { format!("\"{word}\"") });
        let places = Kind::of_type(self.document_type)
            .map(|kind| (kind, ""))
            .into_iter()
            .chain(guard::holder_of(self.document_type));
        let holders = places.flat_map(|(kind, field)| view.all(kind).map(move |seen| (seen, field)));
        let is_alike = |own: &str| of_any_subtype || own == subtype;
        let likely = holders
            .filter(|(seen, field)| (!field.is_empty() || is_alike(seen.subtype())) && view.mentions(*seen, &quoted));
        likely.take(MOST_OPENED - self.opened).inspect(|_| self.opened += 1).find_map(|(seen, field)| {
            let json = view.open(seen).ok()?;
            let documents = if field.is_empty() { std::slice::from_ref(&json) } else { json.list(field) };
            documents.iter().find(|it| is_alike(it.text("type")) && is_telling(it) && suits(it)).cloned()
        })
    }

    /// The fields that a merge patch changes in `stored`, where null removes.
    pub fn fields(mut self, draft: &mut Draft<'_>, stored: &Json<'_>, patch: &Map<String, Value>) -> Result<Fields> {
        let mut leaves = indexmap::IndexMap::new();
        flatten("", patch, &mut leaves)?;
        let mut after = stored.borrowed();
        for (path, value) in &leaves {
            if let Some((dot, _)) =
                path.match_indices('.').find(|(dot, _)| leaves.get(&path[..*dot]).is_some_and(|it| !it.is_object()))
            {
                return Err(twice(&path[..dot]));
            }
            self.check(draft, stored, path, value)?;
            if !value.is_object() {
                after.set(path, super::owned(value));
            }
        }
        let system = self.view.about().system;
        leaves.iter().try_for_each(|(path, value)| {
            value.as_f64().map_or(Ok(()), |number| check_bounds(system, &after, path, number))
        })?;
        let field = |(path, value): (String, &Value)| match (value, stored.at(&path)) {
            (Value::Null, Json::Null) | (Value::Object(_), Json::Object(_)) => None,
            (Value::Null, _) => Some((path, Field::Remove)),
            _ => Some((path, Field::Set(value.as_f64().map_or_else(|| value.clone(), super::number)))),
        };
        Ok(leaves.into_iter().filter_map(field).collect())
    }

    /// A new document, with `data` laid over `base`.
    pub fn document(self, draft: &mut Draft<'_>, mut base: Json<'static>, data: &Map<String, Value>) -> Result<Value> {
        let fields = self.fields(draft, &base, data)?;
        super::apply(&mut base, &fields);
        base.set("_id", super::new_id().into());
        Ok(json!(base))
    }

    fn check(&mut self, draft: &mut Draft<'_>, stored: &Json<'_>, path: &str, value: &Value) -> Result<()> {
        check_type(path, &[], value)?;
        let error = match values_at(self.all(stored), path).map(|examples| check_type(path, &examples, value)) {
            Ok(Ok(())) => return Ok(()),
            // What this very document holds decides its type.
            Ok(Err(error)) if !stored.at(path).is_null() && !matches!(value, Value::Number(_) | Value::Array(_)) => {
                return Err(error);
            }
            Ok(Err(error)) => error,
            // Foundry checks its own fields, and a world that lacks the type can teach us nothing.
            Err(missing) if !missing.is_slip && (self.is_open || !path.starts_with("system.")) => {
                draft
                    .note(format!("Nothing else in this world has {}, so it could not be checked.", text::quote(path)));
                return Ok(());
            }
            Err(missing) => missing.error,
        };
        let suits = |it: &Json<'_>| {
            values_at(vec![it], path).is_ok_and(|found| !found.is_empty() && check_type(path, &found, value).is_ok())
        };
        let key = path.rsplit('.').find(|key| !is_id(key)).unwrap_or(path);
        let example = self.find(key, path.starts_with("system.activities."), &suits).ok_or(error)?;
        self.examples.push(example);
        Ok(())
    }

    fn all<'j>(&'j self, stored: &'j Json<'j>) -> Vec<&'j Json<'j>> {
        [stored].into_iter().chain(&self.examples).collect()
    }
}

/// One that was itself made from a few fields does not show what else there can be.
fn is_telling(document: &Json<'_>) -> bool {
    !document.is_true("unidentified") && !matches!(document.get("system").entries().len(), 1 | 2)
}

fn is_id(key: &str) -> bool {
    key.len() == 16 && key.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

struct Missing {
    error: Error,
    /// It is close to a key that there is, or goes through a plain value.
    is_slip: bool,
}

/// What is stored at a path in each document that has it. None means that anything may be.
fn values_at<'j>(mut reached: Vec<&'j Json<'j>>, path: &str) -> Result<Vec<&'j Json<'j>>, Box<Missing>> {
    let mut above = String::new();
    for key in path.split('.') {
        let entries = || reached.iter().flat_map(|it| it.entries());
        let mut inner: Vec<_> = entries().filter(|(name, _)| name == key).map(|(_, it)| it).collect();
        if inner.is_empty() && is_id(key) {
            inner.extend(entries().filter(|(name, _)| is_id(name)).map(|(_, it)| it));
        }
        let is_map = above == "ownership."
            || entries().next().is_none() && reached.iter().all(|it| it.is_object() || it.is_null());
        if inner.is_empty() && !is_map {
            let keys: indexmap::IndexSet<&str> = entries().map(|(name, _)| &**name).collect();
            let is_slip = keys.is_empty()
                || keys.iter().any(|known| key.len() > 3 && strsim::damerau_levenshtein(key, known) < 2);
            return Err(Box::new(Missing {
                error: attributes::nothing_at(path, &above, key, Vec::from_iter(keys)),
                is_slip,
            }));
        }
        (reached, above) = (inner, format!("{above}{key}."));
    }
    Ok(reached)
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
        return Err(Error::invalid(format!("{path} takes {wanted}.")).hint(match (first, value) {
            (Json::Text(_), Value::Number(number)) => format!("Write it in quotes: \"{number}\"."),
            _ => format!("For example: {}", shown(first)),
        }));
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

fn check_bounds(system: System, after: &Json<'_>, path: &str, number: f64) -> Result<()> {
    let keys: Vec<&str> = path.split('.').collect();
    let maximum = || after.at(&path[..path.rfind('.')?]).number("max").filter(|max| *max > 0.0);
    let (least, most) = match keys[..] {
        ["ownership", _] => (-1.0, Some(3.0)),
        ["system", ref below @ ..] if let Some(bounds) = attributes::fixed_bounds(system, below) => bounds,
        ["system", "quantity"] | ["system", "weight" | "price", ..] => (0.0, None),
        ["system", .., "uses" | "hp" | "hd", "spent" | "value"] => (0.0, maximum()),
        _ => return Ok(()),
    };
    let hint = match most {
        _ if keys[0] == "ownership" && number.fract() != 0.0 => "It is a whole number.".into(),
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
