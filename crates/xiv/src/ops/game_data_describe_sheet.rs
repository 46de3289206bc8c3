use gamewarden_op::{Budget, Plan, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    excel::{Field, Located, Wanted},
    game::Game,
    op::{Said, Staged, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    #[serde(flatten)]
    wanted: Wanted,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    sheet: String,
    row_count: usize,
    typed: bool,
    fields: Vec<Field>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub struct GameDataDescribeSheet;

impl Staged for GameDataDescribeSheet {
    type Input = Input;
    type Order = (Located, Window);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "game_data_describe_sheet",
        title: "Describe a sheet",
        description: "A sheet's size and fields. One that is not typed has column0, column1 and so on.",
        command: "game-data describe-sheet",
        ..crate::DATA
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (Located, Window))> {
        let (plan, located) = input.wanted.locate(game).await?;
        Ok((plan, (located, Window::from_cursor(given(&input.cursor))?)))
    }

    async fn run(game: &Game<'_>, (located, window): (Located, Window)) -> Said<Output> {
        let sheet = located.open(game).await?;
        let (header, name) = (&sheet.header, located.name);
        let fields = window.rows(&header.fields, &mut Budget::new(Budget::TOOL), Clone::clone);
        let next_cursor = window.next_cursor(fields.len(), header.fields.len());
        let summary = format!("{name} has {} rows and {} fields.", header.row_count, header.fields.len());
        Ok((summary, Output { sheet: name, row_count: header.row_count, typed: header.typed, fields, next_cursor }))
    }
}
