//! The covariance of some cells and of labels' means over the cases, given others.

use rayon::prelude::*;

use super::{Cell, Process};
use crate::base::{Result, Runtime, memory};
use crate::math::{Cholesky, Matrix, add_scaled, dot};

/// A cell, or without a case a label's mean over all cases.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub case: Option<usize>,
    pub label: usize,
}

impl Site {
    pub fn mean(label: usize) -> Self {
        Self { case: None, label }
    }
}

/// Sites, with their distinct cases and labels, so that each kernel is computed once for those.
struct Sites {
    cases: Vec<Option<usize>>,
    labels: Vec<usize>,
    places: Vec<[usize; 2]>,
}

impl Sites {
    fn new(all: &[Site]) -> Self {
        let (mut cases, mut labels): (Vec<_>, Vec<_>) =
            all.iter().map(|it| (it.case, it.label)).unzip();
        cases.sort_unstable();
        cases.dedup();
        labels.sort_unstable();
        labels.dedup();
        let place = |it: &Site| {
            [
                cases.partition_point(|&case| case < it.case),
                labels.partition_point(|&label| label < it.label),
            ]
        };
        Self { places: all.iter().map(place).collect(), cases, labels }
    }
}

/// The process before any result, on its standardized scale.
pub(crate) struct Prior<'a> {
    process: &'a Process,
    /// For each kernel of the case and of the label, without noise.
    variances: Matrix,
    /// The variance between repeats of one cell.
    pub noise: f64,
    /// For each case, and last for the mean itself: its likeness to the mean over cases, by each kernel.
    to_mean: Matrix,
}

impl<'a> Prior<'a> {
    /// `shares` are the cases' in a mean. The last of `variances` includes the `noise`.
    pub fn new(process: &'a Process, mut variances: Matrix, noise: f64, shares: &[f64]) -> Self {
        let (cases, count) = (&process.cases, process.cases.count());
        variances.values_mut().last_mut().into_iter().for_each(|it| *it -= noise);
        let (mut center, mut of_units) =
            (vec![0.0; cases.kernels.width()], vec![0.0; shares.len()]);
        for (case, (features, share)) in cases.features.iter().zip(shares).enumerate() {
            features.iter().for_each(|&(at, x)| center[at] += share * x);
            of_units[cases.unit(case)] += share;
        }
        let (mut to_mean, mut own) = (Matrix::zeros(shares.len() + 1, count), vec![0.0; count]);
        let ends = Vec::from_iter(cases.kernels.spans().map(|it| it.end));
        for (case, line) in to_mean.rows_mut().take(shares.len()).enumerate() {
            for &(at, x) in &cases.features[case] {
                line[ends.partition_point(|&end| end <= at)] += x * center[at];
            }
            line[ends.len()] = of_units[cases.unit(case)];
            line[count - 1] = shares[case];
            add_scaled(&mut own, shares[case], line);
        }
        to_mean.row_mut(shares.len()).copy_from_slice(&own);
        Self { process, variances, noise, to_mean }
    }

    /// The variance of a case's level over all labels, and that of what a label adds in one case.
    pub fn between_cases(&self) -> [f64; 2] {
        self.variances
            .rows()
            .skip(1)
            .fold([0.0; 2], |sums, it| [sums[0] + it[0], sums[1] + it[1..].iter().sum::<f64>()])
    }

    /// The mean at every cell, case after case, given the process's cells. `rows` has all cases, unit after unit.
    pub fn expected(&self, rows: &[usize], runtime: &Runtime) -> Result<Matrix> {
        let (process, n_labels) = (self.process, self.process.places.len());
        let mut noisy = self.variances.clone();
        noisy.values_mut().last_mut().into_iter().for_each(|it| *it += self.noise);
        let mut by_cell = Matrix::try_zeros(rows.len(), n_labels)?;
        for (cell, factor) in
            process.cells.iter().zip(process.factors(&process.cells, &noisy, runtime)?)
        {
            by_cell.row_mut(cell.row)[cell.label] = factor;
        }
        memory::require_for::<(Cell, [f64; 2])>(rows.len() * n_labels)?;
        let all = rows.iter().flat_map(|&row| {
            (0..n_labels).map(move |label| Cell { row, label, value: 0.0, weight: 1.0 })
        });
        let means =
            process.times(&Vec::from_iter(all), by_cell.select(rows).values(), &self.variances)?;
        rows.iter()
            .zip(means.chunks_exact(n_labels))
            .for_each(|(&row, own)| by_cell.row_mut(row).copy_from_slice(own));
        Ok(by_cell)
    }

