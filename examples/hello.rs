//! A provider on the Rust client: `cargo run -p gamewarden-provider --example hello`.
//!
//! Type `job` to start a job that chains its tools, or `jobs` or `status`.

use std::time::Duration;

use gamewarden_provider::{Call, Error, Hub, Provider, Result, Tool, Value, json};

async fn greet(call: Call) -> Result<Value> {
    Ok(json!({"greeting": format!("Hello, {}!", call.arguments["name"].as_str().unwrap_or("adventurer"))}))
}

async fn print(call: Call) -> Result<Value> {
    // As JSON, so that a caller's text cannot drive this terminal.
    println!("printed: {}", call.arguments["text"]);
    Ok(json!({"printed": call.arguments["text"]}))
}

/// A cancellation drops this future in its sleep.
async fn countdown(call: Call) -> Result<Value> {
    let seconds = call.arguments["seconds"].as_f64().unwrap_or(3.0) as u64;
    for left in (1..=seconds).rev() {
        call.progress(format!("{left} s left"));
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    Ok(json!({"seconds": seconds}))
}

async fn pretend_purchase(call: Call) -> Result<Value> {
    let (item, gil) = (call.arguments["item"].as_str().unwrap_or("Hi-Potion"), 1200);
    if call.hub.permission("spend_gil").await? == "deny" {
        return Err(Error::denied("Spending is switched off."));
    }
    // Only now is the price known, so the user is asked again.
    let approved = call.approve("spend_gil", &format!("Buy {item} for {gil} gil")).await?;
    Ok(json!({"item": item, "gil": gil, "approved": approved}))
}

async fn obey(hub: &Hub, command: &str) -> Result<Value> {
    let steps = json!([
        {"id": "hi", "tool": "hello_greet"},
        {"id": "count", "tool": "hello_countdown", "args": {"seconds": 3}},
        {"tool": "wait", "args": {"seconds": 0.1}},
        {"id": "buy", "tool": "hello_pretend_purchase"},
        {"tool": "hello_print", "args": {"text": "{{hi.greeting}} {{count.seconds}} s, approved: {{buy.approved}}"}},
    ]);
    match command {
        "job" => hub.call("start_job", json!({"name": "Hello", "steps": steps})).await,
        "jobs" => hub.call("list_jobs", json!({})).await,
        "status" => hub.status().await,
        _ => Err(Error::invalid("Type job, jobs or status.")),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::process::ExitCode {
    let takes = |name: &str, schema: Value| json!({"type": "object", "properties": {name: schema}, "additionalProperties": false});
    let text = json!({"type": "string", "maxLength": 200});
    let mut needs_text = takes("text", text.clone());
    needs_text["required"] = json!(["text"]);
    let seconds = json!({"type": "integer", "minimum": 1, "maximum": 3600});
    let provider = Provider::new("hello")
        .about("Shows what a provider can do.", "1.0")
        .tool(Tool::new("hello_greet", "Greets someone.", &["read_game"], greet).schema(takes("name", text.clone())))
        .tool(Tool::new("hello_print", "Prints a line in its terminal.", &["game_ui"], print).schema(needs_text))
        .tool(Tool::new("hello_countdown", "Counts down.", &["game_ui"], countdown).schema(takes("seconds", seconds)))
        .tool(
            Tool::new("hello_pretend_purchase", "Pretends to buy an item.", &["spend_gil"], pretend_purchase)
                .schema(takes("item", text)),
        )
        .uses("wait");

    let (hub, runtime) = (provider.hub(), tokio::runtime::Handle::current());
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok) {
            match runtime.block_on(obey(&hub, line.trim())) {
                Ok(answer) => println!("{answer}"),
                Err(error) => println!("error: {error}"),
            }
        }
    });
    println!("Review it with `gamewarden providers enable hello`. Then type job, jobs or status.");
    provider.serve().await.inspect_err(|error| eprintln!("error: {error}")).map_or(1.into(), |()| 0.into())
}
