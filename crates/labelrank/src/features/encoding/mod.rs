//! From the user's columns to points in space, by rules learned on the training rows.

mod conditions;
mod curve;
mod known;
mod labels;
mod learning;
mod molecules;
mod projection;
mod record;
mod sparse;
mod statistics;
mod stripes;
mod unlabeled;
mod words;

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashMap;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use self::curve::Curve;
pub use self::labels::varying_name;
pub(crate) use self::labels::{Coordinate, Descriptions};
use self::molecules::MoleculeAxes;
pub(crate) use self::molecules::hash_molecule;
pub(crate) use self::record::EncodingAdditions;
use self::sparse::SparseEncoding;
pub(crate) use self::statistics::{Moments, Range};
use self::unlabeled::Bare;
use crate::base::{Error, Result, limits, memory};
use crate::data::{Column, ColumnKind, Features, OfferPoints, Points, Scale, SparseRows};
use crate::math::Matrix;

/// A category gets an indicator for each of its most frequent levels, up to this many.
const MAX_LEVELS: usize = 128;
const CELLS_PER_TASK: usize = 1 << 14;

#[derive(Clone, Debug, Default)]
pub(crate) struct Encoding {
    /// A category keeps only the levels that it tells apart.
    columns: Vec<Column>,
    rules: Vec<Rule>,
    /// The columns in the order of their coordinates; empty if that is their own.
    pub layout: Vec<usize>,
    /// Whether the columns are distances to the training rows. A last coordinate then numbers the row.
    is_distances: bool,
    pub sparse: Option<SparseEncoding>,
    /// Of the features that vary with the case and the label.
    pub varying: Option<Box<Encoding>>,
    pub descriptions: Option<Box<Descriptions>>,
    /// Whether the labels are only positions.
    pub is_unlabeled: bool,
    /// In the varying encoding of such labels: how an option without features looks, if training
    /// had one. A last coordinate marks it, and its others are 0.
    bare: Option<Bare>,
}

#[derive(Clone, Debug)]
enum Rule {
    /// `(x - center) * factor`, with `fill` for a missing x, then perhaps an indicator of missing.
    Number { center: f64, factor: f64, fill: f64, flag_missing: bool },
    /// An indicator for each level. A missing or unknown level sets none.
    Indicators,
    /// As a number, where a missing x is 0.
    Curve { curve: Curve, flag_missing: bool },
    /// An indicator for each of these levels, ascending, and a sparse column for every level.
    Levels { dense: Vec<usize> },
    /// Sparse columns alone.
    Words,
    /// Coordinates that are 0 for a missing molecule.
    Molecules(MoleculeAxes),
}

impl Rule {
    fn number(scale: Scale, range: Range, moments: Moments) -> Self {
        let (mean, deviation) = moments.mean_and_deviation(range);
        let (center, spread) = match scale {
            Scale::Standard | Scale::Quantile => (mean, deviation),
            Scale::Minmax => (range.min.min(mean), range.width()),
            Scale::None => (0.0, 1.0),
        };
        let factor = if spread > 0.0 { spread.recip() } else { 0.0 };
        Self::Number { center, factor, fill: mean, flag_missing: moments.missing > 0 }
    }
}

impl Encoding {
    /// Learns the rules from `rows`. Runs in the caller's thread pool.
    pub fn learn(features: &Features, rows: &[usize], scale: Scale) -> Result<Self> {
        Self::learn_within(features, rows, scale, &Range::of(features, rows))
    }