    fn covariances(&self, site: Site, others: &Sites) -> Vec<f64> {
        let (cases, labels, count) =
            (&self.process.cases, &self.process.labels, self.variances.height());
        let mut by_case = Matrix::zeros(others.cases.len(), count);
        for (line, &other) in by_case.rows_mut().zip(&others.cases) {
            match (site.case, other) {
                (Some(a), Some(b)) => {
                    line.iter_mut().enumerate().for_each(|(at, it)| *it = cases.likeness(at, a, b))
                }
                (a, b) => line.copy_from_slice(
                    self.to_mean.row(a.or(b).unwrap_or(self.to_mean.height() - 1)),
                ),
            }
        }
        let (mut by_label, by_kernel) =
            (Matrix::zeros(others.labels.len(), count), self.variances.transposed());
        for (line, &other) in by_label.rows_mut().zip(&others.labels) {
            for (at, variances) in by_kernel.rows().enumerate() {
                add_scaled(line, labels.likeness(at, site.label, other), variances);
            }
        }
        others
            .places
            .iter()
            .map(|&[case, label]| dot(by_case.row(case), by_label.row(label)))
            .collect()
    }
}

/// The process, given that some sites were observed. Their values do not change the covariance.
pub(crate) struct Belief<'a> {
    pub prior: &'a Prior<'a>,
    observed: Sites,
    factor: Option<Cholesky>,
}

impl<'a> Belief<'a> {
    /// Each site has the variance of its error. Runs in the caller's thread pool.
    pub fn new(prior: &'a Prior, observed: &[(Site, f64)]) -> Result<Self> {
        let sites = Sites::new(&Vec::from_iter(observed.iter().map(|it| it.0)));
        if observed.is_empty() {
            return Ok(Self { prior, observed: sites, factor: None });
        }
        let mut covariance = Matrix::try_zeros(observed.len(), observed.len())?;
        covariance.values_mut().par_chunks_mut(observed.len()).enumerate().for_each(
            |(at, line)| {
                line.copy_from_slice(&prior.covariances(observed[at].0, &sites));
                line[at] += observed[at].1;
            },
        );
        Ok(Self { prior, observed: sites, factor: Some(Cholesky::new(covariance)) })
    }

    /// Runs in the caller's thread pool.
    pub fn track(&self, sites: Vec<Site>, runtime: &Runtime) -> Result<Tracked<'a>> {
        let width = self.observed.places.len().max(1);
        let mut explained = Matrix::try_zeros(sites.len(), width)?;
        let variance = |(line, &site): (&mut [f64], &Site)| {
            runtime.check()?;
            if let Some(factor) = &self.factor {
                line.copy_from_slice(&self.prior.covariances(site, &self.observed));
                factor.whiten(line);
            }
            Ok(self.prior.covariances(site, &Sites::new(&[site]))[0] - dot(line, line))
        };
        let variances = explained
            .values_mut()
            .par_chunks_mut(width)
            .zip(&sites)
            .map(variance)
            .collect::<Result<_>>()?;
        Ok(Tracked {
            prior: self.prior,
            index: Sites::new(&sites),
            sites,
            explained,
            planned: Vec::new(),
            variances,
        })
    }
}

/// Some sites under a belief, of which more may be planned to be observed.
pub(crate) struct Tracked<'a> {
    prior: &'a Prior<'a>,
    sites: Vec<Site>,
    index: Sites,
    /// For each site, its whitened covariance with the observed ones.
    explained: Matrix,
    /// For each planned site, the standard deviation by which its result will move each site's mean.
    planned: Vec<Vec<f64>>,
    variances: Vec<f64>,
}

impl Tracked<'_> {
    pub fn variance(&self, at: usize) -> f64 {
        self.variances[at].max(0.0)
    }

    /// Of one site with each.
    pub fn covariances(&self, at: usize) -> Vec<f64> {
        let (mut all, own) =
            (self.prior.covariances(self.sites[at], &self.index), self.explained.row(at));
        all.iter_mut().zip(self.explained.rows()).for_each(|(it, other)| *it -= dot(own, other));
        self.planned.iter().for_each(|moves| add_scaled(&mut all, -moves[at], moves));
        all
    }

    /// Allows for a result to come. Gives the standard deviation by which that moves each site's mean.
    pub fn plan(&mut self, at: usize) -> &[f64] {
        let (mut moves, spread) =
            (self.covariances(at), (self.variance(at) + self.prior.noise).sqrt());
        for (moved, variance) in moves.iter_mut().zip(&mut self.variances) {
            *moved /= spread;
            *variance -= *moved * *moved;
        }
        self.planned.push(moves);
        &self.planned[self.planned.len() - 1]
    }
}
