use gamewarden_op::{Code, Result};
use serde_json::{Value, json};

use crate::rig::Rig;

async fn call(tool: &str, arguments: Value) -> Result<Value> {
    Rig::new("").call(tool, arguments).await
}

#[tokio::test]
async fn numbers_and_nulls_are_taken_as_models_write_them() {
    for times in [json!(2), json!(2.0), json!(" 2")] {
        assert_eq!(call("repeat", json!({"word": "a", "times": times})).await.unwrap(), json!({"text": "aa"}));
    }
    assert_eq!(call("repeat", json!({"word": 7, "times": null})).await.unwrap(), json!({"text": "777"}));
}

#[tokio::test]
async fn bad_arguments_name_the_fix() {
    for (arguments, expected) in [
        (json!({}), "`word` is missing"),
        (json!({"word": []}), "`word` must be a string"),
        (json!({"word": "a".repeat(2001)}), "at most 2000 bytes"),
        (json!({"word": "a", "times": 0}), "a whole number from 1 up to 100000"),
        (json!({"word": "a", "times": 1.5}), "a whole number"),
        (json!({"word": ["a".repeat(300_000)]}), "over 256 KiB"),
        (json!({"word": "a", "time": 1}), "Did you mean `times`?"),
    ] {
        let error = call("repeat", arguments).await.unwrap_err();
        assert!(error.code == Code::InvalidArguments && error.to_string().contains(expected), "{error}");
    }
    assert!(call("repaet", json!({})).await.unwrap_err().to_string().contains("Did you mean repeat?"));
}

#[tokio::test(start_paused = true)]
async fn a_call_is_bounded_in_size_time_and_damage() {
    let large = call("repeat", json!({"word": "abc", "times": 100_000})).await.unwrap();
    assert!(large.to_string().len() < 10_000 && large["incomplete"].is_string());
    assert_eq!(call("repeat", json!({"word": "hang"})).await.unwrap_err().code, Code::Timeout);
    assert_eq!(call("repeat", json!({"word": "panic"})).await.unwrap_err().code, Code::Failed);
}

#[tokio::test(start_paused = true)]
async fn a_write_outlives_its_call_and_a_repeat_collects_it() {
    let rig = Rig::new("tool.hit.mode = 'allow'");
    let slow = json!({"seconds": 60});
    assert_eq!(rig.call("hit", slow.clone()).await.unwrap_err().code, Code::Timeout);
    assert!(rig.call("hit", slow).await.is_ok());
    assert_eq!(rig.done(), 1);

    rig.start("ann", "hit", json!({"seconds": 1})).await.abort();
    let twins =
        [rig.start("ann", "hit", json!({"seconds": 2})).await, rig.start("ann", "hit", json!({"seconds": 2})).await];
    for twin in twins {
        twin.await.unwrap().unwrap();
    }
    assert_eq!(rig.done(), 4, "a cancelled write ends, and two that were both meant both run");
}
