//! Writes HTML as plain text or Markdown.

use super::{
    Enricher, Hide, Resolve, secrets,
    tokens::{self, Tag, Token},
};

/// Quotes, lists and emphasis nested deeper than this are flattened.
const DEEPEST: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Only what was written: for the index.
    Words,
    /// One line, with secrets marked so that nobody reads them out.
    Line,
    Markdown,
}

/// What must separate the next word from the last.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Gap {
    None,
    Space,
    Line,
    Paragraph,
}

/// An open element that leaves a mark on the text inside it.
struct Frame {
    tag: String,
    /// Starts each line.
    indent: &'static str,
    /// The last number of a numbered list.
    number: Option<usize>,
    /// Written when the element closes, if it held anything.
    closing: String,
    /// How much of `pending` was there before it opened.
    pending_before: Option<usize>,
}

pub struct Writer<'r> {
    style: Style,
    resolve: Resolve<'r>,
    out: String,
    gap: Gap,
    /// The fewest frames that were open during the gap: their indent continues through a blank line.
    gap_depth: usize,
    /// A bullet or heading mark, and then emphasis, waiting for a word to stand before.
    marker: String,
    pending: String,
    frames: Vec<Frame>,
    /// Cells so far in the current table row.
    cells: Option<usize>,
    /// How many columns the current cell takes.
    span: usize,
    rows: usize,
    in_code: bool,
    muted: bool,
}

impl<'r> Writer<'r> {
    pub fn new(style: Style, resolve: Resolve<'r>) -> Self {
        Self {
            style,
            resolve,
            out: String::new(),
            gap: Gap::None,
            gap_depth: 0,
            marker: String::new(),
            pending: String::new(),
            frames: Vec::new(),
            cells: None,
            span: 1,
            rows: 0,
            in_code: false,
            muted: false,
        }
    }

    pub fn convert(mut self, html: &str) -> String {
        self.out.reserve(html.len());
        tokens::walk(html, |token| match token {
            Token::Open(tag) if is_unseen(&tag.name) => self.muted = true,
            Token::Close(name, _) if is_unseen(name) => self.muted = false,
            _ if self.muted => {}
            Token::Text(text) => self.text(text),
            Token::Open(tag) if self.style == Style::Markdown => self.open(tag),
            Token::Close(name, _) if self.style == Style::Markdown => self.close(name),
            Token::Open(tag) if self.style == Style::Line && is_secret_block(tag) => self.words(" (Secret:) "),
            Token::Open(tag) => self.separate(gap_around(&tag.name)),
            Token::Close(name, _) => self.separate(gap_around(name)),
        });
        self.out
    }

    fn text(&mut self, mut text: &str) {
        if self.in_code {
            return self.lines(&text.replace("```", "'''"));
        }
        while let Some((before, enricher, after)) = Enricher::split(text) {
            self.words(before);
            match (self.resolve)(&enricher) {
                Some(markdown) if self.style == Style::Markdown => self.lines(&markdown),
                Some(plain) => self.words(&plain),
                None => self.words(&enricher.wording()),
            }
            text = after;
        }
        self.words(text);
    }

    fn words(&mut self, text: &str) {
        for (n, word) in text.split(char::is_whitespace).enumerate() {
            if n > 0 {
                self.separate(Gap::Space);
            }
            if !word.is_empty() {
                match self.style {
                    Style::Markdown => self.write(&escape_markdown(word)),
                    _ => self.write(word),
                }
            }
        }
    }

    /// Finished Markdown, which takes on the indent of where it lands.
    fn lines(&mut self, markdown: &str) {
        for (n, line) in markdown.split('\n').enumerate() {
            if n > 0 {
                self.separate(if self.gap == Gap::Line { Gap::Paragraph } else { Gap::Line });
            }
            if !line.is_empty() {
                self.write(line);
            }
        }
    }

    fn separate(&mut self, gap: Gap) {
        let one_line = self.style != Style::Markdown || self.cells.is_some();
        let gap = if one_line && gap > Gap::Space { Gap::Space } else { gap };
        if gap > self.gap {
            self.gap = gap;
        }
    }

    fn write(&mut self, text: &str) {
        match std::mem::replace(&mut self.gap, Gap::None) {
            _ if self.out.is_empty() => self.indent(),
            Gap::None => {}
            Gap::Space => self.out.push(' '),
            Gap::Line => self.new_line(),
            Gap::Paragraph => {
                let blank: String = self.frames.iter().take(self.gap_depth).map(|frame| frame.indent).collect();
                self.out.extend(["\n", blank.trim_end()]);
                self.new_line();
            }
        }
        self.gap_depth = self.frames.len();
        if !self.marker.is_empty() || !self.pending.is_empty() {
            self.out.extend(self.marker.drain(..).chain(self.pending.drain(..)));
            self.frames.iter_mut().for_each(|frame| frame.pending_before = None);
        }
        match self.cells {
            Some(_) => self.out.push_str(&text.replace('|', "\\|")),
            None => self.out.push_str(text),
        }
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        self.indent();
    }

    /// A list item's first line has its bullet where later lines have its indent.
    fn indent(&mut self) {
        let bulleted = self.marker.starts_with(|first: char| first != '#');
        let own = self.frames.iter().rposition(|frame| frame.tag == "li").filter(|_| bulleted);
        self.out.extend(self.frames.iter().take(own.unwrap_or(usize::MAX)).map(|frame| frame.indent));
    }

