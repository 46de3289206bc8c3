//! A user with a home folder of their own, their commands, and their MCP client.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc,
    time::{Duration, Instant},
};

use gamewarden_standin::{Options, StandIn};
use serde_json::{Value, json};

/// Only ever reached by a test that fails.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct User {
    home: tempfile::TempDir,
    pub env: Vec<(&'static str, String)>,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, code: i32, message: &str) {
        assert!(
            self.code == code && self.stderr.contains(message),
            "exit {}: {}{}",
            self.code,
            self.stdout,
            self.stderr
        );
        assert_eq!(self.stdout, "");
    }
}

impl User {
    pub fn new() -> Self {
        Self { home: tempfile::tempdir().unwrap(), env: Vec::new() }
    }

    pub fn of(server: &StandIn, name: &str) -> Self {
        Self::new().with("FOUNDRY_URL", server.url()).with("FOUNDRY_USERNAME", name)
    }

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.env.push((name, value.into()));
        self
    }

    /// Also the working folder.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gamewarden"));
        command.args(arguments).current_dir(self.home()).env_clear().env("GAMEWARDEN_HOME", self.home());
        command.envs(std::env::var_os("SystemRoot").map(|value| ("SystemRoot", value))).envs(self.env.clone());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn set_policy(&self, text: &str) {
        std::fs::write(self.home().join("policy.toml"), text).unwrap();
    }

    /// Starts a command that goes on, and reads its lines.
    pub fn spawn(&self, arguments: &[&str]) -> Running {
        let mut child = self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        Running { lines: lines_of(child.stdout.take().unwrap()), child }
    }

    /// Starts a hub whose calls wait only this long for an approval.
    pub fn start_hub(&self, approval_seconds: &str) -> Running {
        let hub = self.spawn(&["hub", "run", "--approval-seconds", approval_seconds]);
        hub.line();
        hub
    }

    pub fn activity(&self, filter: &[&str]) -> Value {
        self.run(&[&["activity", "--json"], filter].concat()).json()["entries"].take()
    }

    pub fn hub(&self) -> Value {
        self.run(&["hub", "status", "--json"]).json()
    }

    pub fn mcp(&self, flags: &[&str]) -> Mcp {
        let mut mcp = self.mcp_without_handshake(flags);
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        mcp.greeting = mcp.request("initialize", hello)["result"].take();
        mcp.notify("notifications/initialized", json!({}));
        mcp
    }

    pub fn mcp_without_handshake(&self, flags: &[&str]) -> Mcp {
        let mut command = self.command(&[&["serve", "mcp"], flags].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = lines_of(child.stdout.take().unwrap());
        Mcp { child, lines, last_id: 0, greeting: Value::Null }
    }
}

impl Drop for User {
    fn drop(&mut self) {
        _ = self.command(&["hub", "stop"]).output();
    }
}

pub fn lines_of(output: impl std::io::Read + Send + 'static) -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}

/// Dropping it kills the process.
pub struct Running {
    pub child: Child,
    pub lines: mpsc::Receiver<String>,
}

impl Running {
    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("a line in time")
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A server with this world, and its game master.
pub fn table(world: Value) -> (StandIn, User) {
    let server = StandIn::start(world, Options::default());
    let user = User::of(&server, "Gamemaster");
    (server, user)
}

/// The same, with writes enabled.
pub fn writable(world: Value) -> (StandIn, User) {
    let (server, user) = table(world);
    (server, user.with("FOUNDRY_WRITE_ENABLED", "true"))
}

pub struct Mcp {
    pub child: Child,
    pub greeting: Value,
    lines: mpsc::Receiver<String>,
    last_id: u64,
}

impl Mcp {
    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    fn write(&mut self, message: &Value) {
        self.child.stdin.as_ref().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let line = self.lines.recv_timeout(PATIENCE).expect("an answer in time");
        let message: Value = serde_json::from_str(&line).expect("only JSON on stdout");
        assert!(line.len() < 20_000 || message["result"]["tools"].is_array(), "an answer of {} bytes", line.len());
        message
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == id).unwrap()
    }

    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take()
    }

    /// A tool's structured answer, once it is no longer from a partial index.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        eventually(|| {
            let mut result = self.result(tool, arguments.clone());
            assert!(result["structuredContent"].is_object(), "{tool} {arguments}: {result}");
            let is_early =
                result["structuredContent"]["incomplete"].as_str().is_some_and(|why| why.contains("indexed"));
            (!is_early).then(|| result["structuredContent"].take())
        })
    }

    #[track_caller]
    pub fn error(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().into()
    }

    pub fn resource(&mut self, uri: &str) -> Value {
        let reply = self.request("resources/read", json!({"uri": uri}));
        serde_json::from_str(reply["result"]["contents"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")))
            .unwrap()
    }

    /// Waits until the value at a JSON pointer in a tool's answer is `expected`.
    #[track_caller]
    pub fn until(&mut self, tool: &str, arguments: Value, pointer: &str, expected: Value) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let result = self.result(tool, arguments.clone());
            if result["structuredContent"].is_object()
                && *result["structuredContent"].pointer(pointer).unwrap_or(&Value::Null) == expected
            {
                return;
            }
            assert!(Instant::now() < deadline, "{tool}: {pointer} never became {expected}: {result}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[track_caller]
pub fn eventually<T>(mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// One text field of each row.
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array().into_iter().flatten().map(|row| row[field].as_str().unwrap_or_default()).collect()
}
