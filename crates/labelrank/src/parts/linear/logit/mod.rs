//! The rank-ordered logit by Newton's method.
//!
//! The parameters are one for each varying coordinate, and then a block for each seen label but the
//! first: a constant, and a coefficient for each of the case's coordinates. Mere positions have none.

mod errors;

use rayon::prelude::*;

pub(crate) use self::errors::Errors;

use crate::base::{Error, Result, Runtime, memory};
use crate::data::{Offered, Shape};
use crate::features::Training;
use crate::math::{Cholesky, Matrix, NullSpace, add_scaled, dot};
use crate::parts::{ChainTerms, Contests, Entry, TiedTerms};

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
    /// Per varying coordinate: whether its coefficient stays 0, as that of a category's first level does.
    pub is_base: Vec<bool>,
    /// The mean count of a row, by which the weights become cases.
    scale: f64,
    /// For each row, whether it has a tie that counts; empty if ties do not.
    is_tied: Vec<bool>,
    pub size: usize,
}

pub(crate) struct Estimate {
    pub parameters: Vec<f64>,
    pub log_likelihood: f64,
    /// Of the penalized loss, at the estimate.
    pub hessian: Cholesky,
    /// The varying coordinates whose coefficient is held at 0, since it would have the wrong sign.
    pub held: Vec<usize>,
    penalty: Penalty,
}

#[derive(Clone)]
struct Penalty {
    /// On all parameters.
    overall: f64,
    /// These alone get one more, so that the others keep their value.
    separated: Vec<usize>,
}

/// The parameters that maximum likelihood cannot settle.
#[derive(Default)]
pub(crate) struct Faults {
    pub collinear: Vec<usize>,
    pub separated: Vec<usize>,
    /// The changes that leave the likelihood as it is, if there are any.
    pub idle: Option<NullSpace>,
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
    terms: Terms,
    mixed: Vec<f64>,
}

#[derive(Default)]
struct Terms {
    strict: ChainTerms,
    tied: TiedTerms,
    is_tied: bool,
}

impl Terms {
    #[inline]
    fn slope(&self, at: usize) -> f64 {
        if self.is_tied { self.tied.slope(at) } else { self.strict.slope(at) }
    }

    #[inline]
    fn curvature(&self, a: usize, b: usize) -> f64 {
        if self.is_tied { self.tied.curvature(a, b) } else { self.strict.curvature(a, b) }
    }
}

impl<'a> Logit<'a> {
    pub fn new(training: &'a Training, axes: Vec<usize>, signs: Vec<f64>) -> Result<Self> {
        let (seen, mut size) = (training.seen_labels(), signs.len());
        let mut blocks = vec![None; seen.len()];
        let has_constant = |&label: &usize| seen[label] && !training.encoding.is_unlabeled;
        for label in (0..seen.len()).filter(has_constant).skip(1) {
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
        let scale = (0..training.n_rows()).map(|row| training.count(row)).sum::<f64>()
            / training.n_rows() as f64;
        Ok(Self {
            training,
            contests,
            axes,
            seen,
            blocks,
            signs,
            is_base,
            scale,
            is_tied: Vec::new(),
            size,
        })
    }

    /// Lets a tie count as half a win for either side, where it would say nothing.
    pub fn counting_ties(self) -> Self {
        let rows = self.training.observations.rows();
        Self {
            is_tied: rows.map(|row| row.classes_are_ordered() && row.has_tie()).collect(),
            ..self
        }
    }

    /// In cases.
    pub fn weight(&self, row: usize) -> f64 {
        self.scale * self.training.weight(row)
    }

    /// The changes of the parameters that no row notices; `None` if there is none.
    fn idle(&self, hessian: &Matrix) -> Option<NullSpace> {
        let mut hessian = hessian.clone();
        let bases = (0..self.is_base.len()).filter(|&at| self.is_base[at]);
        bases.for_each(|at| hessian.row_mut(at)[at] = self.scale * self.training.n_rows() as f64);
        (!Cholesky::new(hessian.clone()).dependent().is_empty()).then(|| NullSpace::new(hessian))
    }

    /// The maximum of the likelihood or, where there is no single one, a weakly penalized estimate.
    /// Runs in the caller's thread pool.
    pub fn maximize(&mut self, runtime: &Runtime) -> Result<(Estimate, Faults)> {
        let mut start = self.sums(&vec![0.0; self.size], runtime)?;
        let mut idle = self.idle(&start.hessian);
        // That an option such as "none" never has a price is part of its constant.
        let varying = self.training.encoding.varying_coordinates().into_iter().enumerate();
        for (at, _) in varying.filter(|it| it.1.flags_missing) {
            if idle.as_ref().is_some_and(|idle| idle.moves(&[(at, 1.0)])) {
                self.is_base[at] = true;
                start.hold(at);
                idle = self.idle(&start.hessian);
            }
        }
        let is_idle = |&at: &usize| idle.as_ref().is_some_and(|idle| idle.moves(&[(at, 1.0)]));
        let (collinear, start) = (
            Vec::from_iter((0..self.size).filter(is_idle)),
            Cholesky::new(start.hessian).inverse(),
        );
        let is_free = |at: &usize| self.is_base.get(*at).is_none_or(|is_base| !is_base);
        let estimate = self.fit(0.0, None, runtime)?;
        let (variances, lost) = (estimate.hessian.inverse(), estimate.hessian.dependent());
        let is_separated = |at: &usize| {
            let is_lost =
                lost.contains(at) && !collinear.contains(at) && !estimate.held.contains(at);
            is_lost || variances.row(*at)[*at] > SEPARATED * start.row(*at)[*at]
        };
        let separated = Vec::from_iter((0..self.size).filter(is_free).filter(is_separated));
        let overall = if idle.is_some() { COLLINEAR_PENALTY } else { 0.0 };
        let estimate = match separated.is_empty() && idle.is_none() {
            true => estimate,
            false => {
                self.fit_with(Penalty { overall, separated: separated.clone() }, None, runtime)?
            }
        };
        Ok((estimate, Faults { collinear, separated, idle }))
    }

    /// Runs in the caller's thread pool.
    pub fn fit(&self, penalty: f64, start: Option<&[f64]>, runtime: &Runtime) -> Result<Estimate> {
        self.fit_with(Penalty { overall: penalty, separated: Vec::new() }, start, runtime)
    }

    fn fit_with(
        &self,
        penalty: Penalty,
        start: Option<&[f64]>,
        runtime: &Runtime,
    ) -> Result<Estimate> {
        let penalized = |parameters: &[f64]| -> Result<Sums> {
            let mut sums = self.sums(parameters, runtime)?;
            sums.loss += self.penalty(parameters, &penalty, Some(&mut sums));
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
                add_scaled(&mut next, -(0.5_f64.powi(halvings)), &step);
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
                let log_likelihood = self.penalty(&parameters, &penalty, None) - sums.loss;
                return Ok(Estimate { parameters, log_likelihood, hessian, held, penalty });
            };
            (parameters, sums, steps) = (next.0, next.1, steps + 1);
        }
    }

