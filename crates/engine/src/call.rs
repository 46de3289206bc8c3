use std::sync::Arc;

use gamewarden_op::{Answer, Arguments, Definition, Plan, Result};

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
    /// The job that it is a step of. Its approval is then that job's alone.
    pub job: Option<i64>,
}

impl Call {
    pub fn tool(&self) -> &'static str {
        self.definition.spec.name
    }

    /// The same caller and tool, and the same arguments in any order.
    pub fn repeats(&self, other: &Self) -> bool {
        self.caller.is(&other.caller)
            && (self.job, self.tool()) == (other.job, other.tool())
            && self.arguments == other.arguments
    }

    /// Later steps may need any part of a step's result.
    pub fn bounded(&self, answer: Answer) -> Result<Answer> {
        if self.job.is_some() { Ok(answer) } else { answer.bounded() }
    }

    pub fn verdict(&self, policy: &Policy) -> Result<Verdict> {
        policy.decide(&self.caller.scope, self.toolset, &self.definition.spec)
    }

    /// Holds a plan against the call's own verdict, and against the policy for whatever else the plan needs.
    pub fn judge(&self, policy: &Policy, mut own: Verdict, plan: &Plan) -> Result<Verdict> {
        own.check(&self.definition.spec, plan)?;
        for need in &plan.needs {
            let further = policy.decide(&self.caller.scope, self.toolset, need)?;
            further.check(need, plan)?;
            own.asks |= further.asks;
            further.rates.into_iter().for_each(|rate| own.add_rate(rate));
        }
        own.asks &= !self.caller.is_person;
        Ok(own)
    }
}
