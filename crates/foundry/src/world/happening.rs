//! The changes that matter at the table, found by looking at a document before and after.

use compact_str::CompactString as Id;
use gamewarden_op::Json;

use super::{Kind, World};
use crate::sheet::hp_path;

/// Hit points, and temporary ones.
pub type Health = (Option<f64>, f64);

#[derive(Clone, Debug)]
pub enum Happening {
    Chat(Id),
    /// The feed fills in who acts.
    Turn {
        combat: Id,
        scene: Id,
        round: u32,
        acting: Option<Acting>,
    },
    CombatEnd {
        scene: Id,
    },
    /// With a token, `of` is its scene, and otherwise an actor.
    Hp {
        of: Id,
        token: Option<Id>,
        before: Health,
        after: Health,
    },
    Move {
        scene: Id,
        token: Id,
        from: (f64, f64),
        to: (f64, f64),
        was_hidden: bool,
    },
    Presence {
        user: Id,
        is_online: bool,
    },
    Pause(bool),
}

#[derive(Clone, Debug)]
pub struct Acting {
    pub id: String,
    pub name: String,
    pub is_hidden: bool,
}

/// The few values of a document that happenings are about.
pub(super) enum Glance {
    Actor(Health),
    Scene(Vec<TokenGlance>),
    Other,
}

pub(super) struct TokenGlance {
    id: Id,
    actor: Id,
    at: (f64, f64),
    is_hidden: bool,
    /// What its delta says, each if it does.
    own: (Option<f64>, Option<f64>),
}

fn stored_health(actor: &Json<'_>) -> (Option<f64>, Option<f64>) {
    let gauge =
        hp_path(actor.get("system")).map_or(actor.at("system.attributes.hp"), |path| actor.get("system").at(path));
    (gauge.number("value").or(gauge.as_number()), gauge.number("temp"))
}

impl Glance {
    pub fn at(kind: Kind, json: &Json<'_>) -> Self {
        let token = |token: &Json<'_>| TokenGlance {
            id: token.text("_id").into(),
            actor: token.text("actorId").into(),
            at: (token.number("x").unwrap_or(0.0), token.number("y").unwrap_or(0.0)),
            is_hidden: token.is_true("hidden"),
            own: if token.is_true("actorLink") { (None, None) } else { stored_health(token.get("delta")) },
        };
        match kind {
            Kind::Actor => Self::Actor((stored_health(json).0, stored_health(json).1.unwrap_or(0.0))),
            Kind::Scene => Self::Scene(json.list("tokens").iter().map(token).collect()),
            _ => Self::Other,
        }
    }
}

impl World {
    pub(super) fn notice(&mut self, id: &str, before: Glance, after: Glance) {
        match (before, after) {
            (Glance::Actor(before), Glance::Actor(after)) if before != after => {
                self.happenings.push(Happening::Hp { of: id.into(), token: None, before, after });
            }
            // One reply adds, removes or changes tokens, never two of those.
            (Glance::Scene(before), Glance::Scene(after)) if before.len() == after.len() => {
                before.iter().zip(&after).for_each(|(before, after)| self.notice_token(id, before, after));
            }
            _ => {}
        }
    }

    fn notice_token(&mut self, scene: &str, before: &TokenGlance, after: &TokenGlance) {
        let token = after.id.clone();
        if before.at != after.at {
            let (from, to, was_hidden) = (before.at, after.at, after.is_hidden);
            self.happenings.push(Happening::Move { scene: scene.into(), token: token.clone(), from, to, was_hidden });
        }
        if before.own != after.own {
            let base = self.of(Kind::Actor).get(&after.actor).map(|doc| doc.source());
            let (hp, temp) = base.and_then(|base| Some(stored_health(&*base.read().ok()?))).unwrap_or_default();
            let [before, after] = [before.own, after.own].map(|own| (own.0.or(hp), own.1.or(temp).unwrap_or(0.0)));
            self.happenings.extend((before != after).then(|| Happening::Hp {
                of: scene.into(),
                token: Some(token),
                before,
                after,
            }));
        }
    }

    /// A combat's round and turn, once it has begun.
    pub(super) fn turn_of(&self, id: &str) -> Option<(u32, Option<f64>)> {
        let source = self.of(Kind::Combat).get(id)?.source();
        let json = source.read().ok()?;
        Some((json.number("round")? as u32, json.number("turn"))).filter(|(round, _)| *round > 0)
    }

    pub(super) fn notice_end_of(&mut self, id: &str) {
        self.happenings.extend(self.scene_of_combat(id).map(|scene| Happening::CombatEnd { scene }));
    }

    pub(super) fn scene_of_combat(&self, id: &str) -> Option<Id> {
        self.of(Kind::Combat).get(id).map(|doc| doc.source().json().unwrap_or_default().text("scene").into())
    }
}
