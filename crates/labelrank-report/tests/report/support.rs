//! Synthetic data, and reports on it.

use labelrank::evaluation::{Evaluation, Folds, Report};
use labelrank::{
    Column, ColumnKind, Costs, Dataset, Direction, Features, Labels, Method, Objective, Options,
    Runtime, Scores, Unranked,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// A table in which each label's score is a noisy linear function of the first two features.
pub struct Sample {
    pub n_rows: usize,
    pub labels: Vec<String>,
    pub features: Vec<String>,
    /// Keeps the scores, multiplied by this.
    pub score_unit: Option<f64>,
    /// The labels that each row observes; all by default.
    pub n_observed: usize,
}

pub fn names(stem: &str, count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("{stem}{number}")).collect()
}

pub fn lwd() -> Options {
    Options::new(Method::Lwd).neighbors(5)
}

/// Portfolios, tries and costs, for a method that expects scores.
pub fn decisions_report(n_labels: usize) -> Report {
    let prices = (1..=n_labels).map(|label| label as f64 / n_labels as f64).collect();
    let data = Sample { score_unit: Some(100.0), ..Sample::new(n_labels) }.dataset();
    let data = data.with_costs(Costs::fixed(prices).unwrap()).unwrap();
    let linear = Options::new(Method::Linear).objective(Objective::Score).confidence(0.9);
    let plan = Evaluation::new([linear, lwd()]).folds(Folds::Random(2));
    let plan = plan.cost_weights([0.0, 50.0, 500.0]).budgets([0.4]).portfolios([2]).tries([3]);
    plan.cross_validate(&data, &Runtime::new()).unwrap()
}

impl Sample {
    pub fn new(n_labels: usize) -> Self {
        Self {
            n_rows: 60,
            labels: names("label ", n_labels),
            features: names("x", 3),
            score_unit: None,
            n_observed: n_labels,
        }
    }

    pub fn dataset(&self) -> Dataset<'static> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut draw = |count: usize| -> Vec<f64> {
            (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
        };
        let (n_labels, width) = (self.labels.len(), self.features.len());
        let (slopes, values) = (draw(3 * n_labels), draw(self.n_rows * width));
        let mut scores = draw(self.n_rows * n_labels);
        for (cell, score) in scores.iter_mut().enumerate() {
            let (row, label) = (cell / n_labels, cell % n_labels);
            let (x, slope) = (&values[row * width..], &slopes[3 * label..]);
            *score = 0.2 * *score + 0.3 * slope[2] + slope[0] * x[0] + 0.5 * slope[1] * x[1];
            let is_observed = (row + label) % n_labels < self.n_observed;
            *score *= if is_observed { self.score_unit.unwrap_or(1.0) } else { f64::NAN };
        }
        let scores = Scores::new(n_labels, scores, Direction::LowerIsBetter).unwrap();
        let columns = self.features.iter().map(|name| Column::new(name, ColumnKind::Number));
        let features = Features::new(columns.collect::<Vec<_>>(), self.n_rows, values).unwrap();
        let observations = scores.to_observations(Unranked::Unknown);
        let data =
            Dataset::new(Labels::new(&self.labels).unwrap(), features, observations).unwrap();
        if self.score_unit.is_some() { data.with_scores(scores).unwrap() } else { data }
    }

    pub fn report(&self, plan: Evaluation) -> Report {
        plan.cross_validate(&self.dataset(), &Runtime::new()).unwrap()
    }
}
