//! The internal cross-validation on which settings and blend weights are chosen.

use rayon::prelude::*;

use crate::evidence::{Pairwise, sigmoid};
use crate::global::PairList;
use crate::random::{Purpose, sample, stream};
use crate::training::Training;
use crate::{Options, Result, folds, memory};

const FOLDS: usize = 5;
/// Folds are tested until this many rows and pairs have been held out: a large set needs only one.
const HELD_OUT_ROWS: usize = 400;
const HELD_OUT_PAIRS: usize = 12_000;
/// With more labels than this a fit is costly and a row says much, so a third of those rows do.
pub(crate) const MANY_LABELS: usize = 200;
/// With fewer groups than this, one fold says too little and all are tested.
const FEW_GROUPS: usize = 100;
/// A larger training set is sampled, down to fewer rows the more labels and features it has.
const MAX_ROWS: usize = 30_000;
const MIN_ROWS: usize = 1_500;
const MAX_CELLS: usize = 1_500_000;
const PAIRS_PER_ROW: usize = 64;
/// A score this much worse than the best, as a share of it, may be noise and ends no search.
const SLACK: f64 = 0.003;

pub(crate) struct Fold {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

pub(crate) struct Validation {
    pub rows: Training,
    pub folds: Vec<Fold>,
    pub pairs: PairList,
    /// For each held-out pair: its weight, such that rows count equally and all sum to 1.
    pub pair_weights: Vec<f64>,
}

/// Settings, with the probability that they gave to each held-out pair, fold after fold.
pub(crate) struct Candidate {
    pub options: Options,
    pub probabilities: Vec<f32>,
    pub brier_score: f64,
}

impl Validation {
    /// `None` if there is nothing to hold out. Runs in the caller's thread pool.
    pub fn new(training: &Training, seed: u64) -> Result<Option<Self>> {
        training.require_row_lists(1)?;
        // A label that a row does not observe costs far less than one that it does.
        let some = training.observations.rows().step_by(training.n_rows().div_ceil(100));
        let n_observed = some.clone().map(|row| row.n_observed()).sum::<usize>() / some.len();
        let row_size = training.width() + 3 * n_observed + (training.n_labels() - n_observed) / 4;
        let most = (MAX_CELLS / row_size).clamp(MIN_ROWS, MAX_ROWS);
        let rows = training.select(&sample(
            &mut stream(seed, Purpose::TuningRows, 0),
            training.n_rows(),
            most,
        ))?;
        let n_rows = rows.n_rows();
        if n_rows < 2 {
            return Ok(None);
        }
        let pairs = PairList::new(&rows.observations, PAIRS_PER_ROW, seed)?;
        let (mut held_rows, mut held_pairs) = (0, 0);
        let least_rows = HELD_OUT_ROWS / if rows.n_labels() > MANY_LABELS { 3 } else { 1 };
        let has_few_units = folds::units(n_rows, rows.separable_groups()).1 < FEW_GROUPS;
        let tests = folds::split(
            n_rows,
            rows.separable_groups(),
            FOLDS,
            &mut stream(seed, Purpose::TuningFolds, 0),
        );
        let needed = tests.into_iter().take_while(|test| {
            let is_needed = held_rows < least_rows || held_pairs < HELD_OUT_PAIRS || has_few_units;
            held_rows += test.len();
            held_pairs += test.iter().map(|&row| pairs.of(row).len()).sum::<usize>();
            is_needed
        });
        let folds: Vec<Fold> =
            needed.map(|test| Fold { train: folds::complement(n_rows, &test), test }).collect();

        let tested = || folds.iter().flat_map(|fold| fold.test.iter().copied());
        let total: f64 = tested().map(|row| rows.weight(row)).sum();
        let spread = |row: usize| {
            std::iter::repeat_n(
                rows.weight(row) / total / pairs.of(row).len() as f64,
                pairs.of(row).len(),
            )
        };
        let pair_weights = tested().flat_map(spread).collect();
        Ok(Some(Self { rows, folds, pairs, pair_weights }))
    }

    /// Something built for each fold from its training rows.
    pub fn per_fold<T: Send>(
        &self,
        build: impl Fn(Training) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.folds.par_iter().map(|fold| build(self.rows.select(&fold.train)?)).collect()
    }

    /// Scores `options` by what `predict(buffers, fold, row)` gives for each held-out row's pairs.
    pub fn candidate<B>(
        &self,
        options: Options,
        buffers: impl Fn() -> B + Send + Sync,
        predict: impl Fn(&mut B, usize, usize) -> Vec<f32> + Sync,
    ) -> Result<Candidate> {
        memory::require_for::<f32>(2 * self.pair_weights.len())?;
        let tests = self
            .folds
            .iter()
            .enumerate()
            .flat_map(|(index, fold)| fold.test.iter().map(move |&row| (index, row)));
        let tests: Vec<(usize, usize)> = tests.collect();
        let rows =
            tests.par_iter().enumerate().map_init(buffers, |buffers, (index, &(fold, row))| {
                memory::require_for_small(index, 1).map(|()| predict(buffers, fold, row))
            });
        let probabilities = rows.collect::<Result<Vec<_>>>()?.concat();
        let errors = probabilities
            .iter()
            .zip(&self.pair_weights)
            .map(|(&p, weight)| weight * f64::from(1.0 - p).powi(2));
        Ok(Candidate { options, brier_score: errors.sum(), probabilities })
    }

    /// The probabilities of a held-out row's pairs, given each label's utility.
    pub fn read_utilities(&self, row: usize, utilities: &[f64]) -> Vec<f32> {
        let pairs = self.pairs.of(row).iter().map(|pair| pair.map(usize::from));
        pairs.map(|[winner, loser]| sigmoid(utilities[winner] - utilities[loser]) as f32).collect()
    }

    /// The probabilities of a held-out row's pairs.
    pub fn read_pairs(&self, row: usize, pairwise: &Pairwise) -> Vec<f32> {
        let pairs = self.pairs.of(row).iter();
        pairs
            .map(|&[winner, loser]| pairwise.probability(winner.into(), loser.into()) as f32)
            .collect()
    }
}

/// Tries `settings` in turn until one is clearly worse than the best.
pub(crate) fn descend<T>(
    settings: impl IntoIterator<Item = T>,
    mut try_one: impl FnMut(T) -> Result<Candidate>,
) -> Result<Candidate> {
    let mut best: Option<Candidate> = None;
    for setting in settings {
        let candidate = try_one(setting)?;
        match &best {
            Some(best) if candidate.brier_score > best.brier_score * (1.0 + SLACK) => break,
            Some(best) if candidate.brier_score >= best.brier_score => {}
            _ => best = Some(candidate),
        }
    }
    best.ok_or_else(|| crate::Error::Data("there was no setting to try".into()))
}
