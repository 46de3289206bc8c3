use std::sync::Arc;

use gamewarden_op::{Answer, Arguments, Code, Error, Plan, Result};

use crate::{
    Caller, Tool,
    policy::{Policy, Verdict},
    providers,
};

/// A call whose tool exists and whose arguments are valid.
pub struct Call {
    pub caller: Arc<Caller>,
    pub client: Option<String>,
    pub tool: Tool,
    pub arguments: Arguments,
    /// The job that it is a step of. Its approval is then that job's alone.
    pub job: Option<i64>,
}

impl Call {
    /// The same caller and tool, and the same arguments in any order.
    pub fn repeats(&self, other: &Self) -> bool {
        self.caller.is(&other.caller)
            && self.job == other.job
            && self.tool.is(&other.tool)
            && self.arguments == other.arguments
    }

    /// Later steps may need any part of a step's result.
    pub fn bounded(&self, answer: Answer) -> Result<Answer> {
        match self.tool.provided() {
            _ if self.job.is_some() => Ok(answer),
            Some(tool) => Ok(providers::bounded(&tool.provider, answer)),
            None => answer.bounded(),
        }
    }

    pub fn verdict(&self, policy: &Policy) -> Result<Verdict> {
        let verdict = policy.decide(&self.caller.scope, self.tool.toolset(), &self.tool.spec())?;
        let is_changed =
            |own: &Arc<_>| policy.providers.tool(self.tool.name()).is_none_or(|now| !Arc::ptr_eq(now, own));
        if self.tool.provided().is_some_and(is_changed) {
            return Err(Error::new(
                Code::Conflict,
                format!("Its provider has changed {} meanwhile.", self.tool.name()),
            )
            .hint("Look at the tool again, and repeat the call."));
        }
        Ok(verdict)
    }

    /// Holds a plan against the call's own verdict, and against the policy for whatever else the plan needs.
    pub fn judge(&self, policy: &Policy, mut own: Verdict, plan: &Plan) -> Result<Verdict> {
        own.check(&self.tool.spec(), plan)?;
        for need in &plan.needs {
            let further = policy.decide(&self.caller.scope, self.tool.toolset(), need)?;
            further.check(need, plan)?;
            own.asks |= further.asks;
            further.rates.into_iter().for_each(|rate| own.add_rate(rate));
        }
        own.asks &= !self.caller.is_person;
        Ok(own)
    }
}
