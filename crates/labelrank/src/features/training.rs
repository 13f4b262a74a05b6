//! The rows that methods see: encoded, usable and weighted.

use std::borrow::Cow;
use std::sync::Arc;

use crate::base::{Error, Notice, Purpose, Result, memory, sample, stream};
use crate::data::{Dataset, Distance, Features, Objective, Observations, Points, folds};
use crate::features::{
    Descriptions, Encoding, Fingerprints, Measured, Recipe, SharedSearch, units,
};
use crate::math::{pick, try_pick};

/// With too few units for a level, calibration still stops short of the most extreme rows.
const HIGHEST_LEVEL: f64 = 0.99;

/// Invariant: there is at least one row, and each has a positive weight. Each has a score if
/// there are `outcomes`, and otherwise states a preference.
#[derive(Clone)]
pub(crate) struct Training {
    pub encoding: Arc<Encoding>,
    pub points: Arc<Points>,
    pub observations: Observations,
    /// Their mean over the whole training set is 1, so that penalties and priors count in rows.
    pub weights: Option<Vec<f64>>,
    /// The cases that each row stands for, which its weight includes.
    pub counts: Option<Vec<f64>>,
    /// Each row's unit, unless every case is its own.
    pub groups: Option<Vec<u32>>,
    /// Under [`Objective::Score`].
    pub outcomes: Option<Measured>,
    pub index: SharedSearch,
}

/// A training set, with how it was made.
pub(crate) struct Prepared {
    pub training: Training,
    /// Where each training row is in the data set.
    pub rows: Vec<usize>,
    /// What the user should know of the features and scores.
    pub notices: Vec<Notice>,
}

/// Where a training set came from.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub features: &'a Features<'a>,
    /// Where each training row is among them.
    pub rows: &'a [usize],
    pub recipe: Recipe,
}

impl Source<'_> {
    /// The rows at `train`, and the points of those at `test` as new cases would have them. Words
    /// and topics suit the texts that they were learned from better than any other, so they are
    /// learned again. Runs in the caller's thread pool.
    pub fn hold_out(
        &self,
        training: &Training,
        train: &[usize],
        test: &[usize],
    ) -> Result<(Training, Points)> {
        let kept = training.select(train)?;
        if training.encoding.sparse.is_none() {
            return Ok((kept, training.points.try_select(test)?));
        }
        let [train, test] = [train, test].map(|places| pick(self.rows, places));
        let (layout, n_labels) = (training.encoding.layout.clone(), training.n_labels());
        let mut encoding =
            Encoding::by_recipe(self.features, &train, layout, &self.recipe, n_labels)?.0;
        encoding.descriptions.clone_from(&training.encoding.descriptions);
        let encoder = encoding.bind(self.features)?;
        let (points, queries) = (encoder.par_encode(&train)?.into(), encoder.par_encode(&test)?);
        Ok((Training { points, encoding: encoding.into(), ..kept }, queries))
    }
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
            return Err(no_order_in(data));
        }
        Self::weigh(data, rows)
    }

    pub fn weigh(data: &Dataset, rows: Vec<usize>) -> Result<Self> {
        let all = rows.iter().map(|&row| data.weight(row));
        let weights = all.clone().any(|weight| weight != data.weight(rows[0])).then(|| {
            let mean = all.clone().sum::<f64>() / rows.len() as f64;
            memory::collect(all.map(|weight| relative_weight(weight, mean)))
        });
        Ok(Self { weights: weights.transpose()?, rows })
    }
}

