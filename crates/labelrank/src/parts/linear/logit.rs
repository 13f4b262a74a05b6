//! The rank-ordered logit by Newton's method.
//!
//! The parameters are one for each varying coordinate, and then a block for each seen label but the
//! first: a constant, and a coefficient for each of the case's coordinates.

use rayon::prelude::*;

use crate::base::{Error, Result, Runtime, memory};
use crate::data::{Offered, folds};
use crate::features::Training;
use crate::math::{Cholesky, Matrix, dot};
use crate::parts::{ChainTerms, Contests, Entry};

/// Each step takes their cube.
pub(crate) const MAX_PARAMETERS: usize = 2_100;
const MAX_STEPS: usize = 60;
const MAX_HALVINGS: i32 = 30;
/// A step that promises less than this gain in log-likelihood is the last.
const TOLERANCE: f64 = 1e-9;
/// Sums have this many parts, whatever the number of threads.
const PARTS: usize = 4;
/// The likelihood has no maximum in a parameter whose variance has grown this much from the start.
const SEPARATED: f64 = 1e6;
/// The penalties that keep estimates finite where columns are collinear, and under separation.
const COLLINEAR_PENALTY: f64 = 1e-3;
const SEPARATION_PENALTY: f64 = 1.0;

pub(crate) struct Logit<'a> {
    training: &'a Training,
    contests: Contests,
    /// The coordinates of a case that have coefficients.
    pub axes: Vec<usize>,
    pub seen: Vec<bool>,
    /// Where each label's block starts, if it has one.
    pub blocks: Vec<Option<usize>>,
    /// Per varying coordinate: the sign that its coefficient must have, or 0.
    signs: Vec<f64>,
    /// Per varying coordinate: whether it is a category's first level, whose coefficient stays 0.
    is_base: Vec<bool>,
    pub size: usize,
}

pub(crate) struct Estimate {
    pub parameters: Vec<f64>,
    pub log_likelihood: f64,
    /// Of the penalized loss, at the estimate.
    pub hessian: Cholesky,
    /// The varying coordinates whose coefficient is held at 0, since it would have the wrong sign.
    pub held: Vec<usize>,
}

/// The parameters that maximum likelihood cannot settle.
#[derive(Default)]
pub(crate) struct Faults {
    pub collinear: Vec<usize>,
    pub separated: Vec<usize>,
}

/// A loss with its derivatives. Only the Hessian's lower triangle is filled.
struct Sums {
    loss: f64,
    gradient: Vec<f64>,
    hessian: Matrix,
}

impl Sums {
    /// Keeps a parameter where it is.
    fn hold(&mut self, at: usize) {
        self.hessian.rows_mut().for_each(|row| row[at] = 0.0);
        self.hessian.row_mut(at).fill(0.0);
        self.gradient[at] = 0.0;
    }
}

#[derive(Default)]
struct Buffers {
    /// 1, and then the case's coordinates.
    case: Vec<f64>,
    utilities: Vec<f64>,
    terms: ChainTerms,
    mixed: Vec<f64>,
}

