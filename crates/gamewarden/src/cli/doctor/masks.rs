//! What a bug report should not hold: addresses, folders and names.

use std::{cmp::Reverse, env, path::PathBuf};

use gamewarden_link::Home;
use gamewarden_op::text;

use crate::profile::Profile;

/// Each private text and what stands for it, the longest first.
pub struct Masks(Vec<(String, &'static str)>);

impl Masks {
    pub fn of(profile: &Profile, home: &Home) -> Self {
        let (login, shown) = (profile.login(), |path: PathBuf| path.display().to_string());
        let address = profile.foundry.as_ref().ok().map(|it| it.source.address()).filter(|it| *it != "demo");
        let known = [
            (address.map(String::from), if login.is_some() { "ADDRESS" } else { "WORLD" }),
            (login.and_then(|it| it.url.split('/').nth(2)).map(String::from), "HOST"),
            (profile.exile.root.clone(), "EXILEAPI_ROOT"),
            (Some(shown(home.path().into())), "GAMEWARDEN_HOME"),
            (env::current_dir().ok().map(shown), "."),
            (env::home_dir().map(shown), "~"),
        ];
        let files = login.into_iter().flat_map(|it| it.ca_files.clone()).map(|it| (Some(shown(it)), "FOUNDRY_CA_FILE"));
        let all = known.into_iter().chain(files).filter_map(|(private, mask)| Some((private?, mask)));
        // A drive or the root says nothing, and is part of every path.
        let mut masks = Vec::from_iter(all.filter(|(private, _)| private.len() > "C:\\".len()));
        masks.sort_by_key(|(private, _)| Reverse(private.len()));
        Self(masks)
    }

    /// A game's messages give names in quotes. Those about settings quote only our own words.
    pub fn apply(&self, detail: &str, hides_quotes: bool) -> String {
        let detail =
            self.0.iter().fold(text::one_line(detail), |detail, (private, mask)| detail.replace(private, mask));
        let parts =
            detail.split('"').enumerate().map(|(at, part)| if hides_quotes && at % 2 == 1 { "…" } else { part });
        Vec::from_iter(parts).join("\"")
    }
}
