//! Turns an id or a name into one thing. What is hidden gets the same answer as what does not exist.

use compact_str::CompactString;
use gamewarden_op::{Code, Error, Json, Result, text};

use super::{Seen, View};
use crate::{search::words, world::Kind};

pub(super) const MOST_CANDIDATES: usize = 12;

/// The best matches for a name: equal to it, else equal but for case and accents, else (if `loose`) having its words.
pub(super) fn by_name<T>(wanted: &str, named: &[(CompactString, T)], loose: bool) -> Vec<usize> {
    let select = |test: &dyn Fn(&str) -> bool| (0..named.len()).filter(|at| test(&named[*at].0)).collect::<Vec<_>>();
    let (folded, terms) = (words::fold(wanted), words::asked(wanted));
    let mut found = select(&|name| name == wanted);
    if found.is_empty() {
        found = select(&|name| words::fold(name.trim()) == folded);
    }
    if found.is_empty() && loose && !terms.is_empty() {
        found = select(&|name| {
            let own = words::asked(name);
            terms.iter().all(|term| own.contains(term))
        });
    }
    found
}

/// The one match, or an error that lists the candidates or the nearest name.
pub(super) fn the_one<'a, T>(
    noun: &str,
    wanted: &str,
    named: &'a [(CompactString, T)],
    loose: bool,
    describe: impl Fn(&T) -> String,
) -> Result<&'a T> {
    match by_name(wanted, named, loose)[..] {
        [only] => Ok(&named[only].1),
        [] => {
            let error = Error::new(Code::NotFound, format!("No {noun} has the id or name {}.", text::quote(wanted)));
            Err(match text::nearest(wanted, named.iter().map(|(name, _)| name.as_str())) {
                Some(nearest) => error.hint(format!("Did you mean {}?", text::quote(nearest))),
                None => error.hint("Search for it, or check the spelling."),
            })
        }
        ref several => {
            let cut = if several.len() > MOST_CANDIDATES { ", among them" } else { "" };
            let message = format!("{} could be any of {} {noun}s{cut}:", text::quote(wanted), several.len());
            let line = |at: &usize| format!("{} {}", text::quote(&named[*at].0), describe(&named[*at].1));
            let candidates = several.iter().take(MOST_CANDIDATES).map(line).collect();
            Err(Error { candidates, ..Error::new(Code::Ambiguous, message).hint("Pass the id of the one you mean.") })
        }
    }
}

/// One of a document's children, by id or name.
pub fn pick_child<'j, 'a>(noun: &str, wanted: &str, children: &'j [Json<'a>]) -> Result<&'j Json<'a>> {
    pick(noun, wanted, children, true)
}

/// The same for a write, which never goes by part of a name.
pub fn pick_exactly<'j, 'a>(noun: &str, wanted: &str, children: &'j [Json<'a>]) -> Result<&'j Json<'a>> {
    pick(noun, wanted, children, false)
}

fn pick<'j, 'a>(noun: &str, wanted: &str, children: &'j [Json<'a>], loose: bool) -> Result<&'j Json<'a>> {
    let wanted = wanted.trim();
    if let Some(child) = children.iter().find(|child| child.text("_id") == wanted) {
        return Ok(child);
    }
    let named: Vec<_> = children.iter().map(|child| (child.text("name").into(), child)).collect();
    the_one(noun, wanted, &named, loose, |child| format!("id {}", child.text("_id"))).copied()
}

impl<'w> View<'w> {
    /// By id, UUID or name. Part of a name does when only one document has it.
    pub fn find(&self, kind: Kind, wanted: &str) -> Result<Seen<'w>> {
        self.find_among(kind, wanted, true, |_| true)
    }

    pub fn find_exactly(&self, kind: Kind, wanted: &str) -> Result<Seen<'w>> {
        self.find_among(kind, wanted, false, |_| true)
    }

    pub(super) fn find_among(
        &self,
        kind: Kind,
        wanted: &str,
        loose: bool,
        admit: impl Fn(&Seen<'w>) -> bool,
    ) -> Result<Seen<'w>> {
        let wanted = wanted.trim();
        let id = wanted.strip_prefix(kind.document_type()).and_then(|rest| rest.strip_prefix('.')).unwrap_or(wanted);
        if let Some(seen) = self.get(kind, id).filter(&admit) {
            return Ok(seen);
        }
        let named: Vec<_> = self.all(kind).filter(admit).map(|seen| (seen.name(), seen)).collect();
        let describe = |seen: &Seen<'_>| {
            let folder = self.folder_name(*seen).map(|name| format!(", in folder {}", text::quote(&name)));
            format!("id {}{}", seen.id(), folder.unwrap_or_default())
        };
        the_one(kind.noun(), id, &named, loose, describe).copied()
    }

    /// A folder of `kind` documents.
    pub fn find_folder(&self, kind: Kind, wanted: &str, loose: bool) -> Result<Seen<'w>> {
        let holds_kind = |folder: &Seen<'_>| folder.subtype() == kind.document_type();
        self.find_among(Kind::Folder, wanted, loose, holds_kind).map_err(|error| match error.code {
            Code::NotFound => {
                let names: Vec<_> = self.all(Kind::Folder).filter(holds_kind).map(Seen::name).collect();
                let list = if names.is_empty() { "none".into() } else { names.join(", ") };
                Error { hint: Some(format!("Folders of {}s: {}.", kind.noun(), text::clip(&list, 600))), ..error }
            }
            _ => error,
        })
    }

    /// The ids of a folder, and of every folder below it.
    pub fn folder_tree(&self, kind: Kind, wanted: &str) -> Result<foldhash::HashSet<CompactString>> {
        let top = self.find_folder(kind, wanted, true)?;
        let mut tree = foldhash::HashSet::from_iter([top.doc.id.clone()]);
        let folders = self.world.of(Kind::Folder).iter();
        while folders.clone().filter(|it| tree.contains(&it.folder) && tree.insert(it.id.clone())).count() > 0 {}
        Ok(tree)
    }
}
