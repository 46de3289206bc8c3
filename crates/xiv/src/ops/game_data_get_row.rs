use gamewarden_op::{Arguments, Code, Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    excel::{Located, Wanted},
    game::Game,
    model::refusal,
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    #[serde(flatten)]
    wanted: Wanted,
    /// Its id.
    #[schemars(range(max = u32::MAX))]
    row_id: u32,
    /// Left out: all.
    fields: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    row_id: u32,
    typed: bool,
    data: Arguments,
    /// Those after the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Option<Vec<Arguments>>")]
    more_subrows: Vec<Arguments>,
}

pub struct GameDataGetRow;

impl Staged for GameDataGetRow {
    type Input = Input;
    type Order = (Located, u32, Vec<String>);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "game_data_get_row",
        title: "Read a row",
        description: "One row of a sheet. A link to another row is {sheet, rowId}.",
        command: "game-data get-row",
        ..crate::DATA
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (Located, u32, Vec<String>))> {
        let (plan, located) = input.wanted.locate(game).await?;
        Ok((plan, (located, input.row_id, input.fields.unwrap_or_default())))
    }

    async fn run(game: &Game<'_>, (located, row_id, fields): (Located, u32, Vec<String>)) -> Said<Output> {
        let mut sheet = located.open(game).await?;
        let fields = sheet.fields(&fields)?;
        if sheet.by_id(row_id).is_none() {
            let subrows = located.row(row_id).await?;
            sheet = sheet.with(move |sheet| sheet.add_single(&subrows)).await?.0;
        }
        let mut subrows = sheet.by_id(row_id).unwrap_or_default().into_iter().map(|row| sheet.project(row, &fields));
        let data = subrows.next().ok_or_else(|| {
            refusal(Code::NotFound, "row_not_found", format!("{} has no row {row_id}", located.name))
                .hint("game_data_search finds rows.")
        })?;
        Ok((
            format!("Row {row_id} of {}.", located.name),
            Output { row_id, typed: sheet.header.typed, data, more_subrows: subrows.collect() },
        ))
    }
}
