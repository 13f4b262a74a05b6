//! What a method gives to the search: settings to try, and fits that move along them.

use rayon::prelude::*;

use crate::base::{Result, Runtime, memory};
use crate::features::{Fold, Split};
use crate::forecast::{Forecast, LabelSpace, Need};
use crate::math::{Matrix, sigmoid};
use crate::methods::Options;

/// Rows that share their buffers.
const BLOCK: usize = 32;

/// The search walks each leg until the loss rises, and then the next leg, until that gains nothing.
pub(crate) struct Grid {
    /// Of equal length. Each goes from simple to flexible, or the other way where that is quicker.
    pub legs: Vec<Vec<Options>>,
    /// Where the first leg starts. The others start shortly before the best of the one before.
    pub start: usize,
}

impl Grid {
    /// The `values` of one setting, unless it is `given`.
    pub(super) fn along<T: Copy>(
        options: &Options,
        given: Option<T>,
        values: &[T],
        set: fn(Options, T) -> Options,
    ) -> Self {
        let values = given.as_ref().map_or(values, std::slice::from_ref);
        Self {
            legs: vec![values.iter().map(|&value| set(options.clone(), value)).collect()],
            start: 0,
        }
    }

    /// For a method with many classifiers, which allow only a coarse search.
    pub(super) fn of_coarse_penalties(options: &Options) -> Self {
        Self::along(options, options.penalty, &[100.0, 10.0, 1.0, 0.1, 0.01], Options::penalty)
    }
}

/// Fits one fold at each step of a leg in turn, so that a fit can start from the last. It gives its
/// *guesses* for each held-out row: the chance of each of the row's [pairs](Split::pairs), or each
/// label's expected score.
pub(crate) type Path<'a> = Box<dyn FnMut(&Options) -> Result<Vec<f64>> + Send + 'a>;

/// Joins the guesses that `of_row` adds for each held-out row of the fold.
pub(crate) fn guess<B>(
    fold: &Fold,
    buffers: impl Fn() -> B + Send + Sync,
    of_row: impl Fn(&mut B, usize, &mut Vec<f64>) + Sync,
) -> Vec<f64> {
    let blocks = fold.test.par_chunks(BLOCK).map_init(buffers, |buffers, rows| {
        let mut guesses = Vec::new();
        rows.iter().for_each(|&row| of_row(buffers, row, &mut guesses));
        guesses
    });
    blocks.collect::<Vec<_>>().concat()
}

/// The guesses that follow from a row of utilities for each held-out row of the fold.
pub(super) fn by_utilities(split: &Split, fold: &Fold, utilities: &Matrix) -> Vec<f64> {
    let rows = fold.test.iter().zip(utilities.rows()).flat_map(|(&row, utilities)| {
        let pairs = split.pairs.of(row).iter().map(|pair| pair.map(usize::from));
        pairs.map(|[winner, loser]| sigmoid(utilities[winner] - utilities[loser]))
    });
    rows.collect()
}

/// The path that serves any method.
pub(super) fn refitting<'a>(split: &'a Split, fold: &'a Fold, runtime: &'a Runtime) -> Path<'a> {
    Box::new(move |options| {
        let fitted = options.learner()?.fit(&fold.training, options, runtime)?;
        let (space, n_labels) = (LabelSpace::of(&split.rows), split.rows.n_labels());
        let need = if split.rows.outcomes.is_some() { Need::Ranks } else { Need::Pairwise };
        memory::require_per_thread(Forecast::working_bytes(n_labels))?;
        let buffers = || (fitted.predictor(&space), Forecast::new(n_labels));
        Ok(guess(fold, buffers, |(predict, forecast), row, guesses| {
            predict(&split.rows.points.select(&[row]), need, forecast, &mut |said| {
                let pairs = split.pairs.of(row).iter();
                guesses.extend(pairs.map(|&[a, b]| said.pairwise.probability(a.into(), b.into())));
                guesses.extend_from_slice(&said.outcomes.scores);
            })
        }))
    })
}
