//! HTML as a flat run of tags and text. With no tree, no nesting can overflow the stack.

use std::ops::Range;

use compact_str::CompactString;
use html5gum::{
    Span, Tokenizer,
    emitters::callback::{CallbackEmitter, CallbackEvent},
};

#[derive(Default)]
pub struct Tag {
    pub name: CompactString,
    attributes: Vec<(CompactString, CompactString)>,
    /// Where its `<` is, and just past its `>`.
    pub start: usize,
    pub end: usize,
}

impl Tag {
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|(key, _)| key == name)
    }

    /// Whether it never has an end tag.
    pub fn is_void(&self) -> bool {
        matches!(
            self.name.as_str(),
            "br" | "hr" | "img" | "input" | "wbr" | "source" | "track" | "embed" | "col" | "area"
        )
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.attribute("class").split_ascii_whitespace().any(|name| name.eq_ignore_ascii_case(class))
    }
}

pub enum Token<'a> {
    Open(&'a Tag),
    Close(&'a str, Range<usize>),
    /// With character references decoded.
    Text(&'a str),
}

pub fn walk(html: &str, mut visit: impl FnMut(Token<'_>)) {
    let mut tag = Tag::default();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                tag.name = CompactString::from_utf8_lossy(name);
                tag.start = span.start;
                tag.attributes.clear();
            }
            CallbackEvent::AttributeName { name } => {
                tag.attributes.push((CompactString::from_utf8_lossy(name), CompactString::default()));
            }
            CallbackEvent::AttributeValue { value } => {
                if let Some((_, last)) = tag.attributes.last_mut() {
                    *last = CompactString::from_utf8_lossy(value);
                }
            }
            CallbackEvent::CloseStartTag { .. } => {
                tag.end = span.end;
                visit(Token::Open(&tag));
            }
            CallbackEvent::EndTag { name } => visit(Token::Close(&String::from_utf8_lossy(name), span.start..span.end)),
            CallbackEvent::String { value } => match str::from_utf8(value) {
                Ok(text) => visit(Token::Text(text)),
                Err(_) => visit(Token::Text(&String::from_utf8_lossy(value))),
            },
            _ => {}
        }
        None::<std::convert::Infallible>
    });
    emitter.naively_switch_states(true);
    let Ok(()) = Tokenizer::new_with_emitter(html, emitter).finish();
}
