//! `logit`: the rank-ordered logit, with coefficients that an analyst can read.

mod table;

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

pub use self::table::{Coefficient, Coefficients};
use self::table::{LabelEffects, TableRecord};
use super::{Fitted, Learner, Offer, Predictor, Sizes, by_utility, given_or};
use crate::data::{Matrix, Offered};
use crate::global::{Estimate, Faults, Logit, dot};
use crate::kinship::LabelSpace;
use crate::stored::{List, Reader, Record, intact, v1};
use crate::training::Training;
use crate::validation::{Candidate, Validation, descend};
use crate::{Options, Result, Runtime};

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

const TAG: u8 = 20;

#[derive(BorshSerialize, BorshDeserialize)]
struct RecordV2<'a> {
    shared: List<'a, f64>,
    own: v1::Matrix<'a>,
    described: List<'a, f64>,
    table: Option<TableRecord>,
}

fn axes(training: &Training) -> Vec<usize> {
    let coordinates = training.encoding.coordinates().into_iter().enumerate();
    coordinates.filter(|(_, it)| !it.is_redundant).map(|(axis, _)| axis).collect()
}

fn problem<'a>(training: &'a Training, options: &Options) -> Result<Logit<'a>> {
    Logit::new(training, axes(training), training.encoding.monotony(options)?)
}

impl Learner for RankOrderedLogit {
    fn settings(&self, options: &Options) -> Vec<&'static str> {
        Vec::from_iter(options.penalty.map(|_| "penalty"))
    }

    fn needs_features(&self) -> bool {
        false
    }

    fn uses_label_features(&self) -> bool {
        true
    }

    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate> {
        let folds = validation.per_fold(Ok)?;
        let problems = folds.iter().map(|rows| Ok((rows, problem(rows, options)?, None)));
        let mut problems: Vec<(_, _, Option<Vec<f64>>)> = problems.collect::<Result<_>>()?;
        let (points, space) = (&validation.rows.points, LabelSpace::of(&validation.rows));
        descend(given_or(&options.penalty, &PENALTIES), |&penalty| {
            let fits = problems.par_iter_mut().map(|(rows, problem, last)| {
                let estimate = problem.fit(penalty, last.as_deref(), runtime)?;
                let fitted = LinearUtilities::new(rows, problem, &estimate);
                *last = Some(estimate.parameters);
                Ok(fitted)
            });
            let fits = fits.collect::<Result<Vec<_>>>()?;
            validation.candidate(options.clone().penalty(penalty), Vec::new, |all, fold, row| {
                let offered = points.offered(row, space.mixes.len());
                all.resize(space.mixes.len(), 0.0);
                fits[fold].fill(&space, points.row(row), offered, all);
                validation.read_utilities(row, all)
            })
        })
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Offer> {
        let (n_labels, width) = (training.n_labels(), 1 + axes(training).len());
        let size = n_labels * width + training.points.varying_width();
        let work = |row| (training.points.offered(row, n_labels).count * width).pow(2);
        let is_small = size <= OFFERED_PARAMETERS
            && (0..training.n_rows()).map(work).sum::<usize>() <= OFFERED_WORK;
        (training.encoding.varying.is_some() && is_small).then_some(Offer { place: 6, options })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let problem = problem(training, options)?;
        let (estimate, faults) = match options.penalty {
            Some(penalty) => (problem.fit(penalty, None, runtime)?, Faults::default()),
            None => problem.maximize(runtime)?,
        };
        let effects = LabelEffects::new(training, &problem)?;
        let mut fitted = LinearUtilities::new(training, &problem, &estimate);
        fitted.described = effects.coefficients(&estimate.parameters);
        fitted.table = Some(Coefficients::new(training, &problem, &estimate, &effects, faults)?);
        Ok(Box::new(fitted))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let record: RecordV2 = reader.read()?;
        let (shared, described) = (record.shared.into_vec(), record.described.into_vec());
        let own = Matrix::from_record(record.own)?;
        let has_sizes = (shared.len(), described.len()) == (sizes.varying, sizes.described);
        intact(has_sizes && own.has_shape(sizes.n_labels, 1 + sizes.width), "parameters")?;
        let table = record.table.map(|table| Coefficients::from_record(table, sizes.n_labels));
        Ok(Box::new(LinearUtilities { shared, own, described, table: table.transpose()? }))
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

    /// A new label has the coefficients of its kin, and differs from them by its features.
    fn fill(&self, space: &LabelSpace, case: &[f64], offered: Offered, utilities: &mut [f64]) {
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
}

impl Fitted for LinearUtilities {
    fn predictor_among<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        by_utility(move |case, offered, utilities| self.fill(space, case, offered, utilities))
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let record = RecordV2 {
            shared: List::lent(&self.shared),
            own: self.own.to_record(),
            described: List::lent(&self.described),
            table: self.table.as_ref().map(Coefficients::to_record),
        };
        Ok(Box::new((TAG, record)))
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        self.table.as_ref()
    }
}
