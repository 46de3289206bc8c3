//! Finds where JSON values begin and end, without reading them.
//!
//! A world's first answer waits for one pass over all of it, and serde_json's takes several times as long
//! as this one, which looks at 64 bytes at a time. It checks structure only: a value is parsed, and so
//! checked in full, when it is used.

use wide::u8x16;

/// The byte at which the text stops being JSON.
#[derive(Debug, PartialEq)]
pub struct Malformed(pub usize);

type Scanned<T> = Result<T, Malformed>;

pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    fn peek(&mut self) -> Option<u8> {
        let rest = self.text.as_bytes().get(self.at..)?;
        self.at += rest.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, byte: u8) -> Scanned<()> {
        if self.eat(byte) { Ok(()) } else { Err(Malformed(self.at)) }
    }

    /// Calls `item` at each item of a list, which it must consume. `null` is an empty list.
    pub fn list(&mut self, item: impl FnMut(&mut Self) -> Scanned<()>) -> Scanned<()> {
        if self.peek() == Some(b'n') {
            return self.value().map(drop);
        }
        self.sequence(b'[', b']', item)
    }

    /// Calls `member` with each key of an object, as it is written, at a value that it must consume.
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, &'a str) -> Scanned<()>) -> Scanned<()> {
        self.sequence(b'{', b'}', |scanner| {
            let key = scanner.value()?.strip_prefix('"').and_then(|key| key.strip_suffix('"'));
            scanner.expect(b':')?;
            let key = key.ok_or(Malformed(scanner.at))?;
            member(scanner, key)
        })
    }

    fn sequence(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Scanned<()>) -> Scanned<()> {
        self.expect(open)?;
        let mut is_first = true;
        while !self.eat(close) {
            if !std::mem::take(&mut is_first) {
                self.expect(b',')?;
            }
            item(self)?;
        }
        Ok(())
    }

    /// The text of the next value.
    pub fn value(&mut self) -> Scanned<&'a str> {
        self.peek();
        let start = self.at;
        let rest = self.text.as_bytes().get(start..).unwrap_or_default();
        let length = match rest.first() {
            Some(b'{' | b'[') => container_length(rest),
            Some(b'"') => string_length(rest),
            _ => Some(rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count()),
        };
        self.at += length.filter(|length| *length > 0).ok_or(Malformed(start))?;
        Ok(&self.text[start..self.at])
    }
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        match bytes[at] {
            b'"' => return Some(at + 1),
            _ => at += 2,
        }
    }
}

/// In each mask here, bit n stands for byte n of a block.
fn container_length(bytes: &[u8]) -> Option<usize> {
    let (blocks, tail) = bytes.as_chunks::<64>();
    let mut padded = [b' '; 64];
    let (mut depth, mut starts_escaped, mut starts_in_string) = (0_u32, false, false);
    for number in 0..=blocks.len() {
        let block = blocks.get(number).unwrap_or_else(|| {
            padded[..tail.len()].copy_from_slice(tail);
            &padded
        });
        let [quotes, mut backslashes, opens, closes] = masks(block);

        let mut escaped = u64::from(std::mem::take(&mut starts_escaped));
        backslashes &= !escaped;
        while backslashes != 0 {
            let first = backslashes.isolate_lowest_one();
            starts_escaped = first == 1 << 63;
            escaped |= first << 1;
            backslashes &= !(first | first << 1);
        }
        // A running parity of the quotes marks what lies between each pair.
        let parity = [1, 2, 4, 8, 16, 32].into_iter().fold(quotes & !escaped, |bits, shift| bits ^ bits << shift);
        let outside = if starts_in_string { parity } else { !parity };
        starts_in_string = outside >> 63 == 0;

        let mut brackets = (opens | closes) & outside;
        while brackets != 0 {
            let at = brackets.trailing_zeros();
            depth = depth + 2 * (opens >> at & 1) as u32 - 1;
            if depth == 0 {
                return Some(number * 64 + at as usize + 1);
            }
            brackets &= brackets - 1;
        }
    }
    None
}

/// Where a block has quotes, backslashes, opening brackets and closing brackets.
fn masks(block: &[u8; 64]) -> [u64; 4] {
    let mut masks = [0; 4];
    for (number, lane) in block.as_chunks::<16>().0.iter().enumerate() {
        let plain = u8x16::from_array(*lane);
        // Square and curly brackets differ in this one bit.
        let curled = plain | u8x16::splat(0x20);
        for (mask, (lane, byte)) in
            masks.iter_mut().zip([(plain, b'"'), (plain, b'\\'), (curled, b'{'), (curled, b'}')])
        {
            *mask |= u64::from(lane.simd_eq(u8x16::splat(byte)).to_bitmask()) << (16 * number);
        }
    }
    masks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    fn any_json() -> impl Strategy<Value = Value> {
        let text = "[{}\\[\\]\"\\\\\\\\,:;=é竜 a\n]{0,70}";
        prop_oneof![Just(Value::Null), any::<f32>().prop_map(Value::from), text.prop_map(Value::from)].prop_recursive(
            4,
            40,
            5,
            move |inner| {
                let object = prop::collection::vec((text, inner.clone()), 0..5).prop_map(Value::from_iter);
                prop_oneof![prop::collection::vec(inner, 0..5).prop_map(Value::from), object]
            },
        )
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn values_end_where_serde_says(values in prop::collection::vec(any_json(), 0..5), pretty: bool) {
            let written: Vec<_> = values.iter().map(|it| if pretty { format!("{it:#}") } else { it.to_string() }).collect();
            let (text, mut found) = (format!("[ {} ]]", written.join(" ,\n")), Vec::new());
            Scanner::new(&text, 0).list(|scanner| scanner.value().map(|value| found.push(value))).unwrap();
            prop_assert_eq!(found, written.iter().map(String::as_str).collect::<Vec<_>>());
        }

        #[test]
        fn a_cut_list_is_malformed(value in any_json(), cut: prop::sample::Index) {
            let text = format!("[{value}]");
            let text = &text[..text.floor_char_boundary(cut.index(text.len()))];
            prop_assert!(Scanner::new(text, 0).value().is_err());
            prop_assert!(Scanner::new(text, 0).list(|scanner| scanner.value().map(drop)).is_err());
        }

        #[test]
        fn any_text_gives_a_part_of_itself_or_an_error(text in "[{}\\[\\]\"\\\\,:é1 ]{0,150}") {
            let mut parts = Vec::new();
            _ = Scanner::new(&text, 0).object(|scanner, _| scanner.value().map(|value| parts.push(value)));
            parts.extend(Scanner::new(&text, 0).value());
            prop_assert!(parts.iter().all(|part| !part.is_empty() && text.contains(part)));
        }
    }
}
