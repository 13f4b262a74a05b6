//! Weighted rows of scores, which stand for a joint distribution.

use borsh::{BorshDeserialize, BorshSerialize};

use super::{ScoreScale, ScoreTable};
use crate::data::Matrix;
use crate::evidence::{MAX_DRAWS, Outcomes, Pairwise};
use crate::neighborhood::Neighbor;
use crate::stored::{List, intact, v1};
use crate::training::Training;
use crate::{Result, memory};

/// Draws that a model keeps, to serve every query.
pub(crate) struct Draws {
    pub values: Matrix,
    /// Positive, with a sum of 1.
    pub weights: Vec<f64>,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct DrawsRecord<'a> {
    values: v1::Matrix<'a>,
    weights: List<'a, f64>,
}

impl ScoreTable {
    /// Calls `take` with the row, the weight and the scores of at most `most` completions of the
    /// neighbors. If there are more, it takes those at evenly spaced points of their summed weight.
    pub fn draw(
        &self,
        neighbors: &[Neighbor],
        most: usize,
        mut take: impl FnMut(usize, f64, &[f64]),
    ) {
        let count = self.n_completions();
        let total = count as f64 * neighbors.iter().map(|it| it.weight).sum::<f64>();
        let (takes_all, mut passed, mut n_taken) = (count * neighbors.len() <= most, 0.0, 0.0);
        for neighbor in neighbors {
            for index in neighbor.row * count..(neighbor.row + 1) * count {
                let mut weight = neighbor.weight / total;
                if !takes_all {
                    passed += weight;
                    let n_due = (passed * most as f64).round();
                    weight = (n_due - std::mem::replace(&mut n_taken, n_due)) / most as f64;
                }
                if weight > 0.0 {
                    take(neighbor.row, weight, self.completions().row(index));
                }
            }
        }
    }
}

impl Draws {
    /// From all training rows. `convert` may change each, knowing its row.
    pub fn new(
        training: &Training,
        table: &ScoreTable,
        most: usize,
        mut convert: impl FnMut(usize, &mut [f64]),
    ) -> Result<Self> {
        let all = (0..training.n_rows()).map(|row| Neighbor { row, weight: training.weight(row) });
        let n_labels = training.n_labels();
        let (mut values, mut weights) = (memory::with_capacity(most * n_labels)?, Vec::new());
        table.draw(&memory::collect(all)?, most, |row, weight, scores| {
            values.extend_from_slice(scores);
            convert(row, &mut values[weights.len() * n_labels..]);
            weights.push(weight);
        });
        values.shrink_to_fit();
        Ok(Self { values: Matrix::new(n_labels, values), weights })
    }

    pub fn to_record(&self) -> DrawsRecord<'_> {
        DrawsRecord { values: self.values.to_record(), weights: List::lent(&self.weights) }
    }

    pub fn from_record(record: DrawsRecord, n_labels: usize) -> Result<Self> {
        let (values, weights) = (Matrix::from_record(record.values)?, record.weights.into_vec());
        intact(
            values.has_shape(weights.len(), n_labels)
                && weights.len() <= MAX_DRAWS
                && weights.iter().all(|&weight| weight > 0.0)
                && (weights.iter().sum::<f64>() - 1.0).abs() < 1e-6,
            "draws",
        )?;
        Ok(Self { values, weights })
    }
}

/// How often each label beats each other in the draws, which count as `n_votes` rows, beside
/// half a win for either side.
pub(crate) fn vote(outcomes: &Outcomes, scale: &ScoreScale, n_votes: f64, pairwise: &mut Pairwise) {
    let (n_labels, sign) = (pairwise.n_labels(), scale.direction.sign());
    let wins = pairwise.0.values_mut();
    wins.fill(0.5);
    for (weight, draw) in outcomes.draws() {
        let votes = weight * n_votes;
        for (wins, own) in wins.chunks_exact_mut(n_labels).zip(draw) {
            for (wins, other) in wins.iter_mut().zip(draw) {
                *wins += if sign * own > sign * other { votes } else { 0.0 };
            }
        }
    }
    for (a, b) in (0..n_labels).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let share = wins[a * n_labels + b] / (wins[a * n_labels + b] + wins[b * n_labels + a]);
        (wins[a * n_labels + b], wins[b * n_labels + a]) = (share, 1.0 - share);
    }
}

/// Gives the draws the expected scores as their mean, by moving each label's draws a share of the
/// way to one end of the range. They keep their order, and so their correlations.
pub(crate) fn move_mean(outcomes: &mut Outcomes, scale: &ScoreScale) {
    let Outcomes { scores, draws, weights, .. } = outcomes;
    for (label, &target) in scores.iter().enumerate() {
        let cells = draws[label..].iter().step_by(scores.len());
        let mean: f64 = cells.zip(weights.iter()).map(|(score, weight)| score * weight).sum();
        let end = if target > mean { scale.high } else { scale.low };
        let share = if end == mean { 0.0 } else { (target - mean) / (end - mean) };
        let cells = draws[label..].iter_mut().step_by(scores.len());
        cells.for_each(|score| *score = scale.bound(*score + share * (end - *score)));
    }
}
