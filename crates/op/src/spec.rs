use serde::{Deserialize, Serialize};

use crate::{Dimension, Listing};

/// What a call does to a game. MCP's annotations derive from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    Write,
    /// A read, unless its plan needs a write.
    Either,
    /// It changes no game itself, but starts or stops calls that may.
    Indirect,
}

/// What it takes to open an operation where no rule speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    /// Nothing: it is allowed.
    Harmless,
    /// A client's own setting, such as `FOUNDRY_WRITE_ENABLED`.
    Ordinary,
    /// The `actions` switch.
    Action,
    /// The `unsafe` switch. An allow on a parent capability does not open it.
    Unsafe,
    /// As `Unsafe`, and a person is asked every time.
    Critical,
}

/// That of a built-in operation.
pub type Spec = Descriptor<'static>;

/// Everything about an operation that its types do not say.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor<'a> {
    /// The tool's name, or a resource's URI.
    pub name: &'a str,
    pub title: &'a str,
    pub description: &'a str,
    pub effect: Effect,
    pub risk: Risk,
    pub capability: &'a str,
    /// The capability of its own that a provider needs to call this write.
    pub amounts_to: &'static str,
    /// The policy's lists that apply to it. Under such a list, its plan must name what it reaches.
    pub reaches: &'static [Dimension],
    /// A plan without such a target passes: it hides what the lists exclude, or this call has none of that kind.
    pub may_reach_none: bool,
    /// The writes that it can stand in for. It is offered only while one of them is.
    pub follows: &'static [Spec],
    /// What its plan may need that no other operation has, so that a policy can name it.
    pub may_need: &'static [Spec],
    /// The parameter that says how many results to return, if any.
    pub count: Option<&'static str>,
    /// The CLI's words for it, after the toolset's name. Empty for a resource.
    pub command: &'a str,
    /// The parameter that the CLI takes without a flag, if any.
    pub positional: Option<&'a str>,
    /// Set for a provider's tool: `PROVIDER.NAME`.
    pub provided_as: Option<&'a str>,
}

impl<'a> Descriptor<'a> {
    /// A plain read, for others to start from.
    pub const READ: Self = Self {
        name: "",
        title: "",
        description: "",
        effect: Effect::Read,
        risk: Risk::Harmless,
        capability: "",
        amounts_to: "edit_world",
        reaches: &[],
        may_reach_none: false,
        follows: &[],
        may_need: &[],
        count: None,
        command: "",
        positional: None,
        provided_as: None,
    };

    pub const WRITE: Self = Self { effect: Effect::Write, risk: Risk::Ordinary, ..Self::READ };

    pub fn provider(&self) -> Option<&'a str> {
        Some(self.provided_as?.split_once('.')?.0)
    }

    /// What a rule on this tool calls it.
    pub fn rule_name(&self) -> &'a str {
        self.provided_as.unwrap_or(self.name)
    }

    pub fn is_resource(&self) -> bool {
        Listing::names_resource(self.name)
    }
}
