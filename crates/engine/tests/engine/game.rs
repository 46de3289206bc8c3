//! A small game with an operation of each risk, and one that reaches every kind of target.

use std::sync::{Arc, LazyLock};

use gamewarden_engine::Catalogue;
use gamewarden_op::{Context, Definition, Dimension, Operation, Plan, Planned, Result, Risk, Spec, Target, Toolset};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let definitions = vec![
        Definition::of::<Repeat>(),
        Definition::of::<Act<0>>(),
        Definition::of::<Act<1>>(),
        Definition::of::<Act<2>>(),
        Definition::of::<Act<3>>(),
        Definition::of::<Act<4>>(),
    ];
    Catalogue::new(vec![
        Toolset { name: "game", about: "", instructions: "", prompts: &[], definitions },
        gamewarden_engine::jobs::toolset(),
    ])
});

#[derive(Default)]
pub struct World {
    /// Each write that has run: its tool and its target's name.
    pub done: Vec<(&'static str, String)>,
    /// The id of what the word "nearest" means.
    pub nearest: usize,
    pub wounds: u32,
}

pub type Shared = Arc<Mutex<World>>;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Words {
    word: String,
    #[serde(default = "three")]
    #[schemars(range(min = 1, max = 100_000))]
    times: usize,
}

fn three() -> usize {
    3
}

struct Repeat;

impl Operation for Repeat {
    type Input = Words;
    type Output = Output;
    const SPEC: Spec = Spec { name: "repeat", capability: "game.read", count: Some("times"), ..Spec::READ };

    async fn run(_: &Context, input: Words) -> Result<Output> {
        match input.word.as_str() {
            "panic" => panic!("as asked"),
            "hang" => std::future::pending().await,
            word => Ok(Output { text: word.repeat(input.times) }),
        }
    }
}

pub const THINGS: [&str; 3] = ["Goblin", "Ogre", "Dragon"];

#[derive(Deserialize, JsonSchema)]
pub struct Deed {
    /// A name in any case, an id, or "nearest". Left out, the call reaches nothing.
    target: Option<String>,
    /// Makes it ask again in mid-run.
    price: Option<u32>,
    seconds: Option<u64>,
    #[allow(dead_code)]
    extra: Option<serde_json::Value>,
}

const EVERYTHING: [Dimension; 10] = {
    let (mut all, mut at) = ([Dimension::Actors; 10], 0);
    while at < all.len() {
        all[at] = Dimension::ALL[at].0;
        at += 1;
    }
    all
};
const WRITE: Spec = Spec { reaches: &EVERYTHING, ..Spec::WRITE };
pub const WRITES: [Spec; 5] = [
    Spec { name: "hit", capability: "game.write.hit", ..WRITE },
    Spec { name: "heal", capability: "game.write.heal", reaches: &[Dimension::Actors], ..WRITE },
    Spec { name: "cast", capability: "game.action.execute", risk: Risk::Action, ..WRITE },
    Spec { name: "reload", capability: "game.plugin.lifecycle", risk: Risk::Unsafe, ..WRITE },
    Spec { name: "discard", capability: "game.items.discard", risk: Risk::Critical, ..WRITE },
];

struct Act<const N: usize>;

impl<const N: usize> Planned for Act<N> {
    type Input = Deed;
    type Prepared = (Deed, &'static str);
    type Output = Output;
    const SPEC: Spec = WRITES[N];

    async fn plan(cx: &Context, deed: Deed) -> Result<(Plan, Self::Prepared)> {
        let World { nearest, wounds, .. } = *cx.service::<Shared>()?.lock();
        let id = deed.target.as_ref().map(|wanted| {
            let named = THINGS.iter().position(|name| name.eq_ignore_ascii_case(wanted));
            named.or(wanted.parse::<usize>().ok().map(|id| id - 16)).unwrap_or(nearest)
        });
        let name = id.map_or("nothing", |id| THINGS[id]);
        let target = |dimension: &Dimension| Some(Target::new(*dimension, id? + 16, name));
        let targets = Self::SPEC.reaches.iter().filter_map(target).collect();
        Ok((
            Plan { targets, preview: vec![format!("{name}:\nHP {} → 2", 7 - wounds)], ..Plan::default() },
            (deed, name),
        ))
    }

    async fn carry_out(cx: &Context, (deed, name): Self::Prepared) -> Result<Output> {
        if let Some(price) = deed.price {
            cx.confirm(vec![format!("It costs {price} gil")]).await?;
        }
        if let Some(seconds) = deed.seconds {
            tokio::time::sleep(std::time::Duration::from_secs(seconds)).await;
        }
        cx.service::<Shared>()?.lock().done.push((Self::SPEC.name, name.into()));
        Ok(Output { text: name.into() })
    }
}