/// Learns from the usable ones of `rows`, taking what they say from `observations`. `hidden` marks,
/// row by row of the data set, the labels whose scores and costs were deleted. The encoding is
/// learned too, unless one is `known`. Runs in the caller's thread pool.
pub(crate) fn prepare(
    data: &Dataset,
    (observations, hidden): (&Observations, Option<&[bool]>),
    mut rows: Vec<usize>,
    recipe: &Recipe,
    known: Option<&Encoding>,
) -> Result<Prepared> {
    let n_labels = data.labels().count();
    let is_hidden = |row: usize, label: usize| hidden.is_some_and(|it| it[row * n_labels + label]);
    let scores = data.scores().filter(|_| recipe.objective == Objective::Score);
    if scores.is_none() {
        rows = Usable::new(data, observations, rows)?.rows;
    } else {
        rows.retain(|&row| data.shows_score(row, |label| is_hidden(row, label)));
    }
    if rows.is_empty() {
        let cause = "no usable row: none that has a positive weight has a score";
        return Err(Error::Data(cause.into()));
    }
    let Arranged { rows, layout, labels, groups } =
        Arranged::new(data, observations, rows, recipe)?;
    let Usable { rows, weights } = Usable::weigh(data, rows)?;
    let encode = || -> Result<_> {
        let (mut encoding, notices) = match known {
            Some(encoding) => (encoding.clone(), Vec::new()),
            None => Encoding::by_recipe(data.features(), &rows, layout, recipe, n_labels)?,
        };
        if let Some(described) = data.label_features().filter(|_| known.is_none()) {
            encoding.descriptions = Some(Box::new(Descriptions::learn(described)?));
        }
        let points = encoding.bind(data.features())?.par_encode(&rows)?;
        Ok((encoding, points, notices))
    };
    let select = || match rows.len() == data.n_rows() && rows.is_sorted() {
        true => Ok(observations.clone()),
        false => observations.try_select(&rows),
    };
    let (encoded, observations) = rayon::join(encode, select);
    let (encoding, points, mut notices) = encoded?;
    notices.extend(data.weights_notice());
    let measure = |scores| Measured::new(data, scores, &rows, &is_hidden, labels, &mut notices);
    let training = Training {
        outcomes: scores.map(measure).transpose()?,
        weights,
        counts: data.counts().map(|all| try_pick(all, &rows)).transpose()?,
        groups,
        encoding: Arc::new(encoding),
        ..Training::new(points, observations?)
    };
    Ok(Prepared { training, rows, notices })
}

/// The usable rows, the columns and the labels, in the order in which methods get them.
struct Arranged {
    rows: Vec<usize>,
    layout: Vec<usize>,
    /// Empty unless scores are learned.
    labels: Vec<usize>,
    groups: Option<Vec<u32>>,
}

impl Arranged {
    /// Wherever a fit draws on the order, that follows from the contents alone.
    fn new(
        data: &Dataset,
        observations: &Observations,
        rows: Vec<usize>,
        recipe: &Recipe,
    ) -> Result<Self> {
        if recipe.is_settled && !recipe.calibrates && recipe.objective == Objective::Order {
            let groups =
                if recipe.has_errors { clusters(data, error_units(data, &rows)?) } else { None };
            return Ok(Self { rows, layout: Vec::new(), labels: Vec::new(), groups });
        }
        let prints = Fingerprints::new(data, &rows, recipe.objective)?;
        let ((places, mut layout), groups) =
            rayon::join(|| prints.order(observations), || prints.units());
        let groups = if recipe.has_errors { clusters(data, groups) } else { groups };
        if recipe.is_settled || layout.is_sorted() || recipe.distance == Some(Distance::Precomputed)
        {
            layout.clear();
        }
        let groups = groups.map(|all| try_pick(&all, &places)).transpose()?;
        Ok(Self { rows: try_pick(&rows, &places)?, layout, labels: prints.labels, groups })
    }
}

/// Cases with ids of their own answer independently, even if they look alike.
fn error_units(data: &Dataset, rows: &[usize]) -> Result<Option<Vec<u32>>> {
    let Some(ids) = data.ids().filter(|_| data.groups().is_none()) else {
        return units(data, rows);
    };
    let mut first_of = std::collections::HashMap::new();
    let first = |(at, &row): (u32, &usize)| {
        if ids[row].is_empty() { at } else { *first_of.entry(&ids[row]).or_insert(at) }
    };
    Ok(Some((0..).zip(rows).map(first).collect()))
}

/// The units by which standard errors are clustered. A few look-alikes change those by less than the
/// sandwich's own noise, and are no reason to give up the usual errors.
fn clusters(data: &Dataset, units: Option<Vec<u32>>) -> Option<Vec<u32>> {
    units.filter(|all| {
        data.groups().is_some() || 10 * folds::units(all.len(), Some(all)).1 <= 9 * all.len()
    })
}

