use std::{
    sync::atomic::{AtomicI64, Ordering},
    time::Duration,
};

use gamewarden_op::{Budget, Context, Error, Json, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{default_limit, get_chat_messages, given, utc};
use crate::{
    Table,
    view::{Prose, View},
    world::{Happening, Kind},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// The last answer's cursor, so that nothing is missed. Left out: from now.
    cursor: Option<String>,
    /// Left out: all.
    types: Option<Vec<Type>>,
    /// How long to wait for the first.
    #[serde(default = "default_limit::<25>")]
    #[schemars(range(max = 40))]
    timeout_seconds: usize,
    /// The most events to return.
    #[serde(default = "default_limit::<50>")]
    #[schemars(range(min = 1, max = 200))]
    limit: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Type {
    #[default]
    Chat,
    Turn,
    Hp,
    Move,
    Join,
    Leave,
    Pause,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Oldest first.
    events: Vec<Event>,
    cursor: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    gap: Option<&'static str>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Event {
    time: String,
    r#type: Type,
    /// Of the message, combatant, actor, token or user.
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "Json::is_null")]
    before: Json<'static>,
    #[serde(skip_serializing_if = "Json::is_null")]
    after: Json<'static>,
    #[serde(skip_serializing_if = "String::is_empty")]
    text: String,
}

pub struct WaitForEvents;

impl Operation for WaitForEvents {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "wait_for_events",
        title: "Wait for what happens next",
        description: "Wait until someone chats or rolls, a turn passes, HP change, a token moves, a user joins or leaves, or the game \
            is paused. Call it again with its cursor to follow the table. A gap field means that events were missed.",
        command: "events",
        ..crate::LIST
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let cursor =
            given(&input.cursor).map(|text| text.parse::<i64>().ok().filter(|it| *it > 0).ok_or_else(bad_cursor));
        // It moves past what was not for this caller, so that nothing is looked at twice.
        let cursor = AtomicI64::new(cursor.transpose()?.unwrap_or(0));
        let is_wanted =
            |event: &Event| input.types.as_ref().is_none_or(|types| types.is_empty() || types.contains(&event.r#type));
        Table::listen(cx, Duration::from_secs(input.timeout_seconds as u64), |view, feed, is_last| {
            let mut end = feed.now();
            let start = Some(cursor.swap(end, Ordering::Relaxed)).filter(|it| *it > 0).unwrap_or(end);
            if start > end {
                return Some(Err(bad_cursor()));
            }
            let gap = (start < feed.complete_since).then_some("Some events since that cursor are missing: the connection broke, or too much happened. Read what you rely on again.");
            let (mut teller, mut budget, mut events) = (Teller { view, scenes: Default::default() }, Budget::new(Budget::TOOL), Vec::new());
            for (time, happening) in feed.after(start) {
                let Some(event) = teller.tell(happening).filter(is_wanted).map(|event| Event { time: utc(time / 1000), ..event }) else { continue };
                if events.len() == input.limit || !budget.spend(&event) && !events.is_empty() {
                    end = (time - 1).max(feed.complete_since);
                    break;
                }
                events.push(event);
            }
            (is_last || gap.is_some() || !events.is_empty()).then(|| Ok(Output { events, cursor: end.to_string(), gap }))
        })
        .await?
    }
}

fn bad_cursor() -> Error {
    Error::invalid("That cursor is not one of ours.")
        .hint("Pass `cursor` from the last answer as it is, or leave it out.")
}

/// Says of a happening only what a read would show.
struct Teller<'v, 'w> {
    view: &'v View<'w>,
    /// The tokens in sight, each with whether its statistics show.
    scenes: foldhash::HashMap<String, Vec<(Json<'static>, bool)>>,
}

impl Teller<'_, '_> {
    fn tell(&mut self, happening: &Happening) -> Option<Event> {
        let view = self.view;
        let event = |r#type, id: &str, name: &str, text: String| Event {
            r#type,
            id: id.into(),
            name: name.into(),
            text,
            ..Event::default()
        };
        let sees = |scene: &str| {
            view.get(Kind::Scene, scene).map_or(scene.is_empty() && !view.fences_scenes(), |it| !it.is_limited())
        };
        let point = |(x, y): (f64, f64)| Json::List(vec![Json::Number(x), Json::Number(y)]);
        Some(match happening {
            Happening::Chat(id) => {
                let message = get_chat_messages::describe(view, &mut Prose::new(view), view.get(Kind::Message, id)?);
                let whisper = message.whisper_to.map(|readers| format!("(whisper to {readers})"));
                let parts: Vec<String> = whisper
                    .into_iter()
                    .chain([message.text])
                    .chain(message.rolls.map(Into::into))
                    .filter(|it| !it.is_empty())
                    .collect();
                event(Type::Chat, &message.id, &message.speaker, parts.join(" "))
            }
            Happening::Turn { scene, round, acting, .. } if sees(scene) => {
                let acting = acting.as_ref().filter(|it| view.is_gm() || !it.is_hidden);
                event(
                    Type::Turn,
                    acting.map_or("", |it| &it.id),
                    acting.map_or("", |it| &it.name),
                    format!("round {round}"),
                )
            }
            Happening::CombatEnd { scene } if sees(scene) => event(Type::Turn, "", "", "the combat has ended".into()),
            Happening::Hp { of, token, before, after } => {
                let temporary = if before.1 == after.1 {
                    String::new()
                } else {
                    format!("temporary HP {} → {}", before.1, after.1)
                };
                let named = match token {
                    Some(id) => {
                        event(Type::Hp, id, self.token(of, id).filter(|(_, shows)| *shows)?.0.text("name"), temporary)
                    }
                    None => {
                        event(Type::Hp, of, &view.get(Kind::Actor, of).filter(|it| !it.is_limited())?.name(), temporary)
                    }
                };
                Event {
                    before: before.0.map_or(Json::Null, Json::Number),
                    after: after.0.map_or(Json::Null, Json::Number),
                    ..named
                }
            }
            Happening::Move { scene, token: id, from, to, was_hidden } => {
                let (token, shows) = self.token(scene, id)?;
                // Where a stranger has been may have been out of sight.
                let is_followed = view.is_gm() || *shows && !was_hidden;
                (is_followed || !was_hidden && token.number("x").zip(token.number("y")) == Some(*to)).then_some(())?;
                let before = if is_followed { point(*from) } else { Json::Null };
                Event { before, after: point(*to), ..event(Type::Move, id, token.text("name"), String::new()) }
            }
            Happening::Presence { user, is_online } => event(
                if *is_online { Type::Join } else { Type::Leave },
                user,
                &view.get(Kind::User, user)?.name(),
                String::new(),
            ),
            Happening::Pause(is_paused) => {
                Event { after: Json::Bool(*is_paused), ..event(Type::Pause, "", "", String::new()) }
            }
            Happening::Turn { .. } | Happening::CombatEnd { .. } => return None,
        })
    }

    fn token(&mut self, scene: &str, id: &str) -> Option<&(Json<'static>, bool)> {
        let view = self.view;
        let in_sight = || {
            view.with_tokens(view.get(Kind::Scene, scene)?, |_, tokens| {
                tokens.iter().map(|it| (it.outline(), it.shows_statistics())).collect()
            })
            .ok()
        };
        self.scenes
            .entry(scene.into())
            .or_insert_with(|| in_sight().unwrap_or_default())
            .iter()
            .find(|(token, _)| token.text("_id") == id)
    }
}
