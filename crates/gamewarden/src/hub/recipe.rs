//! A job's creator, as it is kept on disk.

use gamewarden_foundry::{Login, Settings, Source};
use serde::{Deserialize, Serialize};

use crate::profile::Profile;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Recipe {
    profile: Profile,
    lacks_password: bool,
    lacks_api_key: bool,
}

pub fn write(profile: &Profile) -> String {
    let recipe = Recipe {
        profile: profile.without_secrets(),
        lacks_password: profile.login().is_some_and(Login::has_password),
        lacks_api_key: profile.foundry.as_ref().is_ok_and(|it| it.api_key.is_some()),
    };
    serde_json::to_string(&recipe).unwrap_or_default()
}

/// Takes the secrets from a client with the same login.
pub fn read<'a>(recipe: &str, attached: impl Iterator<Item = &'a Settings>) -> Option<Profile> {
    let Recipe { mut profile, lacks_password, lacks_api_key } = serde_json::from_str(recipe).ok()?;
    if let (Ok(own), true) = (&mut profile.foundry, lacks_password || lacks_api_key) {
        let fits = |other: &&Settings| match &other.source {
            Source::Server(login) => {
                own.source == Source::Server(login.without_password())
                    && login.has_password() == lacks_password
                    && (other.api_key.is_some() || !lacks_api_key)
            }
            _ => false,
        };
        let donor = attached.into_iter().find(fits)?;
        (own.source, own.api_key) = (donor.source.clone(), donor.api_key.clone().filter(|_| lacks_api_key));
    }
    Some(profile)
}
