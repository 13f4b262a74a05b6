//! A column that a table lacks: each row's place among those of its case.

use foldhash::HashMap;

use super::{Header, Row};
use crate::cell::text;
use crate::error::Result;
use crate::memory::reserve;

/// Its name.
pub const POSITION: &str = "(position)";

pub(super) struct Positions {
    /// The columns that name a case.
    id: Vec<usize>,
    /// The table's own.
    pub header: Header,
    counts: HashMap<String, i64>,
    key: String,
}

impl Positions {
    pub fn new(id: Vec<usize>, header: Header) -> Self {
        Self { id, header, counts: HashMap::default(), key: String::new() }
    }

    pub fn number(&mut self, row: &mut Row) -> Result<()> {
        self.key.clear();
        for cell in self.id.iter().map(|&at| row.cell(at)) {
            self.key.extend([text::whole_number(cell).unwrap_or(cell), "\0"]);
        }
        if !self.counts.contains_key(&self.key) {
            reserve!(self.counts, 1);
            self.counts.insert(self.key.clone(), 0);
        }
        row.set_width(self.header.names().len());
        if let Some(count) = self.counts.get_mut(&self.key) {
            *count += 1;
            row.push_integer(*count);
        }
        Ok(())
    }
}