/// A log of one score for each case has no order, but its scores can be learned.
pub(crate) fn no_order_in(data: &Dataset) -> Error {
    match data.scores().is_some() && (0..data.n_rows()).any(|row| data.is_usable_for(row, Objective::Score)) {
        true => Error::naming("objective", "order finds no usable row, since none puts one label above another; give {objective score}".into()),
        false => no_usable_row(),
    }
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

impl Training {
    /// Rows of equal weight, with no groups and no scores.
    pub fn new(points: impl Into<Points>, observations: Observations) -> Self {
        Self {
            encoding: Arc::default(),
            points: Arc::new(points.into()),
            observations,
            weights: None,
            counts: None,
            groups: None,
            outcomes: None,
            index: SharedSearch::default(),
        }
    }

    pub fn objective(&self) -> Objective {
        if self.outcomes.is_some() { Objective::Score } else { Objective::Order }
    }

    /// The labels in the order in which sums and random draws take them. With scores it follows
    /// from their contents, so that the order of a table's columns changes nothing.
    pub fn label_order(&self) -> Vec<usize> {
        self.outcomes
            .as_ref()
            .map_or_else(|| (0..self.n_labels()).collect(), |it| it.labels.clone())
    }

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

    #[inline]
    pub fn count(&self, row: usize) -> f64 {
        self.counts.as_ref().map_or(1.0, |counts| counts[row])
    }

    /// The level at which to calibrate on rows, so that `level` holds for a new unit. Conformal
    /// prediction allows for one more row, where here it must allow for one more unit.
    pub fn level_for_rows(&self, level: f64) -> f64 {
        let n_units = folds::units(self.n_rows(), self.separable_groups()).1;
        let allowance = |count: usize| 1.0 + (count as f64).recip();
        ((level * allowance(n_units)).min(HIGHEST_LEVEL) / allowance(self.n_rows())).max(level)
    }

    /// Whether the cases differ in their own features.
    pub fn cases_differ(&self) -> bool {
        self.points.sparse.is_some() || self.points.rows().any(|point| point != self.points.row(0))
    }

    /// For each label, the rows that say anything of it, counted up to `most`.
    pub fn times_observed(&self, most: usize) -> Vec<usize> {
        let (mut counts, mut n_open) = (vec![0; self.n_labels()], self.n_labels());
        for (index, row) in self.observations.rows().enumerate() {
            let offered = self.points.offered(index, counts.len());
            for label in (0..offered.count).map(|slot| offered.label(slot)) {
                let is_observed = match &self.outcomes {
                    Some(measured) => !measured.scores.row(index)[label].is_nan(),
                    None => row.observes(label),
                };
                if is_observed && counts[label] < most {
                    counts[label] += 1;
                    n_open -= usize::from(counts[label] == most);
                }
            }
            if n_open == 0 {
                break;
            }
        }
        counts
    }

    pub fn seen_labels(&self) -> Vec<bool> {
        self.times_observed(1).into_iter().map(|count| count > 0).collect()
    }

    /// The groups, if there are at least two: a single group cannot be held out.
    pub fn separable_groups(&self) -> Option<&[u32]> {
        self.groups.as_deref().filter(|groups| groups.iter().any(|&group| group != groups[0]))
    }

    /// These rows, or a random sample of them.
    pub fn at_most(&self, n_rows: usize, seed: u64) -> Result<Cow<'_, Self>> {
        if self.n_rows() <= n_rows {
            return Ok(Cow::Borrowed(self));
        }
        let rows = sample(&mut stream(seed, Purpose::Landmarks, 1), self.n_rows(), n_rows);
        self.select(&rows).map(Cow::Owned)
    }

    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self {
            encoding: self.encoding.clone(),
            points: Arc::new(self.points.try_select(rows)?),
            observations: self.observations.try_select(rows)?,
            weights: self.weights.as_deref().map(|all| try_pick(all, rows)).transpose()?,
            counts: self.counts.as_deref().map(|all| try_pick(all, rows)).transpose()?,
            groups: self.groups.as_deref().map(|all| try_pick(all, rows)).transpose()?,
            outcomes: self.outcomes.as_ref().map(|all| all.select(rows)).transpose()?,
            index: SharedSearch::default(),
        })
    }
}
