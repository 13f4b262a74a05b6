//! The tastes of a population in the columns' own units, with their errors.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

use crate::base::{Reader, Result, intact};
use crate::features::Training;
use crate::forecast::LabelSpace;
use crate::math::{Matrix, bounded, critical_value, dot, pick};
use crate::parts::{Population, TasteFit, Terms, USUAL_VARIANCE, prior_units};

/// A taste whose scatter is greater is one of which the results say nothing.
const UNTOLD_SCATTER: f64 = 1e3;

/// How the units of a `mixed` model differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tastes {
    /// The units that it learned from.
    pub n_units: usize,
    /// Those for the varying features and the labels' features, and then one for each label.
    pub tastes: Vec<Taste>,
    /// The covariance of the estimates of their means.
    pub covariance: Vec<Vec<f64>>,
    /// Between each two of them, across units.
    pub correlations: Vec<Vec<f64>>,
    /// The standard errors of those.
    pub correlation_errors: Vec<Vec<f64>>,
    /// How the features of a case move the mean tastes.
    pub effects: Vec<TasteEffect>,
}

/// The utility that one unit of a feature adds, or that a label has, with its features, beyond the mean of all labels.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Taste {
    /// The feature's name, `name=level` for a level of a category, or the label's name.
    pub name: String,
    /// Whether it is a label's.
    pub is_label: bool,
    /// Its mean across units, for a case with the mean features.
    pub mean: f64,
    /// The standard error of that.
    pub mean_error: f64,
    /// Its standard deviation across units.
    pub spread: f64,
    /// The standard error of that; NaN if the data cannot tell it.
    pub spread_error: f64,
}

/// What one unit of a case's feature adds to a mean taste. Small effects are drawn towards 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TasteEffect {
    /// The taste's name.
    pub taste: String,
    /// The feature's name.
    pub feature: String,
    /// The estimate.
    pub estimate: f64,
    /// Its standard error.
    pub std_error: f64,
}

/// What a model keeps beside the population to give its [`Tastes`]. It is its own record.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct TasteTable {
    /// The name of each taste for a feature, and of each axis, with the factor of its scaling.
    features: Vec<(String, f64)>,
    axes: Vec<(String, f64)>,
    n_units: usize,
    effective_units: f64,
    /// With one row each, a unit's tastes cannot be told from its noise.
    has_repeats: bool,
    totals: Totals,
    /// The standard error of each mean and slope, and the fit's scatter, of the tastes that are shown.
    errors: Matrix,
    scatter: Matrix,
    /// The covariance of the estimates of the means alone.
    mean_errors: Matrix,
}

/// How the tastes of a fit become those that are shown. It is its own record.
#[derive(BorshSerialize, BorshDeserialize)]
struct Totals {
    n_varying: usize,
    /// For each label, its coordinates that have a taste.
    labels: Vec<Vec<f64>>,
    /// If the last varying taste is for an option without features: where each other one has its 0.
    zeros: Vec<f64>,
}

impl Totals {
    /// A label's taste takes in those for its features, and loses the mean of all labels, since only differences mean anything.
    fn apply(&self, tastes: &mut [f64]) {
        tastes[self.zeros.len()] -= dot(&self.zeros, tastes);
        let (shared, labels) = tastes.split_at_mut(tastes.len() - self.labels.len());
        labels
            .iter_mut()
            .zip(&self.labels)
            .for_each(|(taste, point)| *taste += dot(point, &shared[self.n_varying..]));
        let mean = labels.iter().sum::<f64>() / labels.len() as f64;
        labels.iter_mut().for_each(|it| *it -= mean);
    }

    fn covariance(&self, mut covariance: Matrix) -> Matrix {
        for _ in 0..2 {
            covariance.rows_mut().for_each(|line| self.apply(line));
            covariance = covariance.transposed();
        }
        covariance
    }
}

