//! The values of all columns, a row for each case, filled from one table or several.

use labelrank::{ColumnKind, Features};

use super::ColumnReader;
use crate::error::{Error, Result};
use crate::limits;
use crate::memory::reserve;
use crate::notice::Difference;
use crate::summary::Role;
use crate::table::Row;
use crate::wording::Tally;

/// What to do when two rows of one id differ in a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    Refuse,
    /// The column describes the measurement, not the case.
    LeaveOut,
    Average,
    KeepFirst,
}

pub struct Frame {
    pub readers: Vec<ColumnReader>,
    n_rows: usize,
    values: Vec<f64>,
    /// For each value that is an average, how many cells it is of. Empty if there is none.
    counts: Vec<u32>,
}

impl Frame {
    pub fn new(readers: Vec<ColumnReader>) -> Self {
        Self { readers, n_rows: 0, values: Vec::new(), counts: Vec::new() }
    }

    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// Adds a case whose cells are all missing.
    pub fn add_case(&mut self) -> Result<()> {
        self.n_rows += 1;
        limits::check_table(self.n_rows, self.readers.len())?;
        reserve!(self.values, self.readers.len());
        self.values.resize(self.n_rows * self.readers.len(), f64::NAN);
        Ok(())
    }

    /// Fills a case's cells from a row of one table.
    pub fn fill(&mut self, case: usize, part: usize, row: &Row, repeats: Repeats) -> Result<()> {
        let width = self.readers.len();
        if repeats == Repeats::Average {
            reserve!(self.counts, self.values.len() - self.counts.len());
            self.counts.resize(self.values.len(), 1);
        }
        let cells = self.readers.iter_mut().zip(&mut self.values[case * width..][..width]);
        for (at, (reader, slot)) in cells.enumerate() {
            if reader.part != part || reader.difference.is_some() {
                continue;
            }
            let may_leave_out = repeats == Repeats::LeaveOut && reader.role == Role::Feature;
            let is_molecule = reader.kind == Some(ColumnKind::Molecule);
            let value = match reader.read(row) {
                Ok(value) => value,
                Err(error) if may_leave_out && !is_molecule => {
                    reader.fault.get_or_insert(error);
                    continue;
                }
                Err(error) => return Err(error),
            };
            if slot.is_nan() {
                *slot = value;
                reader.n_filled += usize::from(!value.is_nan());
            } else if !value.is_nan() {
                match repeats {
                    Repeats::Average if reader.kind == Some(ColumnKind::Number) => {
                        let count = &mut self.counts[case * width + at];
                        *count = count.saturating_add(1);
                        *slot += (value - *slot) / f64::from(*count);
                    }
                    Repeats::Average | Repeats::KeepFirst => {}
                    _ if reader.agrees(value, *slot) => {}
                    _ if may_leave_out => {
                        let (column, cell) =
                            (reader.name.clone(), reader.field.cell(row).to_owned());
                        reader.difference =
                            Some(Difference { column, cell, place: Tally::once(row.line) });
                    }
                    _ => {
                        let cause = "the cell differs from an earlier row with the same id";
                        return Err(reader.field.place(row, Error::new(cause)));
                    }
                }
            }
        }
        Ok(())
    }

    pub fn last_row(&self) -> &[f64] {
        &self.values[self.values.len() - self.readers.len()..]
    }

    /// The distinct cells of a category or a column of numbers, each with its count; none if there are over `most`.
    pub fn tally(&self, index: usize, most: usize) -> Vec<(String, usize)> {
        let mut counts = indexmap::IndexMap::<u64, usize>::new();
        for value in self.column(index).filter(|value| !value.is_nan()) {
            *counts.entry(value.to_bits()).or_default() += 1;
            if counts.len() > most {
                return Vec::new();
            }
        }
        let spelled = |value: f64| {
            self.readers[index]
                .level_names()
                .nth(value as usize)
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        counts.into_iter().map(|(bits, count)| (spelled(f64::from_bits(bits)), count)).collect()
    }

    pub fn column(&self, index: usize) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().skip(index).step_by(self.readers.len()).copied()
    }

    /// Turns a category's levels into the booleans that they spell.
    pub(super) fn recode_as_booleans(&mut self, index: usize, truths: &[bool]) {
        let cells = self.values.iter_mut().skip(index).step_by(self.readers.len());
        cells.filter(|cell| !cell.is_nan()).for_each(|cell| *cell = truths[*cell as usize].into());
        self.readers[index].kind = Some(ColumnKind::Boolean);
    }

    /// Moves the cases out, with the columns `kept`, which must ascend.
    pub fn take(&mut self, kept: &[usize]) -> Result<Features<'static>> {
        let (mut values, n_rows) =
            (std::mem::take(&mut self.values), std::mem::take(&mut self.n_rows));
        self.counts.clear();
        let width = self.readers.len();
        if kept.len() < width {
            let sources = (0..n_rows).flat_map(|row| kept.iter().map(move |at| row * width + at));
            sources.enumerate().for_each(|(to, from)| values[to] = values[from]);
            values.truncate(n_rows * kept.len());
        }
        values.shrink_to_fit();
        let columns = kept.iter().map(|&index| self.readers[index].take_column()).collect();
        Ok(Features::new(columns, n_rows, values)?)
    }
}
