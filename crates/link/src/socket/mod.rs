//! The platform's local socket, open to the current user only.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub use platform::{Listener, connect};

/// Unguessable, so that nobody else can take the name first.
fn random_name() -> String {
    use std::hash::{BuildHasher, RandomState};

    format!("gamewarden-{:016x}", RandomState::new().hash_one(std::process::id()))
}
