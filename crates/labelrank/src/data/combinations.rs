//! Labels that are combinations of parts, such as a base and a solvent.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Column, ColumnKind, Features, Labels};
use crate::base::{Result, limits};

/// What stands between the parts in the name of a label that is a combination.
pub const PART_SEPARATOR: &str = " + ";

/// The features of labels that are named `x + y` after their first few categories.
#[derive(Clone, Copy)]
pub struct Combinations<'a> {
    features: &'a Features<'a>,
    n_parts: usize,
}

impl<'a> Combinations<'a> {
    /// `None` unless the labels that have a row of `features` are such.
    pub fn of(labels: &Labels, features: &'a Features<'a>) -> Option<Self> {
        let n_categories =
            features.columns().iter().take_while(|it| it.kind() == ColumnKind::Category).count();
        (2..=n_categories).map(|n_parts| Self { features, n_parts }).find(|it| {
            let mut names = labels.names().iter().enumerate().take(features.n_rows());
            names.all(|(label, name)| {
                !features.row(label)[..it.n_parts].iter().any(|code| code.is_nan())
                    && it.parts_of(label).join(PART_SEPARATOR) == *name
            })
        })
    }

    /// A category for each part.
    pub fn parts(&self) -> &'a [Column] {
        &self.features.columns()[..self.n_parts]
    }

    /// The level that a label has of a part.
    pub fn level(&self, label: usize, part: usize) -> usize {
        self.features.row(label)[part] as usize
    }

    /// The name of each of a label's parts.
    pub fn parts_of(&self, label: usize) -> Vec<&'a str> {
        self.parts()
            .iter()
            .enumerate()
            .map(|(at, part)| &*part.levels()[self.level(label, at)])
            .collect()
    }

    /// Every combination of the parts' levels, if there are at most so many.
    pub fn all(&self, most: usize) -> Result<Vec<Vec<&'a str>>> {
        let count =
            self.parts().iter().fold(1, |count: usize, it| count.saturating_mul(it.levels().len()));
        limits::check("combinations", count, most)?;
        Ok(self.parts().iter().fold(vec![Vec::new()], |starts, part| {
            let longer = |start: &Vec<&'a str>| {
                Vec::from_iter(part.levels().iter().map(|it| [&start[..], &[it.as_str()]].concat()))
            };
            starts.iter().flat_map(longer).collect()
        }))
    }

    /// The cell for each level of a part, if that alone decides the column. Missing cells say nothing.
    fn by_level(&self, column: usize, part: usize) -> Option<Vec<f64>> {
        let mut cells = vec![f64::NAN; self.parts()[part].levels().len()];
        for label in 0..self.features.n_rows() {
            let (known, cell) =
                (&mut cells[self.level(label, part)], self.features.row(label)[column]);
            if known.is_nan() {
                *known = cell;
            } else if !cell.is_nan() && !self.features.columns()[column].agrees(*known, cell) {
                return None;
            }
        }
        Some(cells)
    }

    /// The part that alone decides a column. Where several would, as in a list of few combinations,
    /// it is the one that the column is named after, or else the one with the fewest levels.
    pub fn part_of(&self, column: usize) -> Option<usize> {
        let words = |column: &Column| {
            let name = column.name().to_lowercase();
            Vec::from_iter(name.split(|it: char| !it.is_alphanumeric()).map(str::to_owned))
        };
        let own = words(&self.features.columns()[column]);
        let fit = |part: usize| {
            let n_shared = words(&self.parts()[part]).iter().filter(|it| own.contains(it)).count();
            (n_shared, Reverse(self.parts()[part].levels().len()))
        };
        let deciding = (0..self.n_parts).filter(|&part| self.by_level(column, part).is_some());
        let best = deciding.clone().map(fit).max()?;
        let mut fitting = deciding.filter(|&part| fit(part) == best);
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// The same features, where a missing cell that follows from a part is filled in.
    pub fn completed(&self) -> Result<Features<'static>> {
        let all = Vec::from_iter((0..self.features.n_rows()).map(|label| self.parts_of(label)));
        let (own, following) = (self.features.values().iter(), self.describe(&all)?);
        let cells =
            own.zip(following.values()).map(|(&own, &it)| if own.is_nan() { it } else { own });
        Features::new(self.features.columns().to_vec(), all.len(), Vec::from_iter(cells))
    }

    /// The features of these combinations, whose parts may be new. One that follows from a known
    /// part is filled in, and the others are missing.
    pub fn describe(&self, combinations: &[Vec<&str>]) -> Result<Features<'static>> {
        let mut columns = self.features.columns().to_vec();
        let (width, mut values) =
            (columns.len(), vec![f64::NAN; combinations.len() * columns.len()]);
        for (at, part) in self.parts().iter().enumerate() {
            let mut levels = part.levels().to_vec();
            let mut codes: HashMap<&str, usize> =
                part.levels().iter().map(String::as_str).zip(0..).collect();
            for (cells, parts) in values.chunks_exact_mut(width).zip(combinations) {
                cells[at] = *codes.entry(parts[at]).or_insert_with(|| {
                    levels.push(parts[at].to_owned());
                    levels.len() - 1
                }) as f64;
            }
            columns[at] = Column::category(part.name(), levels);
        }
        for column in self.n_parts..width {
            let Some(part) = self.part_of(column) else { continue };
            let by_level = self.by_level(column, part).unwrap_or_default();
            for cells in values.chunks_exact_mut(width) {
                cells[column] = by_level.get(cells[part] as usize).copied().unwrap_or(f64::NAN);
            }
        }
        Features::new(columns, combinations.len(), values)
    }
}
