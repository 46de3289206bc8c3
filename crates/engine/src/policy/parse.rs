//! Reads `policy.toml`. It goes on past a mistake, so that the rules around it can still forbid things.

use std::sync::Arc;

use gamewarden_op::{AllowList, Code, Descriptor, Dimension, Error, Spec, text};
use serde_json::Value;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{CALLS_PER_MINUTE, MAX_RESULTS, MODE, Mode, Policy, Rule, SWITCHES, clean, providers};
use crate::{Catalogue, catalogue::prefixes};

const SECTIONS: [&str; 4] = ["switches", "approvals", "capability", "tool"];
const LARGEST_COUNT: usize = 1_000_000;

/// A mistake, and its fix.
type Mistake = (String, String);

pub(super) fn keys() -> impl Iterator<Item = &'static str> + Clone {
    [MODE, CALLS_PER_MINUTE, MAX_RESULTS].into_iter().chain(Dimension::ALL.map(|(_, key)| key))
}

/// Whether a rule's key can make a difference to an operation.
pub(super) fn applies(key: &str, spec: &Descriptor<'_>) -> bool {
    match key {
        MODE | CALLS_PER_MINUTE => true,
        MAX_RESULTS => spec.count.is_some() || spec.is_resource(),
        _ => spec.reaches.iter().any(|dimension| dimension.key() == key),
    }
}

pub(super) fn choose<'a>(wrong: &str, choices: impl Iterator<Item = &'a str> + Clone) -> String {
    match text::nearest(wrong, choices.clone()) {
        Some(nearest) => format!("Did you mean {nearest}?"),
        None => format!("Choose from {}.", text::clip(&Vec::from_iter(choices).join(", "), 400)),
    }
}

impl Policy {
    pub fn parse(text: &str, catalogue: &Catalogue) -> Self {
        let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let mut reader = Reader { catalogue, line_starts, policy: Self::default(), first: None };
        let (root, errors) = DeTable::parse_recoverable(text);
        let start = |error: &toml::de::Error| error.span().map_or(0, |span| span.start);
        let syntax = errors.iter().min_by_key(|error| start(error)).map(|error| {
            let fix = "Write a rule as [capability.\"foundry.write\"] and then mode = \"ask\", with straight quotes, \
                and each header and key once.";
            let what = format!("this is not valid TOML: {}", error.message().trim_end_matches('.'));
            (reader.line(start(error)), (what, fix.into()))
        });
        let garbled = text.find(char::REPLACEMENT_CHARACTER).map(|at| reader.line(at));
        for (name, line, value) in reader.entries(root.get_ref()) {
            reader.section(&name, line, value);
        }
        // A name that is garbled matches nothing, and a comment does no harm.
        let settings = || reader.policy.rules().flat_map(|rule| rule.settings.values().map(Value::to_string));
        let garbled = garbled.filter(|_| settings().any(|value| value.contains(char::REPLACEMENT_CHARACTER)));
        let garbled = garbled.map(|line| (line, ("the text is not UTF-8".into(), "Save the file as UTF-8.".into())));
        let fault = syntax.or(reader.first).or(garbled).map(|(line, (what, fix))| {
            Error::new(Code::InvalidConfig, format!("policy.toml, line {line}: {what}.")).hint(fix)
        });
        Self { text: text.into(), fault, ..reader.policy }
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.capabilities.values().chain(self.tools.values())
    }
}

struct Reader<'a> {
    catalogue: &'a Catalogue,
    line_starts: Vec<usize>,
    policy: Policy,
    first: Option<(usize, Mistake)>,
}

type Entry<'t, 'i> = (String, usize, &'t DeValue<'i>);

