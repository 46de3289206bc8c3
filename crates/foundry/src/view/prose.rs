//! A document's rich text for one reader: links named, and embeds expanded, as far as they may see.

use std::rc::Rc;

use gamewarden_op::Json;

use super::View;
use crate::{
    markup::{self, Enricher, escape_markdown},
    sheet,
    world::{Kind, Uuid, embedded},
};

/// Foundry's own limit on embeds within embeds.
const DEEPEST_EMBED: usize = 5;
/// Once embeds have read and written this much, further ones become links: a page can embed another many times over.
const MOST_EMBEDDED_BYTES: usize = 4 << 20;
/// Stands for a link to something that is missing or hidden.
const UNKNOWN: &str = "(unknown)";

pub struct Prose<'v, 'w> {
    view: &'v View<'w>,
    /// Top-level documents that links led into, by UUID.
    opened: foldhash::HashMap<String, Option<Rc<Json<'static>>>>,
    names: foldhash::HashMap<String, Option<String>>,
    /// The documents being written, outermost first.
    trail: Vec<Uuid>,
    embedded_bytes: usize,
}

impl<'v, 'w> Prose<'v, 'w> {
    pub fn new(view: &'v View<'w>) -> Self {
        Self { view, opened: Default::default(), names: Default::default(), trail: Vec::new(), embedded_bytes: 0 }
    }

    /// One line of text, with links as their names.
    pub fn plain(&mut self, html: &str, from: &Uuid) -> String {
        markup::plain_with(html, &mut |enricher| {
            let target = Uuid::link(&enricher.target()?, from).filter(|_| enricher.label.is_none());
            Some(target.and_then(|target| self.name(&target)).unwrap_or_else(|| unresolved(enricher).into()))
        })
    }

    /// What a page, item, actor or table says. `parent` is the document that holds it.
    pub fn body(&mut self, uuid: &Uuid, json: &Json<'_>, parent: Option<&Json<'_>>) -> String {
        self.trail.push(uuid.clone());
        // dnd5e's class pages are drawn from an item, and its spell lists from links.
        let drawn = Uuid::parse(json.text("system.item"));
        let mut parts =
            Vec::from_iter(drawn.map(|item| {
                self.embed(&item).unwrap_or_else(|| format!("Drawn from {item}, which is not available."))
            }));
        if json.text("text.content").is_empty() && !json.text("text.markdown").is_empty() {
            parts.push(json.text("text.markdown").into());
        } else {
            sheet::with_commands(self.view.about().system, json, parent, |commands| {
                parts.extend(sheet::descriptions(json).into_iter().map(|html| {
                    markup::markdown(html, &mut |it| {
                        self.resolve(it, uuid).or_else(|| Some(escape_markdown(&commands(it)?)))
                    })
                }));
            });
        }
        parts.extend(json.first_text(&["src"]).map(|source| format!("File: {}", escape_markdown(source))));
        let listed =
            json.list("system.spells").iter().filter_map(|target| self.link(&Uuid::parse(target.as_text())?, None));
        parts.push(listed.collect::<Vec<_>>().join(", "));
        parts.push(json.list("results").iter().map(|result| self.result(result, uuid)).collect::<Vec<_>>().join("\n"));
        self.trail.pop();
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    /// A part of the text of the document at `uuid`.
    pub fn excerpt(&mut self, html: &str, uuid: &Uuid) -> String {
        markup::markdown(html, &mut |enricher| self.resolve(enricher, uuid))
    }

    fn result(&mut self, result: &Json<'_>, table: &Uuid) -> String {
        let range: Vec<_> = result.list("range").iter().map(Json::to_string).collect();
        let range = if range.first() == range.last() { &range[..range.len().min(1)] } else { &range };
        let html = ["name", "description", "text"].map(|key| result.text(key)).join(" ");
        let text = markup::markdown(&html, &mut |enricher| self.resolve(enricher, table));
        format!("- {}: {}", range.join("–"), text.replace('\n', " "))
    }

    fn resolve(&mut self, enricher: &Enricher<'_>, from: &Uuid) -> Option<String> {
        let target = Uuid::link(&enricher.target()?, from);
        let expanded = target.as_ref().filter(|_| enricher.is_embed()).and_then(|target| self.embed(target));
        let linked = expanded.or_else(|| self.link(target.as_ref()?, enricher.label));
        linked.or_else(|| Some(escape_markdown(unresolved(enricher))))
    }

    fn embed(&mut self, target: &Uuid) -> Option<String> {
        if self.trail.len() > DEEPEST_EMBED || self.trail.contains(target) || self.embedded_bytes > MOST_EMBEDDED_BYTES
        {
            return None;
        }
        let root = self.open(target)?;
        let json = descend(&root, target)?;
        let rows = json.list("results").iter().map(|row| row.text("description"));
        self.embedded_bytes += 2_000 + sheet::descriptions(json).into_iter().chain(rows).map(str::len).sum::<usize>();
        let mut body = self.body(target, json, (!target.steps.is_empty()).then_some(&*root));
        if body.is_empty() && target.steps.is_empty() {
            let sheet = self.view.sheet(self.view.root(target).filter(|root| root.kind() == Kind::Actor)?).ok()?;
            sheet::write_text(&mut body, &sheet.block, sheet.lines.iter());
            body = escape_markdown(&body);
        }
        self.embedded_bytes += body.len();
        Some(body).filter(|body| !body.is_empty())
    }

    fn link(&mut self, target: &Uuid, label: Option<&str>) -> Option<String> {
        // A labelled link into a pack is taken on trust, which saves asking the server for each.
        let on_trust = label.zip(target.pack.as_ref()).filter(|(_, pack)| self.view.pack(pack).is_some());
        let name = on_trust.map(|(label, _)| label.to_owned()).or_else(|| self.name(target))?;
        Some(format!("[{}]({target})", escape_markdown(&label.unwrap_or(&name).replace(char::is_control, " "))))
    }

    pub fn name(&mut self, target: &Uuid) -> Option<String> {
        if !target.steps.is_empty() {
            return Some(descend(&*self.open(target)?, target)?.text("name").into());
        }
        let indexed = || self.view.pack(target.pack.as_ref()?)?.0.name_of(&target.id).map(String::from);
        let find = || indexed().or_else(|| Some(self.view.root(target)?.name().into()));
        self.names.entry(target.to_string()).or_insert_with(find).clone()
    }

    fn open(&mut self, target: &Uuid) -> Option<Rc<Json<'static>>> {
        let key = Uuid { steps: Vec::new(), ..target.clone() }.to_string();
        let open = || self.view.root(target).and_then(|root| self.view.open(root).ok()).map(Rc::new);
        self.opened.entry(key).or_insert_with(open).clone()
    }
}

/// What the link itself says of its target.
fn unresolved<'a>(link: &Enricher<'a>) -> &'a str {
    link.label.or(link.written_name()).unwrap_or(UNKNOWN)
}

fn descend<'j, 'a>(root: &'j Json<'a>, target: &Uuid) -> Option<&'j Json<'a>> {
    target.steps.iter().try_fold(root, |parent, (document_type, id)| {
        parent.list(embedded(document_type)?.1).iter().find(|child| child.text("_id") == id)
    })
}
