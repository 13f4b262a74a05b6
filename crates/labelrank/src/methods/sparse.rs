//! `sparse`: an output for each label that is linear in every word, level and sparse feature.

use super::DEFAULT_PENALTY;
use super::linked::{self, Origin, Outputs, Solvable, Solver, Solvers, outputs_of};
use crate::base::{Reader, Record, Result, Runtime};
use crate::data::{Objective, Points};
use crate::features::{Levels, Recipe, Split, Training};
use crate::forecast::LabelSpace;
use crate::math::Matrix;
use crate::methods::{Fitted, Grid, Learner, Options, Path, Sizes};
use crate::parts::{CellLoss, ScorerBuffers, SparseFit, SparseScorer};

/// From strong to weak, so that each fit starts near its answer.
const PENALTIES: [f64; 7] = [100.0, 25.0, 8.0, 3.0, 1.0, 0.3, 0.08];
/// The record is the coefficients. For scores in format 2, a center and a unit precede them.
const TAG: u8 = 23;
const FORMAT_2_SCORES: u8 = 24;

pub(super) struct Sparse;

impl Learner for Sparse {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["penalty"]
    }

    fn objectives(&self) -> &'static [Objective] {
        &[Objective::Order, Objective::Score]
    }

    fn recipe(&self, _: &Options, usual: Recipe) -> Recipe {
        Recipe { levels: Levels::Sparse, ..usual }
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        training.points.sparse.is_some().then_some(options)
    }

    fn grid(&self, _: &Training, options: &Options) -> Grid {
        Grid::along(options, options.penalty, &PENALTIES, Options::penalty)
    }

    fn paths<'a>(
        &self,
        split: &'a Split,
        options: &Options,
        runtime: &'a Runtime,
    ) -> Result<Vec<Path<'a>>> {
        linked::paths(self, split, options, runtime)
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        linked::fit(self, training, options, runtime)
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        linked::read(self, reader, sizes)
    }
}

impl Solvable for Sparse {
    fn solvers<'a>(&self, _: &Training, _: &Options, runtime: &'a Runtime) -> Result<Solvers<'a>> {
        Ok(Box::new(move |sample, cells| {
            let fit = SparseFit::new(sample.training, CellLoss::new(sample.training, cells)?)?;
            Ok(Box::new(SparseSolver { all: sample.all, fit, runtime }))
        }))
    }

    fn read_outputs(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        n_outputs: usize,
    ) -> Result<Box<dyn Outputs>> {
        reader.expect_tag(TAG)?;
        Ok(Box::new(SparseScorer::read(reader, sizes.sparse + sizes.width, n_outputs)?))
    }

    fn read_format_2(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
    ) -> Result<(Origin, Box<dyn Outputs>)> {
        reader.expect_tag(FORMAT_2_SCORES)?;
        let origin = Origin::read_shared(reader, sizes.n_labels)?;
        Ok((
            origin,
            Box::new(SparseScorer::read(reader, sizes.sparse + sizes.width, sizes.n_labels)?),
        ))
    }
}

struct SparseSolver<'a> {
    all: &'a Training,
    fit: SparseFit<'a>,
    runtime: &'a Runtime,
}

impl Solver for SparseSolver<'_> {
    fn solve(&mut self, options: &Options) -> Result<()> {
        self.fit.improve(options.penalty.unwrap_or(DEFAULT_PENALTY), self.runtime)
    }

    fn outputs(&self, rows: &[usize]) -> Result<Matrix> {
        Ok(outputs_of(&self.fit.scorer()?, self.all, rows))
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Outputs>> {
        Ok(Box::new(self.fit.scorer()?))
    }
}

impl Outputs for SparseScorer {
    fn fill(&self, points: &Points, row: usize, _: &LabelSpace, buffers: &mut ScorerBuffers) {
        buffers.outputs = self.outputs(points, row);
    }

    fn record(&self) -> Box<dyn Record + '_> {
        Box::new((TAG, self))
    }

    fn sparse_effect(&self, column: usize, label: usize) -> Option<f64> {
        Some(self.effect(column, label))
    }
}
