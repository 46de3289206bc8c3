//! Where the ExileAPI overlay and its plugins' workspaces are.

use gamewarden_exile::{GIT_VARIABLES, Settings};

use super::Config;

impl Config {
    pub fn exile(&self) -> Settings {
        Settings {
            root: self.layers.iter().flatten().find_map(|layer| layer.path(layer.get("EXILEAPI_ROOT")?)),
            fault: self.check().err().filter(|_| self.get("EXILEAPI_ROOT").is_none()),
            user_folder: std::env::home_dir().map(|folder| folder.display().to_string()),
            git_variables: GIT_VARIABLES
                .iter()
                .filter_map(|name| Some(((*name).into(), self.variable(name)?.into())))
                .collect(),
        }
    }
}
