//! Rankings with ties, from any method's order and from how often similar rows tie.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Model, Pool, Prediction};
use crate::aggregation::has_ties;
use crate::data::{Features, Shape, TiedRanks};
use crate::decision::tied_ranks;
use crate::evidence::Need;
use crate::learner::{Fitted, Sizes};
use crate::random::{Purpose, sample, stream};
use crate::ranker::{Member, Reading, SLAB_BYTES};
use crate::stored::Reader;
use crate::training::Training;
use crate::{Method, Options, Result, Runtime, limits, memory};

const MAX_ROWS: usize = 4_000;
const TREES: usize = 100;
const LEAF_SIZE: usize = 2;

/// A forest that is only asked about ties, for a model whose members cannot tell.
#[derive(Clone)]
pub(super) struct TieForest {
    pub n_rows: usize,
    pub fitted: Arc<dyn Fitted>,
}

/// The member that can tell: a forest, or a lone one that keeps rows or is a tree.
fn teller(members: &[Member]) -> Option<usize> {
    let tells_alone =
        |it: &Member| it.options.method == Method::Tree || it.options.distance_in_use().is_some();
    members
        .iter()
        .position(|it| it.options.method == Method::Forest || members.len() == 1 && tells_alone(it))
}

impl TieForest {
    fn member(options: Options) -> Member {
        Member { weight: 1.0, options: Options { method: Method::Forest, ..options } }
    }

    /// `None` if it is not needed. Runs in the caller's thread pool.
    pub fn fit(training: &Training, members: &[Member], runtime: &Runtime) -> Result<Option<Self>> {
        if teller(members).is_some() {
            return Ok(None);
        }
        let seed = members[0].options.seed;
        let mut rows =
            sample(&mut stream(seed, Purpose::TuningRows, 2), training.n_rows(), MAX_ROWS);
        rows.retain(|&row| training.observations.shape(row) != Shape::Unusable);
        if rows.is_empty() || !has_ties(&training.observations.try_select(&rows)?) {
            return Ok(None);
        }
        let is_blind = members.iter().all(|it| it.learner().is_ok_and(|it| it.ignores_features()));
        let (trees, leaf_size) = if is_blind { (1, rows.len()) } else { (TREES, LEAF_SIZE) };
        let member = Self::member(Options::default().trees(trees).leaf_size(leaf_size).seed(seed));
        let fitted =
            member.learner()?.fit(&training.select(&rows)?, &member.options, &runtime.silent())?;
        Ok(Some(Self { n_rows: rows.len(), fitted: fitted.into() }))
    }

    /// Runs in the caller's thread pool.
    pub fn read(body: &mut Reader, sizes: Sizes) -> Result<Self> {
        let fitted = Self::member(Options::default()).read(body, sizes, None)?.into();
        Ok(Self { n_rows: sizes.n_rows, fitted })
    }
}

impl Model {
    fn tie_source(&self) -> Option<&dyn Fitted> {
        let member = || teller(&self.members).map(|at| &*self.ranker.members[at].1);
        self.tie_forest.as_ref().map(|forest| &*forest.fitted).or_else(member)
    }

    /// Whether it learned any tie. Ties are learned among up to 200 labels.
    pub fn knows_ties(&self) -> bool {
        self.tie_source().is_some_and(Fitted::knows_ties)
    }

    /// The rankings of [`predict`](Self::predict), in which labels that are likely to tie do.
    pub fn predict_ties(&self, features: &Features, runtime: &Runtime) -> Result<Vec<TiedRanks>> {
        runtime.install(|| self.predict_ties_in_pool(features, runtime))
    }

    pub(crate) fn predict_ties_in_pool(
        &self,
        features: &Features,
        runtime: &Runtime,
    ) -> Result<Vec<TiedRanks>> {
        let (n_rows, n_labels) = (features.n_rows(), self.labels.count());
        limits::check_table(n_rows, n_labels)?;
        memory::require_for::<u16>(n_rows * (n_labels + 24))?;
        let reading = Reading {
            need: Need::Both,
            bytes: Prediction::n_bytes(n_labels, Need::Both),
            push: &|evidence, decoder, all| {
                let n_available =
                    (0..n_labels).filter(|&label| evidence.is_available(label)).count();
                all.push((decoder.ranks(evidence).to_vec(), n_available, evidence.pairwise.clone()))
            },
        };
        let (encoder, mut all) = (self.bind(features)?, Vec::new());
        for rows in memory::collect(0..n_rows)?.chunks((SLAB_BYTES / reading.bytes).clamp(1, 4_096))
        {
            let said = self.map(Pool::Callers, &features.select(rows), &reading, runtime)?;
            all.par_extend(rows.par_iter().zip(said).map(
                |(&row, (ranks, n_available, pairwise))| {
                    let ties = self
                        .tie_source()
                        .and_then(|it| it.tie_shares(encoder.encode(&[row]).row(0)));
                    TiedRanks(
                        ties.map(|ties| tied_ranks(&ranks, n_available, &pairwise, &ties))
                            .unwrap_or(ranks),
                    )
                },
            ));
        }
        Ok(all)
    }
}
