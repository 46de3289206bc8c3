use gamewarden_op::{Arguments, Budget, Code, Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    excel::{Condition, Filter, Located, Wanted, short_digest},
    game::Game,
    model::refusal,
    op::{Said, Staged, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    #[serde(flatten)]
    wanted: Wanted,
    #[serde(flatten)]
    search: Search,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    rows: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    truncated: bool,
    scanned_rows: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Search {
    /// Looked for in the values of `fields`.
    query: Option<String>,
    /// Left out: all.
    fields: Option<Vec<String>>,
    /// JSON: {"field", "operator", "value"}. Operators: eq, ne, contains, startsWith, endsWith, gt, gte, lt, lte.
    r#where: Option<String>,
    /// The last answer's nextCursor.
    cursor: Option<String>,
    /// The most to return.
    #[serde(default = "crate::op::default::<25>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    row_id: u32,
    data: Arguments,
}

pub struct GameDataSearch;

impl Staged for GameDataSearch {
    type Input = Input;
    type Order = (Located, Search);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "game_data_search",
        title: "Search a sheet",
        description: "Rows whose values hold a text, or meet a condition. Choose fields to keep rows short. A sheet's first search may need its cursor to reach the end.",
        command: "game-data search",
        count: Some("limit"),
        ..crate::DATA
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (Located, Search))> {
        let (plan, located) = input.wanted.locate(game).await?;
        Ok((plan, (located, input.search)))
    }

    async fn run(game: &Game<'_>, (located, search): (Located, Search)) -> Said<Output> {
        let (mut sheet, names) = (located.open(game).await?, search.fields.unwrap_or_default());
        let (fields, query) = (sheet.fields(&names)?, given(&search.query));
        let condition = given(&search.r#where).map(|json| Condition::parse(json, &sheet)).transpose()?;
        let key = short_digest(
            &json!([
                located.source.edition.data_version,
                located.name,
                located.language,
                query,
                fields,
                given(&search.r#where)
            ])
            .to_string(),
        );
        let from = given(&search.cursor)
            .map_or(Some(0), |it| it.strip_prefix(&key)?.strip_prefix('.')?.parse().ok())
            .ok_or_else(|| {
            refusal(
                Code::InvalidArguments,
                "invalid_cursor",
                "The cursor is from another search, or another version of the game",
            )
            .hint("Leave it out.")
        })?;
        let filter =
            Filter { query: query.map(Into::into), within: (!names.is_empty()).then(|| fields.clone()), condition };
        let (filter, most) = (std::sync::Arc::new(filter), search.limit + 1);
        let (mut found, mut fresh, mut may_fetch) = (Vec::new(), Vec::new(), located.has_game());
        for _ in 0..2 {
            let (filter, rows) = (filter.clone(), std::mem::take(&mut fresh));
            (sheet, found) = sheet
                .with(move |sheet| {
                    sheet.append(&rows);
                    sheet.search(&filter, from, most)
                })
                .await?;
            if found.len() == most || sheet.is_whole() || !std::mem::take(&mut may_fetch) {
                break;
            }
            fresh = located.rows_from(sheet.kept()).await?;
        }
        let row = |index: &usize| {
            let (row_id, json) = sheet.row_at(*index);
            Row { row_id, data: sheet.project(json, &fields) }
        };
        let rows = Budget::new(Budget::TOOL * 3 / 4).take(found.iter().take(search.limit).map(row));
        let (end, total) = (found.get(rows.len()).copied().unwrap_or(sheet.kept().max(from)), sheet.header.row_count);
        if rows.len() == found.len() && end < total {
            let advice = if located.has_game() { "Go on with nextCursor." } else { "The rest needs the game." };
            game.cx.mark_incomplete(format!("{} of {total} rows have been read so far. {advice}", sheet.kept()));
        }
        let next_cursor = (end < total).then(|| format!("{key}.{end}"));
        let summary = format!("Rows of {} that match: {}.", located.name, rows.len());
        Ok((summary, Output { rows, truncated: next_cursor.is_some(), next_cursor, scanned_rows: end - from }))
    }
}
