//! A formula without its spaces and letter case, and with its data filled in.

use gamewarden_op::{Result, text};

use super::{Data, refusal};

pub struct Letters {
    pub text: String,
    /// Where each byte of `text` was typed, and then where the formula ends.
    pub positions: Vec<usize>,
    after_gap: bool,
}

pub fn read(formula: &str, data: Data<'_>) -> Result<Letters> {
    let mut letters = Letters { text: String::new(), positions: Vec::new(), after_gap: false };
    let (mut rest, mut position) = (formula, 1);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '[' => {
                let end =
                    rest.find(']').ok_or_else(|| refusal(position, "a label is not closed").hint("End it with ]."))?;
                rest[..=end].chars().for_each(|letter| letters.keep(letter, position));
                end + 1
            }
            '@' => {
                let (value, length) = look_up(&rest[1..], data, position)?;
                format!(" {value} ").chars().try_for_each(|letter| letters.add(letter, position))?;
                length + 1
            }
            letter => letters.add(letter, position).map(|()| letter.len_utf8())?,
        };
        position += rest[..length].chars().count();
        rest = &rest[length..];
    }
    letters.positions.push(position);
    Ok(letters)
}

impl Letters {
    fn add(&mut self, letter: char, position: usize) -> Result<()> {
        let is_numeral = |letter: char| letter.is_ascii_digit() || letter == '.';
        if std::mem::replace(&mut self.after_gap, letter.is_whitespace())
            && is_numeral(letter)
            && self.text.ends_with(is_numeral)
        {
            return Err(refusal(position, "a number follows a number").hint("Put an operator between them."));
        }
        if !self.after_gap {
            self.keep(if letter == '−' { '-' } else { letter.to_ascii_lowercase() }, position);
        }
        Ok(())
    }

    fn keep(&mut self, letter: char, position: usize) {
        self.text.push(letter);
        self.positions.resize(self.text.len(), position);
    }
}

/// Names hold hyphens, but so does `@prof-1`: the longest path that has a value wins.
fn look_up(rest: &str, data: Data<'_>, position: usize) -> Result<(String, usize)> {
    const MOST_HYPHENS: usize = 6;
    let path = rest.split(|it: char| !it.is_ascii_alphanumeric() && !".-_".contains(it)).next().unwrap_or_default();
    let ends: Vec<_> = path.match_indices('-').map(|(at, _)| at).chain([path.len()]).take(MOST_HYPHENS).collect();
    let value = |end: usize| Some((data(&path[..end]).or_else(|| data(&path[..end].to_lowercase()))?, end));
    ends.into_iter().rev().find_map(value).ok_or_else(|| {
        refusal(position, format_args!("{} has no value", text::quote(&format!("@{path}"))))
            .hint("It must be a number of the actor in actorId, such as @abilities.str.mod or @prof.")
    })
}
