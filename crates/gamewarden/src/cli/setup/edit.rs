//! Changes to a TOML file that keep its comments and its spelling.

use gamewarden_op::{Code, Error, Result};
use toml_edit::{Item, Table, TableLike, Value};

pub fn section<'a>(parent: &'a mut Table, name: &str) -> Result<&'a mut dyn TableLike> {
    let name = spelling(parent, name);
    let found = parent.entry(&name).or_insert_with(toml_edit::table).as_table_like_mut();
    found.ok_or_else(|| {
        Error::new(Code::InvalidConfig, format!("`{name}` is not a table, so nothing was changed."))
            .hint("Repair it by hand.")
    })
}

pub fn set(table: &mut dyn TableLike, key: &str, text: &str) {
    let key = spelling(table, key);
    let (item, mut value) = (table.entry(&key).or_insert(Item::None), Value::from(text));
    item.as_value().into_iter().for_each(|old| value.decor_mut().clone_from(old.decor()));
    *item = Item::Value(value);
}

/// An empty setting counts as none, and removing its line would take the comments along.
pub fn clear(table: &mut dyn TableLike, key: &str) {
    if table.contains_key(&spelling(table, key)) {
        set(table, key, "");
    }
}

fn spelling(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(name, _)| name).find(|name| name.eq_ignore_ascii_case(key)).unwrap_or(key).into()
}
