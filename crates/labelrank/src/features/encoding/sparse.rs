//! The sparse part of a point: given sparse features, then words, then the levels of large categories.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

use super::words::Vocabulary;
use super::{Encoding, Rule, Source, projection};
use crate::base::{Error, List, Purpose, Reader, Record, Result, intact, sample, stream};
use crate::data::{Features, SparseRows};
use crate::math::Matrix;

const MAX_TERMS: usize = 50_000;
/// Vocabularies and directions are learned from at most this many rows.
const MAX_ROWS: usize = 40_000;
/// A column whose cells are this many times the usual size has a unit of its own.
const OWN_UNIT: f64 = 5.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct SparseEncoding {
    /// The width of the given sparse features, the columns that are kept, and their factors.
    given: Option<(usize, Vec<u32>, Vec<f32>)>,
    /// One for each column of text, in the order of the layout.
    vocabularies: Vec<Vocabulary>,
    /// From the given features and the words to dense coordinates.
    projection: Option<Matrix<f32>>,
}

#[derive(BorshSerialize, BorshDeserialize)]
struct RecordV2<'a> {
    given: Option<(usize, List<'a, u32>, List<'a, f32>)>,
    vocabularies: List<'a, Vocabulary>,
    projection: Option<Cow<'a, Matrix<f32>>>,
}

impl SparseEncoding {
    pub fn given_width(&self) -> Option<usize> {
        self.given.as_ref().map(|given| given.0)
    }

    pub fn dense_width(&self) -> usize {
        self.projection.as_ref().map_or(0, Matrix::width)
    }

    /// The columns that the projection reads.
    fn projected_width(&self) -> usize {
        let given = self.given.as_ref().map_or(0, |given| given.1.len());
        given + self.vocabularies.iter().map(|it| it.terms.len()).sum::<usize>()
    }

    pub fn check(&self, features: &Features) -> Result<()> {
        match (self.given_width(), features.sparse().map(SparseRows::width)) {
            (Some(own), found) if found != Some(own) => Err(Error::Data(format!(
                "the model needs {own} sparse features, but there are {}",
                found.unwrap_or(0)
            ))),
            _ => Ok(()),
        }
    }

    pub fn project(&self, cells: &[(u32, f32)], point: &mut [f64]) {
        if let Some(directions) = &self.projection {
            let mut sums = vec![0.0; directions.width()];
            projection::project(cells, directions, &mut sums);
            // Only a damaged model gives more, or NaN.
            let bounded = |sum: f32| if sum.abs() <= 1e30 { sum } else { 1e30_f32.copysign(sum) };
            point.iter_mut().zip(sums).for_each(|(x, sum)| *x = f64::from(bounded(sum)));
        }
    }

    pub fn record(&self) -> impl Record {
        RecordV2 {
            given: self
                .given
                .as_ref()
                .map(|(width, kept, factors)| (*width, List::lent(kept), List::lent(factors))),
            vocabularies: List::lent(&self.vocabularies),
            projection: self.projection.as_ref().map(Cow::Borrowed),
        }
    }
}

/// The `most` columns that are filled most often, and factors that give rows a length of about 1.
/// A column with a unit of its own, such as an income among indicators, is brought to the usual size.
fn learn_given(given: &SparseRows, rows: &[usize], most: usize) -> (usize, Vec<u32>, Vec<f32>) {
    let mut totals = HashMap::<u32, (u32, f64)>::new();
    for &(column, x) in rows.iter().flat_map(|&row| given.row(row)) {
        let (count, squares) = totals.entry(column).or_default();
        (*count, *squares) = (*count + 1, *squares + f64::from(x).powi(2));
    }
    let mut kept = Vec::from_iter(totals);
    kept.sort_unstable_by_key(|&(column, (count, _))| (Reverse(count), column));
    kept.truncate(most);
    kept.sort_unstable_by_key(|it| it.0);
    let size = |&(_, (count, squares)): &(u32, (u32, f64))| (squares / f64::from(count)).sqrt();
    let mut sizes = Vec::from_iter(kept.iter().map(size));
    sizes.sort_unstable_by(f64::total_cmp);
    let usual = sizes.get(sizes.len() / 2).copied().unwrap_or(1.0);
    let shrunk = |it| if size(it) > OWN_UNIT * usual { usual / size(it) } else { 1.0 };
    let squares: f64 = kept.iter().map(|it| it.1.1 * shrunk(it).powi(2)).sum();
    let common = (rows.len() as f64 / squares.max(1e-30)).sqrt();
    let factors = kept.iter().map(|it| (common * shrunk(it)) as f32).collect();
    (given.width(), kept.iter().map(|it| it.0).collect(), factors)
}

impl Encoding {
    fn columns_with(&self, rule: fn(&Rule) -> bool) -> impl Iterator<Item = usize> {
        self.in_layout().filter(move |&column| rule(&self.rules[column]))
    }

    fn text_columns(&self) -> impl Iterator<Item = usize> {
        self.columns_with(|rule| matches!(rule, Rule::Words))
    }

