use gamewarden_op::{Arguments, Budget, Code, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::fitting;
use crate::{
    game::Game,
    model::refusal,
    op::{Look, Said},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its name in get_addon_list.
    #[schemars(length(max = 31))]
    addon: String,
    /// Only what is below these node ids, from the root down.
    node_path: Option<Vec<u32>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    addon_name: String,
    #[schemars(with = "Vec<Arguments>")]
    roots: Vec<Node>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    node_id: u32,
    node_type: String,
    visible: bool,
    x: f64,
    y: f64,
    width: u32,
    height: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<Node>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_children: Option<usize>,
}

pub struct GetAddonTree;

impl Look for GetAddonTree {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_addon_tree",
        title: "Show a window's nodes",
        description: "A window's tree of nodes, 12 deep, with their ids, places and text. A large one is cut, and says which node-path to ask for.",
        command: "addon tree",
        ..crate::UI_READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        let (addon_name, path) = (input.addon.trim().to_owned(), input.node_path.unwrap_or_default());
        let mut roots: Vec<Node> = game.look("addonTree", json!({"addon": addon_name})).await?;
        for id in &path {
            let missing = || refusal(Code::NotFound, "node_id_not_found", format!("`node-path` leads to no node {id}"));
            roots = roots.into_iter().find(|it| it.node_id == *id).ok_or_else(missing)?.children;
        }
        // Whole levels go, the deepest first, and in the end the last of the roots.
        let (mut depth, mut is_cut) = (12, false);
        while !Budget::new(Budget::TOOL * 3 / 4).spend(&roots) && depth > 0 {
            depth -= 1;
            is_cut |= prune(&mut roots, depth);
        }
        if is_cut {
            game.cx.mark_incomplete(
                "Too large: nodes with `omittedChildren` have more. Pass the ids that lead there as `node-path`.",
            );
        }
        Ok((format!("The nodes of {addon_name}."), Output { addon_name, roots: fitting(game, roots, usize::MAX) }))
    }
}

/// Says whether it took anything.
fn prune(nodes: &mut [Node], depth: usize) -> bool {
    let mut has_taken = false;
    for node in nodes.iter_mut().filter(|it| !it.children.is_empty()) {
        if depth == 0 {
            node.omitted_children = Some(std::mem::take(&mut node.children).len());
        }
        has_taken |= depth == 0 || prune(&mut node.children, depth - 1);
    }
    has_taken
}
