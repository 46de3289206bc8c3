use gamewarden_op::{Budget, Context, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    default_limit, given,
    hits::{JournalRow, Search, Tally},
};
use crate::{
    search::Filter,
    view::{Scope, View},
    world::Kind,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words to find, in any order. Pass * to list the journals.
    query: String,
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
    journals: Vec<JournalRow>,
    #[serde(flatten)]
    tally: Tally,
}

pub struct SearchJournals;

impl Operation for SearchJournals {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "search_journals",
        title: "Search journals",
        description: "Find journals and their pages by name or text. Each result is a journal, or one page of it with the matching passage.",
        command: "journals",
        positional: Some("query"),
        ..crate::LIST
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let is_listing = matches!(input.query.trim(), "" | "*");
        let search = Search {
            query: &input.query,
            groups: &[&[if is_listing { Scope::Documents(Kind::Journal) } else { Scope::Both(Kind::Journal) }]],
            window: Window::new(given(&input.cursor), input.limit)?,
        };
        let filter = |view: &View<'_>| {
            let folders = given(&input.folder).map(|folder| view.folder_tree(Kind::Journal, folder)).transpose()?;
            Ok(Filter { folders, ..Filter::default() })
        };
        search
            .run(cx, filter, |found| {
                let journals = found.rows(0, &mut Budget::new(Budget::TOOL));
                Output { tally: found.tally(Some(journals.len())), journals }
            })
            .await
    }
}