    fn learn_within(
        features: &Features,
        rows: &[usize],
        scale: Scale,
        ranges: &[Range],
    ) -> Result<Self> {
        let moments = Moments::of(features, rows, ranges);
        let mut encoding = Self::numeric(features.columns().to_vec(), scale, ranges, &moments);
        for (index, (column, rule)) in
            encoding.columns.iter_mut().zip(&mut encoding.rules).enumerate()
        {
            if column.kind() == ColumnKind::Category {
                let codes = rows.iter().map(|&row| features.row(row)[index]);
                *column = Column::category(
                    column.name(),
                    frequent_levels(column.levels(), codes, MAX_LEVELS),
                );
                *rule = Rule::Indicators;
            } else if column.kind() == ColumnKind::Text {
                (*column, *rule) = (Column::text(column.name(), Vec::new()), Rule::Words);
            } else if column.kind() == ColumnKind::Molecule {
                let found =
                    rows.iter().filter_map(|&row| column.molecule(features.row(row)[index]));
                *rule = Rule::Molecules(MoleculeAxes::learn(found)?);
                *column = Column::molecules(column.name(), Vec::new());
            }
        }
        if let Some(offers) = features.offers().filter(|it| !it.features().columns().is_empty()) {
            let mut pairs = offers.pairs.select(rows).1;
            let bare = Bare::of(offers, &pairs);
            pairs.retain(|&at| bare.is_none_or(|it| !it.fits(offers.features(), at)));
            let varying = Self { bare, ..Self::learn(offers.features(), &pairs, Scale::Standard)? };
            (encoding.varying, encoding.is_unlabeled) =
                (Some(varying.into()), offers.is_unlabeled());
        }
        Ok(encoding)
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
            Rule::Number { flag_missing, .. } | Rule::Curve { flag_missing, .. } => {
                1 + usize::from(*flag_missing)
            }
            Rule::Indicators => column.levels().len(),
            Rule::Levels { dense } => dense.len(),
            Rule::Words => 0,
            Rule::Molecules(axes) => axes.width(),
        });
        let summary = self.sparse.as_ref().map_or(0, SparseEncoding::dense_width);
        (widths.sum::<usize>() + summary + usize::from(self.is_distances || self.bare.is_some()))
            .max(1)
    }

    /// Whether cases have any feature of their own.
    pub fn has_features(&self) -> bool {
        !self.columns.is_empty() || self.sparse.is_some()
    }

    fn in_layout(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).map(|at| self.layout.get(at).copied().unwrap_or(at))
    }

    /// Finds each column, and each level, by name in a table.
    pub fn bind<'a>(&'a self, features: &'a Features<'a>) -> Result<Encoder<'a>> {
        self.sparse.iter().try_for_each(|sparse| sparse.check(features))?;
        // Most tables have the columns in the model's order, and then need no index of them.
        let given = std::cell::LazyCell::new(|| -> HashMap<&str, usize> {
            features.columns().iter().map(Column::name).zip(0..).collect()
        });
        let sources = self.columns.iter().enumerate().map(|(at, column)| {
            let name = column.name();
            let missing =
                || Error::Data(format!("the model needs the feature {name:?}, which is missing"));
            let is_in_place = features.columns().get(at).is_some_and(|found| found.name() == name);
            let index = if is_in_place { at } else { *given.get(name).ok_or_else(missing)? };
            let found = &features.columns()[index];
            if (found.is_coded() || column.is_coded()) && found.kind() != column.kind() {
                let (trained, now) = (column.kind(), found.kind());
                return Err(Error::Data(format!(
                    "the feature {name:?} was a {trained} in training, but is a {now} here"
                )));
            }
            let mut slots = Vec::new();
            if column.kind() == ColumnKind::Category {
                let known: HashMap<&String, usize> = column.levels().iter().zip(0..).collect();
                slots.extend(found.levels().iter().map(|level| known.get(level).copied()));
            }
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
            .filter(|rules| rules.len() == features.columns().len() && rules.len() == self.width())
            .filter(|_| self.sparse.is_none())
            .filter(|_| self.layout.is_empty() && features.n_rows() > 1);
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
        let results = features
            .history()
            .map(|it| self.bind(it.results.features()).map(Box::new))
            .transpose()?;
        Ok(Encoder {
            features,
            encoding: self,
            affine,
            sources,
            varying,
            results,
            width: self.width(),
        })
    }
}

#[inline(always)]
fn scale(x: f64, [center, factor, fill]: [f64; 3]) -> f64 {
    ((if x.is_nan() { fill } else { x } - center) * factor)
        .clamp(-limits::MAX_MAGNITUDE, limits::MAX_MAGNITUDE)
}

/// The most frequent of the levels that occur, in order of name.
fn frequent_levels(
    levels: &[String],
    codes: impl Iterator<Item = f64>,
    most: usize,
) -> Vec<String> {
    let mut counts = vec![0_usize; levels.len()];
    codes.filter(|code| !code.is_nan()).for_each(|code| counts[code as usize] += 1);
    let mut seen: Vec<usize> = (0..levels.len()).filter(|&level| counts[level] > 0).collect();
    seen.sort_by_key(|&level| (Reverse(counts[level]), &levels[level]));
    let mut kept: Vec<String> =
        seen.iter().take(most).map(|&level| levels[level].clone()).collect();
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
    encoding: &'a Encoding,
    sources: Vec<Source>,
    /// A stripe's centers, factors and fills, if the table holds just the model's columns, in its
    /// order, and all are plain numbers. Most large tables do.
    affine: Option<[Vec<f64>; 3]>,
    varying: Option<Box<Encoder<'a>>>,
    /// For the results in the table's history.
    results: Option<Box<Encoder<'a>>>,
    width: usize,
}

