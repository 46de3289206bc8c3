use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Answer, Context, Error, Result, answer::Noticed, schema};

pub type Arguments = Map<String, Value>;

/// What a call does to a game. MCP's annotations derive from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    Write,
}

/// Everything about an operation that its types do not say.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// The tool's name, or a resource's URI.
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    pub capability: &'static str,
    /// The CLI's word for it, after the toolset's name. Empty for a resource.
    pub command: &'static str,
    /// The parameter that the CLI takes without a flag, if any.
    pub positional: Option<&'static str>,
}

impl Spec {
    pub fn is_resource(&self) -> bool {
        Listing::names_resource(self.name)
    }
}

/// One thing that a caller can ask for. Its tool, command, help and reference entry derive from this.
pub trait Operation: 'static {
    type Input: DeserializeOwned + JsonSchema + Send;
    type Output: Serialize + JsonSchema;

    const SPEC: Spec;

    /// Set by the few answers that read badly as fields and tables.
    const TEXT: Option<fn(&Self::Output) -> String> = None;

    fn run(cx: &Context, input: Self::Input) -> impl Future<Output = Result<Self::Output>> + Send;
}

#[derive(Deserialize, JsonSchema)]
pub struct NoInput {}

/// An operation with its types erased: JSON in, [`Answer`] out.
pub struct Definition {
    pub spec: Spec,
    pub has_own_text: bool,
    invoke: for<'a> fn(&'a Context, Arguments) -> BoxFuture<'a, Result<Answer>>,
    make_input_schema: fn() -> Arguments,
    make_output_schema: fn() -> Arguments,
    // Made on first use: a starting process needs few of them, or none.
    input_schema: OnceLock<Arc<Arguments>>,
}

impl Definition {
    pub fn of<O: Operation>() -> Self {
        Self {
            spec: O::SPEC,
            has_own_text: O::TEXT.is_some(),
            invoke: |cx, arguments| Box::pin(invoke::<O>(cx, arguments)),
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
        Listing {
            name: self.spec.name.into(),
            title: self.spec.title.into(),
            description: self.spec.description.into(),
            effect: self.spec.effect,
            capability: self.spec.capability.into(),
            input_schema: self.input_schema().clone(),
            output_schema: Arc::new((self.make_output_schema)()),
        }
    }

    /// Runs the operation. Only the pipeline calls this.
    pub fn invoke<'a>(&self, cx: &'a Context, arguments: Arguments) -> BoxFuture<'a, Result<Answer>> {
        (self.invoke)(cx, arguments)
    }
}

async fn invoke<O: Operation>(cx: &Context, arguments: Arguments) -> Result<Answer> {
    let input = serde_json::from_value(Value::Object(arguments))
        .map_err(|error| Error::invalid(format!("The arguments do not fit: {error}.")))?;
    let outcome = O::run(cx, input).await;
    let notices = cx.take_notices();
    match (outcome, &notices.stale) {
        (Ok(output), _) => {
            let text = if O::SPEC.is_resource() { Some(String::new()) } else { O::TEXT.map(|text| text(&output)) };
            Answer::new(&Noticed { notices, output }, text)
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
    pub capability: String,
    pub input_schema: Arc<Arguments>,
    pub output_schema: Arc<Arguments>,
}

impl Listing {
    pub fn names_resource(name: &str) -> bool {
        name.contains("://")
    }

    pub fn is_resource(&self) -> bool {
        Self::names_resource(&self.name)
    }
}
