//! For each method, the search for its best settings by Brier score on held-out pairs.

use std::sync::Arc;

use rayon::prelude::*;

use super::neighbors::K_GRID;
use super::trial::{Candidate, Trial, descend};
use crate::aggregation::Tally;
use crate::evidence::{Need, Pairwise};
use crate::global::{Constant, Design, UtilityFit};
use crate::neighborhood::{self, Forest, LeafWeights, Neighbor, SearchSpace, weigh};
use crate::ranker::{Learner, Space, family};
use crate::training::Training;
use crate::{Options, Result, Runtime};

pub(super) type Search = fn(&Trial, &Options, &Runtime) -> Result<Candidate>;

const LEAF_SIZES: [usize; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
/// The trees of all folds together, and the fewest for one.
const TRIAL_TREES: usize = 100;
const MIN_TRIAL_TREES: usize = 60;
/// From strong to weak, so that each fit starts near its answer.
const PENALTIES: [f64; 11] = [1e3, 200.0, 50.0, 15.0, 5.0, 1.5, 0.5, 0.1, 0.02, 0.004, 0.001];
const GAMMAS: [f64; 3] = [0.3, 1.2, 4.0];

/// The kernel's landmarks, whose decomposition costs their cube.
pub(super) fn components(training: &Training) -> usize {
    (training.n_rows() / 8).clamp(256, 512).min(training.n_rows())
}

/// A fold's training rows, with what a pairwise vote among them needs.
struct Voters {
    rows: Training,
    shares: Pairwise,
}

impl Voters {
    fn new(rows: Training, runtime: &Runtime) -> Result<Self> {
        Ok(Self {
            shares: Tally::of(&rows.observations, rows.weights.as_deref(), runtime)?.shares(),
            rows,
        })
    }

    fn vote(&self, neighbors: &mut [Neighbor], pairs: &[[u16; 2]]) -> Vec<f32> {
        Neighbor::apply_row_weights(neighbors, self.rows.weights.as_deref());
        Tally::shares_of(pairs, &self.rows.observations, neighbors, &self.shares)
    }
}

/// The values to try for a setting.
fn given_or<'a, T>(given: &'a Option<T>, grid: &'a [T]) -> &'a [T] {
    given.as_ref().map_or(grid, std::slice::from_ref)
}

fn read_pairs(pairwise: &Pairwise, pairs: &[[u16; 2]]) -> Vec<f32> {
    pairs
        .iter()
        .map(|&[winner, loser]| pairwise.probability(winner.into(), loser.into()) as f32)
        .collect()
}

pub(super) fn constant(trial: &Trial, options: &Options, runtime: &Runtime) -> Result<Candidate> {
    let fits = trial
        .per_fold(|rows| Constant::fit(&rows.observations, rows.weights.as_deref(), runtime))?;
    Ok(trial.candidate(options.clone(), |(), fold, row| {
        read_pairs(&fits[fold].pairwise, trial.pairs.of(row))
    }))
}

/// One deep forest for each fold serves every leaf size.
pub(super) fn forest(trial: &Trial, options: &Options, runtime: &Runtime) -> Result<Candidate> {
    let n_trees = (TRIAL_TREES / trial.folds.len())
        .max(MIN_TRIAL_TREES)
        .min(options.trees.unwrap_or(super::TREES));
    let fits = trial.per_fold(|rows| {
        Ok((Forest::grow(&rows, n_trees, 1, options.seed, runtime)?, Voters::new(rows, runtime)?))
    })?;
    descend(given_or(&options.leaf_size, &LEAF_SIZES), |&leaf_size| {
        runtime.check()?;
        let predict =
            |(weights, neighbors): &mut (LeafWeights, Vec<Neighbor>), fold: usize, row: usize| {
                let (forest, voters) = &fits[fold];
                forest.neighbors(
                    trial.rows.points.row(row),
                    leaf_size,
                    voters.rows.n_rows(),
                    weights,
                    neighbors,
                );
                voters.vote(neighbors, trial.pairs.of(row))
            };
        Ok(trial.candidate(options.clone().leaf_size(leaf_size), predict))
    })
}

/// One search at the largest k serves every k.
pub(super) fn vote(trial: &Trial, options: &Options, runtime: &Runtime) -> Result<Candidate> {
    let ks = given_or(&options.neighbors, &K_GRID[2..]);
    let voters = trial.per_fold(|rows| Voters::new(rows, runtime))?;
    let mut hits = vec![Vec::new(); trial.rows.n_rows()];
    for (fold, voters) in trial.folds.iter().zip(&voters) {
        let search = neighborhood::Search::new(Arc::clone(&voters.rows.points), options.distance);
        let found = fold.test.par_chunks(64).map_init(SearchSpace::default, |space, rows| {
            runtime.check()?;
            let nearest = search.nearest(
                trial.rows.points.select(rows).values(),
                ks[ks.len() - 1],
                &|_, _| true,
                space,
            );
            Ok(nearest.iter().map(|nearest| nearest.hits().to_vec()).collect::<Vec<_>>())
        });
        for (&row, found) in
            fold.test.iter().zip(found.collect::<Result<Vec<_>>>()?.into_iter().flatten())
        {
            hits[row] = found;
        }
    }
    descend(ks, |&k| {
        Ok(trial.candidate(
            options.clone().neighbors(k),
            |neighbors: &mut Vec<Neighbor>, fold, row| {
                weigh(
                    &hits[row][..k.min(hits[row].len())],
                    options.neighbor_weights,
                    options.distance,
                    neighbors,
                );
                voters[fold].vote(neighbors, trial.pairs.of(row))
            },
        ))
    })
}

pub(super) fn utilities(trial: &Trial, options: &Options, runtime: &Runtime) -> Result<Candidate> {
    let design = Design::new(&trial.rows.points, family(options, trial.rows.n_rows()), runtime)?;
    let mut fits: Vec<_> = trial
        .folds
        .iter()
        .map(|fold| UtilityFit::new(&design, &trial.rows, &fold.train, options.seed))
        .collect();
    descend(given_or(&options.penalty, &PENALTIES), |&penalty| {
        fits.par_iter_mut().try_for_each(|fit| fit.improve(penalty, runtime))?;
        Ok(trial.candidate(options.clone().penalty(penalty), |(), fold, row| {
            fits[fold].predict(row, trial.pairs.of(row))
        }))
    })
}

pub(super) fn kernel(trial: &Trial, options: &Options, runtime: &Runtime) -> Result<Candidate> {
    descend(given_or(&options.gamma, &GAMMAS), |&gamma| {
        utilities(trial, &options.clone().gamma(gamma), runtime)
    })
}

/// The penalty of `ordinal` or `pairwise`, whose many classifiers allow only a coarse search.
pub(super) fn classifiers(
    trial: &Trial,
    options: &Options,
    runtime: &Runtime,
) -> Result<Candidate> {
    descend([100.0, 10.0, 1.0, 0.1, 0.01], |penalty| {
        let options = options.clone().penalty(penalty);
        let fits = trial.per_fold(|rows| Learner::fit(&rows, &options, runtime))?;
        Ok(trial.candidate(options, |space: &mut Option<Space>, fold, row| {
            let space = space.get_or_insert_with(|| Space::new(trial.rows.n_labels()));
            let mut probabilities = Vec::new();
            fits[fold].run(
                &trial.rows.points.select(&[row]),
                Need::Pairwise,
                space,
                &mut |evidence| {
                    probabilities = read_pairs(&evidence.pairwise, trial.pairs.of(row));
                },
            );
            probabilities
        }))
    })
}
