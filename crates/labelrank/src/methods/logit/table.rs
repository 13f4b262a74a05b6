//! A logit's coefficients in the columns' own units. Each is a linear function of the parameters
//! that were fitted, from which its standard error follows.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::{Notice, Result, intact, limits};
use crate::features::{Coordinate, Training};
use crate::math::{Cholesky, Matrix, dot};
use crate::parts::{Estimate, Faults, Logit, MAX_PARAMETERS};

/// The name of a label's constant.
const CONSTANT: &str = "(constant)";
/// Where the labels' features are collinear, this penalty shares an effect out among them.
const COLLINEAR_PENALTY: f64 = 1.0;

/// What a `logit` model estimated.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coefficients {
    /// Of the training rows, whose weights have a mean of 1.
    pub log_likelihood: f64,
    /// The shared coefficients, and then those of each label but the first that was observed.
    pub coefficients: Vec<Coefficient>,
    /// The number of groups, if the standard errors are clustered.
    pub n_clusters: Option<usize>,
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
    /// The estimate.
    pub estimate: f64,
    /// Its standard error.
    pub std_error: f64,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct TableRecord {
    log_likelihood: f64,
    coefficients: Vec<(String, Option<usize>, f64, f64)>,
    n_clusters: Option<usize>,
    troubles: [Vec<String>; 3],
}

/// Parameters, each with a factor.
type Combination = Vec<(usize, f64)>;

fn value(combination: &Combination, parameters: &[f64]) -> f64 {
    combination.iter().map(|&(at, factor)| factor * parameters[at]).sum()
}

/// A label's features say nothing that its constant does not. So their coefficients are those of a
/// regression of the constants on them, and the constants that are reported are what is left.
#[derive(Default)]
pub(super) struct LabelEffects {
    coordinates: Vec<Coordinate>,
    /// For each coordinate, the factor of each label's constant.
    factors: Vec<Vec<f64>>,
    blocks: Vec<Option<usize>>,
    collinear: Vec<usize>,
}

impl LabelEffects {
    pub fn new(training: &Training, problem: &Logit) -> Result<Self> {
        let Some(described) = &training.encoding.descriptions else { return Ok(Self::default()) };
        let (coordinates, seen) = (described.encoding.coordinates(), &problem.seen);
        limits::check("coefficients of label features", coordinates.len(), MAX_PARAMETERS)?;
        let n_seen = seen.iter().filter(|&&seen| seen).count() as f64;
        let centered = |(axis, coordinate): (usize, &Coordinate)| {
            let used = seen.iter().map(|&seen| f64::from(seen && !coordinate.is_redundant));
            let cells = described.points.rows().map(|point| point[axis]).zip(used);
            let mean = cells.clone().map(|(x, used)| x * used).sum::<f64>() / n_seen;
            Vec::from_iter(cells.map(|(x, used)| used * (x - mean)))
        };
        let columns = Vec::from_iter(coordinates.iter().enumerate().map(centered));
        let factor = |penalty: f64| {
            let size = columns.len().max(1);
            let cells = columns.iter().flat_map(|a| columns.iter().map(|b| dot(a, b)));
            let mut products = Matrix::new(size, cells.chain([0.0]).take(size * size).collect());
            products.rows_mut().enumerate().for_each(|(at, row)| row[at] += penalty);
            Cholesky::new(products)
        };
        let mut collinear = factor(0.0).dependent();
        collinear.retain(|&at| coordinates.get(at).is_some_and(|it| !it.is_redundant));
        let solver = factor(if collinear.is_empty() { 0.0 } else { COLLINEAR_PENALTY });
        let mut factors = vec![vec![0.0; seen.len()]; columns.len()];
        for label in (0..seen.len()).filter(|_| !columns.is_empty()) {
            let solved = solver.solve(columns.iter().map(|column| column[label]).collect());
            factors.iter_mut().zip(solved).for_each(|(row, factor)| row[label] = factor);
        }
        Ok(Self { coordinates, factors, blocks: problem.blocks.clone(), collinear })
    }

    fn combination(&self, factors: &[f64]) -> Combination {
        self.blocks.iter().zip(factors).filter_map(|(&at, &factor)| Some((at?, factor))).collect()
    }

