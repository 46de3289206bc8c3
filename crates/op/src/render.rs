//! The generic text of an answer: a line for each field, and a table for each list of records.

use std::fmt::Write;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::{Amount, Json};

/// For a model: no padding, since every space is paid for.
pub fn compact(answer: &Json<'_>) -> String {
    render(answer, Layout::Compact)
}

/// For a person: aligned columns. With a width, the last column wraps to stay within it.
pub fn aligned(answer: &Json<'_>, width: Option<usize>) -> String {
    render(answer, Layout::Aligned(width))
}

#[derive(Clone, Copy)]
enum Layout {
    Compact,
    Aligned(Option<usize>),
}

fn render(answer: &Json<'_>, layout: Layout) -> String {
    let mut out = String::with_capacity(1024);
    fields(&mut out, answer, "", layout);
    out.trim().to_owned()
}

fn is_table(value: &Json<'_>) -> bool {
    value.items().first().is_some_and(Json::is_object)
}

fn holds_table(value: &Json<'_>) -> bool {
    value.entries().iter().any(|(_, inner)| is_table(inner) || holds_table(inner))
}

fn fields(out: &mut String, object: &Json<'_>, prefix: &str, layout: Layout) {
    for (key, value) in object.entries() {
        if holds_table(value) {
            fields(out, value, &format!("{prefix}{key}."), layout);
        } else if !is_table(value) {
            out.extend([prefix, key, ": "]);
            cell(out, value);
            out.push('\n');
        } else if let Layout::Aligned(width) = layout {
            out.extend([if out.ends_with("\n\n") { "" } else { "\n" }, prefix, key, ":\n"]);
            aligned_table(out, value.items(), width);
            out.push('\n');
        } else {
            out.extend([prefix, key, ":\n"]);
            compact_table(out, value.items());
        }
    }
}

/// Every key that some row has, each placed after the key that it follows there.
fn columns<'a>(rows: &'a [Json<'_>]) -> Vec<&'a str> {
    let mut columns: Vec<&str> = Vec::new();
    for row in rows {
        let keys = row.entries();
        for (at, (key, _)) in keys.iter().enumerate() {
            if !columns.contains(&&**key) {
                let before = keys[at + 1..].iter().find_map(|(next, _)| columns.iter().position(|name| name == next));
                columns.insert(before.unwrap_or(columns.len()), key);
            }
        }
    }
    // Prose reads best last, where it can wrap.
    columns.sort_by_key(|name| matches!(*name, "snippet" | "text" | "description"));
    columns
}

fn compact_table(out: &mut String, rows: &[Json<'_>]) {
    let columns = columns(rows);
    out.push_str(&columns.join("|"));
    out.push('\n');
    for row in rows {
        let mut skipped = 0;
        for column in &columns {
            let value = row.get(column);
            if !value.is_null() {
                out.extend(std::iter::repeat_n('|', std::mem::take(&mut skipped)));
                cell(out, value);
            }
            skipped += 1;
        }
        out.push('\n');
    }
}

fn aligned_table(out: &mut String, rows: &[Json<'_>], width: Option<usize>) {
    const GAP: usize = 2;
    const NARROWEST_WRAP: usize = 30;
    let columns = columns(rows);
    let text_of = |value: &Json<'_>| {
        let mut text = String::new();
        if !value.is_null() {
            cell(&mut text, value);
        }
        text
    };
    let header = columns.iter().map(|name| crate::text::kebab(name).replace('-', " ").to_uppercase()).collect();
    let body = rows.iter().map(|row| columns.iter().map(|name| text_of(row.get(name))).collect());
    let lines: Vec<Vec<String>> = std::iter::once(header).chain(body).collect();
    let widest = |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0) + GAP;
    let widths: Vec<usize> = (0..columns.len().saturating_sub(1)).map(widest).collect();
    let indent: usize = widths.iter().sum();
    for line in &lines {
        let mut text = String::new();
        for (cell, width) in line.iter().zip(&widths) {
            text.push_str(cell);
            text.extend(std::iter::repeat_n(' ', width - cell.width()));
        }
        let last = line.last().map_or("", String::as_str);
        match width {
            Some(width) if width >= indent + NARROWEST_WRAP => wrap(&mut text, last, indent, width),
            Some(width) if indent + last.width() > width && last.contains(' ') => {
                text = format!("{}\n    ", text.trim_end());
                wrap(&mut text, last, 4, width.max(NARROWEST_WRAP));
            }
            _ => text.push_str(last),
        }
        out.extend([text.trim_end(), "\n"]);
    }
}

fn wrap(out: &mut String, text: &str, indent: usize, width: usize) {
    let mut column = indent;
    // Japanese and Chinese have no spaces, and may break after any wide character.
    for word in text.split_inclusive(|letter: char| letter == ' ' || letter.width() == Some(2)) {
        if column > indent && column + word.trim_end().width() > width {
            out.truncate(out.trim_end().len());
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', indent));
            column = indent;
        }
        out.push_str(word);
        column += word.width();
    }
}

/// A value on one line. A game's text cannot start a new row or column.
fn cell(out: &mut String, value: &Json<'_>) {
    match value {
        Json::Null => out.push_str("none"),
        Json::Bool(flag) => out.push_str(if *flag { "yes" } else { "no" }),
        Json::Number(number) => _ = write!(out, "{}", Amount::of(*number)),
        Json::Text(text) if !text.bytes().any(|byte| byte < b' ' || byte == b'|') => out.push_str(text),
        Json::Text(text) => out.push_str(&text.replace(char::is_control, " ").replace('|', "¦")),
        Json::List(_) | Json::Object(_) if value.values().next().is_none() => out.push_str("none"),
        Json::List(items) => {
            for (n, item) in items.iter().enumerate() {
                out.push_str(if n == 0 { "" } else { ", " });
                cell(out, item);
            }
        }
        Json::Object(entries) => {
            for (n, (key, inner)) in entries.iter().enumerate() {
                // A gauge reads as 7/12.
                match (n, &**key) {
                    (0, "value") => {}
                    (1, "max") if entries[0].0 == "value" => out.push('/'),
                    _ => {
                        out.push_str(if n == 0 { "" } else { ", " });
                        cell(out, &Json::Text((&**key).into()));
                        out.push(' ');
                    }
                }
                cell(out, inner);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANSWER: &str = r#"{"total":2,"rows":[
        {"name":"竜","hp":{"value":7,"max":12},"snippet":"one two three four five six seven eight nine"},
        {"name":"a|b\nc","hidden":true}],"tags":[]}"#;

    #[test]
    fn compact_text_keeps_rows_and_columns_apart() {
        assert_eq!(
            compact(&Json::parse(ANSWER).unwrap()),
            "total: 2\nrows:\nname|hp|hidden|snippet\n竜|7/12||one two three four five six seven eight nine\n\
             a¦b c||yes\ntags: none"
        );
    }

    #[test]
    fn aligned_text_pads_by_display_width_and_wraps() {
        let expected = "total: 2

rows:
NAME   HP    HIDDEN  SNIPPET
竜     7/12          one two three four five six
                     seven eight nine
a¦b c        yes

tags: none";
        assert_eq!(aligned(&Json::parse(ANSWER).unwrap(), Some(52)), expected);
    }
}
