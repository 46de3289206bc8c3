//! One target for all parsers, so that they are linked once. `PARSER` picks one.

#![no_main]

#[path = "../crates/gamewarden/src/config/dotenv.rs"]
mod dotenv;

use std::{env, fs, sync::LazyLock};

use gamewarden_engine::{Catalogue, policy::Policy};
use gamewarden_op::fuzz::{Parser, as_text};

static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::new(vec![gamewarden_foundry::toolset(), gamewarden_xiv::toolset()]));

const SETTINGS: &[Parser] = &[
    Parser {
        name: "dotenv",
        sample: "export A = 'b # c' # d\r\nE: \"f\"",
        run: |it| as_text(it, |text| dotenv::parse(text).is_ok_and(|it| !it.is_empty())),
    },
    Parser {
        name: "policy",
        sample: "[switches]\nactions = true\n[capability.\"foundry.write\"]\nmode = \"ask\"\ncalls_per_minute = 3\n\
            actors = [\"a\"]\n[tool.game_action_execute]\naction_ids = [7]",
        run: |it| as_text(it, |text| Policy::parse(text, &CATALOGUE).fault.is_none()),
    },
];

static CHOSEN: LazyLock<&Parser> = LazyLock::new(|| {
    let mut all = [
        gamewarden_foundry::fuzz::PARSERS,
        gamewarden_engine::fuzz::PARSERS,
        gamewarden_exile::fuzz::PARSERS,
        gamewarden_xiv::fuzz::PARSERS,
        SETTINGS,
    ]
    .into_iter()
    .flatten();
    let Ok(name) = env::var("PARSER") else {
        all.for_each(|it| println!("{}", it.name));
        std::process::exit(0)
    };
    let chosen = all.find(|it| it.name == name).expect("a parser of that name");
    fs::write(format!("corpus/{name}/sample"), chosen.sample).expect("a folder for its corpus");
    chosen
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&CHOSEN), |bytes: &[u8]| {
    (CHOSEN.run)(bytes);
});
