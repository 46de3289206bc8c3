use std::io;

use interprocess::{
    local_socket::{
        GenericNamespaced, ListenerOptions,
        tokio::{Stream, prelude::*},
    },
    os::windows::{local_socket::ListenerOptionsExt, security_descriptor::SecurityDescriptor},
};

use crate::Home;

pub struct Listener {
    listener: LocalSocketListener,
    name: String,
}

impl Listener {
    /// What `--pipe NAME` means: a named pipe, with or without its prefix.
    pub fn resolve(_: &Home, name: &str) -> String {
        name.trim_start_matches(r"\\.\pipe\").to_owned()
    }

    pub fn bind(home: &Home, name: Option<&str>) -> io::Result<Self> {
        let name = name.map_or_else(super::random_name, |name| Self::resolve(home, name));
        let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
        let options = ListenerOptions::new().name(name.as_str().to_ns_name::<GenericNamespaced>()?);
        let listener = options.security_descriptor(owner_only).create_tokio()?;
        Ok(Self { listener, name })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub async fn accept(&self) -> io::Result<Stream> {
        self.listener.accept().await
    }
}

pub async fn connect(name: &str) -> io::Result<Stream> {
    Stream::connect(name.to_ns_name::<GenericNamespaced>()?).await
}
