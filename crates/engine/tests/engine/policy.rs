use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use gamewarden_engine::Scope;
use gamewarden_op::{Dimension, Service};
use serde_json::json;

use crate::{
    game::CATALOGUE,
    rig::{Rig, call, scope},
};

/// Of hit, heal, cast, reload and discard, a letter each: denied, asks, or yes.
fn modes(policy: &str, scope: &Scope) -> String {
    let policy = Rig::new(policy).engine.policy.current();
    assert_eq!(policy.fault, None);
    let letter = |spec| policy.decide(scope, "game", spec).map_or('-', |verdict| if verdict.asks { '?' } else { 'y' });
    crate::game::WRITES.iter().map(letter).collect()
}

#[test]
fn the_most_specific_rule_wins_and_a_parent_opens_nothing_dangerous() {
    let enabled = Scope { enabled: vec!["game.write".into()], ..scope() };
    for (policy, plain, with_variable) in [
        ("", "-----", "yy---"),
        ("switches.actions = true", "--y--", "yyy--"),
        ("switches.unsafe = true", "---y?", "yy-y?"),
        ("capability.game.mode = 'allow'", "yyy--", "yyy--"),
        ("capability.game.mode = 'ask'", "?????", "?????"),
        ("capability.game.mode = 'deny'\nswitches = {actions = true, unsafe = true}", "-----", "-----"),
        (
            "capability.game.mode = 'deny'\ncapability.'game.plugin'.mode = 'allow'\nswitches.unsafe = true",
            "-----",
            "-----",
        ),
        ("capability.'game.plugin.lifecycle'.mode = 'allow'\ntool.discard.mode = 'allow'", "---y?", "yy-y?"),
        ("[capability.game.write]\nmode = 'ask'\n[capability.game.write.heal]\nmode = 'allow'", "?y---", "?y---"),
        ("capability.'game.write.hit'.mode = 'allow'\ntool.hit.mode = 'deny'", "-----", "-y---"),
        ("tool.hit.calls_per_minute = 5", "-----", "yy---"),
    ] {
        assert_eq!([modes(policy, &scope()), modes(policy, &enabled)], [plain, with_variable], "{policy}");
    }
    assert_eq!(modes("capability.game.mode = 'allow'", &Scope { read_only: true, ..enabled }), "-----");
    assert_eq!(modes("capability.game.mode = 'allow'", &Scope::default()), "-----");
}

#[tokio::test]
async fn a_denied_tool_is_not_listed_and_says_how_to_grant_it() {
    let rig = Rig::new("");
    assert_eq!(rig.listed(scope()).await, ["repeat"]);
    assert!(rig.denial("hit", json!({"nonsense": 1})).await.contains("gamewarden policy set game.write.hit ask"));
    rig.set_policy("\n[tool.repeat]\nmode = 'deny'");
    assert!(rig.denial("repeat", json!({})).await.contains("[tool.repeat] on line 2"));
}

#[tokio::test]
async fn every_list_holds_against_what_the_call_resolves_to() {
    for (_, key) in Dimension::ALL {
        for entry in ["' goblin '", "16", "'0x10'", "0x10"] {
            let rig = Rig::new(&format!("[capability.game]\n{key} = [{entry}]\n[tool.hit]\nmode = 'allow'"));
            for target in ["Goblin", "16", "nearest"] {
                rig.call("hit", json!({"target": target})).await.unwrap();
            }
            rig.world.lock().nearest = 1;
            for arguments in
                [json!({"target": "OGRE"}), json!({"target": "17"}), json!({"target": "nearest"}), json!({})]
            {
                assert!(rig.denial("hit", arguments).await.contains(key));
            }
            assert_eq!(rig.done(), 3);
        }
    }
}

#[tokio::test]
async fn a_list_binds_only_the_tools_that_reach_its_kind() {
    let rig = Rig::new("[capability.game]\nmode = 'allow'\naction_ids = []\n[tool.cast]\naction_ids = ['*']");
    rig.denial("hit", json!({"target": "Ogre"})).await;
    rig.call("heal", json!({"target": "Ogre"})).await.unwrap();
    rig.call("cast", json!({"target": "Ogre"})).await.unwrap();
}

