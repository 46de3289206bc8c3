//! The rows of one sheet that have been read: its first ones, and single ones from further on.
//!
//! Its file has the header on its first line, and then a row on each: `[rowId, cell, …]`. A line that starts with `+` has
//! a single row's subrows.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use gamewarden_op::{Arguments, Code, Result, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::filter::Column;
use crate::model::refusal;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub row_count: usize,
    pub typed: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Field {
    pub name: String,
    r#type: String,
}

pub struct Sheet {
    pub header: Header,
    path: Option<PathBuf>,
    /// Each with its id, as JSON.
    pub(super) rows: Vec<(u32, Box<str>)>,
    singles: HashMap<u32, Vec<Box<str>>>,
    /// Made when a search first needs them: for one field, or for all.
    pub(super) columns: HashMap<Option<usize>, Column>,
}

fn id_of(row: &str) -> Option<u32> {
    row.strip_prefix('[')?.split([',', ']']).next()?.trim().parse().ok()
}

impl Sheet {
    fn new(header: Header, path: Option<PathBuf>) -> Self {
        Self { header, path, rows: Vec::new(), singles: HashMap::new(), columns: HashMap::new() }
    }

    pub fn create(header: Header, path: Option<PathBuf>) -> Self {
        let first_line = serde_json::to_string(&header).unwrap_or_default() + "\n";
        Self::new(header, path.filter(|path| fs::write(path, first_line).is_ok()))
    }

    /// A file that was cut off or damaged counts up to there.
    pub fn load(path: PathBuf) -> Option<Self> {
        let bytes = fs::read(&path).ok()?;
        let mut lines =
            bytes.split_inclusive(|it| *it == b'\n').map_while(|it| str::from_utf8(it).ok()?.strip_suffix('\n'));
        let first = lines.next()?;
        let (mut sheet, mut length) = (Self::new(serde_json::from_str(first).ok()?, None), first.len() + 1);
        for line in lines {
            let taken = match line.strip_prefix('+') {
                Some(subrows) => {
                    serde_json::from_str::<Vec<Box<RawValue>>>(subrows).ok().and_then(|it| sheet.add_single(&it))
                }
                None => serde_json::from_str::<IgnoredAny>(line).ok().and_then(|_| sheet.push(line)),
            };
            let Some(()) = taken else { break };
            length += line.len() + 1;
        }
        let is_sound = length == bytes.len()
            || File::options().write(true).open(&path).and_then(|it| it.set_len(length as u64)).is_ok();
        Some(Self { path: is_sound.then_some(path), ..sheet })
    }

    pub fn kept(&self) -> usize {
        self.rows.len()
    }

    pub fn is_whole(&self) -> bool {
        self.rows.len() >= self.header.row_count
    }

    fn push(&mut self, row: &str) -> Option<()> {
        self.rows.push((id_of(row)?, row.into()));
        Some(())
    }

    pub fn append(&mut self, rows: &[Box<RawValue>]) {
        let taken = rows.iter().map_while(|row| self.push(row.get()).map(|()| [row.get(), "\n"]));
        let lines: String = taken.flatten().collect();
        self.write(&lines);
    }

    pub fn add_single(&mut self, subrows: &[Box<RawValue>]) -> Option<()> {
        self.singles.insert(id_of(subrows.first()?.get())?, subrows.iter().map(|it| it.get().into()).collect());
        if self.path.is_some() {
            self.write(&format!("+{}\n", serde_json::to_string(subrows).ok()?));
        }
        Some(())
    }

    /// After a failure nothing more is written, or the file would have a gap.
    fn write(&mut self, lines: &str) {
        self.path.take_if(|path| {
            File::options().append(true).open(path).and_then(|mut it| it.write_all(lines.as_bytes())).is_err()
        });
    }

    /// Its subrows, or none where there is no such row. `None` if that is not known yet.
    pub fn by_id(&self, id: u32) -> Option<Vec<&str>> {
        if let Some(subrows) = self.singles.get(&id) {
            return Some(subrows.iter().map(AsRef::as_ref).collect());
        }
        let found: Vec<_> = self.rows.iter().filter(|it| it.0 == id).map(|it| &*it.1).collect();
        // The last row that is kept may lack subrows.
        (self.is_whole() || !found.is_empty() && self.rows.last()?.0 != id).then_some(found)
    }

    /// A cell's place in a row. `RowId` is the first.
    pub fn field(&self, name: &str) -> Result<usize> {
        let names = || ["RowId"].into_iter().chain(self.header.fields.iter().map(|it| it.name.as_str()));
        names().position(|it| it.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let hint = text::nearest(name, names()).map(|nearest| format!("Did you mean {nearest}?"));
            refusal(Code::InvalidArguments, "field_not_found", format!("The sheet has no field {}", text::quote(name)))
                .hint(hint.unwrap_or("game_data_describe_sheet lists them.".into()))
        })
    }

    /// With no names, all but the id.
    pub fn fields(&self, names: &[String]) -> Result<Vec<usize>> {
        if names.is_empty() {
            Ok((1..=self.header.fields.len()).collect())
        } else {
            names.iter().map(|it| self.field(it)).collect()
        }
    }

    pub fn project(&self, row: &str, fields: &[usize]) -> Arguments {
        let cells: Vec<Value> = serde_json::from_str(row).unwrap_or_default();
        let name = |at: usize| at.checked_sub(1).map_or("RowId", |at| &self.header.fields[at].name);
        fields.iter().map(|at| (name(*at).into(), cells.get(*at).cloned().unwrap_or_default())).collect()
    }

    pub fn row_at(&self, index: usize) -> (u32, &str) {
        (self.rows[index].0, &self.rows[index].1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_file_that_is_cut_anywhere_gives_whole_rows_and_takes_the_rest(cut in 0..200u64) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("sheet");
            let rows: Vec<_> = (0..9).map(|id| RawValue::from_string(format!("[{id},\"竜\\n\"]")).unwrap()).collect();
            let mut whole = Sheet::create(Header { row_count: 9, typed: true, fields: Vec::new() }, Some(path.clone()));
            whole.add_single(&rows[7..8]);
            whole.append(&rows);
            let file = File::options().write(true).open(&path).unwrap();
            file.set_len(cut.min(file.metadata().unwrap().len())).unwrap();
            if let Some(mut part) = Sheet::load(path.clone()) {
                part.append(&rows[part.kept()..]);
                prop_assert_eq!(Sheet::load(path).unwrap().rows, whole.rows);
            } else {
                prop_assert!(cut < 40);
            }
        }
    }
}
