//! What the index holds of a document: one entry for each part, in each form that some reader is shown.

use std::sync::Arc;

use compact_str::CompactString;
use gamewarden_op::Json;

use crate::{
    markup, sheet,
    view::redact,
    world::{Doc, Kind, Level, Ownership},
};

/// The stored values that filters test and result rows show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facets {
    pub subtype: CompactString,
    pub rarity: CompactString,
    pub creature_type: CompactString,
    pub challenge: Option<f32>,
    pub level: Option<f32>,
    /// The book that it names, and the year of its rules.
    pub source: CompactString,
    /// The name of the unlinked token that alone carries this item.
    pub holder: CompactString,
}

#[derive(Clone, Default, PartialEq)]
pub struct Content {
    /// The id of a carried item or a page; for a token's item, `<token>.<item>`. Empty for the document itself.
    pub child: CompactString,
    pub name: CompactString,
    pub text: Arc<str>,
    /// Shared among a document's parts, which mostly have the same few.
    pub facets: Option<Arc<Facets>>,
}

pub struct Entry {
    pub doc: Arc<Doc>,
    pub content: Content,
    /// A page's own permissions, where it has any.
    pub ownership: Option<Box<Ownership>>,
    /// The readers of this form of the part: from `lowest` up to `highest`.
    lowest: Level,
    highest: Level,
}

impl Entry {
    pub fn is_for(&self, level: Level) -> bool {
        (self.lowest..=self.highest).contains(&level)
    }

    pub fn is_child(&self) -> bool {
        !self.content.child.is_empty()
    }

    pub fn facets(&self) -> &Facets {
        static NONE: std::sync::LazyLock<Facets> = std::sync::LazyLock::new(Facets::default);
        self.content.facets.as_deref().unwrap_or(&NONE)
    }

    pub fn subtype(&self) -> &str {
        if self.is_child() { &self.facets().subtype } else { &self.doc.subtype }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        (&self.content, &self.ownership, self.lowest, self.highest, &self.doc.name, self.doc.timestamp)
            == (&other.content, &other.ownership, other.lowest, other.highest, &other.doc.name, other.doc.timestamp)
    }

    /// For game masters only: a player may know the document by another name.
    pub(super) fn of_name(doc: &Arc<Doc>) -> Self {
        let content = Content { name: doc.name.clone(), ..Content::default() };
        Self { doc: doc.clone(), content, ownership: None, lowest: Level::Gm, highest: Level::Gm }
    }

    /// Reads the document as each level is shown it, with the same redaction that answers pass through.
    /// So a word can be found by exactly those who can read it.
    pub(super) fn all_of(doc: &Arc<Doc>) -> Vec<Self> {
        let source = doc.source();
        let Ok(mut json) = source.json() else { return vec![Self::of_name(doc)] };
        let own_rules: foldhash::HashMap<CompactString, Ownership> = (json.list("pages").iter())
            .map(|page| (page.text("_id").into(), Ownership::read(page.get("ownership"))))
            .filter(|(_, ownership)| !ownership.is_inherited())
            .collect();
        let mut entries: Vec<Self> = Vec::new();
        let mut latest = foldhash::HashMap::<CompactString, usize>::default();
        for level in [Level::Gm, Level::Owner, Level::Observer, Level::Limited] {
            redact::document(doc.kind, &mut json, level, &|_| level);
            for content in contents(doc.kind, &json) {
                match latest.get(&content.child).map(|at| &mut entries[*at]) {
                    Some(entry) if entry.content == content => entry.lowest = level,
                    _ => {
                        let ownership = own_rules.get(&content.child).cloned().map(Box::new);
                        latest.insert(content.child.clone(), entries.len());
                        entries.push(Self { doc: doc.clone(), content, ownership, lowest: level, highest: level });
                    }
                }
            }
        }
        for entry in entries.iter_mut().filter(|entry| !entry.content.text.is_empty()) {
            entry.content.text = markup::plain(&entry.content.text).into();
        }
        entries
    }
}