    /// The labels' coefficients are drawn to their mean, so that no label is special. Constants
    /// have a penalty of at most 1.
    fn penalty(
        &self,
        parameters: &[f64],
        Penalty { overall, separated }: &Penalty,
        mut sums: Option<&mut Sums>,
    ) -> f64 {
        let (n_shared, width) = (self.signs.len(), 1 + self.axes.len());
        let share = (((self.size - n_shared) / width + 1) as f64).recip();
        let (penalty, mut value) = (*overall, 0.0);
        for &at in separated {
            value += SEPARATION_PENALTY * parameters[at].powi(2) / 2.0;
            if let Some(sums) = &mut sums {
                sums.gradient[at] += SEPARATION_PENALTY * parameters[at];
                sums.hessian.row_mut(at)[at] += SEPARATION_PENALTY;
            }
        }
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
            add_scaled(&mut total.gradient, 1.0, &part.gradient);
            add_scaled(total.hessian.values_mut(), 1.0, part.hessian.values());
        }
        (0..self.is_base.len()).filter(|&at| self.is_base[at]).for_each(|at| total.hold(at));
        Ok(total)
    }

    /// Sets the `utilities` of the row's offers.
    fn utilities(
        &self,
        row: usize,
        parameters: &[f64],
        case: &mut Vec<f64>,
        utilities: &mut Vec<f64>,
    ) {
        let points = &self.training.points;
        let offered = points.offered(row, self.blocks.len());
        case.clear();
        case.extend([1.0].into_iter().chain(self.axes.iter().map(|&axis| points.row(row)[axis])));
        utilities.clear();
        utilities.extend((0..offered.count).map(|slot| {
            let own = self.blocks[offered.label(slot)].map(|start| dot(case, &parameters[start..]));
            dot(offered.values(slot), parameters) + own.unwrap_or(0.0)
        }));
    }

    /// Sets the terms of one of the row's chains, and returns its loss.
    fn set(
        &self,
        row: usize,
        chain: &[Entry],
        Buffers { utilities, terms, .. }: &mut Buffers,
    ) -> f64 {
        terms.is_tied = self.is_tied.get(row) == Some(&true);
        match terms.is_tied {
            true => terms.tied.set(
                chain,
                utilities,
                self.training.observations.shape(row) == Shape::Top,
            ),
            false => terms.strict.set(chain, utilities),
        }
    }

    /// Hands `take` each label of the row's chains, with the slope and the curvature of the
    /// unweighted loss in that label's utility. A label may come more than once.
    pub fn residuals(
        &self,
        parameters: &[f64],
    ) -> impl FnMut(usize, &mut dyn FnMut(usize, f64, f64)) {
        let mut buffers = Buffers::default();
        move |row, take| {
            let offered = self.training.points.offered(row, self.blocks.len());
            self.utilities(row, parameters, &mut buffers.case, &mut buffers.utilities);
            for chain in self.contests.of(row) {
                self.set(row, chain, &mut buffers);
                for (at, entry) in chain.iter().enumerate() {
                    let terms = &buffers.terms;
                    take(
                        offered.label(entry.slot.into()),
                        terms.slope(at),
                        terms.curvature(at, at),
                    );
                }
            }
        }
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
        let (offered, weight) =
            (self.training.points.offered(row, self.blocks.len()), self.weight(row));
        self.utilities(row, parameters, &mut buffers.case, &mut buffers.utilities);
        let mut loss = 0.0;
        for chain in self.contests.of(row) {
            loss += weight * self.set(row, chain, buffers);
            for (at, entry) in chain.iter().enumerate() {
                let (slot, slope) = (usize::from(entry.slot), weight * buffers.terms.slope(at));
                add_scaled(gradient, slope, offered.values(slot));
                if let Some(start) = self.blocks[offered.label(slot)] {
                    add_scaled(&mut gradient[start..], slope, &buffers.case);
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
                        add_scaled(&mut hessian.row_mut(at)[left..], curvature * x, case);
                    }
                }
            }
            for (at, (x, base)) in values(own).iter().zip(values(&chain[0])).enumerate() {
                add_scaled(hessian.row_mut(at), x - base, mixed);
            }
            for (at, &x) in start.into_iter().flat_map(|start| (start..).zip(case.iter())) {
                add_scaled(hessian.row_mut(at), x, mixed);
            }
        }
    }
}
