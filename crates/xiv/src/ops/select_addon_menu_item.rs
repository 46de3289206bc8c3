use gamewarden_op::{Code, Error, Plan, Result, Spec, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    model::{fold, refusal},
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// SelectString, SelectIconString or TelepotTown.
    addon: String,
    /// The entry, in any letter case.
    label: String,
    /// Part of it is enough.
    #[serde(default)]
    contains_match: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    matched_label: String,
    matched_index: u32,
    method: &'static str,
}

#[derive(Clone, Deserialize)]
pub struct Choice {
    index: u32,
    label: String,
}

const MENUS: [&str; 3] = ["SelectString", "SelectIconString", "TelepotTown"];

pub struct SelectAddonMenuItem;

impl Staged for SelectAddonMenuItem {
    type Input = Input;
    type Order = (&'static str, Choice);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "select_addon_menu_item",
        title: "Choose from a menu",
        description: "Picks an entry of an open menu by its label.",
        command: "addon select menu-item",
        ..crate::UI
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (&'static str, Choice))> {
        let addon = MENUS.into_iter().find(|it| it.eq_ignore_ascii_case(input.addon.trim())).ok_or_else(|| {
            refusal(Code::InvalidArguments, "unsupported_addon", format!("{} is no menu", text::quote(&input.addon)))
                .hint(format!("Choose from {}.", MENUS.join(", ")))
        })?;
        let (state, entries): (_, Vec<Choice>) = game.state_and("menu", json!({"addon": addon})).await?;
        let label = fold(input.label.trim());
        let mut found: Vec<_> = entries.iter().filter(|it| fold(it.label.trim()) == label).collect();
        if found.is_empty() && input.contains_match && !label.is_empty() {
            found.extend(entries.iter().filter(|it| fold(&it.label).contains(&label)));
        }
        let [entry] = found[..] else {
            let (code, reason) = if found.is_empty() {
                (Code::NotFound, "label_not_found")
            } else {
                (Code::Ambiguous, "ambiguous_label")
            };
            let error = refusal(
                code,
                reason,
                format!("{} is not one entry of the menu, which has these", text::quote(&input.label)),
            );
            return Err(Error { candidates: entries.iter().map(|it| text::one_line(&it.label)).collect(), ..error });
        };
        Ok((
            game.plan(&state, format!("In the menu {addon}, choose {}", text::quote(&entry.label))),
            (addon, entry.clone()),
        ))
    }

    async fn run(game: &Game<'_>, (addon, Choice { index, label }): (&'static str, Choice)) -> Said<Output> {
        game.act::<()>("selectMenu", json!({"addon": addon, "index": index, "label": label})).await?;
        let method = if addon == "TelepotTown" { "agent" } else { "callback" };
        Ok((format!("Chose {}.", text::quote(&label)), Output { matched_label: label, matched_index: index, method }))
    }
}
