//! The same distribution of scores for every case: that of the training rows.

use crate::base::{Reader, Record, Result, intact};
use crate::data::Direction;
use crate::features::{ScoreScale, Training};
use crate::forecast::{Draws, Forecast, LabelSpace, MAX_DRAWS, Need, Predictor};
use crate::methods::{Fitted, Sizes, query_by_query};

/// The baseline keeps more rows than other forecasts have draws, up to so many rows and cells, so
/// that its portfolios and schedules are the best fixed ones.
const BASELINE_ROWS: usize = 5_000;
const BASELINE_CELLS: usize = 1 << 18;
/// The record is the means and the draws.
const TAG: u8 = 16;

pub(super) struct MeanScores {
    direction: Direction,
    n_rows: usize,
    means: Vec<f64>,
    draws: Draws,
}

impl MeanScores {
    /// Under the plain mean, a label without any score gets the worst.
    pub fn new(training: &Training, is_plain_mean: bool, seed: u64) -> Result<Self> {
        let (table, n_rows) = (training.score_table(seed)?, training.n_rows());
        let (cells, most) = match is_plain_mean {
            true => (
                &table.observed,
                (BASELINE_CELLS / training.n_labels()).clamp(MAX_DRAWS, BASELINE_ROWS),
            ),
            false => (table.means(), MAX_DRAWS),
        };
        let scale = table.scale;
        let worst =
            if scale.direction == Direction::LowerIsBetter { scale.high } else { scale.low };
        let means = training.label_means(cells).into_iter();
        let means =
            means.map(|mean| if mean.is_nan() { worst } else { scale.bound(mean) }).collect();
        Ok(Self {
            direction: scale.direction,
            n_rows,
            means,
            draws: Draws::new(training, most, seed)?.0,
        })
    }

    pub fn read(reader: &mut Reader, sizes: Sizes, scale: ScoreScale) -> Result<Self> {
        reader.expect_tag(TAG)?;
        let (means, draws): (Vec<f64>, _) = (reader.read()?, Draws::read(reader, sizes.n_labels)?);
        let are_scores = means.iter().chain(draws.values.values()).all(|&it| scale.holds(it));
        intact(means.len() == sizes.n_labels && are_scores, "scores")?;
        Ok(Self { direction: scale.direction, n_rows: sizes.n_rows, means, draws })
    }

    fn fill(&self, need: Need, forecast: &mut Forecast) {
        forecast.outcomes.start(self.means.iter().copied());
        if need != Need::Ranks {
            forecast.outcomes.draws.extend_from_slice(self.draws.values.values());
            forecast.outcomes.weights.extend_from_slice(&self.draws.weights);
        }
        forecast.follow_outcomes(need, self.direction, self.n_rows.min(MAX_DRAWS) as f64);
    }
}

impl Fitted for MeanScores {
    fn predictor<'a>(&'a self, _: &'a LabelSpace) -> Predictor<'a> {
        // The vote is the same for every query.
        let mut voted = None;
        query_by_query(move |_, need, forecast| match &voted {
            Some(pairwise) if need.pairwise() => {
                self.fill(Need::Ranks, forecast);
                forecast.pairwise.clone_from(pairwise);
            }
            _ => {
                self.fill(need, forecast);
                voted = need.pairwise().then(|| forecast.pairwise.clone());
            }
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, &self.means, &self.draws)))
    }
}
