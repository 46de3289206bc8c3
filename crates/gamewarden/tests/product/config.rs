use gamewarden_standin::StandIn;

use crate::{
    rig::{User, table},
    world::{self, GM},
};

const SUMMARY: [&str; 3] = ["foundry", "summary", "--json"];
const PASSWORD: &str = "pä$$ w#rd";

fn server() -> StandIn {
    let (server, _) = table(world::demo());
    server.state().passwords.insert(GM.into(), PASSWORD.into());
    server
}

fn with_file(name: &str, bytes: impl AsRef<[u8]>) -> User {
    let user = User::new();
    std::fs::write(user.home().join(name), bytes).unwrap();
    user
}

fn toml(server: &StandIn) -> String {
    format!("[foundry]\nurl = \"{}/game\"\nusername = \"Gamemaster\"\npassword = '{PASSWORD}'\n", server.url())
}

#[test]
fn both_files_read_the_same_however_they_were_saved() {
    let server = server();
    let dotenv = format!(
        "# Foundry\nFOUNDRY_URL = {}\nfoundry_username=Gamemaster\nFOUNDRY_PASSWORD={PASSWORD}\nCACHE_ENABLED=true\n",
        server.url()
    );
    for (name, text) in [(".env", dotenv), ("config.toml", toml(&server))] {
        let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.clone().into_bytes(), windows.into_bytes(), utf16] {
            assert_eq!(with_file(name, bytes).run(&SUMMARY).json()["seenAs"], "Gamemaster (gamemaster)");
        }
        with_file(name, text.chars().map(|letter| letter as u8).collect::<Vec<_>>())
            .run(&SUMMARY)
            .fails(2, "not UTF-8");
    }
}

#[test]
fn a_saved_password_goes_only_to_its_own_address() {
    let (own, (other, _)) = (server(), table(world::demo()));
    let user = with_file("config.toml", toml(&own));
    let dotenv = |text: String| std::fs::write(user.home().join(".env"), text).unwrap();
    dotenv(format!("FOUNDRY_URL={}", other.url()));
    user.run(&SUMMARY).fails(2, "one place");
    dotenv("FOUNDRY_USERNAME=Player One".into());
    user.run(&SUMMARY).fails(2, "one place");
    assert_eq!(other.state().login_attempts + own.state().login_attempts, 0);

    // The other server's game master has no password, so this works only if none is sent.
    dotenv(format!("FOUNDRY_URL={}\nFOUNDRY_USERNAME=Gamemaster", other.url()));
    user.run(&SUMMARY).json();
    dotenv(format!("FOUNDRY_URL={}\nUNRELATED='", own.url()));
    user.run(&SUMMARY).json();
    assert_eq!((other.state().login_attempts, own.state().login_attempts), (1, 1));
}

#[test]
fn mistakes_are_named_without_showing_the_password() {
    for (text, expected) in [
        ("[foundry]\npassword = hunter2", "line 2"),
        ("[foundry]\npasword = 'hunter2'", "Did you mean foundry.password?"),
        ("[foundry]\npassword = ['hunter2']", "must be text"),
        ("[foundry]\nurl = 'localhost:30000'\npassword = 'hunter2'", "http://"),
    ] {
        let user = with_file("config.toml", text);
        let ran = user.run(&["foundry", "users"]);
        ran.fails(2, expected);
        assert!(!ran.stderr.contains("hunter2"));
        assert!(user.mcp(&[]).error("get_users", serde_json::json!({})).contains(expected));
        user.run(&["--demo", "foundry", "users", "--json"]).json();
    }
}
