//! Which rows a search wants. It looks at values as they read, never at field names or JSON's escapes.

use gamewarden_op::{Code, Json, Result};
use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::Sheet;
use crate::model::{fold, refusal};

/// Ends each value, so that no match spans two.
const END: char = '\0';

/// The folded values of some cells, row after row.
#[derive(Default)]
pub struct Column {
    text: String,
    ends: Vec<usize>,
}

impl Column {
    fn row(&self, index: usize) -> &str {
        &self.text[self.start(index)..self.ends[index]]
    }

    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }
}

/// A link counts as the id that it leads to, and a list as each of its items.
fn spell(cell: &str, out: &mut String) {
    fn walk(value: &Json<'_>, out: &mut String) {
        match value {
            Json::Null => {}
            Json::Text(text) => out.extend([fold(text).as_str(), "\0"]),
            Json::Object(_) if !value.get("rowId").is_null() => walk(value.get("rowId"), out),
            Json::List(_) | Json::Object(_) => value.values().for_each(|inner| walk(inner, out)),
            plain => out.extend([plain.to_string().as_str(), "\0"]),
        }
    }
    match cell.as_bytes() {
        [b'"' | b'[' | b'{' | b'n', ..] => walk(&Json::parse(cell).unwrap_or_default(), out),
        _ => out.extend([cell, "\0"]),
    }
}

fn spell_cells(row: &str, is_wanted: impl Fn(usize) -> bool, out: &mut String) {
    let cells: Vec<&RawValue> = serde_json::from_str(row).unwrap_or_default();
    cells.iter().enumerate().filter(|(at, _)| is_wanted(*at)).for_each(|(_, cell)| spell(cell.get(), out));
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Operator {
    Eq,
    Ne,
    Contains,
    StartsWith,
    EndsWith,
    Gt,
    Gte,
    Lt,
    Lte,
}

pub struct Condition {
    field: usize,
    operator: Operator,
    text: String,
    number: Option<f64>,
}

impl Condition {
    pub fn parse(json: &str, sheet: &Sheet) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Given {
            field: String,
            operator: String,
            value: Value,
        }
        let invalid = |why: &dyn std::fmt::Display| {
            refusal(Code::InvalidArguments, "invalid_where", format!("`where` is wrong: {why}"))
                .hint(r#"Write it like {"field": "LevelItem", "operator": "gte", "value": 600}."#)
        };
        let given: Given = serde_json::from_str(json).map_err(|error| invalid(&error))?;
        let operator = Operator::deserialize(Value::from(given.operator.trim().to_lowercase()))
            .map_err(|error| invalid(&error))?;
        let text = match given.value {
            Value::String(text) => fold(&text),
            plain @ (Value::Number(_) | Value::Bool(_)) => plain.to_string(),
            _ => return Err(invalid(&"its value is not a text, a number or a boolean")),
        };
        let number = text.trim().parse().ok().filter(|it: &f64| it.is_finite());
        if matches!(operator, Operator::Gt | Operator::Gte | Operator::Lt | Operator::Lte) && number.is_none() {
            return Err(invalid(&"that operator needs a number"));
        }
        Ok(Self { field: sheet.field(&given.field)?, operator, text, number })
    }

    fn holds(&self, values: &str) -> bool {
        use std::cmp::Ordering;
        let order = |value: &str| {
            let exactly = value.parse::<i128>().ok().zip(self.text.parse::<i128>().ok()).map(|(a, b)| a.cmp(&b));
            exactly.or_else(|| self.number.and_then(|number| value.parse::<f64>().ok()?.partial_cmp(&number)))
        };
        let matches = |value: &str| match self.operator {
            Operator::Eq | Operator::Ne => value == self.text || order(value).is_some_and(Ordering::is_eq),
            Operator::Contains => value.contains(&self.text),
            Operator::StartsWith => value.starts_with(&self.text),
            Operator::EndsWith => value.ends_with(&self.text),
            Operator::Gt => order(value).is_some_and(Ordering::is_gt),
            Operator::Gte => order(value).is_some_and(Ordering::is_ge),
            Operator::Lt => order(value).is_some_and(Ordering::is_lt),
            Operator::Lte => order(value).is_some_and(Ordering::is_le),
        };
        values.split_terminator(END).any(matches) != matches!(self.operator, Operator::Ne)
    }
}

pub struct Filter {
    pub query: Option<String>,
    /// Where the query is looked for. None for everywhere.
    pub within: Option<Vec<usize>>,
    pub condition: Option<Condition>,
}

impl Sheet {
    fn index(&mut self, field: Option<usize>) {
        let column = self.columns.entry(field).or_default();
        for (_, row) in &self.rows[column.ends.len()..] {
            spell_cells(row, |at| field.map_or(at > 0, |field| field == at), &mut column.text);
            column.ends.push(column.text.len());
        }
    }

    /// The indexes of the first `most` kept rows, from `from` on, that pass.
    pub fn search(&mut self, filter: &Filter, from: usize, most: usize) -> Vec<usize> {
        let query = filter.query.as_deref().map(|it| fold(it).replace(END, ""));
        let searched: Vec<_> =
            filter.within.as_ref().map_or(vec![None], |fields| fields.iter().copied().map(Some).collect());
        searched.iter().filter(|_| query.is_some()).for_each(|field| self.index(*field));
        filter.condition.iter().for_each(|it| self.index(Some(it.field)));
        let condition = filter.condition.as_ref().map(|it| (it, &self.columns[&Some(it.field)]));
        let passes = |index: &usize| condition.is_none_or(|(it, column)| it.holds(column.row(*index)));
        let from = from.min(self.rows.len());
        let Some(finder) = query.as_ref().map(Finder::new) else {
            return (from..self.rows.len()).filter(passes).take(most).collect();
        };
        let hits_in = |field| {
            let column: &Column = &self.columns[field];
            let next = |index: usize| {
                let start = column.start(index);
                let hit = start + finder.find(&column.text.as_bytes()[start..])?;
                Some(index + column.ends[index..].partition_point(|end| *end <= hit))
                    .filter(|found| *found < column.ends.len())
            };
            Vec::from_iter(std::iter::successors(next(from), |index| next(index + 1)).filter(passes).take(most))
        };
        let mut found: Vec<_> = searched.iter().flat_map(hits_in).collect();
        found.sort_unstable();
        found.dedup();
        found.truncate(most);
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{json, value::to_raw_value};

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_search_finds_what_a_plain_scan_does(
            rows in prop::collection::vec(("[aB'’竜\"]{0,4}", 0..4u32), 0..30), query in "[Ab'竜\"]{1,2}", least in 0..4u32, from in 0..32usize,
        ) {
            let fields = json!([{"name": "Name", "type": "string"}, {"name": "Link", "type": "link"}]);
            let mut sheet = Sheet::create(serde_json::from_value(json!({"rowCount": 0, "typed": true, "fields": fields})).unwrap(), None);
            let condition = json!({"field": "link", "operator": "GTE", "value": least}).to_string();
            let filter = Filter { query: Some(query.clone()), within: None, condition: Some(Condition::parse(&condition, &sheet).unwrap()) };
            for (id, (name, link)) in rows.iter().enumerate() {
                sheet.append(&[to_raw_value(&json!([id, name, {"sheet": "ab", "rowId": link}])).unwrap()]);
                sheet.search(&filter, 0, 1);
            }
            let passes = |at: &usize| fold(&rows[*at].0).contains(&fold(&query)) && rows[*at].1 >= least;
            prop_assert_eq!(sheet.search(&filter, from, 5), Vec::from_iter((from..rows.len()).filter(passes).take(5)));
        }
    }
}
