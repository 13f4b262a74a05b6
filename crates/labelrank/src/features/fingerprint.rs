//! Hashes of what rows and columns hold, whatever their order. They put a training set in an order
//! of its own, and find the rows that are copies.

use std::collections::HashMap;

use crate::base::{Result, memory, mix};
use crate::data::{Column, ColumnKind, Dataset, Features, Objective, Observations, Points, folds};
use crate::math::pick;

/// Features tell cases apart if so few of a case's look-alikes are expected by chance.
const CHANCE_TWINS: f64 = 0.1;
/// The same where too many looks stand equally often. A full factorial design expects one.
const CHANCE_TWINS_IN_PEAK: f64 = 0.8;
/// With fewer distinct rows, or if most of them stand more often, the features are a few classes.
const MIN_DISTINCT: usize = 20;
const MAX_USUAL_COPIES: usize = 10;
/// Rows that look alike are different cases unless this share of them also says the same.
const AGREEING: f64 = 0.5;
const SAMPLE: usize = 2_000;

fn of_list(items: impl Iterator<Item = u64>) -> u64 {
    items.fold(0, |hash, item| mix(hash ^ item))
}

fn of_set(items: impl Iterator<Item = u64>) -> u64 {
    items.fold(0, |hash, item| hash.wrapping_add(mix(item)))
}

#[inline]
fn bits(x: f64) -> u64 {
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
            column.levels().iter().map(|it| of_list(it.bytes().map(u64::from))).collect()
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
    data: &'a Dataset<'a>,
    rows: &'a [usize],
    cells: Cells<'a>,
    /// Of each row's sparse features and offers.
    extras: Vec<u64>,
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
            )
        });
        let mut layout = Vec::from_iter(0..columns.len());
        layout.sort_by_key(|&column| columns[column]);
        (places, layout)
    }

    /// The rows' groups, joined so that copies share one, and the number of rows that repeat an
    /// earlier one. `None` if there are none, or if equal rows may well be different cases.
    pub fn copies(&self) -> Option<(Vec<u32>, usize)> {
        let key = |(at, &row): (usize, &usize)| {
            let said = of_observation(self.data.observations(), row) ^ self.of_scores(row);
            (of_list(self.cells.row(row)) ^ self.extras[at], said, at)
        };
        let mut keys = Vec::from_iter(self.rows.iter().enumerate().map(key));
        keys.sort_unstable();
        let n_distinct = keys.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).count();
        let n_copies = Some(keys.len() - n_distinct).filter(|&count| count > 0)?;
        let alike = Vec::from_iter(keys.chunk_by(|a, b| a.0 == b.0));
        let n_frequent = alike.iter().filter(|rows| rows.len() > MAX_USUAL_COPIES).count();
        let distinct = Vec::from_iter(alike.iter().map(|rows| rows[0].2));
        let has_peak = has_peak(alike.iter().map(|rows| rows.len()));
        let are_copies = alike.len() >= MIN_DISTINCT.max(2 * n_frequent)
            && n_copies as f64 >= AGREEING * (keys.len() - alike.len()) as f64
            && alike.len() as f64 * self.chance_to_be_alike(&distinct)
                < if has_peak { CHANCE_TWINS_IN_PEAK } else { CHANCE_TWINS };
        if !are_copies {
            return None;
        }
        let given = self.data.groups().map(|groups| pick(groups, self.rows));
        let (unit_of, n_units) = folds::units(keys.len(), given.as_deref());
        let mut leaders = Vec::from_iter(0..n_units);
        let leader = |leaders: &mut [usize], mut unit: usize| {
            while leaders[unit] != unit {
                (leaders[unit], unit) = (leaders[leaders[unit]], leaders[unit]);
            }
            unit
        };
        for pair in alike.iter().flat_map(|rows| rows.windows(2)) {
            let [a, b] = [pair[0].2, pair[1].2].map(|at| leader(&mut leaders, unit_of[at]));
            leaders[a.max(b)] = a.min(b);
        }
        Some((
            unit_of.into_iter().map(|unit| leader(&mut leaders, unit) as u32).collect(),
            n_copies,
        ))
    }

    /// For two cases, if the columns were independent. `distinct` has a place for each look.
    fn chance_to_be_alike(&self, distinct: &[usize]) -> f64 {
        let (features, sample) = (self.data.features(), &distinct[..distinct.len().min(SAMPLE)]);
        // A measurement that has not repeated never will; a class or a whole number may.
        let chance = |values: &mut dyn Iterator<Item = u64>, is_measured: bool| {
            let mut counts = HashMap::<u64, usize>::new();
            values.for_each(|value| *counts.entry(value).or_default() += 1);
            let own = usize::from(is_measured && counts.len() >= MIN_DISTINCT);
            counts.values().map(|count| count * (count - own)).sum::<usize>() as f64
                / sample.len().pow(2) as f64
        };
        let of_column = |(at, column): (usize, &Column)| {
            let cells = sample.iter().map(|&place| features.row(self.rows[place])[at]);
            let is_measured =
                column.kind() == ColumnKind::Text || cells.clone().any(|x| x.fract().abs() > 0.0);
            chance(&mut cells.map(bits), is_measured)
        };
        let is_rich = features.sparse().is_some() || !features.varying_columns().is_empty();
        let of_extras = chance(&mut sample.iter().map(|&place| self.extras[place]), is_rich);
        of_extras * features.columns().iter().enumerate().map(of_column).product::<f64>()
    }
}

/// Whether more looks stand some k times than chance allows. Independent cases give a mixture of
/// Poisson counts, for which `k n(k)^2 <= (k + 1) n(k - 1) n(k + 1)`; this leaves room for noise.
fn has_peak(multiplicities: impl Iterator<Item = usize>) -> bool {
    let mut n = [0_usize; MAX_USUAL_COPIES + 3];
    multiplicities.for_each(|k| n[k.min(MAX_USUAL_COPIES + 2)] += 1);
    (2..=MAX_USUAL_COPIES).any(|k| {
        n[k] >= MIN_DISTINCT && k * n[k] * n[k] > 4 * (k + 1) * (n[k - 1] + 2) * (n[k + 1] + 2)
    })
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
