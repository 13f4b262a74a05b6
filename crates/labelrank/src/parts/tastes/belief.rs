//! What one unit's results say of its tastes.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Population;
use super::covariance::FULL_RANK;
use crate::base::{Purpose, stream};
use crate::data::Points;
use crate::forecast::LabelSpace;
use crate::math::{Cholesky, Matrix, add_scaled, dot};
use crate::parts::{ChainTerms, Contests, Entry};

/// Expectations take at least so many pairs of opposite points, and those of curvatures just so many.
const PAIRS: usize = 6;

/// Rows of results, of any units.
#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    pub points: &'a Points,
    pub contests: &'a Contests,
    pub space: &'a LabelSpace,
}

/// A Gaussian over the unit's departure `d` from the mean tastes.
pub(super) struct Belief {
    /// Each with its weight.
    pub rows: Vec<(usize, f64)>,
    /// The tastes that its rows bear on, ascending. All else here is about those.
    pub tastes: Vec<usize>,
    pub mean: Vec<f64>,
    pub covariance: Matrix,
    /// Its rows' loss is taken to be `d' curvature d / 2 - pull' d`.
    pub curvature: Matrix,
    pub pull: Vec<f64>,
    pace: Pace,
}

/// The share of a step that is taken. It falls while steps swing back and forth.
pub(super) struct Pace {
    share: f64,
    last: Vec<f64>,
}

impl Default for Pace {
    fn default() -> Self {
        Self { share: 1.0, last: Vec::new() }
    }
}

impl Pace {
    pub fn share_of(&mut self, step: &[f64]) -> f64 {
        let turns_back = dot(&self.last, step) < -0.25 * dot(&self.last, &self.last);
        self.share = (self.share * if turns_back { 0.5 } else { 1.1 }).clamp(0.02, 1.0);
        self.last = step.to_vec();
        self.share
    }
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Workspace {
    terms: ChainTerms,
    /// By dimension, once it was needed: points with second moments of exactly 1 and 0.
    spheres: Vec<Option<Matrix>>,
    utilities: Vec<f64>,
}

/// Their opposites complete them.
pub(super) fn balanced_points(count: usize, size: usize) -> Matrix {
    let mut random = stream(0, Purpose::Tastes, size);
    let mut points =
        Matrix::new(size, (0..count * size).map(|_| random.sample(StandardNormal)).collect());
    if count >= size {
        let mut moments = Matrix::zeros(size, size);
        points.rows().for_each(|point| moments.add_outer((count as f64).recip(), point, point));
        let factor = Cholesky::new(moments);
        points.rows_mut().for_each(|point| factor.whiten(point));
    }
    points
}

impl Workspace {
    /// The expected slopes and curvatures of a chain's loss, where its utilities are normal.
    fn expect(&mut self, chain: &[Entry], means: &[f64], covariance: Matrix) -> (Vec<f64>, Matrix) {
        let (count, factor) = (chain.len(), Cholesky::new(covariance));
        // The first utility is 0, since only differences count.
        let size = (count - 1).max(1);
        if self.spheres.len() <= size {
            self.spheres.resize(size + 1, None);
        }
        let points =
            self.spheres[size].get_or_insert_with(|| balanced_points(size.max(PAIRS), size));
        self.utilities
            .resize(chain.iter().map(|it| usize::from(it.slot) + 1).max().unwrap_or(0), 0.0);
        let (mut slopes, mut curvatures) = (vec![0.0; count], Matrix::zeros(count, count));
        let share = 0.5 / points.height() as f64;
        for (index, point) in points.rows().enumerate() {
            for side in [1.0, -1.0] {
                for (at, entry) in chain.iter().enumerate() {
                    self.utilities[usize::from(entry.slot)] =
                        means[at] + side * dot(&factor.row(at)[1..], point);
                }
                self.terms.set(chain, &self.utilities);
                for (a, slope) in slopes.iter_mut().enumerate().take(count).skip(1) {
                    *slope += share * self.terms.slope(a);
                    for b in (1..=a).filter(|_| index < PAIRS) {
                        curvatures.row_mut(a)[b] += self.terms.curvature(a, b) / (2 * PAIRS) as f64;
                    }
                }
            }
        }
        curvatures.mirror();
        (slopes, curvatures)
    }
}

impl Belief {
    /// That about a stranger.
    pub fn new(population: &Population, evidence: Evidence, rows: Vec<(usize, f64)>) -> Self {
        let terms = &population.terms;
        let mut is_used = vec![terms.count() <= FULL_RANK; terms.count()];
        is_used[0] = true;
        for &(row, _) in rows.iter().filter(|_| terms.count() > FULL_RANK) {
            let offered = evidence.points.offered(row, evidence.space.mixes.len());
            for entry in evidence.contests.of(row).flatten() {
                terms
                    .of(offered, entry.slot.into(), evidence.space)
                    .for_each(|it| is_used[it.0] = true);
            }
        }
        let tastes = Vec::from_iter((0..is_used.len()).filter(|&at| is_used[at]));
        let (size, covariance) = (tastes.len(), population.covariance.among(&tastes));
        Self {
            rows,
            tastes,
            mean: vec![0.0; size],
            covariance,
            curvature: Matrix::zeros(size, size),
            pull: vec![0.0; size],
            pace: Pace::default(),
        }
    }

