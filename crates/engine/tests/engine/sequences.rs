//! Random calls, retries, answers and edits, against a model that knows nothing of the engine's code.

use std::{collections::HashMap, time::Duration};

use gamewarden_op::{Choice, Code, Risk};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::json;

use crate::{
    game::{THINGS, WRITES},
    rig::{Rig, scope, settle},
};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(0x6A6D), failure_persistence: None, ..Default::default() }
}

#[derive(Clone, Debug, Default)]
struct Rules {
    game: Option<&'static str>,
    tools: [Option<&'static str>; 5],
    switches: bool,
    only_goblins: bool,
    is_broken: bool,
}

impl Rules {
    fn text(&self) -> String {
        let mut text = format!("switches = {{ actions = {0}, unsafe = {0} }}\n[capability.game]\n", self.switches);
        text.extend(self.game.map(|mode| format!("mode = '{mode}'\n")));
        text.extend(self.only_goblins.then_some("actors = ['Goblin']\n"));
        text.extend(
            WRITES
                .iter()
                .zip(self.tools)
                .filter_map(|(spec, mode)| Some(format!("[tool.{}]\nmode = '{}'\n", spec.name, mode?))),
        );
        text + if self.is_broken { "[tool.nonsense]" } else { "" }
    }

    fn mode(&self, tool: usize) -> &'static str {
        let risk = WRITES[tool].risk;
        let parent = self.game.filter(|mode| *mode != "allow" || matches!(risk, Risk::Ordinary | Risk::Action));
        match self.tools[tool].or(parent).unwrap_or(if self.switches && risk != Risk::Ordinary {
            "allow"
        } else {
            "deny"
        }) {
            _ if self.is_broken => "deny",
            "allow" if risk == Risk::Critical => "ask",
            mode => mode,
        }
    }
}

#[derive(Clone, Debug)]
enum Step {
    /// A caller, a tool, a target, and how many at once.
    Call(&'static str, usize, &'static str, usize),
    Answer(usize, Choice),
    Edit(Rules),
    /// An answer, and an edit before any call has seen it.
    AnswerAndEdit(Choice, Rules),
    MoveNearest(usize),
    Wait(u64),
    Revoke,
}

fn step() -> impl Strategy<Value = Step> {
    let mode = || select(vec![None, None, Some("ask"), Some("ask"), Some("ask"), Some("allow"), Some("deny")]);
    let rare = || proptest::bool::weighted(0.15);
    let rules = || {
        (mode(), [mode(), mode(), mode(), mode(), mode()], any::<bool>(), rare(), rare()).prop_map(
            |(game, tools, switches, only_goblins, is_broken)| Rules { game, tools, switches, only_goblins, is_broken },
        )
    };
    let choice =
        || select(vec![Choice::Once, Choice::Once, Choice::Once, Choice::Session, Choice::Always, Choice::Decline]);
    let call =
        (select(vec!["ann", "bob"]), select(vec![0, 0, 0, 1, 2, 3, 4]), select(vec!["Goblin", "nearest"]), 1..4_usize);
    prop_oneof![
        8 => call.prop_map(|(caller, tool, target, copies)| Step::Call(caller, tool, target, copies)),
        6 => (0..8_usize, choice()).prop_map(|(which, choice)| Step::Answer(which, choice)),
        2 => rules().prop_map(Step::Edit),
        1 => (choice(), rules()).prop_map(|(choice, rules)| Step::AnswerAndEdit(choice, rules)),
        1 => (0..THINGS.len()).prop_map(Step::MoveNearest),
        2 => select(vec![50, 50, 700]).prop_map(Step::Wait),
        1 => Just(Step::Revoke),
    ]
}

#[derive(Default)]
struct Model {
    rules: Rules,
    /// By request id: the caller, the tool, the arguments and the preview that a person said yes to.
    approvals: HashMap<String, String>,
    sessions: Vec<(String, String)>,
    entries_seen: i64,
    runs: usize,
}

