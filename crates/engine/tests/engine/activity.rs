use gamewarden_engine::activity::{Decision, Filter, Kind};
use gamewarden_op::Choice;
use serde_json::json;

use crate::rig::{Rig, settle};

#[tokio::test(start_paused = true)]
async fn every_call_denial_and_approval_is_logged_without_secrets() {
    let rig = Rig::new("tool.hit.mode = 'ask'");
    rig.call("repeat", json!({"word": "is hunter2 right?"})).await.unwrap();
    rig.call("hunter2", json!({})).await.unwrap_err();
    rig.denial("heal", json!({"extra": {"apiKey": "k-123456"}})).await;
    rig.start("ann", "repeat", json!({"word": "hang"})).await.abort();
    settle().await;
    rig.call("hit", json!({"target": "Ogre"})).await.unwrap_err();
    rig.answer(Choice::Once);
    rig.call("hit", json!({"target": "Ogre"})).await.unwrap();

    let log = rig.log().await;
    let lines: Vec<_> =
        log.iter().map(|it| format!("{} {} {} {}", it.kind, it.tool, it.decision, it.outcome)).collect();
    let expected = [
        "read repeat allowed ok",
        "read [redacted] none error",
        "write heal denied not_run",
        "read repeat allowed cancelled",
        "write hit awaiting not_run",
        "approval hit approved ok",
        "write hit approved ok",
    ];
    assert_eq!(lines, expected);
    assert!(
        log[4].approval.is_some()
            && log[4..].iter().all(|it| it.approval == log[4].approval && it.preview.contains("Ogre"))
    );
    for file in rig.home.path().read_dir().unwrap() {
        let content = String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).into_owned();
        assert!(!content.contains("hunter2") && !content.contains("k-123456"));
    }

    for (filter, ids) in [
        (Filter { kind: Some(Kind::Write), text: Some("OGRE".into()), ..Filter::default() }, vec![5, 7]),
        (Filter { decision: Some(Decision::Denied), caller: Some("an".into()), ..Filter::default() }, vec![3]),
        (Filter { notable: true, after: Some(0), limit: Some(2), ..Filter::default() }, vec![2, 3]),
        (Filter { text: Some("%".into()), ..Filter::default() }, vec![]),
    ] {
        assert_eq!(Vec::from_iter(rig.engine.activity.query(filter).await.unwrap().iter().map(|it| it.id)), ids);
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_is_on_disk_before_it_runs() {
    let mut rig = Rig::new("tool.hit.mode = 'allow'");
    rig.start("ann", "hit", json!({"seconds": 30})).await;
    assert_eq!((rig.log().await[0].outcome.as_str(), rig.done()), ("running", 0));
    rig.restart();
    assert_eq!(rig.log().await[0].outcome, "unknown");
}

#[tokio::test]
async fn with_a_newer_log_reads_go_on_and_writes_are_refused() {
    let rig = Rig::new("tool.hit.mode = 'allow'");
    let path = rig.home.path().join("gamewarden.db");
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = std::fs::read(&path).unwrap();
    assert!(rig.call("hit", json!({})).await.unwrap_err().message.contains("newer Gamewarden"));
    rig.call("repeat", json!({"word": "a"})).await.unwrap();
    assert_eq!((rig.done(), std::fs::read(&path).unwrap()), (0, before));
}

#[tokio::test]
async fn a_flood_of_reads_is_bounded_and_pushes_out_no_write() {
    let rig = Rig::new("tool.hit.mode = 'allow'");
    rig.call("hit", json!({})).await.unwrap();
    for _ in 0..13_000 {
        rig.call("repeat", json!({"word": "a"})).await.unwrap();
    }
    let oldest =
        rig.engine.activity.query(Filter { after: Some(0), limit: Some(2), ..Filter::default() }).await.unwrap();
    assert!(oldest[0].tool == "hit" && oldest[1].id > 2_000, "{oldest:?}");
}

#[tokio::test]
async fn entries_wait_for_a_log_that_cannot_take_them_yet() {
    let rig = Rig::new("");
    rig.log().await;
    let other = rusqlite::Connection::open(rig.home.path().join("gamewarden.db")).unwrap();
    other.execute_batch("ALTER TABLE activity RENAME TO aside").unwrap();
    rig.denial("hit", json!({})).await;
    rig.engine.activity.query(Filter::default()).await.unwrap_err();
    other.execute_batch("ALTER TABLE aside RENAME TO activity").unwrap();
    assert_eq!(rig.log().await[0].decision, "denied");
}