#[inline]
fn add(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

impl<'a> Logit<'a> {
    pub fn new(training: &'a Training, axes: Vec<usize>, signs: Vec<f64>) -> Result<Self> {
        let (seen, mut size) = (training.seen_labels(), signs.len());
        let mut blocks = vec![None; seen.len()];
        for label in (0..seen.len()).filter(|&label| seen[label]).skip(1) {
            blocks[label] = Some(size);
            size += 1 + axes.len();
        }
        if size > MAX_PARAMETERS {
            return Err(Error::Data(format!(
                "logit would have {size} coefficients, past the limit of {MAX_PARAMETERS}; each \
                 feature of the case has one for each label, so leave some out, or use linear"
            )));
        }
        memory::require_for::<f64>((PARTS + 4) * size * size)?;
        let varying = training.encoding.varying_coordinates().into_iter();
        let is_base = varying.map(|it| it.is_redundant).chain(std::iter::repeat(true));
        let (is_base, contests) = (is_base.take(signs.len()).collect(), Contests::new(training)?);
        Ok(Self { training, contests, axes, seen, blocks, signs, is_base, size })
    }

    /// The maximum of the likelihood or, where there is no single one, a weakly penalized estimate.
    /// Runs in the caller's thread pool.
    pub fn maximize(&self, runtime: &Runtime) -> Result<(Estimate, Faults)> {
        let start = Cholesky::new(self.sums(&vec![0.0; self.size], runtime)?.hessian);
        let (mut collinear, start) = (start.dependent(), start.inverse());
        let is_free = |at: &usize| self.is_base.get(*at).is_none_or(|is_base| !is_base);
        collinear.retain(is_free);
        let estimate = self.fit(0.0, None, runtime)?;
        let (variances, lost) = (estimate.hessian.inverse(), estimate.hessian.dependent());
        let is_separated = |at: &usize| {
            let is_lost =
                lost.contains(at) && !collinear.contains(at) && !estimate.held.contains(at);
            is_lost || variances.row(*at)[*at] > SEPARATED * start.row(*at)[*at]
        };
        let separated = Vec::from_iter((0..self.size).filter(is_free).filter(is_separated));
        let estimate = match (separated.is_empty(), collinear.is_empty()) {
            (true, true) => estimate,
            (_, true) => self.fit_taming(&separated, 0.0, None, runtime)?,
            (_, false) => self.fit_taming(&separated, COLLINEAR_PENALTY, None, runtime)?,
        };
        Ok((estimate, Faults { collinear, separated }))
    }

    /// Runs in the caller's thread pool.
    pub fn fit(&self, penalty: f64, start: Option<&[f64]>, runtime: &Runtime) -> Result<Estimate> {
        self.fit_taming(&[], penalty, start, runtime)
    }

    /// The `separated` parameters alone get a penalty of their own, so the others keep their value.
    fn fit_taming(
        &self,
        separated: &[usize],
        penalty: f64,
        start: Option<&[f64]>,
        runtime: &Runtime,
    ) -> Result<Estimate> {
        let penalize = |parameters: &[f64], mut sums: Option<&mut Sums>| {
            let mut value = self.penalty(parameters, penalty, sums.as_deref_mut());
            for &at in separated {
                value += SEPARATION_PENALTY * parameters[at].powi(2) / 2.0;
                if let Some(sums) = &mut sums {
                    sums.gradient[at] += SEPARATION_PENALTY * parameters[at];
                    sums.hessian.row_mut(at)[at] += SEPARATION_PENALTY;
                }
            }
            value
        };
        let penalized = |parameters: &[f64]| -> Result<Sums> {
            let mut sums = self.sums(parameters, runtime)?;
            sums.loss += penalize(parameters, Some(&mut sums));
            Ok(sums)
        };
        let mut parameters = start.map_or_else(|| vec![0.0; self.size], <[f64]>::to_vec);
        let mut sums = penalized(&parameters)?;
        let mut steps = 0;
        loop {
            // A coefficient at its bound stays there while the loss would fall beyond it.
            let is_held =
                |&at: &usize| parameters[at] == 0.0 && self.signs[at] * sums.gradient[at] > 0.0;
            let held = Vec::from_iter((0..self.signs.len()).filter(is_held));
            held.iter().for_each(|&at| sums.hold(at));
            let hessian = Cholesky::new(sums.hessian);
            let step = hessian.solve(sums.gradient.clone());
            let is_done = steps == MAX_STEPS || dot(&step, &sums.gradient) < TOLERANCE;
            let mut found = None;
            for halvings in (0..MAX_HALVINGS).filter(|_| !is_done) {
                let mut next = parameters.clone();
                add(&mut next, -(0.5_f64.powi(halvings)), &step);
                let wrong = next.iter_mut().zip(&self.signs).filter(|(x, sign)| **x * **sign < 0.0);
                wrong.for_each(|(x, _)| *x = 0.0);
                let next_sums = penalized(&next)?;
                // Near the end, the gain is smaller than the rounding of the loss.
                if next_sums.loss <= sums.loss * (1.0 + 1e-13) {
                    found = Some((next, next_sums));
                    break;
                }
            }
            let Some(next) = found else {
                let log_likelihood = penalize(&parameters, None) - sums.loss;
                return Ok(Estimate { parameters, log_likelihood, hessian, held });
            };
            (parameters, sums, steps) = (next.0, next.1, steps + 1);
        }
    }

    /// The labels' coefficients are drawn to their mean, so that no label is special. Constants
    /// have a penalty of at most 1.
    fn penalty(&self, parameters: &[f64], penalty: f64, mut sums: Option<&mut Sums>) -> f64 {
        let (n_shared, width) = (self.signs.len(), 1 + self.axes.len());
        let share = (((self.size - n_shared) / width + 1) as f64).recip();
        let mut value = 0.0;
        for at in (0..self.size).filter(|_| penalty > 0.0) {
            let axis = at.checked_sub(n_shared).map(|at| at % width);
            let strength = if axis == Some(0) { penalty.min(1.0) } else { penalty };
            let peers = (axis.map_or(self.size, |axis| n_shared + axis)..self.size).step_by(width);
            let mean = share * peers.clone().map(|peer| parameters[peer]).sum::<f64>();
            value += strength * parameters[at] * (parameters[at] - mean) / 2.0;
            if let Some(sums) = &mut sums {
                sums.gradient[at] += strength * (parameters[at] - mean);
                let row = sums.hessian.row_mut(at);
                row[at] += strength;
                peers.for_each(|peer| row[peer] -= strength * share);
            }
        }
        value
    }

    fn sums(&self, parameters: &[f64], runtime: &Runtime) -> Result<Sums> {
        let n_rows = self.training.n_rows();
        let part = |part: usize| {
            let hessian = Matrix::try_zeros(self.size, self.size)?;
            let mut sums = Sums { loss: 0.0, gradient: vec![0.0; self.size], hessian };
            let mut buffers = Buffers::default();
            for row in part * n_rows / PARTS..(part + 1) * n_rows / PARTS {
                if row % 256 == 0 {
                    runtime.check()?;
                }
                let Sums { loss, gradient, hessian } = &mut sums;
                *loss += self.add_row(row, parameters, &mut buffers, gradient, Some(hessian));
            }
            Ok(sums)
        };
        let mut parts = (0..PARTS).into_par_iter().map(part).collect::<Result<Vec<_>>>()?;
        let mut total = parts.remove(0);
        for part in parts {
            total.loss += part.loss;
            add(&mut total.gradient, 1.0, &part.gradient);
            add(total.hessian.values_mut(), 1.0, part.hessian.values());
        }
        (0..self.is_base.len()).filter(|&at| self.is_base[at]).for_each(|at| total.hold(at));
        Ok(total)
    }

    /// Returns the row's loss.
    fn add_row(
        &self,
        row: usize,
        parameters: &[f64],
        buffers: &mut Buffers,
        gradient: &mut [f64],
        mut hessian: Option<&mut Matrix>,
    ) -> f64 {
        let (points, weight) = (&self.training.points, self.training.weight(row));
        let offered = points.offered(row, self.blocks.len());
        let Buffers { case, utilities, .. } = buffers;
        case.clear();
        case.extend([1.0].into_iter().chain(self.axes.iter().map(|&axis| points.row(row)[axis])));
        utilities.clear();
        utilities.extend((0..offered.count).map(|slot| {
            let own = self.blocks[offered.label(slot)].map(|start| dot(case, &parameters[start..]));
            dot(offered.values(slot), parameters) + own.unwrap_or(0.0)
        }));
        let mut loss = 0.0;
        for chain in self.contests.of(row) {
            loss += weight * buffers.terms.set(chain, &buffers.utilities);
            for (at, entry) in chain.iter().enumerate() {
                let (slot, slope) = (usize::from(entry.slot), weight * buffers.terms.slope(at));
                add(gradient, slope, offered.values(slot));
                if let Some(start) = self.blocks[offered.label(slot)] {
                    add(&mut gradient[start..], slope, &buffers.case);
                }
            }
            if let Some(hessian) = &mut hessian {
                self.add_curvature(chain, offered, weight, buffers, hessian);
            }
        }
        loss
    }

    fn add_curvature(
        &self,
        chain: &[Entry],
        offered: Offered,
        weight: f64,
        Buffers { case, terms, mixed, .. }: &mut Buffers,
        hessian: &mut Matrix,
    ) {
        let values = |entry: &Entry| offered.values(entry.slot.into());
        let block = |entry: &Entry| self.blocks[offered.label(entry.slot.into())];
        for (a, own) in chain.iter().enumerate() {
            mixed.clear();
            mixed.resize(offered.width, 0.0);
            let start = block(own);
            for (b, other) in chain.iter().enumerate() {
                let curvature = weight * terms.curvature(a, b);
                // The curvatures sum to 0, so differences give the same, and exactly 0 for a
                // feature that no label of the case differs in.
                let differences = values(other).iter().zip(values(own));
                mixed
                    .iter_mut()
                    .zip(differences)
                    .for_each(|(sum, (x, y))| *sum += curvature * (x - y));
                if let Some((start, left)) = start.zip(block(other)).filter(|it| it.1 <= it.0) {
                    for (at, x) in (start..).zip(case.iter()) {
                        add(&mut hessian.row_mut(at)[left..], curvature * x, case);
                    }
                }
            }
            for (at, (x, base)) in values(own).iter().zip(values(&chain[0])).enumerate() {
                add(hessian.row_mut(at), x - base, mixed);
            }
            for (at, &x) in start.into_iter().flat_map(|start| (start..).zip(case.iter())) {
                add(hessian.row_mut(at), x, mixed);
            }
        }
    }

    pub fn n_clusters(&self) -> Option<usize> {
        self.training.separable_groups().map(|groups| folds::units(groups.len(), Some(groups)).1)
    }

    /// The inverse Hessian or, with groups, the sandwich that allows for errors that they share.
    pub fn covariance(&self, estimate: &Estimate) -> Result<Matrix> {
        let bread = estimate.hessian.inverse();
        let Some(groups) = self.training.separable_groups() else { return Ok(bread) };
        let (unit_of, n_units) = folds::units(groups.len(), Some(groups));
        let mut rows = memory::collect(0..groups.len())?;
        rows.sort_by_key(|&row| unit_of[row]);
        let (mut meat, mut buffers) =
            (Matrix::try_zeros(self.size, self.size)?, Buffers::default());
        let correction = n_units as f64 / (n_units - 1) as f64;
        for group in rows.chunk_by(|&a, &b| unit_of[a] == unit_of[b]) {
            let mut score = vec![0.0; self.size];
            for &row in group {
                self.add_row(row, &estimate.parameters, &mut buffers, &mut score, None);
            }
            let lines = meat.rows_mut().zip(&score).filter(|line| *line.1 != 0.0);
            lines.for_each(|(line, x)| add(line, correction * x, &score));
        }
        // Each of these is symmetric, or is used as its transpose.
        let product = |a: &Matrix, b: &Matrix| {
            let cells = a.rows().flat_map(|row| b.rows().map(move |other| dot(row, other)));
            Matrix::new(self.size, cells.collect())
        };
        Ok(product(&product(&bread, &meat), &bread))
    }
}