impl TasteTable {
    pub(super) fn new(training: &Training, fit: &TasteFit) -> Self {
        let (encoding, Population { terms, axes, means, .. }) =
            (&training.encoding, &fit.population);
        let (varying, cases) = (encoding.varying_coordinates(), encoding.coordinates());
        let described =
            encoding.descriptions.as_ref().map(|it| it.encoding.coordinates()).unwrap_or_default();
        let features = terms
            .varying
            .iter()
            .map(|it| &varying[it.0])
            .chain(terms.described.iter().map(|&at| &described[at]));
        let points = LabelSpace::of(training);
        let labels =
            (0..terms.n_labels).map(|label| pick(points.description(label), &terms.described));
        let n_zeros = if encoding.marks_bare_options() { terms.varying.len() - 1 } else { 0 };
        let zeros = terms.varying[..n_zeros]
            .iter()
            .map(|it| -varying[it.0].center * varying[it.0].factor)
            .collect();
        let totals = Totals { n_varying: terms.varying.len(), labels: labels.collect(), zeros };
        let along = |axis: usize| {
            let own = Vec::from_iter((0..terms.count()).map(|taste| taste * means.width() + axis));
            totals.covariance(fit.errors.among(&own))
        };
        let errors = (0..means.width())
            .flat_map(|axis| Vec::from_iter(along(axis).diagonal().map(|it| it.max(0.0).sqrt())));
        Self {
            features: features.map(|it| (it.name.clone(), it.factor)).collect(),
            axes: axes.iter().map(|it| (cases[it.0].name.clone(), cases[it.0].factor)).collect(),
            n_units: fit.n_units,
            effective_units: fit.effective_units,
            errors: Matrix::new(terms.count(), errors.collect()),
            scatter: totals.covariance(fit.scatter.clone()),
            mean_errors: along(0),
            has_repeats: training.n_rows() > fit.n_units,
            totals,
        }
    }

    pub(super) fn read(reader: &mut Reader, population: &Population) -> Result<Self> {
        let (table, count): (Self, _) = (reader.read()?, population.terms.count());
        let holds = (table.features.len(), table.axes.len())
            == (population.terms.n_shared(), population.axes.len())
            && table.errors.has_shape(1 + table.axes.len(), count)
            && table.scatter.has_shape(count, count)
            && table.totals.zeros.len() < count
            && table.mean_errors.has_shape(count, count)
            && (table.totals.n_varying, table.totals.labels.len())
                == (population.terms.varying.len(), population.terms.n_labels)
            && table.totals.labels.iter().all(|it| it.len() == population.terms.described.len());
        intact(holds, "tastes").map(|()| table)
    }

    fn factor(&self, taste: usize) -> f64 {
        self.features.get(taste).map_or(1.0, |it| it.1)
    }

    pub fn freedom(&self) -> f64 {
        (self.effective_units - 1.0).max(1.0)
    }

    /// The means of the normal tastes in the columns' own units, before any is held to a sign, with
    /// the covariance of their estimates and, if it can be told from noise, that across units.
    pub fn normals(&self, population: &Population) -> (Vec<f64>, Matrix, Option<Matrix>) {
        let mut means = population.means.transposed().row(0).to_vec();
        self.totals.apply(&mut means);
        means.iter_mut().enumerate().for_each(|(at, it)| *it *= self.factor(at));
        let scaled = |mut all: Matrix| {
            for (a, line) in all.rows_mut().enumerate() {
                line.iter_mut()
                    .enumerate()
                    .for_each(|(b, it)| *it *= self.factor(a) * self.factor(b));
            }
            all
        };
        let across =
            self.has_repeats.then(|| scaled(self.totals.covariance(population.covariance.clone())));
        (means, scaled(self.mean_errors.clone()), across)
    }

    /// `labels` are the names of those that it was trained on.
    pub fn names(&self, labels: &[String]) -> Vec<String> {
        self.features.iter().map(|it| &it.0).chain(labels).cloned().collect()
    }

    /// The mean and the standard deviation of each of some normal tastes, in the columns' own units.
    pub fn moments(&self, terms: &Terms, mut means: Vec<f64>, covariance: Matrix) -> Vec<[f64; 2]> {
        self.totals.apply(&mut means);
        let covariance = self.totals.covariance(covariance);
        let of = |(taste, (mean, variance)): (usize, (f64, f64))| {
            [terms.expected(taste, mean, variance)[0], terms.spread(taste, mean, variance)]
                .map(|it| it * self.factor(taste))
        };
        means.into_iter().zip(covariance.diagonal()).enumerate().map(of).collect()
    }

