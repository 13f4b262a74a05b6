//! `constant-score`, and `constant` on scores: the same expectation for every case.

use super::{ScoreLearner, conclude};
use crate::evidence::{Evidence, MAX_DRAWS, Need};
use crate::learner::{Fitted, Predictor, Sizes, query_by_query};
use crate::outcome::{Draws, DrawsRecord, ScoreCandidate, ScoreScale, ScoreValidation};
use crate::stored::{List, Reader, Record, intact};
use crate::training::Training;
use crate::{Direction, Options, Result, Runtime};

pub(super) enum Mean {
    /// Of the cells that were observed. A label without any gets the worst score.
    OfObserved,
    /// With the holes filled, which allows for the rows that each label happened to be tried on.
    OfImputed,
}

struct MeanScores {
    scale: ScoreScale,
    n_rows: usize,
    means: Vec<f64>,
    draws: Draws,
}

/// The record is the means and the draws.
const TAG: u8 = 16;

impl Mean {
    fn of(&self, training: &Training, seed: u64) -> Result<Vec<f64>> {
        let measured = training.measured()?;
        let (scale, weight) = (measured.scale, |row| training.weight(row));
        let means = match self {
            Self::OfObserved => measured.scores.column_means(weight),
            Self::OfImputed => training.score_table(seed)?.means().column_means(weight),
        };
        let worst =
            if scale.direction == Direction::LowerIsBetter { scale.high } else { scale.low };
        Ok(means.into_iter().map(|it| if it.is_nan() { worst } else { scale.bound(it) }).collect())
    }
}

impl ScoreLearner for Mean {
    fn settings(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn offer(&self, _: &Training, options: Options) -> Option<Options> {
        Some(options)
    }

    fn search(
        &self,
        validation: &ScoreValidation,
        options: &Options,
        _: &Runtime,
    ) -> Result<ScoreCandidate> {
        let means = validation.per_fold(|rows| self.of(rows, options.seed))?;
        validation.candidate(
            options.clone(),
            || (),
            |(), fold, _, scores| scores.copy_from_slice(&means[fold]),
        )
    }

    fn fit(&self, training: &Training, options: &Options, _: &Runtime) -> Result<Box<dyn Fitted>> {
        let table = training.score_table(options.seed)?;
        Ok(Box::new(MeanScores {
            scale: table.scale,
            n_rows: training.n_rows(),
            means: self.of(training, options.seed)?,
            draws: Draws::new(training, &table, MAX_DRAWS, |_, _| {})?,
        }))
    }

    fn read(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let (means, draws): (List<f64>, DrawsRecord) = reader.read()?;
        let (means, draws) = (means.into_vec(), Draws::from_record(draws, sizes.n_labels)?);
        let are_scores = means.iter().chain(draws.values.values()).all(|&it| scale.holds(it));
        intact(means.len() == sizes.n_labels && are_scores, "scores")?;
        Ok(Box::new(MeanScores { scale, n_rows: sizes.n_rows, means, draws }))
    }
}

impl MeanScores {
    fn fill(&self, need: Need, evidence: &mut Evidence) {
        evidence.outcomes.start(self.means.iter().copied());
        if need != Need::Ranks {
            evidence.outcomes.draws.extend_from_slice(self.draws.values.values());
            evidence.outcomes.weights.extend_from_slice(&self.draws.weights);
        }
        conclude(evidence, need, &self.scale, self.n_rows.min(MAX_DRAWS) as f64);
    }
}

impl Fitted for MeanScores {
    fn predictor(&self) -> Predictor<'_> {
        // The vote is the same for every query.
        let mut voted = None;
        query_by_query(move |_, need, evidence| match &voted {
            Some(pairwise) if need.pairwise() => {
                self.fill(Need::Ranks, evidence);
                evidence.pairwise.clone_from(pairwise);
            }
            _ => {
                self.fill(need, evidence);
                voted = need.pairwise().then(|| evidence.pairwise.clone());
            }
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, List::lent(&self.means), self.draws.to_record())))
    }
}
