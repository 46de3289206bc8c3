//! Splits the server's `world` reply into documents in one pass, without building a tree of it.

use gamewarden_op::{Error, Json, Result};

use super::{
    About, Collection, Doc, Kind, Pack, Viewer, World,
    scan::{Malformed, Scanner},
    source::{SharedText, Source},
};
use crate::sheet::System;

impl World {
    /// `text` holds the world's object from byte `start` on. What follows the object is ignored.
    pub fn load(text: &SharedText, start: usize) -> Result<Self> {
        let unreadable = |why: String| {
            Error::failed(format!("Foundry's answer is not a world that Gamewarden can read: {why}."))
                .hint("Check that a world is running, on Foundry 12 or later.")
        };
        let world =
            read_world(text, start).map_err(|Malformed(at)| unreadable(format!("it is malformed at byte {at}")))?;
        match world.of(Kind::User).get(&world.user_id) {
            Some(_) => Ok(world),
            None => Err(unreadable("it does not list the user who logged in".into())),
        }
    }

    /// A world from disk, to which nobody has logged in.
    pub fn load_as_game_master(text: &SharedText) -> Result<Self> {
        let mut world = read_world(text, 0)
            .map_err(|_| Error::failed("A document on disk is not JSON.").hint("Restore the world from a backup."))?;
        match world
            .of(Kind::User)
            .iter()
            .rev()
            .filter(|user| Viewer::new(&user.id, user.role).is_gm)
            .max_by_key(|user| user.role)
        {
            Some(user) => world.user_id = user.id.clone(),
            None => {
                world.outsider = Json::parse(r#"{"name":"a game master","role":4}"#)
                    .ok()
                    .map(|user| Doc::from_json(Kind::User, &user))
            }
        }
        Ok(world)
    }
}

/// Adds the documents of the list at which `scanner` stands.
pub(super) fn read_list(
    scanner: &mut Scanner<'_>,
    text: &SharedText,
    kind: Kind,
    collection: &mut Collection,
) -> Result<(), Malformed> {
    scanner.list(|scanner| {
        let start = scanner.position();
        let head = pick(scanner, &Doc::HEAD_KEYS, |_, _| {})?;
        collection.put(Doc::new(kind, &head, Source::within(text, start..scanner.position())));
        Ok(())
    })
}

fn read_world(text: &SharedText, start: usize) -> Result<World, Malformed> {
    let (mut world, mut packs, mut rest) = (World::default(), Vec::new(), Json::object());
    let mut modules = Vec::new();
    Scanner::new((**text).as_ref(), start).object(|scanner, key| match (Kind::of_key(key), key) {
        (Some(kind), _) => read_list(scanner, text, kind, world.of_mut(kind)),
        (_, "packs") => scanner.list(|scanner| {
            let mut index = "";
            let manifest = pick(scanner, &Pack::KEYS, |key, value| {
                if key == "index" {
                    index = value;
                }
            })?;
            packs.push(Pack::new(&manifest, index));
            Ok(())
        }),
        (_, "modules") => {
            scanner.list(|scanner| pick(scanner, &["id", "title", "version"], |_, _| {}).map(|it| modules.push(it)))
        }
        (
            _,
            "userId" | "activeUsers" | "paused" | "release" | "world" | "system" | "omissions" | "packageWarnings"
            | "coreUpdate" | "systemUpdate",
        ) => scanner.value().map(|value| *rest.slot(key) = Json::parse(value).unwrap_or_default()),
        _ => scanner.value().map(drop),
    })?;
    world.packs = packs.into();
    rest.set("modules", Json::List(modules));
    world.user_id = rest.text("userId").into();
    world.online = rest.list("activeUsers").iter().map(|id| id.as_text().into()).collect();
    world.paused = rest.is_true("paused");
    world.about = about(&rest, world.setting(System::EDITION_SETTING).unwrap_or_default().as_text());
    Ok(world)
}

/// Parses the wanted members of an object, and shows `other` the text of the rest.
fn pick<'a>(
    scanner: &mut Scanner<'a>,
    keys: &[&str],
    mut other: impl FnMut(&str, &'a str),
) -> Result<Json<'a>, Malformed> {
    let mut picked = Vec::with_capacity(keys.len());
    scanner.object(|scanner, key| {
        let value = scanner.value()?;
        match keys.contains(&key) {
            true => picked.push((key.into(), Json::parse(value).map_err(|_| Malformed(scanner.position()))?)),
            false => other(key, value),
        }
        Ok(())
    })?;
    Ok(Json::Object(picked))
}

fn about(reply: &Json<'_>, edition: &str) -> About {
    let system_id = reply.first_text(&["system.id", "world.system"]).unwrap_or("unknown");
    let release = reply.number("release.generation").zip(reply.number("release.build"));
    let mut packages = reply.clone();
    packages.retain_keys(|key| {
        matches!(key, "system" | "modules" | "omissions" | "packageWarnings" | "coreUpdate" | "systemUpdate")
    });
    packages.slot("system").retain_keys(|key| matches!(key, "initiative" | "documentTypes"));
    let stated = || reply.text("world.coreVersion").split('.').next()?.parse().ok();
    About {
        generation: reply.number("release.generation").or_else(stated).unwrap_or(0.0) as u32,
        packages: packages.into_owned(),
        losses: Vec::new(),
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
            let read = || docs.iter().map(|doc| serde_json::from_str(&doc.source().text()).unwrap()).collect::<Vec<Value>>();
            prop_assert_eq!(&read(), &actors);
            crate::world::pack(&docs);
            prop_assert_eq!(&read(), &actors);
            prop_assert!(docs.iter().zip(&names).all(|(doc, (name, _))| doc.name == name));
        }
    }
}
