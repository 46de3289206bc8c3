//! The transport on standard input and output.

mod input;
mod output;

use std::io;

use futures_util::{StreamExt, stream::BoxStream};
use input::Input;
use output::Output;
pub use output::verbatim;
use rmcp::{
    RoleServer,
    service::{RxJsonRpcMessage, TxJsonRpcMessage},
    transport::{Transport, io::stdio_pipes},
};

pub struct Stdio {
    /// A stream keeps its place when a wait for it is cancelled.
    messages: BoxStream<'static, RxJsonRpcMessage<RoleServer>>,
    output: Output,
}

impl Stdio {
    pub fn new() -> Self {
        let (reader, writer) = stdio_pipes();
        let output = Output::new(writer);
        let input = Input::new(reader, output.clone());
        let messages = futures_util::stream::unfold(input, |mut it| async { Some((it.next().await?, it)) });
        Self { messages: messages.fuse().boxed(), output }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        self.messages.next().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.flush().await
    }
}
