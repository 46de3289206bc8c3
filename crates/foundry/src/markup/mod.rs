//! Foundry's rich text: HTML, with secret blocks and inline "enrichers" such as `@UUID[…]`.

mod compose;
mod enricher;
mod outline;
mod secrets;
mod tokens;
mod writer;

pub use compose::{escape, from_markdown, hazard};
pub use enricher::{Enricher, Sigil};
pub use outline::headings;
pub use secrets::{Hide, strip_secrets};
pub use writer::escape_markdown;
use writer::{Style, Writer};

/// Gives an enricher's text, or `None` for its plain wording.
pub type Resolve<'r> = &'r mut dyn FnMut(&Enricher<'_>) -> Option<String>;

/// The words that a reader sees, on one line.
pub fn plain(html: &str) -> String {
    Writer::new(Style::Words, &mut |_| None).convert(html)
}

/// As [`plain`], for an answer: secret blocks are marked.
pub fn plain_with(html: &str, resolve: Resolve<'_>) -> String {
    Writer::new(Style::Line, resolve).convert(html)
}

/// `resolve` answers in Markdown.
pub fn markdown(html: &str, resolve: Resolve<'_>) -> String {
    Writer::new(Style::Markdown, resolve).convert(html)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn markup_is_not_text() {
        for (html, expected) in [
            (
                r#"<p class="strong">A&nbsp;<b>bo</b>ld</p><p>caf&eacute;</p><style>p{}</style><!-- x -->"#,
                "A bold café",
            ),
            ("<td>a</td><td>b<br>c</td>", "a b c"),
            ("See @UUID[Actor.abc]{the miller}@UUID[Actor.def].", "See the miller."),
            (
                "Knocked &amp;Reference[prone apply=false], [[/r 1d6[fire] # Burn]] [[/r 1d4]]{a d4}",
                "Knocked prone, 1d6[fire] a d4",
            ),
            ("[[/save dex dc=15]] or [[/damage 2d6 fire average]]", "DC 15 Dexterity or 2d6 fire"),
            ("[[/check 13 ath]]", "DC 13 Athletics"),
            ("@Check[reflex|dc:20|basic] @Damage[(2d6)[fire]]", "DC 20 reflex basic (2d6)[fire]"),
            ("mail@example [a] [[b & c", "mail@example [a] [[b & c"),
        ] {
            assert_eq!(plain(html), expected);
        }
    }

    #[test]
    fn structure_becomes_markdown() {
        let html = r#"<h2>Inn</h2><p><strong>Warm. </strong>A <em>good</em> <a href="https://x.test/a b">fire</a> *here*.</p>
            <ol><li><p>One</p><ul><li>Deep</li></ul></li><li>Two</li></ol><blockquote><p>Said</p><p>twice</p></blockquote>
            <table><caption>Ale</caption><tr><th>d4</th><th>Kind</th></tr><tr><td><p>1</p></td><td>a|b</td></tr></table>
            <section class="secret"><p>Hush</p></section><p>&lt;b&gt;<img src="m.webp" alt="Map"></p>"#;
        let expected = r"## Inn

**Warm.** A *good* [fire](https://x.test/a%20b) \*here\*.

1. One
   - Deep
2. Two

> Said
>
> twice

Ale

| d4 | Kind |
|---|---|
| 1 | a\|b |

> **Secret**
>
> Hush

\<b> ![Map](m.webp)";
        assert_eq!(markdown(html, &mut |_| None), expected);
    }

    #[test]
    fn spans_and_list_starts_are_kept() {
        let html = "<table><tr><th colspan=2>A</th></tr><tr><td>1</td><td>2</td></tr></table><ol start=3><li>x</ol>";
        assert_eq!(markdown(html, &mut |_| None), "| A ||\n|---|---|\n| 1 | 2 |\n\n3. x");
    }

    #[test]
    fn deep_nesting_costs_no_stack_and_no_square() {
        for tag in ["<div>", "<blockquote>x", "<ul><li>x", "<b>x", "<table><tr><td>x", "[[", "@UUID["] {
            let html = tag.repeat(50_000);
            assert!(markdown(&html, &mut |_| None).len() < html.len() * 12, "{tag}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn words_survive_any_markup(
            pieces in prop::collection::vec(("(</?(p|b|em|li|ul|td|tr|table|h1|a|pre|blockquote)>|\\]|\\}|é|&|@| ){0,4}", "[a-z]{3}"), 0..12),
        ) {
            let html: String = pieces.iter().map(|(noise, word)| format!("{noise} {word} ")).collect();
            for text in [plain(&html), markdown(&html, &mut |_| None)] {
                prop_assert!(pieces.iter().all(|(_, word)| text.contains(word)), "{} lost a word", text);
            }
        }

        #[test]
        fn any_enricher_soup_is_converted(text in "(@UUID|&amp;Ref|\\[|\\]|\\[\\[/r |\\{|\\}|#|\\||dc=|é| |x){0,14}") {
            let converted = plain(&format!("start {text}"));
            prop_assert!(converted.starts_with("start"));
        }
    }
}
