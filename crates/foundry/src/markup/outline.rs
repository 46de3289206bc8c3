//! The headings of a text, at which it can be cut into sections.

use std::ops::Range;

use super::{
    Hide,
    secrets::is_hidden,
    tokens::{self, Token},
};

pub struct Heading {
    pub rank: u8,
    /// From its opening tag to the end of its closing one.
    pub span: Range<usize>,
}

/// Not those in a secret block, since a section that began there would not show that it is secret.
pub fn headings(html: &str) -> Vec<Heading> {
    let (mut found, mut open, mut secret) = (Vec::new(), None, None);
    let rank = |name: &str| name.strip_prefix('h')?.parse::<u8>().ok();
    tokens::walk(html, |token| match (token, &mut secret) {
        (Token::Open(tag), None) if is_hidden(tag, Hide::Secrets) && !tag.is_void() => {
            secret = Some((tag.name.clone(), 1))
        }
        (Token::Open(tag), Some((name, depth))) if tag.name == *name => *depth += 1,
        (Token::Close(closed, _), Some((name, depth))) if closed == *name => {
            *depth -= 1;
            secret.take_if(|(_, depth)| *depth == 0);
        }
        (Token::Open(tag), None) if rank(&tag.name).is_some() => open = Some(tag.start),
        (Token::Close(closed, span), None) if let Some(rank) = rank(closed) => {
            found.extend(open.take().map(|start| Heading { rank, span: start..span.end }));
        }
        _ => {}
    });
    found
}
