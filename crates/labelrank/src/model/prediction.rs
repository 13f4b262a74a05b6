//! Predicting for a table of queries.

use super::Model;
use crate::confidence::Confidence;
use crate::data::{Features, Rankings, Ranks};
use crate::encoding::Encoder;
use crate::evidence::{Evidence, Need, Pairwise};
use crate::ranker::Space;
use crate::{Error, Result, Runtime, limits};

/// Up to this many queries are answered on the calling thread, which is quicker than starting more.
const INLINE_ROWS: usize = 4;
/// Queries are encoded about this many cells at a time.
const SLAB_CELLS: usize = 1 << 22;

/// All that a model says about one query.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Each label's rank.
    pub ranks: Ranks,
    /// The probability that each label beats each other.
    pub pairwise: Pairwise,
    /// The shortlist and rank intervals, if the model is calibrated.
    pub confidence: Option<Confidence>,
}

impl Prediction {
    pub(crate) fn uncalibrated(evidence: &Evidence) -> Self {
        Self {
            ranks: Ranks(evidence.ranks.clone()),
            pairwise: evidence.pairwise.clone(),
            confidence: None,
        }
    }
}

type Push<'a, T> = &'a (dyn Fn(&Evidence, &mut Vec<T>) + Sync);

/// Whose threads do the work.
#[derive(Clone, Copy)]
pub(crate) enum Pool {
    /// The call starts its own, if the rows are worth it.
    Own,
    /// The call is already inside [`Runtime::install`].
    Callers,
}

impl Model {
    /// Ranks the labels for each row. Columns are matched by name, and extra ones are ignored.
    pub fn predict(&self, features: &Features, runtime: &Runtime) -> Result<Rankings> {
        self.predict_in(Pool::Own, features, runtime)
    }

    pub(crate) fn predict_in(
        &self,
        pool: Pool,
        features: &Features,
        runtime: &Runtime,
    ) -> Result<Rankings> {
        limits::check_table(features.n_rows(), self.labels().count())?;
        let ranks = self.map(pool, features, Need::Ranks, runtime, &|evidence, all| {
            all.extend(&evidence.ranks)
        })?;
        Ok(Rankings { n_labels: self.labels().count(), ranks })
    }

    /// Gives each row's shortlist and rank intervals too. The model must be calibrated.
    pub fn predict_confidence(
        &self,
        features: &Features,
        runtime: &Runtime,
    ) -> Result<(Rankings, Vec<Confidence>)> {
        self.predict_confidence_in(Pool::Own, features, runtime)
    }

    pub(crate) fn predict_confidence_in(
        &self,
        pool: Pool,
        features: &Features,
        runtime: &Runtime,
    ) -> Result<(Rankings, Vec<Confidence>)> {
        let uncalibrated = || {
            Error::option(
                "confidence",
                "must be set when fitting, for shortlists and rank intervals",
            )
        };
        let calibration = self.calibration().ok_or_else(uncalibrated)?;
        limits::check_table(features.n_rows(), self.labels().count())?;
        let rows = self.map(pool, features, Need::Both, runtime, &|evidence, all| {
            all.push((evidence.ranks.clone(), calibration.apply(evidence)))
        })?;
        let (ranks, confidence): (Vec<_>, _) = rows.into_iter().unzip();
        Ok((Rankings { n_labels: self.labels().count(), ranks: ranks.concat() }, confidence))
    }

    /// Gives each row's pairwise probabilities too, which take the square of the labels in memory.
    pub fn predict_details(
        &self,
        features: &Features,
        runtime: &Runtime,
    ) -> Result<Vec<Prediction>> {
        limits::check_table(features.n_rows(), self.labels().count().pow(2))?;
        self.map(Pool::Own, features, Need::Both, runtime, &|evidence, all| {
            all.push(self.details(evidence))
        })
    }

    pub(super) fn details(&self, evidence: &Evidence) -> Prediction {
        let confidence = self.calibration().map(|calibration| calibration.apply(evidence));
        Prediction { confidence, ..Prediction::uncalibrated(evidence) }
    }

    pub(super) fn encoder<'a>(&'a self, features: &'a Features) -> Result<Encoder<'a>> {
        self.header.encoding.bind(features)
    }

    fn map<T: Clone + Send>(
        &self,
        pool: Pool,
        features: &Features,
        need: Need,
        runtime: &Runtime,
        push: Push<T>,
    ) -> Result<Vec<T>> {
        if let Pool::Callers = pool {
            return self.map_in_pool(features, need, runtime, push);
        }
        if features.n_rows() > INLINE_ROWS {
            return runtime.install(|| self.map_in_pool(features, need, runtime, push));
        }
        let queries = self.encoder(features)?.encode(&(0..features.n_rows()).collect::<Vec<_>>());
        let mut items = Vec::new();
        self.body.ranker.run(
            &queries,
            need,
            &mut Space::new(self.labels().count()),
            &mut |evidence| push(evidence, &mut items),
        );
        Ok(items)
    }

    /// Runs in the caller's thread pool.
    fn map_in_pool<T: Clone + Send>(
        &self,
        features: &Features,
        need: Need,
        runtime: &Runtime,
        push: Push<T>,
    ) -> Result<Vec<T>> {
        let (encoder, n_rows) = (self.encoder(features)?, features.n_rows());
        let per_slab = (SLAB_CELLS / (self.header.encoding.width() + self.labels().count())).max(1);
        let mut items = Vec::new();
        for start in (0..n_rows).step_by(per_slab) {
            runtime.report("predicting", start, n_rows);
            let queries =
                encoder.par_encode(&(start..n_rows.min(start + per_slab)).collect::<Vec<_>>())?;
            items.append(&mut self.body.ranker.map(&queries, need, runtime, push)?);
        }
        Ok(items)
    }
}
