//! From encoded points to evidence: one fitted method, or a weighted blend of several.

mod part;
mod record;
mod scoring;

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

pub(crate) use self::part::Part;
pub(crate) use self::record::{Fits, check_members, read_members};
pub(crate) use self::scoring::Scoring;
use crate::data::{Matrix, Observation, Points};
use crate::decision::Decoder;
use crate::evidence::{Evidence, Need, RankBy};
use crate::kinship::{Kinship, LabelSpace, rare_labels};
use crate::learner::{Fitted, FromOrder, Learner, Predictor, Sizes};
use crate::stored::Reader;
use crate::training::Training;
use crate::{Error, Method, Objective, Options, Result, Runtime, memory};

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
    /// Its method, with every tuned setting filled in. A model from a cluster has an `auto` for each
    /// part of its table.
    pub options: Options,
}

impl Member {
    pub(crate) fn learner(&self) -> Result<&'static dyn Learner> {
        let learner = self.options.method.learner();
        learner.ok_or_else(|| Error::option("method", "of a member cannot be auto"))
    }

    pub(crate) fn learns_scores(&self) -> bool {
        let is_part = self.options.method == Method::Auto;
        self.options.score_learner().is_some()
            || is_part && self.options.objective == Some(Objective::Score)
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
            _ if self.options.method == Method::Auto => {
                Ok(Box::new(Part::read(reader, sizes, scoring.is_some())?))
            }
            (Some(learner), Some(scoring)) => learner.read(reader, sizes, scoring.scale),
            (None, Some(scoring)) => FromOrder::read(self.learner()?, reader, sizes, scoring.scale),
            (_, None) => self.learner()?.read(reader, sizes),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Ranker {
    pub n_labels: usize,
    pub space: LabelSpace,
    /// With their weights, which are positive and sum to 1.
    pub members: Fits,
    /// If it learned scores.
    pub scoring: Option<Arc<Scoring>>,
    /// If labels have features.
    pub kinship: Option<Arc<Kinship>>,
    /// The labels that few rows observed, each with their number.
    pub rare: Vec<(usize, usize)>,
    /// Whether a blend ranks by the chance of being first, as it does after choices among offers.
    pub ranks_by_first: bool,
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
        let is_choice = |row: Observation| row.spans.iter().all(|span| span.lo <= 2);
        let ranker = Self {
            n_labels: training.n_labels(),
            space: LabelSpace::of(training),
            rare: rare_labels(training),
            scoring: Scoring::fit(training, members, runtime)?.map(Arc::new),
            kinship: Kinship::fit(training, members[0].options.seed, runtime)?.map(Arc::new),
            members: members.par_iter().map(fit).collect::<Result<Vec<_>>>()?.into(),
            ranks_by_first: training.points.offers.is_some()
                && training.observations.rows().all(is_choice),
        };
        Ok(ranker.with_labels(&[]))
    }

    /// Adds labels by their encoded features, and finds the kin of all that training never saw.
    pub fn with_labels(mut self, points: &[f64]) -> Self {
        if let Some((kinship, known)) = self.kinship.as_ref().zip(self.space.points.take()) {
            let all = Matrix::new(known.width(), [known.values(), points].concat());
            self.n_labels = all.height();
            self.space = kinship.space(self.space.n_trained, all);
        }
        self.space.shrink(&self.rare);
        self
    }

    /// What one member says about the labels that each query is offered.
    pub fn member_predictor(&self, member: usize) -> Predictor<'_> {
        restricted(self.members[member].1.predictor_among(&self.space))
    }

    pub fn keeps_rows(&self) -> bool {
        self.members.iter().any(|(_, fitted)| fitted.keeps_rows())
    }

    /// A blend gives the weighted mean of its members' pairwise probabilities. Where labels have
    /// offers it also averages their chances of being first, which so stay monotone in a price.
    fn predictor<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        let members = self.members.iter().map(|it| (it.0, restricted(it.1.predictor_among(space))));
        let mut members = Vec::from_iter(members);
        if let Some(scoring) = &self.scoring {
            return restricted(scoring.predictor(members, space, self.kinship.as_deref()));
        }
        if members.len() == 1 {
            return members.remove(0).1;
        }
        let (n_labels, n_pairs, mut blended) =
            (space.mixes.len(), space.mixes.len().pow(2), Vec::new());
        restricted(Box::new(move |queries, _, evidence, emit| {
            let has_first = queries.offers.is_some() || self.ranks_by_first;
            let size = n_pairs + if has_first { n_labels } else { 0 };
            blended.clear();
            blended.resize(queries.height() * size, 0.0);
            evidence.first.clear();
            for (weight, predict) in &mut members {
                let (weight, mut sums) = (*weight, blended.chunks_exact_mut(size));
                predict(queries, Need::Pairwise, evidence, &mut |evidence| {
                    let (pairs, first) = sums.next().unwrap_or_default().split_at_mut(n_pairs);
                    let cells = pairs.iter_mut().zip(evidence.pairwise.as_slice());
                    cells.for_each(|(sum, p)| *sum += weight * p);
                    if has_first {
                        let cells = first.iter_mut().zip(evidence.first_chances());
                        cells.for_each(|(sum, p)| *sum += weight * p);
                    }
                });
            }
            evidence.rank_by = RankBy::Pairwise;
            for (pairs, first) in blended.chunks_exact(size).map(|sums| sums.split_at(n_pairs)) {
                evidence.pairwise.fill(|a, b| pairs[a * n_labels + b].min(1.0));
                first.clone_into(&mut evidence.first);
                if self.ranks_by_first {
                    evidence.set_utilities(first.iter().map(|chance| chance.max(1e-300).ln()));
                }
                emit(evidence);
            }
        }))
    }

    /// At most the bytes that one thread takes for so many queries at once.
    pub fn working_bytes(&self, n_queries: usize) -> usize {
        let n_blended = if self.members.len() > 1 { n_queries * self.n_labels.pow(2) } else { 0 };
        let own = self.members.iter().map(|(_, fitted)| fitted.working_bytes(n_queries));
        let scoring = self.scoring.as_ref().map(|it| it.working_bytes(n_queries, self.n_labels));
        Evidence::working_bytes(self.n_labels)
            + scoring.unwrap_or(0)
            + self.members.len() * self.space.working_bytes()
            + size_of::<f64>() * n_blended
            + own.sum::<usize>()
    }

    /// Reads block after block on one thread, with the same buffers.
    fn block_reader<T>(&self, reading: &Reading<T>) -> impl FnMut(&Points) -> Vec<T> {
        let (mut predict, mut decoder) = (self.predictor(&self.space), Decoder::default());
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
    pub fn map_few<T>(&self, queries: &Points, reading: &Reading<T>) -> Result<Vec<T>> {
        let n_queries = queries.height();
        memory::require_for::<u8>(self.working_bytes(n_queries) + n_queries * reading.bytes)?;
        Ok(self.block_reader(reading)(queries))
    }

    /// Adds the items of all queries to `all`. Runs in the caller's thread pool.
    pub fn map<T: Send>(
        &self,
        queries: &Points,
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

/// Marks the labels that are not offered to a query.
fn restricted(mut inner: Predictor) -> Predictor {
    Box::new(move |queries, need, evidence, emit| {
        if queries.offers.is_none() {
            return inner(queries, need, evidence, emit);
        }
        let mut row = 0;
        inner(queries, need, evidence, &mut |evidence| {
            evidence.restrict(queries.offered(row, evidence.n_labels()), need);
            row += 1;
            emit(evidence);
        })
    })
}
