//! The world as one user sees it. Operations have no other way to a document, so secrecy is decided here.
//!
//! Foundry's server sends everything to every user and leaves the hiding to their browser.

mod combat;
mod compendium;
mod creature;
mod document;
mod find;
mod placed;
mod prose;
pub mod redact;
mod rules;
mod search;
mod sight;
mod subject;
mod token;

use std::{cell::OnceCell, sync::Arc};

pub use combat::acting_in;
use compact_str::CompactString;
pub use compendium::{Loans, PackKey, Shelved};
pub use document::Document;
pub use find::{pick_child, pick_exactly};
use gamewarden_op::{Code, Dimension, Error, Json, Limits, Result, text};
pub use prose::Prose;
pub use search::Scope;
pub use sight::{cross, ends};
pub use subject::Subject;
pub use token::Token;

use crate::{
    sheet::Sheet,
    world::{About, Doc, Kind, Level, Ownership, Viewer, World},
};

pub struct View<'w> {
    world: &'w World,
    viewer: Viewer,
    loans: &'w Loans,
    /// The policy's lists, if they hide actors or scenes from this call.
    fence: Option<&'w Limits>,
    open_folders: OnceCell<foldhash::HashSet<CompactString>>,
    pack_settings: OnceCell<Option<Json<'static>>>,
}

/// A document that the viewer may see, with only what they may know of it.
#[derive(Clone, Copy)]
pub struct Seen<'w> {
    doc: &'w Doc,
    level: Level,
}

impl<'w> Seen<'w> {
    pub fn id(self) -> &'w str {
        &self.doc.id
    }

    pub fn kind(self) -> Kind {
        self.doc.kind
    }

    pub fn uuid(self) -> String {
        self.doc.uuid()
    }

    pub fn subtype(self) -> &'w str {
        &self.doc.subtype
    }

    pub fn is_active(self) -> bool {
        self.doc.active
    }

    pub fn role(self) -> u8 {
        self.doc.role
    }

    pub fn timestamp(self) -> i64 {
        self.doc.timestamp
    }

    pub fn is_limited(self) -> bool {
        self.level == Level::Limited
    }

    /// Players know some scenes and items by another name.
    pub fn name(self) -> CompactString {
        if self.level == Level::Gm || !matches!(self.doc.kind, Kind::Scene | Kind::Item) {
            return self.doc.name.clone();
        }
        let source = self.doc.source();
        let mut json = source.json().unwrap_or_default();
        redact::document(self.doc.kind, &mut json, self.level, &|_| Level::None);
        json.text("name").into()
    }
}

impl<'w> View<'w> {
    /// The view of the user who logged in or, if that is a game master, of any other.
    pub fn new(world: &'w World, as_user: Option<&str>, loans: &'w Loans) -> Result<Self> {
        let of = |user: &Doc| Self {
            world,
            viewer: Viewer::new(&user.id, user.role),
            loans,
            fence: None,
            open_folders: OnceCell::new(),
            pack_settings: OnceCell::new(),
        };
        let login = world.login().filter(|user| user.role > 0).ok_or_else(|| {
            Error::new(Code::LoginRefused, "The user who logged in has been removed or banned.")
                .hint("Log in as another.")
        })?;
        let own = of(login);
        let Some(name) = as_user else { return Ok(own) };
        let other = own.find_exactly(Kind::User, name).map_err(|error| {
            let names: Vec<_> = own.all(Kind::User).take(30).map(|user| text::quote(&user.name())).collect();
            Error { hint: Some(format!("--as-user takes one of {}.", names.join(", "))), ..error }
        })?;
        if other.doc.id != login.id && !own.viewer.is_gm {
            return Err(Error::new(Code::Denied, "Only a game master can look through another user's eyes.")
                .hint("Drop --as-user, or log in as a game master."));
        }
        let mut view = of(other.doc);
        // Whispers and packs that the login may not read stay closed.
        view.viewer.behind = Some(Box::new(own.viewer));
        Ok(view)
    }

    #[must_use]
    pub fn within(self, limits: &'w Limits) -> Self {
        Self { fence: Some(limits).filter(|limits| !limits.lists.is_empty()), ..self }
    }

    fn is_fenced_off(&self, doc: &Doc) -> bool {
        self.fence.is_some_and(|limits| match doc.kind {
            Kind::Actor => !limits.admits(Dimension::Actors, &doc.id, &doc.name),
            Kind::Scene => !limits.admits(Dimension::Scenes, &doc.id, &doc.name),
            Kind::Combat => limits.restricts(Dimension::Scenes) && !self.sees_scene_of(doc),
            _ => false,
        })
    }

    pub fn fences_scenes(&self) -> bool {
        self.fence.is_some_and(|limits| limits.restricts(Dimension::Scenes))
    }

    fn fences_actors(&self) -> bool {
        self.fence.is_some_and(|limits| limits.restricts(Dimension::Actors))
    }

