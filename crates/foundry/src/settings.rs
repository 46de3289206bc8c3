use std::{fmt, path::PathBuf, time::Duration};

use gamewarden_op::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use url::Url;

/// Which world a caller wants, and through whose eyes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub source: Source,
    pub as_user: Option<String>,
    /// For the REST module's diagnostics.
    pub api_key: Option<Password>,
    pub log_folder: Option<PathBuf>,
}

impl Settings {
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let password = if let Source::Server(login) = &self.source { Some(&login.password) } else { None };
        password.into_iter().chain(&self.api_key).map(|it| it.0.as_str()).filter(|it| !it.is_empty())
    }

    /// One of a few letters would turn up by chance.
    pub(crate) fn without_secrets(&self, text: &str) -> String {
        self.secrets()
            .filter(|it| it.len() >= 4)
            .fold(text.into(), |text: String, secret| text.replace(secret, "[redacted]"))
    }
}

/// Callers with equal sources share one connection and one copy of the world.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    Demo,
    Server(Login),
    /// A world's folder, or one above it, as an absolute path.
    Folder(String),
}

impl Source {
    pub fn writable(&self) -> Result<()> {
        let Self::Folder(_) = self else { return Ok(()) };
        Err(Error::denied("This world is read from disk, and is never changed there.")
            .hint("To change it, launch it in Foundry, and connect with FOUNDRY_URL in place of the folder."))
    }

    pub fn address(&self) -> &str {
        match self {
            Self::Demo => "demo",
            Self::Server(login) => &login.url,
            Self::Folder(path) => path,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    /// Scheme, host, port and route prefix, as [`Login::address`] gives them.
    pub url: String,
    pub user: String,
    /// `user` is an id, so the list of users need not be asked for.
    pub user_is_id: bool,
    pub password: Password,
    pub socket_path: String,
    pub timeout: Duration,
    pub retry_delay: Duration,
    /// PEM files of authorities to trust besides the system's.
    pub ca_files: Vec<PathBuf>,
}

impl Login {
    /// Logs in and out again, with no download.
    pub async fn test(&self) -> Result<()> {
        crate::net::log_in(self).await.map(drop)
    }

    pub fn has_password(&self) -> bool {
        !self.password.0.is_empty()
    }

    pub fn without_password(&self) -> Self {
        Self { password: Password::default(), ..self.clone() }
    }

    /// Checks an address as people paste it, often from a browser that is on `/game` or `/join`.
    pub fn address(text: &str) -> Result<String> {
        // The text is never quoted: it may hold a password.
        let invalid =
            |why: &str, hint: &str| Error::new(Code::InvalidConfig, format!("Foundry's address {why}.")).hint(hint);
        let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| invalid("is not an http:// or https:// URL", "Write it like http://localhost:30000."))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(invalid("has a user name or password in it", "Give those as settings of their own."));
        }
        let path = url.path().trim_end_matches('/');
        let prefix = ["/game", "/join", "/setup"].iter().find_map(|page| path.strip_suffix(page)).unwrap_or(path);
        Ok(format!("{}{prefix}", url.origin().ascii_serialization()))
    }

    /// Whether the password would cross a network unencrypted.
    pub fn exposes_password(&self) -> bool {
        let is_local = |url: Url| match url.host() {
            Some(url::Host::Ipv4(address)) => address.is_loopback(),
            Some(url::Host::Ipv6(address)) => address.is_loopback(),
            _ => url.domain() == Some("localhost"),
        };
        !self.password.0.is_empty() && self.url.starts_with("http:") && !Url::parse(&self.url).is_ok_and(is_local)
    }
}

/// Has no `Display`, and a `Debug` that shows nothing, so that it cannot reach a log by accident.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Password(pub String);

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[hidden]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_taken_as_pasted() {
        for text in
            [" HTTPS://Example.test:443/vtt/ ", "https://example.test/vtt/game", "https://example.test/vtt/join?x#y"]
        {
            assert_eq!(Login::address(text).unwrap(), "https://example.test/vtt");
        }
        for text in ["localhost:30000", "ftp://a", "https://gm:hunter2@example.test"] {
            assert!(!Login::address(text).unwrap_err().to_string().contains("hunter2"));
        }
    }
}
