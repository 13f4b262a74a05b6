//! How each label's expected rank or score moves with a feature: its partial dependence.

use crate::base::{Purpose, Result, Runtime, sample, stream};
use crate::data::{ColumnKind, Features};
use crate::fit::Reading;
use crate::forecast::Need;
use crate::model::{Model, Pool};

const MAX_FEATURES: usize = 4;
const MAX_LEVELS: usize = 8;
const QUANTILES: [f64; 7] = [0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95];
/// The rows over which a mean is taken, and the pairs of labels that all predictions may come to.
const MAX_ROWS: usize = 200;
const MAX_PAIRS: usize = 20_000_000;

/// What a model expects when one feature is set to each of some values, and the others stay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Effect {
    /// The feature's name.
    pub column: String,
    /// Its quantiles or its most frequent levels, in the user's terms.
    pub values: Vec<String>,
    /// The same, if the feature is a number.
    pub numbers: Option<Vec<f64>>,
    /// Whether `means` are expected scores. If not, they are expected ranks.
    pub are_scores: bool,
    /// For each value, the mean for each label.
    pub means: Vec<Vec<f64>>,
}

/// For the features whose shuffling moves the expectations most. Runs in the caller's thread pool.
pub(super) fn effects(
    model: &Model,
    all: &Features,
    seed: u64,
    runtime: &Runtime,
) -> Result<Vec<Effect>> {
    let (n_labels, n_columns) = (model.labels().count(), all.columns().len());
    let most = MAX_PAIRS / (n_labels.pow(2) + 500) / (n_columns + MAX_FEATURES * MAX_LEVELS);
    let mut random = stream(seed, Purpose::Effects, 0);
    let some = all.select(&sample(&mut random, all.n_rows(), most.clamp(2, MAX_ROWS)));
    let are_scores = model.direction().is_some();
    let reading = Reading {
        need: if are_scores { Need::Ranks } else { Need::Pairwise },
        bytes: size_of::<f64>() * n_labels,
        push: &|_, forecast, _, expected| match are_scores {
            true => expected.extend_from_slice(&forecast.outcomes.scores),
            false => {
                expected.extend((0..n_labels).map(|label| forecast.pairwise.expected_rank(label)))
            }
        },
    };
    let expect = |features: &Features| model.map(Pool::Callers, features, &reading, runtime);
    let (usual, mut moves) = (expect(&some)?, Vec::new());
    for column in (0..n_columns).filter(|&at| all.columns()[at].kind() != ColumnKind::Text) {
        let shuffled = expect(&some.with_cells_of(all, column, &mut random))?;
        moves.push((usual.iter().zip(shuffled).map(|(a, b)| (a - b).abs()).sum::<f64>(), column));
    }
    moves.retain(|it| it.0 > 0.0);
    moves.sort_by(|a, b| b.0.total_cmp(&a.0));
    let effect = |&(_, at): &(f64, usize)| {
        let (column, cells) = (&all.columns()[at], grid(all, at));
        let means = |&cell: &f64| {
            let expected = expect(&some.with_cell(at, cell))?;
            let mean = |label| {
                expected.iter().skip(label).step_by(n_labels).sum::<f64>() / some.n_rows() as f64
            };
            Ok((0..n_labels).map(mean).collect())
        };
        Ok(Effect {
            column: column.name().to_owned(),
            values: cells.iter().map(|&cell| column.spell(cell)).collect(),
            are_scores,
            means: cells.iter().map(means).collect::<Result<_>>()?,
            numbers: (column.kind() == ColumnKind::Number).then_some(cells),
        })
    };
    moves.iter().take(MAX_FEATURES).map(effect).collect()
}

fn grid(features: &Features, column: usize) -> Vec<f64> {
    let rows = (0..features.n_rows()).step_by(features.n_rows().div_ceil(100_000));
    let mut cells =
        Vec::from_iter(rows.map(|row| features.row(row)[column]).filter(|it| !it.is_nan()));
    cells.sort_unstable_by(f64::total_cmp);
    let mut runs = Vec::from_iter(cells.chunk_by(|a, b| a == b));
    if features.columns()[column].is_coded() {
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        runs.truncate(MAX_LEVELS);
    }
    if runs.len() <= MAX_LEVELS {
        return runs.iter().map(|run| run[0]).collect();
    }
    let mut quantiles =
        QUANTILES.map(|share| cells[(share * cells.len() as f64) as usize]).to_vec();
    quantiles.dedup();
    if quantiles.len() == 1 { vec![cells[0], cells[cells.len() - 1]] } else { quantiles }
}
