//! A program on the link, with no client library to keep it well-behaved.

use std::{collections::VecDeque, io::Write, os::unix::net::UnixStream, sync::mpsc, time::Duration};

use serde_json::{Value, json};

use crate::rig::{User, lines_of};

pub struct Wire {
    pub stream: UnixStream,
    lines: mpsc::Receiver<String>,
    /// What the hub has sent while a response was awaited.
    early: VecDeque<Value>,
    last_id: u64,
}

impl Wire {
    pub fn to(user: &User) -> Self {
        let hub = user.run(&["hub", "start", "--json"]).json();
        let stream = UnixStream::connect(hub["socket"].as_str().unwrap()).unwrap();
        Self { lines: lines_of(stream.try_clone().unwrap()), stream, early: VecDeque::new(), last_id: 0 }
    }

    pub fn send(&mut self, message: Value) {
        self.stream.write_all(format!("{message}\r\n\n").as_bytes()).unwrap();
    }

    pub fn start(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// The result, or the error's message.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let id = self.start(method, params);
        let mut response = self.next(|it| it["id"] == id && it["method"].is_null());
        response["error"]["message"].as_str().map(String::from).map_or_else(|| Ok(response["result"].take()), Err)
    }

    #[track_caller]
    pub fn refusal(&mut self, method: &str, params: Value, cause: &str) {
        let message = self.ask(method, params).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }

    pub fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.early.iter().position(&is_wanted) {
                return self.early.remove(at).unwrap();
            }
            let line = self.lines.recv_timeout(Duration::from_secs(30)).expect("a message in time");
            self.early.push_back(serde_json::from_str(&line).unwrap());
        }
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        _ = self.stream.shutdown(std::net::Shutdown::Both);
    }
}