impl Reader<'_> {
    fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) + 1
    }

    fn entries<'t, 'i>(&self, table: &'t DeTable<'i>) -> Vec<Entry<'t, 'i>> {
        table.iter().map(|(key, value)| (clean(key.get_ref()), self.line(key.span().start), value.get_ref())).collect()
    }

    fn note(&mut self, line: usize, mistake: impl FnOnce() -> Mistake) {
        if self.first.as_ref().is_none_or(|(first, _)| line < *first) {
            self.first = Some((line, mistake()));
        }
    }

    fn section(&mut self, section: &str, line: usize, value: &DeValue<'_>) {
        let (true, DeValue::Table(table)) = (SECTIONS.contains(&section), value) else {
            let fix = match value {
                DeValue::Table(_) => choose(section, SECTIONS.into_iter()),
                _ => "Put it under a header in single brackets, such as [switches] or [tool.get_users].".into(),
            };
            return self.note(line, || (format!("{} is not a section", text::quote(section)), fix));
        };
        for (name, line, value) in self.entries(table) {
            match (section, value) {
                ("switches" | "approvals", _) => self.switch(section, &name, line, value),
                (_, DeValue::Table(table)) => self.rule(section, &name, line, table),
                _ => self.note(line, || {
                    let fix = format!("Write [{section}.{}], and mode = \"ask\" below it.", text::quote(&name));
                    (format!("{} is not a rule", text::quote(&name)), fix)
                }),
            }
        }
    }

    fn switch(&mut self, section: &str, name: &str, line: usize, value: &DeValue<'_>) {
        let switches = &mut self.policy.switches;
        let known = SWITCHES.iter().filter(|(_, home)| *home == section).map(|(name, _)| *name);
        match (section, name, value) {
            ("switches", "actions", DeValue::Boolean(on)) => switches.actions = *on,
            ("switches", "unsafe", DeValue::Boolean(on)) => switches.r#unsafe = *on,
            ("approvals", "elicitation", DeValue::Boolean(on)) => switches.elicitation = *on,
            _ if known.clone().any(|it| it == name) => {
                self.note(line, || (format!("{name} must be true or false"), "Write it without quotes.".into()));
            }
            _ => self.note(line, || (format!("[{section}] has no key {}", text::quote(name)), choose(name, known))),
        }
    }

    fn rule(&mut self, section: &str, name: &str, line: usize, table: &DeTable<'_>) {
        let catalogue = self.catalogue;
        let specs = catalogue.specs();
        let (known, covered): (Vec<_>, Vec<_>) = match section {
            _ if providers::subject(section, name).is_some() => (vec![name], vec![&Spec::READ]),
            "tool" => (
                catalogue.definitions().map(|(_, it)| it.spec.name).collect(),
                specs.filter(|it| it.name == name).collect(),
            ),
            _ => (
                catalogue.capabilities().into_iter().collect(),
                specs.filter(|it| prefixes(it.capability).any(|prefix| prefix == name)).collect(),
            ),
        };
        if !known.contains(&name) {
            return self.note(line, || {
                let fix = match section {
                    "tool" if text::nearest(name, known.iter().copied()).is_none() => {
                        "`gamewarden tools` lists them. A provider's tool is written [tool.\"PROVIDER.NAME\"].".into()
                    }
                    _ => choose(name, known.iter().copied()),
                };
                (format!("there is no {section} {}", text::quote(name)), fix)
            });
        }
        let title =
            if name.contains(['.', ':']) { format!("[{section}.\"{name}\"]") } else { format!("[{section}.{name}]") };
        let mut rule = Rule { title, line, ..Rule::default() };
        for (key, line, value) in self.entries(table) {
            let outcome = match value {
                // Without quotes, [capability.foundry.write] is a table inside a table.
                DeValue::Table(inner) if section == "capability" => {
                    self.rule(section, &format!("{name}.{key}"), line, inner);
                    continue;
                }
                _ if !keys().any(|known| known == key) => {
                    Err((format!("a rule has no key {}", text::quote(&key)), choose(&key, keys())))
                }
                // A limit that silently limited nothing would be trusted.
                _ if !covered.is_empty() && !covered.iter().any(|spec| applies(&key, spec)) => {
                    let usable = keys().filter(|key| covered.iter().any(|spec| applies(key, spec)));
                    let fix = format!("It takes {}.", Vec::from_iter(usable).join(", "));
                    Err((format!("{key} has no effect on {name}"), fix))
                }
                _ => set(&mut rule, &key, value).inspect_err(|_| rule.mode = Some(Mode::Deny)),
            };
            if let Err(mistake) = outcome {
                self.note(line, || mistake);
            }
        }
        if rule.settings.is_empty() && rule.mode.is_none() {
            return;
        }
        let rules = if section == "tool" { &mut self.policy.tools } else { &mut self.policy.capabilities };
        match rules.get_mut(name) {
            None => _ = rules.insert(name.into(), rule),
            Some(twin) => {
                twin.mode = Some(Mode::Deny);
                let (first, second) = (twin.line.min(line), twin.line.max(line));
                self.note(second, || (format!("{name} already has a rule, on line {first}"), "Join the two.".into()));
            }
        }
    }
}

fn set(rule: &mut Rule, key: &str, value: &DeValue<'_>) -> Result<(), Mistake> {
    let wrong =
        |wanted: &str, example: &str| (format!("{key} must be {wanted}"), format!("For example: {key} = {example}"));
    let shown = if key == MODE {
        let word = value.as_str().map(clean).unwrap_or_default();
        let modes = [("allow", Mode::Allow), ("ask", Mode::Ask), ("deny", Mode::Deny)];
        let found = modes.into_iter().find(|(name, _)| *name == word);
        let (_, mode) = found.ok_or_else(|| wrong("\"allow\", \"ask\" or \"deny\"", "\"ask\""))?;
        rule.mode = rule.mode.min(Some(mode)).or(Some(mode));
        word.into()
    } else if let Some((dimension, _)) = Dimension::ALL.into_iter().find(|(_, name)| *name == key) {
        let entry = |it: &Spanned<DeValue<'_>>| match it.get_ref() {
            DeValue::String(text) => Some(text.trim().to_owned()),
            other => whole(other).map(|number| number.to_string()),
        };
        let entries = value.as_array().and_then(|list| list.iter().map(entry).collect::<Option<Vec<_>>>());
        let entries = entries.ok_or_else(|| wrong("a list of names or ids", "[\"First\", \"Second\"]"))?;
        rule.lists.push(Arc::new(AllowList::new(dimension, rule.title.clone(), entries.iter().map(String::as_str))));
        entries.into()
    } else {
        let count = whole(value).and_then(|it| usize::try_from(it).ok()).filter(|it| (1..=LARGEST_COUNT).contains(it));
        let count = count.ok_or_else(|| wrong(&format!("a whole number from 1 to {LARGEST_COUNT}"), "30"))?;
        *(if key == MAX_RESULTS { &mut rule.max_results } else { &mut rule.calls_per_minute }) = Some(count);
        Value::from(count)
    };
    match rule.settings.insert(key.into(), shown) {
        Some(_) => Err((format!("{key} is set twice"), "Remove one.".into())),
        None => Ok(()),
    }
}

fn whole(value: &DeValue<'_>) -> Option<u64> {
    value.as_integer().and_then(|number| u64::from_str_radix(number.as_str(), number.radix()).ok())
}
