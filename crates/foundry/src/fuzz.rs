//! The parsers of this crate, for `fuzz/`.

use std::sync::Arc;

use gamewarden_op::{
    Json,
    fuzz::{Parser, as_text},
    render,
};

use crate::{
    diagnostics::Entry,
    dice,
    disk::{leveldb, nedb},
    markup::{self, Hide},
    net::{Payload, packet},
    search::{self, Index, Query},
    session::events,
    sheet::{self, Sheet, System, formula},
    world::{self, Kind, SharedText, Uuid, World},
};

pub const PARSERS: &[Parser] = &[
    Parser {
        name: "dice",
        sample: "{4d6kh3x>5, (floor(@prof/2))d8r<3[fire]}dl + max(1, 2dF, 3d6cs>=4)",
        run: |it| as_text(it, dice),
    },
    Parser {
        name: "markup",
        sample: r#"<h1>A</h1><section class="secret"><table><tr><td>@UUID[Actor.a#b]{c} [[/r 1d4]] &amp;Reference[x]</td></tr></table></section><ol start=3><li><a href="x">*y*</a>"#,
        run: |it| as_text(it, markup),
    },
    Parser { name: "names", sample: "Compendium.a.b.Actor.c.Item.d", run: |it| as_text(it, names) },
    Parser { name: "world", sample: crate::DEMO_WORLD, run: |it| as_text(it, world) },
    Parser {
        name: "event",
        sample: r#"42["modifyDocument",{"type":"Item","action":"update","operation":{"parentUuid":"Actor.heroPip000000000"},"result":[{"_id":"ringOfCinders000","system.-=a":null,"==flags":{"b":"\ud83d"}}]}]"#,
        run: |it| as_text(it, event),
    },
    Parser { name: "leveldb", sample: "\0\0\0\0\0\0\0\0\x01\0\0\0\x01\x01k\x01v", run: leveldb::read_in_every_form },
    Parser {
        name: "lines",
        sample: "{\"_id\":\"a\",\"data\":{},\"effects\":[{\"label\":\"b\"}],\"level\":\"warn\",\"message\":\"c\",\"timestamp\":\"2026-01-02 03:04:05\"}\n",
        run: |it| as_text(it, lines),
    },
];

fn dice(text: &str) -> bool {
    let data = |path: &str| (path == "prof").then(|| "3".to_owned());
    let plain = formula::substitute(text, &data);
    _ = (formula::evaluate(&plain), formula::average(&plain), formula::simplify(&plain));
    dice::roll(text, &data, &mut fastrand::Rng::with_seed(1)).is_ok()
}

fn markup(text: &str) -> bool {
    _ = (markup::headings(text), markup::hazard(text), markup::markdown(text, &mut |_| None));
    _ = markup::strip_secrets(text, Hide::Secrets).map(|shown| markup::plain(&shown));
    assert_eq!(markup::hazard(&markup::from_markdown(text)), None);
    !markup::plain(text).is_empty()
}

fn names(text: &str) -> bool {
    _ = (search::parse_challenge(text), Query::new(text), Entry::time(text, &jiff::tz::TimeZone::UTC));
    search::words::each_term(text, search::words::Purpose::Index, |_, at| assert!(text.is_char_boundary(at)));
    _ = Uuid::link(text, &Uuid::world(Kind::Actor, "a"));
    Uuid::parse(text).is_some()
}

/// As far as the background takes a world, where a panic would have no caller to tell.
fn world(text: &str) -> bool {
    let Ok(world) = World::load(&(Arc::new(text.to_owned()) as SharedText), 0) else { return false };
    for kind in Kind::all() {
        let docs = Vec::from_iter(world.of(kind).iter().cloned());
        Index::of_text(&docs, false);
        world::pack(&docs);
    }
    for actor in world.of(Kind::Actor).iter() {
        _ = actor.source().json().map(|json| render::compact(&json));
        for system in [System::Dnd5e { legacy: true }, System::Pf2e, System::Other] {
            let Ok(sheet) = actor.source().json().map(|json| Sheet::build(system, json, None, &[])) else { continue };
            sheet::write_text(&mut String::new(), &sheet.block, sheet.lines.iter());
        }
    }
    true
}

fn event(frame: &str) -> bool {
    let (packet::Packet::Event(start) | packet::Packet::Ack { start, .. }) = packet::parse(frame) else { return false };
    let payload = Payload { text: Arc::new(packet::mend_surrogates(frame).into_owned()), start };
    let load = || World::load(&(Arc::new(crate::DEMO_WORLD) as SharedText), 0).ok();
    events::interpret(&payload, |change| Some(change(&mut load()?))).is_ok()
}

fn lines(text: &str) -> bool {
    text.lines().flat_map(Json::parse).for_each(|json| _ = Entry::read(&json, &jiff::tz::TimeZone::UTC));
    Kind::all().into_iter().all(|kind| nedb::read(text, kind).is_ok())
}

#[test]
fn each_sample_is_accepted() {
    PARSERS.iter().for_each(|it| assert!(it.takes_its_sample(), "{}", it.name));
}