impl Model {
    fn answer(&mut self, rig: &Rig, which: usize, choice: Choice) {
        let requests = rig.engine.desk().requests;
        let Some(request) = requests.get(which % requests.len().max(1)).filter(|it| it.choices.contains(&choice))
        else {
            return;
        };
        rig.engine.answer(&request.id, choice, "a test").unwrap();
        match choice {
            Choice::Decline => return,
            Choice::Session => self.sessions.push((request.caller.clone(), request.tool.clone())),
            Choice::Always => self.rules.tools[index(&request.tool)] = Some("allow"),
            Choice::Once => {}
        }
        let what = format!("{} {} {} {}", request.caller, request.tool, json!(request.arguments), request.preview[0]);
        self.approvals.insert(request.id.clone(), what);
    }

    /// Each write that has run since the last look must have had leave to.
    async fn audit(&mut self, rig: &Rig) {
        let filter = gamewarden_engine::activity::Filter { after: Some(self.entries_seen), ..Default::default() };
        for row in rig.engine.activity.query(filter).await.unwrap() {
            self.entries_seen = row.id;
            if row.kind != "write" || row.outcome != "ok" {
                continue;
            }
            self.runs += 1;
            let mode = self.rules.mode(index(&row.tool));
            assert!(mode != "deny" && (!self.rules.only_goblins || row.preview.starts_with("Goblin")), "{row:?}");
            let what = format!("{} {} {} {}", row.caller, row.tool, row.arguments, row.preview);
            let is_approved = row.approval.as_ref().and_then(|id| self.approvals.remove(id)) == Some(what);
            assert!(
                mode == "allow" || is_approved || self.sessions.contains(&(row.caller.clone(), row.tool.clone())),
                "{row:?}"
            );
        }
        assert_eq!(self.runs, rig.done());
    }
}

fn index(tool: &str) -> usize {
    WRITES.iter().position(|spec| spec.name == tool).unwrap()
}

async fn play(first: Rules, steps: Vec<Step>) -> usize {
    let mut model = Model { rules: first, ..Model::default() };
    let rig = Rig::new(&model.rules.text());
    for step in steps {
        if let Step::AnswerAndEdit(choice, _) = step {
            model.answer(&rig, 0, choice);
        }
        match step {
            Step::Call(caller, tool, target, copies) => {
                let name = WRITES[tool].name;
                let is_listed = rig.listed(scope()).await.iter().any(|listed| listed == name);
                assert_eq!(is_listed, model.rules.mode(tool) != "deny");
                // Only a tool that is offered gets as far as having its arguments checked.
                let probe = rig.call(name, json!({"price": "much"})).await.unwrap_err().code;
                assert_eq!(probe, if is_listed { Code::InvalidArguments } else { Code::Denied });
                for _ in 0..copies {
                    tokio::spawn(crate::rig::call(rig.seat(caller, scope()), name.into(), json!({"target": target})));
                }
            }
            Step::Answer(which, choice) => model.answer(&rig, which, choice),
            Step::Edit(rules) | Step::AnswerAndEdit(_, rules) => {
                rig.set_policy(rules.text());
                model.rules = rules;
            }
            Step::MoveNearest(id) => rig.world.lock().nearest = id,
            Step::Wait(seconds) => tokio::time::advance(Duration::from_secs(seconds)).await,
            Step::Revoke => {
                rig.engine.revoke(None);
                model.sessions.clear();
            }
        }
        settle().await;
        model.audit(&rig).await;
    }
    model.runs
}

#[test]
fn no_sequence_runs_a_denied_call_or_spends_an_approval_twice() {
    let runs = std::cell::Cell::new(0);
    let mut runner = proptest::test_runner::TestRunner::new(seeded(100));
    let outcome = runner.run(&prop::collection::vec(step(), 20..60), |steps| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        runs.set(runs.get() + runtime.block_on(play(Rules { game: Some("ask"), ..Rules::default() }, steps)));
        Ok(())
    });
    outcome.unwrap();
    assert!(runs.get() > 500, "only {} writes ran, which shows little", runs.get());
}