#[tokio::test]
async fn a_count_is_refused_above_the_bound_and_a_default_is_lowered_to_it() {
    let rig = Rig::new("capability.game.max_results = 2");
    assert!(rig.denial("repeat", json!({"word": "a", "times": "3"})).await.contains("at most 2"));
    assert_eq!(rig.call("repeat", json!({"word": "a"})).await.unwrap()["text"], "aa");
    rig.set_policy("capability.game.max_results = 9");
    assert_eq!(rig.call("repeat", json!({"word": "a"})).await.unwrap()["text"], "aaa");
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_holds_across_callers_tools_and_edits() {
    let policy = "[capability.'game.write']\nmode = 'allow'\ncalls_per_minute = 2\n";
    let rig = Rig::new(policy);
    rig.call("hit", json!({})).await.unwrap();
    tokio::time::sleep(Duration::from_secs(40)).await;
    call(rig.seat("bob", scope()), "heal".into(), json!({})).await.unwrap();
    rig.set_policy(format!("{policy}[tool.hit]\nmode = 'allow'"));
    assert!(rig.denial("hit", json!({})).await.contains("Try again in 2"));
    tokio::time::sleep(Duration::from_secs(21)).await;
    rig.call("hit", json!({})).await.unwrap();
    rig.denial("heal", json!({})).await;
}

#[tokio::test]
async fn a_mistake_opens_nothing_and_names_its_line_and_fix() {
    for (mistake, fix) in [
        ("[tool.heal", "not valid TOML"),
        ("mode = “ask”", "straight quotes"),
        ("calls_per_minuet = 3", "Did you mean calls_per_minute?"),
        ("calls_per_minute = 0", "from 1"),
        ("actors = 'Goblin'", "a list"),
        ("max_results = 3", "no effect on hit"),
        ("[tool.haal]", "Did you mean heal?"),
        ("[capability.'game.wirte']", "Did you mean game.write?"),
        ("[tools.heal]", "Did you mean tool?"),
        ("[tool.HIT]\nmode = 'allow'", "already has a rule"),
        ("[[tool.heal]]", "is not a rule"),
    ] {
        let rig = Rig::new(&format!("[tool.hit]\nmode = 'allow'\n{mistake}\n"));
        let denial = rig.denial("hit", json!({})).await;
        assert!(denial.contains("policy.toml, line 3") && denial.contains(fix), "{denial}");
        assert_eq!(rig.listed(Scope { enabled: vec!["game".into()], ..scope() }).await, ["repeat"]);
    }
}

#[tokio::test]
async fn a_mistake_lifts_no_ban_on_a_read_even_after_a_restart() {
    let mut rig = Rig::new("[tool.repeat]\nmode = 'deny'");
    rig.denial("repeat", json!({})).await;
    rig.set_policy("[tool.repaet]\nmode = 'deny'");
    rig.restart();
    rig.denial("repeat", json!({})).await;
    for never_good in
        ["[tool.repeat]\nmode = 'deny'\n[oops", "[oops\n[tool.repeat]\nmode = 'deny'", "tool.repeat.mode = 'denny'"]
    {
        Rig::new(never_good).denial("repeat", json!({})).await;
    }
}

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let text = "[Capability.\" Game.Write \"]\r\n  MODE = ' Allow'\r\nactors = ['göblin', 'Ogre']\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let rig = Rig::new("");
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16.clone()] {
        rig.set_policy(bytes);
        rig.call("hit", json!({"target": "Ogre"})).await.unwrap();
    }
    for bytes in [utf16[2..].to_vec(), text.chars().map(|letter| letter as u8).collect()] {
        rig.set_policy(bytes);
        assert!(rig.denial("hit", json!({"target": "Ogre"})).await.contains("UTF-8"));
    }
}

#[tokio::test(start_paused = true)]
async fn only_an_edit_that_changes_the_list_is_announced() {
    let rig = Rig::new("");
    let mut changes = rig.seat("ann", scope()).list_changes();
    rig.set_policy("tool.repeat.mode = 'ask'");
    assert!(tokio::time::timeout(Duration::from_secs(5), changes.next()).await.is_err());
    rig.set_policy("tool.hit.mode = 'ask'");
    changes.next().await;
    assert!(changes.next().now_or_never().is_none());
    let explanation = rig.engine.policy.current().explain(&CATALOGUE, &scope(), "hit").unwrap();
    assert_eq!(explanation.because, "[tool.hit] on line 1 of policy.toml says so.");
}
