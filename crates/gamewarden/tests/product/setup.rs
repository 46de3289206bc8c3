//! A first run: `setup`, `setup client`, `doctor`, and the manuals.

use std::{fs, io::Write, os::unix::fs::PermissionsExt, process::Stdio};

use gamewarden_standin::{Options, StandIn};
use serde_json::{Value, json};

use crate::{
    rig::User,
    terminal::{spawn_in_terminal, until_line},
};

fn newcomer() -> User {
    let user = User::new();
    let home = user.home().display().to_string();
    user.with("HOME", home)
}

fn put(user: &User, name: &str, text: &str) {
    let path = user.home().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn read(user: &User, name: &str) -> String {
    fs::read_to_string(user.home().join(name)).unwrap()
}

fn server() -> StandIn {
    let users = json!([{"_id": "gm00000000000000", "name": "Keeper", "role": 4}]);
    let server = StandIn::start(json!({"world": {"title": "Hollow"}, "users": users}), Options::default());
    server.state().passwords.insert("gm00000000000000".into(), PASSWORD.into());
    server
}

const PASSWORD: &str = "a \"b\" \\ #c";

fn set_up(user: &User, flags: &[&str], password: &str) -> (bool, String) {
    let mut command = user.command(&[&["setup", "--username=keeper", "--password-stdin"], flags].concat());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    write!(child.stdin.take().unwrap(), "\u{feff}{password}\r\n").unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// The steps that doctor fails, and all that it says.
fn doctor(user: &User) -> (Vec<String>, String) {
    let ran = user.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let failed = report["checks"].as_array().unwrap().iter().filter(|it| it["state"] == "failed");
    let failed: Vec<_> = failed.map(|it| it["step"].as_str().unwrap().to_owned()).collect();
    assert_eq!(ran.code, i32::from(!failed.is_empty()));
    (failed, ran.stdout + &ran.stderr)
}

#[test]
fn setup_finds_foundry_and_saves_only_a_login_that_works() {
    let (user, foundry) = (newcomer(), server());
    user.run(&["foundry", "search", "x"]).fails(5, "gamewarden setup");
    let port = foundry.url().rsplit(':').next().unwrap().trim_end_matches('/').to_owned();
    put(&user, ".local/share/FoundryVTT/Config/options.json", &format!(r#"{{"port": {port}, "routePrefix": null}}"#));
    put(&user, ".xlcore/launcher.ini", "");
    let before = "# Mine\nlog_level = 'warn'\n";
    put(&user, "config.toml", before);
    assert!(user.run(&["setup"]).stdout.contains("Pass --username"));
    let (is_done, said) = set_up(&user, &[], "wrong");
    assert!(!is_done && said.contains("refused the password") && read(&user, "config.toml") == before, "{said}");

    let (is_done, said) = set_up(&user, &[], PASSWORD);
    assert!(
        is_done && said.contains("active GM") && said.contains("found XIVLauncher") && !said.contains(PASSWORD),
        "{said}"
    );
    assert!(read(&user, "config.toml").starts_with(before) && !said.contains("win over"), "{said}");
    assert_eq!(user.home().join("config.toml").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(user.run(&["setup", "--json"]).json()["changed"], false);
    assert_eq!(doctor(&user).0, [""; 0]);
    user.run(&["setup", "--exileapi-root=."]).fails(2, "Nothing was saved");
    user.run(&["setup", "--demo"]).fails(2, "does not save --demo");
}

#[test]
fn a_saved_secret_stays_with_its_address_and_comments_stay_for_good() {
    let user = newcomer();
    let saved = "[Foundry]\nurl = 'http://localhost:1'\nusername = 'A'\n# Mine\nPassword = 'hunter2' # too\n";
    let save = |url: &str| user.run(&["setup", "--foundry-url", url, "--username=A", "--no-test", "--json"]);
    put(&user, "config.toml", &format!("{saved}timeout = '10s'"));
    save("http://localhost:1").fails(2, "FOUNDRY_TIMEOUT");
    assert!(read(&user, "config.toml").starts_with(saved));

    put(&user, "config.toml", saved);
    let path = user.home().join("config.toml");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    assert_eq!(save("http://localhost:1").json()["changed"], false);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    save("http://localhost:2").json();
    assert!(read(&user, "config.toml").ends_with("# Mine\nPassword = \"\" # too\n"));
}

#[test]
fn setup_asks_again_after_a_refused_login_and_offers_the_last_answers() {
    let (server, user) = (server(), newcomer());
    // The password is read from the controlling terminal.
    let mut command = std::process::Command::new("setsid");
    command.args(["--ctty", env!("CARGO_BIN_EXE_gamewarden"), "setup"]).current_dir(user.home());
    command.envs([("HOME", user.home()), ("GAMEWARDEN_HOME", user.home())]);
    let (terminal, mut keyboard) = spawn_in_terminal(command);
    write!(keyboard, "{}\nkeeper\nwrong\n", server.url()).unwrap();
    until_line(&terminal, "refused the password");
    write!(keyboard, "\n\n{PASSWORD}\n/nope\n\n").unwrap();
    until_line(&terminal, "Saved");
    assert_eq!(user.run(&["foundry", "summary", "--json"]).json()["title"], "Hollow");
}

#[test]
fn a_client_is_not_pointed_into_the_cache_of_npx() {
    let user = newcomer();
    let cached = user.home().join("_npx/gamewarden");
    put(&user, "_npx/gamewarden", "");
    // A copy that this process wrote could still be open in another test's child, and so could not be run.
    let mut copy = std::process::Command::new("install");
    assert!(copy.arg(env!("CARGO_BIN_EXE_gamewarden")).arg(&cached).status().unwrap().success());
    let mut setup = std::process::Command::new(cached);
    assert!(
        setup
            .args(["setup", "client", "cursor"])
            .envs(["GAMEWARDEN_HOME", "HOME"].map(|it| (it, user.home())))
            .output()
            .unwrap()
            .status
            .success()
    );
    let kept = user.home().join("bin/gamewarden");
    assert!(read(&user, ".cursor/mcp.json").contains(kept.to_str().unwrap()) && kept.is_file());
}

#[test]
fn a_launchers_arguments_go_with_it_and_ours_stay() {
    let user = newcomer();
    let words = json!(["/c", "npx", "-y", "gamewarden", "--read-only", "serve", "mcp"]);
    put(
        &user,
        ".cursor/mcp.json",
        &json!({"mcpServers": {"gamewarden": {"command": "cmd", "args": words}}}).to_string(),
    );
    put(&user, ".codex/config.toml", &format!("[mcp_servers.gamewarden]\ncommand = 'cmd'\nargs = {words}"));
    for (client, file) in [("cursor", ".cursor/mcp.json"), ("codex", ".codex/config.toml")] {
        user.run(&["setup", "client", client, "--json"]).json();
        assert!(read(&user, file).replace([' ', '\n'], "").contains(r#"["--read-only","serve","mcp"]"#), "{client}");
        user.run(&["--demo", "--as-user=A", "setup", "client", client, "--json"]).json();
        user.run(&["setup", "client", client, "--world=.", "--toolsets=jobs,foundry", "--json"]).json();
        let world = user.home().canonicalize().unwrap();
        let words = ["serve", "mcp", "--as-user=A", "--read-only", &format!("--world={}", world.display())];
        let words = json!([&words[..], &["--toolsets=jobs,foundry"]].concat()).to_string();
        assert!(read(&user, file).replace([' ', '\n'], "").contains(&words), "{}", read(&user, file));
    }
    put(&user, ".cursor/mcp.json", r#"{"mcpServers": {"a": {} "b": {}}}"#);
    user.run(&["setup", "client", "cursor"]).fails(2, "not valid JSON");
}

#[test]
fn doctor_names_the_step_that_fails_and_nobody() {
    let mut foundry = server();
    let as_user = |name: &str, password: &str| User::of(&foundry, name).with("FOUNDRY_PASSWORD", password);
    let tls = as_user("Keeper", PASSWORD).with("FOUNDRY_URL", foundry.url().replace("http:", "https:"));
    let (mistaken, fine) = (as_user("Keeper", PASSWORD), as_user("Keeper", PASSWORD));
    mistaken.set_policy("[tool.nothing]\nmode = 'allow'");
    for (user, step) in [
        (as_user("Keeper", "hunter2"), "Foundry login"),
        (as_user("Stranger", ""), "Foundry login"),
        (tls, "Foundry TLS"),
        (as_user("Keeper", PASSWORD).with("FOUNDRY_SOCKET_PATH", "/none/"), "Foundry socket"),
        (as_user("Keeper", PASSWORD).with("EXILEAPI_ROOT", "/Stranger/hud"), "ExileAPI"),
        (User::new().with("FOUNDRY_WORLD", "/Stranger/world"), "Foundry"),
        (as_user("Keeper", "").with("FOUNDRY_URL", foundry.url() + "/Stranger"), "Foundry address"),
        (mistaken, "policy"),
    ] {
        let (failed, said) = doctor(&user);
        assert_eq!(failed, [step], "{said}");
        assert!(["Keeper", "Stranger", "hunter2", "127.0.0.1"].iter().all(|it| !said.contains(it)), "{said}");
    }
    assert!(doctor(&fine).0.is_empty());
    assert!(fine.run(&["doctor", "--as-user=Stranger"]).stderr.contains("Failed: Foundry."));
    foundry.crash();
    put(&fine, "xiv-attached", "");
    put(&fine, ".env", "OTHER_FOUNDRY_PASSWORD=x");
    fs::set_permissions(fine.home().join(".env"), fs::Permissions::from_mode(0o644)).unwrap();
    assert_eq!(doctor(&fine).0, ["file permissions", "Foundry address", "FFXIV plugin"]);
}

#[test]
fn a_clients_other_entries_and_comments_stay() {
    let user = newcomer();
    let json = "\u{feff}{\r\n  // Mine\r\n  \"KEY\": {\r\n    \"other\": {\"command\": \"x\"}, // too\r\n  }\r\n}";
    for (client, file, before) in [
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", json.replace("KEY", "mcpServers")),
        ("claude-code", ".claude.json", json.replace("KEY", "mcpServers")),
        ("cursor", ".cursor/mcp.json", json.replace("KEY", "mcpServers")),
        ("vscode", ".config/Code/User/mcp.json", json.replace("KEY", "servers")),
        ("codex", ".codex/config.toml", "# Mine\n[mcp_servers.other]\ncommand = 'x' # too\n".into()),
    ] {
        let add = || user.run(&["setup", "client", client, "--json"]);
        let printed = user.run(&["setup", "client", client, "--print"]).stdout;
        assert!(!user.home().join(file).exists());
        add().json();
        assert_eq!(read(&user, file).trim(), printed.trim());
        let entry: Value =
            if client == "codex" { toml::from_str(&printed).unwrap() } else { serde_json::from_str(&printed).unwrap() };
        let entry = &entry.as_object().unwrap().values().next().unwrap()["gamewarden"];
        assert_eq!(
            (&entry["command"], &entry["args"]),
            (&json!(env!("CARGO_BIN_EXE_gamewarden")), &json!(["serve", "mcp"]))
        );

        put(&user, file, &before);
        assert_eq!((&add().json()["changed"], &add().json()["changed"]), (&json!(true), &json!(false)));
        assert!(["Mine", "other", "too", "GAMEWARDEN_HOME"].iter().all(|it| read(&user, file).contains(it)));
        put(&user, file, "{\"secret\": [");
        add().fails(2, "was not changed");
        assert_eq!(read(&user, file), "{\"secret\": [");
    }
}

#[test]
fn the_manuals_reach_every_command() {
    let user = User::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(user.run(&["completions", shell]).stdout.contains("prepare-reload"), "{shell}");
    }
    let page = user.run(&["man"]).stdout;
    assert!(page.contains(".TH gamewarden 1") && page.contains("gamewarden xiv player context"), "{page}");
}
