//! The rules that the viewer may read, and which of them answer a question.

use std::sync::Arc;

use gamewarden_op::Result;

use super::{Prose, Seen, Shelved, View};
use crate::{
    rules::{self, Book, Match, Section, Volume, sounds_like_rules},
    sheet,
    world::{Kind, Level, Pack, Uuid},
};

pub struct Ruling {
    pub title: String,
    /// The compendium or the world, then the journal and page.
    pub source: String,
    pub uuid: Uuid,
    pub edition: Option<u16>,
    pub markdown: Arc<str>,
    /// For a weak match, the words of the question that it does not have.
    pub lacks: Vec<String>,
}

impl<'w> View<'w> {
    /// The system's journals and rule items, and other packs that are named like rules.
    fn holds_rules(&self, pack: &Pack) -> bool {
        let is_official = pack.package() == self.about().system_id;
        (pack.kind == Some(Kind::Journal) || pack.may_hold_rule_items())
            && (is_official || sounds_like_rules(&pack.id) || sounds_like_rules(pack.label()))
    }

    pub fn rulings(&self, question: &str, edition: Option<u16>, limit: usize) -> Result<Vec<Ruling>> {
        let shelves = self.shelves(self.packs().filter(|pack| self.holds_rules(pack)));
        let shelves = if self.is_waiting() { shelves? } else { shelves.unwrap_or_default() };
        let mark = shelves.iter().fold(0, |mark: u64, it| mark.wrapping_mul(1_000_003) ^ it.shelf.serial);
        let journals: Vec<_> = self
            .all(Kind::Journal)
            .map(|seen| (seen, own_rules(seen, &shelves, mark)))
            .filter(|(_, it)| !it.1.is_empty())
            .collect();
        // The other edition stands in only where this one has no pack of that kind.
        let has_own = |kind| shelves.iter().any(|it| it.pack.kind == kind && it.pack.edition() == edition);
        let books: Vec<_> = shelves
            .iter()
            .filter(|it| it.pack.edition().is_none_or(|own| Some(own) == edition || !has_own(it.pack.kind)))
            .collect();

        let of_pack = books.iter().map(|it| Volume {
            book: it.shelf.book(),
            weight: 1.0,
            admits: Box::new(|section| section.part.readers.contains(&it.level)),
        });
        let of_world = journals.iter().map(|(seen, book)| Volume {
            book: &book.1,
            // Most journals are notes. One that holds rules is put first below.
            weight: 0.6,
            admits: Box::new(|section| {
                section.part.readers.contains(&section.part.ownership.level(&self.viewer, seen.level))
            }),
        });
        let matches = rules::rank(question, &of_pack.chain(of_world).collect::<Vec<_>>())?;

        let journal = |found: &Match<'_>| found.volume.checked_sub(books.len()).map(|at| journals[at].0);
        let is_house_rule = |found: &&Match<'_>| {
            let says_so = |seen: Seen<'_>| {
                [seen.name().into(), found.section.part.name.to_string()]
                    .into_iter()
                    .chain(self.folder_name(seen))
                    .any(|it| sounds_like_rules(&it))
            };
            let holds_rules = |(seen, book): &(Seen<'_>, Arc<(u64, Book)>)| {
                found.section.says_house_rule || book.1.is_amendment() || book.1.is_short() && says_so(*seen)
            };
            found.answers && found.volume.checked_sub(books.len()).is_some_and(|at| holds_rules(&journals[at]))
        };
        // At least one place stays for the book's own rule. A book often has a rule twice, in a chapter and a glossary.
        let ordered = matches.iter().filter(is_house_rule).take((limit - 1).max(1)).chain(&matches);
        let mut shown = foldhash::HashSet::default();
        let ordered = ordered.filter(|found| {
            shown.insert((
                journal(found).map(Seen::id),
                found.section.title.to_lowercase().trim_end_matches('s').to_owned(),
            ))
        });
        let ruling = |found: &Match<'_>| Ruling {
            lacks: found.lacks(question),
            ..self.ruling(found.section, books.get(found.volume).map(|it| **it), mark)
        };
        Ok(ordered.take(limit).map(ruling).collect())
    }

    fn ruling(&self, section: &Section, shelved: Option<Shelved<'w>>, mark: u64) -> Ruling {
        let (part, pack) = (&section.part, shelved.map(|it| it.pack));
        let kind = if part.page_id.is_empty() { Kind::Item } else { Kind::Journal };
        let mut uuid = Uuid { pack: pack.map(|it| it.id.clone()), ..Uuid::world(kind, &part.document_id) };
        let mut trail = vec![pack.map_or("This world", Pack::label)];
        if kind == Kind::Journal {
            uuid = uuid.child("JournalEntryPage", &part.page_id);
            trail.extend(
                [&part.document_name, &part.name]
                    .into_iter()
                    .filter(|name| **name != section.title)
                    .map(|name| name.as_str()),
            );
        }
        trail.dedup();
        // A pack's text is the same for all game masters, until a pack is loaded again.
        let is_shared =
            shelved.is_some_and(|it| it.level == Level::Gm) && self.fence.is_none() && self.viewer.behind.is_none();
        let kept = section
            .rendered
            .lock()
            .clone()
            .filter(|(then, _)| is_shared && *then == mark)
            .map(|(_, markdown)| markdown);
        let markdown = kept.unwrap_or_else(|| {
            let markdown: Arc<str> = self.render(section, &uuid).into();
            if is_shared && !self.is_waiting() && self.loans.omissions().is_empty() {
                *section.rendered.lock() = Some((mark, markdown.clone()));
            }
            markdown
        });
        Ruling {
            title: section.title.to_string(),
            source: trail.join(" > "),
            uuid,
            edition: pack.and_then(Pack::edition),
            markdown,
            lacks: Vec::new(),
        }
    }

    fn render(&self, section: &Section, uuid: &Uuid) -> String {
        let mut prose = Prose::new(self);
        if !section.part.page_id.is_empty() {
            return prose.excerpt(&section.part.html[section.span.clone()], uuid);
        }
        let item = self.document(uuid).map(|it| it.json).unwrap_or_default();
        let text = prose.body(uuid, &item, None);
        sheet::spell_facts(&item).map_or(text.clone(), |facts| format!("{facts}\n\n{text}"))
    }
}

/// What a journal says that no pack does. So an imported rule book counts only where it has been changed.
fn own_rules(journal: Seen<'_>, shelves: &[Shelved<'_>], mark: u64) -> Arc<(u64, Book)> {
    let mut kept = journal.doc.book.lock();
    kept.take_if(|book| book.0 != mark);
    let is_copy = |digest| shelves.iter().any(|it| it.shelf.book().has(digest));
    kept.get_or_insert_with(|| Arc::new((mark, Book::new(std::iter::once(journal.doc), &is_copy)))).clone()
}
