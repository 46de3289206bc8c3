//! What a registration must be before a person sees it.

use gamewarden_op::{
    Budget, Code, Error, Result,
    provider::{Offer, Registration},
    text,
};
use serde_json::{Value, json};

use super::{CAPABILITIES, Capability, Roster, schema};
use crate::Catalogue;

/// As JSON. A record holds two.
pub const LARGEST: usize = 256 << 10;
const MOST_TOOLS: usize = 64;
const LONGEST_DESCRIPTION: usize = 1_500;

fn is_name(name: &str, shortest: usize, marks: &[u8]) -> bool {
    (shortest..=64).contains(&name.len())
        && name.starts_with(|it: char| it.is_ascii_lowercase())
        && name.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || marks.contains(&it))
}

pub fn is_provider_name(name: &str) -> bool {
    is_name(name, 2, b"_-")
}

pub fn check_tool_name(name: &str) -> Result<()> {
    is_name(name, 3, b"_").then_some(()).ok_or_else(|| {
        Error::invalid(format!("{} cannot be a tool's name.", text::quote(name)))
            .hint("Use 3 to 64 of a-z, 0-9 and _, starting with a letter.")
    })
}

pub fn too_large() -> Error {
    Error::invalid(format!("The registration is over {} KiB.", LARGEST >> 10)).hint("Offer fewer or smaller tools.")
}

/// Returns it as it is stored and compared.
pub fn check(mut given: Registration, catalogue: &Catalogue) -> Result<Registration> {
    if given.tools.len().max(given.uses.len()) > MOST_TOOLS {
        return Err(Error::invalid(format!("A provider offers at most {MOST_TOOLS} tools, and uses at most as many.")));
    }
    check_length("description", &given.description, LONGEST_DESCRIPTION)?;
    check_length("version", &given.version, 40)?;
    if let Some(game) = given.game.as_ref().filter(|game| catalogue.toolsets().iter().all(|it| it.name != *game)) {
        return Err(Error::invalid(format!("There is no game {}.", text::quote(game)))
            .hint("Give a toolset's name, such as foundry, or leave `game` out."));
    }
    for tool in &mut given.tools {
        check_tool_name(&tool.name)?;
        check_tool(tool, catalogue)
            .map_err(|error| Error { message: format!("{}: {}", tool.name, error.message), ..error })?;
    }
    given.tools.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some([twice, _]) = given.tools.array_windows().find(|[a, b]| a.name == b.name) {
        return Err(Error::invalid(format!("{} is offered twice.", twice.name)));
    }
    given.uses.iter().try_for_each(|name| check_tool_name(name))?;
    given.uses.retain(|name| given.tools.iter().all(|own| own.name != *name));
    given.uses.sort();
    given.uses.dedup();
    if !Budget::new(LARGEST).spend(&given) {
        return Err(too_large());
    }
    match unseen(&json!(given)) {
        Some(mark) => Err(Error::invalid(format!(
            "The registration holds U+{:04X}, which its reviewer would not see.",
            u32::from(mark)
        ))
        .hint("Remove control, direction and tag characters.")),
        None => Ok(given),
    }
}

fn check_tool(tool: &mut Offer, catalogue: &Catalogue) -> Result<()> {
    if catalogue.effect(&tool.name).is_some() {
        return Err(
            Error::new(Code::Conflict, "A built-in tool has that name.").hint("Start it with your provider's name.")
        );
    }
    if tool.description.trim().is_empty() || tool.capabilities.is_empty() {
        return Err(Error::invalid("It needs a description and at least one capability.")
            .hint(r#"A tool that only reads declares ["read_game"]."#));
    }
    check_length("description", &tool.description, LONGEST_DESCRIPTION)?;
    tool.capabilities.iter().try_for_each(|id| Capability::find(id).map(drop))?;
    let declared = CAPABILITIES.iter().filter(|it| tool.capabilities.iter().any(|id| id == it.id));
    tool.capabilities = declared.map(|it| it.id.into()).collect();
    tool.input_schema = schema::normalise(&tool.input_schema)?;
    Ok(())
}

fn check_length(field: &str, text: &str, most: usize) -> Result<()> {
    let too_long = || Error::invalid(format!("`{field}` is over {most} characters."));
    (text.chars().count() <= most).then_some(()).ok_or_else(too_long)
}

/// A character that a model reads and a person does not.
fn unseen(value: &Value) -> Option<char> {
    let in_text = |text: &str| {
        text.chars()
            .find(|it| text::is_layout(*it) && !"\n\r\t".contains(*it) || ('\u{e0000}'..='\u{e01ef}').contains(it))
    };
    match value {
        Value::String(text) => in_text(text),
        Value::Array(items) => items.iter().find_map(unseen),
        Value::Object(fields) => fields.iter().find_map(|(key, inner)| in_text(key).or_else(|| unseen(inner))),
        _ => None,
    }
}

/// Only a provider that a person has enabled holds its tools' names, so a stranger cannot keep another out.
pub fn check_names_are_free(provider: &str, registration: &Registration, roster: &Roster) -> Result<()> {
    let others = roster.all().filter(|it| it.record.name != provider && it.record.is_switched_on());
    let is_wanted = |name: &str| registration.tools.iter().any(|own| own.name == name);
    match others.flat_map(|it| &it.tools).find(|it| is_wanted(it.name())) {
        Some(held) => {
            Err(Error::new(Code::Conflict, format!("The provider {} has a tool named {}.", held.provider, held.name()))
                .hint("Rename the tool, or have a person disable that provider."))
        }
        None => Ok(()),
    }
}
