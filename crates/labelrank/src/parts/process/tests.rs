use proptest::prelude::*;
use rand::RngExt;

use super::{Mean, Process};
use crate::base::Runtime;
use crate::data::{
    Column, ColumnKind, Dataset, Direction, Features, Labels, Objective, Scale, Scores, Unranked,
};
use crate::features::{Recipe, prepare};
use crate::math::{Cholesky, Matrix};
use crate::testing::{config, randoms};

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn the_mean_is_that_of_the_literal_covariance_of_all_cells(mut random in randoms(), has_units: bool) {
        let mut table = |n_rows: usize| {
            let columns = vec![Column::category("kind", vec!["a".into(), "b".into()]), Column::new("size", ColumnKind::Number)];
            let cells = (0..n_rows).flat_map(|row| [(row % 2) as f64, random.random()]);
            Features::new(columns, n_rows, Vec::from_iter(cells)).unwrap()
        };
        let (cases, described) = (table(9), table(5));
        let scores = (0..45).map(|at| if at % 5 > 0 && random.random_bool(0.4) { f64::NAN } else { random.random() });
        let scores = Scores::new(5, scores.collect(), Direction::HigherIsBetter).unwrap();
        let data = Dataset::new(Labels::new(["p", "q", "r", "s", "t"]).unwrap(), cases, scores.to_observations(Unranked::Unknown));
        let data = data.unwrap().with_scores(scores).unwrap().with_label_features(described).unwrap().with_groups((0..9).map(|row| row % 3).collect()).unwrap();
        let (runtime, recipe) = (Runtime::new(), Recipe::new(Objective::Score, Scale::Standard));
        let training = runtime.install(|| prepare(&data, (data.observations(), None), (0..9).collect(), &recipe, None)).unwrap().training;
        let process = Process::new(&training, has_units).unwrap();
        let (cases, labels, cells) = (&process.cases, &process.labels, &process.cells);
        let variances = Matrix::new(labels.count(), (0..cases.count() * labels.count()).map(|_| random.random_range(0.05..1.0)).collect());

        let covariance = |n_kernels: usize, a: (usize, usize), b: (usize, usize)| -> f64 {
            let terms = (0..n_kernels).flat_map(|s| (0..labels.count()).map(move |t| (s, t)));
            terms.map(|(s, t)| variances.row(s)[t] * cases.likeness(s, a.0, b.0) * labels.likeness(t, a.1, b.1)).sum()
        };
        let all = cells.iter().flat_map(|a| cells.iter().map(|b| covariance(cases.count(), (a.row, a.label), (b.row, b.label))));
        let factors = Cholesky::new(Matrix::new(cells.len(), all.collect())).solve(cells.iter().map(|it| it.value).collect());
        let mean = Mean::new(&process, &variances, &runtime).unwrap();
        let points = &training.encoding.descriptions.as_ref().unwrap().points;
        let features = Vec::from_iter(points.rows().enumerate().map(|it| mean.labels.features(it)));
        for (label, found) in mean.of(training.points.row(0), &features).into_iter().enumerate() {
            let literal: f64 = cells.iter().zip(&factors).map(|(cell, factor)| factor * covariance(cases.kernels.count(), (0, label), (cell.row, cell.label))).sum();
            prop_assert!((found - process.standard.gain(label, literal)).abs() < 1e-4);
        }
    }
}
