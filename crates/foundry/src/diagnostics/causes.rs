//! Sorts errors by what went wrong, and in whose code.

use gamewarden_op::text;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Entry, entry::shown_time};

/// Each category with words that mark it, and what to try. The first that matches wins.
const CATEGORIES: [(&str, &[&str], &str); 8] = [
    (
        "permission",
        &["lacks permission", "not authorized", "do not have permission"],
        "Check that user's role and their ownership of the document.",
    ),
    (
        "validation",
        &["validation", "is not a valid"],
        "A document holds data that its system rejects. Repair or delete it.",
    ),
    (
        "database",
        &["leveldb", "level_", "database", "corrupt"],
        "Stop other programs that use the data folder, such as a sync client or a second Foundry.",
    ),
    (
        "file",
        &["enoent", "eacces", "eperm", "enospc", "emfile", "no such file"],
        "Check that the path exists, its permissions, and the disk's free space.",
    ),
    (
        "network",
        &["econn", "etimedout", "enotfound", "eaddrinuse", "fetch failed", "socket", "upnp"],
        "Check the server's network, port and proxy.",
    ),
    (
        "missing",
        &["does not exist", "not found"],
        "Something refers to a deleted document. Reload the browsers, and look for a module that keeps its id.",
    ),
    ("package", &["manifest", "compatib", "dependenc", "deprecated"], "Update the package, or turn it off."),
    (
        "script",
        &["typeerror", "referenceerror", "cannot read propert", "is not a function", "is not defined"],
        "A bug in code. Update the module, or turn it off to confirm.",
    ),
];

#[derive(Serialize, JsonSchema)]
pub struct Group {
    pub count: usize,
    pub category: &'static str,
    /// A module's or system's id, or `core`.
    pub module: String,
    last: String,
    suggestion: &'static str,
    /// The latest of them.
    text: String,
}

/// The most frequent first.
pub fn group<'a>(errors: impl Iterator<Item = &'a Entry>) -> Vec<Group> {
    let mut groups = indexmap::IndexMap::<_, (usize, &Entry)>::new();
    for entry in errors {
        let (count, latest) = groups.entry((module_of(entry), cause_of(&entry.message))).or_insert((0, entry));
        (*count, *latest) = (*count + 1, entry);
    }
    let describe = |((module, _), (count, entry)): ((&str, _), (usize, &Entry))| {
        let words = format!("{} {}", entry.message, entry.stack.lines().next().unwrap_or_default()).to_lowercase();
        let known = CATEGORIES.iter().find(|(_, marks, _)| marks.iter().any(|mark| words.contains(mark)));
        let (category, suggestion) =
            known.map_or(("other", "search_logs shows what came before it."), |it| (it.0, it.2));
        let text = text::one_line(&text::clip(&entry.message, 240));
        Group { count, category, module: module.into(), last: shown_time(entry.time), suggestion, text }
    };
    let mut groups: Vec<_> = groups.into_iter().map(describe).collect();
    groups.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| b.last.cmp(&a.last)));
    groups
}

/// Its first line, without the ids and numbers that differ from one time to the next.
fn cause_of(message: &str) -> String {
    let words = message.lines().next().unwrap_or_default().split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| word.len() != 16 && !word.contains(|letter: char| letter.is_ascii_digit())).collect()
}

/// The package whose folder comes first, in the stack or else in the message.
fn module_of(entry: &Entry) -> &str {
    let is_slash = |letter| matches!(letter, '/' | '\\');
    for words in [&entry.stack, &entry.message] {
        let parts: Vec<_> = words.split(is_slash).collect();
        let is_folder = |part: &str| matches!(part.rsplit([' ', '(', '"', '\'']).next(), Some("modules" | "systems"));
        if let Some([_, id]) = parts.windows(2).find(|pair| is_folder(pair[0])) {
            return id.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter)).next().unwrap_or(id);
        }
    }
    "core"
}