impl Encoder<'_> {
    /// Encodes on this thread alone.
    pub fn encode(&self, rows: &[usize]) -> Points {
        let mut cases = Matrix::zeros(rows.len(), self.width);
        let sparse = self.join(vec![self.fill(rows, cases.values_mut())]);
        let offers = self.features.offers().map(|offers| {
            let (pairs, places) = offers.pairs.select(rows);
            let values = self.varying.as_ref().map(|varying| varying.encode(&places).into_cases());
            OfferPoints::new(pairs, values)
        });
        Points { sparse, known: self.known(rows), ..Points::new(cases, offers) }
    }

    /// Encodes in the caller's thread pool.
    pub fn par_encode(&self, rows: &[usize]) -> Result<Points> {
        limits::check("encoded cells", rows.len() * self.width, limits::MAX_CELLS)?;
        let mut cases = Matrix::try_zeros(rows.len(), self.width)?;
        let per_task = CELLS_PER_TASK.div_ceil(self.width);
        memory::require(3 * self.features.sparse().map_or(0, |sparse| sparse.n_bytes(rows)))?;
        let parts =
            rows.par_chunks(per_task).zip(cases.values_mut().par_chunks_mut(per_task * self.width));
        let sparse = self.join(parts.map(|(rows, points)| self.fill(rows, points)).collect());
        let Some(offers) = self.features.offers() else {
            return Ok(Points { sparse, known: self.known(rows), ..cases.into() });
        };
        memory::require_for::<[usize; 3]>(offers.pairs.count_in(rows))?;
        let (pairs, places) = offers.pairs.select(rows);
        let values =
            self.varying.as_ref().map(|varying| varying.par_encode(&places)).transpose()?;
        let offers = OfferPoints::new(pairs, values.map(Points::into_cases));
        Ok(Points { sparse, known: self.known(rows), ..Points::new(cases, Some(offers)) })
    }

    fn join(&self, parts: Vec<Vec<Vec<(u32, f32)>>>) -> Option<SparseRows> {
        let mut all = self
            .encoding
            .sparse
            .as_ref()
            .map(|_| SparseRows::empty(self.encoding.sparse_width()))?;
        parts.into_iter().flatten().for_each(|cells| all.push(&cells));
        Some(all)
    }

    /// Returns each row's sparse cells, if there are any.
    fn fill(&self, rows: &[usize], mut zeros: &mut [f64]) -> Vec<Vec<(u32, f32)>> {
        let mut sparse = Vec::new();
        if let Some([centers, factors, fills]) = &self.affine {
            dispatch!(Level::new(), _ => for cells in stripes::of(self.features, rows) {
                let slots = zeros.split_off_mut(..cells.len()).unwrap_or_default();
                let rules = centers.iter().zip(factors).zip(fills);
                for ((slot, &x), ((&center, &factor), &fill)) in slots.iter_mut().zip(cells).zip(rules) {
                    *slot = scale(x, [center, factor, fill]);
                }
            });
            return sparse;
        }
        for (&row, point) in rows.iter().zip(zeros.chunks_exact_mut(self.width)) {
            if self.encoding.bare.is_some_and(|it| it.fits(self.features, row)) {
                point[self.width - 1] = 1.0;
                continue;
            }
            let rest = self.fill_columns(self.features.row(row), point);
            if self.encoding.is_distances {
                rest[rest.len() - 1] = row as f64;
            }
            if let Some(encoding) = &self.encoding.sparse {
                let cells = self.encoding.sparse_cells(self.features, &self.sources, row);
                encoding.project(&cells, rest);
                sparse.push(cells);
            }
        }
        sparse
    }

    /// Returns the rest of the point.
    #[inline]
    fn fill_columns<'p>(&self, cells: &[f64], point: &'p mut [f64]) -> &'p mut [f64] {
        let mut at = 0;
        for column in self.encoding.in_layout() {
            let source = &self.sources[column];
            let x = cells[source.index];
            let level = || (!x.is_nan()).then(|| source.slots[x as usize]).flatten();
            let (value, flag_missing) = match self.encoding.rules[column] {
                Rule::Number { center, factor, fill, flag_missing } => {
                    (scale(x, [center, factor, fill]), flag_missing)
                }
                Rule::Curve { ref curve, flag_missing } => {
                    (if x.is_nan() { 0.0 } else { curve.at(x) }, flag_missing)
                }
                Rule::Indicators => {
                    level().into_iter().for_each(|slot| point[at + slot] = 1.0);
                    at += source.n_slots;
                    continue;
                }
                Rule::Levels { ref dense } => {
                    level()
                        .and_then(|it| dense.binary_search(&it).ok())
                        .into_iter()
                        .for_each(|slot| point[at + slot] = 1.0);
                    at += dense.len();
                    continue;
                }
                Rule::Molecules(ref axes) => {
                    if let Some(molecule) = self.features.columns()[source.index].molecule(x) {
                        axes.fill(molecule, &mut point[at..][..axes.width()]);
                    }
                    at += axes.width();
                    continue;
                }
                Rule::Words => continue,
            };
            point[at] = value;
            if flag_missing {
                point[at + 1] = f64::from(x.is_nan());
            }
            at += 1 + usize::from(flag_missing);
        }
        &mut point[at..]
    }
}
