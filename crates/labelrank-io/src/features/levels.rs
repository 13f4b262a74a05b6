//! The values of a category.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::Result;
use crate::cell::text;
use crate::memory::reserve;

#[derive(Default)]
pub struct Levels {
    names: IndexSet<String, RandomState>,
    /// How many of the names come from a model.
    n_known: usize,
    /// The known levels by [`alias`], for a cell that is spelled a little differently.
    aliases: HashMap<String, usize>,
}

fn alias(name: &str) -> String {
    text::whole_number(name).unwrap_or(&text::normalize(text::trim(name))).to_lowercase()
}

impl Levels {
    pub fn known(names: &[String]) -> Self {
        Self {
            names: names.iter().cloned().collect(),
            n_known: names.len(),
            aliases: names.iter().enumerate().rev().map(|(at, name)| (alias(name), at)).collect(),
        }
    }

    /// The level that a cell names, added if it is new.
    pub fn intern(&mut self, cell: &str) -> Result<usize> {
        let name = text::name(cell);
        let by_alias = || (self.n_known > 0).then(|| self.aliases.get(&alias(&name)).copied())?;
        if let Some(level) = self.names.get_index_of(name.as_ref()).or_else(by_alias) {
            return Ok(level);
        }
        reserve!(self.names, 1);
        Ok(self.names.insert_full(name.into_owned()).0)
    }

    /// Whether a model is at hand and has not met the level.
    pub fn is_unseen(&self, level: usize) -> bool {
        self.n_known > 0 && level >= self.n_known
    }

    pub fn names(&self) -> &IndexSet<String, RandomState> {
        &self.names
    }

    /// All names. Those not known beforehand are then forgotten, so that a stream stays lean.
    pub fn take(&mut self) -> Vec<String> {
        let added: Vec<String> = self.names.drain(self.n_known..).collect();
        self.names.iter().cloned().chain(added).collect()
    }
}
