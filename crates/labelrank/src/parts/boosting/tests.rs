use proptest::prelude::*;
use rand::RngExt;

use super::*;
use crate::base::Random;
use crate::forecast::LabelSpace;
use crate::parts::Cells;
use crate::testing::{config, mixed_rows, randoms};

const N_ROWS: usize = 60;

fn problem(random: &mut Random, n_labels: usize) -> (Training, Cells) {
    let points = (0..3 * N_ROWS).map(|_| f64::from(random.random_range(0..8_u8))).collect();
    let weights = Vec::from_iter((0..N_ROWS).map(|_| random.random_range(0.5..1.5)));
    let cells = 0..n_labels * N_ROWS;
    let cells = Cells {
        values: Matrix::new(n_labels, cells.clone().map(|_| random.random()).collect()),
        weights: Matrix::new(n_labels, cells.map(|at| weights[at / n_labels] as f32).collect()),
        log_odds: None,
    };
    let rows = mixed_rows(random, n_labels, N_ROWS);
    (Training { weights: Some(weights), ..Training::new(Matrix::new(3, points), rows) }, cells)
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn a_split_saves_the_most_literal_error(mut random in randoms(), n_outputs in 2..20_usize) {
        let ((training, cells), shape) = (problem(&mut random, n_outputs), Items::Cases.shape());
        let slope = |row: usize, at: usize| cells.at(row, at, 0.5)[1];
        let saved_by = |axis: usize, end: f64| {
            let side = |is_left: bool| {
                let rows = (0..N_ROWS).filter(|&row| (training.points.row(row)[axis] <= end) == is_left);
                let weight: f64 = rows.clone().map(|row| training.weight(row)).sum();
                let square = |at: usize| rows.clone().map(|row| slope(row, at)).sum::<f64>().powi(2);
                let saved = (0..n_outputs).map(square).sum::<f64>() / (weight + f64::from(shape.penalty));
                if weight < shape.least_weight.into() { f64::NEG_INFINITY } else { saved }
            };
            side(true) + side(false)
        };
        let most = (0..3 * 8).map(|at| saved_by(at / 8, (at % 8) as f64)).fold(0.0, f64::max);
        let n_blocks = n_outputs.div_ceil(8);
        let block = |at: usize| -> [f32; 8] {
            let (row, first) = (at / n_blocks, at % n_blocks * 8);
            std::array::from_fn(|lane| if first + lane < n_outputs { slope(row, first + lane) as f32 } else { 0.0 })
        };
        let grower = Grower {
            table: &Runtime::new().install(|| Table::of_cases(&training)).unwrap(),
            shape,
            slopes: &Vec::from_iter((0..N_ROWS * n_blocks).map(block)),
            weights: &Vec::from_iter((0..N_ROWS).map(|row| training.weight(row) as f32)),
            axes: &[0, 1, 2],
        };
        let root = grower.grow(&mut Vec::from_iter(0..N_ROWS)).nodes[0];
        prop_assert!(root.left != 0 && (saved_by(root.axis as usize, root.value) / most - 1.0).abs() < 1e-4);
    }

    #[test]
    fn trees_give_the_outputs_that_their_bins_gave_in_training_and_lower_the_loss(
        mut random in randoms(), are_cases: bool, are_chances: bool,
    ) {
        let ((training, mut cells), runtime) = (problem(&mut random, 4), Runtime::new());
        cells.log_odds = are_chances.then(|| vec![-1.0; 4]);
        let items = if are_cases { Items::Cases } else { Items::Pairs };
        let mut booster = runtime.install(|| Booster::new(&training, items, CellLoss::Cells(cells), &[], 1)).unwrap();
        booster.grow_to(10, &runtime).unwrap();
        let (ensemble, space) = (booster.ensemble.clone().checked([3, 3], 4).unwrap(), LabelSpace::of(&training));
        let (mut outputs, mut gain) = (Vec::new(), 0.0);
        for (row, trained) in booster.outputs.values().chunks(4).enumerate() {
            ensemble.outputs(&training.points, row, &space, &mut outputs);
            prop_assert!(outputs.iter().zip(trained).all(|(a, b)| (a - b).abs() < 1e-12));
            let loss = |at: &[f64]| booster.loss.of_row(&training, row, at, &mut ChainTerms::default(), |_, _, _| {});
            gain += loss(&[0.0; 4]) - loss(trained);
        }
        prop_assert!(gain > 0.0);
    }
}