    fn large_categories(&self) -> impl Iterator<Item = usize> {
        self.columns_with(|rule| matches!(rule, Rule::Levels { .. }))
    }

    pub fn sparse_width(&self) -> usize {
        let levels = self.large_categories().map(|column| self.columns[column].levels().len());
        self.sparse.as_ref().map_or(0, |sparse| sparse.projected_width() + levels.sum::<usize>())
    }

    /// The sparse columns of each large category. They come last.
    pub fn level_ranges(&self) -> Vec<Range<usize>> {
        let mut end = self.sparse.as_ref().map_or(0, SparseEncoding::projected_width);
        let next = |column: usize| {
            let start = end;
            end += self.columns[column].levels().len();
            start..end
        };
        self.large_categories().filter(|_| self.sparse.is_some()).map(next).collect()
    }

    /// Keeps at most `most` given features or terms of one kind. Runs in the caller's thread pool.
    pub(super) fn learn_sparse(
        &mut self,
        features: &Features,
        rows: &[usize],
        most: usize,
        seed: u64,
    ) -> Result<()> {
        if features.sparse().is_none()
            && self.text_columns().chain(self.large_categories()).next().is_none()
        {
            return Ok(());
        }
        let places = sample(&mut stream(seed, Purpose::Sketch, 2), rows.len(), MAX_ROWS);
        let sampled = Vec::from_iter(places.into_iter().map(|at| rows[at]));
        let vocabulary = |column: usize| {
            let codes =
                sampled.iter().map(|&row| features.row(row)[column]).filter(|it| !it.is_nan());
            let texts = features.columns()[column].levels();
            Vocabulary::learn(codes.map(|code| texts[code as usize].as_str()), most.min(MAX_TERMS))
        };
        let mut sparse = SparseEncoding {
            given: features.sparse().map(|given| learn_given(given, rows, most)),
            vocabularies: self.text_columns().map(vocabulary).collect(),
            projection: None,
        };
        self.sparse = Some(sparse.clone());
        if let width @ 1.. = sparse.projected_width() {
            let encoded = self.bind(features)?.par_encode(&sampled)?.sparse;
            sparse.projection =
                encoded.map(|rows| projection::learn(&rows, width, seed)).transpose()?;
            self.sparse = Some(sparse);
        }
        Ok(())
    }

    pub(super) fn sparse_cells(
        &self,
        features: &Features,
        sources: &[Source],
        row: usize,
    ) -> Vec<(u32, f32)> {
        let (mut cells, mut first) = (Vec::new(), 0);
        let Some(sparse) = &self.sparse else { return cells };
        if let Some(((_, kept, factors), given)) = sparse.given.as_ref().zip(features.sparse()) {
            let place = |&(column, x): &(u32, f32)| {
                kept.binary_search(&column).ok().map(|at| (at as u32, x * factors[at]))
            };
            cells.extend(given.row(row).iter().filter_map(place));
            first = kept.len() as u32;
        }
        let code = |column: usize| {
            Some(features.row(row)[sources[column].index]).filter(|it| !it.is_nan())
        };
        for (column, vocabulary) in self.text_columns().zip(&sparse.vocabularies) {
            let texts = features.columns()[sources[column].index].levels();
            code(column)
                .into_iter()
                .for_each(|code| vocabulary.encode(&texts[code as usize], first, &mut cells));
            first += vocabulary.terms.len() as u32;
        }
        for column in self.large_categories() {
            let level = code(column).and_then(|code| sources[column].slots[code as usize]);
            cells.extend(level.map(|level| (first + level as u32, 1.0)));
            first += self.columns[column].levels().len() as u32;
        }
        cells
    }

    /// The column of text and the term that a sparse column stands for, if it is one.
    pub fn term(&self, mut at: usize) -> Option<(&str, &str)> {
        let sparse = self.sparse.as_ref()?;
        at = at.checked_sub(sparse.given.as_ref().map_or(0, |given| given.1.len()))?;
        for (column, Vocabulary { terms }) in self.text_columns().zip(&sparse.vocabularies) {
            match terms.get(at) {
                Some((term, _)) => return Some((self.columns[column].name(), term)),
                None => at -= terms.len(),
            }
        }
        None
    }

    pub fn read_sparse(&mut self, reader: &mut Reader) -> Result<()> {
        let RecordV2 { given, vocabularies, projection } = reader.read()?;
        let sparse = SparseEncoding {
            given: given.map(|(width, kept, factors)| (width, kept.into_vec(), factors.into_vec())),
            vocabularies: vocabularies.into_vec(),
            projection: projection.map(Cow::into_owned),
        };
        let fits = sparse
            .projection
            .as_ref()
            .is_none_or(|it| it.height() == sparse.projected_width() && it.height() > 0);
        intact(
            fits && sparse.given.as_ref().is_none_or(|given| given.1.len() == given.2.len())
                && sparse.vocabularies.len() == self.text_columns().count(),
            "feature encoding",
        )?;
        self.sparse = Some(sparse);
        Ok(())
    }
}
