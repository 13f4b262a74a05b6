//! A logit's coefficients in the columns' own units. Each is a linear function of the parameters
//! that were fitted, from which its standard error follows.

use borsh::{BorshDeserialize, BorshSerialize};

use super::label_effects::{Combination, LabelEffects, value};
use super::parameter_errors::{MAX_KEPT, ParameterErrors};
use crate::base::{Notice, Reader, Result, intact};
use crate::features::Training;
use crate::math::{Matrix, add_scaled, critical_value, two_sided_p};
use crate::methods::Sizes;
use crate::parts::{Errors, Estimate, Faults, Logit};

/// The name of a label's constant.
pub(crate) const CONSTANT: &str = "(constant)";

/// What a `logit` model estimated.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coefficients {
    /// Of the training cases, whose weights have a mean of 1.
    pub log_likelihood: f64,
    /// The shared coefficients, and then those of each label but the first that was observed.
    pub coefficients: Vec<Coefficient>,
    /// The number of units, if the standard errors are clustered.
    pub n_clusters: Option<usize>,
    /// Of the estimates, in their order. `None` past 600 of them, and in a model file of format 2.
    pub covariance: Option<Vec<Vec<f64>>>,
    pub(crate) parameters: Option<ParameterErrors>,
    /// The features that are collinear, that separate the choices, and that are held at 0.
    troubles: [Vec<String>; 3],
}

/// The utility that one unit of a feature adds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coefficient {
    /// The feature's name, `name=level` for a level of a category, or `(constant)`.
    pub feature: String,
    /// The index of the label whose utility it adds to; `None` if all share it.
    pub label: Option<usize>,
    /// The estimate; NaN, as is all that follows from it, if the data cannot tell this term from others.
    pub estimate: f64,
    /// Its standard error.
    pub std_error: f64,
    /// The degrees of freedom of that; infinite where the rows are independent and weigh the same.
    pub freedom: f64,
}

impl Coefficient {
    /// The 95% interval, by Student's t.
    pub fn interval(&self) -> [f64; 2] {
        let reach = critical_value(self.freedom, 0.95) * self.std_error;
        [self.estimate - reach, self.estimate + reach]
    }

    /// The chance of an estimate so far from 0, if the truth were 0.
    pub fn p_value(&self) -> f64 {
        two_sided_p(self.estimate / self.std_error, self.freedom)
    }
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct TableRecord {
    log_likelihood: f64,
    coefficients: Vec<(String, Option<usize>, f64, f64)>,
    n_clusters: Option<usize>,
    troubles: [Vec<String>; 3],
}

/// What format 3 adds: the degrees of freedom, and the covariances.
type ErrorsRecord = (Vec<f64>, Option<Vec<Vec<f64>>>, Option<ParameterErrors>);

impl Coefficients {
    pub(super) fn new(
        training: &Training,
        problem: &Logit,
        estimate: &Estimate,
        effects: &LabelEffects,
        faults: Faults,
    ) -> Result<Self> {
        let Errors { covariance, n_clusters, freedom, label_freedoms } =
            problem.errors(estimate)?;
        let reference = problem.seen.iter().position(|&seen| seen).unwrap_or(0);
        let (mut coefficients, mut combinations) = (Vec::new(), Vec::new());
        // A term without a combination has no estimate.
        let mut report = |feature: &str, label: Option<usize>, terms: Combination, unit: f64| {
            let is_idle = faults.idle.as_ref().is_some_and(|idle| idle.moves(&terms));
            let unit = if is_idle || terms.is_empty() { f64::NAN } else { unit };
            let variance =
                terms.iter().map(|&(at, factor)| factor * value(&terms, covariance.row(at)));
            coefficients.push(Coefficient {
                feature: feature.to_owned(),
                label,
                estimate: unit * value(&terms, &estimate.parameters) + 0.0,
                std_error: unit * variance.sum::<f64>().max(0.0).sqrt(),
                freedom: label
                    .map_or(freedom, |it| label_freedoms[it].min(label_freedoms[reference])),
            });
            combinations
                .push(Vec::from_iter(terms.into_iter().map(|(at, factor)| (at, unit * factor))));
        };
        let (varying, cases) =
            (training.encoding.varying_coordinates(), training.encoding.coordinates());
        for (at, coordinate) in varying.iter().enumerate().filter(|it| !it.1.is_redundant) {
            let mut terms = if problem.is_base[at] { Vec::new() } else { vec![(at, 1.0)] };
            // The fit gave an option without features their means. The constant shown is that at 0.
            if training.encoding.marks_bare_options() && at + 1 == varying.len() {
                terms.extend(varying[..at].iter().map(|it| it.center * it.factor).enumerate());
            }
            report(&coordinate.name, None, terms, coordinate.factor);
        }
        for (at, coordinate) in
            effects.coordinates.iter().enumerate().filter(|it| !it.1.is_redundant)
        {
            let terms = (!effects.collinear.contains(&at))
                .then(|| effects.combination(&effects.factors[at]));
            report(&coordinate.name, None, terms.unwrap_or_default(), coordinate.factor);
        }
        // The fit gave a label that never has a feature its mean. The constant shown is that at 0.
        let absent =
            (0..varying.len()).filter(|&at| varying[at].flags_missing && problem.is_base[at]);
        let absent = Vec::from_iter(absent.map(|at| (at - 1, always_set(training, at))));
        let blocks = || (0..).zip(&problem.blocks).filter_map(|(label, &at)| Some((label, at?)));
        let axes = || (1..).zip(problem.axes.iter().map(|&axis| &cases[axis]));
        for (label, start) in blocks() {
            let mut terms = effects.explained(training, label, reference);
            terms.push((start, 1.0));
            terms.extend(absent.iter().map(|(at, lacks)| {
                let gap = f64::from(lacks[label]) - f64::from(lacks[reference]);
                (*at, gap * varying[*at].center * varying[*at].factor)
            }));
            terms.extend(axes().map(|(at, it)| (start + at, -it.center * it.factor)));
            report(CONSTANT, Some(label), terms, 1.0);
        }
        for (at, coordinate) in axes() {
            for (label, start) in blocks() {
                report(&coordinate.name, Some(label), vec![(start + at, 1.0)], coordinate.factor);
            }
        }

        let name = |&at: &usize| match at
            .checked_sub(varying.len())
            .map(|at| at % (1 + problem.axes.len()))
        {
            None => varying[at].name.clone(),
            Some(0) => CONSTANT.to_owned(),
            Some(axis) => cases[problem.axes[axis - 1]].name.clone(),
        };
        let mut troubles = [&faults.collinear, &faults.separated, &estimate.held]
            .map(|parameters| Vec::from_iter(parameters.iter().map(name)));
        troubles[0]
            .extend(effects.collinear.iter().map(|&at| effects.coordinates[at].name.clone()));
        for names in &mut troubles {
            names.sort();
            names.dedup();
        }

        let is_small = coefficients.len().max(problem.size) <= MAX_KEPT;
        Ok(Self {
            log_likelihood: estimate.log_likelihood,
            covariance: is_small
                .then(|| unknown_as_nan(combined(&combinations, &covariance), &coefficients)),
            parameters: is_small.then(|| ParameterErrors::new(problem, covariance, freedom)),
            coefficients,
            n_clusters,
            troubles,
        })
    }

