//! Methods that give each label one number, an *output*, and fit it by a shared loss.
//!
//! A [`Solvable`] family says how outputs follow from features. The link is added here: under the
//! objective `order` they are utilities, and under `score` they lead to a distribution of scores.

mod scores;
mod targets;

use std::panic::{RefUnwindSafe, UnwindSafe};

use rayon::prelude::*;

use self::scores::{Regressed, ScoreSolver};
pub(super) use self::targets::Origin;
use super::path::by_utilities;
use crate::base::{Reader, Record, Result, Runtime, damaged, memory};
use crate::data::{Objective, Points};
use crate::features::{Fold, Split, Training};
use crate::forecast::{LabelSpace, Predictor};
use crate::math::Matrix;
use crate::methods::{Coefficients, Fitted, Options, Path, Sizes};
use crate::parts::{Cells, ScorerBuffers};

/// The rows that are fitted, among all for which outputs may be asked.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub all: &'a Training,
    /// Ascending places among them, and the rows there.
    pub rows: &'a [usize],
    pub training: &'a Training,
}

/// Makes a solver for the sample's orders, or else for a number in each cell.
pub(super) type Solvers<'a> =
    Box<dyn Fn(Sample<'a>, Option<Cells>) -> Result<Box<dyn Solver + 'a>> + Sync + 'a>;

pub(super) trait Solvable {
    /// Does the work that all samples of these rows share. It may not read what they say of labels.
    fn solvers<'a>(
        &self,
        all: &Training,
        options: &Options,
        runtime: &'a Runtime,
    ) -> Result<Solvers<'a>>;

    /// Whether it fits a table of any outputs for each case, and so can fit a row's level apart.
    fn fits_cases(&self, _: &Training) -> bool {
        false
    }

    /// Reads what [`Outputs::record`] gave.
    fn read_outputs(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        n_outputs: usize,
    ) -> Result<Box<dyn Outputs>>;

    /// Reads the start of a record of scores in format 2, which its residuals follow.
    fn read_format_2(&self, _: &mut Reader, _: Sizes) -> Result<(Origin, Box<dyn Outputs>)> {
        Err(damaged("invalid members"))
    }
}

/// A fit that can go on to other settings.
pub(super) trait Solver: Send {
    fn solve(&mut self, options: &Options) -> Result<()>;

    /// For each of these places among all rows.
    fn outputs(&self, rows: &[usize]) -> Result<Matrix>;

    /// About the factor by which a new row's errors exceed those of the rows that were fitted.
    fn optimism(&self) -> f64 {
        1.3
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Outputs>>;
}

pub(super) trait Outputs: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Sets the `outputs` of the buffers.
    fn fill(&self, points: &Points, row: usize, space: &LabelSpace, buffers: &mut ScorerBuffers);

    /// A tag, then the record that it stands for.
    fn record(&self) -> Box<dyn Record + '_>;

    /// As in [`Fitted`].
    fn reads_labels(&self) -> bool {
        false
    }

    fn sparse_effect(&self, _column: usize, _label: usize) -> Option<f64> {
        None
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        None
    }
}

/// [`Solver::outputs`] of a solver that holds its model.
pub(super) fn outputs_of(model: &dyn Outputs, all: &Training, rows: &[usize]) -> Matrix {
    let (space, mut buffers, mut cells) =
        (LabelSpace::of(all), ScorerBuffers::default(), Vec::new());
    for &row in rows {
        model.fill(&all.points, row, &space, &mut buffers);
        cells.extend_from_slice(&buffers.outputs);
    }
    Matrix::new(buffers.outputs.len().max(1), cells)
}

pub(super) fn paths<'a>(
    family: &dyn Solvable,
    split: &'a Split,
    options: &Options,
    runtime: &'a Runtime,
) -> Result<Vec<Path<'a>>> {
    let solvers = family.solvers(&split.rows, options, runtime)?;
    let fits_cases = family.fits_cases(&split.rows);
    let path = |fold: &'a Fold| -> Result<Path<'a>> {
        let sample = Sample { all: &split.rows, rows: &fold.train, training: &fold.training };
        if sample.training.objective() == Objective::Score {
            let mut solver = ScoreSolver::new(&solvers, sample, fits_cases, options.seed)?;
            return Ok(Box::new(move |options| solver.expect(options, &fold.test)));
        }
        let mut solver = solvers(sample, None)?;
        Ok(Box::new(move |options| {
            solver.solve(options)?;
            Ok(by_utilities(split, fold, &solver.outputs(&fold.test)?))
        }))
    };
    split.folds.par_iter().map(path).collect()
}

pub(super) fn fit(
    family: &dyn Solvable,
    training: &Training,
    options: &Options,
    runtime: &Runtime,
) -> Result<Box<dyn Fitted>> {
    let rows = memory::collect(0..training.n_rows())?;
    let solvers = family.solvers(training, options, runtime)?;
    let sample = Sample { all: training, rows: &rows, training };
    if training.objective() == Objective::Score {
        let solver = ScoreSolver::new(&solvers, sample, family.fits_cases(training), options.seed)?;
        return Ok(Box::new(solver.finish(options)?));
    }
    let mut solver = solvers(sample, None)?;
    solver.solve(options)?;
    Ok(Box::new(Utilities(solver.finish()?)))
}

pub(super) fn read(
    family: &dyn Solvable,
    reader: &mut Reader,
    sizes: Sizes,
) -> Result<Box<dyn Fitted>> {
    Ok(match sizes.scale {
        Some(scale) => Box::new(Regressed::read(family, reader, sizes, scale)?),
        None => Box::new(Utilities(family.read_outputs(reader, sizes, sizes.n_labels)?)),
    })
}

/// One label beats another with log-odds that are the difference of their outputs.
pub(super) struct Utilities(pub Box<dyn Outputs>);

impl Fitted for Utilities {
    fn predictor<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        let mut buffers = ScorerBuffers::default();
        Box::new(move |queries, need, forecast, emit| {
            for row in 0..queries.height() {
                self.0.fill(queries, row, space, &mut buffers);
                forecast.follow_utilities(&buffers.outputs, need);
                emit(forecast);
            }
        })
    }

    fn reads_labels(&self) -> bool {
        self.0.reads_labels()
    }

    fn has_utilities(&self) -> bool {
        true
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(self.0.record())
    }

    fn sparse_effect(&self, column: usize, label: usize) -> Option<f64> {
        self.0.sparse_effect(column, label)
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        self.0.coefficients()
    }
}
