//! From the user's columns to points in space, by rules learned on the training rows.

mod options;
mod record;
mod statistics;
mod stripes;

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashMap;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

pub use self::options::varying_name;
pub(crate) use self::options::{Coordinate, Descriptions};
pub(crate) use self::statistics::{Moments, Range};
use crate::data::{Column, ColumnKind, Features, Matrix, OfferPoints, Points};
use crate::limits::{self, MAX_MAGNITUDE};
use crate::{Error, Result, Scale, memory};

/// A category gets an indicator for each of its most frequent levels, up to this many.
const MAX_LEVELS: usize = 128;
const CELLS_PER_TASK: usize = 1 << 14;

#[derive(Clone, Debug, Default)]
pub(crate) struct Encoding {
    /// A category keeps only the levels that have an indicator.
    columns: Vec<Column>,
    rules: Vec<Rule>,
    /// Of the features that vary with the case and the label.
    pub varying: Option<Box<Encoding>>,
    pub descriptions: Option<Box<Descriptions>>,
}

#[derive(Clone, Copy, Debug)]
enum Rule {
    /// `(x - center) * factor`, with `fill` for a missing x, then perhaps an indicator of missing.
    Number { center: f64, factor: f64, fill: f64, flag_missing: bool },
    /// An indicator for each level. A missing or unknown level sets none.
    Indicators,
}

impl Rule {
    fn number(scale: Scale, range: Range, moments: Moments) -> Self {
        let (mean, deviation) = moments.mean_and_deviation(range);
        let (center, spread) = match scale {
            Scale::Standard => (mean, deviation),
            Scale::Minmax => (range.min.min(mean), range.width()),
            Scale::None => (0.0, 1.0),
        };
        let factor = if spread > 0.0 { spread.recip() } else { 0.0 };
        Self::Number { center, factor, fill: mean, flag_missing: moments.missing > 0 }
    }
}

impl Encoding {
    /// Learns the rules from `rows`. Runs in the caller's thread pool.
    pub fn learn(features: &Features, rows: &[usize], scale: Scale) -> Self {
        let ranges = Range::of(features, rows);
        let moments = Moments::of(features, rows, &ranges);
        let mut encoding = Self::numeric(features.columns().to_vec(), scale, &ranges, &moments);
        for (index, (column, rule)) in
            encoding.columns.iter_mut().zip(&mut encoding.rules).enumerate()
        {
            if column.kind() == ColumnKind::Category {
                let codes = rows.iter().map(|&row| features.row(row)[index]);
                *column = Column::category(column.name(), frequent_levels(column.levels(), codes));
                *rule = Rule::Indicators;
            }
        }
        if let Some(offers) = features.offers().filter(|it| !it.features().columns().is_empty()) {
            let pairs = offers.pairs.select(rows).1;
            encoding.varying = Some(Self::learn(offers.features(), &pairs, Scale::Standard).into());
        }
        encoding
    }

    pub fn numeric(
        columns: Vec<Column>,
        scale: Scale,
        ranges: &[Range],
        moments: &[Moments],
    ) -> Self {
        let rules = ranges
            .iter()
            .zip(moments)
            .map(|(&range, &moments)| Rule::number(scale, range, moments));
        Self { columns, rules: rules.collect(), ..Self::default() }
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of coordinates of a point. Without features there is one, always 0.
    pub fn width(&self) -> usize {
        let widths = self.columns.iter().zip(&self.rules).map(|(column, rule)| match rule {
            Rule::Number { flag_missing, .. } => 1 + usize::from(*flag_missing),
            Rule::Indicators => column.levels().len(),
        });
        widths.sum::<usize>().max(1)
    }

    /// Finds each column, and each level, by name in a table.
    pub fn bind<'a>(&'a self, features: &'a Features<'a>) -> Result<Encoder<'a>> {
        let given: HashMap<&str, usize> =
            features.columns().iter().map(Column::name).zip(0..).collect();
        let sources = self.columns.iter().map(|column| {
            let name = column.name();
            let missing =
                || Error::Data(format!("the model needs the feature {name:?}, which is missing"));
            let index = *given.get(name).ok_or_else(missing)?;
            let found = &features.columns()[index];
            if (found.kind() == ColumnKind::Category) != (column.kind() == ColumnKind::Category) {
                let (trained, now) = (column.kind(), found.kind());
                return Err(Error::Data(format!(
                    "the feature {name:?} was a {trained} in training, but is a {now} here"
                )));
            }
            let known: HashMap<&String, usize> = column.levels().iter().zip(0..).collect();
            let slots = found.levels().iter().map(|level| known.get(level).copied()).collect();
            Ok(Source { index, slots, n_slots: column.levels().len() })
        });
        let sources: Vec<Source> = sources.collect::<Result<_>>()?;
        let affine =
            self.rules.iter().zip(&sources).enumerate().map(|(at, (rule, source))| match *rule {
                Rule::Number { center, factor, fill, flag_missing: false }
                    if source.index == at =>
                {
                    Some([center, factor, fill])
                }
                _ => None,
            });
        let affine = affine
            .collect::<Option<Vec<_>>>()
            .filter(|rules| rules.len() == features.columns().len());
        let affine = affine.map(|rules| {
            [0, 1, 2].map(|part| stripes::repeat(rules.iter().map(|rule| rule[part])))
        });
        let varying = match (&self.varying, features.offers()) {
            (None, _) => None,
            (Some(varying), Some(offers)) => Some(Box::new(varying.bind(offers.features())?)),
            (Some(varying), None) => {
                let name = varying.columns[0].name();
                return Err(Error::Data(format!(
                    "the model needs the varying feature {name:?}, which is missing"
                )));
            }
        };
        Ok(Encoder { features, rules: &self.rules, affine, sources, varying, width: self.width() })
    }
}

