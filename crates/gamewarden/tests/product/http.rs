//! The guards of the HTTP server and of the dashboard, over a bare socket.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

use crate::rig::{User, eventually};

const TOKEN: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
const HELLO: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}"#;

/// The status and the whole response. An empty body makes it a GET. `headers` replace the usual ones.
fn send(url: &str, token: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
    let (address, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let Ok(mut socket) = TcpStream::connect(address) else { return (0, String::new()) };
    let (bearer, length) = (format!("Bearer {token}"), body.len().to_string());
    let usual = [
        ("Host", address),
        ("Authorization", &bearer),
        ("Content-Length", &length),
        ("Content-Type", "application/json"),
        ("Accept", "application/json, text/event-stream"),
        ("Connection", "close"),
    ];
    let all = usual.iter().filter(|(name, _)| headers.iter().all(|(other, _)| other != name)).chain(headers);
    let head: String =
        all.filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    _ = socket.write_all(
        format!("{} /{path} HTTP/1.1\r\n{head}\r\n{body}", if body.is_empty() { "GET" } else { "POST" }).as_bytes(),
    );
    let mut response = String::new();
    _ = socket.read_to_string(&mut response);
    (response.get(9..12).map_or(0, |status| status.parse().unwrap()), response)
}

fn body_of((status, response): (u16, String)) -> Value {
    assert_eq!(status, 200, "{response}");
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn the_http_server_takes_only_its_token_from_this_machine() {
    let user = User::new().with("DALAMUD_MCP_HTTP_TOKEN", TOKEN);
    let server = user.spawn(&["--demo", "serve", "http", "--port", "0", "--json"]);
    let url = server.json()["endpoint"].as_str().unwrap().to_owned();
    for (headers, status) in [
        (&[][..], 200),
        (&[("Host", "localhost"), ("Origin", "http://localhost:6274")], 200),
        (&[("Authorization", "")], 401),
        (&[("Authorization", &format!("Bearer {}", &TOKEN[1..]))], 401),
        (&[("Authorization", &format!("Basic {TOKEN}"))], 401),
        (&[("Host", "example.test")], 403),
        (&[("Host", "127.0.0.1.example.test"), ("Authorization", "")], 403),
        (&[("Origin", "https://example.test")], 403),
        (&[("Origin", "null")], 403),
    ] {
        assert_eq!(send(&url, TOKEN, headers, HELLO).0, status, "{headers:?}");
    }
    let large = " ".repeat((1 << 20) + 1);
    assert_eq!(send(&url, TOKEN, &[], &large).0, 413);
    let chunked = [("Content-Length", ""), ("Transfer-Encoding", "chunked")];
    assert_eq!(send(&url, TOKEN, &chunked, &format!("{:x}\r\n{large}\r\n0\r\n\r\n", large.len())).0, 413);
    assert_eq!(send(&url.replace("/mcp", "/api/state"), TOKEN, &[], "\"\"").0, 404);
    user.run(&["serve", "http", "--port", "0"]).fails(1, "already runs");
    drop(server);
    eventually(|| (send(&url, TOKEN, &[], HELLO).0 == 0).then_some(()));

    let weak = User::new().with("GAMEWARDEN_HTTP_TOKEN", "hunter2").run(&["serve", "http"]);
    weak.fails(2, "at least 32");
    assert!(!weak.stderr.contains("hunter2"));
}

#[test]
fn a_generated_token_lasts_and_the_server_outlives_a_hub() {
    let user = User::new();
    let hub = user.start_hub("0");
    let mut server = user.spawn(&["--demo", "serve", "http", "--port", "0", "--json"]);
    let first = server.json();
    let token = std::fs::read_to_string(first["tokenIn"].as_str().unwrap()).unwrap();
    assert!(token.len() == 64 && !first.to_string().contains(&token));
    drop(hub);
    assert_eq!(send(server.json()["endpoint"].as_str().unwrap(), &token, &[], HELLO).0, 200);
    user.run(&["hub", "stop"]);
    assert!(eventually(|| server.child.try_wait().unwrap()).success());
}

#[test]
fn the_dashboard_opens_only_through_its_link_and_to_its_own_page() {
    let user = User::new().with("GAMEWARDEN_HTTP_TOKEN", TOKEN).with("FOUNDRY_PASSWORD", "hunter2");
    let server = gamewarden_standin::StandIn::start(crate::world::demo(), Default::default());
    let user = user.with("FOUNDRY_URL", server.url()).with("FOUNDRY_USERNAME", "Gamemaster");
    let link = user.run(&["dashboard", "--json", "--http-port", "0"]).json()["url"].as_str().unwrap().to_owned();
    let (page, code) = link.split_once("#login=").unwrap();
    let api = |name: &str, token: &str, body: Value| send(&format!("{page}api/{name}"), token, &[], &body.to_string());
    assert_eq!(api("login", "", json!(TOKEN)).0, 403);
    let session = body_of(api("login", "", json!(code))).as_str().unwrap().to_owned();
    assert_eq!(api("login", "", json!(code)).0, 403);

    body_of(api("http", &session, json!(true)));
    let endpoint = body_of(api("state", &session, json!("")))["endpoint"].as_str().unwrap().to_owned();
    assert_eq!([send(&endpoint, TOKEN, &[], HELLO).0, send(&endpoint, &session, &[], HELLO).0], [200, 401]);
    for name in ["state", "answer", "revoke", "activity", "policy", "edit", "http", "token", "logout"] {
        assert_eq!([api(name, TOKEN, json!("")).0, api(name, code, json!("")).0], [401, 401], "{name}");
    }
    for header in [("Host", "example.test"), ("Origin", "http://127.0.0.1:1"), ("Sec-Fetch-Site", "same-site")] {
        assert_eq!(send(&format!("{page}api/token"), &session, &[header], "null").0, 403, "{header:?}");
    }
    let (_, front) = send(page, "", &[], "");
    assert!(front.contains("frame-ancestors 'none'") && front.contains("x-frame-options: DENY"));

    user.run(&["hub", "stop"]);
    for file in user.home().read_dir().unwrap() {
        let content = String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).into_owned();
        assert!([TOKEN, "hunter2", &session].iter().all(|secret| !content.contains(secret)));
    }
    user.run(&["tools"]);
    assert!(api("http", &session, json!(true)).1.contains("Run `gamewarden dashboard` again"));
    assert_eq!(user.run(&["dashboard", "--sign-out", "--json"]).json()["signedOut"], 1);
    assert_eq!(api("policy", &session, json!(null)).0, 401);
}
