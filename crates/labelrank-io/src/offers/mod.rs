//! The labels that are available to each case, and their varying features.

mod layout;
pub mod unlabeled;

use indexmap::IndexMap;
use labelrank::{Column, Features, Labels, Offers, Scores};
use layout::Layout;
pub use layout::labels_in_header;

use crate::cases::with_other_roles;
use crate::cell::Style;
use crate::conventions::{Conventions, OfferColumns};
use crate::error::{Error, Result, refuse};
use crate::features::{ColumnReader, Frame, Repeats, review};
use crate::memory::reserve;
use crate::notice::Notice;
use crate::options::{Content, ReadOptions};
use crate::per_label::LabelNames;
use crate::summary::Role;
use crate::table::{Row, Table};
use crate::wording::{Tally, quoted};

/// What is known before the table is read.
pub struct Expected<'a> {
    /// A wide table needs them.
    pub labels: Option<&'a Labels>,
    pub label_patterns: &'a [String],
    /// The varying features of a model.
    pub columns: Option<&'a [Column]>,
    /// Where labels are only positions, those that had no features in training.
    pub bare: Option<&'a [String]>,
    /// The columns of the target.
    pub taken: Vec<usize>,
}

pub struct OfferReader {
    layout: Layout,
    /// A row for each pair.
    frame: Frame,
    pairs: Vec<(usize, usize)>,
    /// In a long table: each pair's line, and each label as it is spelled with its first line.
    lines: Vec<u64>,
    spellings: IndexMap<String, u64>,
    /// For each feature, its missing cells.
    blanks: Vec<Tally>,
    /// Whether a case may have several rows for a label, of which the first counts.
    allows_repeats: bool,
    /// Whether the pairs are those that are ruled out, since one without a row is available.
    lists_exclusions: bool,
    is_unlabeled: bool,
    /// Whether an option may lack all features.
    expects_bare: bool,
    has_bare: bool,
}

impl OfferReader {
    pub fn open(
        table: &Table,
        options: &ReadOptions,
        columns: &OfferColumns,
        mut expected: Expected,
    ) -> Result<Self> {
        expected.taken.extend(with_other_roles(table, options)?);
        let layout = match (&options.label_column, expected.labels) {
            (Some(label), _) => Layout::long(table, label, columns, &expected.taken)?,
            (None, Some(labels)) => {
                let names = LabelNames::new(labels, expected.label_patterns);
                Layout::wide(table, &names, columns, &expected)?
            }
            (None, None) => refuse!(["`available` needs the labels here; list them in `labels`"]),
        };
        let frame = Frame::new(layout.readers(table, expected.columns, &options.categorical)?);
        let (pairs, lines, spellings) = Default::default();
        Ok(Self {
            blanks: vec![Tally::default(); layout.names.len()],
            layout,
            frame,
            pairs,
            lines,
            spellings,
            is_unlabeled: columns.is_unlabeled,
            expects_bare: columns.is_unlabeled && expected.bare.is_none_or(|it| !it.is_empty()),
            has_bare: false,
            allows_repeats: options.choice.is_none(),
            lists_exclusions: options.content == Content::Screen
                && options.label_column.is_some()
                && columns.varying.is_empty(),
        })
    }

    /// The columns that it reads.
    pub fn columns(&self) -> Vec<(usize, Role)> {
        let slots = self.layout.slots.iter();
        let varying =
            slots.clone().flat_map(|slot| &slot.varying).map(|it| (it.index, Role::Varying));
        varying
            .chain(slots.flat_map(|slot| &slot.available).map(|it| (it.index, Role::Available)))
            .collect()
    }

    /// Reads each feature as the training table with these conventions had it.
    pub fn follow(&mut self, conventions: &Conventions) {
        for slot in &mut self.layout.slots {
            let fields = slot.varying.iter_mut().zip(&self.layout.names);
            fields.for_each(|(field, name)| field.notation.follow(conventions.style(name)));
        }
    }

    /// What a model should remember of each varying feature.
    pub fn styles(&self) -> impl Iterator<Item = (String, Style)> {
        self.frame.readers.iter().map(|reader| (reader.name.clone(), reader.style()))
    }

