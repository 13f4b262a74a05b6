//! Columns of SMILES.

use labelrank::Molecule;

use crate::cell::outcome::words;
use crate::error::{Error, Result};
use crate::table::Table;
use crate::wording::quoted;

/// So many distinct cells are enough to tell.
const SAMPLE: usize = 40;

/// Whether no name or code would look so. `CO`, `SN` and `NO` are molecules too, but seldom meant as such.
fn is_plain(smiles: &str) -> bool {
    let is_carbon = |it: &char| matches!(it, 'C' | 'c');
    smiles.len() >= 5 && smiles.chars().filter(is_carbon).count() >= 3
}

/// Whether a column is plainly SMILES, even if some of its cells are faulty. Call it before reading rows.
pub fn holds_smiles(table: &Table, index: usize) -> bool {
    let mut cells = indexmap::IndexSet::new();
    let mut texts = table.sample(index).filter(|it| it.contains(char::is_alphabetic));
    while let Some(cell) = texts.next().filter(|_| cells.len() < SAMPLE) {
        cells.insert(cell);
    }
    let is_named = words(&table.header.names()[index]).iter().any(|it| it.contains("smiles"));
    if !is_named && 3 * cells.iter().filter(|it| is_plain(it)).count() < cells.len() {
        return false;
    }
    let valid = Vec::from_iter(cells.iter().filter(|it| Molecule::parse(it).is_ok()));
    // Answers such as CCBCB have neither rings, branches nor double bonds.
    let has_shape = valid.iter().any(|it| it.contains(['1', '(', '=', '#', '[']));
    let n_plain = valid.iter().filter(|it| is_plain(it)).count();
    match is_named {
        true => n_plain > 0 || 2 * valid.len() > cells.len(),
        false => has_shape && 2 * valid.len() > cells.len() && 3 * n_plain >= cells.len(),
    }
}

pub fn parse(cell: &str) -> Result<Molecule> {
    Molecule::parse(cell).map_err(|cause| Error::new(format!("{} {cause}", quoted(cell))))
}
