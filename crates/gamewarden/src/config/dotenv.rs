//! `.env` files as Node programs read them: `$` and `\` are plain characters, and values may hold spaces.
//! Rust's dotenv libraries expand `$` as a shell does, which would change a password.

use std::collections::BTreeMap;

/// A line that sets nothing is skipped: the file may be another program's. The error names a setting of ours whose quote is not closed.
pub fn parse(text: &str) -> Result<BTreeMap<String, String>, String> {
    text.split(['\n', '\r']).filter_map(assignment).collect()
}

fn assignment(line: &str) -> Option<Result<(String, String), String>> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let (name, value) = line.split_once(['=', ':'])?;
    let name = match name.split_whitespace().collect::<Vec<_>>()[..] {
        [name] | ["export" | "set", name] if !name.starts_with('#') => name.to_uppercase(),
        _ => return None,
    };
    let quoted = QUOTES.into_iter().find_map(|quote| {
        let inner = value.trim_start().strip_prefix(quote)?;
        let closes =
            |(at, _): &(usize, &str)| inner[at + 1..].trim_start().chars().next().is_none_or(|next| next == '#');
        Some(&inner[..inner.match_indices(quote).find(closes)?.0])
    });
    let comment = value.match_indices('#').find(|(at, _)| value[..*at].ends_with(char::is_whitespace));
    let bare = value[..comment.map_or(value.len(), |(at, _)| at)].trim();
    let is_open = |quote: &char| quoted.is_none() && bare.starts_with(*quote) && bare.matches(*quote).count() == 1;
    let is_ours = name.starts_with("FOUNDRY_") || name.starts_with("EXILEAPI_");
    Some(if is_ours && QUOTES.iter().any(is_open) { Err(name) } else { Ok((name, quoted.unwrap_or(bare).into())) })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn lines_read_as_they_are_typed() {
        let text =
            "# A=no\r\n export a = Game Master # who\r\nB=pa$$w#rd\\n\nC=\" x # y \" # z\nD: http://h:1\nnonsense\nE=";
        let expected = [("A", "Game Master"), ("B", "pa$$w#rd\\n"), ("C", " x # y "), ("D", "http://h:1"), ("E", "")];
        assert_eq!(parse(text), Ok(expected.map(|(name, value)| (name.to_owned(), value.to_owned())).into()));
        assert_eq!(parse("OTHER='x\nFOUNDRY_USERNAME='\"'\nfoundry_password=\"x"), Err("FOUNDRY_PASSWORD".into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_quoted_value_comes_back_whole(value in "[^'\r\n]{0,20}", noise in "\\PC{0,20}", end in "\n|\r\n| # note\n|") {
            let values = parse(&format!("{noise}\nKEY='{value}'{end}")).unwrap();
            prop_assert_eq!(&values["KEY"], &value);
        }
    }
}
