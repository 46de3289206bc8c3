use super::{
    Enricher,
    tokens::{self, Tag, Token},
};

/// Which blocks a reader may not see.
#[derive(Clone, Copy, PartialEq)]
pub enum Hide {
    /// pf2e's blocks for game masters.
    GmOnly,
    /// Those, and what only a document's owners see: Foundry's unrevealed secrets.
    Secrets,
}

pub(super) fn is_hidden(tag: &Tag, hide: Hide) -> bool {
    match tag.attribute("data-visibility") {
        "gm" | "none" => true,
        _ if hide == Hide::GmOnly => false,
        "owner" => true,
        // dnd5e's chat cards carry a save's DC in `visible-dc`, which its stylesheet hides from players.
        _ => (tag.has_class("secret") && !tag.has_class("revealed")) || tag.has_class("visible-dc"),
    }
}

/// `html` without what is hidden, or `None` when nothing is.
pub fn strip_secrets(html: &str, hide: Hide) -> Option<String> {
    let stripped = strip_blocks(html, hide);
    let numbers_hidden = (hide == Hide::Secrets).then(|| strip_difficulties(stripped.as_deref().unwrap_or(html)));
    numbers_hidden.flatten().or(stripped)
}

/// A block that is never closed hides the rest.
fn strip_blocks(html: &str, hide: Hide) -> Option<String> {
    // A block is marked by an attribute, and most text has none.
    if !html.contains('<') || !html.contains('=') {
        return None;
    }
    let mut kept = String::new();
    let mut kept_from = 0;
    let (mut found, mut in_concealed_card) = (false, false);
    // The name of the hidden element that we are in, and how many of that name are open.
    let mut inside = None;
    tokens::walk(html, |token| match (token, &mut inside) {
        (Token::Open(tag), None) => {
            // dnd5e marks a chat card whose description is for game masters.
            in_concealed_card |= tag.has_attribute("data-concealed");
            if is_hidden(tag, hide) || (in_concealed_card && tag.has_class("details")) {
                kept.push_str(html.get(kept_from..tag.start).unwrap_or_default());
                (inside, kept_from, found) = ((!tag.is_void()).then(|| (tag.name.clone(), 1)), tag.end, true);
            }
        }
        (Token::Open(tag), Some((name, depth))) if tag.name == *name => *depth += 1,
        (Token::Close(closed, span), Some((name, depth))) if closed == *name => {
            *depth -= 1;
            if *depth == 0 {
                (inside, kept_from) = (None, span.end);
            }
        }
        _ => {}
    });
    if found && inside.is_none() {
        kept.push_str(html.get(kept_from..).unwrap_or_default());
    }
    found.then_some(kept)
}

/// Inline checks of dnd5e and pf2e can keep their DC from players. Such a check becomes its words.
fn strip_difficulties(mut html: &str) -> Option<String> {
    if !html.contains("hideDC") && !html.contains("showDC") {
        return None;
    }
    let mut kept = String::new();
    while let Some((before, check, after)) = Enricher::split(html) {
        if check.has_flag("hideDC") || check.option("showDC").is_some_and(|to| to != "all") {
            let words = check.words().filter(|word| word.parse::<u32>().is_err() && *word != "hideDC");
            kept.extend([before, &check.label.map_or_else(|| words.collect::<Vec<_>>().join(" "), Into::into)]);
        } else {
            kept.push_str(&html[..html.len() - after.len()]);
        }
        html = after;
    }
    Some(kept + html)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn hidden_blocks_go_and_everything_else_stays() {
        for (html, expected) in [
            (r#"é<section class="secret" id="s"><section>x</section>x</section><p>b</p>"#, Some("é<p>b</p>")),
            (r#"a<SECTION id=s CLASS='note secret'>x<!-- </section> -->x</SECTION >b"#, Some("ab")),
            (
                r#"a<section class="secret revealed">b<section class="secret">x</section></section>"#,
                Some(r#"a<section class="secret revealed">b</section>"#),
            ),
            (r#"a<section class="secret">x"#, Some("a")),
            (r#"a<span data-visibility="gm">x</span>b"#, Some("ab")),
            (r#"a<hr data-visibility="gm">b"#, Some("ab")),
            (
                r#"<div data-concealed><b>a</b><div class="details">x</div></div>b"#,
                Some("<div data-concealed><b>a</b></div>b"),
            ),
            (
                "[[/save dex 18 hideDC=true]], @Check[will|dc:27|showDC:gm], [[/save dc=9]]",
                Some("dex, will, [[/save dc=9]]"),
            ),
            (r#"<p class="secretive">a secret</p>"#, None),
        ] {
            assert_eq!(strip_secrets(html, Hide::Secrets).as_deref(), expected, "{html}");
        }
        assert_eq!(strip_secrets(r#"<section class="secret">x</section>"#, Hide::GmOnly), None);
    }

    fn fragment() -> impl Strategy<Value = (String, String)> {
        "[a-c é]{0,3}|<br>|&amp;".prop_map(|text| (text.clone(), text)).prop_recursive(5, 40, 4, |inner| {
            let open =
                prop::sample::select(vec!["<section>", "<section class=secret>", r#"<section title="</section>">"#]);
            (open, prop::collection::vec(inner, 0..4)).prop_map(|(open, children)| {
                let (all, shown): (String, String) = children.into_iter().unzip();
                let shown = if open.contains("secret") { String::new() } else { format!("{open}{shown}</section>") };
                (format!("{open}{all}</section>"), shown)
            })
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn exactly_the_secret_sections_are_removed((html, shown) in fragment()) {
            prop_assert_eq!(strip_secrets(&html, Hide::Secrets).unwrap_or(html), shown);
        }
    }
}
