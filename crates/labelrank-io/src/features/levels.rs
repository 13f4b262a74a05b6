//! The values of a category.

use std::cell::OnceCell;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::cell::text;
use crate::error::Result;
use crate::memory::reserve;
use crate::table::Cell;

#[derive(Default)]
pub struct Levels {
    names: IndexSet<String, RandomState>,
    /// How many of the names come from a model.
    n_known: usize,
    /// Whether a cell that is spelled a little differently is another level.
    pub is_exact: bool,
    /// The known levels by [`alias`], for a cell that is spelled a little differently.
    aliases: OnceCell<HashMap<String, usize>>,
    /// Those that spell a number, by its bits, for a typed cell that has no spelling of its own.
    numbers: OnceCell<HashMap<u64, usize>>,
}

fn alias(name: &str) -> String {
    text::whole_number(name).unwrap_or(&text::normalize(text::trim(name))).to_lowercase()
}

impl Levels {
    pub fn known(names: &[String]) -> Self {
        Self { names: names.iter().cloned().collect(), n_known: names.len(), ..Self::default() }
    }

    /// The model's level that is spelled exactly so.
    pub fn exactly(&self, spelling: &str) -> Option<usize> {
        self.names.get_index_of(spelling).filter(|&level| level < self.n_known)
    }

    /// The level that earlier cells with this very text gave, if there is no model.
    #[inline]
    pub fn found(&self, text: &str) -> Option<usize> {
        let is_plain = !self.has_model() && !text.starts_with(['\'', '#']);
        is_plain.then(|| self.names.get_index_of(text)).flatten()
    }

    /// The model's level that a cell means, although it is spelled otherwise.
    fn alike(&self, cell: Cell, name: &str) -> Option<usize> {
        let known = || self.names.iter().take(self.n_known).enumerate().rev();
        let aliases = self.aliases.get_or_init(|| known().map(|(at, n)| (alias(n), at)).collect());
        aliases.get(&alias(name)).copied().or_else(|| {
            let Cell::Number(number) = cell else { return None };
            let bits = |(at, name): (_, &String)| Some((name.parse::<f64>().ok()?.to_bits(), at));
            let numbers = self.numbers.get_or_init(|| known().filter_map(bits).collect());
            numbers.get(&number.to_bits()).copied()
        })
    }

    /// The level that a cell names, added if it is new.
    pub fn intern(&mut self, cell: Cell, spelling: &str) -> Result<usize> {
        // A name has passed through no spreadsheet, so it has no escape to undo.
        let name = match cell {
            Cell::Name(_) => match self.exactly(spelling) {
                Some(level) => return Ok(level),
                None => text::normalize(spelling),
            },
            _ => text::name(spelling),
        };
        let alike = || (self.has_model() && !self.is_exact).then(|| self.alike(cell, &name))?;
        if let Some(level) = self.names.get_index_of(name.as_ref()).or_else(alike) {
            return Ok(level);
        }
        reserve!(self.names, 1);
        Ok(self.names.insert_full(name.into_owned()).0)
    }

    pub fn forget_last(&mut self) {
        self.names.pop();
    }

    pub fn has_model(&self) -> bool {
        self.n_known > 0
    }

    /// Whether a model is at hand and has not met the level.
    pub fn is_unseen(&self, level: usize) -> bool {
        self.has_model() && level >= self.n_known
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
