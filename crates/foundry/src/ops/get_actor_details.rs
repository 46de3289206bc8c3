use std::sync::Arc;

use gamewarden_op::{Budget, Context, Operation, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::{
    Table,
    sheet::{self, Block, Line, Section},
};

/// In a stat block that takes several answers, no item's text takes more than this.
const LONGEST_TEXT: usize = 2_500;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// An actor's id or name. A token's id or name gives that token's own state.
    actor_id: String,
    /// The last answer's nextCursor, for the rest of a long list of spells and items.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    block: Arc<Block>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<Token>,
    attacks: Vec<Arc<Line>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    features: Vec<Arc<Line>>,
    spells: Vec<Arc<Line>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inventory: Vec<Arc<Line>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Token {
    uuid: String,
    name: String,
}

pub struct GetActorDetails;

impl Operation for GetActorDetails {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_actor_details",
        title: "Show a stat block",
        description: "An actor's or token's stat block: HP, AC, modifiers, conditions, attacks, features, spells and inventory. \
            For an item's full text use get_document with Actor.<id>.Item.<id or name>.",
        command: "actor",
        positional: Some("actorId"),
        ..crate::READ
    };

    const TEXT: Option<fn(&Output) -> String> = Some(|it| {
        let mut text = String::with_capacity(2048);
        sheet::write_text(
            &mut text,
            &it.block,
            [&it.attacks, &it.features, &it.spells, &it.inventory].into_iter().flatten(),
        );
        if let Some(token) = &it.token {
            text += &format!("\n\nThis is the token {} ({}).", text::quote(&token.name), token.uuid);
        }
        if let Some(cursor) = &it.next_cursor {
            text += &format!("\n\nThere is more. nextCursor: {cursor}");
        }
        text
    });

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let window = Window::from_cursor(given(&input.cursor))?;
        let creature = Table::read(cx, |view| view.find_creature(&input.actor_id)).await?;
        let sheet = &creature.sheet;
        let paged;
        let lines = if sheet.fits {
            sheet.lines.get(window.start..).unwrap_or_default()
        } else {
            let mut budget = Budget::new(Budget::TOOL);
            budget.spend(&sheet.block);
            paged = window.rows(&sheet.lines, &mut budget, shortened);
            &paged
        };
        let section = |section| lines.iter().filter(|line| line.section == section).cloned().collect();
        Ok(Output {
            block: sheet.block.clone(),
            token: creature.token.map(|(uuid, name)| Token { uuid: uuid.to_string(), name }),
            attacks: section(Section::Attacks),
            features: section(Section::Features),
            spells: section(Section::Spells),
            inventory: section(Section::Inventory),
            next_cursor: window.next_cursor(lines.len(), sheet.lines.len()),
        })
    }
}

fn shortened(line: &Arc<Line>) -> Arc<Line> {
    match line.text.as_deref().filter(|text| text.len() > LONGEST_TEXT) {
        Some(long) => {
            let text = format!("{} (Cut: get_document has the rest.)", text::clip(long, LONGEST_TEXT));
            Arc::new(Line { text: Some(text.into()), ..Line::clone(line) })
        }
        None => line.clone(),
    }
}
