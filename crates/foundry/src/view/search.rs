//! Searches the entries that are meant for this viewer.

use super::{Seen, View};
use crate::{
    search::{Entry, Filter, Hit, Query},
    world::{Kind, Level},
};

/// Which entries of a collection to search.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Documents(Kind),
    /// Carried items, or pages.
    Children(Kind),
    Both(Kind),
}

impl Scope {
    fn kind(self) -> Kind {
        let (Self::Documents(kind) | Self::Children(kind) | Self::Both(kind)) = self;
        kind
    }

    fn admits(self, entry: &Entry) -> bool {
        match self {
            Self::Documents(_) => !entry.is_child(),
            Self::Children(_) => entry.is_child(),
            Self::Both(_) => true,
        }
    }
}

impl<'w> View<'w> {
    /// Whether all text of these scopes can be searched yet, and not only names.
    pub fn has_indexed(&self, scopes: &[Scope]) -> bool {
        scopes.iter().all(|scope| self.world.of(scope.kind()).has_text_index())
    }

    pub fn search(&self, scopes: &[Scope], query: &Query, filter: &Filter<'_>) -> Vec<Hit<'w>> {
        let hits = |scope: &Scope| {
            let index = self.world.of(scope.kind()).index();
            query.run(index, |entry| {
                scope.admits(entry) && entry.is_for(self.level_on(scope.kind(), entry)) && filter.admits(entry)
            })
        };
        scopes.iter().flat_map(hits).collect()
    }

    /// The document that a hit is, or is part of.
    pub fn source_of(&self, hit: &Hit<'w>) -> Seen<'w> {
        Seen { doc: hit.unredacted(), level: self.level(hit.unredacted()) }
    }

    fn level_on(&self, kind: Kind, entry: &Entry) -> Level {
        // Most searches are a game master's, and this spares them a look at each document.
        if self.viewer.is_gm && self.fence.is_none() && kind != Kind::Message {
            return Level::Gm;
        }
        // What a token carries is indexed with its scene, which does not say whose it is.
        if kind == Kind::Scene && entry.is_child() && self.fences_actors() {
            return Level::None;
        }
        match (self.level(&entry.doc), &entry.ownership) {
            (Level::None, _) => Level::None,
            (level, Some(page)) => page.level(&self.viewer, level),
            (level, None) => level,
        }
    }
}
