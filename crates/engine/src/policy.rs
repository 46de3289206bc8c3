use gamewarden_op::{Code, Effect, Error, Result, Spec, Toolset};
use serde::{Deserialize, Serialize};

/// What a caller's own configuration asks for. It can narrow what policy allows, never widen it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    pub toolsets: Vec<String>,
    pub read_only: bool,
}

/// The one decision behind both listing an operation and running it.
pub fn decide(scope: &Scope, toolset: &Toolset, spec: &Spec) -> Result<()> {
    let name = spec.name;
    if !scope.toolsets.iter().any(|on| on == toolset.name) {
        let message = format!("{name} belongs to the {} toolset, which is off for this client.", toolset.name);
        let hint = "A person can turn it on by configuring that game, or with --toolsets; --demo needs no game.";
        return Err(Error::new(Code::Denied, message).hint(hint));
    }
    match spec.effect {
        Effect::Read => Ok(()),
        Effect::Write if scope.read_only => {
            Err(Error::new(Code::Denied, format!("{name} changes the game, and this client is read-only."))
                .hint("A person can start the client without --read-only."))
        }
        Effect::Write => Err(Error::new(Code::Denied, format!("{name} needs {}, which is denied.", spec.capability))
            .hint("The policy allows reads only.")),
    }
}
