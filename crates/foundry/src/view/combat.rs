//! An encounter as the combat tracker shows it.

use std::{cmp::Ordering, sync::Arc};

use gamewarden_op::{Json, Result};

use super::{Loans, Seen, Token, View};
use crate::{
    search::words,
    sheet::{Sheet, System},
    world::{Acting, Doc, Kind, Level, World},
};

pub struct Encounter {
    pub scene_id: String,
    pub round: u32,
    /// An index into `combatants`. None before the fight begins, and during a hidden combatant's turn.
    pub turn: Option<usize>,
    /// In turn order.
    pub combatants: Vec<Combatant>,
}

pub struct Combatant {
    pub id: String,
    pub name: String,
    pub initiative: Option<f64>,
    pub token_id: Option<String>,
    pub actor_id: Option<String>,
    pub hidden: bool,
    pub defeated: bool,
    pub sheet: Option<Arc<Sheet>>,
}

/// A combatant with what it points to, before anything is hidden.
pub struct Entrant<'a> {
    raw: &'a Json<'a>,
    token: Option<(Token<'a>, &'a Json<'a>)>,
    actor: Option<&'a Doc>,
    /// Its group's, if that has one.
    pub initiative: Option<f64>,
    /// Its scene could not be read, so its token may be hidden.
    in_doubt: bool,
}

impl Entrant<'_> {
    pub fn id(&self) -> &str {
        self.raw.text("_id")
    }

    pub fn is_defeated(&self) -> bool {
        self.raw.is_true("defeated") || self.token.as_ref().is_some_and(|(token, _)| token.has_status("dead"))
    }

    pub fn name(&self) -> &str {
        let token = self.token.as_ref().and_then(|(_, raw)| raw.first_text(&["name"]));
        self.raw.first_text(&["name"]).or(token).or(self.actor.map(|actor| actor.name.as_str())).unwrap_or("Unknown")
    }

    /// A hidden token keeps its combatant hidden, whatever the tracker was told.
    pub fn is_hidden(&self) -> bool {
        self.in_doubt || self.raw.is_true("hidden") || self.token.as_ref().is_some_and(|(_, raw)| raw.is_true("hidden"))
    }
}

