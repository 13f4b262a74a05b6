//! What has been measured of a screen, and what could be.

use super::Candidates;
use crate::base::{Error, Result, memory};
use crate::data::{Dataset, Direction};
use crate::features::ScoreScale;
use crate::math::Matrix;

/// A free cell counts as costing this share of the mean, so that some gain is still asked of it.
const LEAST_COST: f64 = 0.01;

#[derive(Clone)]
pub(crate) struct Results {
    /// NaN where a cell was not measured.
    pub scores: Matrix,
    pub direction: Direction,
    pub cutoff: Option<f64>,
    /// For each case and label.
    pub available: Matrix<bool>,
    /// A row for each case, or one for all.
    costs: Matrix,
    /// Each case's share in a label's mean.
    pub shares: Vec<f64>,
}

impl Results {
    pub fn of(data: &Dataset, labels: &Candidates) -> Result<Self> {
        let Some(given) = data.scores() else {
            return Err(Error::naming(
                "scores",
                "must name the results that a plan is for, though all may be empty".into(),
            ));
        };
        if !data.features().varying_columns().is_empty() {
            return Err(Error::naming(
                "varying",
                "cannot act on a plan, which knows the features of cases and of labels".into(),
            ));
        }
        let (n_cases, n_labels, n_known) =
            (data.n_rows(), labels.names.len(), data.labels().count());
        let total: f64 = (0..n_cases).map(|case| data.weight(case)).sum();
        if total == 0.0 {
            return Err(Error::Data("no case has a positive weight".into()));
        }
        let mut scores = widened(&given.values, &vec![f64::NAN; n_labels - n_known])?;
        let mut available = Matrix::new(n_labels, memory::filled(true, n_cases * n_labels)?);
        let gains = scores.values().iter().map(|it| given.direction().sign() * it);
        let worst = given.direction().sign() * gains.fold(f64::NAN, f64::min);
        for (case, (marks, cells)) in available.rows_mut().zip(scores.rows_mut()).enumerate() {
            data.features()
                .offers()
                .into_iter()
                .for_each(|offers| offers.mark(case, &mut marks[..n_known]));
            // A hole that is ranked last is a failure.
            let stated = data.observations().row(case);
            (0..n_known)
                .filter(|&it| marks[it] && stated.observes(it))
                .for_each(|it| cells[it] = if cells[it].is_nan() { worst } else { cells[it] });
            if data.weight(case) == 0.0 {
                marks.fill(false);
                cells.fill(f64::NAN);
            }
        }
        Ok(Self {
            scores,
            direction: given.direction(),
            cutoff: given.cutoff(),
            available,
            costs: match data.costs() {
                Some(costs) => filled_costs(&widened(&costs.values, &labels.added_costs)?),
                None => Matrix::new(n_labels, vec![1.0; n_labels]),
            },
            shares: (0..n_cases).map(|case| data.weight(case) / total).collect(),
        })
    }

    pub fn n_cases(&self) -> usize {
        self.scores.height()
    }

    pub fn n_labels(&self) -> usize {
        self.scores.width()
    }

    pub fn is_measured(&self, case: usize, label: usize) -> bool {
        !self.scores.row(case)[label].is_nan()
    }

    pub fn is_open(&self, case: usize, label: usize) -> bool {
        self.available.row(case)[label] && !self.is_measured(case, label)
    }

    /// Whether any case can have each label.
    pub fn usable_labels(&self) -> Vec<usize> {
        (0..self.n_labels()).filter(|&label| self.available.rows().any(|it| it[label])).collect()
    }

    pub fn n_measured(&self) -> usize {
        self.scores.values().iter().filter(|it| !it.is_nan()).count()
    }

    pub fn n_open(&self) -> usize {
        self.available.values().iter().filter(|&&it| it).count() - self.n_measured()
    }

    /// As a multiple of the mean cost.
    pub fn cost(&self, case: usize, label: usize) -> f64 {
        self.costs.row(case.min(self.costs.height() - 1))[label]
    }

    /// `None` until a cell is measured.
    pub fn scale(&self) -> Option<ScoreScale> {
        (self.n_measured() > 0).then(|| ScoreScale::new(&self.scores, self.direction, self.cutoff))
    }

    pub fn is_logarithmic(&self) -> bool {
        self.scale().is_some_and(|it| it.is_logarithmic())
    }
}

/// With `more` at the end of each row.
fn widened(given: &Matrix, more: &[f64]) -> Result<Matrix> {
    let mut cells = memory::with_capacity(given.height() * (given.width() + more.len()))?;
    given.rows().for_each(|row| cells.extend(row.iter().chain(more)));
    Ok(Matrix::new(given.width() + more.len(), cells))
}

/// An unknown cost is its label's mean, or else that of all labels.
fn filled_costs(given: &Matrix) -> Matrix {
    let means = given.column_means(|_| 1.0);
    let known = means.iter().filter(|it| !it.is_nan());
    let usual = known.clone().sum::<f64>() / known.count() as f64;
    let relative = |(cost, mean): (&f64, &f64)| {
        [cost / usual, mean / usual]
            .into_iter()
            .find(|it| it.is_finite())
            .unwrap_or(1.0)
            .max(LEAST_COST)
    };
    Matrix::new(
        given.width(),
        given.values().iter().zip(means.iter().cycle()).map(relative).collect(),
    )
}
