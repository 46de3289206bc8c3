use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
};

use gamewarden_op::{Budget, Code, Error, Result, Spec, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Bench,
    archive::{Archive, Condition, Kind},
    bench::Look,
    disk,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A file name from list_core_snapshots.
    snapshot_name: String,
    /// Exactly as it is listed.
    path: String,
    /// Where to start, in bytes.
    #[serde(default)]
    offset: u64,
    /// The most to return. An answer has a lower limit of its own.
    #[serde(default = "super::default::<100000>")]
    #[schemars(range(min = 1, max = 500000))]
    max_bytes: usize,
    /// Without it, text comes as text, and 256 bytes of anything else as hex.
    encoding: Option<Encoding>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    condition: Condition,
    size: u64,
    offset: u64,
    bytes_returned: usize,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u64>,
    likely_text: bool,
    content_encoding: &'static str,
    content: String,
}

pub struct ReadCoreSnapshotMember;

impl Look for ReadCoreSnapshotMember {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "read_core_snapshot_member",
        title: "Read from a core snapshot",
        description: "A range of one member, as text or hex. It may be game memory, which can hold account data.",
        command: "core read",
        positional: Some("snapshot_name"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        let archive = Archive::open(bench, &input.snapshot_name)?;
        let member = archive.index.named(&input.path).ok_or_else(|| {
            Error::new(Code::NotFound, format!("The archive has no member {}.", text::quote(&input.path)))
                .hint("find_core_snapshot_paths gives exact paths.")
        })?;
        if member.kind != Kind::File {
            return Err(Error::invalid(format!(
                "That member has no bytes to read: its type is {}.",
                serde_json::json!(member.kind)
            ))
            .hint("Choose one of the type file."));
        }
        let left = member
            .size
            .checked_sub(input.offset)
            .ok_or_else(|| Error::invalid(format!("`offset` is past the member's {} bytes.", member.size)))?;
        let mut bytes = Vec::new();
        File::open(&archive.stamp.path)
            .and_then(|mut file| {
                file.seek(SeekFrom::Start(member.offset.saturating_add(input.offset)))?;
                file.take(left.min(input.max_bytes.min(MOST_BYTES) as u64)).read_to_end(&mut bytes)
            })
            .map_err(|error| disk::unreadable(archive.stamp.path.as_ref(), error))?;
        if bytes.is_empty() && left > 0 {
            return Err(Error::failed("The archive is cut off before those bytes.")
                .hint("If it is still being written, ask again later."));
        }
        let (valid, likely_text) = as_text(&bytes, left > bytes.len() as u64);
        let (bytes_returned, content_encoding, content) = match input.encoding {
            Some(Encoding::Text) if valid.is_empty() && !bytes.is_empty() => {
                return Err(Error::invalid("No whole UTF-8 character starts at that offset.").hint("Ask for hex."));
            }
            Some(Encoding::Text) => text_within_answer(valid),
            None if likely_text => text_within_answer(valid),
            chosen => {
                let shown = &bytes[..bytes.len().min(if chosen.is_some() { MOST_BYTES / 2 } else { 256 })];
                (shown.len(), "hex", data_encoding::HEXLOWER.encode(shown))
            }
        };
        let next_offset = ((bytes_returned as u64) < left).then_some(input.offset + bytes_returned as u64);
        Ok(Output {
            condition: archive.condition(),
            size: member.size,
            offset: input.offset,
            bytes_returned,
            truncated: next_offset.is_some(),
            next_offset,
            likely_text,
            content_encoding,
            content,
        })
    }
}

const MOST_BYTES: usize = 8192;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Encoding {
    Text,
    Hex,
}

/// The start that is UTF-8, and whether all of it reads as text. A range may end inside a character.
fn as_text(bytes: &[u8], goes_on: bool) -> (&str, bool) {
    let valid = bytes.utf8_chunks().next().map_or("", |it| it.valid());
    let is_whole = valid.len() == bytes.len() || (goes_on && !valid.is_empty() && bytes.len() - valid.len() < 4);
    (valid, is_whole && valid.chars().filter(|it| it.is_control() && !it.is_whitespace()).count() * 10 <= valid.len())
}

fn text_within_answer(mut text: &str) -> (usize, &'static str, String) {
    // The text form escapes it again, and indents each line.
    while !Budget::new((Budget::TOOL - 300).saturating_sub(text.matches('\n').count() * 2)).spend(&text) {
        text = &text[..text.floor_char_boundary(text.len() * 7 / 8)];
    }
    (text.len(), "utf-8", text.into())
}
