//! Engine.IO 4 and Socket.IO 5 text packets, on the default namespace.

use std::borrow::Cow;

#[derive(Debug, PartialEq)]
pub enum Packet {
    Open,
    Ping,
    Connected,
    /// The server closed or refused the connection.
    Closed,
    /// Its arguments are a JSON array from this byte on, the event's name first.
    Event(usize),
    Ack {
        id: u64,
        start: usize,
    },
    Other,
}

pub fn parse(frame: &str) -> Packet {
    let after_digits = || 2 + frame.bytes().skip(2).take_while(u8::is_ascii_digit).count();
    let has_arguments = || frame.as_bytes().get(after_digits()) == Some(&b'[');
    match frame.as_bytes() {
        [b'0', ..] => Packet::Open,
        [b'2', ..] => Packet::Ping,
        [b'4', b'0', ..] => Packet::Connected,
        [b'1', ..] | [b'4', b'1' | b'4', ..] => Packet::Closed,
        [b'4', b'2', ..] if has_arguments() => Packet::Event(after_digits()),
        [b'4', b'3', ..] if has_arguments() => {
            frame[2..after_digits()].parse().map_or(Packet::Other, |id| Packet::Ack { id, start: after_digits() })
        }
        _ => Packet::Other,
    }
}

/// Replaces escaped halves of surrogate pairs with U+FFFD. JavaScript writes one when a string
/// was cut inside an emoji, and no Rust string can hold it.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(json);
    let mut pair_end = 0;
    for at in memchr::memmem::find_iter(json.as_bytes(), "\\u") {
        let is_escape = || json[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDFFF), _) if at < pair_end || !is_escape() => {}
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => pair_end = at + 12,
            (Some(0xD800..=0xDFFF), _) => mended.to_mut().replace_range(at + 2..at + 6, "fffd"),
            _ => {}
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn packets_are_told_apart() {
        assert_eq!(parse(r#"42["session",null]"#), Packet::Event(2));
        assert_eq!(parse("4312[{}]"), Packet::Ack { id: 12, start: 4 });
        assert_eq!(["44{}", "41", "1"].map(parse), [Packet::Closed, Packet::Closed, Packet::Closed]);
        assert!(
            ["", "43[]", "451-[]", "42/other,[]", "4399999999999999999999[]"]
                .iter()
                .all(|it| parse(it) == Packet::Other)
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn arguments_start_at_a_bracket(frame in "4?[0-6]?[0-9]{0,3}[\\[é/]{0,2}") {
            if let Packet::Event(start) | Packet::Ack { start, .. } = parse(&frame) {
                prop_assert!(frame[start..].starts_with('['));
            }
        }

        #[test]
        fn mended_json_reads_as_javascript_would_show_it(
            units in prop::collection::vec(prop::sample::select(vec![0xD83D_u16, 0xDE00, 0x5C, 0x75, 0x64, 0x38, 0x30]), 0..12),
        ) {
            let written = |unit: &u16| match char::from_u32((*unit).into()) {
                Some(plain) => plain.escape_default().to_string(),
                None => format!("\\u{unit:x}"),
            };
            let json = format!("\"{}\"", units.iter().map(written).collect::<String>());
            prop_assert_eq!(serde_json::from_str::<String>(&mend_surrogates(&json)).unwrap(), String::from_utf16_lossy(&units));
        }
    }
}
