use std::{sync::atomic::Ordering, time::Duration};

use gamewarden_engine::{
    CALL_LIMIT,
    approvals::{LIFETIME, MOST_REQUESTS, MOST_REQUESTS_PER_CALLER, SESSION},
};
use gamewarden_op::{Choice, Code, Request, Service};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::rig::{Rig, awaited_id, call, scope, settle};

const ASK: &str = "[capability.game]\nmode = 'ask'\n";

fn goblin() -> Value {
    json!({"target": "Goblin"})
}

#[tokio::test(start_paused = true)]
async fn a_call_waits_shows_its_preview_and_runs_once_approved() {
    let rig = Rig::new(ASK);
    let waiting = rig.start("ann", "hit", goblin()).await;
    let request = rig.only_request();
    assert_eq!((request.caller.as_str(), json!(request.arguments), request.awaited), ("ann", goblin(), true));
    assert_eq!((request.preview, rig.done()), (vec!["Goblin: HP 7 → 2".into()], 0));
    rig.answer(Choice::Once);
    assert_eq!(waiting.await.unwrap().unwrap()["text"], "Goblin");

    let declined = rig.start("ann", "hit", goblin()).await;
    rig.answer(Choice::Decline);
    assert_eq!((declined.await.unwrap().unwrap_err().code, rig.done()), (Code::Denied, 1));
}

