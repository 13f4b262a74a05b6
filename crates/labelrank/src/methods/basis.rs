//! `linear`, `additive` and `kernel`: an output for each label that is linear in a basis.

use std::sync::Arc;

use super::DEFAULT_PENALTY;
use super::linked::{self, Origin, Outputs, Sample, Solvable, Solver, Solvers};
use crate::base::{Reader, Record, Result, Runtime};
use crate::data::{Objective, Points};
use crate::features::{MANY_LABELS, Split, Training};
use crate::forecast::LabelSpace;
use crate::math::Matrix;
use crate::methods::{Fitted, Grid, Learner, Options, Path, Sizes};
use crate::parts::{
    Cells, ChanceFit, Design, DesignRows, Family, RidgeFit, Scorer, ScorerBuffers, UtilityFit,
};

/// For orders and for scores; from strong to weak, so that each fit starts near its answer.
pub(super) const PENALTIES: [f64; 11] =
    [1e3, 200.0, 50.0, 15.0, 5.0, 1.5, 0.5, 0.1, 0.02, 0.004, 0.001];
const SCORE_PENALTIES: [f64; 9] = [3e4, 5e3, 1e3, 200.0, 40.0, 8.0, 1.5, 0.3, 0.03];
const GAMMAS: [f64; 3] = [0.3, 1.2, 4.0];
/// For a training set too small to tune on.
const DEFAULT_GAMMA: f64 = 0.4;
/// `auto` offers no additive model on wider points, and of scores only from so many rows for each
/// feature: about eight for each coefficient.
const MAX_ADDITIVE_WIDTH: usize = 300;
const ROWS_PER_CURVE: usize = 100;
/// Its landmarks where labels are many, since each label has a coefficient for each.
const FEW_COMPONENTS: usize = 96;
/// Rows are sampled down to so many multiplications in a pass over orders, or so many basis values
/// for scores, but to no fewer rows than this.
const WORK_PER_PASS: usize = 2_000_000_000;
const MAX_CELLS: usize = 50_000_000;
const MIN_ROWS: usize = 2_000;
/// Both records are a [`Scorer`].
const TAG: u8 = 2;
const FORMAT_2_SCORES: u8 = 18;

#[derive(PartialEq)]
pub(super) enum Basis {
    Linear,
    Additive,
    Kernel,
}

impl Basis {
    fn family(&self, options: &Options, n_rows: usize) -> Family {
        match self {
            Self::Linear => Family::Linear,
            Self::Additive => Family::Additive,
            Self::Kernel => Family::Kernel {
                gamma: options.gamma.unwrap_or(DEFAULT_GAMMA),
                components: options.components.unwrap_or(n_rows).min(n_rows),
                seed: options.seed,
            },
        }
    }

    /// Decomposing the landmarks costs their cube.
    fn with_components(&self, training: &Training, mut options: Options, most: usize) -> Options {
        if *self == Self::Kernel {
            let n_rows = training.n_rows();
            options.components.get_or_insert((n_rows / 8).clamp(256, 512).min(n_rows).min(most));
        }
        options
    }
}

/// The rows that a fit can afford.
pub(super) fn most_rows(training: &Training, family: Family) -> usize {
    let (size, n_labels) = (family.size(training.width()), training.n_labels());
    MIN_ROWS.max(match training.objective() {
        Objective::Order => WORK_PER_PASS / ((size + 64) * n_labels.max(16)),
        Objective::Score => MAX_CELLS / (size + n_labels),
    })
}

impl Learner for Basis {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        match self {
            Self::Linear | Self::Additive => vec!["penalty"],
            Self::Kernel => vec!["penalty", "gamma", "components"],
        }
    }

    fn objectives(&self) -> &'static [Objective] {
        &[Objective::Order, Objective::Score]
    }

    fn complete(&self, training: &Training, options: Options, _: &Runtime) -> Result<Options> {
        Ok(self.with_components(training, options, usize::MAX))
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        let (width, is_order) = (training.width(), training.objective() == Objective::Order);
        let has_rows = is_order || training.n_rows() >= ROWS_PER_CURVE * width;
        let most =
            if is_order && training.n_labels() > MANY_LABELS { FEW_COMPONENTS } else { usize::MAX };
        (*self != Self::Additive || width <= MAX_ADDITIVE_WIDTH && has_rows)
            .then(|| self.with_components(training, options, most))
    }

    fn grid(&self, training: &Training, options: &Options) -> Grid {
        // A kernel's columns are short, so the strongest penalties all leave the constant.
        let (penalties, kernel_start) = match training.objective() {
            Objective::Order => (&PENALTIES[..], 2),
            Objective::Score => (&SCORE_PENALTIES[..], 4),
        };
        let leg =
            |options: &Options| Grid::along(options, options.penalty, penalties, Options::penalty);
        if *self != Self::Kernel {
            return leg(options);
        }
        let gammas = Grid::along(options, options.gamma, &GAMMAS, Options::gamma).legs.concat();
        Grid { legs: gammas.iter().flat_map(|it| leg(it).legs).collect(), start: kernel_start }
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
        let most = most_rows(training, self.family(options, training.n_rows()));
        linked::fit(self, &*training.at_most(most, options.seed)?, options, runtime)
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        linked::read(self, reader, sizes)
    }
}

