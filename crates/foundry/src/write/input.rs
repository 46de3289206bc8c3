//! What a caller may never put into a document.

use gamewarden_op::{Error, Result, text};

/// Refuses a dotted path that Foundry would read as an instruction, or JavaScript as more than a key.
pub fn plain_path(path: &str) -> Result<()> {
    let is_operator = |key: &str| key.starts_with("-=") || key.starts_with("==") || key.contains("$OPERATOR$");
    let is_reserved = |key: &str| key.starts_with("__") || matches!(key, "" | "constructor" | "prototype");
    if path.split('.').any(is_operator) {
        return Err(
            Error::invalid(format!("{} holds an update operator.", text::quote(path))).hint("Give a plain path.")
        );
    }
    if path.split('.').any(is_reserved) {
        return Err(
            Error::invalid(format!("{} is not a path.", text::quote(path))).hint("Write it like attributes.hp.value.")
        );
    }
    Ok(())
}

/// Some sheets put a field into the page as it is, so text must not be able to open a tag.
pub fn plain_text(path: &str, text: &str) -> Result<()> {
    let opens_tag = |(at, _): (usize, &str)| {
        text[at + 1..].starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next))
    };
    if text.match_indices('<').any(opens_tag) {
        return Err(Error::invalid(format!("The text for {} holds HTML.", text::quote(path))).hint("Give plain text."));
    }
    Ok(())
}

/// A name is plain text that says something.
pub fn name<'a>(what: &str, name: &'a str) -> Result<&'a str> {
    plain_text(what, name)?;
    Some(name.trim())
        .filter(|it| !it.is_empty())
        .ok_or_else(|| Error::invalid(format!("`{what}` is empty.")).hint("Give a name."))
}

/// Text that a sheet may show as HTML, or load as an address.
pub fn harmless_text(path: &str, text: &str) -> Result<()> {
    let runs = url::Url::parse(text)
        .is_ok_and(|url| matches!(url.scheme(), "javascript" | "vbscript") || url.as_str().starts_with("data:text"));
    match crate::markup::hazard(text).or(runs.then(|| "an address that runs code".into())) {
        Some(hazard) => {
            Err(Error::invalid(format!("The text for {} holds {}.", text::quote(path), text::clip(&hazard, 80)))
                .hint("Use plain formatting tags such as p, strong, ul and table. Write &lt; for <."))
        }
        None => Ok(()),
    }
}
