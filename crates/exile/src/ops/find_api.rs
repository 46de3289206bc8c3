use gamewarden_op::{Budget, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Bench, api::Api, bench::Look};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words that a name must have, such as DrawText or Entity.Pos.
    query: String,
    /// The most to return.
    #[serde(default = "super::default::<30>")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    total: usize,
    matches: Vec<Match>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub struct FindApi;

impl Look for FindApi {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "find_api",
        title: "Search the API",
        description: "Types and members in the overlay's DLLs, with their C# declarations.",
        command: "find-api",
        positional: Some("query"),
        count: Some("limit"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        let (api, query) = (Api::open(bench)?, super::needed("query", &input.query)?);
        let words: Vec<_> = query.split([' ', '.']).filter(|it| !it.is_empty()).collect();
        let mut found = Vec::new();
        for owner in &api.types {
            let (full, short) = (owner.name.to_lowercase(), owner.short_name().to_lowercase());
            let members = owner.members.iter().map(|it| (it.name.to_lowercase(), Some(it)));
            for (name, member) in [(short.clone(), None)].into_iter().chain(members) {
                if words.iter().any(|it| name.contains(it))
                    && words.iter().all(|it| name.contains(it) || full.contains(it))
                {
                    let is_exact = [words.last() == Some(&name.as_str()), words.contains(&short.as_str())];
                    found.push((is_exact.map(|it| !it), member.is_some(), owner, member));
                }
            }
        }
        found.sort_by_key(|it| (it.0, it.1));
        let window = Window::new(input.cursor.as_deref(), input.limit)?;
        let matches = window.rows(&found, &mut Budget::new(Budget::TOOL), |(.., owner, member)| Match {
            r#type: owner.name.clone(),
            declaration: member.map_or(&owner.declaration, |it| &it.declaration).clone(),
        });
        Ok(Output {
            total: found.len(),
            next_cursor: window.next_cursor(matches.len(), found.len()),
            matches,
            problems: api.problems.clone(),
        })
    }
}

#[derive(Serialize, JsonSchema)]
struct Match {
    r#type: String,
    declaration: String,
}
