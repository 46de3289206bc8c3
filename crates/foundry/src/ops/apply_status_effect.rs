use gamewarden_op::{Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::given;
use crate::write::{Draft, Nothing, Write};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// A token's id or whole name.
    token_id: String,
    /// Such as prone, poisoned or dead.
    status_id: String,
    /// False removes it. Default: true.
    active: Option<bool>,
    /// For dnd5e's exhaustion and pf2e's valued conditions.
    #[schemars(range(max = 99))]
    level: Option<u32>,
    /// Left out: the active scene.
    scene_id: Option<String>,
}

pub struct ApplyStatusEffect;

impl Write for ApplyStatusEffect {
    type Input = Input;
    type Output = Nothing;

    const SPEC: Spec = Spec {
        name: "apply_status_effect",
        title: "Set a condition",
        description: "Put a status or condition on a token, or take it off. Does nothing if it is already so.",
        command: "status",
        positional: Some("tokenId"),
        ..super::ACTOR_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        let subject = draft.aim(draft.view.token_subject(&input.token_id, given(&input.scene_id), draft.limits)?);
        draft.set_status(&subject, &input.status_id, input.active != Some(false), input.level).map(|()| Nothing {})
    }
}
