//! Fitting the population.
//!
//! Each round makes every unit's loss quadratic. That gives a linear mixed model, whose means take
//! one Newton step, and whose covariance takes a few steps of EM.

use rayon::prelude::*;

use super::belief::{Belief, Evidence, Pace, Workspace};
use super::covariance::{Covariance, USUAL_VARIANCE};
use super::{Population, Terms};
use crate::base::{Error, Result, Runtime, memory};
use crate::data::folds;
use crate::features::Training;
use crate::forecast::LabelSpace;
use crate::math::{Cholesky, Matrix, add_scaled, dot};
use crate::parts::Contests;

const MAX_ROUNDS: usize = 400;
const EM_STEPS: usize = 4;
/// The fit ends when no mean and no spread moves by more than this, as a share of 1 plus its size.
const TOLERANCE: f64 = 5e-4;
/// Where units have few rows, the spreads creep along a ridge on which the data cannot place them.
/// So past this round the tolerance grows, by the square of the rounds.
const STRICT_ROUNDS: f64 = 50.0;
/// The prior variance of a mean taste, for a standardized feature.
const MEAN_VARIANCE: f64 = 25.0;
/// Sums have this many parts, whatever the number of threads.
const PARTS: usize = 8;

pub(crate) struct TasteFit {
    pub population: Population,
    pub n_units: usize,
    /// The covariance of the estimate of the means, whose cells count row after row.
    pub errors: Matrix,
    /// The covariance of what one unit's results alone would say of its tastes.
    pub scatter: Matrix,
    /// The number of units of equal weight that would say as much.
    pub effective_units: f64,
}

struct Unit {
    belief: Belief,
    weight: f64,
    /// The mean of its rows' places, and their covariance unless all are the same.
    place: Vec<f64>,
    wander: Option<Matrix>,
}

fn axes(training: &Training) -> Vec<(usize, f64)> {
    let (coordinates, means) =
        (training.encoding.coordinates(), training.points.column_means(|row| training.weight(row)));
    let varies = |axis: usize| {
        training.points.rows().any(|point| point[axis] != training.points.row(0)[axis])
    };
    (0..coordinates.len())
        .filter(|&axis| !coordinates[axis].is_redundant && varies(axis))
        .map(|axis| (axis, means[axis]))
        .collect()
}

/// The number of the means and their slopes.
pub(crate) fn n_parameters(training: &Training, terms: &Terms) -> usize {
    terms.count() * (1 + axes(training).len())
}

/// In the order of their first rows. Sampling weights weigh a whole unit, and counts repeat a row.
fn units(training: &Training, population: &Population, evidence: Evidence) -> Result<Vec<Unit>> {
    let (unit_of, n_units) = folds::units(training.n_rows(), training.groups.as_deref());
    memory::require_for::<[usize; 8]>(training.n_rows())?;
    let mut members = vec![Vec::new(); n_units];
    unit_of.iter().enumerate().for_each(|(row, &unit)| members[unit].push(row));
    members.sort_unstable();
    let sampling = |rows: &[usize]| {
        rows.iter().map(|&row| training.weight(row) / training.count(row)).sum::<f64>()
            / rows.len() as f64
    };
    let usual = members.iter().map(|rows| sampling(rows)).sum::<f64>() / n_units as f64;
    let unit = |rows: &Vec<usize>| {
        let (own, copies) =
            (sampling(rows), if training.groups.is_some() { 1.0 } else { training.count(rows[0]) });
        let belief = Belief::new(
            population,
            evidence,
            rows.iter().map(|&row| (row, training.weight(row) / own / copies)).collect(),
        );
        memory::require_for::<f64>(
            3 * belief.tastes.len().pow(2) + population.means.width().pow(2),
        )?;
        let places = Matrix::new(
            population.means.width(),
            rows.iter().flat_map(|&row| population.place(training.points.row(row))).collect(),
        );
        let place = places.column_means(|_| 1.0);
        let wander = places.rows().any(|it| it != places.row(0)).then(|| {
            let mut moments = Matrix::zeros(place.len(), place.len());
            places.rows().for_each(|it| moments.add_outer((rows.len() as f64).recip(), it, it));
            moments.add_outer(-1.0, &place, &place);
            moments
        });
        Ok(Unit { belief, weight: copies * own / usual, place, wander })
    };
    members.iter().map(unit).collect()
}