    fn push(&mut self, tag: &str, indent: &'static str, opening: &str, closing: &str) {
        if self.frames.len() < DEEPEST {
            let pending_before = (!opening.is_empty()).then_some(self.pending.len());
            self.pending.push_str(opening);
            self.frames.push(Frame { tag: tag.into(), indent, number: None, closing: closing.into(), pending_before });
        }
    }

    fn in_list(&self) -> bool {
        self.frames.iter().any(|frame| frame.tag == "li")
    }

    fn block(&mut self, name: &str) {
        let gap = gap_around(name);
        self.separate(if gap == Gap::Paragraph && self.in_list() { Gap::Line } else { gap });
    }

    fn open(&mut self, tag: &Tag) {
        let name = tag.name.as_str();
        if name == "tr" {
            self.close_row();
        }
        self.block(name);
        match name {
            _ if is_secret_block(tag) => {
                self.push(name, "> ", "", "");
                self.write("**Secret**");
                self.separate(Gap::Paragraph);
            }
            "section" | "ul" => self.push(name, "", "", ""),
            "ol" => {
                self.push(name, "", "", "");
                let first = tag.attribute("start").parse::<u32>().unwrap_or(1);
                self.frames
                    .last_mut()
                    .into_iter()
                    .for_each(|list| list.number = Some(first.saturating_sub(1) as usize));
            }
            "blockquote" => self.push(name, "> ", "", ""),
            "li" => self.open_item(),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if self.cells.is_none() => {
                self.marker = "#".repeat(usize::from(name.as_bytes()[1] - b'0')) + " ";
            }
            "strong" | "b" => self.push(name, "", "**", "**"),
            "em" | "i" => self.push(name, "", "*", "*"),
            "s" | "del" => self.push(name, "", "~~", "~~"),
            "a" if tag.attribute("href").starts_with("http") => {
                self.push(name, "", "[", &format!("]({})", escape_url(tag.attribute("href"))));
            }
            "img" if !tag.attribute("src").starts_with("data:") => {
                let alt = escape_markdown(&tag.attribute("alt").replace(char::is_control, " "));
                self.write(&format!("![{alt}]({})", escape_url(tag.attribute("src"))));
            }
            "hr" => {
                self.write("---");
                self.separate(Gap::Paragraph);
            }
            "pre" => {
                self.lines("```\n");
                self.in_code = true;
            }
            "table" if self.cells.is_none() => self.rows = 0,
            "td" | "th" => {
                let before = self.cells.take().unwrap_or(0);
                self.end_cell(span(tag));
                self.gap = Gap::Space;
                self.cells = Some(before + self.span);
            }
            _ => {}
        }
    }

    fn open_item(&mut self) {
        self.frames.pop_if(|frame| frame.tag == "li");
        let number = self.frames.last_mut().and_then(|list| list.number.as_mut()).map(|number| {
            *number += 1;
            *number
        });
        self.marker = number.map_or("- ".into(), |number| format!("{number}. "));
        self.push("li", if number.is_some() { "   " } else { "  " }, "", "");
    }

    fn close(&mut self, name: &str) {
        if let Some(at) = self.frames.iter().rposition(|frame| frame.tag == name) {
            for frame in self.frames.split_off(at).into_iter().rev() {
                match frame.pending_before {
                    Some(length) => self.pending.truncate(length),
                    None => self.out.push_str(&frame.closing),
                }
            }
            self.gap_depth = self.gap_depth.min(at);
        }
        match name {
            "tr" | "table" => self.close_row(),
            "li" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.marker.clear(),
            "pre" if std::mem::take(&mut self.in_code) => self.lines("\n```"),
            _ => {}
        }
        self.block(name);
    }

    fn end_cell(&mut self, next_span: usize) {
        let bars = "|".repeat(std::mem::replace(&mut self.span, next_span));
        self.write(&bars);
    }

    fn close_row(&mut self) {
        let Some(cells) = self.cells.take() else { return };
        self.gap = Gap::Space;
        self.end_cell(1);
        self.rows += 1;
        if self.rows == 1 {
            self.separate(Gap::Line);
            self.write(&("|---".repeat(cells) + "|"));
        }
    }
}

fn span(cell: &Tag) -> usize {
    cell.attribute("colspan").parse().unwrap_or(1).clamp(1, 20)
}

fn is_secret_block(tag: &Tag) -> bool {
    gap_around(&tag.name) == Gap::Paragraph && secrets::is_hidden(tag, Hide::Secrets)
}

fn is_unseen(tag: &str) -> bool {
    matches!(tag, "script" | "style" | "template")
}

fn gap_around(tag: &str) -> Gap {
    match tag {
        "td" | "th" | "img" | "button" | "label" => Gap::Space,
        "br" | "li" | "tr" | "dt" | "dd" => Gap::Line,
        "p" | "div" | "section" | "article" | "aside" | "header" | "footer" | "blockquote" | "figure"
        | "figcaption" | "details" | "summary" | "ul" | "ol" | "dl" | "table" | "caption" | "pre" | "hr" | "h1"
        | "h2" | "h3" | "h4" | "h5" | "h6" => Gap::Paragraph,
        _ => Gap::None,
    }
}

/// Keeps a game's text from becoming emphasis, a link or a tag.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if matches!(letter, '\\' | '*' | '`' | '[' | ']' | '<') {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

fn escape_url(url: &str) -> String {
    url.replace(char::is_control, "").replace(' ', "%20").replace('(', "%28").replace(')', "%29").replace('<', "%3C")
}
