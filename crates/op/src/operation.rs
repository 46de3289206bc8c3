use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Answer, Context, Descriptor, Effect, Error, Plan, Result, Risk, Spec, answer::Noticed, schema};

pub type Arguments = Map<String, Value>;

/// One thing that a caller can ask for. Its tool, command, help and reference entry derive from this.
pub trait Operation: 'static {
    type Input: DeserializeOwned + JsonSchema + Send;
    type Output: Serialize + JsonSchema;

    const SPEC: Spec;

    /// Set by the few answers that read badly as fields and tables.
    const TEXT: Option<fn(&Self::Output) -> String> = None;

    fn run(cx: &Context, input: Self::Input) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// An operation in two steps, between which policy and a person can say no. Every write is one.
///
/// What `plan` prepared is either carried out at once or dropped, so it may hold a lock.
pub trait Planned: 'static {
    type Input: DeserializeOwned + JsonSchema + Send;
    type Prepared: Send;
    type Output: Serialize + JsonSchema;

    const SPEC: Spec;
    const TEXT: Option<fn(&Self::Output) -> String> = None;

    /// Resolves names and checks the input against the game. It changes nothing, and may run more than once.
    fn plan(cx: &Context, input: Self::Input) -> impl Future<Output = Result<(Plan, Self::Prepared)>> + Send;

    fn carry_out(cx: &Context, prepared: Self::Prepared) -> impl Future<Output = Result<Self::Output>> + Send;
}

impl<O: Operation> Planned for O {
    type Input = O::Input;
    type Prepared = O::Input;
    type Output = O::Output;

    const SPEC: Spec = O::SPEC;
    const TEXT: Option<fn(&O::Output) -> String> = O::TEXT;

    async fn plan(_: &Context, input: O::Input) -> Result<(Plan, O::Input)> {
        Ok((Plan::default(), input))
    }

    fn carry_out(cx: &Context, input: O::Input) -> impl Future<Output = Result<O::Output>> + Send {
        O::run(cx, input)
    }
}

/// The second step of a call, with its types erased.
pub type Prepared = Box<dyn for<'a> FnOnce(&'a Context) -> BoxFuture<'a, Result<Answer>> + Send>;

pub type Planning<'a> = BoxFuture<'a, Result<(Plan, Prepared)>>;

#[derive(Deserialize, JsonSchema)]
pub struct NoInput {}

/// An operation with its types erased: JSON in, [`Answer`] out.
pub struct Definition {
    pub spec: Spec,
    pub has_own_text: bool,
    plan: for<'a> fn(&'a Context, &Arguments) -> Planning<'a>,
    make_input_schema: fn() -> Arguments,
    make_output_schema: fn() -> Arguments,
    // Made on first use: a starting process needs few of them, or none.
    input_schema: OnceLock<Arc<Arguments>>,
}

impl Definition {
    pub fn of<O: Planned>() -> Self {
        Self {
            spec: O::SPEC,
            has_own_text: O::TEXT.is_some(),
            plan: plan::<O>,
            make_input_schema: schema::input::<O::Input>,
            make_output_schema: schema::output::<Noticed<O::Output>>,
            input_schema: OnceLock::new(),
        }
    }

    pub fn input_schema(&self) -> &Arc<Arguments> {
        self.input_schema.get_or_init(|| Arc::new((self.make_input_schema)()))
    }

    /// Each parameter's name and schema, in the order of the input type.
    pub fn parameters(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.input_schema().get("properties").and_then(Value::as_object).into_iter().flatten()
    }

    pub fn requires(&self, parameter: &str) -> bool {
        let required = self.input_schema().get("required").and_then(Value::as_array);
        required.is_some_and(|names| names.iter().any(|name| name == parameter))
    }

    pub fn listing(&self) -> Listing {
        Listing::new(&self.spec, self.input_schema().clone(), (self.make_output_schema)())
    }

    /// Starts a call. Only the pipeline does this.
    pub fn plan<'a>(&self, cx: &'a Context, arguments: &Arguments) -> Planning<'a> {
        (self.plan)(cx, arguments)
    }
}

fn plan<'a, O: Planned>(cx: &'a Context, arguments: &Arguments) -> Planning<'a> {
    let input =
        O::Input::deserialize(arguments).map_err(|error| Error::invalid(format!("The arguments do not fit: {error}.")));
    Box::pin(async move {
        let (plan, prepared) = O::plan(cx, input?).await?;
        let prepared: Prepared = Box::new(move |cx| Box::pin(carry_out::<O>(cx, prepared)));
        Ok((plan, prepared))
    })
}

async fn carry_out<O: Planned>(cx: &Context, prepared: O::Prepared) -> Result<Answer> {
    let outcome = O::carry_out(cx, prepared).await;
    let notices = cx.take_notices();
    match (outcome, &notices.stale) {
        (Ok(output), _) => {
            let text = if O::SPEC.is_resource() { Some(String::new()) } else { O::TEXT.map(|text| text(&output)) };
            Ok(Answer { images: cx.take_images(), ..Answer::new(&Noticed { notices, output }, text)? })
        }
        (Err(error), Some(stale)) => Err(error.hint(format!("This answer is stale. {stale}"))),
        (Err(error), None) => Err(error),
    }
}

/// A game's operations.
pub struct Toolset {
    pub name: &'static str,
    pub about: &'static str,
    /// What an assistant should know before its first call.
    pub instructions: &'static str,
    pub prompts: &'static [crate::Prompt],
    pub definitions: Vec<Definition>,
}

/// A tool or resource as a client is told of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub name: String,
    pub title: String,
    pub description: String,
    pub effect: Effect,
    pub risk: Risk,
    pub capability: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    pub input_schema: Arc<Arguments>,
    pub output_schema: Arc<Arguments>,
}

impl Listing {
    pub fn new(spec: &Descriptor<'_>, input_schema: Arc<Arguments>, output_schema: Arguments) -> Self {
        Self {
            name: spec.name.into(),
            title: spec.title.into(),
            description: spec.description.into(),
            effect: spec.effect,
            risk: spec.risk,
            capability: spec.capability.into(),
            provider: spec.provider().map(Into::into),
            input_schema,
            output_schema: Arc::new(output_schema),
        }
    }

    pub fn names_resource(name: &str) -> bool {
        name.contains("://")
    }

    pub fn is_resource(&self) -> bool {
        Self::names_resource(&self.name)
    }
}
