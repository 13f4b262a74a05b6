//! The rows that learners see: encoded, usable and weighted.

use std::sync::Arc;

use crate::data::{Dataset, Observations, Points};
use crate::encoding::{Descriptions, Encoding};
use crate::outcome::Measured;
use crate::{Error, Objective, Options, Result, Scale, memory};

/// Invariant: there is at least one row, and each has a positive weight. Each has a score if
/// there are `outcomes`, and otherwise states a preference.
#[derive(Clone)]
pub(crate) struct Training {
    pub encoding: Arc<Encoding>,
    pub points: Arc<Points>,
    pub observations: Observations,
    /// Their mean over the whole training set is 1, so that penalties and priors count in rows.
    pub weights: Option<Vec<f64>>,
    pub groups: Option<Vec<u32>>,
    /// Under [`Objective::Score`].
    pub outcomes: Option<Measured>,
}

/// A training set, with how it was made.
pub(crate) struct Prepared {
    pub training: Training,
    /// Where each training row is in the data set.
    pub rows: Vec<usize>,
}

/// The rows that can be learned from, and their weights relative to the mean.
pub(crate) struct Usable {
    pub rows: Vec<usize>,
    pub weights: Option<Vec<f64>>,
}

impl Usable {
    /// Filters `rows`, taking what they say from `observations`. Fails if none is left.
    pub fn new(data: &Dataset, observations: &Observations, mut rows: Vec<usize>) -> Result<Self> {
        rows.retain(|&row| data.is_usable_with(observations, row));
        if rows.is_empty() {
            return Err(no_usable_row());
        }
        Self::weigh(data, rows)
    }

    fn weigh(data: &Dataset, rows: Vec<usize>) -> Result<Self> {
        let weights = data.weights().map(|all| {
            let mean = rows.iter().map(|&row| all[row]).sum::<f64>() / rows.len() as f64;
            memory::collect(rows.iter().map(|&row| relative_weight(all[row], mean)))
        });
        Ok(Self { weights: weights.transpose()?, rows })
    }
}

/// Learns the encoding from the usable ones of `rows`, taking what they say from `observations`.
pub(crate) fn prepare(
    data: &Dataset,
    observations: &Observations,
    rows: Vec<usize>,
    scale: Scale,
) -> Result<Prepared> {
    encode(data, observations, Usable::new(data, observations, rows)?, scale)
}

/// The same for the objective of `options`. `hidden` marks, row by row of the data set, the labels
/// whose scores and costs were deleted.
pub(crate) fn prepare_for(
    data: &Dataset,
    observations: &Observations,
    hidden: Option<&[bool]>,
    mut rows: Vec<usize>,
    options: &Options,
) -> Result<Prepared> {
    if options.objective_for(data) == Objective::Order {
        return prepare(data, observations, rows, options.scale);
    }
    let Some(scores) = data.scores() else {
        return Err(match options.objective {
            Some(_) => Error::option("objective", "score needs scores, and the data has none"),
            None => Error::option("method", "constant-score needs scores, and the data has none"),
        });
    };
    let n_labels = data.labels().count();
    let is_hidden = |row: usize, label: usize| hidden.is_some_and(|it| it[row * n_labels + label]);
    rows.retain(|&row| data.shows_score(row, |label| is_hidden(row, label)));
    if rows.is_empty() {
        return Err(Error::Data(
            "no usable row: none that has a positive weight has a score".into(),
        ));
    }
    let outcomes = Measured::new(data, scores, &rows, &is_hidden)?;
    let mut prepared = encode(data, observations, Usable::weigh(data, rows)?, options.scale)?;
    prepared.training.outcomes = Some(outcomes);
    Ok(prepared)
}

fn encode(
    data: &Dataset,
    observations: &Observations,
    Usable { rows, weights }: Usable,
    scale: Scale,
) -> Result<Prepared> {
    let encode = || {
        let encoding = Encoding::learn(data.features(), &rows, scale);
        let points = encoding.bind(data.features()).and_then(|encoder| encoder.par_encode(&rows));
        (encoding, points)
    };
    let select = || {
        if rows.len() == data.n_rows() {
            Ok(observations.clone())
        } else {
            observations.try_select(&rows)
        }
    };
    let ((mut encoding, points), observations) = rayon::join(encode, select);
    encoding.descriptions =
        data.label_features().map(Descriptions::learn).transpose()?.map(Box::new);

    let training = Training {
        encoding: Arc::new(encoding),
        points: Arc::new(points?),
        observations: observations?,
        weights,
        groups: data.groups().map(|all| try_pick(all, &rows)).transpose()?,
        outcomes: None,
    };
    Ok(Prepared { training, rows })
}

pub(crate) fn no_usable_row() -> Error {
    Error::Data(
        "no usable row: none that has a positive weight puts one label above another".into(),
    )
}

/// The floor keeps products of weights from underflowing to 0.
pub(crate) fn relative_weight(weight: f64, mean: f64) -> f64 {
    (weight / mean).max(1e-30)
}

pub(crate) fn pick<T: Clone>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row].clone()).collect()
}

pub(crate) fn try_pick<T: Copy>(values: &[T], rows: &[usize]) -> Result<Vec<T>> {
    memory::collect(rows.iter().map(|&row| values[row]))
}

impl Training {
    pub fn n_rows(&self) -> usize {
        self.observations.n_rows()
    }

    pub fn n_labels(&self) -> usize {
        self.observations.n_labels()
    }

    pub fn width(&self) -> usize {
        self.points.width()
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// Whether the cases differ in their own features.
    pub fn cases_differ(&self) -> bool {
        self.points.rows().any(|point| point != self.points.row(0))
    }

    /// For each label, whether some row says anything of it.
    pub fn seen_labels(&self) -> Vec<bool> {
        let mut seen = vec![false; self.n_labels()];
        for (index, row) in self.observations.rows().enumerate() {
            let offered = self.points.offered(index, seen.len());
            for label in (0..offered.count).map(|slot| offered.label(slot)) {
                seen[label] |= match &self.outcomes {
                    Some(measured) => !measured.scores.row(index)[label].is_nan(),
                    None => row.observes(label),
                };
            }
        }
        seen
    }

    /// The groups, if there are at least two: a single group cannot be held out.
    pub fn separable_groups(&self) -> Option<&[u32]> {
        self.groups.as_deref().filter(|groups| groups.iter().any(|&group| group != groups[0]))
    }

    /// Checks that there is room for so many lists with a number for each row.
    pub fn require_row_lists(&self, n_lists: usize) -> Result<()> {
        memory::require_for::<usize>(n_lists * self.n_rows())
    }

    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self {
            encoding: self.encoding.clone(),
            points: Arc::new(self.points.try_select(rows)?),
            observations: self.observations.try_select(rows)?,
            weights: self.weights.as_deref().map(|all| try_pick(all, rows)).transpose()?,
            groups: self.groups.as_deref().map(|all| try_pick(all, rows)).transpose()?,
            outcomes: self.outcomes.as_ref().map(|all| all.select(rows)).transpose()?,
        })
    }
}
