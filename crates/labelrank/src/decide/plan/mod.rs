//! Which cells of a screen to measure next.
//!
//! A Gaussian process over cases and labels is fitted to the scores so far. Each goal then picks one
//! cell after another, and shrinks the covariance by each pick before the next.

mod candidates;
mod each;
mod general;
mod results;
mod search;
mod standings;

#[cfg(test)]
mod tests;

use serde::Serialize;

pub(crate) use self::candidates::Candidates;
pub(crate) use self::results::Results;
pub(crate) use self::search::Search;
pub use self::standings::{Standing, figure};
use crate::base::{Error, Purpose, Result, Runtime, choice, memory, stream};
use crate::data::Dataset;
use crate::math::Matrix;

/// A batch takes time by its square.
const MAX_BATCH: usize = 2_000;

choice! {
    /// What a campaign seeks.
    pub enum Aim for "goal" {
        /// The label that is best on average over the cases.
        General,
        /// A good label for every case.
        Each,
    }
}

/// How to plan the next batch of a screen.
///
/// ```
/// use labelrank::{Dataset, Direction, Features, Labels, Planner, Runtime, Scores, Unranked};
///
/// let nan = f64::NAN;
/// let yields = Scores::new(3, vec![80.0, 20.0, nan, 70.0, nan, nan], Direction::HigherIsBetter)?;
/// let (bases, cases) = (Labels::new(["DBU", "BTMG", "MTBD"])?, Features::new(Vec::new(), 2, Vec::new())?);
/// let screen = Dataset::new(bases, cases, yields.to_observations(Unranked::Unknown))?.with_scores(yields)?;
///
/// let plan = Planner::new(2).plan(&screen, &Runtime::new())?;
/// assert_eq!(plan.cells.len(), 2);
/// assert!(plan.labels[0].p_best > plan.labels[1].p_best);
/// # Ok::<(), labelrank::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Planner {
    /// The most cells to plan.
    pub batch: usize,
    /// If it is not set: [`Aim::Each`] for one case, and [`Aim::General`] for several.
    pub goal: Option<Aim>,
    /// The same seed gives the same plan.
    pub seed: u64,
    /// Whether the combinations of the labels' parts that the data lacks are candidates too.
    pub all_combinations: bool,
    /// For each part, what each of its levels costs. Such a combination then costs their sum, and
    /// otherwise the mean of the labels.
    pub part_costs: Vec<Vec<f64>>,
}

/// A case and a label to measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct PlannedCell {
    /// The row of the data set.
    pub case: usize,
    /// The label's index in [`Plan::labels`].
    pub label: usize,
}

/// The next batch, and where the search stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// One sentence on where the search for the best label stands.
    pub conclusion: String,
    /// What it seeks.
    pub goal: Aim,
    /// In the order in which they were picked; fewer than the batch if the screen has no more.
    pub cells: Vec<PlannedCell>,
    /// Those of the data in their order, and then any other combinations.
    pub labels: Vec<Standing>,
    /// The cells that have a score.
    pub n_measured: usize,
    /// Those that have none, and are available.
    pub n_open: usize,
    order: Vec<usize>,
    scores: Matrix,
    measured: Matrix<bool>,
}

impl Plan {
    /// A case's score for each label: as measured, or else as expected. It is NaN where a label is
    /// not available, and until any cell is measured. Panics if there is no such case.
    pub fn scores(&self, case: usize) -> &[f64] {
        self.scores.row(case)
    }

    /// Whether a case has a score for each label. Panics if there is no such case.
    pub fn measured(&self, case: usize) -> &[bool] {
        self.measured.row(case)
    }

    /// The number of cases.
    pub fn n_cases(&self) -> usize {
        self.scores.height()
    }

    /// The labels' indices, with the best mean first.
    pub fn order(&self) -> &[usize] {
        &self.order
    }
}

impl Planner {
    /// Plans so many cells.
    pub fn new(batch: usize) -> Self {
        Self { batch, goal: None, seed: 0, all_combinations: false, part_costs: Vec::new() }
    }

    /// Sets the goal.
    #[must_use]
    pub fn goal(self, goal: Aim) -> Self {
        Self { goal: Some(goal), ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets whether untried combinations are candidates too.
    #[must_use]
    pub fn all_combinations(self, all_combinations: bool) -> Self {
        Self { all_combinations, ..self }
    }

    /// Refuses a batch that is out of range.
    pub fn check(&self) -> Result<()> {
        match self.batch {
            1..=MAX_BATCH => Ok(()),
            batch => {
                Err(Error::option("batch", format!("must be from 1 to {MAX_BATCH}, not {batch}")))
            }
        }
    }

    pub(crate) fn goal_for(&self, data: &Dataset) -> Aim {
        self.goal.unwrap_or(if data.n_rows() == 1 { Aim::Each } else { Aim::General })
    }

    /// Every available cell without a score is a candidate, and no cell need have one. Weights say
    /// how much each case matters. With costs, cells go by their gain for the cost.
    pub fn plan(&self, data: &Dataset, runtime: &Runtime) -> Result<Plan> {
        self.check()?;
        runtime.install(|| {
            let (labels, goal) = (Candidates::of(data, self)?, self.goal_for(data));
            let (results, mut search) = (Results::of(data, &labels)?, Search::new(data, &labels)?);
            let n_measured = results.n_measured();
            let mut random = stream(self.seed, Purpose::Plan, n_measured);
            let fit = search.fit(&results, Aim::General, runtime)?;
            let labels = standings::of(&fit, &results, &labels, runtime)?;
            // A mean is of the scores as they are, but the best of a case may be sought in logarithms.
            let fit = match goal == Aim::Each && results.is_logarithmic() {
                true => search.fit(&results, goal, runtime)?,
                false => fit,
            };
            let (cells, scores) =
                (fit.pick(goal, &results, self.batch, &mut random, runtime)?, fit.filled(&results));
            let measured = Matrix::new(
                labels.len(),
                memory::collect(results.scores.values().iter().map(|it| !it.is_nan()))?,
            );
            let order = standings::order(&labels, results.direction);
            Ok(Plan {
                conclusion: standings::conclusion(&labels, order[0], &results, fit.has_spread),
                goal,
                cells,
                labels,
                n_measured,
                n_open: results.n_open(),
                order,
                scores,
                measured,
            })
        })
    }
}

/// The first item of each list, then the second of each, and so on.
fn in_turns<T: Copy>(lists: &[Vec<T>]) -> impl Iterator<Item = T> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(move |at| lists.iter().filter_map(move |list| list.get(at).copied()))
}

/// The place of the greatest, and of equals the first.
fn greatest(values: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    values.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|it| it.0)
}