    /// Moves the quadratic towards the loss that is expected under the belief.
    /// `on_row` gets each row's place and the slope of its loss.
    pub fn approximate(
        &mut self,
        population: &Population,
        evidence: Evidence,
        workspace: &mut Workspace,
        mut on_row: impl FnMut(&[f64], &[f64]),
    ) {
        let (size, terms) = (self.tastes.len(), &population.terms);
        let (mut slope, mut curvature, mut bends) =
            (vec![0.0; size], Matrix::zeros(size, size), vec![0.0; size]);
        let mut place_of = vec![0; terms.count()];
        self.tastes.iter().enumerate().for_each(|(at, &taste)| place_of[taste] = at);
        for &(row, weight) in &self.rows {
            let (place, offered) = (
                population.place(evidence.points.row(row)),
                evidence.points.offered(row, evidence.space.mixes.len()),
            );
            let expected = |(at, &taste): (usize, &usize)| {
                terms.expected(
                    taste,
                    population.mean(taste, &place) + self.mean[at],
                    self.covariance.row(at)[at],
                )
            };
            let coefficients = Vec::from_iter(self.tastes.iter().enumerate().map(expected));
            let mut own_slope = vec![0.0; size];
            for chain in evidence.contests.of(row).filter(|chain| chain.len() > 1) {
                // Each label's terms less the first label's, and then their effect on its utility.
                let mut design = Matrix::zeros(chain.len(), size);
                for (line, entry) in design.rows_mut().zip(chain).skip(1) {
                    for (slot, sign) in [(entry.slot, 1.0), (chain[0].slot, -1.0)] {
                        terms
                            .of(offered, slot.into(), evidence.space)
                            .for_each(|(taste, x)| line[place_of[taste]] += sign * x);
                    }
                }
                let raw = terms.has_signs().then(|| design.clone());
                let means = Vec::from_iter(
                    design
                        .rows()
                        .map(|line| line.iter().zip(&coefficients).map(|(x, it)| x * it[0]).sum()),
                );
                for line in design.rows_mut().filter(|_| raw.is_some()) {
                    line.iter_mut().zip(&coefficients).for_each(|(x, it)| *x *= it[1]);
                }
                let (slopes, curvatures) = workspace.expect(
                    chain,
                    &means,
                    design.times(&self.covariance).times_transposed(&design),
                );
                for ((line, bent), &own) in
                    design.rows().zip(curvatures.times(&design).rows()).zip(&slopes).skip(1)
                {
                    add_scaled(&mut own_slope, weight * own, line);
                    curvature.add_outer(weight, line, bent);
                }
                for (line, own) in raw.iter().flat_map(Matrix::rows).zip(&slopes) {
                    (0..size)
                        .for_each(|at| bends[at] += weight * own * line[at] * coefficients[at][2]);
                }
            }
            on_row(&place, &own_slope);
            add_scaled(&mut slope, 1.0, &own_slope);
        }
        // Without this, a taste that the results push past its sign would overshoot.
        curvature
            .rows_mut()
            .zip(bends)
            .enumerate()
            .for_each(|(at, (line, bend))| line[at] += bend.max(0.0));
        // By how much the quadratic misses the slope and the curvature.
        let mut misses = self.curvature.apply(&self.mean);
        misses
            .iter_mut()
            .zip(self.pull.iter().zip(&slope))
            .for_each(|(miss, (pull, slope))| *miss -= pull + slope);
        misses.extend(
            curvature.diagonal().zip(self.curvature.diagonal()).map(|(new, old)| new - old),
        );
        let share = self.pace.share_of(&misses);
        let pull =
            curvature.apply(&self.mean).into_iter().zip(slope).map(|(held, slope)| held - slope);
        self.pull.iter_mut().zip(pull).for_each(|(old, new)| *old += share * (new - *old));
        self.curvature
            .values_mut()
            .iter_mut()
            .zip(curvature.values())
            .for_each(|(old, new)| *old += share * (new - *old));
    }

    /// Makes it the posterior under the quadratic, given the inverse of its tastes' covariance.
    pub fn update(&mut self, precision: &Matrix) {
        let mut sum = self.curvature.clone();
        add_scaled(sum.values_mut(), 1.0, precision.values());
        self.covariance = Cholesky::new(sum).inverse();
        self.mean = self.covariance.apply(&self.pull);
    }

    /// The slope of the unit's log evidence in the mean tastes, and its curvature there.
    pub fn evidence(&self) -> (Vec<f64>, Matrix) {
        let (mut slope, mut curvature) = (self.pull.clone(), self.curvature.clone());
        add_scaled(&mut slope, -1.0, &self.curvature.apply(&self.mean));
        add_scaled(
            curvature.values_mut(),
            -1.0,
            self.curvature.times(&self.covariance).times(&self.curvature).values(),
        );
        (slope, curvature)
    }
}
