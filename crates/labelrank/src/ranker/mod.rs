//! Fitted methods, from encoded points to evidence: one member, or a weighted blend of several.

mod learner;
mod local;

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) use self::learner::{Learner, family};
pub(crate) use self::local::{Local, aggregation};
use crate::aggregation::AggregationSpace;
use crate::data::Matrix;
use crate::evidence::{Evidence, Need};
use crate::global::ScorerSpace;
use crate::neighborhood::{LeafWeights, Neighbor, SearchSpace};
use crate::training::Training;
use crate::{Options, Result, Runtime};

/// Queries that share one pass over a scanned index.
const BLOCK: usize = 64;

/// One of the methods that a model is made of. Only `auto` has more than one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// Its share of the blended pairwise probabilities.
    pub weight: f64,
    /// Its method, with every tuned setting filled in.
    pub options: Options,
}

impl Member {
    pub(crate) fn read_all<'de, D: Deserializer<'de>>(
        from: D,
    ) -> std::result::Result<Vec<Self>, D::Error> {
        #[derive(Deserialize)]
        struct Stored {
            weight: f64,
            options: Options,
        }
        let stored = <Vec<Stored> as Deserialize>::deserialize(from)?.into_iter();
        Ok(stored.map(|Stored { weight, options }| Self { weight, options }).collect())
    }
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Ranker {
    n_labels: usize,
    pub learners: Vec<(f64, Learner)>,
}

/// All the buffers that a thread reuses from query to query.
pub(crate) struct Space {
    evidence: Evidence,
    search: SearchSpace,
    leaves: LeafWeights,
    neighbors: Vec<Neighbor>,
    aggregation: AggregationSpace,
    scorer: ScorerSpace,
    positions: Vec<f64>,
    /// For each query of a block, the weighted sum of the members' pairwise probabilities.
    blended: Vec<f64>,
}

impl Space {
    pub fn new(n_labels: usize) -> Self {
        Self {
            evidence: Evidence::new(n_labels),
            search: SearchSpace::default(),
            leaves: LeafWeights::default(),
            neighbors: Vec::new(),
            aggregation: AggregationSpace::default(),
            scorer: ScorerSpace::default(),
            positions: Vec::new(),
            blended: Vec::new(),
        }
    }
}

impl Ranker {
    /// Fits members whose settings are all tuned. Runs in the caller's thread pool.
    pub fn fit(training: &Training, members: &[Member], runtime: &Runtime) -> Result<Self> {
        let fit = |member: &Member| {
            Ok((member.weight, Learner::fit(training, &member.options, runtime)?))
        };
        Ok(Self {
            n_labels: training.n_labels(),
            learners: members.par_iter().map(fit).collect::<Result<_>>()?,
        })
    }

    /// Checks a ranker that was read from a file, and builds its indexes in the caller's thread pool.
    pub fn restore(&self, width: usize, n_labels: usize, n_rows: usize) -> bool {
        let weights = self.learners.iter().map(|(weight, _)| *weight);
        self.n_labels == n_labels
            && weights.clone().all(|weight| weight > 0.0)
            && (weights.sum::<f64>() - 1.0).abs() < 1e-9
            && self.learners.iter().all(|(_, learner)| learner.restore(width, n_labels, n_rows))
    }

    /// Calls `emit` with the evidence for each query in turn, on this thread.
    pub fn run(
        &self,
        queries: &Matrix,
        need: Need,
        space: &mut Space,
        emit: &mut dyn FnMut(&Evidence),
    ) {
        if let [(_, learner)] = self.learners.as_slice() {
            return learner.run(queries, need, space, emit);
        }
        let size = self.n_labels * self.n_labels;
        let mut blended = std::mem::take(&mut space.blended);
        blended.clear();
        blended.resize(queries.height() * size, 0.0);
        for (weight, learner) in &self.learners {
            let mut sums = blended.chunks_exact_mut(size);
            learner.run(queries, Need::Pairwise, space, &mut |evidence| {
                let sums = sums.next().unwrap_or_default();
                sums.iter_mut()
                    .zip(evidence.pairwise.as_slice())
                    .for_each(|(sum, p)| *sum += weight * p);
            });
        }
        for sums in blended.chunks_exact(size) {
            space.evidence.pairwise.fill(|a, b| sums[a * self.n_labels + b].min(1.0));
            space.evidence.vote();
            emit(&space.evidence);
        }
        space.blended = blended;
    }

    /// The most queries to pass to [`run`](Self::run) at once. Many labels make each one costly.
    pub fn block_size(&self) -> usize {
        ((1 << 20) / (self.n_labels * self.n_labels)).clamp(1, BLOCK)
    }

    /// What `push` adds for each query, which must be the same number of items every time.
    /// Runs in the caller's thread pool.
    pub fn map<T: Clone + Send>(
        &self,
        queries: &Matrix,
        need: Need,
        runtime: &Runtime,
        push: &(dyn Fn(&Evidence, &mut Vec<T>) + Sync),
    ) -> Result<Vec<T>> {
        let nearby = self
            .learners
            .iter()
            .find_map(|(_, learner)| learner.as_local()?.locality_order(queries));
        let is_shuffled = nearby.is_some();
        let order = nearby.unwrap_or_else(|| (0..queries.height()).collect());
        let block_size =
            self.block_size().min(order.len().div_ceil(rayon::current_num_threads())).max(1);
        let blocks = order.par_chunks(block_size).map_init(
            || Space::new(self.n_labels),
            |space, rows| {
                runtime.check()?;
                let mut items = Vec::with_capacity(rows.len());
                self.run(&queries.select(rows), need, space, &mut |evidence| {
                    push(evidence, &mut items)
                });
                Ok(items)
            },
        );
        let items = blocks.collect::<Result<Vec<_>>>()?.concat();
        if !is_shuffled || items.is_empty() {
            return Ok(items);
        }
        let mut restored = items.clone();
        let width = items.len() / order.len();
        for (&row, items) in order.iter().zip(items.chunks_exact(width)) {
            restored[row * width..][..width].clone_from_slice(items);
        }
        Ok(restored)
    }
}
