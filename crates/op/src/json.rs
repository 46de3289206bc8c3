use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, SeqAccess, Visitor},
};

/// A JSON tree that borrows from its source text and keeps key order.
///
/// It allocates once per container, where `serde_json::Value` also does for every key and string.
/// Reads never fail: a path that leads nowhere gives `Null`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json<'a> {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl<'a> Json<'a> {
    pub fn parse(source: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(source)
    }

    pub fn object() -> Self {
        Self::Object(Vec::new())
    }

    pub fn get(&self, key: &str) -> &Self {
        self.entries().iter().find(|(name, _)| name == key).map_or(&Json::Null, |(_, value)| value)
    }

    /// The value at a dotted path.
    pub fn at(&self, path: &str) -> &Self {
        match path.bytes().position(|byte| byte == b'.') {
            Some(dot) => self.get(&path[..dot]).at(&path[dot + 1..]),
            None => self.get(path),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// The string, or an empty one.
    pub fn as_text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// The number, also when it was stored as a string.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn entries(&self) -> &[(Cow<'a, str>, Self)] {
        if let Self::Object(entries) = self { entries } else { &[] }
    }

    /// A list's items or an object's values.
    pub fn values(&self) -> impl Iterator<Item = &Self> + Clone {
        self.items().iter().chain(self.entries().iter().map(|(_, value)| value))
    }

    pub fn text(&self, path: &str) -> &str {
        self.at(path).as_text()
    }

    /// The first of these paths that holds a string with something in it.
    pub fn first_text(&self, paths: &[&str]) -> Option<&str> {
        paths.iter().map(|path| self.text(path)).find(|text| !text.is_empty())
    }

    pub fn number(&self, path: &str) -> Option<f64> {
        self.at(path).as_number()
    }

    pub fn first_number(&self, paths: &[&str]) -> Option<f64> {
        paths.iter().find_map(|path| self.number(path))
    }

    pub fn is_true(&self, path: &str) -> bool {
        *self.at(path) == Self::Bool(true)
    }

    pub fn is_false(&self, path: &str) -> bool {
        *self.at(path) == Self::Bool(false)
    }

    pub fn list(&self, path: &str) -> &[Self] {
        self.at(path).items()
    }

    /// Whether the list at `path` has this string.
    pub fn lists(&self, path: &str, text: &str) -> bool {
        self.list(path).iter().any(|item| item.as_text() == text)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Object(entries) = self else { return None };
        entries.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn at_mut(&mut self, path: &str) -> Option<&mut Self> {
        path.split('.').try_fold(self, Self::get_mut)
    }

    pub fn list_mut(&mut self, path: &str) -> Option<&mut Vec<Self>> {
        if let Self::List(items) = self.at_mut(path)? { Some(items) } else { None }
    }

    /// The value under `key`, added as `Null` when absent. Anything but an object becomes one first.
    pub fn slot(&mut self, key: &str) -> &mut Self {
        if !self.is_object() {
            *self = Self::object();
        }
        let Self::Object(entries) = self else { unreachable!("made an object above") };
        let at = entries.iter().position(|(name, _)| name == key).unwrap_or_else(|| {
            entries.push((key.to_owned().into(), Self::Null));
            entries.len() - 1
        });
        &mut entries[at].1
    }

    pub fn set(&mut self, path: &str, value: Self) {
        *path.split('.').fold(self, Self::slot) = value;
    }

    /// Removes the key at a dotted path and returns what it held.
    pub fn remove(&mut self, path: &str) -> Self {
        let (parent, key) = match path.rsplit_once('.') {
            Some((parent, key)) => (self.at_mut(parent), key),
            None => (Some(self), path),
        };
        let Some(Self::Object(entries)) = parent else { return Self::Null };
        entries.iter().position(|(name, _)| name == key).map_or(Self::Null, |at| entries.remove(at).1)
    }

    pub fn retain_keys(&mut self, keep: impl Fn(&str) -> bool) {
        if let Self::Object(entries) = self {
            entries.retain(|(key, _)| keep(key));
        }
    }

    /// Calls `change` on each of a list's items or an object's values.
    pub fn for_each_mut(&mut self, change: impl FnMut(&mut Self)) {
        match self {
            Self::List(items) => items.iter_mut().for_each(change),
            Self::Object(entries) => entries.iter_mut().map(|(_, value)| value).for_each(change),
            _ => {}
        }
    }

    /// A copy that shares all of its text with this one.
    pub fn borrowed(&self) -> Json<'_> {
        match self {
            Self::Text(text) => Json::Text(Cow::Borrowed(text)),
            Self::List(items) => Json::List(items.iter().map(Self::borrowed).collect()),
            Self::Object(entries) => {
                Json::Object(entries.iter().map(|(key, value)| (Cow::Borrowed(&**key), value.borrowed())).collect())
            }
            plain => plain.clone(),
        }
    }

    pub fn into_owned(self) -> Json<'static> {
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => Json::Bool(flag),
            Self::Number(number) => Json::Number(number),
            Self::Text(text) => text.into_owned().into(),
            Self::List(items) => Json::List(items.into_iter().map(Self::into_owned).collect()),
            Self::Object(entries) => Json::Object(
                entries.into_iter().map(|(key, value)| (key.into_owned().into(), value.into_owned())).collect(),
            ),
        }
    }
}

impl From<String> for Json<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => flag.serialize(serializer),
            Self::Number(number) => crate::Amount::of(*number).serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Object(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl schemars::JsonSchema for Json<'_> {
    fn schema_name() -> Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({})
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Builder)
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Builder;

impl<'de> Visitor<'de> for Builder {
    type Value = Json<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Json::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Json::Number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Json::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((Key(key), value)) = map.next_entry()? {
            entries.push((key, value));
        }
        Ok(Json::Object(entries))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_survives_a_round_trip_in_order() {
        let source = r#"{"z":1,"a\"b":[true,null,-2.5,"x\ny"],"t":1750000000000}"#;
        assert_eq!(Json::parse(source).unwrap().into_owned().to_string(), source);
    }

    #[test]
    fn paths_read_write_and_remove() {
        let mut json = Json::parse(r#"{"a":{"n":" 3","s":"x"},"b":1}"#).unwrap();
        assert_eq!((json.number("a.n"), json.number("a.s"), json.number("b.c.d")), (Some(3.0), None, None));
        json.set("b.c", Json::Bool(true));
        assert_eq!(json.remove("a.s").as_text(), "x");
        assert_eq!(json.to_string(), r#"{"a":{"n":" 3"},"b":{"c":true}}"#);
    }
}
