//! Chooses the Foundry login. An address and its credentials always come from the same place,
//! so that a stray `.env` cannot send a saved password elsewhere.

use std::{path::PathBuf, time::Duration};

use gamewarden_foundry::{Login, Password};
use gamewarden_op::{Code, Error, Result};

use super::{Config, Layer, invalid, not_utf8};

const URL: &str = "FOUNDRY_URL";
const PASSWORD: &str = "FOUNDRY_PASSWORD";
const USER_ID: &str = "FOUNDRY_USER_ID";
const USERNAME: &str = "FOUNDRY_USERNAME";

impl Config {
    pub fn foundry(&self) -> Result<Login> {
        let (layer, url) = self.login_layer()?;
        let user = layer.get(USER_ID).or(layer.get(USERNAME)).ok_or_else(|| no_user(&layer.origin))?;
        let password = layer.values.get(PASSWORD).cloned().unwrap_or_default();
        if [user, &password].iter().any(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(not_utf8(&layer.origin));
        }
        // What to trust is part of where the password goes, so no third place may say.
        let trusted = || self.layers.iter().take(1).flatten().chain([layer]);
        let files = |name: &str| trusted().find_map(|layer| Some(layer.folder.join(layer.get(name)?)));
        let shared =
            ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"].into_iter().filter_map(files).filter(|path| path.is_file());
        let mut ca_files: Vec<PathBuf> = files("FOUNDRY_CA_FILE").into_iter().chain(shared).collect();
        ca_files.dedup();
        ca_files.retain(|_| url.starts_with("https:"));
        Ok(Login {
            user: user.into(),
            user_is_id: layer.get(USER_ID).is_some(),
            password: Password(password),
            socket_path: trusted().find_map(|layer| layer.get("FOUNDRY_SOCKET_PATH")).unwrap_or("/socket.io/").into(),
            timeout: self.milliseconds("FOUNDRY_TIMEOUT", 10_000)?,
            retry_delay: self.milliseconds("FOUNDRY_RETRY_DELAY", 1_000)?,
            ca_files,
            url,
        })
    }

    /// The key goes to the login's address, so a stray `.env` must not be able to choose that for it.
    pub fn foundry_api_key(&self) -> Option<Password> {
        const NAME: &str = "FOUNDRY_API_KEY";
        let (layer, _) = self.login_layer().ok()?;
        let is_saved_login = self.layers[2].as_ref().is_ok_and(|saved| std::ptr::eq(saved, layer));
        let key = layer.get(NAME).or(self.variable(NAME).filter(|_| is_saved_login));
        if key.is_none() && self.get(NAME).is_some() {
            tracing::warn!("{NAME} is ignored: set it beside {URL}");
        }
        key.map(|key| Password(key.into()))
    }

    /// The folder in `flag`, or else in the first place that has one, unless an earlier place has an address.
    pub fn foundry_world(&self, flag: Option<&str>) -> Result<Option<String>> {
        const NAME: &str = "FOUNDRY_WORLD";
        let mut layers = self.layers.iter().map_while(|layer| layer.as_ref().ok());
        let chosen = layers.find(|layer| flag.or(layer.get(NAME)).or(layer.get(URL)).is_some());
        let Some((layer, text)) = chosen.and_then(|layer| Some((layer, flag.or(layer.get(NAME))?))) else {
            return Ok(None);
        };
        layer
            .path(text)
            .map(Some)
            .ok_or_else(|| invalid("The world's folder is empty text.".into()).hint("Give its path."))
    }

    pub fn foundry_log_folder(&self) -> Option<PathBuf> {
        self.layers.iter().flatten().find_map(|layer| Some(layer.folder.join(layer.get("FOUNDRY_LOG_DIR")?)))
    }

    /// Only from the environment or the login's own place, so that a stray `.env` opens no writes on a saved login.
    pub fn enables_foundry_writes(&self) -> bool {
        const NAME: &str = "FOUNDRY_WRITE_ENABLED";
        let value = self.variable(NAME).or_else(|| self.login_layer().ok()?.0.get(NAME));
        match (value, self.get(NAME)) {
            (Some("true"), _) => return true,
            (Some("false"), _) | (None, None | Some("false")) => {}
            (Some(_), _) => tracing::warn!("{NAME} is ignored: only the exact text true enables writes"),
            (None, Some(_)) => tracing::warn!("{NAME} is ignored: set it in the environment, or beside {URL}"),
        }
        false
    }

    /// The first place with an address. One that names no user yields to a later place with the same address.
    fn login_layer(&self) -> Result<(&Layer, String)> {
        let mut bare: Option<(&Layer, String)> = None;
        for layer in &self.layers {
            let layer = layer.as_ref().map_err(Clone::clone)?;
            let url = layer.get(URL).map(Login::address).transpose();
            let url = url.map_err(|error| error.hint(format!("It is set in {}.", layer.origin)))?;
            let credential = [USERNAME, USER_ID, PASSWORD].into_iter().find(|name| layer.get(name).is_some());
            match (url, credential, &bare) {
                (Some(url), Some(_), _) if bare.as_ref().is_none_or(|(_, first)| *first == url) => {
                    return Ok((layer, url));
                }
                (Some(url), None, None) => bare = Some((layer, url)),
                // Going on to the next place would log in as someone whom the user did not mean.
                (None, Some(name), None) => {
                    return Err(invalid(format!("{name} is set in {}, but Foundry's address is not.", layer.origin))
                        .hint(format!("Set {URL} there too: an address and its login must come from one place.")));
                }
                _ => {}
            }
        }
        bare.ok_or_else(|| {
            Error::new(Code::NotConfigured, "Foundry is not configured.").hint(format!(
                "Run gamewarden setup, or set {URL}, {USERNAME} and {PASSWORD}, or FOUNDRY_WORLD, or try the sample world with --demo."
            ))
        })
    }

    fn milliseconds(&self, name: &str, default: u32) -> Result<Duration> {
        let number = self.get(name).map_or(Some(default), |text| text.parse().ok().filter(|number| *number > 0));
        let wrong = || {
            invalid(format!("{name} is not a whole number of milliseconds.")).hint(format!("The default is {default}."))
        };
        Ok(Duration::from_millis(number.ok_or_else(wrong)?.into()))
    }
}

fn no_user(origin: &str) -> Error {
    invalid(format!("Foundry's address is set in {origin}, but no user is."))
        .hint(format!("Set {USERNAME} and {PASSWORD} there too: an address and its login must come from one place."))
}
