//! `laplace`: utilities in a Laplace kernel, on coordinates that are scaled by their relevance.

use std::sync::Arc;

use super::basis::{OnDesign, PENALTIES, most_rows};
use super::linked::{self, Outputs, Solvable, Solver, Solvers};
use crate::base::{Reader, Record, Result, Runtime, intact, memory};
use crate::data::Points;
use crate::features::{MANY_LABELS, Split, Training};
use crate::forecast::LabelSpace;
use crate::math::Matrix;
use crate::methods::{Fitted, Grid, Learner, Options, Path, Sizes};
use crate::parts::{Design, Family, Scorer, ScorerBuffers, relevance};

/// `auto` offers it on no wider points, where distances along single axes say little.
const MAX_WIDTH: usize = 150;
/// Nor on more rows, where a forest outgrows its few components, and a blend with it ranks worse.
const MAX_ROWS: usize = 10_000;
const COMPONENTS: usize = 256;
/// The record is the factors, then the scorer.
const TAG: u8 = 25;

pub(super) struct Laplace;

/// A fit or its result, on points whose coordinates are multiplied by the factors.
struct Scaled<T> {
    factors: Vec<f64>,
    inner: T,
}

fn family(training: &Training, seed: u64) -> Family {
    Family::Laplace { components: COMPONENTS.min(training.n_rows()), seed }
}

impl Learner for Laplace {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["penalty"]
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        let is_small = training.width() <= MAX_WIDTH && training.n_rows() <= MAX_ROWS;
        (is_small && training.n_labels() <= MANY_LABELS).then_some(options)
    }

    fn grid(&self, _: &Training, options: &Options) -> Grid {
        Grid::along(options, options.penalty, &PENALTIES[3..], Options::penalty)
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
        let most = most_rows(training, family(training, options.seed));
        linked::fit(self, &*training.at_most(most, options.seed)?, options, runtime)
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        linked::read(self, reader, sizes)
    }
}

impl Solvable for Laplace {
    /// Relevance is learned from the labels, so each fold has a design of its own.
    fn solvers<'a>(
        &self,
        _: &Training,
        options: &Options,
        runtime: &'a Runtime,
    ) -> Result<Solvers<'a>> {
        let seed = options.seed;
        Ok(Box::new(move |sample, cells| {
            let (factors, all) = (relevance(sample.training), sample.all);
            let mut points = Matrix::new(all.width(), memory::copy(all.points.values())?);
            points.values_mut().iter_mut().zip(factors.iter().cycle()).for_each(|(x, it)| *x *= it);
            let design = Arc::new(Design::new(&points, family(all, seed), runtime)?);
            Ok(Box::new(Scaled {
                factors,
                inner: OnDesign::new(&design, sample, cells, seed, runtime)?,
            }))
        }))
    }

    fn read_outputs(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        n_outputs: usize,
    ) -> Result<Box<dyn Outputs>> {
        reader.expect_tag(TAG)?;
        let factors: Vec<f64> = reader.read()?;
        let are_factors = factors.iter().all(|factor| (0.0..1e6).contains(factor));
        intact(factors.len() == sizes.width && are_factors, "parameters")?;
        Ok(Box::new(Scaled {
            factors,
            inner: Scorer::read(reader, sizes.width, n_outputs)?.pointed(),
        }))
    }
}

impl Solver for Scaled<OnDesign<'_>> {
    fn solve(&mut self, options: &Options) -> Result<()> {
        self.inner.solve(options)
    }

    fn outputs(&self, rows: &[usize]) -> Result<Matrix> {
        self.inner.outputs(rows)
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Outputs>> {
        Ok(Box::new(Scaled { inner: self.inner.scorer()?, factors: self.factors }))
    }
}

impl Outputs for Scaled<Scorer> {
    fn fill(&self, points: &Points, row: usize, _: &LabelSpace, buffers: &mut ScorerBuffers) {
        let point = Vec::from_iter(points.row(row).iter().zip(&self.factors).map(|(x, it)| x * it));
        self.inner.outputs(&point, buffers);
    }

    fn record(&self) -> Box<dyn Record + '_> {
        Box::new((TAG, &self.factors, &self.inner))
    }
}