impl Solvable for Basis {
    /// One design serves every fold and penalty.
    fn solvers<'a>(
        &self,
        all: &Training,
        options: &Options,
        runtime: &'a Runtime,
    ) -> Result<Solvers<'a>> {
        let design =
            Arc::new(Design::new(&all.points, self.family(options, all.n_rows()), runtime)?);
        let seed = options.seed;
        Ok(Box::new(move |sample, cells| {
            Ok(Box::new(OnDesign::new(&design, sample, cells, seed, runtime)?))
        }))
    }

    fn fits_cases(&self, _: &Training) -> bool {
        true
    }

    fn read_outputs(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        n_outputs: usize,
    ) -> Result<Box<dyn Outputs>> {
        reader.expect_tag(TAG)?;
        Ok(Box::new(Scorer::read(reader, sizes.width, n_outputs)?))
    }

    fn read_format_2(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
    ) -> Result<(Origin, Box<dyn Outputs>)> {
        reader.expect_tag(FORMAT_2_SCORES)?;
        let origin = Origin { centers: vec![0.0; sizes.n_labels], unit: 1.0, has_level: false };
        Ok((origin, Box::new(Scorer::read(reader, sizes.width, sizes.n_labels)?)))
    }
}

pub(super) struct OnDesign<'a> {
    design: Arc<Design>,
    fit: Fit,
    n_rows: usize,
    penalty: f64,
    runtime: &'a Runtime,
}

enum Fit {
    Order(UtilityFit),
    Squares(RidgeFit),
    Chances(ChanceFit),
}

impl<'a> OnDesign<'a> {
    pub fn new(
        design: &Arc<Design>,
        sample: Sample,
        cells: Option<Cells>,
        seed: u64,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let rows = DesignRows::new(design, sample.rows)?;
        let fit = match cells {
            None => Fit::Order(UtilityFit::new(rows, sample.all, sample.rows, seed)?),
            Some(cells) if cells.log_odds.is_some() => Fit::Chances(ChanceFit::new(rows, cells)?),
            Some(cells) => Fit::Squares(RidgeFit::new(rows, cells)?),
        };
        Ok(Self { design: design.clone(), fit, n_rows: sample.rows.len(), penalty: 0.0, runtime })
    }

    fn coefficients(&self) -> std::borrow::Cow<'_, [f64]> {
        match &self.fit {
            Fit::Order(fit) => fit.coefficients.as_slice().into(),
            Fit::Squares(fit) => fit.coefficients().into(),
            Fit::Chances(fit) => fit.coefficients.as_slice().into(),
        }
    }

    pub fn scorer(&self) -> Result<Scorer> {
        self.design.scorer(&self.coefficients())
    }
}

impl Solver for OnDesign<'_> {
    fn solve(&mut self, options: &Options) -> Result<()> {
        self.penalty = options.penalty.unwrap_or(DEFAULT_PENALTY);
        match &mut self.fit {
            Fit::Order(fit) => fit.improve(self.penalty, self.runtime),
            Fit::Squares(fit) => fit.improve(self.penalty, self.runtime),
            Fit::Chances(fit) => fit.improve(self.penalty, self.runtime),
        }
    }

    fn outputs(&self, rows: &[usize]) -> Result<Matrix> {
        self.design.outputs(&self.coefficients(), rows)
    }

    /// The factor of generalized cross-validation.
    fn optimism(&self) -> f64 {
        let Fit::Squares(fit) = &self.fit else { return 1.0 };
        (1.0 - fit.degrees_of_freedom(self.penalty) / self.n_rows as f64).max(0.3).recip()
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Outputs>> {
        Ok(Box::new(self.scorer()?))
    }
}

impl Outputs for Scorer {
    fn fill(&self, points: &Points, row: usize, _: &LabelSpace, buffers: &mut ScorerBuffers) {
        self.outputs(points.row(row), buffers);
    }

    fn record(&self) -> Box<dyn Record + '_> {
        Box::new((TAG, self))
    }
}
