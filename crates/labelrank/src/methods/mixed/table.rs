//! The tastes of a population in the columns' own units, with their errors.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

use crate::base::{Reader, Result, intact};
use crate::features::Training;
use crate::math::{Matrix, critical_value};
use crate::parts::{Population, TasteFit, Terms};

/// How the units of a `mixed` model differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tastes {
    /// The units that it learned from.
    pub n_units: usize,
    /// Those for the varying features and the labels' features, and then one for each label.
    pub tastes: Vec<Taste>,
    /// Between each two of them, across units.
    pub correlations: Vec<Vec<f64>>,
    /// The standard errors of those.
    pub correlation_errors: Vec<Vec<f64>>,
    /// How the features of a case move the mean tastes.
    pub effects: Vec<TasteEffect>,
}

/// The utility that one unit of a feature adds, or that a label has beyond the mean of all labels.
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
    /// The standard error of that.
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
    /// The standard error of each mean and slope, and the fit's scatter, with the labels' tastes centered.
    errors: Matrix,
    scatter: Matrix,
}

/// Takes their mean off the tastes for labels, since only their differences mean anything.
fn center(terms: &Terms, tastes: &mut [f64]) {
    let labels = &mut tastes[terms.n_shared()..];
    let mean = labels.iter().sum::<f64>() / labels.len() as f64;
    labels.iter_mut().for_each(|it| *it -= mean);
}

/// The covariance of tastes that are [centered](center).
fn centered(terms: &Terms, mut covariance: Matrix) -> Matrix {
    for _ in 0..2 {
        covariance.rows_mut().for_each(|line| center(terms, line));
        covariance = covariance.transposed();
    }
    covariance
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
        let errors = (0..means.width()).flat_map(|axis| {
            let own = Vec::from_iter((0..terms.count()).map(|taste| taste * means.width() + axis));
            Vec::from_iter(
                centered(terms, fit.errors.among(&own)).diagonal().map(|it| it.max(0.0).sqrt()),
            )
        });
        Self {
            features: features.map(|it| (it.name.clone(), it.factor)).collect(),
            axes: axes.iter().map(|it| (cases[it.0].name.clone(), cases[it.0].factor)).collect(),
            n_units: fit.n_units,
            effective_units: fit.effective_units,
            errors: Matrix::new(terms.count(), errors.collect()),
            scatter: centered(terms, fit.scatter.clone()),
        }
    }

    pub(super) fn read(reader: &mut Reader, population: &Population) -> Result<Self> {
        let (table, count): (Self, _) = (reader.read()?, population.terms.count());
        let holds = (table.features.len(), table.axes.len())
            == (population.terms.n_shared(), population.axes.len())
            && table.errors.has_shape(1 + table.axes.len(), count)
            && table.scatter.has_shape(count, count);
        intact(holds, "tastes").map(|()| table)
    }

    fn factor(&self, taste: usize) -> f64 {
        self.features.get(taste).map_or(1.0, |it| it.1)
    }

    /// `labels` are the names of those that it was trained on.
    pub fn names(&self, labels: &[String]) -> Vec<String> {
        self.features.iter().map(|it| &it.0).chain(labels).cloned().collect()
    }

    /// The mean and the standard deviation of each of some normal tastes, in the columns' own units.
    pub fn moments(&self, terms: &Terms, mut means: Vec<f64>, covariance: Matrix) -> Vec<[f64; 2]> {
        center(terms, &mut means);
        let covariance = centered(terms, covariance);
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
            centered(terms, covariance.clone()),
        );
        let freedom = (self.effective_units - 1.0).max(1.0);
        // So that 1.96 errors reach as far as Student's t.
        let widening = critical_value(freedom, 0.95) / critical_value(f64::INFINITY, 0.95);
        let spread = |at: usize| own.row(at)[at].max(1e-12).sqrt();
        let scatter = |a: usize, b: usize| self.scatter.row(a)[b] / (spread(a) * spread(b));
        let taste = |at: usize| {
            let factor = widening
                * self.factor(at)
                * terms.expected(at, lines.row(0)[at], spread(at).powi(2))[1];
            Taste {
                name: names[at].clone(),
                is_label: at >= terms.n_shared(),
                mean: moments[at][0],
                mean_error: factor * self.errors.row(0)[at],
                spread: moments[at][1],
                spread_error: factor * spread(at) * scatter(at, at) / (2.0 * freedom).sqrt(),
            }
        };
        let tastes = all.clone().map(taste).collect();
        let correlation =
            |a: usize, b: usize| (own.row(a)[b] / (spread(a) * spread(b))).max(-1.0).min(1.0);
        let error = |a: usize, b: usize| {
            let (r, [aa, bb, ab]) =
                (correlation(a, b), [scatter(a, a), scatter(b, b), scatter(a, b)]);
            let variance = aa * bb + ab * ab - 2.0 * r * ab * (aa + bb)
                + r * r * (ab * ab + (aa * aa + bb * bb) / 2.0);
            widening * (variance.max(0.0) / freedom).sqrt()
        };
        let square = |cell: &dyn Fn(usize, usize) -> f64| {
            all.clone().map(|a| all.clone().map(|b| cell(a, b)).collect()).collect()
        };
        let (correlations, correlation_errors) = (square(&correlation), square(&error));
        let mut effects = Vec::new();
        for ((line, errors), (feature, factor)) in
            lines.rows_mut().zip(self.errors.rows()).skip(1).zip(&self.axes)
        {
            center(terms, line);
            effects.extend(all.clone().map(|at| TasteEffect {
                taste: names[at].clone(),
                feature: feature.clone(),
                estimate: factor * self.factor(at) * line[at],
                std_error: widening * factor * self.factor(at) * errors[at],
            }));
        }
        Tastes { n_units: self.n_units, tastes, correlations, correlation_errors, effects }
    }
}
