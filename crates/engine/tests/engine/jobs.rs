use std::time::Duration;

use gamewarden_engine::{Scope, Seat};
use gamewarden_op::{Choice, Code, Result};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::rig::{self, Rig, settle};

const ALLOW: &str = "[capability.\"game.write\"]\nmode = \"allow\"";
const ASK: &str = "[capability.\"game.write\"]\nmode = \"ask\"";

fn seat(rig: &Rig, name: &str) -> Seat {
    rig.seat(name, Scope { toolsets: vec!["game".into(), "jobs".into()], ..Scope::default() })
}

async fn call(rig: &Rig, tool: &str, arguments: Value) -> Result<Value> {
    let outcome = rig::call(seat(rig, "ann"), tool.into(), arguments).await;
    settle().await;
    outcome
}

async fn start(rig: &Rig, name: &str, steps: Value) {
    call(rig, "start_job", json!({"name": name, "steps": steps})).await.unwrap();
}

/// The job's state, and then each step's.
async fn states(rig: &Rig, name: &str) -> String {
    let found = call(rig, "get_job", json!({"id": name})).await.unwrap();
    let all = [&found["job"]].into_iter().chain(found["steps"].as_array().unwrap());
    all.map(|it| it["state"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

async fn update(rig: &Rig, action: &str, steps: Value) -> Result<Value> {
    call(rig, "update_job", json!({"id": "a", "action": action, "steps": steps, "resume": true})).await
}

fn hit(target: &str, seconds: u64) -> Value {
    json!({"tool": "hit", "args": {"target": target, "seconds": seconds}})
}

async fn pass(seconds: u64) {
    sleep(Duration::from_secs(seconds)).await;
}

#[tokio::test(start_paused = true)]
async fn results_feed_later_steps_whole_and_conditions_skip() {
    let rig = Rig::new(ALLOW);
    let steps = json!([
        {"id": "long", "tool": "repeat", "args": {"word": "x", "times": 30_000}},
        {"tool": "wait", "args": {"seconds": 3600}, "id": null, "note": null},
        {"tool": "repeat", "args": {"word": "Ogre", "times": 1}, "if": "{{s1.waited}} >= 3600"},
        {"tool": "hit", "args": {"target": "Goblin"}, "if": "!{{s2.text}}"},
        {"tool": "hit", "args": {"target": "{{s2.text}}"}, "if": "{{long.text}} != {{s2.text}}"},
        {"tool": "repeat", "args": {"word": "{{long.text}}"}},
    ]);
    start(&rig, "a", steps).await;
    assert!(rig.engine.is_busy());
    pass(3601).await;
    assert_eq!(states(&rig, "A").await, "pending done done done skipped done failed");
    assert_eq!(rig.world.lock().done, [("hit", "Ogre".into())]);
    let failure = call(&rig, "get_job", json!({"id": "a", "step": "s5"})).await.unwrap();
    assert!(failure["steps"][0]["error"].as_str().unwrap().contains("at most 2000 bytes"), "{failure}");
    assert!(!rig.engine.is_busy());
}

#[tokio::test(start_paused = true)]
async fn what_could_not_run_is_refused_at_the_start() {
    let rig = Rig::new("");
    let word = |word: &str| json!({"tool": "repeat", "args": {"word": word}});
    for (steps, why) in [
        (json!([]), "is empty"),
        (json!([word("{{s2.text}}"), word("b")]), "{{s2.text}} refers to no earlier step"),
        (json!([word("a"), word("{{s1}}")]), "names no field"),
        (json!([{"id": "x", "tool": "wait"}, {"id": "x", "tool": "wait"}]), "earlier step has that id"),
        (json!([{"tool": "repaet"}]), "Did you mean repeat?"),
        (json!([word("a"), {"tool": "repeat", "args": {"wrod": "{{s1.text}}"}}]), "Did you mean `word`?"),
        (json!([word("a"), word("{{s1.text}")]), "is malformed"),
        (json!([word("a"), {"tool": "wait", "timeout": 1}]), "item 2"),
        (json!([{"tool": "list_jobs"}]), "cannot be a step"),
        (json!([{"tool": "wait", "if": "yes"}]), "not a condition"),
        (json!([hit("Ogre", 0)]), "off by default"),
    ] {
        let error = call(&rig, "start_job", json!({"name": "a", "steps": steps})).await.unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
    assert_eq!(call(&rig, "list_jobs", json!({})).await.unwrap()["jobs"], json!([]));
    assert!(call(&rig, "wait", json!({"seconds": 60})).await.unwrap_err().to_string().contains("start_job"));
}

#[tokio::test(start_paused = true)]
async fn a_step_meets_the_policy_of_its_moment_and_is_then_repaired() {
    let rig = Rig::new(ALLOW);
    let name = json!({"tool": "repeat", "args": {"word": "Ogre", "times": 1}});
    start(&rig, "a", json!([name, {"tool": "wait", "args": {"seconds": 5}}, hit("{{s1.text}}", 0), hit("Dragon", 0)]))
        .await;
    assert_eq!(update(&rig, "skip", Value::Null).await.unwrap_err().code, Code::Conflict);
    rig.set_policy(format!("{ALLOW}\nactors = [\"Goblin\"]"));
    pass(6).await;
    assert_eq!(states(&rig, "a").await, "pending done done failed queued");
    assert_eq!(call(&rig, "resume_job", json!({"id": "a"})).await.unwrap_err().code, Code::Conflict);
    update(&rig, "skip", Value::Null).await.unwrap();
    assert_eq!(states(&rig, "a").await, "pending done done skipped failed");
    update(&rig, "replace_remaining", json!([hit("{{s1.text}}", 0)])).await.unwrap();
    rig.set_policy(ALLOW);
    update(&rig, "retry", Value::Null).await.unwrap();
    update(&rig, "append", json!([hit("Goblin", 0)])).await.unwrap();
    pass(1).await;
    assert_eq!(states(&rig, "a").await, "completed done done skipped done done");
    assert_eq!(rig.world.lock().done, [("hit", "Ogre".into()), ("hit", "Goblin".into())]);
}

#[tokio::test(start_paused = true)]
async fn pause_interrupts_a_wait_and_lets_a_sent_write_finish() {
    let rig = Rig::new(ALLOW);
    start(&rig, "a", json!([{"tool": "wait", "args": {"seconds": 100}}, hit("Ogre", 5), hit("Ogre", 0)])).await;
    pass(90).await;
    assert_eq!(call(&rig, "pause_job", json!({"id": "a"})).await.unwrap()["state"], "paused");
    pass(90).await;
    assert_eq!(states(&rig, "a").await, "paused interrupted queued queued");
    call(&rig, "resume_job", json!({"id": "a"})).await.unwrap();
    pass(102).await;
    call(&rig, "pause_job", json!({"id": "a"})).await.unwrap();
    assert_eq!((states(&rig, "a").await.as_str(), rig.done()), ("paused done done queued", 1));
    assert!(update(&rig, "skip", Value::Null).await.unwrap_err().message.contains("s3, which has not run"));
    assert!(call(&rig, "update_job", json!({"id": "a", "action": "skip", "step": "s2"})).await.is_err());
    call(&rig, "cancel_job", json!({"id": "a"})).await.unwrap();
    assert_eq!(call(&rig, "resume_job", json!({"id": "a"})).await.unwrap_err().code, Code::Conflict);
}

#[tokio::test(start_paused = true)]
async fn a_steps_request_is_its_own_and_goes_when_the_step_is_stopped() {
    let rig = Rig::new(ASK);
    let mut impatient = hit("Ogre", 0);
    impatient["timeout_seconds"] = 200.into();
    start(&rig, "a", json!([hit("Ogre", 0), impatient, hit("Ogre", 0)])).await;
    call(&rig, "pause_job", json!({"id": "a"})).await.unwrap();
    assert!(rig.engine.desk().requests.is_empty());
    call(&rig, "resume_job", json!({"id": "a"})).await.unwrap();
    let request = rig.only_request();
    let direct = rig.start("ann", "hit", hit("Ogre", 0)["args"].take()).await;
    rig.engine.dismiss(&seat(&rig, "ann").caller);
    direct.abort();
    pass(120).await;
    let reason = call(&rig, "get_job", json!({"id": "a"})).await.unwrap()["job"]["reason"].to_string();
    assert!(reason.contains(&request.id) && rig.only_request().id == request.id, "{reason}");
    rig.answer(Choice::Once);
    pass(202).await;
    assert_eq!((states(&rig, "a").await.as_str(), rig.engine.desk().requests.len()), ("pending done failed queued", 0));
    update(&rig, "retry", Value::Null).await.unwrap();
    rig.answer(Choice::Decline);
    pass(1).await;
    update(&rig, "retry", Value::Null).await.unwrap();
    rig.answer(Choice::Session);
    pass(1).await;
    assert_eq!((states(&rig, "a").await.as_str(), rig.done()), ("completed done done done", 3));
}

#[tokio::test(start_paused = true)]
async fn one_step_acts_at_a_time_and_a_question_holds_up_nobody() {
    let rig = Rig::new(&format!("{ALLOW}\n[tool.heal]\nmode = \"ask\""));
    start(&rig, "asks", json!([{"tool": "heal", "args": {"target": "Ogre"}}])).await;
    start(&rig, "a", json!([hit("Ogre", 60)])).await;
    start(&rig, "b", json!([hit("Goblin", 1)])).await;
    start(&rig, "reads", json!([{"tool": "repeat", "args": {"word": "x"}}])).await;
    rig::call(seat(&rig, "elsewhere"), "start_job".into(), json!({"name": "c", "steps": [hit("Dragon", 1)]}))
        .await
        .unwrap();
    pass(50).await;
    assert_eq!(rig.world.lock().done.pop(), Some(("hit", "Dragon".into())));
    assert_eq!((states(&rig, "reads").await.as_str(), rig.done()), ("completed done", 0));
    // Were this to wait, job b would be done before it is asked for.
    call(&rig, "get_job", json!({"id": "asks", "wait_seconds": 40})).await.unwrap();
    assert_eq!(rig.done(), 0);
    let job_b = async |wait: u32| call(&rig, "get_job", json!({"id": "b", "wait_seconds": wait})).await.unwrap();
    assert!(job_b(0).await["job"]["reason"].to_string().contains("hit"), "it says what is in its way");
    assert_eq!(job_b(40).await["job"]["state"], "completed");
    assert_eq!(rig.world.lock().done, [("hit", "Ogre".into()), ("hit", "Goblin".into())]);
}

#[tokio::test(start_paused = true)]
async fn an_assistant_neither_sees_anothers_job_nor_borrows_its_permissions() {
    let rig = Rig::new(ALLOW);
    start(&rig, "a", json!([{"tool": "wait", "args": {"seconds": 5}}, hit("Ogre", 0)])).await;
    let by = async |seat, tool: &str| rig::call(seat, tool.into(), json!({"id": "a"})).await;
    for tool in ["get_job", "cancel_job", "resume_job"] {
        assert_eq!(by(seat(&rig, "bob"), tool).await.unwrap_err().code, Code::NotFound);
    }
    assert_eq!(rig::call(seat(&rig, "bob"), "list_jobs".into(), json!({})).await.unwrap()["jobs"], json!([]));
    by(seat(&rig, "terminal"), "pause_job").await.unwrap();
    assert_eq!(by(seat(&rig, "terminal"), "resume_job").await.unwrap()["state"], "queued");
    let looker = rig.seat("terminal", Scope { read_only: true, ..seat(&rig, "ann").caller.scope.clone() });
    assert_eq!(by(looker, "resume_job").await.unwrap_err().code, Code::Denied);
    let reader = rig.seat("ann", Scope { read_only: true, ..seat(&rig, "ann").caller.scope.clone() });
    by(reader, "resume_job").await.unwrap();
    pass(6).await;
    assert_eq!((states(&rig, "a").await.as_str(), rig.done()), ("pending done failed", 0));
}

#[tokio::test(start_paused = true)]
async fn lists_page_and_a_long_job_shows_the_steps_around_its_current_one() {
    let rig = Rig::new("");
    let mut steps = vec![json!({"tool": "repeat", "args": {"word": "x", "times": 9_000}}); 300];
    steps[250] = json!({"tool": "wait", "args": {"seconds": 60}});
    start(&rig, "a", steps.into()).await;
    for _ in 0..2 {
        start(&rig, "b", json!([{"tool": "wait", "args": {"seconds": 0}}])).await;
    }
    let found = call(&rig, "get_job", json!({"id": "a", "log_lines": 200})).await.unwrap();
    assert!(found["incomplete"].is_null() && found["steps"][0]["cut"] == true, "{found}");
    assert_eq!((&found["steps"][5]["id"], &found["job"]["progress"]), (&json!("s251"), &json!("250/300")));
    let first = call(&rig, "list_jobs", json!({"limit": 2})).await.unwrap();
    let rest = call(&rig, "list_jobs", json!({"cursor": first["nextCursor"]})).await.unwrap();
    assert_eq!(rest, call(&rig, "list_jobs", json!({"include_finished": false})).await.unwrap());
    assert_eq!(call(&rig, "get_job", json!({"id": "b"})).await.unwrap_err().candidates.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_holds_if_the_hub_dies_during_the_write() {
    let mut rig = Rig::new(ALLOW);
    start(&rig, "a", json!([hit("Ogre", 100), hit("Ogre", 0)])).await;
    assert_eq!(call(&rig, "cancel_job", json!({"id": "a"})).await.unwrap()["state"], "running");
    rig.restart();
    assert_eq!(states(&rig, "a").await, "cancelled unknown queued");
}
