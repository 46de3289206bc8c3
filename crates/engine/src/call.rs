use std::sync::Arc;

use gamewarden_op::{Arguments, Definition, Result};

use crate::{
    Caller,
    policy::{Policy, Verdict},
};

/// A call whose tool exists and whose arguments are valid.
pub struct Call {
    pub caller: Arc<Caller>,
    pub client: Option<String>,
    pub toolset: &'static str,
    pub definition: &'static Definition,
    pub arguments: Arguments,
}

impl Call {
    pub fn tool(&self) -> &'static str {
        self.definition.spec.name
    }

    /// The same caller and tool, and the same arguments in any order.
    pub fn repeats(&self, other: &Self) -> bool {
        self.caller.is(&other.caller) && self.tool() == other.tool() && self.arguments == other.arguments
    }

    pub fn verdict(&self, policy: &Policy) -> Result<Verdict> {
        policy.decide(&self.caller.scope, self.toolset, &self.definition.spec)
    }
}
