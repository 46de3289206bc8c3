//! What a provider's tool can declare. The list is ours, so no provider words or rates its own risk.

use gamewarden_op::{Error, Result, Risk, text};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Debug, Serialize)]
pub struct Capability {
    pub id: &'static str,
    pub risk: Level,
    pub title: &'static str,
}

const fn capability(id: &'static str, risk: Level, title: &'static str) -> Capability {
    Capability { id, risk, title }
}

pub const READ: &str = "read_game";

pub static CAPABILITIES: [Capability; 16] = [
    capability(READ, Level::Low, "Read the game"),
    capability("game_ui", Level::Medium, "Show things, and use the game's windows"),
    capability("move_character", Level::Medium, "Move or teleport a character"),
    capability("move_items", Level::Medium, "Move items"),
    capability("network", Level::Medium, "Use the network"),
    capability("combat", Level::High, "Fight"),
    capability("spend_gil", Level::High, "Spend money"),
    capability("spend_currency", Level::High, "Spend other currencies"),
    capability("trade_items", Level::High, "Trade or sell items"),
    capability("chat_send", Level::High, "Send chat that others see"),
    capability("login", Level::High, "Log out, or switch characters"),
    capability("edit_settings", Level::High, "Change settings"),
    capability("edit_world", Level::High, "Change a game's world or state"),
    capability("write_files", Level::High, "Write files"),
    capability("discard_items", Level::Critical, "Destroy items"),
    capability("run_programs", Level::Critical, "Run other programs"),
];

impl Capability {
    pub fn find(id: &str) -> Result<&'static Self> {
        CAPABILITIES.iter().find(|it| it.id == id).ok_or_else(|| {
            Error::invalid(format!("There is no capability {}.", text::quote(id)))
                .hint(format!("Choose from {}.", Vec::from_iter(CAPABILITIES.iter().map(|it| it.id)).join(", ")))
        })
    }

    /// Its name in the policy.
    pub fn rule_name(&self, provider: &str) -> String {
        format!("{}.{provider}.{}", super::TOOLSET, self.id)
    }

    pub fn policy_risk(&self) -> Risk {
        match self.risk {
            Level::Low => Risk::Harmless,
            Level::Medium | Level::High => Risk::Ordinary,
            Level::Critical => Risk::Critical,
        }
    }
}
