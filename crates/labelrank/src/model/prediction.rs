//! Predicting for a table of queries.

use super::Model;
use crate::base::{Error, Result, Runtime, limits, memory};
use crate::data::{Features, Offers, Rankings, Ranks, Scores};
use crate::features::Encoder;
use crate::fit::{Confidence, Reading};
use crate::forecast::{Need, Pairwise};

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
    /// Each label's chance of being best; 0 if it is not available. They sum to 1.
    pub p_first: Vec<f64>,
    /// The shortlist and rank intervals, if the model is calibrated.
    pub confidence: Option<Confidence>,
    /// Each label's expected score, if the model learned scores.
    pub scores: Option<Vec<f64>>,
    /// Each label's expected cost, if the model learned costs.
    pub costs: Option<Vec<f64>>,
}

impl Prediction {
    pub(crate) fn uncalibrated(ranks: &[u16], pairwise: &Pairwise) -> Self {
        Self {
            ranks: Ranks(ranks.to_vec()),
            pairwise: pairwise.clone(),
            p_first: pairwise.first_chances(|_| true),
            confidence: None,
            scores: None,
            costs: None,
        }
    }

    /// At most the bytes of one, with its pairwise table if that is needed.
    pub(crate) fn n_bytes(n_labels: usize, need: Need) -> usize {
        let table = if need.pairwise() { size_of::<f64>() * n_labels * n_labels } else { 0 };
        3 * size_of::<Self>() + 32 * n_labels + table
    }
}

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
        let reading = Reading {
            need: Need::Ranks,
            bytes: 2 * size_of::<u16>() * self.labels().count(),
            push: &|_, forecast, decoder, all| all.extend_from_slice(decoder.ranks(forecast)),
        };
        let ranks = self.map(pool, features, &reading, runtime)?;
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
        let n_labels = self.labels().count();
        let reading = Reading {
            need: Need::Both,
            bytes: Prediction::n_bytes(n_labels, Need::Ranks),
            push: &|_, forecast, decoder, all| {
                let ranks = decoder.ranks(forecast);
                all.push((ranks.to_vec(), calibration.apply(ranks, forecast)))
            },
        };
        let rows = self.map(pool, features, &reading, runtime)?;
        let mut ranks = memory::with_capacity(rows.len() * n_labels)?;
        rows.iter().for_each(|row| ranks.extend_from_slice(&row.0));
        Ok((Rankings { n_labels, ranks }, memory::collect(rows.into_iter().map(|row| row.1))?))
    }

    /// Gives each row's pairwise probabilities too, which take the square of the labels in memory.
    pub fn predict_details(
        &self,
        features: &Features,
        runtime: &Runtime,
    ) -> Result<Vec<Prediction>> {
        limits::check_table(features.n_rows(), self.labels().count().pow(2))?;
        let reading = Reading {
            need: Need::Both,
            bytes: Prediction::n_bytes(self.labels().count(), Need::Both),
            push: &|_, forecast, decoder, all| {
                let (ranks, pairwise) = (decoder.ranks(forecast), &forecast.pairwise);
                let confidence = self.calibration().map(|it| it.apply(ranks, forecast));
                let learned = |values: &[f64]| (!values.is_empty()).then(|| values.to_vec());
                let (scores, costs) =
                    (learned(&forecast.outcomes.scores), learned(&forecast.outcomes.costs));
                let (ranks, pairwise) = (Ranks(ranks.to_vec()), pairwise.clone());
                let p_first = forecast.first_chances();
                all.push(Prediction { ranks, pairwise, p_first, confidence, scores, costs })
            },
        };
        self.map(Pool::Own, features, &reading, runtime)
    }

    /// For each row, each label's chance of being best.
    pub fn predict_first(&self, features: &Features, runtime: &Runtime) -> Result<Vec<Vec<f64>>> {
        limits::check_table(features.n_rows(), self.labels().count())?;
        let reading = Reading {
            need: Need::Pairwise,
            bytes: Prediction::n_bytes(self.labels().count(), Need::Ranks),
            push: &|_, forecast, _, all| all.push(forecast.first_chances()),
        };
        self.map(Pool::Own, features, &reading, runtime)
    }

    pub(super) fn bind<'a>(&'a self, features: &'a Features<'a>) -> Result<Encoder<'a>> {
        if let Some(results) = features.history().map(|it| &it.results) {
            if !self.knows_units() {
                return Err(Self::lacks_units());
            }
            if results.labels() != self.labels()
                || self
                    .direction()
                    .is_some_and(|it| Some(it) != results.scores().map(Scores::direction))
            {
                return Err(Error::option(
                    "observed",
                    "must have the model's labels in their order, and scores of its direction if it learned any",
                ));
            }
        }
        match (features.offers().map(Offers::n_labels), self.labels().count()) {
            (Some(found), own) if found != own => Err(Error::Data(format!(
                "the offers are of {found} labels, but the model has {own}"
            ))),
            _ => self.encoding.bind(features),
        }
    }

    pub(crate) fn map<T: Send>(
        &self,
        pool: Pool,
        features: &Features,
        reading: &Reading<T>,
        runtime: &Runtime,
    ) -> Result<Vec<T>> {
        if reading.need != Need::Ranks || features.history().is_some() {
            self.check_has_pairs()?;
        }
        let (encoder, n_rows) = (self.bind(features)?, features.n_rows());
        match pool {
            Pool::Callers => self.map_in_pool(&encoder, n_rows, reading, runtime),
            Pool::Own if n_rows > INLINE_ROWS => {
                runtime.install(|| self.map_in_pool(&encoder, n_rows, reading, runtime))
            }
            Pool::Own => {
                let rows = Vec::from_iter(0..n_rows);
                self.ranker.map_few(&encoder.encode(&rows), &rows, reading)
            }
        }
    }

    /// Runs in the caller's thread pool.
    fn map_in_pool<T: Send>(
        &self,
        encoder: &Encoder,
        n_rows: usize,
        reading: &Reading<T>,
        runtime: &Runtime,
    ) -> Result<Vec<T>> {
        // A result that cannot fit is refused before the work.
        memory::require_for::<u8>(n_rows.saturating_mul(reading.bytes))?;
        let per_label = 1 + self.varying_columns().len();
        let per_slab =
            (SLAB_CELLS / (self.encoding.width() + per_label * self.labels().count())).max(1);
        let mut items = Vec::new();
        for start in (0..n_rows).step_by(per_slab) {
            runtime.report("predicting", start, n_rows);
            let rows = memory::collect(start..n_rows.min(start + per_slab))?;
            self.ranker.map(&encoder.par_encode(&rows)?, &rows, reading, runtime, &mut items)?;
        }
        Ok(items)
    }
}
