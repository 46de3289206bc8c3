//! What the policy means for providers: for their tools, and for what they call.

use gamewarden_op::{Descriptor, Effect, Error, Result, Risk};

use super::{Mode, Policy, Verdict};
use crate::{
    Scope, jobs,
    providers::{CALL_PROVIDER_TOOL, Capability, READ, TOOLSET, is_provider_name},
};

/// The provider that a rule is about: `PROVIDER.TOOL`, `providers.PROVIDER` or `providers.PROVIDER.CAPABILITY`.
///
/// Only the form counts. A provider that drops a tool must not be able to put a mistake into the policy.
pub(super) fn subject<'a>(section: &str, name: &'a str) -> Option<&'a str> {
    let provider = match (section, &name.split('.').collect::<Vec<_>>()[..]) {
        ("tool", &[provider, tool]) if provider != TOOLSET && is_provider_name(tool) => provider,
        ("capability", &[TOOLSET, provider]) => provider,
        ("capability", &[TOOLSET, provider, capability]) if Capability::find(capability).is_ok() => provider,
        _ => return None,
    };
    is_provider_name(provider).then_some(provider)
}

fn standing_for<'a>(name: &'a str, capability: &Capability, rule_name: &'a str, provider: &'a str) -> Descriptor<'a> {
    let effect = if capability.id == READ { Effect::Read } else { Effect::Write };
    Descriptor {
        name,
        effect,
        risk: capability.policy_risk(),
        capability: rule_name,
        provided_as: Some(provider),
        ..Descriptor::READ
    }
}

impl Policy {
    /// Gathers a verdict from each aspect of a call: a provider's tool has one for each capability, and a provider
    /// that calls another's tool needs capabilities of its own as well.
    pub(super) fn for_each_aspect(
        &self,
        scope: &Scope,
        toolset: &str,
        spec: &Descriptor<'_>,
        mut hold: impl FnMut(&Descriptor<'_>, &mut Verdict) -> Result<()>,
    ) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        if let Some(provider) = spec.provider() {
            let tool = self.providers.enabled(provider)?.tools.iter().find(|it| it.name() == spec.name);
            let tool =
                tool.ok_or_else(|| Error::denied(format!("The provider {provider} no longer offers {}.", spec.name)))?;
            tool.specs().try_for_each(|aspect| hold(&aspect, &mut verdict))?;
        } else {
            hold(spec, &mut verdict)?;
        }
        let Some(caller) = scope.provider.as_deref() else { return Ok(verdict) };
        let declared = &self.providers.enabled(caller)?.record.registration.uses;
        if spec.provider() != Some(caller) && toolset != jobs::TOOLSET && spec.name != CALL_PROVIDER_TOOL {
            if spec.provided_as.is_none() && matches!(spec.risk, Risk::Unsafe | Risk::Critical) {
                return Err(Error::denied(format!("{} is closed to providers.", spec.name)));
            }
            verdict.asks |= !declared.iter().any(|it| it == spec.name);
            for capability in self.needed_by_provider(spec) {
                hold(&standing_for(spec.name, capability, &capability.rule_name(caller), caller), &mut verdict)?;
            }
        }
        Ok(verdict)
    }

    /// The capabilities of its own under which a provider calls another's tool.
    pub(crate) fn needed_by_provider(&self, spec: &Descriptor<'_>) -> Vec<&'static Capability> {
        match self.providers.tool(spec.name).filter(|_| spec.provided_as.is_some()) {
            Some(tool) => tool.capabilities.iter().map(|(it, _)| *it).collect(),
            None => Vec::from_iter(Capability::find(if spec.effect == Effect::Write { spec.amounts_to } else { READ })),
        }
    }

    /// By the rules alone, whatever a person has said to the provider.
    pub(crate) fn plain_mode(&self, spec: &Descriptor<'_>) -> Mode {
        let is_refused = self.fault.is_some() && spec.effect == Effect::Write;
        if is_refused { Mode::Deny } else { self.mode(&Scope::default(), spec).0 }
    }

    pub(crate) fn capability_mode(&self, provider: &str, capability: &Capability) -> Mode {
        self.plain_mode(&standing_for("", capability, &capability.rule_name(provider), provider))
    }

    /// The mode that the rule of this very name sets.
    pub(crate) fn own_mode(&self, name: &str) -> Option<Mode> {
        self.tools.get(name).or(self.capabilities.get(name))?.mode
    }

    /// Each rule on a provider, by its name, with the provider's.
    pub(super) fn provider_rules(&self) -> impl Iterator<Item = (&str, &str)> {
        let names =
            self.capabilities.keys().map(|it| ("capability", it)).chain(self.tools.keys().map(|it| ("tool", it)));
        names.filter_map(|(section, name)| Some((name.as_str(), subject(section, name)?)))
    }

    pub(crate) fn allows_for_provider(&self, provider: &str) -> Vec<String> {
        let rules =
            self.provider_rules().filter(|(name, own)| *own == provider && self.own_mode(name) == Some(Mode::Allow));
        rules.map(|(name, _)| name.into()).collect()
    }

    /// Whether a rule of that name speaks of anything that a known provider has.
    pub(super) fn reaches_provider(&self, name: &str) -> bool {
        match subject("capability", name) {
            Some(provider) => self.providers.find(provider).is_ok(),
            None => self.providers.all().flat_map(|it| &it.tools).any(|it| it.spec().rule_name() == name),
        }
    }
}
