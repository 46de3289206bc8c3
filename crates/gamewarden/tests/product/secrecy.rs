//! Every secret in this world is, or contains, one of [`SECRETS`]. No answer to a player may have one.

use serde_json::{Value, json};

use crate::{
    rig::{Mcp, User, column, table},
    world::{self, BRANNOCH, BRIDGE, GM, PLAYER_ONE, ROAD, change, journal, named, page, push},
};

/// The first is planted by [`guarded_world`]; the rest are the demo's own.
const SECRETS: [&str; 11] =
    ["canary", "marmalade", "eggs", "geese", "verrax", "wight", "wagons", "creditor", "cursed", "dragonbane", "kiln"];
/// Not for a game master either.
const NEVER: [&str; 3] = ["hash", "apikey", "betweenplayers"];

fn guarded_world() -> Value {
    let mut world = world::demo();
    let secret = r#"<section class="secret"><section>canary</section>canary</section>"#;
    world["users"][0]["password"] = "hash".into();
    world["users"][0]["flags"] = json!({"module": {"key": "apikey"}});
    world["settings"] = json!([{"_id": "setting", "key": "module.key", "value": "\"apikey\""}]);
    world["macros"] =
        json!([{"_id": "macro", "name": "Canary macro", "command": "canary", "ownership": {"default": 0}}]);
    world["cards"] = json!([{"_id": "deck", "name": "Deck", "cards": [{"_id": "c", "name": "canary"}], "ownership": {"default": 2}}]);
    world["packs"] = json!([{"id": "world.plots", "type": "Item", "ownership": {"PLAYER": "NONE"}, "index": [{"_id": "plot", "name": "Canary"}]}]);
    push(&mut world["folders"], json!({"_id": "plots", "name": "Canary plots", "type": "JournalEntry"}));
    let links = "@UUID[Actor.dragonVerrax0000] @Embed[Actor.dragonVerrax0000] @UUID[Compendium.world.plots.Item.plot] \
        @Embed[Compendium.world.plots.Item.plot] @Embed[JournalEntry.journalRoad00000.JournalEntryPage.pagePlan00000000] \
        @UUID[JournalEntry.journalRoad00000.JournalEntryPage.pagePlan00000000] @Embed[JournalEntry.journalRoad00000.JournalEntryPage.pageLantern00000]";
    let mut pages = vec![page("links", "Links", links), page("marked", "Marked", &format!("<p>open</p>{secret}"))];
    pages[1]["text"]["markdown"] = "canary".into();
    pages[1]["flags"] = json!({"gm-notes": {"notes": "canary"}});
    push(&mut world["journal"], journal("planted", "Planted", pages));
    let mut limited = journal("limited", "Canary pin", vec![page("p", "Canary page", "canary")]);
    limited["ownership"] = json!({"default": 2, PLAYER_ONE: 1});
    push(&mut world["journal"], limited);
    push(
        &mut world["messages"],
        json!({"_id": "card", "author": GM, "timestamp": 1, "content": secret, "flags": {"x": "canary"},
        "rolls": [r#"{"formula":"1d20","total":3,"options":{"target":"canary"}}"#]}),
    );
    push(
        &mut world["messages"],
        json!({"_id": "blind", "author": PLAYER_ONE, "whisper": [GM], "blind": true, "content": "canary"}),
    );
    push(
        &mut world["messages"],
        json!({"_id": "aside", "author": "userPlayerTwo000", "whisper": ["userPlayerTwo000"], "content": "betweenplayers"}),
    );
    let bridge = named(&mut world["scenes"], "Toll Bridge");
    (bridge["navName"], bridge["name"]) = ("The Bridge".into(), "Canary ambush".into());
    bridge["notes"] = json!([{"_id": "n", "text": "canary"}]);
    push(&mut bridge["tokens"], json!({"_id": "mimic", "name": "Canary mimic", "displayName": 20, "x": 0, "y": 0}));
    let cloak = json!([{"_id": "e", "transfer": true, "statuses": ["invisible"]}]);
    let delta = json!({"items": [{"_id": "gift", "name": "Canary gift", "type": "feat", "effects": cloak}]});
    push(
        &mut bridge["tokens"],
        json!({"_id": "lurker", "name": "Canary lurker", "actorId": world::GOBLIN, "delta": delta}),
    );
    // A copy of a scene has the same token ids as the one being fought on.
    let twin = json!({"_id": "tokenGoblinB0000", "name": "Canary twin", "displayName": 0});
    push(&mut world["scenes"], json!({"_id": "copy", "name": "Copy", "tokens": [twin], "ownership": {"default": 2}}));
    let pip = named(&mut world["actors"], "Pip Underbough");
    named(&mut pip["items"], "Ring of Cinders")["_stats"] = json!({"compendiumSource": "canary"});
    let cached = json!({"dnd5e": {"cachedFor": ".Item.ringOfCinders000.Activity.cast"}});
    push(&mut pip["items"], json!({"_id": "spell", "name": "Canary", "type": "spell", "flags": cached}));
    named(&mut pip["items"], "Rogue")["system"]["description"]["value"] = "[[/save dc=canary hideDC=true]]".into();
    pip["system"]["details"]["biography"]["value"] = "Serves @UUID[Compendium.world.plots.Item.plot]".into();
    named(&mut pip["items"], "Dagger")["system"]["description"]["gm"] = "canary".into();
    world
}

/// Every document's UUID, children included.
fn uuids(world: &Value) -> Vec<String> {
    let roots = [
        ("actors", "Actor"),
        ("items", "Item"),
        ("journal", "JournalEntry"),
        ("scenes", "Scene"),
        ("tables", "RollTable"),
        ("messages", "ChatMessage"),
        ("combats", "Combat"),
        ("users", "User"),
        ("folders", "Folder"),
        ("macros", "Macro"),
        ("cards", "Cards"),
        ("settings", "Setting"),
    ];
    let children = [
        ("items", "Item"),
        ("pages", "JournalEntryPage"),
        ("tokens", "Token"),
        ("combatants", "Combatant"),
        ("notes", "Note"),
        ("cards", "Card"),
    ];
    let mut uuids = vec!["Compendium.world.plots.Item.plot".to_owned()];
    for (key, root) in roots {
        for document in world[key].as_array().unwrap() {
            let uuid = format!("{root}.{}", document["_id"].as_str().unwrap());
            for (field, child) in children {
                uuids.extend(column(&document[field], "_id").iter().map(|id| format!("{uuid}.{child}.{id}")));
            }
            uuids.extend(column(&document["tokens"], "_id").iter().map(|id| format!("{uuid}.Token.{id}.Actor.x")));
            uuids.push(uuid);
        }
    }
    uuids
}

/// All that a client can get out of the world, without what it said itself.
fn everything(mcp: &mut Mcp, world: &Value) -> String {
    let mut calls: Vec<(&str, Value)> =
        ["get_world_summary", "get_users", "get_scene_info", "get_combat_state", "get_chat_messages"]
            .map(|tool| (tool, json!({})))
            .into();
    for query in SECRETS.into_iter().chain(NEVER).chain(["*", "canar", "canery", "the", "open"]) {
        let tools = ["search_world", "search_actors", "search_items", "search_journals"];
        calls.extend(tools.map(|tool| (tool, json!({"query": query, "limit": 100}))));
    }
    calls.extend(
        ["search_actors", "search_items", "search_journals"].map(|tool| (tool, json!({"query": "*", "folder": "?"}))),
    );
    let fields = [
        "flags", "_stats", "system", "items", "text", "pages", "tokens", "notes", "rolls", "password", "value",
        "delta", "cards",
    ];
    for uuid in uuids(world) {
        calls.push(("get_document", json!({"uuid": uuid})));
        calls.push(("get_document", json!({"uuid": uuid, "fields": fields})));
        match uuid.split('.').collect::<Vec<_>>()[..] {
            ["Actor", id] | ["Scene", _, "Token", id] => calls.push(("get_actor_details", json!({"actorId": id}))),
            ["JournalEntry", id] => calls.push(("get_journal", json!({"journalId": id}))),
            ["Scene", id] => calls.push(("get_scene_info", json!({"sceneId": id}))),
            _ => {}
        }
    }
    mcp.call("search_world", json!({"query": "the"}));
    let mut seen = String::new();
    for (tool, arguments) in calls {
        let asked = arguments.as_object().unwrap().values().filter_map(Value::as_str).flat_map(|text| text.split('.'));
        let result = mcp.result(tool, arguments.clone());
        let echoes: Vec<_> = asked.filter(|_| result["isError"] == true).collect();
        seen += &format!("\n{tool}: {}", echoes.iter().fold(result.to_string(), |text, echo| text.replace(echo, "")));
    }
    for resource in mcp.request("resources/list", json!({}))["result"]["resources"].as_array().unwrap() {
        seen += &format!("\n{}", mcp.resource(resource["uri"].as_str().unwrap()));
    }
    // A link's id is in a readable page's source. Real ids are random; only the demo's say anything.
    seen.replace("dragonVerrax0000", "").to_lowercase()
}

#[track_caller]
fn assert_absent(seen: &str, words: impl IntoIterator<Item = &'static str>) {
    for word in words {
        assert_eq!(seen.lines().find(|line| line.contains(word)), None, "{word} got out");
    }
}

#[test]
fn a_player_gets_no_secret_from_any_tool_or_resource() {
    let world = guarded_world();
    let (server, gm) = table(world.clone());
    server.state().packs.insert(
        "world.plots".into(),
        vec![json!({"_id": "plot", "name": "Canary", "system": {"description": "canary"}})],
    );

    let seen = everything(&mut gm.mcp(&[]), &world);
    assert!(SECRETS.iter().all(|word| seen.contains(word)), "the sweep reaches every secret");
    assert_absent(&seen, NEVER);

    let player = User::of(&server, "Player One");
    for mut mcp in [player.mcp(&[]), gm.mcp(&["--as-user", "player one"])] {
        let seen = everything(&mut mcp, &world);
        assert!(
            ["the last lantern", "sooty ring", "fresh earth", "remembers every guest"]
                .iter()
                .all(|open| seen.contains(open))
        );
        assert_absent(&seen, SECRETS.into_iter().chain(NEVER));
    }
}

#[test]
fn forbidden_looks_like_missing_and_counts_agree() {
    let user = User::new();
    let mut mcp = user.mcp(&["--demo", "--as-user", "Player Two"]);
    for (tool, parameter, hidden, missing) in [
        ("get_actor_details", "actorId", "dragonVerrax0000", "dragonVerrax0001"),
        ("get_actor_details", "actorId", "tokenWight000000", "tokenWight000001"),
        ("get_journal", "journalId", "journalPrep00000", "journalPrep00001"),
        ("get_scene_info", "sceneId", "sceneKiln0000000", "sceneKiln0000001"),
        ("get_document", "uuid", "ChatMessage.message3x0000000", "ChatMessage.message3x0000001"),
    ] {
        let mut error = |id: &str| mcp.error(tool, json!({parameter: id})).replace(id.rsplit('.').next().unwrap(), "");
        assert_eq!(error(hidden), error(missing));
    }
    let counts = &mcp.call("get_world_summary", json!({}))["counts"];
    assert_eq!(
        [&counts["actors"], &counts["journals"], &counts["scenes"], &counts["messages"], &counts["tables"]],
        [5, 2, 1, 3, 0]
    );
    assert_eq!(mcp.call("get_journal", json!({"journalId": ROAD}))["pageCount"], 2);
    assert_eq!(
        mcp.call("search_actors", json!({"creatureType": "human"}))["total"],
        0,
        "limited permission shows no creature type"
    );

    let combat = mcp.call("get_combat_state", json!({}));
    assert_eq!(
        column(&combat["combatants"], "name"),
        ["Pip", "Lookout", "Toll Collector", "Brannoch", "Séléste", "Osric"]
    );
    assert_eq!(
        (&combat["turn"], &combat["current"], &combat["combatants"][1]["hp"]),
        (&json!(3), &json!("Brannoch"), &Value::Null)
    );
}

#[test]
fn owners_read_their_own_secrets_and_permissions_are_live() {
    let (server, _) = table(world::demo());
    let user = User::of(&server, "Player Two");
    let mut mcp = user.mcp(&[]);
    assert_eq!(mcp.call("search_actors", json!({"query": "creditor"}))["total"], 1);
    let query = json!({"query": "marmalade"});
    assert_eq!(mcp.call("search_journals", query.clone())["total"], 0);
    for (level, found) in [(3, 1), (2, 0)] {
        let grant = json!([{"_id": ROAD, "ownership.userPlayerTwo000": level}]);
        server.broadcast("modifyDocument", &change("JournalEntry", "update", "", grant));
        mcp.until("search_journals", query.clone(), "/total", json!(found));
    }
    server
        .broadcast("modifyDocument", &change("Combat", "update", "", json!([{"_id": "combatBridge0000", "turn": 1}])));
    mcp.until("get_combat_state", json!({}), "/turn", Value::Null);
}

#[test]
fn only_a_game_master_may_borrow_a_view() {
    let (server, gm) = table(world::demo());
    User::of(&server, "Player One")
        .run(&["--as-user", "Gamemaster", "foundry", "users"])
        .fails(3, "Only a game master");
    gm.run(&["--as-user", "Player", "foundry", "users"]).fails(1, "--as-user");
    gm.run(&["--as-user", "", "foundry", "users"]).fails(2, "empty");
    let chat = gm.run(&["--as-user", "Player One", "foundry", "chat"]).stdout;
    assert!(chat.contains("fresh earth") && !chat.contains("keep that ring"), "players' whispers stay theirs: {chat}");
}

#[test]
fn walls_darkness_and_invisibility_hide_tokens() {
    let mut world = world::demo();
    for actor in world["actors"].as_array_mut().unwrap().iter_mut().filter(|actor| actor["_id"] != BRANNOCH) {
        actor["ownership"] = json!({"default": 0});
    }
    let bridge = named(&mut world["scenes"], "Toll Bridge");
    bridge["tokenVision"] = true.into();
    bridge["walls"] = json!([{"_id": "door", "c": [1000, 0, 1000, 1400], "sight": 20, "door": 1, "ds": 0}]);
    bridge["lights"] = json!([{"_id": "lamp", "x": 1150, "y": 450, "config": {"dim": 10}}]);
    named(&mut bridge["tokens"], "Brannoch")["sight"] = json!({"enabled": true, "range": 10});
    named(&mut bridge["tokens"], "Toll Collector")["delta"]["effects"][0]["statuses"] = json!(["invisible"]);
    let (server, _) = table(world);
    let user = User::of(&server, "Player One");
    let mut mcp = user.mcp(&[]);
    assert_eq!(column(&mcp.call("get_scene_info", json!({}))["tokens"], "name"), ["Brannoch", "Osric"]);
    server.broadcast(
        "modifyDocument",
        &change("Wall", "update", &format!("Scene.{BRIDGE}"), json!([{"_id": "door", "ds": 1}])),
    );
    mcp.until("get_scene_info", json!({}), "/tokens/2/name", json!("Lookout"));
}
