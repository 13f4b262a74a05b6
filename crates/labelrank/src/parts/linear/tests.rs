use std::sync::Arc;

use proptest::prelude::*;
use rand::RngExt;

use crate::base::{Random, Runtime};
use crate::data::{Loss, TieBreak};
use crate::features::{PairList, Training};
use crate::forecast::{Forecast, Need};
use crate::math::{Matrix, sigmoid};
use crate::parts::{
    Cells, ChanceFit, Design, DesignRows, Family, RidgeFit, ScorerBuffers, ThresholdTasks,
    UtilityFit, logistic,
};
use crate::testing::{config, mixed_rows, randoms};

const N_ROWS: usize = 30;

fn training(random: &mut Random, n_labels: usize) -> Training {
    let points = Matrix::new(3, (0..3 * N_ROWS).map(|_| random.random_range(-2.0..5.0)).collect());
    let training = Training::new(points, mixed_rows(random, n_labels, N_ROWS));
    Training {
        weights: Some((0..N_ROWS).map(|_| random.random_range(0.5..1.5)).collect()),
        ..training
    }
}

fn families() -> impl Strategy<Value = Family> {
    prop::sample::select(vec![
        Family::Linear,
        Family::Additive,
        Family::Laplace { components: 10, seed: 0 },
        Family::Kernel { gamma: 1.0, components: 10, seed: 0 },
    ])
}

