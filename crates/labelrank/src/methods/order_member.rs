//! A member of the order in a blend of scores, as files of format 2 have it. None is fitted now.
//!
//! If `a` beats `b` with probability `p`, it is expected to gain `p margin(a, b) - (1 - p)
//! margin(b, a)` over it, where a margin is the mean size of such a win in training, times the share
//! of rows in which the two do not tie. The mean over `b` is how far `a` stands above the level of
//! its row, of which the order says nothing.

use crate::base::{Reader, Record, Result, Sequence, intact};
use crate::data::Observations;
use crate::features::{Neighbor, ScoreScale};
use crate::forecast::{Forecast, LabelSpace, Need, Predictor};
use crate::math::Matrix;
use crate::methods::{Fitted, Learner, Reads, Sizes};

pub(crate) struct OrderMember {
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

impl OrderMember {
    pub fn read(
        learner: &dyn Learner,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let (level, margins, rows): (f64, Matrix, Vec<u32>) = reader.read()?;
        intact(
            margins.has_shape(sizes.n_labels, sizes.n_labels)
                && margins.values().iter().chain([&level]).all(|it| it.abs() < 1e200)
                && rows.iter().all(|&row| (row as usize) < sizes.n_rows),
            "parameters",
        )?;
        intact(learner.reads() == Reads::Cases, "members")?;
        let inner = learner.read(reader, Sizes { n_rows: rows.len(), scale: None, ..sizes })?;
        Ok(Box::new(Self { scale, level, margins, rows, inner }))
    }
}

impl Fitted for OrderMember {
    fn predictor<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        let n_labels = self.margins.width();
        let (mut inner, mut said) = (self.inner.predictor(space), Forecast::new(n_labels));
        let factor = self.scale.direction.sign() / n_labels as f64;
        Box::new(move |queries, _, forecast, emit| {
            inner(queries, Need::Pairwise, &mut said, &mut |said| {
                let lead =
                    |a: usize, b: usize| said.pairwise.probability(a, b) * self.margins.row(a)[b];
                let gain = |a: usize| (0..n_labels).map(|b| lead(a, b) - lead(b, a)).sum::<f64>();
                forecast.outcomes.start((0..n_labels).map(|a| self.level + factor * gain(a)));
                forecast.pairwise.0.values_mut().copy_from_slice(said.pairwise.as_slice());
                forecast.rank_by_scores(self.scale.direction);
                emit(forecast);
            })
        })
    }

    fn working_bytes(&self, n_queries: usize) -> usize {
        self.inner.working_bytes(n_queries) + Forecast::working_bytes(self.margins.width())
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let own = (TAG, self.level, &self.margins, &self.rows);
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
