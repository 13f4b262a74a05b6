//! From encoded points to forecasts: one fitted method, or a weighted blend of several.

mod corrected;
mod known;
mod mixture;
mod part;
mod record;
mod scoring;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Serialize;

pub(crate) use self::part::Part;
pub(crate) use self::record::{Fits, StoredMember, read_members};
pub(crate) use self::scoring::Scoring;
use crate::base::{Reader, Result, Runtime, limits, memory};
use crate::data::{Observation, Points};
use crate::features::Training;
use crate::forecast::{Correlations, Decoder, Forecast, LabelSpace, Need, Predictor};
use crate::math::{Matrix, pick};
use crate::methods::{Fitted, Options, OrderMember, Sizes};
use crate::parts::{Correction, Kinship, rare_labels};

/// Queries that share one pass over a scanned index.
const BLOCK: usize = 64;

/// One of the methods that a model is made of. Only `auto` has more than one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// Its share of the blended pairwise probabilities, and of the expected scores. One that
    /// only serves cases with results of their own has 0.
    pub weight: f64,
    /// Its method, with every tuned setting filled in. A model from a cluster has an `auto` for each
    /// part of its table.
    pub options: Options,
}

impl Member {
    /// A part of a cluster's model is an `auto`, and has an objective too.
    pub(crate) fn learns_scores(&self) -> bool {
        self.options.learns_scores()
    }

    pub(crate) fn learns_units(&self) -> bool {
        self.options.learner().is_ok_and(|it| it.learns_units())
    }

    pub(crate) fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        match (self.options.method.learner(), sizes.scale) {
            (None, _) => Ok(Box::new(Part::read(reader, sizes)?)),
            (Some(learner), Some(scale)) if !self.learns_scores() => {
                OrderMember::read(learner, reader, sizes, scale)
            }
            (Some(learner), _) => learner.read(reader, sizes),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Ranker {
    pub n_labels: usize,
    pub space: LabelSpace,
    /// With their weights, which sum to 1.
    pub members: Fits,
    /// If it learned scores.
    pub scoring: Option<Scoring>,
    /// If labels have features.
    pub kinship: Option<Arc<Kinship>>,
    /// The labels that few rows observed, each with their number.
    pub rare: Vec<(usize, usize)>,
    /// Whether a blend ranks by the chance of being first, as it does after choices among offers.
    pub ranks_by_first: bool,
    /// If more rows than its members could hold have corrected it.
    pub correction: Option<Arc<Correction>>,
    pub correlations: OnceLock<Option<Arc<Correlations>>>,
}

/// How a caller turns each query's forecast into items of its result.
pub(crate) struct Reading<'a, T> {
    pub need: Need,
    /// At most the bytes of one query's items, with all that they own.
    pub bytes: usize,
    /// Takes the query's row, and must add the same number of items every time.
    pub push: &'a Push<'a, T>,
}

type Push<'a, T> = dyn Fn(usize, &Forecast, &mut Decoder, &mut Vec<T>) + Sync + 'a;

impl Ranker {
    /// Fits members whose settings are all tuned. Runs in the caller's thread pool.
    pub fn fit(training: &Training, members: &[Member], runtime: &Runtime) -> Result<Self> {
        let fit = |Member { weight, options }: &Member| {
            Ok((*weight, options.learner()?.fit(training, options, runtime)?))
        };
        let is_choice = |row: Observation| row.spans.iter().all(|span| span.lo <= 2);
        let ranker = Self {
            n_labels: training.n_labels(),
            correction: None,
            correlations: OnceLock::new(),
            space: LabelSpace::of(training),
            rare: rare_labels(training),
            scoring: Scoring::fit(training, members[0].options.seed, runtime)?,
            kinship: Kinship::fit(training, members[0].options.seed, runtime)?.map(Arc::new),
            members: members.par_iter().map(fit).collect::<Result<Vec<_>>>()?.into(),
            ranks_by_first: training.points.offers.is_some()
                && training.observations.rows().all(is_choice),
        };
        Ok(ranker.with_labels(&[]))
    }

    /// Adds labels by their encoded features, and finds the kin of all that training never saw.
    pub fn with_labels(mut self, points: &[f64]) -> Self {
        let borrowers = std::mem::take(&mut self.space.borrowers);
        if let Some((kinship, known)) = self.kinship.as_ref().zip(self.space.points.take()) {
            let all = Matrix::new(known.width(), [known.values(), points].concat());
            self.space = kinship.space(self.space.n_trained, all);
        }
        self.space.shrink(&self.rare);
        self.space.lend(borrowers);
        (self.n_labels, self.correlations) = (self.space.mixes.len(), OnceLock::new());
        self
    }

    /// Adds a label for each of the `lenders`, which has its constant and its own features.
    pub fn with_borrowers(mut self, lenders: &[usize]) -> Self {
        let points =
            Vec::from_iter(lenders.iter().flat_map(|&it| self.space.description(it)).copied());
        let new = Vec::from_iter(
            (self.n_labels..).zip(lenders).map(|(label, &it)| [label, self.space.lender(it)]),
        );
        self.space.borrowers.extend(new);
        self.with_labels(&points)
    }

    /// What one member says about the labels that each query is offered.
    pub fn member_predictor(&self, member: usize) -> Predictor<'_> {
        mixture::among(&*self.members[member].1, &self.space)
    }

    pub fn keeps_rows(&self) -> bool {
        self.members.iter().any(|(_, fitted)| fitted.keeps_rows())
    }

    /// At most the bytes that one thread takes for so many queries at once.
    pub fn working_bytes(&self, n_queries: usize) -> usize {
        let n_blended =
            if self.members.len() > 1 || self.scoring.is_some() || self.correction.is_some() {
                n_queries * self.n_labels.min(limits::MAX_LABELS).pow(2)
            } else {
                0
            };
        let own = self.members.iter().map(|(_, fitted)| fitted.working_bytes(n_queries));
        let costs = self.scoring.as_ref().and_then(|it| it.costs.as_ref());
        Forecast::working_bytes(self.n_labels)
            + costs.map_or(0, |it| it.working_bytes(n_queries))
            + size_of::<f64>() * n_blended
            + own.sum::<usize>()
    }

    /// Reads block after block on one thread, with the same buffers.
    fn block_reader<T>(&self, reading: &Reading<T>) -> impl FnMut(&Points, &[usize]) -> Vec<T> {
        let (mut predict, mut decoder) =
            (self.knowing(self.predictor(&self.space)), Decoder::default());
        let mut forecast = Forecast::new(self.n_labels);
        move |queries, rows| {
            let (mut items, mut rows) = (Vec::with_capacity(rows.len()), rows.iter().copied());
            predict(queries, reading.need, &mut forecast, &mut |forecast| {
                (reading.push)(rows.next().unwrap_or(0), forecast, &mut decoder, &mut items)
            });
            items
        }
    }

    /// The items of a few queries, on this thread.
    pub fn map_few<T>(
        &self,
        queries: &Points,
        rows: &[usize],
        reading: &Reading<T>,
    ) -> Result<Vec<T>> {
        let n_queries = queries.height();
        memory::require_for::<u8>(self.working_bytes(n_queries) + n_queries * reading.bytes)?;
        Ok(self.block_reader(reading)(queries, rows))
    }

    /// Adds the items of all queries, which are these `rows` of their table, to `all`.
    pub fn map<T: Send>(
        &self,
        queries: &Points,
        rows: &[usize],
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
            |read, (index, places)| {
                runtime.check()?;
                memory::require_for_small(index, n_allocations)?;
                Ok(read(&queries.select(places), &pick(rows, places)))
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