/// The largest gap between a gradient and central differences, relative to the gradient's size.
fn gradient_error(point: &[f64], step: f64, loss: impl Fn(&[f64], &mut [f64]) -> f64) -> f64 {
    let (mut gradient, mut unused) = (point.to_vec(), point.to_vec());
    loss(point, &mut gradient);
    let errors = (0..point.len()).map(|at| {
        let [below, above] = [-step, step].map(|shift| {
            let mut moved = point.to_vec();
            moved[at] += shift;
            loss(&moved, &mut unused)
        });
        ((above - below) / (2.0 * step) - gradient[at]).abs()
    });
    errors.fold(0.0, f64::max)
        / gradient.iter().fold(1.0, |largest: f64, slope| largest.max(slope.abs()))
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn a_ridge_fit_solves_the_normal_equations(
        mut random in randoms(),
        n_rows in prop::sample::select(vec![N_ROWS, 4_500]),
        family in families(),
        has_row_weights: bool,
    ) {
        const PENALTY: f64 = 2.0;
        let points = Matrix::new(2, (0..2 * n_rows).map(|_| random.random_range(-2.0..5.0)).collect());
        let targets = Matrix::new(2, points.values().iter().map(|x: &f64| x.sin() as f32).collect());
        let mut weights = Matrix::new(2, (0..2 * n_rows).map(|_| random.random_range(0.2..2.0)).collect());
        weights.rows_mut().filter(|_| has_row_weights).for_each(|row| row[1] = row[0]);
        let design = Arc::new(Design::new(&points, family, &Runtime::new()).unwrap());
        let cells = Cells { values: targets.clone(), weights: weights.clone(), log_odds: None };
        let mut fit = RidgeFit::new(DesignRows::new(&design, &Vec::from_iter(0..n_rows)).unwrap(), cells).unwrap();
        fit.improve(PENALTY, &Runtime::new()).unwrap();

        for output in 0..2 {
            let gradient_size = |point: Vec<f64>| {
                let mut gradient = Vec::from_iter(point.iter().map(|x| PENALTY * x));
                for (row, cells) in design.values.rows().enumerate() {
                    let fitted: f64 = cells.iter().zip(&point).map(|(&x, b)| f64::from(x) * b).sum();
                    let error = f64::from(weights.row(row)[output]) * (fitted - f64::from(targets.row(row)[output]));
                    gradient.iter_mut().zip(cells).for_each(|(slope, &x)| *slope += error * f64::from(x));
                }
                gradient.iter().map(|slope| slope * slope).sum::<f64>().sqrt()
            };
            let found = fit.coefficients()[output * design.width()..][..design.width()].to_vec();
            prop_assert!(gradient_size(found) < 0.05 * gradient_size(vec![0.0; design.width()]));
        }
    }

    #[test]
    fn the_utility_loss_is_the_literal_one_and_its_gradient_matches_finite_differences(
        mut random in randoms(),
        n_labels in 2..7_usize,
        family in families(),
        size in prop::sample::select(vec![1.0, 100.0]),
    ) {
        let (training, rows) = (training(&mut random, n_labels), (0..N_ROWS).collect::<Vec<_>>());
        let design = Arc::new(Design::new(&training.points, family, &Runtime::new()).unwrap());
        let fit = UtilityFit::new(DesignRows::new(&design, &rows).unwrap(), &training, &rows, 0).unwrap();
        let point: Vec<f64> = fit.coefficients.iter().map(|_| random.random_range(-size..size)).collect();
        prop_assert!(gradient_error(&point, 0.02, |point, gradient| fit.loss(0.3, point, gradient)) < 5e-3);

        let mut unused = point.clone();
        let fast = fit.loss(0.3, &point, &mut unused) - design.penalize(0.3, &point, &mut unused);
        let (scorer, mut buffers, mut literal) = (design.scorer(&point).unwrap(), ScorerBuffers::default(), 0.0);
        for row in rows {
            let utilities = scorer.outputs(training.points.row(row), &mut buffers);
            for (winner, loser) in training.observations.row(row).pairs() {
                let lead = utilities[loser] - utilities[winner];
                literal += training.weight(row) * if lead > 100.0 { lead } else { lead.exp().ln_1p() };
            }
        }
        prop_assert!((fast - literal).abs() < 1e-3 * literal);
    }

    #[test]
    fn the_loss_of_chances_is_the_literal_one_and_has_its_gradient(mut random in randoms(), family in families()) {
        let (training, rows) = (training(&mut random, 2), Vec::from_iter((0..N_ROWS).step_by(2)));
        let design = Arc::new(Design::new(&training.points, family, &Runtime::new()).unwrap());
        let [values, weights] = [(); 2].map(|()| Matrix::<f32>::new(2, (0..N_ROWS).map(|_| random.random()).collect()));
        let cells = Cells { values: values.clone(), weights: weights.clone(), log_odds: Some(vec![-1.0, 0.5]) };
        let fit = ChanceFit::new(DesignRows::new(&design, &rows).unwrap(), cells).unwrap();
        let point = Vec::from_iter((0..2 * design.width()).map(|_| random.random_range(-0.5..0.5)));
        let (scorer, mut buffers, mut literal) = (design.scorer(&point).unwrap(), ScorerBuffers::default(), 0.0);
        for (at, label) in (0..rows.len()).flat_map(|at| [(at, 0), (at, 1)]) {
            let output = scorer.outputs(training.points.row(rows[at]), &mut buffers)[label];
            let (chance, share) = (sigmoid(output + [-1.0, 0.5][label]), f64::from(values.row(at)[label]));
            literal -= f64::from(weights.row(at)[label]) * (share * chance.ln() + (1.0 - share) * (1.0 - chance).ln());
        }
        let penalty = design.penalize(0.5, &point, &mut point.clone());
        let found = fit.loss(0.5, &point, &mut point.clone()) - penalty;
        prop_assert!((0.15 * found / literal - 1.0).abs() < 1e-3);
        prop_assert!(gradient_error(&point, 1e-2, |point, gradient| fit.loss(0.5, point, gradient)) < 2e-2);
    }

    #[test]
    fn the_logistic_gradient_matches_finite_differences_and_vanishes_at_the_fit(mut random in randoms()) {
        let training = training(&mut random, 2);
        let design = Design::new(&training.points, Family::Linear, &Runtime::new()).unwrap();
        let examples: Vec<_> = (0..N_ROWS).map(|row| (row, random.random())).collect();
        let loss = |point: &[f64], gradient: &mut [f64]| {
            logistic::loss(&design, &training, &examples, point, gradient) + design.penalize(0.5, point, gradient)
        };
        prop_assert!(gradient_error(&[0.3, -1.0, 2.0, 0.5], 1e-5, loss) < 1e-6);
        let mut gradient = [0.0; 4];
        loss(&logistic::fit(&design, &training, &examples, 0.5, &Runtime::new()).unwrap(), &mut gradient);
        prop_assert!(gradient.iter().all(|slope| slope.abs() < 0.01));
    }

    #[test]
    fn true_threshold_probabilities_give_the_expected_generalized_loss(mut random in randoms(), n_labels in 2..12_usize) {
        let (rows, tasks) = (mixed_rows(&mut random, n_labels, 8), ThresholdTasks::new(n_labels, Loss::L1, TieBreak::Evidence));
        let share = |task| tasks.answers(task, &rows).unwrap().into_iter().filter(|&yes| yes).count() as f64 / 8.0;
        let mut forecast = Forecast::new(n_labels);
        tasks.fill(&(0..tasks.count()).map(share).collect::<Vec<_>>(), 1.0, Need::Both, &mut Vec::new(), &mut forecast);
        for (label, position) in (0..n_labels * n_labels).map(|both| (both / n_labels, both % n_labels)) {
            let losses = rows.rows().filter_map(|row| row.interval(label).map(|rank| rank.abs_diff(position as u16 + 1)).min());
            prop_assert!((forecast.costs.at(position, label) - f64::from(losses.sum::<u16>()) / 8.0).abs() < 1e-9);
        }
    }

    #[test]
    fn sampled_pairs_are_observed_ones(mut random in randoms(), n_labels in 2..30_usize) {
        let rows = mixed_rows(&mut random, n_labels, 10);
        let list = PairList::new(&rows, 12, 0).unwrap();
        for (index, row) in rows.rows().enumerate() {
            prop_assert_eq!(list.of(index).len(), row.pairs().count().min(12));
            prop_assert!(list.of(index).iter().all(|&[winner, loser]| row.beats(winner.into(), loser.into())));
        }
    }
}
