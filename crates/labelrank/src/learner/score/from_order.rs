//! A learner of the order as a member of a blend of scores.
//!
//! If `a` beats `b` with probability `p`, it is expected to gain `p margin(a, b) - (1 - p)
//! margin(b, a)` over it, where a margin is the mean size of such a win in training, times the share
//! of rows in which the two do not tie. The mean over `b` is how far `a` stands above the level of
//! its row, of which the order says nothing.

use super::ScoreLearner;
use super::mean::Mean;
use crate::data::{Matrix, Observations, Shape};
use crate::evidence::{Evidence, Need};
use crate::learner::{Fitted, Learner, Predictor, Sizes};
use crate::neighborhood::Neighbor;
use crate::outcome::{ScoreCandidate, ScoreScale, ScoreValidation};
use crate::stored::{List, Reader, Record, Sequence, intact, v1};
use crate::training::Training;
use crate::{Options, Result, Runtime, memory};

/// Margins are taken from as many rows as this many comparisons allow.
const MAX_COMPARISONS: usize = 1 << 25;

pub(crate) struct FromOrder {
    scale: ScoreScale,
    /// The mean of all scores.
    level: f64,
    margins: Matrix,
    /// The training rows that state a preference, which are those of `inner`.
    rows: Vec<u32>,
    inner: Box<dyn Fitted>,
}

/// The record is the level, the margins and the rows, and then the learner's own.
const TAG: u8 = 19;

impl FromOrder {
    /// The rows that state a preference, and a training set of them, if there is any.
    pub fn ordered(training: &Training) -> Result<Option<(Vec<usize>, Training)>> {
        let mut rows = memory::collect(0..training.n_rows())?;
        rows.retain(|&row| training.observations.shape(row) != Shape::Unusable);
        if rows.is_empty() {
            return Ok(None);
        }
        let ordered = Training { outcomes: None, ..training.clone() };
        let ordered = if rows.len() < training.n_rows() { ordered.select(&rows)? } else { ordered };
        Ok(Some((rows, ordered)))
    }

    /// A fold in which no row states a preference gives the mean scores.
    pub fn fit(
        learner: &dyn Learner,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let Some((rows, ordered)) = Self::ordered(training)? else {
            return Mean::OfImputed.fit(training, options, runtime);
        };
        let table = training.score_table(options.seed)?;
        let means = table.means().column_means(|row| training.weight(row));
        Ok(Box::new(Self {
            scale: table.scale,
            level: means.iter().sum::<f64>() / means.len() as f64,
            margins: margins(training, options.seed)?,
            rows: memory::collect(rows.iter().map(|&row| row as u32))?,
            inner: learner.fit(&ordered, options, runtime)?,
        }))
    }

    /// What settings that are all tuned expect for the held-out rows.
    pub fn held_out(
        learner: &dyn Learner,
        validation: &ScoreValidation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<ScoreCandidate> {
        let fits = validation.per_fold(|rows| Self::fit(learner, rows, options, runtime))?;
        let n_labels = validation.tested.n_labels();
        memory::require_per_thread(Evidence::working_bytes(n_labels))?;
        let buffers =
            || (Vec::from_iter(fits.iter().map(|it| it.predictor())), Evidence::new(n_labels));
        validation.candidate(
            options.clone(),
            buffers,
            |(predictors, evidence), fold, row, scores| {
                let query = validation.tested.points.select(&[row]);
                predictors[fold](&query, Need::Ranks, evidence, &mut |evidence| {
                    scores.copy_from_slice(&evidence.outcomes.scores)
                });
            },
        )
    }

    pub fn read(
        learner: &dyn Learner,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let (level, margins, rows): (f64, v1::Matrix, List<u32>) = reader.read()?;
        let (margins, rows) = (Matrix::from_record(margins)?, rows.into_vec());
        intact(
            margins.has_shape(sizes.n_labels, sizes.n_labels)
                && margins.values().iter().chain([&level]).all(|it| it.abs() < 1e200)
                && rows.iter().all(|&row| (row as usize) < sizes.n_rows),
            "parameters",
        )?;
        let inner = learner.read(reader, Sizes { n_rows: rows.len(), ..sizes })?;
        Ok(Box::new(Self { scale, level, margins, rows, inner }))
    }
}

/// Each pair counts one more win of the size that is usual among all pairs.
fn margins(training: &Training, seed: u64) -> Result<Matrix> {
    let (table, n_labels) = (training.score_table(seed)?, training.n_labels());
    let (sign, all) = (table.scale.direction.sign(), table.completions());
    let stride = (all.height() * n_labels.pow(2)).div_ceil(MAX_COMPARISONS);
    let (mut gains, mut wins) = (
        Matrix::<f64>::try_zeros(n_labels, n_labels)?,
        Matrix::<f64>::try_zeros(n_labels, n_labels)?,
    );
    let mut total = 0.0;
    for (index, scores) in all.rows().enumerate().step_by(stride) {
        let weight = training.weight(index / table.n_completions()) / table.n_completions() as f64;
        total += weight;
        for ((gains, wins), own) in gains.rows_mut().zip(wins.rows_mut()).zip(scores) {
            for ((gain, wins), other) in gains.iter_mut().zip(wins).zip(scores) {
                let lead = (sign * (own - other)).max(0.0);
                *gain += weight * lead;
                *wins += if lead > 0.0 { weight } else { 0.0 };
            }
        }
    }
    let usual = gains.values().iter().sum::<f64>() / wins.values().iter().sum::<f64>().max(1e-300);
    for (a, b) in (0..n_labels).flat_map(|a| (0..n_labels).map(move |b| (a, b))) {
        let untied = (wins.row(a)[b] + wins.row(b)[a]) / total;
        gains.row_mut(a)[b] = untied * (gains.row(a)[b] + usual) / (wins.row(a)[b] + 1.0);
    }
    Ok(gains)
}

impl Fitted for FromOrder {
    fn predictor(&self) -> Predictor<'_> {
        let n_labels = self.margins.width();
        let (mut inner, mut said) = (self.inner.predictor(), Evidence::new(n_labels));
        let factor = self.scale.direction.sign() / n_labels as f64;
        Box::new(move |queries, _, evidence, emit| {
            inner(queries, Need::Pairwise, &mut said, &mut |said| {
                let lead =
                    |a: usize, b: usize| said.pairwise.probability(a, b) * self.margins.row(a)[b];
                let gain = |a: usize| (0..n_labels).map(|b| lead(a, b) - lead(b, a)).sum::<f64>();
                evidence.outcomes.start((0..n_labels).map(|a| self.level + factor * gain(a)));
                evidence.pairwise.0.values_mut().copy_from_slice(said.pairwise.as_slice());
                evidence.rank_by_scores(self.scale.direction);
                emit(evidence);
            })
        })
    }

    fn working_bytes(&self, n_queries: usize) -> usize {
        self.inner.working_bytes(n_queries) + Evidence::working_bytes(self.margins.width())
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let own = (TAG, self.level, self.margins.to_record(), List::lent(&self.rows));
        Ok(Box::new(Sequence(vec![Box::new(own), self.inner.record()?])))
    }

    fn rows(&self) -> Option<&Observations> {
        self.inner.rows()
    }

    fn training_row(&self, row: usize) -> usize {
        self.rows[row] as usize
    }

    fn neighbors(&self, query: &[f64]) -> Vec<(Neighbor, Option<f64>)> {
        self.inner.neighbors(query)
    }
}
