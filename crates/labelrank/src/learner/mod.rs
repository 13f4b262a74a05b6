//! The methods. Each module holds all that is known of one, or of a few that differ in one part.
//!
//! Whatever takes a [`Runtime`] here runs in the caller's thread pool.

mod boost;
mod constant;
mod forest;
mod laplace;
mod logit;
mod nearest;
mod ordinal;
mod pairwise;
mod score;
mod sparse;
pub(crate) mod tree;
mod utilities;

mod list;
mod local;

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};

pub(crate) use self::constant::standings;
pub use self::list::Method;
pub(crate) use self::local::{Local, LocalBuffers};
pub use self::logit::{Coefficient, Coefficients};
pub(crate) use self::nearest::{nearest_aggregation, weighted_hits};
pub(crate) use self::score::{CostModel, FromOrder};
use crate::aggregation::{has_ties, tie_shares};
use crate::data::{Matrix, Observations, Offered, Points};
use crate::evidence::{Evidence, Need, sigmoid};
use crate::kinship::LabelSpace;
use crate::neighborhood::Neighbor;
use crate::stored::{Reader, Record};
use crate::training::Training;
use crate::validation::{Candidate, Validation, descend};
use crate::{Options, Result, Runtime, memory};

/// The penalty for a training set too small to tune on.
const DEFAULT_PENALTY: f64 = 1.0;

/// A method, before it is fitted.
pub(crate) trait Learner: Any + Sync {
    /// The fields of the options that it reads, beside `scale`, `seed` and `confidence`.
    fn settings(&self, options: &Options) -> Vec<&'static str>;

    fn needs_features(&self) -> bool {
        true
    }

    fn ignores_features(&self) -> bool {
        !self.needs_features() && !self.uses_label_features()
    }

    /// Whether it reads the labels' own features and the varying ones. Its [`Fitted`] then
    /// implements `predictor_among`.
    fn uses_label_features(&self) -> bool {
        false
    }

    /// Fills in the open settings that follow from the data without a search.
    fn complete(&self, _: &Training, options: Options) -> Options {
        options
    }

    /// The best values of the settings that are still open, with their held-out predictions.
    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate>;

    /// The settings to fit with when it is the only member.
    fn tune(&self, training: &Training, options: Options, runtime: &Runtime) -> Result<Options> {
        let options = self.complete(training, options);
        let values = serde_json::json!(options);
        if !self.settings(&options).into_iter().any(|name| values[name].is_null()) {
            return Ok(options);
        }
        let Some(validation) = Validation::new(training, options.seed)? else { return Ok(options) };
        runtime.report("tuning", 0, 1);
        Ok(self.search(&validation, &options, &runtime.silent())?.options)
    }

    /// Whether `auto` should try it on this data, and how.
    fn offer(&self, _: &Training, _: Options) -> Option<Offer> {
        None
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>>;

    /// Reads any record that a release's [`Fitted::record`] gave, and checks it so that no bytes
    /// can make a prediction panic. Runs in the caller's thread pool.
    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>>;
}

/// A method's entry to `auto`.
pub(crate) struct Offer {
    /// Entries are blended in this order, which settles rounding and equal weights. 0 is the
    /// constant, to which a blend falls back.
    pub place: u8,
    /// Where its search starts.
    pub options: Options,
}

/// The training set of a stored learner, by the header's account.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub n_rows: usize,
    pub n_labels: usize,
    pub width: usize,
    /// The numbers of sparse and varying coordinates, and of those that describe a label.
    pub sparse: usize,
    pub varying: usize,
    pub described: usize,
}

impl Sizes {
    /// The coordinates of a (case, label) pair, as boosted trees see it.
    fn pair_width(self) -> usize {
        self.width + self.described + 2 * self.varying
    }
}

