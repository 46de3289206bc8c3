use gamewarden_op::{Budget, Context, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    default_limit, given,
    hits::{ActorRow, Search, Tally},
};
use crate::{
    search::{Filter, parse_challenge},
    view::{Scope, View},
    world::Kind,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Words to find, in any order. Leave out to list.
    query: Option<String>,
    /// The actor type, such as npc or character.
    r#type: Option<String>,
    /// A rating or a range: 5, 1/4, 2-5 or 10+. In pf2e, a monster's level.
    challenge_rating: Option<String>,
    /// Such as dragon, undead or goblinoid.
    creature_type: Option<String>,
    /// A folder's name or id, with subfolders.
    folder: Option<String>,
    /// The most results to return.
    #[serde(default = "default_limit::<10>")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    actors: Vec<ActorRow>,
    #[serde(flatten)]
    tally: Tally,
}

pub struct SearchActors;

impl Operation for SearchActors {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "search_actors",
        title: "Search actors",
        description: "Find characters and monsters by name, biography, creature type, or the names of what they carry and can do.",
        command: "actors",
        positional: Some("query"),
        ..crate::LIST
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let search = Search {
            query: given(&input.query).unwrap_or_default(),
            groups: &[&[Scope::Documents(Kind::Actor)]],
            window: Window::new(given(&input.cursor), input.limit)?,
        };
        let filter = |view: &View<'_>| {
            Ok(Filter {
                subtype: given(&input.r#type),
                creature_type: given(&input.creature_type),
                challenge: given(&input.challenge_rating).map(parse_challenge).transpose()?,
                folders: given(&input.folder).map(|folder| view.folder_tree(Kind::Actor, folder)).transpose()?,
                ..Filter::default()
            })
        };
        search
            .run(cx, filter, |found| {
                let actors = found.rows(0, &mut Budget::new(Budget::TOOL));
                Output { tally: found.tally(Some(actors.len())), actors }
            })
            .await
    }
}
