use gamewarden_engine::policy::{Edit, Policy};
use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};

use crate::{game::CATALOGUE, rig::Rig, sequences::seeded};

fn edit(rig: &Rig, edit: Value) -> Result<(), String> {
    rig.engine.policy.edit(&serde_json::from_value::<Edit>(edit).unwrap()).map_err(|error| error.to_string())
}

#[test]
fn an_edit_keeps_comments_spelling_and_line_ends() {
    let before = "# Mine\n[Capability.game.write] # why\n# above\nMode   = 'deny' # beside\n# rate\ncalls_per_minute = 3 # slow\nactors = []\n\n# The end\n";
    let after = "# Mine\n[Capability.game.write] # why\n# above\nMode   = \"ask\" # beside\n# rate\n# slow\nactors = [\"A\\\"]\", 7]\n\n# The end\n\n\
        [tool.hit]\nmode = \"allow\"\n\n[switches]\nunsafe = true\n";
    for end in ["\n", "\r\n"] {
        let rig = Rig::new(&before.replace('\n', end));
        edit(
            &rig,
            json!({"name": "game.write", "settings": {"mode": "ask", "calls_per_minute": null, "actors": ["A\"]", 7]}}),
        )
        .unwrap();
        edit(&rig, json!({"name": "hit", "settings": {"mode": "allow"}})).unwrap();
        edit(&rig, json!({"name": "unsafe", "on": true})).unwrap();
        assert_eq!(rig.policy_text().replace("'A\"]'", "\"A\\\"]\""), after.replace('\n', end));
    }
}

#[test]
fn an_edit_that_would_break_the_file_or_lose_another_is_not_saved() {
    let rig = Rig::new("# Mine\n");
    for (bad, why) in [
        (json!({"name": "hti", "settings": {"mode": "ask"}}), "No tool, capability or switch"),
        (json!({"name": "hit", "settings": {"mode": "maybe"}}), "Not saved"),
        (json!({"base": "# Mine\n", "text": "[tool"}), "line 1"),
        (json!({"base": "# Older\n", "text": ""}), "has changed"),
    ] {
        assert!(edit(&rig, bad).unwrap_err().contains(why));
        assert_eq!(rig.policy_text(), "# Mine\n");
    }
}

const PIECES: [&str; 12] = [
    "[tool.hit] # 1\nmode = 'deny' # 2\n",
    "[capability.game]\n# 3\ncalls_per_minute = 4\n",
    "[capability.game.write]\nactors = [\n  'a',\n] # 4\n",
    "[capability.\"game.write\"]\n# 5\nmode = 'ask'\n",
    "[capability.\"game.write.hit\"]\nmode = 'ask' # 6\n",
    "[TOOL.Heal]\n",
    "[tool]\ncast = { mode = 'ask' } # 7\n",
    "tool.reload.mode = 'ask' # 8\n",
    "[switches]\nactions = true # 9\n",
    "# 10\n",
    "\n",
    "# 11",
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_edit_takes_effect_changes_nothing_else_and_loses_no_comment(
        pieces in proptest::sample::subsequence(&PIECES[..], 0..6).prop_shuffle(),
        name in select(&["hit", "heal", "cast", "reload", "game", "game.write", "game.write.hit"][..]),
        (key, value) in select(vec![
            ("mode", json!("allow")), ("mode", json!(null)), ("actors", json!(["b"])), ("actors", json!(null)),
            ("calls_per_minute", json!(null)),
        ]),
    ) {
        let before = pieces.concat();
        let rules = |text: &str| {
            let overview = Policy::parse(text, &CATALOGUE).overview(&CATALOGUE, &crate::rig::scope());
            overview.fault.is_none().then(|| Value::from_iter(overview.rules.into_iter().map(|it| (it.name, it.settings))))
        };
        let rig = Rig::new(&before);
        let outcome = edit(&rig, json!({"name": name, "settings": {key: value}}));
        let after = rig.policy_text();
        let Some(mut expected) = rules(&before) else {
            prop_assert!(outcome.is_err() && after == before);
            return Ok(());
        };
        expected[name][key] = value;
        expected[name].as_object_mut().unwrap().retain(|_, value| !value.is_null());
        prop_assert_eq!((outcome, rules(&after)), (Ok(()), Some(expected)), "{}", after);
        prop_assert_eq!(after.matches('#').count(), before.matches('#').count(), "{}", after);
    }

    #[test]
    fn any_text_is_a_policy_or_a_mistake_with_a_line(
        pieces in prop::collection::vec(prop_oneof![select(&PIECES[..]).prop_map(String::from), "[\\[\\]{}.,='\"a1é\n ]{0,6}"], 0..8),
    ) {
        let text = pieces.concat();
        if let Some(fault) = Policy::parse(&text, &CATALOGUE).fault {
            let line: usize = fault.message.split([' ', ':']).nth(2).unwrap().parse().unwrap();
            prop_assert!((1..=text.split('\n').count()).contains(&line) && fault.hint.is_some());
        }
    }
}
