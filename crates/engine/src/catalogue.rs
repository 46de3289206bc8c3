use std::collections::BTreeSet;

use gamewarden_op::{Code, Definition, Effect, Error, Listing, Result, Spec, Toolset, text};

use crate::{Scope, Tool, policy::Policy, providers::Roster};

/// Every operation that this program has.
pub struct Catalogue {
    toolsets: Vec<Toolset>,
}

impl Catalogue {
    pub fn new(toolsets: Vec<Toolset>) -> Self {
        Self { toolsets }
    }

    /// Every name that a rule on capabilities may have, sorted: each capability, and each prefix of one.
    pub fn capabilities(&self) -> BTreeSet<&'static str> {
        self.specs().map(|spec| spec.capability).flat_map(prefixes).collect()
    }

    /// Each operation's, and those that it may stand in for or need.
    pub fn specs(&self) -> impl Iterator<Item = &Spec> {
        self.definitions().flat_map(|(_, it)| [&it.spec].into_iter().chain(it.spec.follows).chain(it.spec.may_need))
    }

    pub fn prompts(&self, scope: &Scope) -> Vec<&'static gamewarden_op::Prompt> {
        self.toolsets()
            .iter()
            .filter(|it| scope.toolsets.iter().any(|on| on == it.name))
            .flat_map(|it| it.prompts)
            .collect()
    }

    pub fn toolsets(&self) -> &[Toolset] {
        &self.toolsets
    }

    pub fn definitions(&self) -> impl Iterator<Item = (&Toolset, &Definition)> {
        self.toolsets.iter().flat_map(|toolset| toolset.definitions.iter().map(move |definition| (toolset, definition)))
    }

    pub fn find(&self, name: &str) -> Result<(&Toolset, &Definition)> {
        self.definitions().find(|(_, it)| it.spec.name == name).ok_or_else(|| self.unknown(name, &Roster::default()))
    }

    /// A built-in one, or else a provider's.
    pub fn tool(&'static self, policy: &Policy, name: &str) -> Result<Tool> {
        let built_in = self.definitions().find(|(_, it)| it.spec.name == name);
        let found = built_in.map(|(toolset, it)| Tool::BuiltIn(toolset.name, it));
        found
            .or_else(|| policy.providers.tool(name).cloned().map(Tool::Provided))
            .ok_or_else(|| self.unknown(name, &policy.providers))
    }

    fn unknown(&self, name: &str, providers: &Roster) -> Error {
        let what = if Listing::names_resource(name) { "resource" } else { "tool" };
        let error = Error::new(Code::UnknownTool, format!("There is no {what} {}.", text::quote(name)));
        let provided = providers.tools().filter(|it| providers.enabled(&it.provider).is_ok()).map(|it| it.name());
        match text::nearest(name, self.definitions().map(|(_, it)| it.spec.name).chain(provided)) {
            Some(nearest) => error.hint(format!("Did you mean {nearest}?")),
            None => error.hint("`gamewarden tools` lists them."),
        }
    }

    pub fn tools<'a>(&'static self, policy: &'a Policy) -> impl Iterator<Item = Tool> + 'a {
        let provided = policy.providers.tools().filter(|it| self.effect(it.name()).is_none());
        let built_in = self.definitions().map(|(toolset, it)| Tool::BuiltIn(toolset.name, it));
        built_in.chain(provided.cloned().map(Tool::Provided))
    }

    pub fn effect(&self, name: &str) -> Option<Effect> {
        self.definitions().find(|(_, it)| it.spec.name == name).map(|(_, it)| it.spec.effect)
    }

    /// What a caller may use, or be asked about.
    pub fn offered<'a>(&'static self, policy: &'a Policy, scope: &'a Scope) -> impl Iterator<Item = Tool> + 'a {
        self.tools(policy).filter(|it| policy.decide(scope, it.toolset(), &it.spec()).is_ok())
    }

    /// The same, sorted by name.
    pub fn list(&'static self, policy: &Policy, scope: &Scope) -> Vec<Listing> {
        let mut listings: Vec<_> = self.offered(policy, scope).map(|it| it.listing()).collect();
        listings.sort_by(|a, b| a.name.cmp(&b.name));
        listings
    }
}

/// A capability, and then each one above it.
pub fn prefixes(capability: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(capability), |name| Some(name.rsplit_once('.')?.0))
}
