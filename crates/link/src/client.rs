use std::{ops::Deref, sync::Arc};

use gamewarden_op::{Error, Result};
use serde_json::value::RawValue;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    task::JoinSet,
};

use crate::{Asker, Connection, Handler, Incoming};

/// A connection on which this end only asks. Dropping it ends the connection.
pub struct Client {
    asker: Arc<Asker>,
    _running: JoinSet<()>,
}

struct NoMethods;

impl Handler for NoMethods {
    async fn handle(&self, _: Incoming) -> Result<Box<RawValue>> {
        Err(Error::failed("This end takes no requests."))
    }
}

impl Client {
    pub fn new(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let connection = Connection::default();
        Self { asker: connection.asker(), _running: JoinSet::from_iter([connection.run(stream, &NoMethods)]) }
    }
}

impl Deref for Client {
    type Target = Asker;

    fn deref(&self) -> &Asker {
        &self.asker
    }
}