#[tokio::test(start_paused = true)]
async fn an_approval_is_for_one_retry_of_the_same_call_by_the_same_caller() {
    let rig = Rig::new(ASK);
    let started = Instant::now();
    let id = awaited_id(rig.call("hit", json!({"target": "Goblin", "seconds": 1})).await.unwrap_err());
    assert!((CALL_LIMIT - Duration::from_secs(5)..CALL_LIMIT).contains(&started.elapsed()));
    let same = json!({"seconds": "1", "target": "Goblin", "price": null});
    assert_eq!(awaited_id(rig.call("hit", same.clone()).await.unwrap_err()), id);
    rig.answer(Choice::Once);
    for (caller, tool, arguments) in
        [("bob", "hit", same.clone()), ("ann", "heal", same.clone()), ("ann", "hit", goblin())]
    {
        assert_ne!(awaited_id(rig.start(caller, tool, arguments).await.await.unwrap().unwrap_err()), id);
    }
    assert_eq!(rig.done(), 0);
    rig.call("hit", same.clone()).await.unwrap();
    assert_ne!(awaited_id(rig.call("hit", same).await.unwrap_err()), id);
    assert_eq!(rig.done(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn of_racing_retries_exactly_one_runs() {
    for choice in [Choice::Once, Choice::Session, Choice::Always].repeat(10) {
        let rig = Rig::new(ASK);
        let racers: Vec<_> = (0..8).map(|_| rig.seat("ann", scope())).collect();
        let (arrived, mut arrivals) = tokio::sync::mpsc::unbounded_channel();
        let racing = racers.into_iter().map(|seat| {
            let (arrived, request) = (arrived.clone(), Request::new("hit", serde_json::from_value(goblin()).unwrap()));
            tokio::spawn(
                async move { seat.call(request, Some(std::sync::Arc::new(move |_| _ = arrived.send(())))).await },
            )
        });
        let racing: Vec<_> = racing.collect();
        for _ in 0..racing.len() {
            arrivals.recv().await;
        }
        rig.answer(choice);
        let outcomes = futures_util::future::join_all(racing).await;
        assert_eq!((outcomes.into_iter().flatten().flatten().count(), rig.done()), (1, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn an_approval_does_not_follow_a_name_to_another_target() {
    let rig = Rig::new(ASK);
    let waiting = rig.start("ann", "hit", json!({"target": "nearest"})).await;
    rig.world.lock().nearest = 2;
    rig.answer(Choice::Once);
    settle().await;
    assert_eq!((rig.only_request().preview, rig.done()), (vec!["Dragon: HP 7 → 2".into()], 0));
    rig.answer(Choice::Once);
    assert_eq!(waiting.await.unwrap().unwrap()["text"], "Dragon");
}

#[tokio::test(start_paused = true)]
async fn requests_and_unused_approvals_expire() {
    let rig = Rig::new(ASK);
    let first = awaited_id(rig.call("hit", goblin()).await.unwrap_err());
    sleep(LIFETIME).await;
    assert_eq!(rig.engine.answer(&first, Choice::Once, "").unwrap_err().code, Code::NotFound);
    rig.call("hit", goblin()).await.unwrap_err();
    rig.answer(Choice::Once);
    sleep(LIFETIME).await;
    assert!(!rig.engine.is_busy());
    awaited_id(rig.call("hit", goblin()).await.unwrap_err());
}

#[tokio::test(start_paused = true)]
async fn a_session_covers_one_caller_and_tool_within_the_limits_until_it_ends() {
    let rig = Rig::new(&format!("{ASK}actors = ['Goblin', 'Ogre']"));
    for is_revoked in [false, true] {
        let first = rig.start("ann", "hit", goblin()).await;
        rig.answer(Choice::Session);
        first.await.unwrap().unwrap();
        rig.call("hit", json!({"target": "Ogre", "price": 5})).await.unwrap();
        rig.denial("hit", json!({"target": "Dragon"})).await;
        awaited_id(rig.call("heal", goblin()).await.unwrap_err());
        awaited_id(call(rig.seat("bob", scope()), "hit".into(), goblin()).await.unwrap_err());
        if is_revoked {
            assert_eq!(rig.engine.revoke(None), 1);
        }
        sleep(if is_revoked { LIFETIME } else { SESSION }).await;
    }
    awaited_id(rig.call("hit", goblin()).await.unwrap_err());
}

#[tokio::test(start_paused = true)]
async fn always_writes_a_rule_and_a_critical_tool_offers_neither() {
    let rig = Rig::new(&format!("{ASK}actors = ['Goblin'] # mine\n"));
    let first = rig.start("ann", "hit", goblin()).await;
    rig.answer(Choice::Always);
    first.await.unwrap().unwrap();
    assert!(rig.policy_text().ends_with("# mine\n\n[tool.hit]\nmode = \"allow\"\n"));
    rig.call("hit", goblin()).await.unwrap();
    rig.denial("hit", json!({"target": "Ogre"})).await;

    rig.set_policy("tool.discard.mode = 'allow'");
    let id = awaited_id(rig.call("discard", goblin()).await.unwrap_err());
    assert_eq!(rig.only_request().choices, [Choice::Once, Choice::Decline]);
    assert!([Choice::Session, Choice::Always].iter().all(|choice| rig.engine.answer(&id, *choice, "").is_err()));
}

#[tokio::test(start_paused = true)]
async fn the_policy_is_asked_again_and_a_rate_limit_spends_no_approval() {
    let rig = Rig::new(&format!("{ASK}calls_per_minute = 1\n[tool.heal]\nmode = 'allow'"));
    rig.call("hit", goblin()).await.unwrap_err();
    rig.answer(Choice::Once);
    rig.call("heal", goblin()).await.unwrap();
    assert!(rig.denial("hit", goblin()).await.contains("per minute"));
    sleep(Duration::from_secs(60)).await;
    rig.call("hit", goblin()).await.unwrap();

    rig.set_policy(ASK);
    let waiting = rig.start("ann", "hit", goblin()).await;
    rig.answer(Choice::Once);
    rig.set_policy("tool.hit.mode = 'deny'");
    assert_eq!((waiting.await.unwrap().unwrap_err().code, rig.done()), (Code::Denied, 2));
}

#[tokio::test(start_paused = true)]
async fn the_queue_is_bounded_for_each_caller_and_for_all() {
    let rig = Rig::new(ASK);
    for n in 0..MOST_REQUESTS {
        rig.start(&(n / MOST_REQUESTS_PER_CALLER).to_string(), "hit", json!({"extra": n})).await;
        if n + 1 == MOST_REQUESTS_PER_CALLER {
            let refused = rig.start("0", "hit", goblin()).await.await.unwrap().unwrap_err();
            assert!(refused.message.contains("This client already has"));
        }
    }
    assert!(rig.denial("hit", goblin()).await.contains("already wait"));
    assert_eq!(rig.engine.desk().requests.len(), MOST_REQUESTS);
    rig.set_policy("# Nothing is allowed.");
    assert!(rig.engine.desk().requests.is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_operation_asks_again_with_the_real_numbers() {
    let (rig, purchase) = (Rig::new(ASK), json!({"price": 300}));
    for (choice, done) in [(Choice::Decline, 0), (Choice::Once, 1)] {
        let first = rig.start("ann", "hit", purchase.clone()).await;
        rig.answer(Choice::Once);
        let id = awaited_id(first.await.unwrap().unwrap_err());
        let request = rig.only_request();
        assert_eq!((request.id, request.mid_run, request.preview), (id, true, vec!["It costs 300 gil".into()]));
        rig.answer(choice);
        settle().await;
        assert_eq!((rig.call("hit", purchase.clone()).await.is_ok(), rig.done()), (choice == Choice::Once, done));
    }
}

#[tokio::test(start_paused = true)]
async fn the_desktop_is_notified_only_when_nobody_is_looking() {
    let rig = Rig::new(ASK);
    let watcher = rig.engine.watch();
    rig.start("ann", "hit", goblin()).await;
    sleep(Duration::from_secs(5)).await;
    assert_eq!(rig.alerts.load(Ordering::Relaxed), 0);
    drop(watcher);
    sleep(Duration::from_secs(30)).await;
    assert_eq!(rig.alerts.load(Ordering::Relaxed), 1);
    for caller in ["bob", "cat", "dan"] {
        rig.start(caller, "hit", goblin()).await.abort();
    }
    sleep(Duration::from_secs(60)).await;
    assert_eq!(rig.alerts.load(Ordering::Relaxed), 3, "one at once, and one for the two that came too soon after");
}

#[tokio::test(start_paused = true)]
async fn a_client_answers_only_its_own_requests_and_only_where_the_policy_says() {
    let rig = Rig::new(ASK);
    let (ann, bob) = (rig.seat("ann", scope()), rig.seat("bob", scope()));
    let request = Request { can_elicit: true, ..Request::new("hit", Default::default()) };
    let awaited = ann.call(request.clone(), None).await.unwrap_err().approval.unwrap();
    assert!(awaited.question.is_none() && ann.reply(awaited.id.clone(), Choice::Once).await.is_err());

    rig.set_policy(format!("{ASK}[approvals]\nelicitation = true"));
    assert!(ann.call(request.clone(), None).await.unwrap_err().approval.unwrap().question.is_some());
    assert!(
        bob.reply(awaited.id.clone(), Choice::Once).await.is_err()
            && ann.reply(awaited.id.clone(), Choice::Always).await.is_err()
    );
    ann.reply(awaited.id.clone(), Choice::Once).await.unwrap();
    ann.call(request, None).await.unwrap();
}