/// The sum of what `add` adds for each unit, in an order that no thread changes.
fn sum_over(
    units: &mut [Unit],
    [height, width]: [usize; 2],
    runtime: &Runtime,
    add: impl Fn(&mut Unit, &mut Workspace, &mut Matrix) + Sync,
) -> Result<Matrix> {
    let parts = units.par_chunks_mut(units.len().div_ceil(PARTS)).map(|units| {
        let (mut sums, mut workspace) = (Matrix::try_zeros(height, width)?, Workspace::default());
        for unit in units {
            runtime.check()?;
            add(unit, &mut workspace, &mut sums);
        }
        Ok(sums)
    });
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    let mut total = parts.remove(0);
    parts.iter().for_each(|part| add_scaled(total.values_mut(), 1.0, part.values()));
    Ok(total)
}

impl Unit {
    /// Adds the curvature of its log evidence in the means to the lower triangle of `sums`, and its slope to the last row.
    fn add_derivatives(&self, sums: &mut Matrix) {
        let ((slope, curvature), tastes, width) =
            (self.belief.evidence(), &self.belief.tastes, self.place.len());
        let last = sums.height() - 1;
        for (a, &own) in tastes.iter().enumerate() {
            add_scaled(&mut sums.row_mut(last)[own * width..], self.weight * slope[a], &self.place);
            for (axis, x) in self.place.iter().enumerate() {
                let line = sums.row_mut(own * width + axis);
                for (b, &other) in tastes[..=a].iter().enumerate() {
                    add_scaled(
                        &mut line[other * width..],
                        self.weight * x * curvature.row(a)[b],
                        &self.place,
                    );
                    if let Some(wander) = &self.wander {
                        add_scaled(
                            &mut line[other * width..],
                            self.weight * self.belief.curvature.row(a)[b],
                            wander.row(axis),
                        );
                    }
                }
            }
        }
    }
}

/// The normal priors of the means. Two of their variances are learned.
struct Priors {
    /// Of the slopes; and of the labels' constants, where labels have features that may explain them.
    variances: [f64; 2],
    /// For each parameter, which of those it has.
    kinds: Vec<Option<usize>>,
}

impl Priors {
    fn new(population: &Population) -> Self {
        let (terms, width) = (&population.terms, population.means.width());
        let is_explained =
            |at: usize| !terms.described.is_empty() && at / width >= terms.n_shared();
        let kind = |at: usize| {
            if at.is_multiple_of(width) { is_explained(at).then_some(1) } else { Some(0) }
        };
        Self { variances: [0.1, 1.0], kinds: (0..terms.count() * width).map(kind).collect() }
    }

    fn precision(&self, at: usize) -> f64 {
        self.kinds[at].map_or(MEAN_VARIANCE, |kind| self.variances[kind]).recip()
    }

    /// MacKay's rule, with one more parameter of a small size.
    fn learn(&mut self, means: &[f64], errors: &Matrix) {
        for (kind, variance) in self.variances.iter_mut().enumerate() {
            let own = (0..means.len()).filter(|&at| self.kinds[at] == Some(kind));
            let n_determined: f64 =
                own.clone().map(|at| 1.0 - errors.row(at)[at] / *variance).sum();
            *variance = ((own.map(|at| means[at].powi(2)).sum::<f64>() + 0.01)
                / (n_determined.max(0.0) + 1.0))
                .min(MEAN_VARIANCE);
        }
    }
}

