//! From encoded points to evidence: one fitted method, or a weighted blend of several.

mod scoring;

use rayon::prelude::*;
use serde::Serialize;

pub(crate) use self::scoring::Scoring;
use crate::data::Matrix;
use crate::decision::Decoder;
use crate::evidence::{Evidence, Need, RankBy};
use crate::learner::{Fitted, FromOrder, Learner, Predictor, Sizes};
use crate::stored::Reader;
use crate::training::Training;
use crate::{Error, Options, Result, Runtime, memory};

/// Queries that share one pass over a scanned index.
const BLOCK: usize = 64;
/// Large items, such as draws, are read and used up about this many bytes at a time.
pub(crate) const SLAB_BYTES: usize = 64 << 20;

/// One of the methods that a model is made of. Only `auto` has more than one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// Its share of the blended pairwise probabilities, and of the expected scores.
    pub weight: f64,
    /// Its method, with every tuned setting filled in.
    pub options: Options,
}

impl Member {
    pub(crate) fn learner(&self) -> Result<&'static dyn Learner> {
        let learner = self.options.method.learner();
        learner.ok_or_else(|| Error::option("method", "of a member cannot be auto"))
    }

    pub(crate) fn learns_scores(&self) -> bool {
        self.options.score_learner().is_some()
    }

    fn fit(&self, training: &Training, runtime: &Runtime) -> Result<Box<dyn Fitted>> {
        match (self.options.score_learner(), &training.outcomes) {
            (Some(learner), _) => learner.fit(training, &self.options, runtime),
            (None, Some(_)) => FromOrder::fit(self.learner()?, training, &self.options, runtime),
            (None, None) => self.learner()?.fit(training, &self.options, runtime),
        }
    }

    /// Runs in the caller's thread pool.
    pub(crate) fn read(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        scoring: Option<&Scoring>,
    ) -> Result<Box<dyn Fitted>> {
        match (self.options.score_learner(), scoring) {
            (Some(learner), Some(scoring)) => learner.read(reader, sizes, scoring.scale),
            (None, Some(scoring)) => FromOrder::read(self.learner()?, reader, sizes, scoring.scale),
            (_, None) => self.learner()?.read(reader, sizes),
        }
    }
}

pub(crate) struct Ranker {
    pub n_labels: usize,
    /// With their weights, which are positive and sum to 1.
    pub members: Vec<(f64, Box<dyn Fitted>)>,
    /// If it learned scores.
    pub scoring: Option<Scoring>,
}

/// How a caller turns each query's evidence into items of its result.
pub(crate) struct Reading<'a, T> {
    pub need: Need,
    /// At most the bytes of one query's items, with all that they own.
    pub bytes: usize,
    /// Must add the same number of items every time.
    pub push: &'a (dyn Fn(&Evidence, &mut Decoder, &mut Vec<T>) + Sync),
}

impl Ranker {
    /// Fits members whose settings are all tuned. Runs in the caller's thread pool.
    pub fn fit(training: &Training, members: &[Member], runtime: &Runtime) -> Result<Self> {
        let fit = |member: &Member| Ok((member.weight, member.fit(training, runtime)?));
        Ok(Self {
            n_labels: training.n_labels(),
            scoring: Scoring::fit(training, members, runtime)?,
            members: members.par_iter().map(fit).collect::<Result<_>>()?,
        })
    }

    pub fn keeps_rows(&self) -> bool {
        self.members.iter().any(|(_, fitted)| fitted.keeps_rows())
    }

