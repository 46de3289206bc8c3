use gamewarden_op::{Code, Context, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{default_limit, given};
use crate::{
    Table,
    generate::{
        self,
        table::{Drawn, Roller},
    },
    world::{Kind, Uuid},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// A roll table's id, name or UUID, in the world or a compendium.
    table_id: String,
    /// How many times.
    #[serde(default = "default_limit::<1>")]
    #[schemars(range(min = 1, max = 50))]
    count: usize,
    /// The same seed gives the same answer.
    seed: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    uuid: String,
    seed: String,
    results: Vec<Drawn>,
}

pub struct RollTable;

impl Operation for RollTable {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "roll_table",
        title: "Roll on a table",
        description: "Roll on a roll table, and on the tables that its results lead to. Nothing is posted or marked as drawn.",
        command: "table",
        positional: Some("tableId"),
        ..crate::READ
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let seed = generate::seed(given(&input.seed));
        Table::read(cx, |view| {
            let uuid = match view.find_anywhere(Kind::Table, &input.table_id) {
                Err(error) if error.code == Code::NotFound => {
                    Uuid::world(Kind::Table, view.find(Kind::Table, &input.table_id)?.id())
                }
                found => found?,
            };
            let (table, mut roller) = (view.document(&uuid)?.json, Roller::new(view, generate::random(&seed, "table")));
            (0..input.count).try_for_each(|_| roller.roll(&uuid, &table, &[]))?;
            Ok(Output { uuid: uuid.to_string(), seed: seed.clone(), results: roller.drawn })
        })
        .await
    }
}