/// Whether an update is of the kind that a fight makes many of, and from which no entry takes anything.
pub fn ignores(update: &Json<'_>) -> bool {
    let is_a_count = |key: &str| {
        matches!(key, "attributes" | "currency" | "spells" | "resources" | "quantity" | "uses" | "equipped")
    };
    update.is_object()
        && update.entries().iter().all(|(key, value)| match &**key {
            "system" => value.is_object() && value.entries().iter().all(|(key, _)| is_a_count(key)),
            other => matches!(
                other,
                "_id" | "_stats" | "x" | "y" | "elevation" | "rotation" | "_movementHistory" | "_regions"
            ),
        })
}

/// The searchable parts of a document, their text still HTML.
fn contents(kind: Kind, json: &Json<'_>) -> Vec<Content> {
    let names = |field: &str| {
        let mut names: Vec<&str> = json.list(field).iter().map(|child| child.text("name")).collect();
        names.sort_unstable();
        names.dedup();
        names.join(", ").replace('&', "&amp;").replace('<', "&lt;")
    };
    let shared = std::cell::RefCell::new(Vec::<Arc<Facets>>::new());
    let share = |facets: Facets| {
        let mut shared = shared.borrow_mut();
        let known = shared.iter().rev().take(32).find(|known| ***known == facets).cloned();
        known.unwrap_or_else(|| shared.push_mut(Arc::new(facets)).clone())
    };
    let of = |part: &Json<'_>, texts: &[&str], facets: Option<Facets>| Content {
        child: if std::ptr::addr_eq(part, json) { "" } else { part.text("_id") }.into(),
        name: part.text("name").into(),
        text: texts.iter().filter(|text| !text.is_empty()).copied().collect::<Vec<_>>().join("<br>").into(),
        facets: facets.map(share),
    };
    let item = |item: &Json<'_>| of(item, &sheet::descriptions(item), Some(sheet::facets(item)));
    match kind {
        Kind::Actor => {
            let facets = sheet::facets(json);
            let (creature_type, carried) = (facets.creature_type.clone(), names("items"));
            let texts = [&[creature_type.as_str()], &sheet::descriptions(json)[..], &[carried.as_str()]].concat();
            std::iter::once(of(json, &texts, Some(facets))).chain(json.list("items").iter().map(item)).collect()
        }
        Kind::Item => vec![item(json)],
        Kind::Journal => {
            let page = |page: &Json<'_>| of(page, &sheet::descriptions(page), None);
            std::iter::once(of(json, &[], None)).chain(json.list("pages").iter().map(page)).collect()
        }
        Kind::Scene => {
            let unlinked = json.list("tokens").iter().filter(|token| !token.is_true("actorLink"));
            let carried = unlinked.flat_map(|token| {
                token.list("delta.items").iter().filter(|it| !it.is_true("_tombstone")).map(move |it| (token, it))
            });
            let carried = carried.map(|(token, it)| Content {
                child: format!("{}.{}", token.text("_id"), it.text("_id")).into(),
                ..of(
                    it,
                    &sheet::descriptions(it),
                    Some(Facets { holder: token.text("name").into(), ..sheet::facets(it) }),
                )
            });
            std::iter::once(of(json, &[json.text("navName"), &names("tokens")], None)).chain(carried).collect()
        }
        Kind::Table => {
            let results =
                json.list("results").iter().flat_map(|row| ["name", "description", "text"].map(|key| row.text(key)));
            vec![of(json, &std::iter::once(json.text("description")).chain(results).collect::<Vec<_>>(), None)]
        }
        Kind::Message => {
            let said = of(json, &[json.text("flavor"), json.text("content")], None);
            vec![Content { name: json.text("speaker.alias").into(), ..said }]
        }
        _ => vec![of(json, &[json.text("description"), &names("sounds")], None)],
    }
}
