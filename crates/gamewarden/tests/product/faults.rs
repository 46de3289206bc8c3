//! The hub's own files, damaged or out of date.

use std::fs;

use serde_json::json;

use crate::rig::{User, column, eventually};

const JOB: &str = r#"{"name": "rest", "steps": [{"tool": "wait", "args": {"seconds": 0}}]}"#;

/// SQLite refuses some of these on opening, some on use, and would take others for a new database.
const DAMAGES: [fn(&mut Vec<u8>); 5] = [
    |bytes| bytes.fill(b'x'),
    |bytes| bytes[4096..].fill(b'x'),
    |bytes| bytes[60..64].fill(0xff),
    |bytes| bytes[60..64].fill(0),
    Vec::clear,
];

fn each_damage(name: &str, check: impl Fn(&User, &dyn Fn())) {
    for damage in DAMAGES {
        let user = User::new().with("FOUNDRY_WRITE_ENABLED", "true");
        let damaged = std::cell::RefCell::new(Vec::new());
        check(&user, &|| {
            user.run(&["hub", "stop"]);
            assert!(fs::read(user.home().join(format!("{name}-wal"))).unwrap_or_default().is_empty());
            let mut bytes = fs::read(user.home().join(name)).unwrap();
            damage(&mut bytes);
            fs::write(user.home().join(name), &bytes).unwrap();
            damaged.replace(bytes);
        });
        let files = user.home().read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
        let [aside] = &Vec::from_iter(files.filter(|it| it.ends_with(&format!("-{name}"))))[..] else { panic!() };
        assert!(fs::read(user.home().join(aside)).unwrap() == *damaged.borrow());
        assert!(user.run(&["doctor"]).stdout.contains(aside.as_str()));
    }
}

#[test]
fn doctor_finds_damage_that_no_call_has_met() {
    each_damage("jobs.db", |user, damage| {
        user.run(&["call", "start_job", JOB, "--json"]).json();
        damage();
        assert!(user.run(&["doctor"]).stderr.contains("Failed: databases."));
    });
}

#[test]
fn a_damaged_log_is_set_aside_and_its_ids_are_not_used_again() {
    each_damage("gamewarden.db", |user, damage| {
        let say = || user.run(&["--demo", "call", "send_chat_message", r#"{"content": "a"}"#, "--json"]);
        let old = say().json()["activityId"].to_string();
        damage();
        say().fails(1, "set aside as damaged-");
        assert!(say().json()["activityId"].as_u64().unwrap() > old.parse().unwrap());
        user.run(&["--demo", "foundry", "undo", "--activity-id", &old]).fails(1, "was damaged");
        assert_eq!(column(&user.activity(&[]), "tool")[0], "set_aside_database");
    });
}

#[test]
fn damaged_jobs_are_set_aside_and_every_listing_says_so() {
    each_damage("jobs.db", |user, damage| {
        user.run(&["call", "start_job", JOB, "--json"]).json();
        damage();
        user.run(&["jobs", "list"]).fails(1, "set aside as damaged-");
        assert!(user.run(&["jobs", "list"]).stdout.contains("was damaged"));
        user.run(&["jobs", "get", "rest"]).fails(1, "was damaged");
        user.run(&["call", "start_job", JOB, "--json"]).json();
        let job = user.run(&["jobs", "get", "rest", "--wait-seconds", "30", "--json"]).json();
        assert_eq!(job["job"]["state"], "completed");
    });
}

#[test]
fn a_stale_address_misleads_nobody_with_or_without_a_hub() {
    let user = User::new();
    let path = user.home().join("hub.json");
    let start = || user.run(&["hub", "start", "--json"]).json()["pid"].take();
    start();
    let stale = json!({"pid": 1, "socket": user.home().join("gone"), "version": "9.9.9", "built": 0}).to_string();
    for content in [stale.as_str(), "{\"pid"] {
        user.run(&["hub", "stop"]);
        fs::write(&path, content).unwrap();
        assert_eq!(user.hub()["running"], false);

        let _hub = user.spawn(&["hub", "run", "--idle-seconds=2"]);
        let pid = eventually(|| user.hub()["pid"].as_u64());
        let mut mcp = user.mcp(&["--demo"]);
        mcp.call("get_users", json!({}));
        fs::write(&path, content).unwrap();
        assert_eq!(start(), pid);
        fs::write(&path, content).unwrap();
        assert_eq!(user.hub()["pid"], pid);
    }
}