    /// The errors of spreads and correlations are those of a normal sample, which is seen through noise.
    pub fn tastes(
        &self,
        Population { terms, means, covariance, .. }: &Population,
        labels: &[String],
    ) -> Tastes {
        let (names, all, mut lines) =
            (self.names(&labels[..terms.n_labels]), 0..terms.count(), means.transposed());
        let (moments, own) = (
            self.moments(terms, lines.row(0).to_vec(), covariance.clone()),
            self.totals.covariance(covariance.clone()),
        );
        let freedom = self.freedom();
        // So that 1.96 errors reach as far as Student's t.
        let widening = critical_value(freedom, 0.95) / critical_value(f64::INFINITY, 0.95);
        let spread = |at: usize| own.row(at)[at].max(1e-12).sqrt();
        // The labels' own tastes could stand in for those for their features.
        let is_told = |at: usize| self.has_repeats && self.scatter.row(at)[at] < UNTOLD_SCATTER;
        let scatter = |a: usize, b: usize| {
            if is_told(a) && is_told(b) {
                self.scatter.row(a)[b] / (spread(a) * spread(b))
            } else {
                f64::NAN
            }
        };
        // From the least share of the variance that is plausible, less what the prior may have added.
        let spread_error = |at: usize| {
            let pull = prior_units(terms.count(), self.effective_units)
                * (USUAL_VARIANCE / spread(at).powi(2) - 1.0).max(0.0);
            let least = 1.0
                - 1.96 * scatter(at, at) * (2.0 / freedom).sqrt()
                - pull * scatter(at, at).powi(2) / freedom;
            if least.is_nan() { least } else { spread(at) * (1.0 - least.max(0.0).sqrt()) / 1.96 }
        };
        let factors = Vec::from_iter(all.clone().map(|at| {
            widening * self.factor(at) * terms.expected(at, lines.row(0)[at], spread(at).powi(2))[1]
        }));
        let taste = |at: usize| {
            let factor = factors[at];
            Taste {
                name: names[at].clone(),
                is_label: at >= terms.n_shared(),
                mean: moments[at][0],
                mean_error: factor * self.errors.row(0)[at],
                spread: moments[at][1],
                spread_error: factor * spread_error(at),
            }
        };
        let tastes = all.clone().map(taste).collect();
        let correlation =
            |a: usize, b: usize| bounded(own.row(a)[b] / (spread(a) * spread(b)), -1.0, 1.0);
        let error = |a: usize, b: usize| {
            let (r, [aa, bb, ab]) =
                (correlation(a, b), [scatter(a, a), scatter(b, b), scatter(a, b)]);
            let variance = aa * bb + ab * ab - 2.0 * r * ab * (aa + bb)
                + r * r * (ab * ab + (aa * aa + bb * bb) / 2.0);
            widening * (variance.abs() / freedom).sqrt()
        };
        let square = |cell: &dyn Fn(usize, usize) -> f64| {
            all.clone().map(|a| all.clone().map(|b| cell(a, b)).collect()).collect()
        };
        let (correlations, correlation_errors) = (square(&correlation), square(&error));
        let covariance = square(&|a, b| factors[a] * factors[b] * self.mean_errors.row(a)[b]);
        let mut effects = Vec::new();
        for ((line, errors), (feature, factor)) in
            lines.rows_mut().zip(self.errors.rows()).skip(1).zip(&self.axes)
        {
            self.totals.apply(line);
            effects.extend(all.clone().map(|at| TasteEffect {
                taste: names[at].clone(),
                feature: feature.clone(),
                estimate: factor * self.factor(at) * line[at],
                std_error: widening * factor * self.factor(at) * errors[at],
            }));
        }
        Tastes {
            n_units: self.n_units,
            tastes,
            covariance,
            correlations,
            correlation_errors,
            effects,
        }
    }
}
