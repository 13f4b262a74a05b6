//! The chances of the labels, averaged over draws of a unit's tastes.

use super::Population;
use super::belief::{Belief, Evidence, Workspace, balanced_points};
use crate::data::{Known, Points};
use crate::forecast::LabelSpace;
use crate::math::{Cholesky, Matrix, add_scaled, bounded, dot};
use crate::parts::Contests;

/// The pairs of opposite draws. They are fewer where all would compare more pairs of labels than the second number.
const DRAWS: [usize; 2] = [128, 1 << 21];
const MAX_STEPS: usize = 100;
const TOLERANCE: f64 = 1e-4;

/// A belief about all of a unit's departures from the mean tastes.
pub(crate) struct Person {
    pub mean: Vec<f64>,
    pub covariance: Matrix,
    draws: Matrix,
}

/// For the slots of the labels that one case is offered.
pub(crate) struct Chances {
    pub first: Vec<f64>,
    /// Only below the diagonal.
    pub pairwise: Matrix,
}

/// It serves one thread.
pub(crate) struct TastePredictor<'a> {
    population: &'a Population,
    space: &'a LabelSpace,
    normals: Matrix,
    pub stranger: Person,
}

impl Person {
    fn new(mean: Vec<f64>, covariance: Matrix, normals: &Matrix) -> Self {
        let (factor, mut draws) = (Cholesky::new(covariance.clone()), Vec::new());
        for (normal, side) in normals.rows().flat_map(|it| [(it, 1.0), (it, -1.0)]) {
            draws.extend(
                mean.iter().enumerate().map(|(at, mean)| mean + side * dot(factor.row(at), normal)),
            );
        }
        Self { draws: Matrix::new(mean.len(), draws), mean, covariance }
    }
}

impl<'a> TastePredictor<'a> {
    pub fn new(population: &'a Population, space: &'a LabelSpace) -> Self {
        let count = population.terms.count();
        let normals =
            balanced_points((DRAWS[1] / space.mixes.len().pow(2)).clamp(16, DRAWS[0]), count);
        let stranger = Person::new(vec![0.0; count], population.covariance.clone(), &normals);
        Self { population, space, normals, stranger }
    }

    pub fn person(&self, known: &Known) -> Person {
        let (population, all) = (self.population, &self.population.covariance);
        let (mut mean, mut covariance) = (vec![0.0; all.width()], all.clone());
        // Memory that the results themselves take is all that can be lacking.
        if let Ok(contests) = Contests::of_rows(&known.observations, &known.points) {
            let evidence =
                Evidence { points: &known.points, contests: &contests, space: self.space };
            let mut belief = Belief::new(
                population,
                evidence,
                known.counts.iter().copied().enumerate().collect(),
            );
            let (precision, mut workspace) =
                (Cholesky::new(belief.covariance.clone()).inverse(), Workspace::default());
            for step in 0..MAX_STEPS {
                let before = belief.mean.clone();
                belief.approximate(population, evidence, &mut workspace, |_, _| {});
                belief.update(&precision);
                if step > 0
                    && belief
                        .mean
                        .iter()
                        .zip(before)
                        .all(|(new, old)| (new - old).abs() < TOLERANCE)
                {
                    break;
                }
            }
            let ((slope, curvature), lines) = (belief.evidence(), all.select(&belief.tastes));
            for ((line, bent), slope) in lines.rows().zip(curvature.times(&lines).rows()).zip(slope)
            {
                add_scaled(&mut mean, slope, line);
                covariance.add_outer(-1.0, line, bent);
            }
        }
        Person::new(mean, covariance, &self.normals)
    }

    /// The share of a stranger's variance that a person keeps, in the differences between labels.
    pub fn doubt(&self, person: &Person) -> f64 {
        let terms = &self.population.terms;
        let variance = |all: &Matrix| {
            let constants =
                all.rows().skip(terms.n_shared()).flat_map(|line| &line[terms.n_shared()..]);
            all.diagonal().sum::<f64>() - constants.sum::<f64>() / terms.n_labels.max(1) as f64
        };
        bounded(variance(&person.covariance) / variance(&self.stranger.covariance), 0.0, 1.0)
    }

    /// The mean tastes of such a case.
    pub fn usual(&self, point: &[f64]) -> Vec<f64> {
        let place = self.population.place(point);
        (0..self.population.terms.count())
            .map(|taste| self.population.mean(taste, &place))
            .collect()
    }

    pub fn chances(&self, person: &Person, queries: &Points, row: usize) -> Chances {
        let (terms, offered) =
            (&self.population.terms, queries.offered(row, self.space.mixes.len()));
        let (count, usual) = (offered.count.max(1), self.usual(queries.row(row)));
        let design = Vec::from_iter(
            (0..offered.count).map(|slot| Vec::from_iter(terms.of(offered, slot, self.space))),
        );
        let (mut first, mut pairwise, mut worths) =
            (vec![0.0; count], Matrix::zeros(count, count), vec![0.0; count]);
        let share = (person.draws.height() as f64).recip();
        for draw in person.draws.rows() {
            for (utility, own) in worths.iter_mut().zip(&design) {
                *utility = own
                    .iter()
                    .map(|&(taste, x)| x * terms.coefficient(taste, usual[taste] + draw[taste]))
                    .sum();
            }
            let most = worths.iter().copied().fold(f64::MIN, f64::max);
            worths.iter_mut().for_each(|it| *it = bounded(*it - most, -300.0, 0.0).exp());
            add_scaled(&mut first, share / worths.iter().sum::<f64>(), &worths);
            for (a, line) in pairwise.rows_mut().enumerate() {
                line.iter_mut()
                    .zip(&worths[..a])
                    .for_each(|(sum, other)| *sum += share * worths[a] / (worths[a] + other));
            }
        }
        Chances { first, pairwise }
    }
}
