//! Keeps one copy of each text that many documents repeat.

use std::sync::Arc;

#[derive(Default)]
pub struct Texts(foldhash::HashSet<Arc<str>>);

impl Texts {
    pub fn share(&mut self, text: &mut Arc<str>) {
        match self.0.get(text) {
            Some(known) => text.clone_from(known),
            None => _ = self.0.insert(text.clone()),
        }
    }
}
