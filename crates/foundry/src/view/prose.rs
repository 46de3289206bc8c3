//! A document's rich text for one reader: links named, and embeds expanded, as far as they may see.

use std::rc::Rc;

use gamewarden_op::Json;

use super::View;
use crate::{
    markup::{self, Enricher, escape_markdown},
    sheet,
    world::{Uuid, embedded},
};

/// Foundry's own limit on embeds within embeds.
const DEEPEST_EMBED: usize = 5;
/// Past this much embedded text, further embeds become links: a page can embed itself many times over.
const MOST_EMBEDDED_BYTES: usize = 1 << 20;

pub struct Prose<'v, 'w> {
    view: &'v View<'w>,
    /// Top-level documents that links led into, by UUID.
    opened: foldhash::HashMap<String, Option<Rc<Json<'static>>>>,
    /// The documents being written, outermost first.
    trail: Vec<Uuid>,
    embedded_bytes: usize,
}

impl<'v, 'w> Prose<'v, 'w> {
    pub fn new(view: &'v View<'w>) -> Self {
        Self { view, opened: foldhash::HashMap::default(), trail: Vec::new(), embedded_bytes: 0 }
    }

    /// One line of text, with links as their names.
    pub fn plain(&mut self, html: &str, from: &Uuid) -> String {
        markup::plain_with(html, &mut |enricher| {
            let target = Uuid::link(&enricher.target()?, from).filter(|_| enricher.label.is_none());
            enricher.label.map(Into::into).or_else(|| self.name(&target?)).or_else(|| Some(UNKNOWN.into()))
        })
    }

    /// What a page, item, actor or table says.
    pub fn body(&mut self, uuid: &Uuid, json: &Json<'_>) -> String {
        self.trail.push(uuid.clone());
        let mut parts: Vec<_> = sheet::descriptions(json).into_iter().map(|html| self.markdown(html, uuid)).collect();
        if json.text("text.content").is_empty() && !json.text("text.markdown").is_empty() {
            parts = vec![json.text("text.markdown").into()];
        }
        if let Some(source) = json.first_text(&["src"]) {
            parts.push(format!("File: {}", escape_markdown(source)));
        }
        // dnd5e's class and spell-list pages are made of links.
        let listed = json.list("system.spells").iter().map(Json::as_text).chain(json.first_text(&["system.item"]));
        let links: Vec<_> = listed.filter_map(|target| self.link(&Uuid::parse(target)?, None)).collect();
        parts.push(links.join(", "));
        parts.push(json.list("results").iter().map(|result| self.result(result, uuid)).collect::<Vec<_>>().join("\n"));
        self.trail.pop();
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    fn result(&mut self, result: &Json<'_>, table: &Uuid) -> String {
        let range: Vec<_> = result.list("range").iter().map(Json::to_string).collect();
        let range = if range.first() == range.last() { &range[..range.len().min(1)] } else { &range };
        let html = ["name", "description", "text"].map(|key| result.text(key)).join(" ");
        format!("- {}: {}", range.join("–"), self.markdown(&html, table).replace('\n', " "))
    }

    fn markdown(&mut self, html: &str, from: &Uuid) -> String {
        markup::markdown(html, &mut |enricher| self.resolve(enricher, from))
    }

    fn resolve(&mut self, enricher: &Enricher<'_>, from: &Uuid) -> Option<String> {
        let target = Uuid::link(&enricher.target()?, from);
        let expanded = target.as_ref().filter(|_| enricher.is_embed()).and_then(|target| self.embed(target));
        let linked = expanded.or_else(|| self.link(target.as_ref()?, enricher.label));
        linked.or_else(|| Some(escape_markdown(enricher.label.unwrap_or(UNKNOWN))))
    }

    fn embed(&mut self, target: &Uuid) -> Option<String> {
        if self.trail.len() > DEEPEST_EMBED || self.trail.contains(target) || self.embedded_bytes > MOST_EMBEDDED_BYTES
        {
            return None;
        }
        let root = self.open(target)?;
        let body = self.body(target, descend(&root, target)?);
        self.embedded_bytes += body.len() + 100;
        Some(body).filter(|body| !body.is_empty())
    }

    fn link(&mut self, target: &Uuid, label: Option<&str>) -> Option<String> {
        // A labelled link into a pack is taken on trust, which saves asking the server for each.
        let on_trust = label.zip(target.pack.as_ref()).filter(|(_, pack)| self.view.pack(pack).is_some());
        let name = on_trust.map(|(label, _)| label.to_owned()).or_else(|| self.name(target))?;
        Some(format!("[{}]({target})", escape_markdown(&label.unwrap_or(&name).replace(char::is_control, " "))))
    }

    fn name(&mut self, target: &Uuid) -> Option<String> {
        let indexed = target.pack.as_ref().and_then(|pack| self.view.pack(pack)?.0.name_of(&target.id));
        match (target.steps.is_empty(), indexed) {
            (true, Some(name)) => Some(name.into()),
            (true, None) => Some(self.view.root(target)?.name().into()),
            (false, _) => Some(descend(&*self.open(target)?, target)?.text("name").into()),
        }
    }

    fn open(&mut self, target: &Uuid) -> Option<Rc<Json<'static>>> {
        let key = Uuid { steps: Vec::new(), ..target.clone() }.to_string();
        let open = || self.view.root(target).and_then(|root| self.view.open(root).ok()).map(Rc::new);
        self.opened.entry(key).or_insert_with(open).clone()
    }
}

/// Stands for a link to something that is missing or hidden.
const UNKNOWN: &str = "(unknown)";

fn descend<'j, 'a>(root: &'j Json<'a>, target: &Uuid) -> Option<&'j Json<'a>> {
    target.steps.iter().try_fold(root, |parent, (document_type, id)| {
        parent.list(embedded(document_type)?.1).iter().find(|child| child.text("_id") == id)
    })
}
