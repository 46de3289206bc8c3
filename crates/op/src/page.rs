use std::io;

use serde::Serialize;

use crate::{ANSWER_LIMIT, Error, Result};

/// The bytes of JSON that an answer's lists may still take.
pub struct Budget(usize);

impl Budget {
    /// Half of an answer, since its text repeats it, less room for the fields around the lists.
    pub const TOOL: usize = ANSWER_LIMIT / 2 - 750;
    /// A resource has no text form, but travels escaped inside a string.
    pub const RESOURCE: usize = ANSWER_LIMIT * 3 / 4;

    pub fn new(bytes: usize) -> Self {
        Self(bytes)
    }

    pub fn left(&self) -> usize {
        self.0
    }

    /// Charges for `value`, and says whether it fitted.
    pub fn spend(&mut self, value: &impl Serialize) -> bool {
        serde_json::to_writer(&mut *self, value).is_ok()
    }

    /// As many of `items` as fit, and at least one, so that paging always moves on.
    pub fn take<T: Serialize>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        items
            .into_iter()
            .enumerate()
            .take_while(|(n, item)| self.spend(item) || *n == 0)
            .map(|(_, item)| item)
            .collect()
    }
}

impl io::Write for Budget {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let left = self.0.checked_sub(bytes.len());
        self.0 = left.unwrap_or(0);
        left.map(|_| bytes.len()).ok_or_else(|| io::ErrorKind::StorageFull.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The part of a list that a caller asked for.
#[derive(Clone, Copy)]
pub struct Window {
    pub start: usize,
    pub limit: usize,
}

impl Window {
    pub fn new(cursor: Option<&str>, limit: usize) -> Result<Self> {
        let start = cursor.map(str::trim).filter(|cursor| !cursor.is_empty()).map_or(Ok(0), str::parse::<u32>);
        let start = start.map_err(|_| Self::bad_cursor())?;
        Ok(Self { start: start as usize, limit })
    }

    /// From the cursor on, as much as fits.
    pub fn from_cursor(cursor: Option<&str>) -> Result<Self> {
        Self::new(cursor, u32::MAX as usize)
    }

    pub fn bad_cursor() -> Error {
        Error::invalid("`cursor` is not one that this tool gave out.").hint("Pass `nextCursor` from the last answer.")
    }

    pub fn end(self) -> usize {
        self.start.saturating_add(self.limit)
    }

    /// The window's share of `all`, made into rows while the budget lasts.
    pub fn rows<T, R: Serialize>(
        self,
        all: impl IntoIterator<Item = T>,
        budget: &mut Budget,
        row: impl FnMut(T) -> R,
    ) -> Vec<R> {
        budget.take(all.into_iter().skip(self.start).take(self.limit).map(row))
    }

    pub fn next_cursor(self, shown: usize, total: usize) -> Option<String> {
        (self.start + shown < total).then(|| (self.start + shown).to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_cover_a_list_once_whatever_the_budget() {
        let all: Vec<String> = (0..40).map(|n| "x".repeat(n * 3)).collect();
        for bytes in [0, 50, 400, 100_000] {
            let (mut seen, mut cursor) = (Vec::new(), None::<String>);
            loop {
                let window = Window::new(cursor.as_deref(), 7).unwrap();
                let rows = window.rows(&all, &mut Budget::new(bytes), Clone::clone);
                cursor = window.next_cursor(rows.len(), all.len());
                seen.extend(rows);
                if cursor.is_none() {
                    break;
                }
            }
            assert_eq!(seen, all);
        }
        assert!(Window::new(Some("-1"), 7).is_err());
    }
}
