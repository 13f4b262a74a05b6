//! Rankings with ties, from any method's order and from how often similar rows tie.

use std::sync::Arc;

use super::{Model, Pool};
use crate::base::{Purpose, Reader, Result, Runtime, limits, sample, stream};
use crate::data::{Features, Shape, TiedRanks};
use crate::features::Training;
use crate::fit::{Member, Reading};
use crate::forecast::{Need, tied_ranks};
use crate::methods::{Fitted, Method, Options, Reads, Sizes};
use crate::parts::has_ties;

const MAX_ROWS: usize = 4_000;
const TREES: usize = 100;
const LEAF_SIZE: usize = 2;

/// A forest that is only asked about ties, for a model whose members cannot tell.
#[derive(Clone)]
pub(super) struct TieForest {
    pub n_rows: usize,
    pub fitted: Arc<dyn Fitted>,
}

/// The member that can tell.
fn teller(members: &[Member]) -> Option<usize> {
    let tells =
        |it: &Member| it.options.learner().is_ok_and(|it| it.tells_ties(members.len() == 1));
    members.iter().position(tells)
}

impl TieForest {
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
        let is_blind = members.iter().all(|it| it.options.reads() == Some(Reads::Nothing));
        let (trees, leaf_size) = if is_blind { (1, rows.len()) } else { (TREES, LEAF_SIZE) };
        let options = Options::new(Method::Forest).trees(trees).leaf_size(leaf_size).seed(seed);
        let ordered = Training { outcomes: None, ..training.select(&rows)? };
        let fitted = options.learner()?.fit(&ordered, &options, &runtime.silent())?;
        Ok(Some(Self { n_rows: rows.len(), fitted: fitted.into() }))
    }

    /// Runs in the caller's thread pool.
    pub fn read(body: &mut Reader, sizes: Sizes) -> Result<Self> {
        let fitted = Options::new(Method::Forest).learner()?.read(body, sizes)?.into();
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
        self.predict_ties_in(Pool::Own, features, runtime)
    }

    pub(crate) fn predict_ties_in(
        &self,
        pool: Pool,
        features: &Features,
        runtime: &Runtime,
    ) -> Result<Vec<TiedRanks>> {
        let (encoder, n_labels) = (self.bind(features)?, self.labels.count());
        limits::check_table(features.n_rows(), n_labels)?;
        let reading = Reading {
            need: Need::Both,
            bytes: 2 * (n_labels + 24),
            push: &|row, forecast, decoder, all| {
                let n_available =
                    (0..n_labels).filter(|&label| forecast.is_available(label)).count();
                let ties =
                    self.tie_source().and_then(|it| it.tie_shares(encoder.encode(&[row]).row(0)));
                let ranks = decoder.ranks(forecast);
                let tied =
                    ties.map(|ties| tied_ranks(ranks, n_available, &forecast.pairwise, &ties));
                all.push(TiedRanks(tied.unwrap_or_else(|| ranks.to_vec())))
            },
        };
        self.map(pool, features, &reading, runtime)
    }
}
