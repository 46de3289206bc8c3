//! What the policy means for one operation and one caller.

use gamewarden_op::{Arguments, Descriptor, Effect, Error, Limits, Plan, Result, Risk};

use super::{Mode, Policy, Rule};
use crate::{Scope, Tool, catalogue::prefixes, rates::Rate};

/// The terms on which an operation may run.
#[derive(Debug, Default)]
pub struct Verdict {
    pub asks: bool,
    pub limits: Limits,
    pub rates: Vec<Rate>,
}

/// Why an operation has its mode.
pub(super) enum Ground<'a> {
    Rule(&'a Rule),
    Switch(&'static str),
    Client,
    Default,
}

impl Policy {
    /// The one decision behind both listing an operation and running it.
    pub fn decide(&self, scope: &Scope, toolset: &str, spec: &Descriptor<'_>) -> Result<Verdict> {
        let name = spec.name;
        if !scope.toolsets.iter().any(|on| on == toolset) {
            return Err(Error::denied(format!(
                "{name} belongs to the {toolset} toolset, which is off for this client."
            ))
            .hint("A person can turn it on by configuring that game, or with --toolsets; --demo needs no game."));
        }
        if let Some((_, why)) = scope.frozen.iter().find(|(name, _)| name == toolset && spec.effect == Effect::Write) {
            return Err(why.clone());
        }
        if scope.read_only && spec.effect == Effect::Write {
            return Err(Error::denied(format!("{name} changes the game, and this client is read-only."))
                .hint("A person can start the client without --read-only."));
        }
        self.for_each_aspect(scope, toolset, spec, |aspect, verdict| self.hold(scope, aspect, verdict))
    }

    fn hold(&self, scope: &Scope, spec: &Descriptor<'_>, verdict: &mut Verdict) -> Result<()> {
        let sound = self.add_terms(scope, spec, verdict);
        let Some(fault) = &self.fault else { return sound };
        let is_plain_read = spec.effect != Effect::Write && spec.risk == Risk::Harmless;
        let was_open = self.last_good.iter().all(|earlier| earlier.add_terms(scope, spec, verdict).is_ok());
        if is_plain_read && sound.is_ok() && was_open {
            return Ok(());
        }
        let message = format!("{} is refused until a person repairs the policy. {}", spec.name, fault.message);
        Err(Error { hint: fault.hint.clone(), ..Error::denied(message) })
    }

    /// The rules that cover an operation, the most specific first.
    pub(super) fn rules_for<'a, 's>(
        &'a self,
        spec: &Descriptor<'s>,
    ) -> impl Iterator<Item = &'a Rule> + Clone + use<'a, 's> {
        let above = prefixes(spec.capability).filter_map(|prefix| self.capabilities.get(prefix));
        self.tools.get(spec.rule_name()).into_iter().chain(above)
    }

    pub(super) fn mode(&self, scope: &Scope, spec: &Descriptor<'_>) -> (Mode, Ground<'_>) {
        let own = [self.tools.get(spec.rule_name()), self.capabilities.get(spec.capability)];
        let speaks = |rule: &&Rule| match (rule.mode, spec.risk) {
            (Some(Mode::Allow), Risk::Unsafe | Risk::Critical) => {
                own.iter().flatten().any(|it| std::ptr::eq(*it, *rule))
            }
            (mode, _) => mode.is_some(),
        };
        let switch = |name, is_on| (if is_on { Mode::Allow } else { Mode::Deny }, Ground::Switch(name));
        let is_enabled = || prefixes(spec.capability).any(|prefix| scope.enabled.iter().any(|on| on == prefix));
        let (mode, ground) = match (self.rules_for(spec).find(speaks), spec.risk) {
            (Some(rule), _) => (rule.mode.unwrap_or(Mode::Deny), Ground::Rule(rule)),
            (None, _) if !spec.follows.is_empty() => (Mode::Allow, Ground::Default),
            (None, Risk::Harmless) => (Mode::Allow, Ground::Default),
            (None, _) if spec.provided_as.is_some() => (Mode::Ask, Ground::Default),
            (None, Risk::Ordinary) if is_enabled() => (Mode::Allow, Ground::Client),
            (None, Risk::Ordinary) => (Mode::Deny, Ground::Default),
            (None, Risk::Action) => switch("actions", self.switches.actions),
            (None, Risk::Unsafe | Risk::Critical) => switch("unsafe", self.switches.r#unsafe),
        };
        (if spec.risk == Risk::Critical { mode.min(Mode::Ask) } else { mode }, ground)
    }

    /// Each key is taken from the most specific rule that has it, so a rule that only sets a mode lifts no limit.
    fn add_terms(&self, scope: &Scope, spec: &Descriptor<'_>, verdict: &mut Verdict) -> Result<()> {
        match self.mode(scope, spec) {
            (Mode::Deny, ground) => return Err(self.denial(spec, &ground)),
            (mode, _) => verdict.asks |= mode == Mode::Ask,
        }
        if !spec.follows.is_empty() && spec.follows.iter().all(|write| self.mode(scope, write).0 == Mode::Deny) {
            return Err(Error::denied(format!("{} is off, as is every write that it stands in for.", spec.name))
                .hint("A person can grant those in `gamewarden dashboard`, or with `gamewarden policy set`."));
        }
        let rules = self.rules_for(spec);
        let lists = spec.reaches.iter().filter_map(|dimension| {
            rules.clone().flat_map(|rule| &rule.lists).find(|list| list.dimension == *dimension)
        });
        verdict.limits.lists.extend(lists.filter(|list| !list.is_everything()).cloned());
        let most = rules.clone().find_map(|rule| rule.max_results);
        verdict.limits.max_results = most.into_iter().chain(verdict.limits.max_results).min();
        let rate =
            rules.clone().find_map(|rule| Some(Rate { per_minute: rule.calls_per_minute?, rule: rule.title.clone() }));
        rate.into_iter().for_each(|rate| verdict.add_rate(rate));
        Ok(())
    }

    fn denial(&self, spec: &Descriptor<'_>, ground: &Ground<'_>) -> Error {
        let Descriptor { name, capability, .. } = *spec;
        let has_own_mode = self.tools.get(spec.rule_name()).is_some_and(|rule| rule.mode.is_some());
        let (why, setting) = match ground {
            Ground::Rule(rule) => {
                let why = format!("is denied by {} on line {} of policy.toml", rule.title, rule.line);
                (why, format!("{} ask", if has_own_mode { name } else { capability }))
            }
            Ground::Switch(switch) => (format!("is off, as the {switch} switch is"), format!("{capability} ask")),
            _ => ("is off by default".into(), format!("{capability} ask")),
        };
        Error::denied(format!("{name} ({capability}) {why}.")).hint(format!(
            "A person can grant it in `gamewarden dashboard`, or with `gamewarden policy set {setting}`."
        ))
    }
}

impl Verdict {
    /// A rule is spent once for a call, however many ways it covers it.
    pub(crate) fn add_rate(&mut self, rate: Rate) {
        match self.rates.iter_mut().find(|known| known.rule == rate.rule) {
            Some(known) => known.per_minute = known.per_minute.min(rate.per_minute),
            None => self.rates.push(rate),
        }
    }

    /// Refuses to return more results than the policy allows, and lowers a default that is above that.
    pub fn capped(&self, tool: &Tool, arguments: &Arguments) -> Result<Option<Arguments>> {
        let Tool::BuiltIn(_, definition) = tool else { return Ok(None) };
        let (Some(most), Some(parameter)) = (self.limits.max_results, definition.spec.count) else { return Ok(None) };
        let default = || definition.parameters().find(|(name, _)| *name == parameter)?.1["default"].as_u64();
        match arguments.get(parameter).map(|given| given.as_u64().is_some_and(|given| given <= most as u64)) {
            Some(false) => Err(Error::denied(format!("The policy allows at most {most} results from one call."))
                .hint(format!("Lower `{parameter}`, or have a person raise max_results."))),
            None if default().is_none_or(|default| default > most as u64) => {
                Ok(Some(arguments.clone().into_iter().chain([(parameter.into(), most.into())]).collect()))
            }
            _ => Ok(None),
        }
    }

    /// Holds what a call resolved to against the policy's lists.
    pub fn check(&self, spec: &Descriptor<'_>, plan: &Plan) -> Result<()> {
        plan.targets.iter().try_for_each(|target| self.limits.permit(target))?;
        let is_reached = |dimension| spec.may_reach_none || plan.targets.iter().any(|it| it.dimension == dimension);
        let unreached = self.limits.lists.iter().find(|list| !is_reached(list.dimension));
        unreached.map_or(Ok(()), |list| Err(list.denial("it reaches none of them")))
    }
}