impl<'w> View<'w> {
    /// The active combat of the active scene, else one with no scene, else any active one.
    pub fn current_combat(&self) -> Option<Seen<'w>> {
        let scene = self.active_scene().map(Seen::id);
        let active = self.all(Kind::Combat).filter(|combat| combat.is_active());
        active
            .max_by_key(|combat| scene_of(combat.doc).map_or(1, |own| if Some(own.as_str()) == scene { 2 } else { 0 }))
    }

    pub(super) fn sees_scene_of(&self, combat: &Doc) -> bool {
        scene_of(combat).is_none_or(|scene| self.get(Kind::Scene, &scene).is_some_and(|it| !it.is_limited()))
    }

    /// The tokens of a scene whose own names the tracker shows to the viewer.
    pub(super) fn tracked_tokens(&self, scene_id: &str) -> foldhash::HashSet<String> {
        let mut tokens = foldhash::HashSet::default();
        for combat in self.all(Kind::Combat) {
            let source = combat.doc.source();
            let json = source.read().unwrap_or_default();
            let shown = json.list("combatants").iter().filter(|it| !it.is_true("hidden") && it.text("name").is_empty());
            let here = shown.filter(|it| it.first_text(&["sceneId"]).unwrap_or(json.text("scene")) == scene_id);
            tokens.extend(here.map(|combatant| combatant.text("tokenId").to_owned()));
        }
        tokens
    }

    pub fn encounter(&self, combat: Seen<'_>) -> Result<Encounter> {
        Ok(self.encounter_in(&combat.doc.source().json()?))
    }

    /// Calls `read` with every combatant in turn order, hidden or not, and the place of the one who acts.
    pub fn with_order<T>(&self, combat: &Json<'_>, read: impl FnOnce(&[Entrant<'_>], Option<usize>) -> T) -> T {
        let scene_id =
            |combatant: &Json<'_>| combatant.first_text(&["sceneId"]).unwrap_or(combat.text("scene")).to_owned();
        let scene_ids: std::collections::BTreeSet<_> = combat.list("combatants").iter().map(scene_id).collect();
        let sources: Vec<_> =
            scene_ids.iter().filter_map(|id| Some(self.world.of(Kind::Scene).get(id)?.source())).collect();
        let scenes: Vec<_> = sources.iter().filter_map(|source| source.read().ok()).collect();
        let tokens: foldhash::HashMap<_, _> = (scenes.iter())
            .flat_map(|scene| scene.list("tokens").iter().map(|token| ((scene.text("_id"), token.text("_id")), token)))
            .collect();
        let mut entrants: Vec<_> = (combat.list("combatants").iter())
            .map(|raw| {
                let token = tokens.get(&(scene_id(raw).as_str(), raw.text("tokenId"))).copied();
                let actor_id = token.and_then(|token| token.first_text(&["actorId"])).unwrap_or(raw.text("actorId"));
                let actor = self.world.of(Kind::Actor).get(actor_id).map(Arc::as_ref);
                let group = combat.list("groups").iter().find(|group| group.text("_id") == raw.text("group"));
                let initiative = group.and_then(|group| group.number("initiative")).or(raw.number("initiative"));
                let in_doubt = token.is_none() && scenes.len() < sources.len() && !self.viewer.is_gm;
                Entrant { raw, token: token.map(|token| (self.token(token), token)), actor, initiative, in_doubt }
            })
            .collect();
        entrants.sort_by(|a, b| turn_order(self.world.about.system, a, b));

        let turn = combat.number("turn").filter(|_| combat.number("round") > Some(0.0)).map(|turn| turn as usize);
        read(&entrants, turn.filter(|turn| *turn < entrants.len()))
    }

    pub(super) fn encounter_in(&self, combat: &Json<'_>) -> Encounter {
        self.with_order(combat, |entrants, turn| {
            let shown = entrants.iter().filter(|entrant| self.viewer.is_gm || !entrant.is_hidden());
            Encounter {
                scene_id: combat.text("scene").into(),
                round: combat.number("round").unwrap_or(0.0) as u32,
                turn: turn.and_then(|turn| shown.clone().position(|entrant| std::ptr::eq(entrant, &entrants[turn]))),
                combatants: shown.map(|entrant| self.combatant(entrant)).collect(),
            }
        })
    }

    pub fn controls(&self, entrant: &Entrant<'_>) -> bool {
        let level =
            entrant.token.as_ref().map(|(token, _)| token.level).or(entrant.actor.map(|actor| self.level(actor)));
        self.viewer.is_gm || level >= Some(Level::Owner)
    }

    /// One that the viewer sees, by its own id, its token's, or its whole name.
    pub fn pick_entrant<'e, 'a>(&self, entrants: &'e [Entrant<'a>], wanted: &str) -> Result<&'e Entrant<'a>> {
        let (wanted, shown) = (wanted.trim(), entrants.iter().filter(|it| self.viewer.is_gm || !it.is_hidden()));
        if let Some(found) =
            shown.clone().find(|it| !wanted.is_empty() && [it.id(), it.raw.text("tokenId")].contains(&wanted))
        {
            return Ok(found);
        }
        let named: Vec<_> = shown.map(|it| (it.name().into(), it)).collect();
        super::find::the_one("combatant", wanted, &named, false, |it| format!("id {}", it.id())).copied()
    }

    fn combatant(&self, entrant: &Entrant<'_>) -> Combatant {
        let token = entrant.token.as_ref().map(|(token, _)| token);
        let actor = entrant.actor.and_then(|actor| self.get(Kind::Actor, &actor.id));
        let sheet = match token {
            Some(token) => self.token_sheet(token).ok().flatten(),
            None => actor.and_then(|actor| self.sheet(actor).ok()),
        };
        let is_dead = match &sheet {
            Some(sheet) => sheet.block.conditions.iter().any(|condition| condition == "dead"),
            None => token.is_some_and(|token| token.has_status("dead")),
        };
        Combatant {
            id: entrant.raw.text("_id").into(),
            name: entrant.name().into(),
            initiative: entrant.initiative,
            token_id: token.map(|token| token.id().into()),
            actor_id: actor.map(|actor| actor.id().into()),
            hidden: entrant.is_hidden(),
            defeated: entrant.raw.is_true("defeated") || is_dead,
            sheet,
        }
    }
}

