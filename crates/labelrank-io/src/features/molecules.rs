//! Columns of SMILES.

use std::borrow::Cow;

use foldhash::HashMap;
use labelrank::Molecule;
use labelrank::internal::molecule_key;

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

/// Answers such as CCBCB have neither rings, branches nor double bonds.
fn has_shape(smiles: &str) -> bool {
    smiles.contains(['1', '(', '=', '#', '['])
}

/// The spellings of the molecules that name cases or labels.
#[derive(Debug, Default)]
pub struct Spellings {
    /// By key, and by each spelling: the first.
    firsts: [HashMap<String, String>; 2],
}

impl Spellings {
    /// The first spelling of a name that is plainly a molecule, and else the name itself.
    #[inline]
    pub fn first<'a>(&mut self, name: Cow<'a, str>) -> Cow<'a, str> {
        if !(is_plain(&name) && has_shape(&name)) {
            return name;
        }
        let [by_key, by_spelling] = &mut self.firsts;
        let first = || match molecule_key(&name) {
            Some(key) => by_key.entry(key).or_insert_with(|| name.to_string()).clone(),
            None => name.to_string(),
        };
        by_spelling.entry(name.to_string()).or_insert_with(first).clone().into()
    }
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
    let has_shape = valid.iter().any(|it| has_shape(it));
    let n_plain = valid.iter().filter(|it| is_plain(it)).count();
    match is_named {
        true => n_plain > 0 || 2 * valid.len() > cells.len(),
        false => has_shape && 2 * valid.len() > cells.len() && 3 * n_plain >= cells.len(),
    }
}

pub fn parse(cell: &str) -> Result<Molecule> {
    Molecule::parse(cell).map_err(|cause| Error::new(format!("{} {cause}", quoted(cell))))
}
