use std::sync::Arc;

use gamewarden_engine::{Caller, Catalogue, Scope};
use gamewarden_op::{Code, Context, Definition, Effect, NoInput, Operation, Result, Spec, Toolset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const READ: Spec = Spec {
    name: "repeat",
    title: "",
    description: "",
    effect: Effect::Read,
    capability: "test.read",
    command: "",
    positional: None,
};

#[derive(Deserialize, JsonSchema)]
struct Input {
    word: String,
    #[schemars(range(min = 1, max = 100_000))]
    times: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    text: String,
}

struct Repeat;

impl Operation for Repeat {
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = READ;

    async fn run(_: &Context, input: Input) -> Result<Output> {
        match input.word.as_str() {
            "panic" => panic!("as asked"),
            "hang" => std::future::pending().await,
            word => Ok(Output { text: word.repeat(input.times.unwrap_or(1)) }),
        }
    }
}

struct Erase;

impl Operation for Erase {
    type Input = NoInput;
    type Output = Output;
    const SPEC: Spec = Spec { name: "erase", effect: Effect::Write, capability: "test.write", ..READ };

    async fn run(_: &Context, _: NoInput) -> Result<Output> {
        Ok(Output { text: "erased".into() })
    }
}

fn catalogue() -> Catalogue {
    let definitions = vec![Definition::of::<Repeat>(), Definition::of::<Erase>()];
    Catalogue::new(vec![Toolset { name: "test", about: "", instructions: "", definitions }])
}

fn scope(toolset: &str) -> Scope {
    Scope { toolsets: vec![toolset.into()], read_only: false }
}

async fn call_in(scope: Scope, name: &str, arguments: Value) -> Result<Value> {
    let caller = Caller { scope, services: Arc::default(), patient: false };
    let arguments = serde_json::from_value(arguments).unwrap();
    let answer = catalogue().call(&caller, name, arguments, Box::new(drop)).await?;
    Ok(serde_json::from_str(answer.json.get()).unwrap())
}

async fn call(name: &str, arguments: Value) -> Result<Value> {
    call_in(scope("test"), name, arguments).await
}

#[tokio::test]
async fn what_is_not_listed_does_not_run() {
    let names = |toolset| catalogue().list(&scope(toolset)).into_iter().map(|it| it.name).collect::<Vec<_>>();
    assert_eq!(names("test"), ["repeat"]);
    assert!(names("other").is_empty());
    assert_eq!(call("erase", json!({})).await.unwrap_err().code, Code::Denied);
    assert_eq!(call_in(scope("other"), "repeat", json!({"word": "a"})).await.unwrap_err().code, Code::Denied);
}

#[tokio::test]
async fn numbers_and_nulls_are_taken_as_models_write_them() {
    for times in [json!(2), json!(2.0), json!(" 2")] {
        assert_eq!(call("repeat", json!({"word": "a", "times": times})).await.unwrap(), json!({"text": "aa"}));
    }
    assert_eq!(call("repeat", json!({"word": 7, "times": null})).await.unwrap(), json!({"text": "7"}));
}

#[tokio::test]
async fn bad_arguments_name_the_fix() {
    for (arguments, expected) in [
        (json!({}), "`word` is missing"),
        (json!({"word": []}), "`word` must be a string"),
        (json!({"word": "a".repeat(2001)}), "at most 2000 bytes"),
        (json!({"word": "a", "times": 0}), "a whole number from 1 up to 100000"),
        (json!({"word": "a", "times": 1.5}), "a whole number"),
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
