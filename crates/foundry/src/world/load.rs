//! Splits the server's `world` reply into documents in one pass, without building a tree of it.

use std::fmt;

use gamewarden_op::{Error, Json, Result};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{
    About, Collection, Doc, Kind, Pack, World,
    source::{SharedText, Source},
};
use crate::sheet::System;

impl World {
    /// `text` holds the world's object from byte `start` on. What follows the object is ignored.
    pub fn load(text: &SharedText, start: usize) -> Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(&(**text).as_ref()[start..]);
        let unreadable = |why: String| {
            Error::failed(format!("Foundry's answer is not a world that Gamewarden can read: {why}."))
                .hint("Check that a world is running, on Foundry 12 or later.")
        };
        // Serde's messages can quote the input, which is not ours to show.
        let world =
            parser.deserialize_map(WorldReader(text)).map_err(|e| unreadable(format!("byte {}", e.column())))?;
        match world.of(Kind::User).get(&world.user_id) {
            Some(_) => Ok(world),
            None => Err(unreadable("it does not list the user who logged in".into())),
        }
    }
}

struct WorldReader<'a>(&'a SharedText);

impl<'de> Visitor<'de> for WorldReader<'_> {
    type Value = World;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a world")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<World, A::Error> {
        let mut world = World::default();
        let mut rest = Json::object();
        while let Some(key) = map.next_key::<String>()? {
            match (Kind::of_key(&key), key.as_str()) {
                (Some(kind), _) => *world.of_mut(kind) = map.next_value_seed(CollectionReader(self.0, kind))?,
                (_, "packs") => {
                    let packs: Option<Vec<Fields<'_>>> = map.next_value()?;
                    let pack = |it: &Fields<'_>| Pack::new(&it.pick(&["id", "type", "ownership"]), it.raw("index"));
                    world.packs = packs.iter().flatten().map(pack).collect();
                }
                (_, "userId" | "activeUsers" | "paused" | "release" | "world" | "system") => {
                    *rest.slot(&key) = map.next_value()?;
                }
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        world.user_id = rest.text("userId").into();
        world.online = rest.list("activeUsers").iter().map(|id| id.as_text().into()).collect();
        world.paused = rest.is_true("paused");
        world.about = about(&rest, world.setting(System::EDITION_SETTING).unwrap_or_default().as_text());
        Ok(world)
    }
}

fn about(reply: &Json<'_>, edition: &str) -> About {
    let system_id = reply.first_text(&["system.id", "world.system"]).unwrap_or("unknown");
    let release = reply.number("release.generation").zip(reply.number("release.build"));
    About {
        id: reply.text("world.id").into(),
        title: reply.text("world.title").into(),
        description: reply.text("world.description").into(),
        system_id: system_id.into(),
        system_version: reply.first_text(&["system.version", "world.systemVersion"]).map(Into::into),
        foundry_version: release
            .map(|(generation, build)| format!("{generation}.{build}"))
            .or_else(|| reply.first_text(&["world.coreVersion"]).map(Into::into)),
        system: System::of(system_id, edition),
    }
}

struct CollectionReader<'a>(&'a SharedText, Kind);

impl<'de> DeserializeSeed<'de> for CollectionReader<'_> {
    type Value = Collection;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Collection, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for CollectionReader<'_> {
    type Value = Collection;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of documents")
    }

    fn visit_unit<E>(self) -> Result<Collection, E> {
        Ok(Collection::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Collection, A::Error> {
        let Self(shared, kind) = self;
        let text = (**shared).as_ref();
        let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
        let mut collection = Collection::default();
        while let Some(fields) = list.next_element::<Fields<'_>>()? {
            let (Some((first, _)), Some((_, last))) = (fields.0.first(), fields.0.last()) else { continue };
            // The fields borrow from the text, so the braces around them give the document's place in it.
            let after = offset(last) + last.len();
            let braces = text[..offset(first)].rfind('{').zip(text[after..].find('}'));
            let (open, close) = braces.ok_or_else(|| de::Error::custom("a document without braces"))?;
            collection.put(Doc::new(
                kind,
                &fields.pick(&Doc::HEAD_KEYS),
                Source::within(shared, open..after + close + 1),
            ));
        }
        Ok(collection)
    }
}

/// An object's keys, with their quotes, and values: all still text.
struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Fields<'a> {
    fn named(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().map(|(key, value)| (key.trim_matches('"'), *value))
    }

    fn raw(&self, key: &str) -> &'a str {
        self.named().find(|(name, _)| *name == key).map_or("null", |(_, value)| value)
    }

    fn pick(&self, keys: &[&str]) -> Json<'a> {
        let wanted = self.named().filter(|(key, _)| keys.contains(key));
        Json::Object(wanted.map(|(key, value)| (key.into(), Json::parse(value).unwrap_or_default())).collect())
    }
}

impl<'de> serde::Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(24)))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a document")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            self.0.push((key.get(), value.get()));
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn documents_come_back_whole_before_and_after_packing(
            names in prop::collection::vec(("[{}\\[\\]\",:\\\\é竜 a\n]{0,9}", 0..9000usize), 0..20),
            pretty: bool,
        ) {
            let actor = |(n, (name, size)): (usize, &(String, usize))| {
                json!({name: {name: [name]}, "_id": n.to_string(), "name": name, "flags": "é".repeat(*size)})
            };
            let actors: Vec<Value> = names.iter().enumerate().map(actor).collect();
            let reply = json!({"actors": actors, "items": null, "userId": "u", "users": [{"_id": "u"}]});
            let text = if pretty { format!("431[{reply:#}]") } else { format!("431[{reply}]") };
            let world = World::load(&(Arc::new(text) as SharedText), 4).unwrap();
            let docs: Vec<_> = world.of(Kind::Actor).iter().cloned().collect();
            let read = || docs.iter().map(|doc| serde_json::from_str(doc.source().as_str()).unwrap()).collect::<Vec<Value>>();
            prop_assert_eq!(&read(), &actors);
            crate::world::pack(&docs);
            prop_assert_eq!(&read(), &actors);
            prop_assert!(docs.iter().zip(&names).all(|(doc, (name, _))| doc.name == name));
        }
    }
}
