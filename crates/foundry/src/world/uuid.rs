use std::fmt;

use super::{Kind, embedded, is_token_actor};

/// The address of a document: `Actor.<id>.Item.<id>`, or `Compendium.<package>.<pack>.Item.<id>`.
#[derive(Clone, Debug, PartialEq)]
pub struct Uuid {
    pub pack: Option<String>,
    /// Absent from the old form of a compendium address, where the pack implies it.
    pub kind: Option<Kind>,
    pub id: String,
    /// The document type and id of each step down.
    pub steps: Vec<(&'static str, String)>,
}

impl Uuid {
    pub fn world(kind: Kind, id: &str) -> Self {
        Self { pack: None, kind: Some(kind), id: id.into(), steps: Vec::new() }
    }

    /// Names may stand for ids, dots and all: a part ends only before a document type.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().split('.').peekable();
        let pack = match parts.next_if(|part| part.eq_ignore_ascii_case("Compendium")) {
            Some(_) => Some(format!("{}.{}", parts.next()?, parts.next()?)),
            None => None,
        };
        let kind = parts.peek().and_then(|part| Kind::of_type(part));
        if kind.is_some() {
            parts.next();
        } else {
            pack.as_ref()?;
        }
        let mut uuid = Self { pack, kind, id: parts.next()?.into(), steps: Vec::new() };
        while let Some(part) = parts.next() {
            let child = embedded(part).map(|(name, _)| name).or(is_token_actor(part).then_some("Actor"));
            match child.and_then(|child| Some((child, parts.next()?.to_owned()))) {
                Some(step) => uuid.steps.push(step),
                None => uuid.steps.last_mut().map_or(&mut uuid.id, |(_, id)| id).extend([".", part]),
            }
        }
        (!uuid.id.is_empty()).then_some(uuid)
    }

    /// A link's target, which may be relative to the document that holds the link:
    /// `.<id>` is a sibling, `.<Type>.<id>` a child, and each further dot goes up a level.
    pub fn link(target: &str, from: &Self) -> Option<Self> {
        let target = target.split('#').next()?;
        let rest = target.trim_start_matches('.');
        let Some(up) = (target.len() - rest.len()).checked_sub(1) else { return Self::parse(target) };
        let mut base = from.clone();
        base.steps.truncate(base.steps.len().checked_sub(up)?);
        match rest.split_once('.') {
            Some((child, _)) => {
                base.steps.pop_if(|(own_type, _)| *own_type == child);
                Self::parse(&format!("{base}.{rest}"))
            }
            None if rest.is_empty() => Some(base),
            None => {
                *base.steps.last_mut().map_or(&mut base.id, |(_, id)| id) = rest.into();
                Some(base)
            }
        }
    }

    #[must_use]
    pub fn child(mut self, document_type: &'static str, id: &str) -> Self {
        self.steps.push((document_type, id.into()));
        self
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pack.iter().try_for_each(|pack| write!(f, "Compendium.{pack}."))?;
        self.kind.iter().try_for_each(|kind| write!(f, "{}.", kind.document_type()))?;
        f.write_str(&self.id)?;
        self.steps.iter().try_for_each(|(name, id)| write!(f, ".{name}.{id}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn names_may_hold_dots_and_links_may_be_relative() {
        let uuid = Uuid::parse("actor.Mr. Tibbs.item.St. Ives").unwrap();
        assert_eq!((uuid.id.as_str(), &uuid.steps[..]), ("Mr. Tibbs", &[("Item", "St. Ives".to_owned())][..]));
        let page = Uuid::parse("Compendium.a.b.JournalEntry.j.JournalEntryPage.p").unwrap();
        for (target, expected) in [
            (".q#top", "Compendium.a.b.JournalEntry.j.JournalEntryPage.q"),
            (".JournalEntryPage.q", "Compendium.a.b.JournalEntry.j.JournalEntryPage.q"),
            ("..k", "Compendium.a.b.JournalEntry.k"),
            ("Compendium.a.b.x", "Compendium.a.b.x"),
        ] {
            assert_eq!(Uuid::link(target, &page).unwrap().to_string(), expected);
        }
        assert_eq!([Uuid::parse("Goblin"), Uuid::parse("Actor."), Uuid::link("....x", &page)], [None, None, None]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_parses_prints_as_itself(text in "((Compendium|Actor|Item|Token|Scene|x|é|)\\.){0,7}[a-c]{0,2}") {
            if let Some(uuid) = Uuid::parse(&text) {
                prop_assert_eq!(uuid.to_string(), text);
            }
        }
    }
}
