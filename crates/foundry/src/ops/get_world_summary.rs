use gamewarden_op::{Context, NoInput, Operation, Result, Spec, text};
use schemars::JsonSchema;
use serde::Serialize;

use super::{get_users::role_name, is_false};
use crate::{Table, markup, sheet::Pairs, view::View, world::Kind};

const COUNTED: [(&str, Kind); 10] = [
    ("actors", Kind::Actor),
    ("items", Kind::Item),
    ("journals", Kind::Journal),
    ("scenes", Kind::Scene),
    ("tables", Kind::Table),
    ("messages", Kind::Message),
    ("combats", Kind::Combat),
    ("users", Kind::User),
    ("macros", Kind::Macro),
    ("playlists", Kind::Playlist),
];

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    title: String,
    /// The built-in sample, and not the user's own game.
    #[serde(skip_serializing_if = "is_false")]
    demo: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
    system: String,
    foundry: String,
    seen_as: String,
    paused: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    active_scene: Option<String>,
    in_combat: bool,
    online: Vec<String>,
    counts: Pairs<usize>,
}

pub struct GetWorldSummary;

impl Operation for GetWorldSummary {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_world_summary",
        title: "Summarise the world",
        description: "The world at a glance: title, game system, whose view this is, the active scene, who is online, and how much there is.",
        command: "summary",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Output> {
        let demo = Table::of(cx)?.is_demo();
        Table::read(cx, |view| Ok(summarise(view, demo))).await
    }
}

fn summarise(view: &View<'_>, demo: bool) -> Output {
    let about = view.about();
    Output {
        title: about.title.clone(),
        demo,
        description: text::clip(&markup::plain(&about.description), 400).into(),
        system: format!("{} {}", about.system_id, about.system_version.as_deref().unwrap_or("(unknown version)")),
        foundry: about.foundry_version.clone().unwrap_or("unknown".into()),
        seen_as: format!("{} ({})", view.user().name(), role_name(view.user())),
        paused: view.is_paused(),
        active_scene: view.active_scene().map(|scene| scene.name().into()),
        in_combat: view.all(Kind::Combat).any(|combat| combat.is_active()),
        online: view.all(Kind::User).filter(|user| view.is_online(user.id())).map(|user| user.name().into()).collect(),
        counts: Pairs(COUNTED.iter().map(|(name, kind)| ((*name).into(), view.count(*kind))).collect()),
    }
}
