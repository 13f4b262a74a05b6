//! `boost`: gradient-boosted trees that give an output to each label of a case.

use super::linked::{self, Origin, Outputs, Solvable, Solver, Solvers, outputs_of};
use crate::base::{Reader, Record, Result, Runtime};
use crate::data::{Objective, Points};
use crate::features::{Split, Training};
use crate::forecast::LabelSpace;
use crate::math::Matrix;
use crate::methods::{Fitted, Grid, Learner, Options, Path, Reads, Sizes, Trend};
use crate::parts::{Booster, CellLoss, Ensemble, Items, ScorerBuffers};

const PAIR_TREES: [usize; 8] = [20, 40, 70, 110, 170, 260, 400, 600];
const CASE_TREES: [usize; 5] = [20, 45, 90, 170, 300];
/// Where runs fail there are two ensembles, so each has fewer trees, and steps that are this much longer.
const FAILING_TREES: [usize; 4] = [8, 18, 40, 80];
const FAILING_PACE: f32 = 2.5;
/// So few trees find little among more features than this, and `auto` then does without them.
const MAX_FAILING_WIDTH: usize = 32;
/// For a training set too small to tune on.
const DEFAULT_TREES: usize = 70;
/// A leaf of a tree on cases has a number for each label, so more labels get trees on pairs.
const MAX_CASE_LABELS: usize = 128;
/// More cases than this are sampled.
const MAX_CASES: usize = 100_000;
/// The record is the ensemble. Format 2 has trees on pairs, for utilities or for scores, and on cases.
const TAG: u8 = 31;
const FORMAT_2_UTILITIES: u8 = 21;
const FORMAT_2_PAIR_SCORES: u8 = 22;
const FORMAT_2_CASE_SCORES: u8 = 29;

pub(super) struct Boost;

impl Learner for Boost {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["trees"]
    }

    fn objectives(&self) -> &'static [Objective] {
        &[Objective::Order, Objective::Score]
    }

    fn reads(&self) -> Reads {
        Reads::Labels
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        let is_affordable = !has_failures(training) || training.width() <= MAX_FAILING_WIDTH;
        (self.fits_cases(training) && is_affordable || training.encoding.describes_labels())
            .then_some(options)
    }

    fn admits(
        &self,
        _: &Training,
        _: &Options,
        trends: &[Trend],
        _: &Runtime,
    ) -> Result<Vec<Trend>> {
        Ok(trends.to_vec())
    }

    fn grid(&self, training: &Training, options: &Options) -> Grid {
        let counts = match self.fits_cases(training) {
            true if has_failures(training) => &FAILING_TREES[..],
            true => &CASE_TREES,
            false => &PAIR_TREES,
        };
        Grid::along(options, options.trees, counts, Options::trees)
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
        let most = if self.fits_cases(training) { MAX_CASES } else { usize::MAX };
        linked::fit(self, &*training.at_most(most, options.seed)?, options, runtime)
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        linked::read(self, reader, sizes)
    }
}

fn has_failures(training: &Training) -> bool {
    training.outcomes.as_ref().is_some_and(|it| it.has_failures())
}

fn checked(ensemble: Ensemble, sizes: Sizes, n_outputs: usize) -> Result<Box<dyn Outputs>> {
    let of_pair = sizes.width + sizes.described + 2 * sizes.varying;
    Ok(Box::new(ensemble.checked([sizes.width, of_pair], n_outputs)?))
}

impl Solvable for Boost {
    fn solvers<'a>(
        &self,
        all: &Training,
        options: &Options,
        runtime: &'a Runtime,
    ) -> Result<Solvers<'a>> {
        let (mut signs, seed) = (options.monotony(all)?, options.seed);
        let rising = all.outcomes.as_ref().map_or(1.0, |it| it.scale.direction.sign());
        signs.iter_mut().for_each(|sign| *sign *= rising);
        let items = if self.fits_cases(all) { Items::Cases } else { Items::Pairs };
        let pace = if items == Items::Cases && has_failures(all) { FAILING_PACE } else { 1.0 };
        Ok(Box::new(move |sample, cells| {
            let loss = CellLoss::new(sample.training, cells)?;
            let mut booster = Booster::new(sample.training, items, loss, &signs, seed)?;
            booster.pace = pace;
            Ok(Box::new(BoostSolver { all: sample.all, booster, runtime }))
        }))
    }

    fn fits_cases(&self, training: &Training) -> bool {
        training.objective() == Objective::Score
            && !training.encoding.describes_labels()
            && training.n_labels() <= MAX_CASE_LABELS
    }

    fn read_outputs(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        n_outputs: usize,
    ) -> Result<Box<dyn Outputs>> {
        if reader.takes_tag(FORMAT_2_UTILITIES) {
            return checked(Ensemble::read_pair_trees(reader)?, sizes, n_outputs);
        }
        reader.expect_tag(TAG)?;
        checked(reader.read()?, sizes, n_outputs)
    }

    fn read_format_2(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
    ) -> Result<(Origin, Box<dyn Outputs>)> {
        let n_labels = sizes.n_labels;
        if reader.takes_tag(FORMAT_2_PAIR_SCORES) {
            let origin = Origin::read_shared(reader, n_labels)?;
            return Ok((origin, checked(Ensemble::read_pair_trees(reader)?, sizes, n_labels)?));
        }
        reader.expect_tag(FORMAT_2_CASE_SCORES)?;
        let ((centers, unit), width) = (reader.read()?, n_labels + 1);
        let ensemble = checked(Ensemble::read_case_trees(reader, width)?, sizes, width)?;
        Ok((Origin { centers, unit, has_level: true }, ensemble))
    }
}

struct BoostSolver<'a> {
    all: &'a Training,
    booster: Booster<'a>,
    runtime: &'a Runtime,
}

impl Solver for BoostSolver<'_> {
    fn solve(&mut self, options: &Options) -> Result<()> {
        self.booster.grow_to(options.trees.unwrap_or(DEFAULT_TREES), self.runtime)
    }

    fn outputs(&self, rows: &[usize]) -> Result<Matrix> {
        Ok(outputs_of(&self.booster.ensemble, self.all, rows))
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Outputs>> {
        Ok(Box::new(self.booster.ensemble))
    }
}

impl Outputs for Ensemble {
    fn fill(&self, points: &Points, row: usize, space: &LabelSpace, buffers: &mut ScorerBuffers) {
        self.outputs(points, row, space, &mut buffers.outputs);
    }

    fn record(&self) -> Box<dyn Record + '_> {
        Box::new((TAG, self))
    }

    fn reads_labels(&self) -> bool {
        self.items() == Items::Pairs
    }
}