    pub fn about(&self) -> &'w About {
        &self.world.about
    }

    /// For a write, which must keep in order what its author cannot see. Nothing from here goes into an answer.
    pub fn unfiltered(&self) -> &'w World {
        self.world
    }

    pub fn is_gm(&self) -> bool {
        self.viewer.is_gm
    }

    pub fn is_paused(&self) -> bool {
        self.world.paused
    }

    pub fn is_online(&self, user_id: &str) -> bool {
        self.world.online.contains(user_id)
    }

    pub fn user(&self) -> Seen<'w> {
        self.get(Kind::User, &self.viewer.id)
            .or_else(|| self.see(self.world.login()?))
            .expect("a view is made from a user of its world")
    }

    fn level(&self, doc: &Doc) -> Level {
        let owned = doc.ownership.level(&self.viewer, Level::None);
        match doc.kind {
            Kind::Setting => Level::None,
            _ if self.is_fenced_off(doc) => Level::None,
            _ if self.viewer.is_gm => owned,
            // Foundry lists a journal only for its observers.
            Kind::Journal if owned == Level::Limited => Level::None,
            Kind::Scene if doc.active => owned.max(Level::Observer),
            Kind::Folder if self.open_folders().contains(&doc.id) => Level::Limited,
            Kind::Combat if !self.sees_scene_of(doc) => Level::None,
            _ => owned,
        }
    }

    /// A folder has no permissions of its own: it shows when something inside it does.
    fn open_folders(&self) -> &foldhash::HashSet<CompactString> {
        self.open_folders.get_or_init(|| {
            let mut open = foldhash::HashSet::default();
            for seen in
                Kind::all().filter(|kind| !matches!(kind, Kind::Folder | Kind::Message)).flat_map(|kind| self.all(kind))
            {
                let mut inner = seen.doc;
                while let Some(folder) = self.world.of(Kind::Folder).get(&inner.folder)
                    && open.insert(folder.id.clone())
                {
                    inner = folder;
                }
            }
            open
        })
    }

    fn see(&self, doc: &'w Doc) -> Option<Seen<'w>> {
        Some(Seen { doc, level: self.level(doc) }).filter(|seen| seen.level > Level::None)
    }

    pub fn get(&self, kind: Kind, id: &str) -> Option<Seen<'w>> {
        self.see(self.world.of(kind).get(id)?)
    }

    pub fn all(&self, kind: Kind) -> impl DoubleEndedIterator<Item = Seen<'w>> + Clone {
        self.world.of(kind).iter().filter_map(|doc| self.see(doc))
    }

    pub fn count(&self, kind: Kind) -> usize {
        if !self.viewer.is_gm || self.fence.is_some() || kind == Kind::Setting {
            return self.all(kind).count();
        }
        let docs = self.world.of(kind);
        docs.iter().len() - docs.private().filter(|doc| self.see(doc).is_none()).count()
    }

    pub fn active_scene(&self) -> Option<Seen<'w>> {
        self.all(Kind::Scene).find(|scene| scene.is_active())
    }

    /// Whether opening it could be worth the time, for someone who looks for this text.
    pub fn mentions(&self, seen: Seen<'_>, text: &str) -> bool {
        !seen.is_limited() && memchr::memmem::find(seen.doc.source().text().as_bytes(), text.as_bytes()).is_some()
    }

    pub fn folder_name(&self, seen: Seen<'_>) -> Option<String> {
        Some(self.get(Kind::Folder, &seen.doc.folder)?.name().into())
    }

    /// The document, without what the viewer may not read.
    pub fn open(&self, seen: Seen<'_>) -> Result<Json<'static>> {
        let source = seen.doc.source();
        let mut json = source.json()?;
        if self.fences_actors() && seen.level == Level::Gm {
            let tokens = json.list_mut("tokens").into_iter().flatten();
            let fenced_off = tokens.filter(|token| self.get(Kind::Actor, token.text("actorId")).is_none());
            fenced_off.for_each(|token| _ = token.remove("delta"));
        }
        let additions = match seen.doc.kind {
            _ if seen.level == Level::Gm || seen.is_limited() => Vec::new(),
            Kind::Scene => vec![("tokens", Json::List(self.tokens_in(&json).iter().map(Token::outline).collect()))],
            Kind::Combat => self.encounter_in(&json).into_fields(),
            _ => Vec::new(),
        };
        let page_level = |page: &Json<'_>| Ownership::read(page.get("ownership")).level(&self.viewer, seen.level);
        redact::document(seen.doc.kind, &mut json, seen.level, &page_level);
        let mut json = json.into_owned();
        additions.into_iter().for_each(|(key, value)| json.set(key, value));
        Ok(json)
    }

    pub fn sheet(&self, actor: Seen<'_>) -> Result<Arc<Sheet>> {
        if actor.level == Level::Gm {
            return Sheet::cached(actor.doc, self.world.about.system, &self.world.packs);
        }
        Ok(self.sheet_of(actor.doc.source().json()?, actor.level))
    }

    fn sheet_of(&self, actor: Json<'_>, level: Level) -> Arc<Sheet> {
        let shown = (level < Level::Gm).then(|| {
            let mut shown = actor.clone();
            redact::actor(&mut shown, level);
            shown
        });
        Arc::new(match shown {
            Some(shown) if level == Level::Limited => Sheet::outline(&shown),
            shown => {
                let packs: Vec<_> = self.world.packs.iter().filter(|pack| self.pack(&pack.id).is_some()).collect();
                Sheet::build(self.world.about.system, actor, shown, &packs)
            }
        })
    }
}
