use gamewarden_op::{Choice, Code};
use serde_json::json;

use crate::rig::{Rig, awaited_id, scope, settle};

const ASK: &str = "[capability.game]\nmode = 'ask'\n";

async fn reasons(rig: &Rig) -> Vec<String> {
    rig.log().await.into_iter().filter(|it| it.decision == "withdrawn").map(|it| it.note).collect()
}

#[tokio::test(start_paused = true)]
async fn an_approval_does_not_cover_other_numbers_than_were_shown() {
    let rig = Rig::new(ASK);
    let waiting = rig.start("ann", "hit", json!({"target": "Ogre"})).await;
    rig.world.lock().wounds = 7;
    rig.answer(Choice::Once);
    settle().await;
    assert_eq!((rig.only_request().preview, rig.done()), (vec!["Ogre: HP 0 → 2".into()], 0));
    rig.answer(Choice::Once);
    waiting.await.unwrap().unwrap();
}

#[tokio::test(start_paused = true)]
async fn an_unused_answer_is_listed_and_ends_when_revoked_or_when_the_policy_changes() {
    let rig = Rig::new(ASK);
    let ask = async || awaited_id(rig.call("hit", json!({})).await.unwrap_err());
    let id = ask().await;
    rig.answer(Choice::Once);
    assert_eq!((rig.engine.desk().unused[0].id.as_str(), rig.engine.revoke(Some(&id))), (id.as_str(), 1));
    for (choice, policy) in [(Choice::Once, "tool.hit.mode = 'ask'"), (Choice::Always, ASK)] {
        ask().await;
        rig.answer(choice);
        rig.set_policy(policy);
    }
    ask().await;
    assert_eq!((rig.done(), reasons(&rig).await.len()), (0, 3));
    rig.answer(Choice::Decline);
    rig.set_policy("tool.hit.mode = 'allow'");
    rig.call("hit", json!({})).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_request_is_logged_at_once_and_ends_with_its_caller_or_the_hub() {
    let rig = Rig::new(ASK);
    rig.start("bob", "hit", json!({})).await.abort();
    let waiting = rig.start("ann", "hit", json!({})).await;
    rig.engine.dismiss(&rig.seat("bob", scope()).caller);
    assert_eq!(rig.only_request().caller, "ann");
    assert!(rig.log().await.iter().any(|it| it.caller == "ann" && it.decision == "awaiting"));
    rig.engine.close().await;
    assert_eq!(waiting.await.unwrap().unwrap_err().code, Code::Failed);
    assert_eq!(reasons(&rig).await, ["Its caller has gone.", "The hub stopped."]);
}
