//! `config.toml`. No message quotes a value or a line, since either may be the password.

use std::collections::BTreeMap;

use gamewarden_op::{Result, text};
use toml::{Table, Value};

use super::invalid;

/// Each key, and the variable that means the same.
const KEYS: [(&str, &str); 13] = [
    ("log_level", "LOG_LEVEL"),
    ("foundry.url", "FOUNDRY_URL"),
    ("foundry.world", "FOUNDRY_WORLD"),
    ("foundry.username", "FOUNDRY_USERNAME"),
    ("foundry.user_id", "FOUNDRY_USER_ID"),
    ("foundry.password", "FOUNDRY_PASSWORD"),
    ("foundry.socket_path", "FOUNDRY_SOCKET_PATH"),
    ("foundry.timeout", "FOUNDRY_TIMEOUT"),
    ("foundry.retry_delay", "FOUNDRY_RETRY_DELAY"),
    ("foundry.ca_file", "FOUNDRY_CA_FILE"),
    ("foundry.api_key", "FOUNDRY_API_KEY"),
    ("foundry.log_dir", "FOUNDRY_LOG_DIR"),
    ("exile.root", "EXILEAPI_ROOT"),
];

pub fn parse(source: &str) -> Result<BTreeMap<String, String>> {
    let table: Table = source.parse().map_err(|error: toml::de::Error| {
        let line =
            source.bytes().take(error.span().map_or(0, |span| span.start)).filter(|byte| *byte == b'\n').count() + 1;
        invalid(format!("line {line} is not valid TOML: {}.", error.message().trim_end_matches('.')))
            .hint("Put text in straight quotes; single ones keep backslashes as they are.")
    })?;
    let mut values = BTreeMap::new();
    collect("", table, &mut values)?;
    Ok(values)
}

fn collect(section: &str, table: Table, values: &mut BTreeMap<String, String>) -> Result<()> {
    for (key, value) in table {
        let path = format!("{section}{}", key.to_lowercase());
        let variable = KEYS.iter().find(|(known, _)| *known == path).map(|(_, variable)| *variable);
        let (variable, value) = match (variable, value) {
            (None, Value::Table(inner)) if matches!(path.as_str(), "foundry" | "exile") => {
                collect(&format!("{path}."), inner, values)?;
                continue;
            }
            (Some(variable), Value::String(text)) => (variable, text),
            (Some(variable), Value::Integer(number)) => (variable, number.to_string()),
            (Some(_), _) => return Err(invalid(format!("{path} must be text.")).hint("Put its value in quotes.")),
            (None, _) => {
                let known = KEYS.map(|(known, _)| known);
                let hint = match text::nearest(&path, known) {
                    Some(nearest) => format!("Did you mean {nearest}?"),
                    None => format!("The settings are {}.", known.join(", ")),
                };
                return Err(invalid(format!("{} is not a setting.", text::quote(&path))).hint(hint));
            }
        };
        if values.insert(variable.into(), value).is_some() {
            return Err(invalid(format!("{path} is set twice.")).hint("Remove one."));
        }
    }
    Ok(())
}
