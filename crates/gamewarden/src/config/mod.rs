//! A client's settings, from its environment, `.env` in the working folder, and `config.toml`.

mod dotenv;
mod exile;
mod foundry;
mod toml_file;

use std::{collections::BTreeMap, path::Path};

use gamewarden_engine::files;
use gamewarden_link::Home;
use gamewarden_op::{Code, Error, Result};

/// One place's settings, under their variable names.
struct Layer {
    /// How messages name the place.
    origin: String,
    /// Where its relative paths start.
    folder: std::path::PathBuf,
    values: BTreeMap<String, String>,
}

impl Layer {
    fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// Windows puts quotes around a path that is copied, and an MCP client has no shell to expand ~.
    fn path(&self, text: &str) -> Option<String> {
        let text = Some(text.trim().trim_matches('"')).filter(|text| !text.is_empty())?;
        let in_home = text.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        Some(in_home.unwrap_or_else(|| self.folder.join(text)).display().to_string())
    }
}

pub struct Config {
    /// In order of precedence. One that cannot be read matters only when it is needed.
    layers: [Result<Layer>; 3],
}

impl Config {
    pub fn load(home: &Home) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let variables = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().to_uppercase(), value.to_string_lossy().into()));
        let environment = Layer { origin: "the environment".into(), folder: here.clone(), values: variables.collect() };
        let dotenv = read_file(&here.join(".env"), |text| {
            dotenv::parse(text).map_err(|name| {
                invalid(format!("the quote of {name} is not closed."))
                    .hint("Close it. If it is part of the value, put the other kind of quotes around that.")
            })
        });
        Self { layers: [Ok(environment), dotenv, read_file(&home.file("config.toml"), toml_file::parse)] }
    }

    /// With this text for `config.toml`, and no game's settings from elsewhere.
    pub fn saved_as(home: &Home, text: &str) -> Result<Self> {
        let mut config = Self::load(home);
        let empty = || Layer { origin: String::new(), folder: home.path().into(), values: BTreeMap::new() };
        config.layers[0]
            .iter_mut()
            .for_each(|it| it.values.retain(|name, _| !name.starts_with("FOUNDRY_") && name != "EXILEAPI_ROOT"));
        config.layers[1] = Ok(empty());
        config.layers[2] = Ok(layer_of(&home.file("config.toml"), text, toml_file::parse)?);
        Ok(config)
    }

    /// Whether each file could be read.
    pub fn check(&self) -> Result<()> {
        self.layers.iter().try_for_each(|layer| layer.as_ref().map(drop).map_err(Clone::clone))
    }

    /// A setting from the environment alone.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.layers[0].as_ref().ok()?.get(name)
    }

    /// A setting that is not part of a login, from the first place that has it.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.layers.iter().flatten().find_map(|layer| layer.get(name))
    }
}

fn read_file(path: &Path, parse: fn(&str) -> Result<BTreeMap<String, String>>) -> Result<Layer> {
    let origin = path.display().to_string();
    // Python users often have a folder named .env.
    let text =
        if path.metadata().is_ok_and(|found| !found.is_dir()) { files::read_text(path) } else { Ok(String::new()) };
    let text = text.map_err(|error| {
        invalid(format!("Cannot read {origin}: {error}.")).hint("Save it as UTF-8 text, or remove it.")
    })?;
    layer_of(path, &text, parse)
}

fn layer_of(path: &Path, text: &str, parse: fn(&str) -> Result<BTreeMap<String, String>>) -> Result<Layer> {
    let origin = path.display().to_string();
    let values = parse(text).map_err(|error| Error { message: format!("{origin}: {}", error.message), ..error })?;
    Ok(Layer { origin, folder: path.parent().unwrap_or(path).into(), values })
}

fn invalid(message: String) -> Error {
    Error::new(Code::InvalidConfig, message)
}

fn not_utf8(origin: &str) -> Error {
    invalid(format!("The text of {origin} is not UTF-8.")).hint("Save it as UTF-8.")
}
