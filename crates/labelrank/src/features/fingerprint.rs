//! Hashes of what rows and columns hold, whatever their order. They put a training set in an order
//! of its own, and find the rows that look alike.

use super::encoding::hash_molecule;
use crate::base::{Result, memory, mix};
use crate::data::{Column, ColumnKind, Dataset, Features, Objective, Observations, Points};

fn of_list(items: impl Iterator<Item = u64>) -> u64 {
    items.fold(0, |hash, item| mix(hash ^ item))
}

pub(super) fn of_text(text: &str) -> u64 {
    of_list(text.bytes().map(u64::from))
}

fn of_set(items: impl Iterator<Item = u64>) -> u64 {
    items.fold(0, |hash, item| hash.wrapping_add(mix(item)))
}

#[inline]
pub(super) fn bits(x: f64) -> u64 {
    if x.is_nan() { u64::MAX } else { (x + 0.0).to_bits() }
}

/// All that a model reads of one case.
pub(crate) fn hash_point(points: &Points, row: usize, n_labels: usize) -> u64 {
    let offered = points.offered(row, n_labels);
    let offers = (0..offered.count).flat_map(|slot| {
        offered.values(slot).iter().map(|&x| bits(x)).chain([offered.label(slot) as u64])
    });
    let sparse = points.sparse_row(row).iter().map(|cell| cell.0.into());
    of_list(points.row(row).iter().map(|&x| bits(x)).chain(sparse).chain(offers))
}

/// A table whose levels count by name.
struct Cells<'a> {
    features: &'a Features<'a>,
    levels: Vec<Vec<u64>>,
}

impl<'a> Cells<'a> {
    fn new(features: &'a Features<'a>) -> Self {
        let levels = |column: &Column| {
            let hash = |(at, name): (usize, &String)| {
                column.molecule(at as f64).map_or_else(|| of_text(name), hash_molecule)
            };
            column.levels().iter().enumerate().map(hash).collect()
        };
        Self { features, levels: features.columns().iter().map(levels).collect() }
    }

    #[inline]
    fn row(&self, row: usize) -> impl Iterator<Item = u64> {
        let cells = self.features.row(row).iter().zip(&self.levels);
        cells.map(|(&x, levels)| {
            levels.get(x as usize).filter(|_| !x.is_nan()).map_or(bits(x), |&it| it)
        })
    }
}

/// One for each of some rows of a data set.
pub(crate) struct Fingerprints<'a> {
    pub(super) data: &'a Dataset<'a>,
    pub(super) rows: &'a [usize],
    cells: Cells<'a>,
    /// Of each row's sparse features and offers.
    pub(super) extras: Vec<u64>,
    /// The labels in an order that their scores decide; empty unless scores are learned.
    pub labels: Vec<usize>,
}

impl<'a> Fingerprints<'a> {
    pub fn new(data: &'a Dataset<'a>, rows: &'a [usize], objective: Objective) -> Result<Self> {
        memory::require_for::<[u64; 16]>(rows.len())?;
        let (features, cells) = (data.features(), Cells::new(data.features()));
        let (mut labels, mut places) = (Vec::new(), Vec::from_iter(0..data.labels().count()));
        if let Some(scores) = data.scores().filter(|_| objective == Objective::Score) {
            let mut sums = vec![0_u64; places.len()];
            for &row in rows {
                let case = of_set(cells.row(row));
                let gains = scores.row(row).iter().map(|x| bits(scores.direction().sign() * x));
                sums.iter_mut()
                    .zip(gains)
                    .for_each(|(sum, x)| *sum = sum.wrapping_add(mix(x ^ case)));
            }
            labels = places.clone();
            labels.sort_by_key(|&label| sums[label]);
            labels.iter().enumerate().for_each(|(place, &label)| places[label] = place);
        }
        let varying = features.offers().map(|offers| (offers, Cells::new(offers.features())));
        let extra = |&row: &usize| {
            let sparse = features.sparse().into_iter().flat_map(|sparse| sparse.row(row));
            let offered = varying.iter().flat_map(|(offers, cells)| {
                let pairs = offers.pairs.of(row).zip(offers.labels(row));
                pairs.map(|(pair, &label)| {
                    of_list(cells.row(pair)) ^ places[usize::from(label)] as u64
                })
            });
            of_set(
                sparse.map(|&(at, x)| u64::from(at) << 32 | u64::from(x.to_bits())).chain(offered),
            )
        };
        Ok(Self { data, rows, extras: rows.iter().map(extra).collect(), cells, labels })
    }

