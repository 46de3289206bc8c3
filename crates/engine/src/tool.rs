//! A tool of either origin, as the pipeline handles it.

use std::sync::Arc;

use gamewarden_op::{Arguments, Context, Definition, Descriptor, Listing, Planning, Result};
use serde_json::Value;

use crate::{
    Caller, Engine,
    providers::{self, Provided},
    validate,
};

#[derive(Clone)]
pub enum Tool {
    /// With its toolset's name.
    BuiltIn(&'static str, &'static Definition),
    Provided(Arc<Provided>),
}

impl Tool {
    pub fn spec(&self) -> Descriptor<'_> {
        match self {
            Self::BuiltIn(_, definition) => definition.spec,
            Self::Provided(tool) => tool.spec(),
        }
    }

    pub fn name(&self) -> &str {
        self.spec().name
    }

    pub fn toolset(&self) -> &'static str {
        if let Self::BuiltIn(toolset, _) = self { toolset } else { providers::TOOLSET }
    }

    pub fn provided(&self) -> Option<&Arc<Provided>> {
        if let Self::Provided(tool) = self { Some(tool) } else { None }
    }

    /// A provider's tool that has been changed is another one.
    pub fn is(&self, other: &Self) -> bool {
        self.name() == other.name() && self.provided().map(Arc::as_ptr) == other.provided().map(Arc::as_ptr)
    }

    pub fn listing(&self) -> Listing {
        match self {
            Self::BuiltIn(_, definition) => definition.listing(),
            Self::Provided(tool) => tool.listing(),
        }
    }

    /// A value that is not final yet is checked when it is.
    pub fn validate(&self, arguments: Arguments, is_final: impl Fn(&Value) -> bool) -> Result<Arguments> {
        validate::check_size(&arguments)?;
        match self {
            Self::BuiltIn(_, definition) => validate::validate(definition, arguments, is_final),
            Self::Provided(tool) if arguments.values().all(is_final) => tool.validate(arguments),
            Self::Provided(_) => Ok(arguments),
        }
    }

    pub fn plan<'a>(
        &'a self,
        engine: &'a Engine,
        caller: &'a Caller,
        cx: &'a Context,
        arguments: &'a Arguments,
    ) -> Planning<'a> {
        match self {
            Self::BuiltIn(_, definition) => definition.plan(cx, arguments),
            Self::Provided(tool) => Box::pin(engine.providers.plan(tool, caller, arguments)),
        }
    }
}
