use gamewarden_op::{Budget, Context, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    default_limit, given,
    hits::{ItemRow, Search, Tally},
};
use crate::{
    search::Filter,
    view::{Scope, View},
    world::Kind,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words to find, in any order. Leave out to list.
    query: Option<String>,
    /// The item type, such as weapon, equipment, consumable or spell.
    r#type: Option<String>,
    /// Such as common, rare or very rare.
    rarity: Option<String>,
    /// A folder's name or id, with subfolders.
    folder: Option<String>,
    /// true: only what actors carry. false: only the world's own items. Left out: both, unless there is no query, type or rarity.
    carried: Option<bool>,
    /// The most results to return.
    #[serde(default = "default_limit::<10>")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    items: Vec<ItemRow>,
    #[serde(flatten)]
    tally: Tally,
}

pub struct SearchItems;

impl Operation for SearchItems {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "search_items",
        title: "Search items",
        description: "Find items, spells and features by name or description, in the world's item list and on actors. \
            Read one with get_document: Item.<id>, Actor.<actorId>.Item.<id>, or <actorId>.Item.<id> when that is a token's UUID.",
        command: "items",
        positional: Some("query"),
        ..crate::LIST
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        const ALL: [Scope; 3] =
            [Scope::Documents(Kind::Item), Scope::Children(Kind::Actor), Scope::Children(Kind::Scene)];
        let is_plain_list = [&input.query, &input.r#type, &input.rarity].into_iter().all(|it| given(it).is_none());
        // A carried item is in its actor's folder.
        let (scopes, folder_kind) = match input.carried {
            Some(true) => (&ALL[1..], Kind::Actor),
            None if !is_plain_list => (&ALL[..], Kind::Item),
            _ => (&ALL[..1], Kind::Item),
        };
        let search = Search {
            query: given(&input.query).unwrap_or_default(),
            groups: &[scopes],
            window: Window::new(given(&input.cursor), input.limit)?,
        };
        let filter = |view: &View<'_>| {
            let folders = given(&input.folder).map(|folder| view.folder_tree(folder_kind, folder)).transpose()?;
            Ok(Filter { subtype: given(&input.r#type), rarity: given(&input.rarity), folders, ..Filter::default() })
        };
        search
            .run(cx, filter, |found| {
                let items = found.rows(0, &mut Budget::new(Budget::TOOL));
                Output { tally: found.tally(Some(items.len())), items }
            })
            .await
    }
}
