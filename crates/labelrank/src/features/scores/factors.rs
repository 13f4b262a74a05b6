//! A factor model of a table with holes, by variational Bayes.
//!
//! A cell is `loadings[label] . factors[row] + noise`. A row's first factor is 1 and the others are
//! standard normal. The labels' loadings share a normal prior that is learned too, so a label with
//! few cells borrows its mean and its correlations from the others, an effect of the whole row
//! needs no evidence from each label, and factors that the data does not support fade.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::base::Random;

const SIZE: usize = 7;
const SWEEPS: usize = 40;
/// In these first sweeps the loadings count as certain, or no factor could grow from its start.
const BOLD_SWEEPS: usize = 5;
/// A label's noise is drawn towards that of all labels as if by this many cells.
const NOISE_CELLS: f64 = 8.0;
const LEAST_NOISE: f64 = 1e-3;
/// Added to the loadings' scatter, so that a few labels cannot make their prior a point.
const PRIOR_SCATTER: f64 = 0.05;

type Vector = [f64; SIZE];
type Square = [Vector; SIZE];

/// A row's weight, and its observed cells as (label, value), at a variance of about 1.
pub(super) type Row = (f64, Vec<(usize, f64)>);

#[derive(Clone, Copy, Default)]
pub(super) struct Normal {
    mean: Vector,
    covariance: Square,
}

/// The sums from which a regression follows.
#[derive(Clone, Copy, Default)]
struct Moments {
    weight: f64,
    squares: f64,
    products: Vector,
    scatter: Square,
}

pub(super) struct FactorModel {
    loadings: Vec<Normal>,
    noise: Vec<f64>,
}

fn dot(a: &Vector, b: &Vector) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
fn inverse(mut matrix: Square) -> Square {
    for pivot in 0..SIZE {
        let scale = std::mem::replace(&mut matrix[pivot][pivot], 1.0).recip();
        let line = matrix[pivot].map(|cell| cell * scale);
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(line).for_each(|(cell, x)| *cell -= factor * x);
        }
        matrix[pivot] = line;
    }
    matrix
}

impl Moments {
    fn add(&mut self, weight: f64, value: f64, input: &Normal) {
        self.weight += weight;
        self.squares += weight * value * value;
        for (a, (sums, covariances)) in self.scatter.iter_mut().zip(&input.covariance).enumerate() {
            self.products[a] += weight * value * input.mean[a];
            for ((sum, covariance), mean) in sums.iter_mut().zip(covariances).zip(input.mean) {
                *sum += weight * (covariance + input.mean[a] * mean);
            }
        }
    }

    /// The coefficients, under a prior with independent entries.
    fn posterior(&self, noise: f64, center: &Vector, variances: &Vector) -> Normal {
        let mut precision = self.scatter.map(|row| row.map(|cell| cell / noise));
        (0..SIZE).for_each(|at| precision[at][at] += variances[at].recip());
        let pull = std::array::from_fn(|at| self.products[at] / noise + center[at] / variances[at]);
        let covariance = inverse(precision);
        Normal { mean: covariance.map(|row| dot(&row, &pull)), covariance }
    }

    /// The expected sum of squared errors.
    fn error(&self, fit: &Normal) -> f64 {
        let spread = |at: usize| {
            dot(&self.scatter[at], &fit.covariance[at])
                + fit.mean[at] * dot(&self.scatter[at], &fit.mean)
        };
        self.squares - 2.0 * dot(&self.products, &fit.mean) + (0..SIZE).map(spread).sum::<f64>()
    }
}

impl Normal {
    /// By the Cholesky factor of the covariance.
    pub fn draw(&self, random: &mut Random) -> Self {
        let mut root = Square::default();
        for a in 0..SIZE {
            for b in 0..=a {
                let rest = self.covariance[a][b] - dot(&root[a], &root[b]);
                root[a][b] = if a == b { rest.max(1e-12).sqrt() } else { rest / root[b][b] };
            }
        }
        let noise: Vector = std::array::from_fn(|_| random.sample(StandardNormal));
        let mean = std::array::from_fn(|at| self.mean[at] + dot(&root[at], &noise));
        Self { mean, covariance: Square::default() }
    }
}

impl FactorModel {
    pub fn fit(rows: &[Row], n_labels: usize, random: &mut Random) -> Self {
        let mut start = || {
            let mut mean: Vector = std::array::from_fn(|_| random.random_range(-0.3..0.3));
            (mean[0], mean[1]) = (0.0, 0.6);
            Normal { mean, covariance: Square::default() }
        };
        let loadings = (0..n_labels).map(|_| start()).collect();
        let mut model = Self { loadings, noise: vec![0.3; n_labels] };
        let (mut center, mut variances) = (Vector::default(), [0.1; SIZE]);
        (center[1], variances[0]) = (0.6, 1.0);
        for sweep in 0..SWEEPS {
            let mut sums = vec![Moments::default(); n_labels];
            for (weight, cells) in rows {
                let factors = model.factors(cells);
                cells.iter().for_each(|&(label, value)| sums[label].add(*weight, value, &factors));
            }
            for ((loading, sums), &noise) in model.loadings.iter_mut().zip(&sums).zip(&model.noise)
            {
                *loading = sums.posterior(noise, &center, &variances);
            }
            model.update_noise(&sums);
            if sweep < BOLD_SWEEPS {
                model.loadings.iter_mut().for_each(|it| it.covariance = Square::default());
                continue;
            }
            for at in 0..SIZE {
                let all = model.loadings.iter();
                center[at] = all.clone().map(|it| it.mean[at]).sum::<f64>() / n_labels as f64;
                let scatter =
                    all.map(|it| (it.mean[at] - center[at]).powi(2) + it.covariance[at][at]);
                variances[at] = (scatter.sum::<f64>() + PRIOR_SCATTER) / n_labels as f64;
            }
        }
        model
    }

    fn update_noise(&mut self, sums: &[Moments]) {
        let errors = sums.iter().zip(&self.loadings).map(|(sums, loading)| sums.error(loading));
        let errors: Vec<f64> = errors.collect();
        let pooled = errors.iter().sum::<f64>() / sums.iter().map(|it| it.weight).sum::<f64>();
        for ((noise, error), sums) in self.noise.iter_mut().zip(errors).zip(sums) {
            *noise =
                ((error + NOISE_CELLS * pooled) / (sums.weight + NOISE_CELLS)).max(LEAST_NOISE);
        }
    }

    /// What a row's observed cells say of its factors.
    pub fn factors(&self, cells: &[(usize, f64)]) -> Normal {
        let mut sums = Moments::default();
        for &(label, value) in cells {
            sums.add(self.noise[label].recip(), value, &self.loadings[label]);
        }
        let (mut center, mut variances) = (Vector::default(), [1.0; SIZE]);
        (center[0], variances[0]) = (1.0, 1e-10);
        sums.posterior(1.0, &center, &variances)
    }

    /// The mean and the variance of a cell.
    pub fn cell(&self, factors: &Normal, label: usize) -> (f64, f64) {
        let loading = &self.loadings[label];
        let spread = |fixed: &Normal, varying: &Normal| {
            dot(&fixed.mean, &varying.covariance.map(|row| dot(&row, &fixed.mean)))
        };
        let variance = self.noise[label] + spread(loading, factors) + spread(factors, loading);
        (dot(&loading.mean, &factors.mean), variance)
    }
}
