//! A step as its caller wrote it: what is checked when it is added, and what it comes to when its turn comes.

use std::{
    collections::{HashMap, HashSet},
    num::NonZeroU32,
};

use gamewarden_op::{Arguments, Error, Result, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    TOOLSET,
    condition::Condition,
    ops::WAIT,
    template::{self, Filler, Piece, Reference},
};
use crate::{Engine, Scope, providers::CALL_PROVIDER_TOOL};

const TEMPLATES: &str = "A template is {{stepId.field}} or {{stepId.list.0.field}}. For plain braces, write {{{{.";

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// For templates. Left out: s1, s2, ...
    pub id: Option<String>,
    pub tool: String,
    /// Text may hold {{stepId.field}}. Alone, that keeps the field's type. {{{{ is a plain {{.
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Arguments::is_empty")]
    pub args: Arguments,
    pub note: Option<String>,
    /// Skip it unless this holds: {{a.found}}, !{{a.found}} or {{a.total}} >= 15.
    #[serde(rename = "if")]
    pub condition: Option<String>,
    pub timeout_seconds: Option<NonZeroU32>,
}

fn null_as_empty<'de, D: serde::Deserializer<'de>>(given: D) -> Result<Arguments, D::Error> {
    Option::deserialize(given).map(Option::unwrap_or_default)
}

/// By step id. A skipped step has none.
pub type Results = HashMap<String, Value>;

impl Step {
    pub fn id(&self) -> &str {
        self.id.as_deref().unwrap_or_default()
    }

    fn condition(&self) -> Result<Option<Condition<'_>>> {
        self.condition.as_deref().filter(|it| !it.trim().is_empty()).map(Condition::parse).transpose()
    }

    pub fn references(&self) -> Result<Vec<Reference<'_>>> {
        let mut found: Vec<_> = self.condition()?.iter().flat_map(Condition::references).collect();
        found.extend(self.args.values().flat_map(template::references));
        Ok(found)
    }

    /// What to call its tool with, or nothing if its condition does not hold.
    pub fn arguments(&self, results: &Results) -> Result<Option<Arguments>> {
        let look_up = |it: Reference<'_>| it.within(results.get(it.step)?);
        if !self.condition()?.map_or(Ok(true), |it| it.holds(look_up))? {
            return Ok(None);
        }
        let mut filler = Filler::new(|it: Reference<'_>| look_up(it).ok_or_else(|| missing(it, results)));
        let mut arguments = self.args.clone();
        arguments.values_mut().try_for_each(|value| filler.fill(value))?;
        Ok(Some(arguments))
    }

    fn check(&self, engine: &Engine, scope: Option<&Scope>, earlier: &HashSet<String>) -> Result<()> {
        if !template::is_id(self.id()) {
            return Err(Error::invalid("An id is up to 64 letters, digits, _ and -."));
        }
        if earlier.contains(self.id()) {
            return Err(Error::invalid("An earlier step has that id."));
        }
        let policy = engine.policy.current();
        let tool = engine.catalogue.tool(&policy, &self.tool)?;
        if tool.toolset() == TOOLSET && self.tool != WAIT || self.tool == CALL_PROVIDER_TOOL {
            return Err(Error::invalid(format!("{} cannot be a step.", self.tool)));
        }
        scope.map(|scope| policy.decide(scope, tool.toolset(), &tool.spec())).transpose()?;
        for reference in self.references()? {
            let fault = match (earlier.contains(reference.step), reference.path) {
                (false, _) => "refers to no earlier step",
                (_, "") => "names no field",
                _ => continue,
            };
            return Err(Error::invalid(format!("{} {fault}.", reference.quoted())).hint(TEMPLATES));
        }
        for piece in self.args.values().flat_map(template::pieces_within) {
            if let Piece::Stray(id) = piece
                && earlier.contains(id)
            {
                return Err(
                    Error::invalid(format!("The template that starts with {{{{{id} is malformed.")).hint(TEMPLATES)
                );
            }
        }
        let is_known_now = |value: &Value| template::references(value).next().is_none();
        tool.validate(self.args.clone(), is_known_now).map(drop)
    }
}

/// Names the unnamed, and refuses what could not run. Without the creator's scope, the policy has its say only at the step's turn.
pub fn admit(steps: &mut [Step], mut earlier: HashSet<String>, engine: &Engine, scope: Option<&Scope>) -> Result<()> {
    if steps.is_empty() {
        return Err(
            Error::invalid("`steps` is empty.").hint(r#"A step looks like {"tool": "wait", "args": {"seconds": 5}}."#)
        );
    }
    let taken: HashSet<_> = steps.iter().filter_map(|it| it.id.clone()).chain(earlier.iter().cloned()).collect();
    let mut names = (1..).map(|number| format!("s{number}")).filter(|name| !taken.contains(name));
    for step in steps {
        step.id = step.id.take().map(|id| id.trim().to_owned()).filter(|id| !id.is_empty()).or_else(|| names.next());
        step.check(engine, scope, &earlier).map_err(|error| Error {
            message: format!("Step {}: {}", text::quote(step.id()), error.message),
            ..error
        })?;
        earlier.insert(step.id().into());
    }
    Ok(())
}

fn missing(reference: Reference<'_>, results: &Results) -> Error {
    let why = results.get(reference.step).map_or("was skipped".into(), |result| {
        let mut parents =
            reference.path.rmatch_indices('.').map(|(at, _)| Reference { path: &reference.path[..at], ..reference });
        let (name, parent) =
            parents.find_map(|it| Some((it.path, it.within(result)?))).unwrap_or(("The result", result));
        let content = match parent {
            Value::Object(fields) => format!("has {}", Vec::from_iter(fields.keys().cloned()).join(", ")),
            Value::Array(items) => format!("is a list of {}, counted from 0", items.len()),
            _ => "has no fields".into(),
        };
        format!("has no such value. {name} {}", text::clip(&content, 400))
    });
    Error::invalid(format!("{} cannot be filled in: step {} {why}.", reference.quoted(), reference.step))
}