    fn of_scores(&self, row: usize) -> u64 {
        of_list(self.data.scores().into_iter().flat_map(|scores| scores.row(row)).map(|&x| bits(x)))
    }

    /// What a row says: its gains if scores are learned, and otherwise its order.
    fn of_target(&self, observations: &Observations, row: usize) -> u64 {
        let Some(scores) = self.data.scores().filter(|_| !self.labels.is_empty()) else {
            return of_observation(observations, row);
        };
        of_list(self.labels.iter().map(|&it| bits(scores.direction().sign() * scores.row(row)[it])))
    }

    /// The places of the rows, and the columns, each in an order that their contents alone decide.
    pub fn order(&self, observations: &Observations) -> (Vec<usize>, Vec<usize>) {
        let said = Vec::from_iter(self.rows.iter().map(|&row| self.of_target(observations, row)));
        let mut columns = vec![0_u64; self.cells.levels.len()];
        for (&row, said) in self.rows.iter().zip(&said) {
            let whole = of_set(self.cells.row(row)) ^ said;
            let cells = columns.iter_mut().zip(self.cells.row(row));
            cells.for_each(|(sum, cell)| *sum = sum.wrapping_add(mix(cell ^ whole)));
        }
        let mut places = Vec::from_iter(0..self.rows.len());
        places.sort_by_cached_key(|&at| {
            let row = self.rows[at];
            let own = of_set(self.cells.row(row).zip(&columns).map(|(cell, column)| cell ^ column));
            let group = self.data.groups().map(|groups| groups[row]);
            (
                mix(own ^ self.extras[at]) ^ said[at],
                bits(self.data.weight(row)),
                self.of_scores(row),
                group,
                self.data.ids().map(|ids| of_text(&ids[row])),
            )
        });
        let mut layout = Vec::from_iter(0..columns.len());
        layout.sort_by_key(|&column| columns[column]);
        (places, layout)
    }

    /// All features of the row at this place; `None` if it has none.
    pub(super) fn of_look(&self, at: usize) -> Option<u64> {
        let (row, extra) = (self.rows[at], self.extras[at]);
        let is_blank = extra == 0 && self.data.features().row(row).iter().all(|x| x.is_nan());
        (!is_blank).then(|| of_list(self.cells.row(row)) ^ extra)
    }

    /// Its cells in these columns of numbers; `None` if all are missing.
    pub(super) fn of_numbers(&self, at: usize, columns: &[usize]) -> Option<u64> {
        let row = self.data.features().row(self.rows[at]);
        let cells = columns.iter().map(|&column| row.get(column).copied().unwrap_or(f64::NAN));
        cells.clone().any(|x| !x.is_nan()).then(|| of_list(cells.map(bits)))
    }

    /// Its free text; `None` if it has none.
    pub(super) fn of_words(&self, at: usize) -> Option<u64> {
        let cells = self.cells.row(self.rows[at]).zip(self.data.features().columns());
        let texts = cells
            .filter(|(cell, column)| column.kind() == ColumnKind::Text && *cell != bits(f64::NAN));
        texts.map(|it| it.0).reduce(|hash, text| mix(hash) ^ text)
    }
}

fn of_observation(observations: &Observations, row: usize) -> u64 {
    of_list(
        observations
            .row(row)
            .spans
            .iter()
            .map(|span| u64::from(span.lo) << 16 | u64::from(span.hi)),
    )
}
