//! The rows that learners see: encoded, usable and weighted.

use std::sync::Arc;

use crate::data::{Dataset, Observations, Points};
use crate::encoding::{Descriptions, Encoding};
use crate::fingerprint::Fingerprints;
use crate::neighborhood::SharedSearch;
use crate::notice::Notice;
use crate::outcome::Measured;
use crate::{Distance, Error, Method, Objective, Options, Result, Scale, memory};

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
    pub index: SharedSearch,
}

/// A training set, with how it was made.
pub(crate) struct Prepared {
    pub training: Training,
    /// Where each training row is in the data set.
    pub rows: Vec<usize>,
    /// What the user should know of the features.
    pub notices: Vec<Notice>,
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
    let rows = Usable::new(data, observations, rows)?.rows;
    encode(
        data,
        observations,
        Arranged::as_given(data, rows)?,
        &Options::new(Method::Linear).scale(scale),
        None,
    )
}

/// The same for the objective of `options`. `hidden` marks, row by row of the data set, the labels
/// whose scores and costs were deleted.
pub(crate) fn prepare_for(
    data: &Dataset,
    observations: &Observations,
    hidden: Option<&[bool]>,
    rows: Vec<usize>,
    options: &Options,
) -> Result<Prepared> {
    prepare_with(data, observations, hidden, rows, options, None)
}

/// All usable rows, under an encoding that was learned from others.
pub(crate) fn prepare_like(
    data: &Dataset,
    options: &Options,
    encoding: &Encoding,
) -> Result<Prepared> {
    prepare_with(
        data,
        data.observations(),
        None,
        memory::collect(0..data.n_rows())?,
        options,
        Some(encoding),
    )
}

fn prepare_with(
    data: &Dataset,
    observations: &Observations,
    hidden: Option<&[bool]>,
    mut rows: Vec<usize>,
    options: &Options,
    known: Option<&Encoding>,
) -> Result<Prepared> {
    if options.objective_for(data) == Objective::Order {
        let rows = Usable::new(data, observations, rows)?.rows;
        return encode(
            data,
            observations,
            Arranged::new(data, observations, rows, options)?,
            options,
            known,
        );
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
    let arranged = Arranged::new(data, observations, rows, options)?;
    let outcomes = Measured::new(data, scores, &arranged.rows, &is_hidden)?;
    let mut prepared = encode(data, observations, arranged, options, known)?;
    prepared.training.outcomes = Some(outcomes);
    Ok(prepared)
}

/// The usable rows and the columns, in the order in which learners get them.
struct Arranged {
    rows: Vec<usize>,
    layout: Vec<usize>,
    groups: Option<Vec<u32>>,
}

impl Arranged {
    fn as_given(data: &Dataset, rows: Vec<usize>) -> Result<Self> {
        let groups = data.groups().map(|all| try_pick(all, &rows)).transpose()?;
        Ok(Self { rows, layout: Vec::new(), groups })
    }

    /// Wherever a fit draws on the order, that follows from the contents alone. Copies share a group.
    fn new(
        data: &Dataset,
        observations: &Observations,
        rows: Vec<usize>,
        options: &Options,
    ) -> Result<Self> {
        let is_settled = match options.distance_in_use() {
            Some(_) => options.neighbors.is_some(),
            None => matches!(options.method, Method::Logit | Method::Constant),
        };
        if is_settled
            && options.confidence.is_none()
            && options.objective_for(data) == Objective::Order
        {
            return Self::as_given(data, rows);
        }
        let prints = Fingerprints::new(data, &rows)?;
        let ((places, mut layout), copies) =
            rayon::join(|| prints.order(observations), || prints.copies());
        // A logit shows its columns, and its groups are the user's clusters.
        let is_shown = options.method == Method::Logit;
        if is_settled
            || layout.is_sorted()
            || options.distance_in_use() == Some(Distance::Precomputed)
        {
            layout.clear();
        }
        let mut arranged = Self { layout, ..Self::as_given(data, try_pick(&rows, &places)?)? };
        if let Some((groups, _)) = copies.filter(|_| !is_shown) {
            arranged.groups = Some(try_pick(&groups, &places)?);
        }
        Ok(arranged)
    }
}

fn encode(
    data: &Dataset,
    observations: &Observations,
    Arranged { rows, layout, groups }: Arranged,
    options: &Options,
    known: Option<&Encoding>,
) -> Result<Prepared> {
    let Usable { rows, weights } = Usable::weigh(data, rows)?;
    let encode = || -> Result<_> {
        let (encoding, notices) = match known {
            Some(encoding) => (encoding.clone(), Vec::new()),
            None => Encoding::for_method(
                data.features(),
                &rows,
                layout,
                options,
                data.labels().count(),
            )?,
        };
        let points = encoding.bind(data.features())?.par_encode(&rows)?;
        Ok((encoding, points, notices))
    };
    let select = || {
        if rows.len() == data.n_rows() && rows.is_sorted() {
            Ok(observations.clone())
        } else {
            observations.try_select(&rows)
        }
    };
    let (encoded, observations) = rayon::join(encode, select);
    let (mut encoding, points, notices) = encoded?;
    if let Some(described) = data.label_features().filter(|_| known.is_none()) {
        encoding.descriptions = Some(Box::new(Descriptions::learn(described)?));
    }

    let training = Training {
        encoding: Arc::new(encoding),
        points: Arc::new(points),
        observations: observations?,
        weights,
        groups,
        outcomes: None,
        index: SharedSearch::default(),
    };
    Ok(Prepared { training, rows, notices })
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
            index: SharedSearch::default(),
        })
    }
}