    /// A blend gives the weighted mean of its members' pairwise probabilities.
    fn predictor(&self) -> Predictor<'_> {
        if let Some(scoring) = &self.scoring {
            return scoring.predictor(&self.members);
        }
        if let [(_, fitted)] = self.members.as_slice() {
            return fitted.predictor();
        }
        let members = self.members.iter().map(|(weight, fitted)| (*weight, fitted.predictor()));
        let (mut members, mut blended) = (Vec::from_iter(members), Vec::<f64>::new());
        let (n_labels, size) = (self.n_labels, self.n_labels * self.n_labels);
        Box::new(move |queries, _, evidence, emit| {
            blended.clear();
            blended.resize(queries.height() * size, 0.0);
            for (weight, predict) in &mut members {
                let (weight, mut sums) = (*weight, blended.chunks_exact_mut(size));
                predict(queries, Need::Pairwise, evidence, &mut |evidence| {
                    let sums = sums.next().unwrap_or_default().iter_mut();
                    sums.zip(evidence.pairwise.as_slice()).for_each(|(sum, p)| *sum += weight * p);
                });
            }
            evidence.rank_by = RankBy::Pairwise;
            for sums in blended.chunks_exact(size) {
                evidence.pairwise.fill(|a, b| sums[a * n_labels + b].min(1.0));
                emit(evidence);
            }
        })
    }

    /// At most the bytes that one thread takes for so many queries at once.
    pub fn working_bytes(&self, n_queries: usize) -> usize {
        let n_blended = if self.members.len() > 1 { n_queries * self.n_labels.pow(2) } else { 0 };
        let own = self.members.iter().map(|(_, fitted)| fitted.working_bytes(n_queries));
        let scoring = self.scoring.as_ref().map(|it| it.working_bytes(n_queries, self.n_labels));
        Evidence::working_bytes(self.n_labels)
            + scoring.unwrap_or(0)
            + size_of::<f64>() * n_blended
            + own.sum::<usize>()
    }

    /// Reads block after block on one thread, with the same buffers.
    fn block_reader<T>(&self, reading: &Reading<T>) -> impl FnMut(&Matrix) -> Vec<T> {
        let (mut predict, mut decoder) = (self.predictor(), Decoder::default());
        let mut evidence = Evidence::new(self.n_labels);
        move |queries| {
            let mut items = Vec::with_capacity(queries.height());
            predict(queries, reading.need, &mut evidence, &mut |evidence| {
                (reading.push)(evidence, &mut decoder, &mut items)
            });
            items
        }
    }

    /// The items of a few queries, on this thread.
    pub fn map_few<T>(&self, queries: &Matrix, reading: &Reading<T>) -> Result<Vec<T>> {
        let n_queries = queries.height();
        memory::require_for::<u8>(self.working_bytes(n_queries) + n_queries * reading.bytes)?;
        Ok(self.block_reader(reading)(queries))
    }

    /// Adds the items of all queries to `all`. Runs in the caller's thread pool.
    pub fn map<T: Send>(
        &self,
        queries: &Matrix,
        reading: &Reading<T>,
        runtime: &Runtime,
        all: &mut Vec<T>,
    ) -> Result<()> {
        let (n_queries, n_threads) = (queries.height(), rayon::current_num_threads());
        // Many labels make each query costly.
        let block_size = ((1 << 20) / self.n_labels.pow(2)).min(n_queries.div_ceil(n_threads));
        let block_size = block_size.clamp(1, BLOCK);
        let per_thread =
            self.working_bytes(block_size) + block_size * size_of::<f64>() * queries.width();
        memory::require_for::<u8>(
            n_queries * (reading.bytes + 2 * size_of::<usize>())
                + n_threads.min(n_queries) * per_thread,
        )?;

        let nearby = self.members.iter().find_map(|(_, fitted)| fitted.locality_order(queries));
        let is_shuffled = nearby.is_some();
        let order = nearby.unwrap_or_else(|| (0..n_queries).collect());
        // An item owns up to about four allocations.
        let n_allocations = if std::mem::needs_drop::<T>() { 4 * block_size } else { 1 };
        let blocks = order.par_chunks(block_size).enumerate().map_init(
            || self.block_reader(reading),
            |read, (index, rows)| {
                runtime.check()?;
                memory::require_for_small(index, n_allocations)?;
                Ok(read(&queries.select(rows)))
            },
        );
        let blocks = blocks.collect::<Result<Vec<_>>>()?;
        let n_items = blocks.iter().map(Vec::len).sum();
        memory::reserve(all, n_items)?;
        if !is_shuffled || n_items == 0 {
            blocks.into_iter().for_each(|mut block| all.append(&mut block));
            return Ok(());
        }
        let (width, mut items) = (n_items / n_queries, blocks.into_iter().flatten());
        let mut slots = memory::collect((0..n_items).map(|_| None))?;
        for row in order {
            slots[row * width..][..width].fill_with(|| items.next());
        }
        all.extend(slots.into_iter().flatten());
        Ok(())
    }
}
