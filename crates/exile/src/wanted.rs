//! Finding a text in any letter case, with no folded copy of what is searched.

use gamewarden_op::{Error, Result};
use regex::{Regex, RegexBuilder};

pub struct Wanted(Regex);

impl Wanted {
    pub fn new(text: &str) -> Result<Self> {
        let built = RegexBuilder::new(&regex::escape(text.trim())).case_insensitive(true).build();
        built.map(Self).map_err(|_| Error::invalid("The query is too long.").hint("Give a shorter one."))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    /// Where it first starts.
    pub fn find(&self, text: &str) -> Option<usize> {
        self.0.find(text).map(|it| it.start())
    }
}