impl TasteFit {
    /// Runs in the caller's thread pool.
    pub fn new(training: &Training, terms: Terms, runtime: &Runtime) -> Result<Self> {
        let (axes, count) = (axes(training), terms.count());
        let (width, size) = (1 + axes.len(), count * (1 + axes.len()));
        let mut covariance = Covariance::new(Matrix::of_diagonal(&vec![USUAL_VARIANCE; count]));
        let mut population = Population {
            terms,
            axes,
            means: Matrix::zeros(count, width),
            covariance: covariance.matrix.clone(),
        };
        let (contests, space) = (Contests::new(training)?, LabelSpace::of(training));
        let evidence = Evidence { points: &training.points, contests: &contests, space: &space };
        let (mut units, mut priors) =
            (units(training, &population, evidence)?, Priors::new(&population));
        let total: f64 = units.iter().map(|unit| unit.weight).sum();

        let mut pace = Pace::default();
        for round in 0..MAX_ROUNDS {
            let sums = sum_over(&mut units, [size + 1, size], runtime, |unit, workspace, sums| {
                let (tastes, slopes) = (unit.belief.tastes.clone(), sums.row_mut(size));
                // A row's own place, beyond the unit's, moves the means too.
                let on_row = |place: &[f64], slope: &[f64]| {
                    for (taste, slope) in tastes.iter().zip(slope).filter(|_| unit.wander.is_some())
                    {
                        add_scaled(&mut slopes[taste * width..], -unit.weight * slope, place);
                        add_scaled(&mut slopes[taste * width..], unit.weight * slope, &unit.place);
                    }
                };
                unit.belief.approximate(&population, evidence, workspace, on_row);
                unit.belief.update(&covariance.precision(&unit.belief));
                unit.add_derivatives(sums);
            })?;
            let mut values = sums.into_values();
            let mut slope = values.split_off(size * size);
            for (at, mean) in population.means.values().iter().enumerate() {
                (slope[at], values[at * size + at]) = (
                    slope[at] - priors.precision(at) * mean,
                    values[at * size + at] + priors.precision(at),
                );
            }
            let curvature = Cholesky::new(Matrix::new(size, values));
            let mut step = Matrix::new(width, curvature.solve(slope));
            let longest = step.values().iter().fold(1.0, |most, it| it.abs().max(most));
            let share = pace.share_of(step.values()) / longest;
            step.values_mut().iter_mut().for_each(|it| *it *= share);
            add_scaled(population.means.values_mut(), 1.0, step.values());
            let errors = curvature.inverse();
            priors.learn(population.means.values(), &errors);

            for index in 0..EM_STEPS {
                let sums = sum_over(
                    &mut units,
                    [count, count],
                    runtime,
                    |Unit { belief, weight, place, .. }, _, sums| {
                        if index == 0 {
                            let moved = Vec::from_iter(
                                belief.tastes.iter().map(|&taste| dot(step.row(taste), place)),
                            );
                            add_scaled(&mut belief.pull, -1.0, &belief.curvature.apply(&moved));
                        }
                        belief.update(&covariance.precision(belief));
                        covariance.add(belief, *weight, sums);
                    },
                )?;
                covariance = covariance.next(sums, total)?;
            }
            let spreads = population
                .covariance
                .diagonal()
                .zip(covariance.matrix.diagonal())
                .map(|(old, new)| (new.sqrt() - old.sqrt(), new.sqrt()));
            let moves = spreads.chain(
                step.values()
                    .iter()
                    .map(|it| it / share)
                    .zip(population.means.values().iter().copied()),
            );
            let tolerance = TOLERANCE * (round as f64 / STRICT_ROUNDS).powi(2).max(1.0);
            let is_done = Vec::from_iter(moves)
                .into_iter()
                .all(|(moved, size)| moved.abs() <= tolerance * (1.0 + size.abs()));
            population.covariance = covariance.matrix.clone();
            if is_done {
                return Self::finish(population, units, errors, training.groups.is_some(), runtime);
            }
        }
        Err(Error::Data(format!(
            "mixed did not converge in {MAX_ROUNDS} rounds; leave out features that say nearly the same, or use logit"
        )))
    }

    fn finish(
        population: Population,
        mut units: Vec<Unit>,
        mut errors: Matrix,
        is_grouped: bool,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (count, total) =
            (population.terms.count(), units.iter().map(|unit| unit.weight).sum::<f64>());
        let mut information = sum_over(
            &mut units,
            [count, count],
            runtime,
            |Unit { belief, weight, .. }, _, sums| {
                for (&a, line) in belief.tastes.iter().zip(belief.evidence().1.rows()) {
                    belief
                        .tastes
                        .iter()
                        .zip(line)
                        .for_each(|(&b, cell)| sums.row_mut(a)[b] += *weight / total * cell);
                }
            },
        )?;
        information.rows_mut().enumerate().for_each(|(at, line)| line[at] += 1e-6);
        // Kish's effective size. Without groups, a unit's weight may be a count.
        let squares: f64 = units.iter().map(|unit| unit.weight.powi(2)).sum();
        let effective_units = if is_grouped || total <= units.len() as f64 + 0.5 {
            total * total / squares
        } else {
            total
        };
        errors.values_mut().iter_mut().for_each(|it| *it *= total / effective_units);
        Ok(Self {
            population,
            n_units: units.len(),
            errors,
            scatter: Cholesky::new(information).inverse(),
            effective_units,
        })
    }
}