    /// One for each number of a label's point.
    pub fn coefficients(&self, parameters: &[f64]) -> Vec<f64> {
        self.factors.iter().map(|it| value(&self.combination(it), parameters)).collect()
    }

    /// What its features give a label beyond what they give the `reference`, negated.
    fn explained(&self, training: &Training, label: usize, reference: usize) -> Combination {
        let Some(described) = &training.encoding.descriptions else { return Vec::new() };
        let (own, base) = (described.points.row(label), described.points.row(reference));
        let mut sums = vec![0.0; self.blocks.len()];
        for (factors, (own, base)) in self.factors.iter().zip(own.iter().zip(base)) {
            sums.iter_mut().zip(factors).for_each(|(sum, factor)| *sum += (base - own) * factor);
        }
        self.combination(&sums)
    }
}

impl Coefficients {
    pub(super) fn new(
        training: &Training,
        problem: &Logit,
        estimate: &Estimate,
        effects: &LabelEffects,
        faults: Faults,
    ) -> Result<Self> {
        let (covariance, mut coefficients) = (problem.covariance(estimate)?, Vec::new());
        let mut report = |feature: &str, label: Option<usize>, terms: Combination, unit: f64| {
            let variance =
                terms.iter().map(|&(at, factor)| factor * value(&terms, covariance.row(at)));
            coefficients.push(Coefficient {
                feature: feature.to_owned(),
                label,
                estimate: unit * value(&terms, &estimate.parameters) + 0.0,
                std_error: unit * variance.sum::<f64>().max(0.0).sqrt(),
            });
        };
        let (varying, cases) =
            (training.encoding.varying_coordinates(), training.encoding.coordinates());
        for (at, coordinate) in varying.iter().enumerate().filter(|it| !it.1.is_redundant) {
            report(&coordinate.name, None, vec![(at, 1.0)], coordinate.factor);
        }
        let described = effects.coordinates.iter().zip(&effects.factors);
        for (coordinate, factors) in described.filter(|it| !it.0.is_redundant) {
            report(&coordinate.name, None, effects.combination(factors), coordinate.factor);
        }
        let reference = problem.seen.iter().position(|&seen| seen).unwrap_or(0);
        let blocks = || (0..).zip(&problem.blocks).filter_map(|(label, &at)| Some((label, at?)));
        let axes = || (1..).zip(problem.axes.iter().map(|&axis| &cases[axis]));
        for (label, start) in blocks() {
            let mut terms = effects.explained(training, label, reference);
            terms.push((start, 1.0));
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
        let n_clusters = problem.n_clusters();
        Ok(Self { log_likelihood: estimate.log_likelihood, coefficients, n_clusters, troubles })
    }

    pub(crate) fn notices(&self) -> impl Iterator<Item = Notice> {
        let kinds = [Notice::Collinear, Notice::Separation, Notice::HeldAtZero];
        let troubles = kinds.into_iter().zip(&self.troubles).filter(|it| !it.1.is_empty());
        troubles
            .map(|(notice, features)| notice(features.clone()))
            .chain(Notice::of_clusters(self.n_clusters))
    }

    pub(super) fn to_record(&self) -> TableRecord {
        let Self { log_likelihood, coefficients, n_clusters, troubles } = self.clone();
        let coefficients =
            coefficients.into_iter().map(|it| (it.feature, it.label, it.estimate, it.std_error));
        TableRecord { log_likelihood, coefficients: coefficients.collect(), n_clusters, troubles }
    }

    pub(super) fn from_record(record: TableRecord, n_labels: usize) -> Result<Self> {
        let TableRecord { log_likelihood, coefficients, n_clusters, troubles } = record;
        intact(coefficients.iter().all(|it| it.1.is_none_or(|at| at < n_labels)), "coefficients")?;
        let coefficients = coefficients.into_iter().map(|(feature, label, estimate, std_error)| {
            Coefficient { feature, label, estimate, std_error }
        });
        Ok(Self { log_likelihood, coefficients: coefficients.collect(), n_clusters, troubles })
    }
}
