//! HTML that we send. A browser shows it as it is, so nothing in it may run.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::tokens::{self, Token};
use crate::{world::Uuid, write::new_id};

/// None of these changes how the text after it is parsed.
const TAGS: &str = "a abbr article aside b blockquote br caption cite code col colgroup dd del details div dl dt em figcaption figure \
    h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre s section small span strong sub summary sup table tbody td tfoot th \
    thead tr u ul";
const ATTRIBUTES: &str = "align alt border cellpadding cellspacing class colspan dir height id lang loading open rel rowspan scope \
    span start target title type valign width";

/// Plain text, with its line breaks.
pub fn escape(text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    escaped.trim().lines().collect::<Vec<_>>().join("<br>")
}

/// A path, or an address on the web.
pub fn is_harmless_address(address: &str) -> bool {
    url::Url::parse(address).ok().is_none_or(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}

/// The first thing in `html` that is more than formatting.
pub fn hazard(html: &str) -> Option<String> {
    let (mut found, mut is_whole) = (None, false);
    // The added tag is swallowed if the last one was left open.
    tokens::walk(&format!("{html}<br>"), |token| {
        let Token::Open(tag) = token else { return };
        is_whole = tag.start == html.len();
        let is_harmless = |(name, value): (&str, &str)| match name {
            "href" | "src" => is_harmless_address(value),
            // A style must neither load anything nor cover the page.
            "style" => !["url", "image", "\\", "position", "@"].iter().any(|it| value.to_lowercase().contains(it)),
            "data-action" => false,
            _ => name.starts_with("data-") || ATTRIBUTES.split(' ').any(|known| known == name),
        };
        let own = match TAGS.split(' ').any(|known| known == tag.name) {
            true => tag.attributes().find(|it| !is_harmless(*it)).map(|(name, _)| format!("the attribute {name}")),
            false => Some(format!("the tag {}", tag.name)),
        };
        found = found.take().or(own);
    });
    found.or((!is_whole).then(|| "an unfinished tag".into()))
}

/// Reads what [`super::markdown`] writes: a quotation headed **Secret** is a secret block, and a link may go to a UUID.
/// HTML that only formats is kept, and any other shows as text.
pub fn from_markdown(markdown: &str) -> String {
    let events: Vec<_> = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).collect();
    let (mut kept, mut endings, mut rest) = (Vec::new(), Vec::new(), &events[..]);
    let html = |text: &'static str| Event::InlineHtml(text.into());
    while let [event, after @ ..] = rest {
        rest = after;
        let (event, ending) = match event {
            Event::Start(tag @ Tag::BlockQuote(_)) => match after {
                [
                    Event::Start(Tag::Paragraph),
                    Event::Start(Tag::Strong),
                    Event::Text(word),
                    Event::End(_),
                    more @ ..,
                ] if word.trim_end_matches([':', '.']).eq_ignore_ascii_case("secret") => {
                    let is_alone = more.first() == Some(&Event::End(TagEnd::Paragraph));
                    rest = &more[usize::from(is_alone)..];
                    let opening = format!(
                        "<section class=\"secret\" id=\"secret-{}\">{}",
                        new_id(),
                        if is_alone { "" } else { "<p>" }
                    );
                    (Event::InlineHtml(opening.into()), Some(html("</section>")))
                }
                _ => (event.clone(), Some(Event::End(tag.to_end()))),
            },
            Event::Start(tag @ (Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })) => match tag {
                Tag::Link { .. } if Uuid::parse(dest_url).is_some() && !dest_url.contains('/') => {
                    (Event::Text(format!("@UUID[{dest_url}]{{").into()), Some(html("}")))
                }
                _ if is_harmless_address(dest_url) => (event.clone(), Some(Event::End(tag.to_end()))),
                _ => (html(""), Some(Event::Text(format!(" ({dest_url})").into()))),
            },
            Event::End(TagEnd::BlockQuote(_) | TagEnd::Link | TagEnd::Image) => {
                (endings.pop().unwrap_or(html("")), None)
            }
            Event::Html(raw) | Event::InlineHtml(raw) => {
                (if hazard(raw).is_none() { event.clone() } else { defused(raw) }, None)
            }
            Event::SoftBreak => (Event::HardBreak, None),
            _ => (event.clone(), None),
        };
        kept.push(event);
        endings.extend(ending);
    }
    let mut composed = String::new();
    pulldown_cmark::html::push_html(&mut composed, kept.into_iter());
    composed.trim_end().into()
}

/// Shows each hazardous tag as text. The others stay, so that a secret block around it stays one.
fn defused(raw: &str) -> Event<'static> {
    let piece = |piece: &str| match piece.split_once('>') {
        Some((tag, text)) if hazard(&format!("<{tag}>")).is_none() => format!("<{tag}>{text}"),
        _ if piece.starts_with("section") && piece.contains("secret") => {
            format!("<section class=\"secret\">&lt;{piece}")
        }
        _ => format!("&lt;{piece}"),
    };
    let mut pieces = raw.split('<');
    Event::InlineHtml(pieces.next().map(String::from).into_iter().chain(pieces.map(piece)).collect::<String>().into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::markup::{Hide, markdown, strip_secrets};

    #[test]
    fn what_we_print_can_be_written_back() {
        let text = "## Inn\n\n**Warm.** A [fire](https://x.test/a).\n\n| d4 | Kind |\n|---|---|\n| 1 | a |\n\n> **Secret**\n>\n> Hush";
        assert_eq!(markdown(&from_markdown(text), &mut |_| None), text);
        assert_eq!(from_markdown("[Marta](Actor.abc), 1 < 2"), "<p>@UUID[Actor.abc]{Marta}, 1 &lt; 2</p>");
    }

    #[test]
    fn a_secret_stays_one_however_it_is_written() {
        for text in [
            "> **Secret:** Hush",
            "> **secret**\n> Hush",
            "<section class=\"secret\"><p onclick=\"x\">Hush</p></section>",
            "<section class=\"secret\" onclick=\"x\">Hush</section>",
        ] {
            assert!(!strip_secrets(&from_markdown(text), Hide::Secrets).unwrap().contains("Hush"), "{text}");
        }
    }

    #[test]
    fn hazards_are_named() {
        for html in ["<script>", "<p onclick=x>", "<a href=' Java\nScript:x'>", "<img src='x", "<svg>", "<!-- "] {
            assert!(hazard(html).is_some(), "{html}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_markdown_makes_a_hazard(
            text in "(<script>|<img|<p| onerror=x|<section secret|>|'|\"|=|<!--|-->|</|!?\\[a\\]\\(javascript:x\\)|\n|\n\n|> \\*\\*Secret\\*\\*|`| ){0,10}",
        ) {
            prop_assert_eq!(hazard(&from_markdown(&text)), None);
        }
    }
}
