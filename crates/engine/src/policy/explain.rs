//! The policy, laid out for a person.

use gamewarden_op::{Descriptor, Effect, Error, Result, Risk, Spec};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    MODE, Mode, Policy, Switches,
    decide::Ground,
    parse::{applies, keys},
};
use crate::{Catalogue, Scope};

/// What becomes of a call to one tool, and why.
#[derive(Serialize)]
pub struct Explanation {
    pub tool: String,
    pub title: String,
    pub toolset: String,
    pub capability: String,
    pub effect: Effect,
    pub risk: Risk,
    pub mode: Mode,
    pub because: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Set where a denial is only the default, which a client can lift for itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub except: Option<&'static str>,
    pub limits: Vec<Limit>,
}

#[derive(Serialize)]
pub struct Limit {
    pub key: &'static str,
    pub value: Value,
    pub from: String,
}

#[derive(Serialize)]
pub struct Overview {
    pub text: String,
    pub fault: Option<Error>,
    pub switches: Switches,
    /// Everything that has a rule or could use one: capabilities, and then tools.
    pub rules: Vec<Subject>,
    #[serde(skip)]
    pub provider_rules: Vec<Subject>,
    pub tools: Vec<Explanation>,
}

#[derive(Serialize)]
pub struct Subject {
    pub name: String,
    pub settings: Map<String, Value>,
    /// The keys that can make a difference to it.
    pub keys: Vec<&'static str>,
}

impl Policy {
    pub fn explain(&self, catalogue: &'static Catalogue, scope: &Scope, tool: &str) -> Result<Explanation> {
        if let Some((_, example)) =
            catalogue.definitions().find(|(_, it)| crate::catalogue::prefixes(it.spec.capability).any(|it| it == tool))
        {
            return Err(Error::invalid(format!("{tool} is a capability."))
                .hint(format!("Name one of its tools, such as {}.", example.spec.name)));
        }
        catalogue.tool(self, tool).map(|tool| self.explanation(scope, tool.toolset(), &tool.spec()))
    }

    fn explanation(&self, scope: &Scope, toolset: &str, spec: &Descriptor<'_>) -> Explanation {
        let (mode, because, hint) = match self.decide(scope, toolset, spec) {
            Err(denial) => (Mode::Deny, denial.message, denial.hint),
            Ok(verdict) => {
                let provided = self.providers.tool(spec.name).filter(|_| spec.provided_as.is_some());
                let strictest = provided.and_then(|it| it.specs().min_by_key(|aspect| self.mode(scope, aspect).0));
                let mut because = match self.mode(scope, &strictest.unwrap_or(*spec)).1 {
                    _ if self.fault.is_some() => {
                        "While policy.toml has a mistake, a read follows both it and its last good version.".into()
                    }
                    Ground::Rule(rule) => format!("{} on line {} of policy.toml says so.", rule.title, rule.line),
                    Ground::Switch(name) => format!("The {name} switch is on."),
                    Ground::Client => "No rule speaks, and this client's own settings enable it.".into(),
                    Ground::Default if !spec.follows.is_empty() => {
                        "Each call passes the policy of the write that it stands in for.".into()
                    }
                    Ground::Default if verdict.asks => "A provider's action asks by default.".into(),
                    Ground::Default => "It is on by default.".into(),
                };
                if spec.risk == Risk::Critical {
                    because += " It is critical, so a person is asked every time.";
                }
                (if verdict.asks { Mode::Ask } else { Mode::Allow }, because, None)
            }
        };
        let limit = |key: &'static str| {
            let mut rules = self.rules_for(spec);
            rules.find_map(|rule| Some(Limit { key, value: rule.settings.get(key)?.clone(), from: rule.title.clone() }))
        };
        let limits = keys().filter(|key| *key != MODE && applies(key, spec)).filter_map(limit).collect();
        let Descriptor { name: tool, title, capability, effect, risk, .. } = *spec;
        let bold = Scope { toolsets: vec![toolset.into()], enabled: vec![capability.into()], ..Scope::default() };
        let is_open = matches!(self.mode(&bold, spec).1, Ground::Client) && self.decide(&bold, toolset, spec).is_ok();
        let except = (mode == Mode::Deny && is_open).then_some("a client that has FOUNDRY_WRITE_ENABLED=true");
        let [tool, title, toolset, capability] = [tool, title, toolset, capability].map(Into::into);
        Explanation { tool, title, toolset, capability, effect, risk, mode, because, hint, except, limits }
    }

    pub fn overview(&self, catalogue: &'static Catalogue, scope: &Scope) -> Overview {
        let specs = || catalogue.definitions().map(|(_, definition)| &definition.spec);
        let subject = |name: &'static str, rule: Option<&super::Rule>| {
            let is_covered =
                |spec: &&Spec| spec.name == name || crate::catalogue::prefixes(spec.capability).any(|it| it == name);
            let keys: Vec<_> =
                keys().filter(|key| catalogue.specs().filter(is_covered).any(|spec| applies(key, spec))).collect();
            let settings = rule.map(|rule| rule.settings.clone()).unwrap_or_default();
            (!keys.is_empty() || !settings.is_empty()).then_some(Subject { name: name.into(), settings, keys })
        };
        let capabilities = catalogue.capabilities().into_iter().filter_map(|it| subject(it, self.capabilities.get(it)));
        let tools = specs().filter_map(|spec| subject(spec.name, self.tools.get(spec.name)));
        let of_provider = |name: &str| {
            let rule = self.tools.get(name).or(self.capabilities.get(name));
            let mut settings = rule.map(|rule| rule.settings.clone()).unwrap_or_default();
            settings.extend((!self.reaches_provider(name)).then(|| ("unused".into(), "no provider has this".into())));
            Subject { name: name.into(), settings, keys: Vec::new() }
        };
        Overview {
            text: self.text.clone(),
            fault: self.fault.clone(),
            switches: self.switches,
            rules: capabilities.chain(tools).collect(),
            provider_rules: self.provider_rules().map(|(name, _)| of_provider(name)).collect(),
            tools: catalogue.tools(self).map(|it| self.explanation(scope, it.toolset(), &it.spec())).collect(),
        }
    }
}
