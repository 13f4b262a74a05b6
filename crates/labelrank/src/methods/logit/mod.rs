//! `logit`: the rank-ordered logit, with coefficients that an analyst can read.

mod label_effects;
mod parameter_errors;
mod table;

use self::label_effects::LabelEffects;
pub(crate) use self::parameter_errors::ParameterErrors;
pub(crate) use self::table::CONSTANT;
use self::table::TableRecord;
pub use self::table::{Coefficient, Coefficients};
use super::linked::{Outputs, Utilities, outputs_of};
use super::path::by_utilities;
use crate::base::{Reader, Record, Result, Runtime, Sequence, intact};
use crate::data::{Points, Scale};
use crate::features::{Fold, Recipe, Split, Training};
use crate::forecast::LabelSpace;
use crate::math::{Matrix, dot};
use crate::methods::{Fitted, Grid, Learner, Options, Path, Reads, Sizes};
use crate::parts::{Estimate, Faults, Logit, ScorerBuffers};

/// From strong to weak, so that each fit starts near its answer.
const PENALTIES: [f64; 4] = [300.0, 30.0, 3.0, 0.3];
/// `auto` offers it up to this many parameters, and multiplications for one step.
const OFFERED_PARAMETERS: usize = 600;
const OFFERED_WORK: usize = 300_000_000;

pub(super) struct RankOrderedLogit;

struct LinearUtilities {
    shared: Vec<f64>,
    /// For each label: its constant, and a coefficient for each coordinate of a case.
    own: Matrix,
    /// The part of the constants that follows from the labels' features.
    described: Vec<f64>,
    table: Option<Coefficients>,
}

/// The record is those four, and then any table's degrees of freedom and covariances.
const TAG: u8 = 20;

fn axes(training: &Training) -> Vec<usize> {
    let coordinates = training.encoding.coordinates().into_iter().enumerate();
    coordinates.filter(|(_, it)| !it.is_redundant).map(|(axis, _)| axis).collect()
}

fn problem<'a>(training: &'a Training, options: &Options) -> Result<Logit<'a>> {
    Logit::new(training, axes(training), options.monotony(training)?)
}

impl Learner for RankOrderedLogit {
    fn settings(&self, options: &Options) -> Vec<&'static str> {
        Vec::from_iter(options.penalty.map(|_| "penalty"))
    }

    fn reads(&self) -> Reads {
        Reads::Labels
    }

    /// It shows its columns in their own order and units.
    fn recipe(&self, _: &Options, usual: Recipe) -> Recipe {
        Recipe { scale: Scale::Standard, is_settled: true, has_errors: true, ..usual }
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
        let path = |fold: &'a Fold| -> Result<Path<'a>> {
            let (problem, mut last) = (problem(&fold.training, options)?, None::<Vec<f64>>);
            Ok(Box::new(move |options| {
                let estimate =
                    problem.fit(options.penalty.unwrap_or(0.0), last.as_deref(), runtime)?;
                let fitted = LinearUtilities::new(&fold.training, &problem, &estimate);
                last = Some(estimate.parameters);
                Ok(by_utilities(split, fold, &outputs_of(&fitted, &split.rows, &fold.test)))
            }))
        };
        split.folds.iter().map(path).collect()
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        let (n_labels, width) = (training.n_labels(), 1 + axes(training).len());
        let size = n_labels * width + training.points.varying_width();
        let work = |row| (training.points.offered(row, n_labels).count * width).pow(2);
        let is_small = size <= OFFERED_PARAMETERS
            && (0..training.n_rows()).map(work).sum::<usize>() <= OFFERED_WORK;
        (training.encoding.varying.is_some() && is_small).then_some(options)
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let mut problem = problem(training, options)?;
        let (estimate, faults) = match options.penalty {
            Some(penalty) => (problem.fit(penalty, None, runtime)?, Faults::default()),
            None => problem.maximize(runtime)?,
        };
        let effects = LabelEffects::new(training, &problem)?;
        let mut fitted = LinearUtilities::new(training, &problem, &estimate);
        fitted.described = effects.coefficients(&estimate.parameters);
        fitted.table = Some(Coefficients::new(training, &problem, &estimate, &effects, faults)?);
        Ok(Box::new(Utilities(Box::new(fitted))))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let (shared, own, described, table): (Vec<f64>, Matrix, Vec<f64>, Option<TableRecord>) =
            reader.read()?;
        let has_sizes = (shared.len(), described.len()) == (sizes.varying, sizes.described);
        intact(has_sizes && own.has_shape(sizes.n_labels, 1 + sizes.width), "parameters")?;
        let table = table.map(|table| Coefficients::read(table, reader, sizes));
        let fitted = LinearUtilities { shared, own, described, table: table.transpose()? };
        Ok(Box::new(Utilities(Box::new(fitted))))
    }
}

impl LinearUtilities {
    /// A label that no row observes gets the mean of the others' coefficients.
    fn new(training: &Training, problem: &Logit, Estimate { parameters, .. }: &Estimate) -> Self {
        let mut own = Matrix::zeros(training.n_labels(), 1 + training.width());
        let mut mean = vec![0.0; own.width()];
        let n_seen = problem.seen.iter().filter(|&&seen| seen).count() as f64;
        for (row, start) in own.rows_mut().zip(&problem.blocks) {
            let columns = [0].into_iter().chain(problem.axes.iter().map(|axis| axis + 1));
            for (column, &value) in columns.zip(start.map_or(&[][..], |at| &parameters[at..])) {
                (row[column], mean[column]) = (value, mean[column] + value / n_seen);
            }
        }
        let unseen = own.rows_mut().zip(&problem.seen).filter(|(_, seen)| !**seen);
        unseen.for_each(|(row, _)| row.copy_from_slice(&mean));
        let shared = parameters[..training.points.varying_width()].to_vec();
        Self { shared, own, described: Vec::new(), table: None }
    }
}

impl Outputs for LinearUtilities {
    /// A new label has the coefficients of its kin, and differs from them by its features.
    fn fill(&self, points: &Points, row: usize, space: &LabelSpace, buffers: &mut ScorerBuffers) {
        let (case, utilities) = (points.row(row), &mut buffers.outputs);
        let offered = points.offered(row, space.mixes.len());
        utilities.clear();
        utilities.resize(space.mixes.len(), 0.0);
        for slot in 0..offered.count {
            let label = offered.label(slot);
            let of_kin = space.mixes[label].iter().map(|&(kin, share)| {
                let described = |label| dot(&self.described, space.description(label));
                let shift = if kin == label { 0.0 } else { described(label) - described(kin) };
                share * (self.own.row(kin)[0] + dot(case, &self.own.row(kin)[1..]) + shift)
            });
            utilities[label] = of_kin.sum::<f64>() + dot(offered.values(slot), &self.shared);
        }
    }

    fn reads_labels(&self) -> bool {
        true
    }

    fn record(&self) -> Box<dyn Record + '_> {
        let (table, errors) = self.table.as_ref().map(Coefficients::to_record).unzip();
        let own: Box<dyn Record> = Box::new((TAG, &self.shared, &self.own, &self.described, table));
        let errors = errors.map(|it| Box::new(it) as Box<dyn Record>);
        Box::new(Sequence([own].into_iter().chain(errors).collect()))
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        self.table.as_ref()
    }
}
