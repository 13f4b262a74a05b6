//! What a method is, before and after it is fitted.

use std::panic::{RefUnwindSafe, UnwindSafe};

use super::path::refitting;
use super::tree::Node;
use crate::base::{Reader, Record, Result, Runtime};
use crate::data::{Aggregate, Objective, Observations};
use crate::features::{Neighbor, Recipe, ScoreScale, Split, Training};
use crate::forecast::{Forecast, LabelSpace, Need, Predictor};
use crate::math::Matrix;
use crate::methods::{Coefficients, GaussianProcess, Grid, MixedLogit, Options, Path};
use crate::parts::{has_ties, tie_shares};

/// A method, before it is fitted. It learns the [objective](Training::objective) of its rows.
pub(crate) trait Learner: Sync {
    /// The fields of the options that it reads, beside `scale`, `seed` and `confidence`.
    fn settings(&self, options: &Options) -> Vec<&'static str>;

    /// What it can learn, its default first.
    fn objectives(&self) -> &'static [Objective] {
        &[Objective::Order]
    }

    fn reads(&self) -> Reads {
        Reads::Cases
    }

    /// Whether it learns how units differ beyond their features. `auto` then keeps it for known
    /// units, even where it gives it no weight for strangers.
    fn learns_units(&self) -> bool {
        false
    }

    /// Whether it finds how much to trust its rows without holding any out. `auto` takes such a
    /// method where there is only one row.
    fn judges_itself(&self) -> bool {
        false
    }

    /// What it asks of its training set when it is the only member.
    fn recipe(&self, _: &Options, usual: Recipe) -> Recipe {
        usual
    }

    /// How it aggregates the nearest rows, if it searches for those.
    fn nearest(&self) -> Option<Aggregate> {
        None
    }

    /// Whether its fit, alone or in a blend, can tell which labels tie.
    fn tells_ties(&self, _is_alone: bool) -> bool {
        false
    }

    /// Where it is the only member, fills in the open settings that the search is not to choose.
    fn complete(&self, _: &Training, options: Options, _: &Runtime) -> Result<Options> {
        Ok(options)
    }

    /// The options with which `auto` tries it on these rows, if at all.
    fn offer(&self, _: &Training, _: Options) -> Option<Options> {
        None
    }

    /// Those of the trends that it could turn against, and that `auto` may hold it to.
    fn admits(&self, _: &Training, _: &Options, _: &[Trend], _: &Runtime) -> Result<Vec<Trend>> {
        Ok(Vec::new())
    }

    /// The values to try for the settings that are still open.
    fn grid(&self, _: &Training, options: &Options) -> Grid {
        Grid { legs: vec![vec![options.clone()]], start: 0 }
    }

    /// One for each fold, for a leg of the grid that starts at `options`. By default each step is
    /// fitted anew.
    fn paths<'a>(
        &self,
        split: &'a Split,
        _: &Options,
        runtime: &'a Runtime,
    ) -> Result<Vec<Path<'a>>> {
        Ok(split.folds.iter().map(|fold| refitting(split, fold, runtime)).collect())
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>>;

    /// Reads any record that a release's [`Fitted::record`] gave, and checks it so that no bytes
    /// can make a prediction panic.
    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>>;
}

/// The direction in which a varying feature clearly moves a label's chance.
#[derive(Clone)]
pub(crate) struct Trend {
    pub feature: String,
    /// Among the varying ones.
    pub coordinate: usize,
    pub rises: bool,
}

/// The features that a method learns from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reads {
    Nothing,
    /// Those of the case, of which it needs at least one.
    Cases,
    /// Any, with the labels' own and the varying ones.
    Labels,
}

/// The training set of a stored method, by the file's account.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub n_rows: usize,
    pub n_labels: usize,
    pub width: usize,
    /// The numbers of sparse and varying coordinates, and of those that describe a label.
    pub sparse: usize,
    pub varying: usize,
    pub described: usize,
    /// If it learned scores.
    pub scale: Option<ScoreScale>,
}

/// A method, after it is fitted. `Model` is safe across threads and panics only if this is.
pub(crate) trait Fitted: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// For the labels that it was trained on, or if it [reads labels](Self::reads_labels), for all
    /// of the `space`.
    fn predictor<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a>;

    /// Whether it speaks of a new label by that label's features. If not, its kin stand for it.
    fn reads_labels(&self) -> bool {
        false
    }

    /// Whether its pairwise log-odds are the differences of the utilities that it ranks by.
    fn has_utilities(&self) -> bool {
        false
    }

    /// How much one unit of a sparse column speaks for a label, if it reads such columns.
    fn sparse_effect(&self, _column: usize, _label: usize) -> Option<f64> {
        None
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        None
    }

    fn mixed(&self) -> Option<&MixedLogit> {
        None
    }

    fn process(&self) -> Option<&GaussianProcess> {
        None
    }

    fn tree(&self) -> Option<&[Node]> {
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
    /// [`Forecast::working_bytes`]. It may leave out what does not grow with the input.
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

/// The predictor of a method that reads only a case's point, and gains nothing from a whole block.
pub(crate) fn query_by_query<'a>(
    mut fill: impl FnMut(&[f64], Need, &mut Forecast) + 'a,
) -> Predictor<'a> {
    Box::new(move |queries, need, forecast, emit| {
        for query in queries.rows() {
            fill(query, need, forecast);
            emit(forecast);
        }
    })
}
