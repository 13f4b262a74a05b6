//! What each label is expected to yield and to cost, and how their outcomes vary together.

/// The most draws that stand for one query's distribution.
pub(crate) const MAX_DRAWS: usize = 512;

/// All in the user's units, and empty for a model that learned only the order.
#[derive(Default)]
pub(crate) struct Outcomes {
    /// Each label's expected score.
    pub scores: Vec<f64>,
    /// Each label's expected cost, if costs were learned.
    pub costs: Vec<f64>,
    /// Rows with a score for every label, within the range of the training scores. A model's
    /// draws have the mean `scores`, except under a cutoff: there each is a time below it or
    /// exactly PAR10, and their mean is only near.
    pub draws: Vec<f64>,
    /// One for each draw. They are positive and sum to 1.
    pub weights: Vec<f64>,
}

impl Outcomes {
    /// Sets the expected scores, and forgets the draws.
    pub fn start(&mut self, scores: impl Iterator<Item = f64>) {
        self.scores.clear();
        self.scores.extend(scores);
        self.draws.clear();
        self.weights.clear();
    }

    /// Each draw's weight and scores.
    pub fn draws(&self) -> impl Iterator<Item = (f64, &[f64])> + Clone {
        self.weights.iter().copied().zip(self.draws.chunks_exact(self.scores.len().max(1)))
    }
}
