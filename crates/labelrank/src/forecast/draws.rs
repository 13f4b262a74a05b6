//! Weighted rows of scores, which stand for a joint distribution.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::{Reader, Result, intact};
use crate::features::{Neighbor, ScoreTable, Training};
use crate::math::Matrix;

/// Draws that a model keeps, to serve every query. It is its own record.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Draws {
    pub values: Matrix,
    /// Positive, with a sum of 1.
    pub weights: Vec<f64>,
}

/// At most `most` of the weighted items, with weights that sum to 1. If there are more, it takes
/// those at evenly spaced points of their summed weight.
pub(crate) fn thin<T>(
    items: impl Iterator<Item = (f64, T)> + Clone,
    most: usize,
) -> impl Iterator<Item = (f64, T)> {
    let (count, total) = items.clone().fold((0, 0.0), |sums, it| (sums.0 + 1, sums.1 + it.0));
    let (mut passed, mut n_taken) = (0.0, 0.0);
    items.filter_map(move |(weight, item)| {
        let mut weight = weight / total;
        if count > most {
            passed += weight;
            let n_due = (passed * most as f64).round();
            weight = (n_due - std::mem::replace(&mut n_taken, n_due)) / most as f64;
        }
        (weight > 0.0).then_some((weight, item))
    })
}

impl Draws {
    /// At most `most` completions of the neighbors, each as its weight, its row and its scores.
    pub fn among(
        table: &ScoreTable,
        neighbors: impl Iterator<Item = Neighbor> + Clone,
        most: usize,
    ) -> impl Iterator<Item = (f64, (usize, &[f64]))> {
        let count = table.n_completions();
        let completions = move |Neighbor { row, weight }| {
            (row * count..(row + 1) * count)
                .map(move |at| (weight, (row, table.completions().row(at))))
        };
        thin(neighbors.flat_map(completions), most)
    }

    /// From all training rows, and the row of each.
    pub fn new(training: &Training, most: usize, seed: u64) -> Result<(Self, Vec<usize>)> {
        let all = (0..training.n_rows()).map(|row| Neighbor { row, weight: training.weight(row) });
        let (mut values, mut weights, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for (weight, (row, scores)) in Self::among(&*training.score_table(seed)?, all, most) {
            values.extend_from_slice(scores);
            weights.push(weight);
            rows.push(row);
        }
        values.shrink_to_fit();
        Ok((Self { values: Matrix::new(training.n_labels(), values), weights }, rows))
    }

    pub fn read(reader: &mut Reader, n_labels: usize) -> Result<Self> {
        let draws: Self = reader.read()?;
        intact(
            draws.values.has_shape(draws.weights.len(), n_labels)
                && draws.weights.iter().all(|&weight| weight > 0.0)
                && (draws.weights.iter().sum::<f64>() - 1.0).abs() < 1e-6,
            "draws",
        )?;
        Ok(draws)
    }
}