#[inline(always)]
fn scale(x: f64, [center, factor, fill]: [f64; 3]) -> f64 {
    ((if x.is_nan() { fill } else { x } - center) * factor).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
}

/// The most frequent of the levels that occur, in order of name.
fn frequent_levels(levels: &[String], codes: impl Iterator<Item = f64>) -> Vec<String> {
    let mut counts = vec![0_usize; levels.len()];
    codes.filter(|code| !code.is_nan()).for_each(|code| counts[code as usize] += 1);
    let mut seen: Vec<usize> = (0..levels.len()).filter(|&level| counts[level] > 0).collect();
    seen.sort_by_key(|&level| (Reverse(counts[level]), &levels[level]));
    let mut kept: Vec<String> =
        seen.iter().take(MAX_LEVELS).map(|&level| levels[level].clone()).collect();
    kept.sort();
    kept
}

/// Where one of the model's columns is in a table, and which indicator each level there sets.
struct Source {
    index: usize,
    slots: Vec<Option<usize>>,
    n_slots: usize,
}

/// An encoding bound to one table.
pub(crate) struct Encoder<'a> {
    features: &'a Features<'a>,
    rules: &'a [Rule],
    sources: Vec<Source>,
    /// A stripe's centers, factors and fills, if the table holds just the model's columns, in its
    /// order, and all are plain numbers. Most large tables do.
    affine: Option<[Vec<f64>; 3]>,
    varying: Option<Box<Encoder<'a>>>,
    width: usize,
}

impl Encoder<'_> {
    /// Encodes on this thread alone.
    pub fn encode(&self, rows: &[usize]) -> Points {
        let mut cases = Matrix::zeros(rows.len(), self.width);
        self.fill(rows, cases.values_mut());
        let offers = self.features.offers().map(|offers| {
            let (pairs, places) = offers.pairs.select(rows);
            let values = self.varying.as_ref().map(|varying| varying.encode(&places).into_cases());
            OfferPoints::new(pairs, values)
        });
        Points::new(cases, offers)
    }

    /// Encodes in the caller's thread pool.
    pub fn par_encode(&self, rows: &[usize]) -> Result<Points> {
        limits::check("encoded cells", rows.len() * self.width, limits::MAX_CELLS)?;
        let mut cases = Matrix::try_zeros(rows.len(), self.width)?;
        let per_task = CELLS_PER_TASK.div_ceil(self.width);
        (rows.par_chunks(per_task).zip(cases.values_mut().par_chunks_mut(per_task * self.width)))
            .for_each(|(rows, points)| self.fill(rows, points));
        let Some(offers) = self.features.offers() else { return Ok(cases.into()) };
        memory::require_for::<[usize; 3]>(offers.pairs.count_in(rows))?;
        let (pairs, places) = offers.pairs.select(rows);
        let values =
            self.varying.as_ref().map(|varying| varying.par_encode(&places)).transpose()?;
        Ok(Points::new(cases, Some(OfferPoints::new(pairs, values.map(Points::into_cases)))))
    }

    fn fill(&self, rows: &[usize], mut zeros: &mut [f64]) {
        if let Some([centers, factors, fills]) = &self.affine {
            return dispatch!(Level::new(), _ => for cells in stripes::of(self.features, rows) {
                let slots = zeros.split_off_mut(..cells.len()).unwrap_or_default();
                let rules = centers.iter().zip(factors).zip(fills);
                for ((slot, &x), ((&center, &factor), &fill)) in slots.iter_mut().zip(cells).zip(rules) {
                    *slot = scale(x, [center, factor, fill]);
                }
            });
        }
        for (&row, point) in rows.iter().zip(zeros.chunks_exact_mut(self.width)) {
            let cells = self.features.row(row);
            let mut at = 0;
            for (rule, source) in self.rules.iter().zip(&self.sources) {
                let x = cells[source.index];
                match *rule {
                    Rule::Number { center, factor, fill, flag_missing } => {
                        point[at] = scale(x, [center, factor, fill]);
                        at += 1;
                        if flag_missing {
                            point[at] = f64::from(x.is_nan());
                            at += 1;
                        }
                    }
                    Rule::Indicators => {
                        if let Some(slot) =
                            (!x.is_nan()).then(|| source.slots[x as usize]).flatten()
                        {
                            point[at + slot] = 1.0;
                        }
                        at += source.n_slots;
                    }
                }
            }
        }
    }
}
