//! What every operation here has in common: the choice of a game client, and the fields around its answer.

use std::marker::PhantomData;

use gamewarden_op::{Context, Definition, Effect, Plan, Planned, Result, Risk, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::game::{Choice, Game};

/// A sentence, and the fields.
pub type Said<T> = Result<(String, T)>;

/// An operation that policy can judge by its name alone.
pub trait Look: 'static {
    type Input: DeserializeOwned + JsonSchema + Send;
    type Output: Serialize + JsonSchema;

    const SPEC: Spec;

    fn look(game: &Game<'_>, input: Self::Input) -> impl Future<Output = Said<Self::Output>> + Send;
}

/// One that first resolves what it reaches.
pub trait Staged: 'static {
    type Input: DeserializeOwned + JsonSchema + Send;
    type Order: Send;
    type Output: Serialize + JsonSchema;

    const SPEC: Spec;

    fn plan(game: &Game<'_>, input: Self::Input) -> impl Future<Output = Result<(Plan, Self::Order)>> + Send;

    fn run(game: &Game<'_>, order: Self::Order) -> impl Future<Output = Said<Self::Output>> + Send;
}

impl<O: Look> Staged for O {
    type Input = O::Input;
    type Order = O::Input;
    type Output = O::Output;

    const SPEC: Spec = O::SPEC;

    async fn plan(_: &Game<'_>, input: O::Input) -> Result<(Plan, O::Input)> {
        Ok((Plan::default(), input))
    }

    fn run(game: &Game<'_>, input: O::Input) -> impl Future<Output = Said<O::Output>> + Send {
        O::look(game, input)
    }
}

pub fn define<O: Staged>() -> Definition {
    Definition::of::<InGame<O>>()
}

pub fn previewing(line: String) -> Plan {
    Plan { preview: vec![line], ..Plan::default() }
}

/// Blank text counts as left out.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|it| !it.is_empty())
}

/// For serde's defaults.
pub fn default<const N: usize>() -> usize {
    N
}

pub fn yalms<const N: usize>() -> f64 {
    N as f64
}

#[derive(Deserialize, JsonSchema)]
struct Aimed<T> {
    #[serde(flatten)]
    input: T,
    /// With several clients: a character's name.
    instance: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Summed<T> {
    summary_text: String,
    /// An action that fails is an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    succeeded: Option<bool>,
    #[serde(flatten)]
    output: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    captured_at: Option<String>,
}

struct InGame<O>(PhantomData<O>);

impl<O: Staged> Planned for InGame<O> {
    type Input = Aimed<O::Input>;
    type Prepared = (Choice, O::Order);
    type Output = Summed<O::Output>;

    const SPEC: Spec = O::SPEC;

    async fn plan(cx: &Context, Aimed { input, instance }: Self::Input) -> Result<(Plan, Self::Prepared)> {
        let choice = Choice {
            wanted: given(&instance).map(Into::into),
            acts: O::SPEC.effect != Effect::Read,
            ..Choice::default()
        };
        let game = Game { cx, aim: cx.service()?, choice };
        // An approval is for one game client.
        let place = if game.choice.acts { Some(game.instance().await?.clone()) } else { None };
        let (mut plan, order) = O::plan(&game, input).await?;
        if let Some(instance) = place {
            plan.preview.extend(
                (game.games().present().len() > 1).then(|| format!("In the game client of {}", instance.name())),
            );
            plan.subjects.push(instance.id.clone());
            plan.place = Some(instance.id.clone());
        }
        Ok((plan, (game.choice, order)))
    }

    async fn carry_out(cx: &Context, (choice, order): Self::Prepared) -> Result<Self::Output> {
        let (summary_text, output) = O::run(&Game { cx, aim: cx.service()?, choice }, order).await?;
        let only_looks = O::SPEC.risk == Risk::Harmless;
        let captured_at = only_looks.then(|| format!("{:.0}", jiff::Timestamp::now()));
        Ok(Summed { summary_text, succeeded: (!only_looks).then_some(true), output, captured_at })
    }
}
