use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use gamewarden_op::{Answer, Arguments, Code, Context, Error, ProgressSink, Result, Services};

use crate::{Catalogue, Scope, policy, validate::validate};

/// No call holds a client for longer: most give up at 60 s.
pub const CALL_LIMIT: Duration = Duration::from_secs(45);

/// Who is calling, and with which way into each game.
pub struct Caller {
    pub scope: Scope,
    pub services: Arc<Services>,
    /// See [`Context::patient`].
    pub patient: bool,
}

impl Catalogue {
    /// The only way to run an operation. The order of these steps is a safety property.
    pub async fn call(
        &self,
        caller: &Caller,
        name: &str,
        arguments: Arguments,
        report: ProgressSink,
    ) -> Result<Answer> {
        let (toolset, definition) = self.find(name)?;
        let arguments = validate(definition, arguments)?;
        policy::decide(&caller.scope, toolset, &definition.spec)?;

        let cx = Context::new(caller.services.clone(), report, caller.patient);
        let run = AssertUnwindSafe(definition.invoke(&cx, arguments)).catch_unwind();
        match tokio::time::timeout(CALL_LIMIT, run).await {
            Ok(Ok(outcome)) => outcome?.bounded(),
            Ok(Err(_panic)) => Err(Error::failed(format!("{name} hit a bug in Gamewarden."))
                .hint("Please report it with the end of hub.log, from Gamewarden's home folder.")),
            Err(_elapsed) => Err(Error::new(Code::Timeout, format!("{name} took over {} s.", CALL_LIMIT.as_secs()))
                .hint("Loading goes on in the background; try again shortly.")),
        }
    }
}
