use gamewarden_op::{Dimension, Error, Json, Result, Spec, Target, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::given;
use crate::{
    world::{Kind, Uuid},
    write::{
        Draft, Place, Write,
        canvas::{self, Area, Canvas},
        new_id,
    },
};

const MOST_TOKENS: usize = 100;

/// Adding an actor to the world, as distinct from placing its tokens.
pub const NEW_ACTOR: Spec =
    Spec { capability: "foundry.write.actor", reaches: &[Dimension::Actors], ..ImportActors::SPEC };

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Compendium UUIDs or whole names. A name is looked for in the world first.
    actors: Vec<String>,
    /// Tokens of each. Default: 1. With 0 they are only imported.
    #[schemars(range(max = 100))]
    count: Option<usize>,
    /// A token's id or whole name, to place them beside.
    near: Option<String>,
    /// Or a place, in pixels. With neither: the middle of the scene.
    x: Option<f64>,
    /// Goes with x.
    y: Option<f64>,
    /// Place them unseen by players.
    hidden: Option<bool>,
    /// Left out: the active scene.
    scene_id: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    actor_ids: Vec<String>,
    tokens: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    id: String,
    name: String,
}

pub struct ImportActors;

impl Write for ImportActors {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "import_actors",
        title: "Import and place actors",
        description: "Put tokens of monsters or other actors on free cells of a scene, importing the actors from a compendium unless the \
            world already has them.",
        capability: "foundry.write.scene",
        reaches: &[Dimension::Actors, Dimension::Scenes],
        command: "import",
        positional: Some("actors"),
        ..Spec::WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Output> {
        draft.require_gm("import or place actors")?;
        let (view, count) = (draft.view, input.count.unwrap_or(1));
        if input.actors.is_empty() || input.actors.len() * count > MOST_TOKENS {
            return Err(Error::invalid(format!("Give at least one actor, and at most {MOST_TOKENS} tokens in all."))
                .hint("Change `actors` or `count`."));
        }
        let uuids =
            input.actors.iter().map(|wanted| view.find_anywhere(Kind::Actor, wanted)).collect::<Result<Vec<_>>>()?;
        // Asks for all of them at once, and not one to a round.
        uuids.iter().filter(|uuid| uuid.pack.is_some()).for_each(|uuid| _ = view.document(uuid));
        let mut actors: Vec<Json<'static>> = Vec::new();
        for (at, uuid) in uuids.iter().enumerate() {
            let earlier = uuids[..at].iter().position(|other| other == uuid).map(|at| actors[at].clone());
            actors.push(earlier.map_or_else(|| in_world(draft, uuid), Ok)?);
        }
        let tokens = if count == 0 { Vec::new() } else { place(draft, input, &actors, count)? };
        Ok(Output { actor_ids: actors.iter().map(|it| it.text("_id").into()).collect(), tokens })
    }
}

/// The world's actor, or its earlier import of a pack's, or else a new one.
fn in_world(draft: &mut Draft<'_>, uuid: &Uuid) -> Result<Json<'static>> {
    let (view, source) = (draft.view, uuid.to_string());
    let mut actor = view.document(uuid)?.json;
    if uuid.pack.is_some() {
        let namesakes =
            view.all(Kind::Actor).filter(|it| it.name() == actor.text("name")).filter_map(|it| view.open(it).ok());
        let mut imports =
            namesakes.filter(|it| it.text("_id") == uuid.id || it.text("_stats.compendiumSource") == source);
        let Some(earlier) = imports.next() else {
            actor = draft.copy(uuid)?;
            draft.plan.subjects.push(source);
            return add_actor(draft, &actor).map(|()| actor);
        };
        draft.note(format!("The world already has {}, so it is not imported again.", earlier.text("name")));
        actor = earlier;
    }
    view.target(Kind::Actor, actor.text("_id")).into_iter().try_for_each(|target| draft.reach(target))?;
    Ok(actor)
}

pub fn add_actor(draft: &mut Draft<'_>, actor: &Json<'_>) -> Result<()> {
    draft.plan.needs = vec![NEW_ACTOR];
    draft.reach(Target::new(Dimension::Actors, "new", actor.text("name")))?;
    draft.change("The world", "Actor", (), actor.text("name"));
    let mut actor = json!(actor);
    actor["ownership"] = json!({"default": 0});
    draft.push(Place::world(Kind::Actor).create(vec![actor]));
    Ok(())
}

fn place(draft: &mut Draft<'_>, input: &Input, actors: &[Json<'static>], count: usize) -> Result<Vec<Row>> {
    let view = draft.view;
    let anchor =
        given(&input.near).map(|name| view.placed(name, given(&input.scene_id), &Default::default())).transpose()?;
    let seen = view.scene(anchor.as_ref().map(|it| it.scene_id.as_str()).or(given(&input.scene_id)))?;
    draft.reach_scene(seen.id())?;
    let scene = view.open(seen)?;
    let canvas = Canvas::of(&scene);
    let goal: Area = match (&anchor, input.x, input.y) {
        (Some(anchor), None, None) => canvas.area(&anchor.token),
        (None, Some(x), Some(y)) => canvas.check(&Json::Null, [x, y]).map(|()| ([x, y], [canvas.cell; 2]))?,
        (None, None, None) => (canvas.middle(), [0.0; 2]),
        _ => {
            return Err(Error::invalid("Give either `near`, or both `x` and `y`.")
                .hint("Or neither, for the middle of the scene."));
        }
    };
    if canvas.is_hexagonal {
        draft.note("On a hexagonal grid the tokens are not snapped to cells.");
    }
    let mut taken: Vec<_> = scene.list("tokens").iter().map(|token| canvas.area(token)).collect();
    let mut names: foldhash::HashSet<String> =
        scene.list("tokens").iter().map(|token| token.text("name").into()).collect();
    let (mut tokens, mut rows) = (Vec::new(), Vec::new());
    for actor in actors.iter().flat_map(|actor| std::iter::repeat_n(actor, count)) {
        let mut token = canvas::token_of(actor);
        let (extent, plain) =
            (canvas.extent(&token), token.first_text(&["name"]).unwrap_or(actor.text("name")).to_owned());
        let [x, y] = canvas.free_place(&scene, &taken, goal, extent).ok_or_else(|| {
            Error::invalid(format!(
                "There is no free place there for {} number {}.",
                text::quote(&plain),
                rows.len() + 1
            ))
            .hint("Place fewer, or elsewhere.")
        })?;
        // Numbered, so that each can be called by its name.
        let numbered = (1..).map(|number| format!("{plain} {number}"));
        let name = (count == 1)
            .then(|| plain.clone())
            .into_iter()
            .chain(numbered)
            .find(|name| names.insert(name.clone()))
            .unwrap_or(plain);
        if token.is_true("actorLink") && count > 1 {
            draft.note(format!("{}'s tokens are linked, so they share one set of hit points.", actor.text("name")));
        }
        let (id, is_hidden) = (new_id(), input.hidden == Some(true));
        let fields = [
            ("_id", id.clone().into()),
            ("name", name.clone().into()),
            ("x", Json::Number(x)),
            ("y", Json::Number(y)),
            ("hidden", Json::Bool(is_hidden)),
        ];
        fields.into_iter().for_each(|(key, value)| token.set(key, value));
        draft.change(&name, if is_hidden { "hidden token" } else { "token" }, (), [x, y]);
        taken.push(([x, y], extent));
        tokens.push(json!(token));
        rows.push(Row { id, name });
    }
    draft.push(Place::under(seen.uuid(), "Token").create(tokens));
    Ok(rows)
}
