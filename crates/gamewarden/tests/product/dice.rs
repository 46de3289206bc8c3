use serde_json::{Value, json};

use crate::{
    rig::{table, writable},
    world::*,
};

#[test]
fn rolling_needs_no_leave_and_posting_does() {
    let (server, user) = table(demo());
    let mut mcp = user.mcp(&[]);
    let rolled = mcp.call("roll_dice", json!({"formula": "2D1 + @abilities.con.mod + @prof", "actorId": "Brannoch"}));
    let sheet = mcp.call("get_actor_details", json!({"actorId": "Brannoch"}));
    let bonus = sheet["abilities"]["con"]["mod"].as_i64().unwrap() + sheet["proficiencyBonus"].as_i64().unwrap();
    assert_eq!((&rolled["total"], &rolled["dice"][0]["rolls"]), (&json!(2 + bonus), &json!([1, 1])));
    assert!(mcp.error("roll_dice", json!({"formula": "1d6", "post": "public"})).contains("foundry.write.chat"));
    assert!(
        user.mcp(&["--as-user", "Player One"])
            .error("roll_dice", json!({"formula": "@attributes.hp.value", "actorId": "Marta Quill"}))
            .contains("no value")
    );
    assert!(server.state().writes.is_empty());
    assert_eq!(user.run(&["foundry", "roll", "--json", "--", "-1d1", "+", "5"]).json()["total"], 4);
}

#[test]
fn a_posted_roll_is_a_real_one_in_every_mode() {
    let (server, user) = writable(demo());
    let mut player = user.mcp(&["--as-user", "Player One"]);
    for (mode, whisper) in
        [("public", json!([])), ("gm", json!([GM])), ("self", json!([PLAYER_ONE])), ("blind", json!([GM]))]
    {
        let answer = player.call("roll_dice", json!({"formula": "2d20kh", "reason": "<i>Hide", "post": mode}));
        let message = last_on_server(&server, "messages");
        let roll: Value = serde_json::from_str(message["rolls"][0].as_str().unwrap()).unwrap();
        assert_eq!(
            json!([message["whisper"], message["blind"], message["flavor"]]),
            json!([whisper, mode == "blind", "&lt;i&gt;Hide"])
        );
        assert_eq!(answer["total"], if mode == "blind" { Value::Null } else { roll["total"].clone() });
    }
    player.call("undo", json!({}));
    assert_eq!(last_on_server(&server, "messages")["blind"], false);
    assert!(
        user.mcp(&["--read-only"]).error("roll_dice", json!({"formula": "1d6", "post": "gm"})).contains("read-only")
    );
}
