use gamewarden_op::{Budget, Dimension, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    game::Game,
    model::{Plugin, fold, has_part},
    op::{Look, Said, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Part of the name.
    query: Option<String>,
    /// The last answer's nextCursor.
    cursor: Option<String>,
    /// The most to return.
    #[serde(default = "crate::op::default::<50>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    items: Vec<Plugin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    truncated: bool,
}

pub struct PluginList;

impl Look for PluginList {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "plugin_list",
        title: "List plugins",
        description: "The installed Dalamud plugins, with their versions and whether they are loaded.",
        command: "plugin list",
        capability: "plugin.inspect",
        reaches: &[Dimension::PluginNames],
        may_reach_none: true,
        count: Some("limit"),
        positional: Some("query"),
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        let (window, mut all, part) =
            (Window::new(given(&input.cursor), input.limit)?, game.plugins().await?, given(&input.query));
        all.retain(|it| {
            (has_part(&it.name, part) || has_part(&it.internal_name, part))
                && game.cx.limits.permit(&it.as_target()).is_ok()
        });
        all.sort_by_key(|it| fold(&it.internal_name));
        let brief = |mut plugin: Plugin| {
            plugin.details.retain(|key, value| key.starts_with("is") && *value == true);
            plugin
        };
        let (total, items) = (all.len(), window.rows(all, &mut Budget::new(Budget::TOOL), brief));
        let next_cursor = window.next_cursor(items.len(), total);
        Ok((
            format!("Plugins: {total}. plugin_describe says more of one."),
            Output { items, truncated: next_cursor.is_some(), next_cursor },
        ))
    }
}