pub fn acting_in(world: &World, combat_id: &str) -> Option<Acting> {
    let (source, loans) = (world.of(Kind::Combat).get(combat_id)?.source(), Loans::default());
    View::new(world, None, &loans).ok()?.with_order(&*source.read().ok()?, |entrants, turn| {
        turn.map(|turn| &entrants[turn]).map(|it| Acting {
            id: it.id().into(),
            name: it.name().into(),
            is_hidden: it.is_hidden(),
        })
    })
}

impl Encounter {
    /// A player's copy of the stored `combatants` and `turn`.
    pub(super) fn into_fields(self) -> Vec<(&'static str, Json<'static>)> {
        let combatant = |it: Combatant| {
            let fields = [
                ("_id", it.id.into()),
                ("name", it.name.into()),
                ("initiative", it.initiative.map_or(Json::Null, Json::Number)),
                ("tokenId", it.token_id.map_or(Json::Null, Json::from)),
                ("actorId", it.actor_id.map_or(Json::Null, Json::from)),
                ("defeated", Json::Bool(it.defeated)),
            ];
            Json::Object(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
        };
        vec![
            ("turn", self.turn.map_or(Json::Null, |turn| Json::Number(turn as f64))),
            ("combatants", Json::List(self.combatants.into_iter().map(combatant).collect())),
        ]
    }
}

fn scene_of(combat: &Doc) -> Option<String> {
    combat.source().read().ok()?.first_text(&["scene"]).map(Into::into)
}

/// Highest initiative first and unrolled last. Each system breaks ties its own way.
fn turn_order(system: System, a: &Entrant<'_>, b: &Entrant<'_>) -> Ordering {
    let initiative = |it: &Entrant<'_>| it.initiative.unwrap_or(f64::NEG_INFINITY);
    let tie = || match system {
        System::Dnd5e { .. } => {
            let base = |it: &Entrant<'_>| {
                let actor = it.actor.filter(|_| it.token.is_some());
                collation_key(&actor.map_or(".".into(), |actor| format!("{}.{}", actor.name, actor.id)))
            };
            let name = |it: &Entrant<'_>| (it.token.is_some() && it.actor.is_some()).then(|| collation_key(it.name()));
            base(a).cmp(&base(b)).then_with(|| name(a).cmp(&name(b)))
        }
        System::Pf2e => pf2e_priority(a).total_cmp(&pf2e_priority(b)).then_with(|| by_id(a, b)),
        System::Other => by_id(a, b),
    };
    initiative(b).total_cmp(&initiative(a)).then_with(tie)
}

fn by_id(a: &Entrant<'_>, b: &Entrant<'_>) -> Ordering {
    a.raw.text("_id").cmp(b.raw.text("_id"))
}

/// Foes go before player characters, unless the game master has dragged them into another order.
fn pf2e_priority(entrant: &Entrant<'_>) -> f64 {
    let Some(initiative) = entrant.initiative else { return 0.0 };
    let chosen = entrant.raw.at("flags.pf2e.overridePriority").get(&initiative.to_string()).as_number();
    chosen.unwrap_or(if entrant.actor.is_some_and(|actor| actor.subtype == "character") { 2.0 } else { 1.0 })
}

/// Sorts as a browser's `localeCompare` does for Latin names: spaces, punctuation, digits and letters,
/// with case deciding only between equals.
fn collation_key(name: &str) -> (Vec<(usize, char)>, Vec<bool>) {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%+";
    let class = |letter: char| PUNCTUATION.find(letter).unwrap_or(PUNCTUATION.len());
    (
        words::fold(name).chars().map(|letter| (class(letter), letter)).collect(),
        name.chars().map(char::is_uppercase).collect(),
    )
}
