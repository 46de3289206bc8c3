//! The inline codes that a browser expands: `@Name[body]{label}`, `&Name[body]{label}` and `[[/name body]]{label}`.

use crate::world::Kind;

/// No real enricher is longer, and the bound keeps a page of unclosed brackets linear.
const LONGEST: usize = 600;

/// dnd5e's abilities and skills, as a command names them and as a reader does.
const SHORT_NAMES: &str = "str Strength,dex Dexterity,con Constitution,int Intelligence,wis Wisdom,cha Charisma,acr Acrobatics,\
    ani Animal Handling,arc Arcana,ath Athletics,dec Deception,his History,ins Insight,itm Intimidation,inv Investigation,med Medicine,\
    nat Nature,prc Perception,prf Performance,per Persuasion,rel Religion,slt Sleight of Hand,ste Stealth,sur Survival";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sigil {
    At,
    Ampersand,
    Brackets,
}

#[derive(Debug)]
pub struct Enricher<'a> {
    pub sigil: Sigil,
    /// `UUID`, `Reference`, `damage`; empty for a bare inline roll.
    pub name: &'a str,
    pub body: &'a str,
    pub label: Option<&'a str>,
}

impl<'a> Enricher<'a> {
    /// The text before the first enricher, that enricher, and the text after it.
    pub(super) fn split(text: &'a str) -> Option<(&'a str, Self, &'a str)> {
        memchr::memchr3_iter(b'@', b'&', b'[', text.as_bytes())
            .find_map(|at| Self::read(&text[at..]).map(|(enricher, rest)| (&text[..at], enricher, rest)))
    }

    fn read(text: &'a str) -> Option<(Self, &'a str)> {
        let word_end = |text: &str| text.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (sigil, name, body, rest) = if text.starts_with("[[") {
            let (inner, rest) = enclosed(text, b'[', b']')?;
            let inner = inner.strip_prefix('[')?.strip_suffix(']')?;
            let command = inner.strip_prefix('/').or(inner.starts_with("lookup ").then_some(inner));
            let (name, body) = command.map_or(("", inner), |command| command.split_at(word_end(command)));
            (Sigil::Brackets, name, body, rest)
        } else {
            let sigil =
                if text.starts_with('@') { Sigil::At } else { text.starts_with('&').then_some(Sigil::Ampersand)? };
            let (name, rest) = text[1..].split_at(word_end(&text[1..]));
            let (body, rest) = enclosed(rest, b'[', b']').filter(|_| !name.is_empty())?;
            (sigil, name, body, rest)
        };
        let (label, rest) = enclosed(rest, b'{', b'}').map_or((None, rest), |(label, rest)| (Some(label), rest));
        Some((Self { sigil, name, body: body.trim(), label: label.filter(|label| !label.is_empty()) }, rest))
    }

    pub fn is_embed(&self) -> bool {
        self.sigil == Sigil::At && self.name.eq_ignore_ascii_case("Embed")
    }

    /// The UUID that a link or embed points to. Old links name the type in place of `UUID`.
    pub fn target(&self) -> Option<String> {
        match self.name {
            _ if self.sigil != Sigil::At => None,
            _ if self.is_embed() => self.option("uuid").or_else(|| self.words().next()).map(Into::into),
            "UUID" => Some(self.body.into()),
            name if name == "Compendium" || Kind::of_type(name).is_some() => Some(format!("{name}.{}", self.body)),
            _ => None,
        }
    }

    /// The name of a link's target, when the link was written with that in place of an id.
    pub fn written_name(&self) -> Option<&'a str> {
        let last = self.body.split('#').next()?.rsplit('.').next().filter(|_| !self.is_embed())?;
        let is_id = last.len() == 16 && last.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (!is_id && !last.is_empty()).then_some(last)
    }

    /// The body's words, without a roll's `# comment`. pf2e parts them with bars.
    fn parts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let body = if self.sigil == Sigil::Brackets { self.body.split('#').next() } else { Some(self.body) };
        body.unwrap_or_default().split([' ', '|']).filter(|part| !part.is_empty())
    }

    fn as_option(part: &str) -> Option<(&str, &str)> {
        let (key, value) = part.split_once(['=', ':'])?;
        key.bytes().all(|byte| byte.is_ascii_alphabetic()).then_some((key, value.trim_matches('"')))
    }

    pub fn option(&self, key: &str) -> Option<&'a str> {
        self.parts().filter_map(Self::as_option).find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.parts().any(|part| part == flag)
            || self.option("format") == Some(flag)
            || self.option(flag) == Some("true")
    }

    /// What the body says, leaving out how to display it.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.parts().filter_map(|part| match Self::as_option(part) {
            Some(("formula" | "type" | "ability" | "skill" | "tool" | "condition" | "rule" | "distance", value)) => {
                Some(value)
            }
            Some(_) => None,
            None => (!matches!(part, "average" | "extended" | "long" | "short" | "inline")).then_some(part),
        })
    }

    /// What to show when nothing more is known about it.
    pub fn wording(&self) -> String {
        if let Some(label) = self.label {
            return label.into();
        }
        if self.target().is_some() || matches!(self.name, "lookup" | "Localize") || self.body.starts_with('.') {
            return String::new();
        }
        let is_test = self.sigil == Sigil::Brackets && matches!(self.name, "check" | "save" | "skill" | "tool");
        let is_difficulty = |word: &&str| is_test && word.parse::<u8>().is_ok();
        let difficulty = self.option("dc").or_else(|| self.words().find(is_difficulty)).map(|dc| ["DC", dc]);
        let spelt_out = |word| {
            SHORT_NAMES
                .split(',')
                .filter(|_| is_test)
                .find_map(|pair| pair.strip_prefix(word)?.strip_prefix(' '))
                .unwrap_or(word)
        };
        difficulty
            .into_iter()
            .flatten()
            .chain(self.words().filter(|word| !is_difficulty(word)).map(spelt_out))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// What stands between the bracket that `text` starts with and its partner, and the text after that.
fn enclosed(text: &str, open: u8, close: u8) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    if bytes.first() != Some(&open) {
        return None;
    }
    let mut depth = 0;
    for at in memchr::memchr2_iter(open, close, &bytes[..bytes.len().min(LONGEST)]) {
        depth += if bytes[at] == open { 1 } else { -1 };
        match depth {
            0 => return Some((&text[1..at], &text[at + 1..])),
            9.. => return None,
            _ => {}
        }
    }
    None
}
