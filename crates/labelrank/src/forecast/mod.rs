//! What a model believes about one case, and its decoding into a ranking. Methods fill a
//! [`Forecast`], and everything that a model answers is read from one.

mod costs;
mod decoder;
mod draws;
mod gains;
mod outcomes;
mod pairwise;
mod posterior;
mod space;
mod tie_rule;
mod ties;
mod votes;

#[cfg(test)]
mod decoder_tests;
#[cfg(test)]
mod outcome_tests;
#[cfg(test)]
mod posterior_tests;

pub(crate) use self::costs::RankCosts;
pub(crate) use self::decoder::Decoder;
pub(crate) use self::draws::{Draws, thin};
pub(crate) use self::gains::{Correlations, GainDraws};
pub(crate) use self::outcomes::{MAX_DRAWS, Outcomes};
pub use self::pairwise::Pairwise;
pub(crate) use self::posterior::Posterior;
pub(crate) use self::space::{LabelSpace, Mix, mean_of};
pub(crate) use self::ties::tied_ranks;
pub(crate) use self::votes::UtilityVotes;
use crate::base::limits;
use crate::data::{Direction, Offered, Points, TieBreak};
use crate::math::{assignment, sigmoid};

/// Fills the forecast for each query of a block in turn, and passes it on. It owns its buffers,
/// serves one thread, and starts no others.
pub(crate) type Predictor<'a> =
    Box<dyn FnMut(&Points, Need, &mut Forecast, &mut dyn FnMut(&mut Forecast)) + 'a>;

/// Which parts of the [`Forecast`] a caller will read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// What a ranking is decoded from.
    Ranks,
    Pairwise,
    Both,
    /// The ranking, and the joint distribution of the outcomes.
    Draws,
}

impl Need {
    pub fn ranks(self) -> bool {
        self != Self::Pairwise
    }

    pub fn pairwise(self) -> bool {
        matches!(self, Self::Pairwise | Self::Both)
    }

    pub fn draws(self) -> bool {
        self == Self::Draws
    }
}

/// The part of the [`Forecast`] that a ranking follows from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RankBy {
    Pairwise,
    /// The `evidence` rule for equal costs reads the pairwise probabilities too.
    Costs(TieBreak),
    Utilities,
    Center,
}

/// It is overwritten for each query. Only the parts that were [needed](Need) are of meaning.
pub(crate) struct Forecast {
    n_labels: usize,
    pub rank_by: RankBy,
    /// It has no pair if labels are [too many](Self::has_pairs).
    pub pairwise: Pairwise,
    pub costs: RankCosts,
    /// For each label; more is better.
    pub utilities: Vec<f64>,
    /// Each label's rank, from a method that estimates a ranking itself.
    pub center: Vec<u16>,
    /// Expected scores and costs are there whatever the need.
    pub outcomes: Outcomes,
    /// Whether each label is available; empty if all are.
    pub available: Vec<bool>,
    /// Each label's chance of being best, from a blend that has more than its pairs show; else empty.
    pub first: Vec<f64>,
    /// Whether it follows the earlier results of the query's unit.
    pub is_known: bool,
}

impl Forecast {
    pub fn new(n_labels: usize) -> Self {
        Self {
            n_labels,
            rank_by: RankBy::Pairwise,
            pairwise: Pairwise::even(if Self::has_pairs(n_labels) { n_labels } else { 1 }),
            costs: RankCosts::default(),
            utilities: Vec::new(),
            center: Vec::new(),
            outcomes: Outcomes::default(),
            available: Vec::new(),
            first: Vec::new(),
            is_known: false,
        }
    }

    /// Past the limit, labels are ranked by their expected scores alone.
    pub fn has_pairs(n_labels: usize) -> bool {
        n_labels <= limits::MAX_LABELS
    }

    /// At most the bytes that one thread takes to gather and decode a forecast: the pairwise table,
    /// a tally, three tables of costs and the tie rule's distances. Two more stand for freed ones
    /// that the heap keeps, and cannot use again once a small allocation has cut into them.
    pub fn working_bytes(n_labels: usize) -> usize {
        8 * size_of::<f64>() * (n_labels.min(limits::MAX_LABELS) + 2 * assignment::LANES).pow(2)
    }

    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    #[inline]
    pub fn is_available(&self, label: usize) -> bool {
        self.available.get(label).is_none_or(|&it| it)
    }

    /// Makes the labels that are not offered lose to all that are.
    pub fn restrict(&mut self, offered: Offered, need: Need) {
        let (available, n_labels) = (&mut self.available, self.n_labels);
        available.clear();
        if offered.count == n_labels {
            return;
        }
        available.resize(n_labels, false);
        (0..offered.count).for_each(|slot| available[offered.label(slot)] = true);
        if need.pairwise() || matches!(self.rank_by, RankBy::Pairwise | RankBy::Costs(_)) {
            let values = self.pairwise.0.values_mut();
            for absent in (0..n_labels).filter(|&label| !available[label]) {
                for other in 0..n_labels {
                    let p = if available[other] { 0.0 } else { 0.5 };
                    values[absent * n_labels + other] = p;
                    values[other * n_labels + absent] = 1.0 - p;
                }
            }
        }
    }

    /// Each label's chance of being best. It needs the pairwise probabilities.
    pub fn first_chances(&self) -> Vec<f64> {
        match self.first.is_empty() {
            true => self.pairwise.first_chances(|label| self.is_available(label)),
            false => self.first.clone(),
        }
    }

    #[inline]
    pub fn set_utilities(&mut self, utilities: impl Iterator<Item = f64>) {
        self.rank_by = RankBy::Utilities;
        self.utilities.clear();
        self.utilities.extend(utilities);
    }

    /// Also sets the pairwise probabilities that follow from them, if those are needed.
    #[inline]
    pub fn follow_utilities(&mut self, utilities: &[f64], need: Need) {
        self.set_utilities(utilities.iter().copied());
        if need.pairwise() {
            self.pairwise.fill(|a, b| sigmoid(utilities[a] - utilities[b]));
        }
    }

    /// Fills the rest from the outcomes, whose draws count as `n_votes` rows.
    pub fn follow_outcomes(&mut self, need: Need, direction: Direction, n_votes: f64) {
        self.rank_by_scores(direction);
        if need.pairwise() {
            self.outcomes.vote(direction, n_votes, &mut self.pairwise);
        }
    }

    /// By expected score, and then in label order. Scores may span many orders of magnitude, so
    /// none are rounded.
    pub fn rank_by_scores(&mut self, direction: Direction) {
        let gain = |label: usize| direction.sign() * self.outcomes.scores[label] + 0.0;
        let mut order = Vec::from_iter(0..self.n_labels());
        order.sort_by(|&a, &b| gain(b).total_cmp(&gain(a)));
        self.rank_by = RankBy::Center;
        self.center.resize(order.len(), 0);
        order.into_iter().zip(1..).for_each(|(label, rank)| self.center[label] = rank);
    }

    #[inline]
    pub fn set_center(&mut self, ranks: &[u16]) {
        self.rank_by = RankBy::Center;
        self.center.clear();
        self.center.extend_from_slice(ranks);
    }
}