/// A method, after it is fitted. `Model` is safe across threads and panics only if this is.
pub(crate) trait Fitted: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// For the labels that it was trained on. Implement this or the next.
    fn predictor(&self) -> Predictor<'_> {
        unreachable!("a learner that uses the labels' features needs them to predict")
    }

    /// For a model's labels, some of which it may never have seen.
    fn predictor_among<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        space.extend(self.predictor())
    }

    /// How much one unit of a sparse column speaks for a label, if it reads such columns.
    fn sparse_effect(&self, _column: usize, _label: usize) -> Option<f64> {
        None
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        None
    }

    fn tree(&self) -> Option<&[tree::Node]> {
        None
    }

    fn knows_ties(&self) -> bool {
        self.rows().is_some_and(has_ties)
    }

    /// For each two labels, the chance that they tie; `None` if all are 0.
    fn tie_shares(&self, query: &[f64]) -> Option<Matrix> {
        tie_shares(self.rows()?, &Vec::from_iter(self.neighbors(query).into_iter().map(|it| it.0)))
    }

    /// At most the bytes that a predictor takes for so many queries at once, beside
    /// [`Evidence::working_bytes`]. It may leave out what does not grow with the input.
    fn working_bytes(&self, _n_queries: usize) -> usize {
        0
    }

    /// A tag, then the record that it stands for. A changed record takes a new tag.
    fn record(&self) -> Result<Box<dyn Record + '_>>;

    /// The training rows, if it keeps them.
    fn rows(&self) -> Option<&Observations> {
        None
    }

    fn keeps_rows(&self) -> bool {
        self.rows().is_some()
    }

    /// Which of the model's training rows one of its [rows](Self::rows) is.
    fn training_row(&self, row: usize) -> usize {
        row
    }

    /// The scores of those [rows](Self::rows), if it learned them. NaN was not observed.
    fn scores(&self) -> Option<&Matrix> {
        None
    }

    /// Those of the [rows](Self::rows) that bear on one query, with their distances if it has any.
    fn neighbors(&self, _query: &[f64]) -> Vec<(Neighbor, Option<f64>)> {
        Vec::new()
    }

    /// An order in which it answers the queries sooner. Runs in the caller's thread pool.
    fn locality_order(&self, _queries: &Matrix) -> Option<Vec<usize>> {
        None
    }
}

/// Fills the evidence for each query of a block in turn, and passes it on. It owns its buffers,
/// serves one thread, and starts no others.
pub(crate) type Predictor<'a> =
    Box<dyn FnMut(&Points, Need, &mut Evidence, &mut dyn FnMut(&mut Evidence)) + 'a>;

/// The predictor of a method that gains nothing from seeing a whole block.
fn query_by_query<'a>(mut fill: impl FnMut(&[f64], Need, &mut Evidence) + 'a) -> Predictor<'a> {
    Box::new(move |queries, need, evidence, emit| {
        for query in queries.rows() {
            fill(query, need, evidence);
            emit(evidence);
        }
    })
}

/// The predictor of a method that writes a utility for each label that is offered.
fn by_utility<'a>(fill: impl Fn(&[f64], Offered, &mut [f64]) + 'a) -> Predictor<'a> {
    Box::new(move |queries, need, evidence, emit| {
        let n_labels = evidence.n_labels();
        for row in 0..queries.height() {
            evidence.set_utilities(std::iter::repeat_n(0.0, n_labels));
            let Evidence { utilities, pairwise, .. } = evidence;
            fill(queries.row(row), queries.offered(row, n_labels), utilities);
            if need.pairwise() {
                pairwise.fill(|a, b| sigmoid(utilities[a] - utilities[b]));
            }
            emit(evidence);
        }
    })
}

/// The search that serves any learner: it is fitted anew for each fold and each of `grid`.
fn search_by_refitting(
    learner: &dyn Learner,
    validation: &Validation,
    grid: impl IntoIterator<Item = Options>,
    runtime: &Runtime,
) -> Result<Candidate> {
    let (n_labels, points) = (validation.rows.n_labels(), &validation.rows.points);
    descend(grid, |options| {
        let fits = validation.per_fold(|rows| learner.fit(&rows, &options, runtime))?;
        memory::require_per_thread(Evidence::working_bytes(n_labels))?;
        let buffers = || {
            (Vec::from_iter(fits.iter().map(|fitted| fitted.predictor())), Evidence::new(n_labels))
        };
        validation.candidate(options, buffers, |(predictors, evidence), fold, row| {
            let query = points.select(&[row]);
            let mut probabilities = Vec::new();
            predictors[fold](&query, Need::Pairwise, evidence, &mut |evidence| {
                probabilities = validation.read_pairs(row, &evidence.pairwise);
            });
            probabilities
        })
    })
}

/// The penalties to try where many classifiers allow only a coarse search.
fn coarse_penalties(options: &Options) -> impl Iterator<Item = Options> {
    let penalties = given_or(&options.penalty, &[100.0, 10.0, 1.0, 0.1, 0.01]);
    penalties.iter().map(|&penalty| options.clone().penalty(penalty))
}

/// The values to try for a setting.
fn given_or<'a, T>(given: &'a Option<T>, grid: &'a [T]) -> &'a [T] {
    given.as_ref().map_or(grid, std::slice::from_ref)
}

/// The names and values of the settings that the method uses.
pub fn settings(options: &Options) -> Vec<(&'static str, String)> {
    let names = match options.score_learner() {
        Some(learner) => learner.settings(),
        None => options.method.learner().map_or_else(Vec::new, |it| it.settings(options)),
    };
    let values = serde_json::json!(options);
    let text =
        |name: &str| values[name].as_str().map_or_else(|| values[name].to_string(), str::to_owned);
    names.into_iter().map(|name| (name, text(name))).collect()
}