    pub fn read(&mut self, case: usize, row: &Row) -> Result<()> {
        for (mut label, slot) in self.layout.slots.iter_mut().enumerate() {
            let is_empty = self.is_unlabeled && slot.varying.iter().all(|it| it.is_missing(row));
            // The empty cells of a wide table are a position that this case does not use.
            if is_empty && self.layout.label.is_none() && !slot.is_bare {
                continue;
            }
            if slot.available.as_ref().map_or(Ok(true), |field| field.truth(row))?
                == self.lists_exclusions
            {
                continue;
            }
            if let Some(column) = &mut self.layout.label {
                let name = column.label(row)?;
                label = match self.spellings.get_index_of(name.as_ref()) {
                    Some(known) => known,
                    None => self.spellings.insert_full(name.into_owned(), row.line).0,
                };
                reserve!(self.lines, 1);
                self.lines.push(row.line);
            }
            reserve!(self.pairs, 1);
            self.pairs.push((case, label));
            self.frame.add_case()?;
            if let Some(field) = slot.varying.first().filter(|_| is_empty && !self.expects_bare) {
                let cause = "this option has no features, and the model has met no such option; fill them in, or leave it out";
                return Err(field.place(row, Error::new(cause)));
            }
            if is_empty {
                self.has_bare = true;
                continue;
            }
            // One reader serves a feature's columns in turn, so that they share their levels.
            let mut swap = |readers: &mut [ColumnReader]| {
                let fields = readers.iter_mut().zip(&mut slot.varying);
                fields.for_each(|(reader, field)| std::mem::swap(&mut reader.field, field));
            };
            swap(&mut self.frame.readers);
            self.frame.fill(self.pairs.len() - 1, 0, row, Repeats::Refuse)?;
            swap(&mut self.frame.readers);
            let cells = self.frame.last_row().iter().zip(&mut self.blanks);
            cells.filter(|(cell, _)| cell.is_nan()).for_each(|(_, blanks)| blanks.add(row.line));
        }
        Ok(())
    }

    /// In a wide table, the labels that have a column for their availability.
    pub fn restricted(&self, labels: &Labels) -> Vec<String> {
        let slots =
            self.layout.slots.iter().zip(labels.names()).filter(|_| self.layout.label.is_none());
        slots.filter(|(slot, _)| slot.available.is_some()).map(|(_, name)| name.clone()).collect()
    }

    /// The labels of a wide table that have no features; for a long one, a name if any option had none.
    pub fn bare(&self, labels: &Labels) -> Vec<String> {
        match self.layout.label {
            Some(_) => Vec::from_iter(self.has_bare.then(|| "none".to_owned())),
            None => self
                .layout
                .slots
                .iter()
                .zip(labels.names())
                .filter(|it| it.0.is_bare)
                .map(|it| it.1.clone())
                .collect(),
        }
    }

    /// Refuses a column whose kind was guessed wrongly.
    pub fn review(&mut self) -> Result<()> {
        (0..self.frame.readers.len()).try_for_each(|at| review(&mut self.frame, at).map(drop))
    }

    /// Moves out the offers of the cases read so far. No exclusion undoes one of their `scores`.
    pub fn take(
        &mut self,
        n_cases: usize,
        labels: &Labels,
        scores: Option<&Scores>,
    ) -> Result<Offers> {
        let mut features = self.frame.take(&Vec::from_iter(0..self.frame.readers.len()))?;
        let (mut pairs, lines) = (std::mem::take(&mut self.pairs), std::mem::take(&mut self.lines));
        if let Some(column) = &self.layout.label {
            let names = LabelNames::new(labels, &[]);
            let place = |error: Error, line: u64| error.at_line(line).in_column(&column.name);
            let found = self
                .spellings
                .drain(..)
                .map(|(it, line)| names.require(&it).map_err(|e| place(e, line)));
            let found = found.collect::<Result<Vec<_>>>()?;
            pairs.iter_mut().for_each(|pair| pair.1 = found[pair.1]);
            crate::memory::require(8 * (3 * pairs.len() + features.values().len()))?;
            let mut order = Vec::from_iter(0..pairs.len());
            order.sort_by_key(|&at| pairs[at]);
            let is_repeat = |two: &&[usize]| pairs[two[0]] == pairs[two[1]];
            let differs = |two: &&[usize]| {
                let mut cells = features.row(two[0]).iter().zip(features.row(two[1]));
                !self.allows_repeats || cells.any(|(a, b)| a.to_bits() != b.to_bits())
            };
            if let Some(two) = order.windows(2).filter(is_repeat).find(differs) {
                let name = quoted(&labels.names()[pairs[two[1]].1]);
                let cause = format!(
                    "this id has a different, earlier row for {name}, on line {}",
                    lines[two[0]]
                );
                return Err(place(Error::new(cause), lines[two[1]]));
            }
            order.dedup_by_key(|at| pairs[*at]);
            (features, pairs) =
                (features.select(&order), order.iter().map(|&at| pairs[at]).collect());
        }
        if self.lists_exclusions {
            let is_measured = |(case, label): (usize, usize)| {
                scores.is_some_and(|it| !it.row(case)[label].is_nan())
            };
            crate::memory::require(16 * n_cases * labels.count())?;
            let all =
                (0..n_cases).flat_map(|case| (0..labels.count()).map(move |label| (case, label)));
            pairs = all
                .filter(|&pair| is_measured(pair) || pairs.binary_search(&pair).is_err())
                .collect();
            features = Features::new(Vec::new(), pairs.len(), Vec::new())?;
        }
        Ok(Offers::new(n_cases, labels.count(), &pairs, features)?.unlabeled(self.is_unlabeled))
    }

    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        let blanks = self.layout.names.iter().zip(&self.blanks).filter_map(|(name, cells)| {
            Some(Notice::BlankVarying { column: name.clone(), cells: cells.any()? })
        });
        self.frame.readers.iter().flat_map(ColumnReader::notices).chain(blanks)
    }
}
