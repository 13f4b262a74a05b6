//! How a new case departs from the mean: a process over its labels, of which its unit shares a part.

use borsh::{BorshDeserialize, BorshSerialize};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Kernels, Standard};
use crate::base::{Purpose, stream};
use crate::forecast::LabelSpace;
use crate::math::{Cholesky, Matrix, add_scaled, dot};

/// A unit's results count for at most so many labels, those that it observed most often.
const MAX_OBSERVED: usize = 300;

/// It is its own record.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Variation {
    /// For each kernel of the label, its variance: between units, if there are any, and then between rows.
    variances: Matrix,
    standard: Standard,
    /// About how many training rows observed any two labels together.
    pub n_shared: f64,
}

impl Variation {
    pub(super) fn new(variances: Matrix, standard: Standard, n_shared: f64) -> Self {
        Self { variances, standard, n_shared }
    }

    pub fn fits(&self, kernels: &Kernels) -> bool {
        let is_variance = |it: &f64| (0.0..1e12).contains(it);
        self.standard.is_intact()
            && self.n_shared >= 0.0
            && (1..=2).contains(&self.variances.height())
            && self.variances.width() == kernels.count()
            && self.variances.values().iter().all(is_variance)
    }

    pub fn has_units(&self) -> bool {
        self.variances.height() == 2
    }

    fn covariance(
        kernels: &Kernels,
        variances: &[f64],
        space: &LabelSpace,
        [a, b]: [usize; 2],
    ) -> f64 {
        let [a, b] = [a, b].map(|label| (label, space.description(label)));
        variances.iter().enumerate().map(|(kernel, it)| it * kernels.likeness(kernel, a, b)).sum()
    }

    fn totals(&self) -> Vec<f64> {
        self.variances.transposed().rows().map(|it| it.iter().sum()).collect()
    }

    /// Of the scores of each two labels, in one new case.
    pub fn correlations(&self, kernels: &Kernels, space: &LabelSpace) -> Matrix {
        let (totals, count) = (self.totals(), space.mixes.len());
        let total = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Matrix::new(
            count,
            (0..count * count)
                .map(|at| {
                    Self::covariance(kernels, &totals, space, [at / count, at % count]) / total
                })
                .collect(),
        )
    }

    /// So many departures of a new case, in opposite pairs. `order` has the trained labels in an order of their own.
    pub fn draws(
        &self,
        kernels: &Kernels,
        space: &LabelSpace,
        order: &[usize],
        count: usize,
    ) -> Matrix {
        let (totals, whitening, n_labels) = (self.totals(), kernels.whitening(), space.mixes.len());
        let scales = Vec::from_iter(
            kernels.spans().zip(&totals).flat_map(|(span, it)| span.map(|_| it.sqrt())),
        );
        // A label's identity, and whatever else its features leave of its variance, is drawn for it alone.
        let n_shared = kernels.spans().last().map_or(0, |span| span.start);
        let shared = |label| {
            let features = whitening.apply(kernels.features((label, space.description(label))));
            Vec::from_iter(
                features
                    .into_iter()
                    .filter(|it| it.0 < n_shared)
                    .map(|(at, x)| (at, x * scales[at])),
            )
        };
        let mut random = stream(0, Purpose::Process, 0);
        let mut normals = |width: usize| {
            Matrix::new(
                count / 2,
                (0..width * (count / 2)).map(|_| random.sample(StandardNormal)).collect(),
            )
        };
        let (common, mut draws) = (normals(n_shared.max(1)), Matrix::zeros(count, n_labels));
        for label in order.iter().copied().chain(order.len()..n_labels) {
            let (features, mut own) = (shared(label), normals(1).into_values());
            let left =
                totals.iter().sum::<f64>() - features.iter().map(|it| it.1.powi(2)).sum::<f64>();
            own.iter_mut().for_each(|it| *it *= left.max(0.0).sqrt());
            features.iter().for_each(|&(at, x)| add_scaled(&mut own, x, common.row(at)));
            for (at, draw) in draws.rows_mut().enumerate() {
                draw[label] =
                    self.standard.of(label)[1] * own[at / 2] * if at % 2 == 0 { 1.0 } else { -1.0 };
            }
        }
        draws
    }

    /// Given each label's number of results in a unit's other rows and their mean residual: by how
    /// much each label's score moves, and by what factor its spread shrinks.
    pub fn given(
        &self,
        kernels: &Kernels,
        space: &LabelSpace,
        residuals: &[(f64, f64)],
    ) -> Vec<[f64; 2]> {
        let mut seen =
            Vec::from_iter((0..residuals.len()).filter(|&label| residuals[label].0 > 0.0));
        if seen.is_empty() || !self.has_units() {
            return vec![[0.0, 1.0]; residuals.len()];
        }
        seen.sort_by(|&a, &b| residuals[b].0.total_cmp(&residuals[a].0));
        seen.truncate(MAX_OBSERVED);
        let [of_units, of_rows] = [0, 1]
            .map(|at| move |pair| Self::covariance(kernels, self.variances.row(at), space, pair));
        // As if the labels had been observed in the same rows, as far as their numbers allow.
        let cell = |a: usize, b: usize| {
            of_units([a, b]) + of_rows([a, b]) / residuals[a].0.max(residuals[b].0)
        };
        let factor = Cholesky::new(Matrix::new(
            seen.len(),
            seen.iter().flat_map(|&a| seen.iter().map(move |&b| cell(a, b))).collect(),
        ));
        let mut surprises = Vec::from_iter(
            seen.iter().map(|&label| residuals[label].1 / self.standard.of(label)[1]),
        );
        factor.whiten(&mut surprises);
        let total = self.variances.values().iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let of_label = |label: usize| {
            let mut shared = Vec::from_iter(seen.iter().map(|&other| of_units([label, other])));
            factor.whiten(&mut shared);
            [
                self.standard.of(label)[1] * dot(&shared, &surprises),
                (1.0 - dot(&shared, &shared) / total).max(0.0).sqrt(),
            ]
        };
        (0..residuals.len()).map(of_label).collect()
    }
}