    pub(crate) fn notices(&self) -> impl Iterator<Item = Notice> {
        let kinds = [Notice::Collinear, Notice::Separation, Notice::HeldAtZero];
        let troubles = kinds.into_iter().zip(&self.troubles).filter(|it| !it.1.is_empty());
        troubles.map(|(notice, features)| notice(features.clone()))
    }

    /// Borsh has no NaN, so a term without an estimate has an infinite error there.
    pub(super) fn to_record(&self) -> (TableRecord, ErrorsRecord) {
        let Self { log_likelihood, coefficients, n_clusters, troubles, mut covariance, parameters } =
            self.clone();
        covariance.iter_mut().flatten().flatten().filter(|it| it.is_nan()).for_each(|it| *it = 0.0);
        let (coefficients, freedoms) = (coefficients.into_iter())
            .map(|it| {
                let (estimate, error) = if it.estimate.is_nan() {
                    (0.0, f64::INFINITY)
                } else {
                    (it.estimate, it.std_error)
                };
                ((it.feature, it.label, estimate, error), it.freedom)
            })
            .unzip();
        (
            TableRecord { log_likelihood, coefficients, n_clusters, troubles },
            (freedoms, covariance, parameters),
        )
    }

    pub(super) fn read(record: TableRecord, reader: &mut Reader, sizes: Sizes) -> Result<Self> {
        let TableRecord { log_likelihood, coefficients, n_clusters, troubles } = record;
        let (count, n_labels) = (coefficients.len(), sizes.n_labels);
        let (freedoms, covariance, parameters): ErrorsRecord = match reader.format {
            ..3 => {
                (vec![n_clusters.map_or(f64::INFINITY, |it| it as f64 - 1.0); count], None, None)
            }
            _ => reader.read()?,
        };
        let are_labels = coefficients.iter().all(|it| it.1.is_none_or(|at| at < n_labels));
        intact(
            are_labels
                && covariance
                    .as_ref()
                    .is_none_or(|all| all.len() == count && all.iter().all(|it| it.len() == count))
                && parameters.as_ref().is_none_or(|it| it.fits(sizes))
                && freedoms.len() == count
                && freedoms.iter().all(|&it| it >= 1.0),
            "coefficients",
        )?;
        let coefficients = coefficients.into_iter().zip(freedoms).map(
            |((feature, label, estimate, error), freedom)| {
                let (estimate, std_error) =
                    if error.is_finite() { (estimate, error) } else { (f64::NAN, f64::NAN) };
                Coefficient { feature, label, estimate, std_error, freedom }
            },
        );
        let coefficients = Vec::from_iter(coefficients);
        let covariance = covariance.map(|it| unknown_as_nan(it, &coefficients));
        Ok(Self { log_likelihood, coefficients, n_clusters, covariance, parameters, troubles })
    }
}

/// The covariance of these combinations of the parameters.
fn combined(all: &[Combination], covariance: &Matrix) -> Vec<Vec<f64>> {
    let line = |own: &Combination| {
        let mut with_parameters = vec![0.0; covariance.width()];
        own.iter()
            .for_each(|&(at, factor)| add_scaled(&mut with_parameters, factor, covariance.row(at)));
        all.iter().map(|other| value(other, &with_parameters)).collect()
    };
    all.iter().map(line).collect()
}

fn unknown_as_nan(mut covariance: Vec<Vec<f64>>, coefficients: &[Coefficient]) -> Vec<Vec<f64>> {
    for at in (0..coefficients.len()).filter(|&at| coefficients[at].estimate.is_nan()) {
        covariance[at].fill(f64::NAN);
        covariance.iter_mut().for_each(|line| line[at] = f64::NAN);
    }
    covariance
}

/// For each label, whether this varying indicator is set wherever it is offered.
fn always_set(training: &Training, at: usize) -> Vec<bool> {
    let mut all = vec![true; training.n_labels()];
    for row in 0..training.n_rows() {
        let offered = training.points.offered(row, all.len());
        (0..offered.count)
            .for_each(|slot| all[offered.label(slot)] &= offered.values(slot)[at] != 0.0);
    }
    all
}
