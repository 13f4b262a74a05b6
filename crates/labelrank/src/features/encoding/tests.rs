use proptest::prelude::*;
use rand::RngExt;

use crate::data::{Features, Scale};
use crate::features::Encoding;
use crate::testing::{config, randoms};

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn standardizing_equals_the_textbook_formula_on_any_rows(mut random in randoms(), width in 1..150_usize, n_rows in 3..300_usize, holes: bool) {
        let mut values: Vec<f64> = (0..n_rows * width).map(|cell| random.random::<f64>() + (cell % width) as f64).collect();
        values[2 * width..].iter_mut().filter(|_| holes && random.random_bool(0.1)).for_each(|x| *x = f64::NAN);
        let features = Features::numeric(width, values).unwrap();
        let rows: Vec<usize> = (0..n_rows).filter(|&row| row < 2 || random.random_bool(0.9)).collect();
        let points = Encoding::learn(&features, &rows, Scale::Standard).unwrap().bind(&features).unwrap().encode(&rows);

        let mut coordinate = 0;
        for column in 0..width {
            let cells: Vec<f64> = rows.iter().map(|&row| features.row(row)[column]).collect();
            let known: Vec<f64> = cells.iter().copied().filter(|x| !x.is_nan()).collect();
            let mean = known.iter().sum::<f64>() / known.len() as f64;
            let deviation = (known.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / known.len() as f64).sqrt();
            for (x, point) in cells.iter().zip(points.rows()) {
                let expected = if x.is_nan() { 0.0 } else { (x - mean) / deviation };
                prop_assert!((point[coordinate] - expected).abs() < 1e-7);
            }
            coordinate += 1 + usize::from(known.len() < cells.len());
        }
        prop_assert_eq!(coordinate, points.width());
    }
}
