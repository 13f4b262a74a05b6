use std::sync::Arc;

use proptest::prelude::*;
use rand::RngExt;

use super::*;
use crate::testing::{config, mixed_rows, randoms};

const N_ROWS: usize = 60;

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn a_split_saves_the_most_literal_error_and_the_trees_explain_what_training_took_off(
        mut random in randoms(),
        n_outputs in 1..20_usize,
    ) {
        let cells = (0..3 * N_ROWS).map(|_| f64::from(random.random_range(0..8_u8)));
        let training = Training {
            encoding: Arc::default(),
            points: Arc::new(Matrix::new(3, cells.collect()).into()),
            observations: mixed_rows(&mut random, 2, N_ROWS),
            weights: Some((0..N_ROWS).map(|_| random.random_range(0.5..1.5)).collect()),
            groups: None,
            outcomes: None,
            index: Default::default(),
        };
        let targets = Matrix::new(n_outputs, (0..n_outputs * N_ROWS).map(|_| random.random_range(-1.0..1.0)).collect());
        let weights = (0..n_outputs * N_ROWS).map(|cell| training.weight(cell / n_outputs) as f32);
        let weights = Matrix::new(n_outputs, weights.collect());
        let mut booster = CaseBooster::new(&training, targets.clone(), weights, 0).unwrap();

        let saved_by = |axis: usize, end: f64| {
            let side = |is_left: bool| {
                let rows = (0..N_ROWS).filter(|&row| (training.points.row(row)[axis] <= end) == is_left);
                let weight: f64 = rows.clone().map(|row| training.weight(row)).sum();
                let sum = |output: usize| rows.clone().map(|row| training.weight(row) * f64::from(targets.row(row)[output])).sum::<f64>();
                let squares: f64 = (0..n_outputs).map(|output| sum(output).powi(2)).sum();
                if weight < LEAST_ROWS.into() { f64::NEG_INFINITY } else { squares / (weight + f64::from(PENALTY)) }
            };
            side(true) + side(false)
        };
        let most = (0..3 * 8).map(|at| saved_by(at / 8, (at % 8) as f64)).fold(0.0, f64::max);
        let n_lanes = n_outputs.div_ceil(LANES);
        let mut slopes = Matrix::new(n_lanes, vec![[0.0; LANES]; N_ROWS * n_lanes]);
        for row in 0..N_ROWS {
            let cells = slopes.row_mut(row).as_flattened_mut().iter_mut().zip(targets.row(row));
            cells.for_each(|(slope, target)| *slope = training.weight(row) as f32 * target);
        }
        let mut nodes = Vec::new();
        Grower { booster: &booster, slopes: &slopes, tried: &[0, 1, 2] }.grow(&mut Vec::from_iter(0..N_ROWS), 0, &mut nodes);
        let Node::Split { axis, end, .. } = nodes[0] else { panic!("the root is a leaf") };
        prop_assert!((saved_by(axis as usize, end) / most - 1.0).abs() < 1e-4);

        booster.grow_to(10, &Runtime::new()).unwrap();
        let trees = booster.trees.clone().checked(3, n_outputs).unwrap();
        for row in 0..N_ROWS {
            for (at, output) in trees.outputs(training.points.row(row), n_outputs).into_iter().enumerate() {
                prop_assert!((f64::from(targets.row(row)[at] - booster.errors.row(row)[at]) - output).abs() < 1e-5);
            }
        }
        let loss = |errors: &Matrix<f32>| errors.values().iter().map(|x| x * x).sum::<f32>();
        prop_assert!(loss(&booster.errors) < loss(&targets));
    }
}
