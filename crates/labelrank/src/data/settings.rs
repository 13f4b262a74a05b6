//! The settings that are picked by name.

use crate::base::choice;

choice! {
    /// What a model learns, and ranks by.
    pub enum Objective for "objective" {
        /// The scores themselves: labels are ranked by the score to expect.
        Score,
        /// Only which label beats which.
        Order,
    }
}

choice! {
    /// What may be taken for granted about the data.
    pub enum Assume for "assume" {
        /// Which labels a row lacks has nothing to do with how it would rank them.
        RandomGaps,
    }
}

choice! {
    /// How numeric features are put on a common scale.
    #[derive(Default)]
    pub enum Scale for "scale" {
        /// Mean 0 and standard deviation 1 on the training rows.
        #[default]
        Standard,
        /// From 0 to 1 on the training rows.
        Minmax,
        /// As given.
        None,
        /// The normal scores of their ranks on the training rows.
        Quantile,
    }
}

choice! {
    /// What makes a training row near.
    #[derive(Default)]
    pub enum Distance for "distance" {
        /// The root of the summed squared differences.
        #[default]
        Euclidean,
        /// The summed absolute differences.
        Manhattan,
        /// One minus the cosine of the angle.
        Cosine,
        /// For fingerprints and counts: one minus the summed lesser cells over the summed greater ones.
        Jaccard,
        /// The features are the distances themselves, with a column for each training row.
        Precomputed,
    }
}

choice! {
    /// How much each of the nearest neighbors counts.
    #[derive(Default)]
    pub enum NeighborWeights for "neighbor_weights" {
        /// All the same.
        #[default]
        Uniform,
        /// Falling linearly with distance, from 1 for the nearest to 1/k for the k-th.
        Distance,
    }
}

choice! {
    /// The cost of putting a label outside its interval of possible ranks.
    #[derive(Default)]
    pub enum Loss for "loss" {
        /// The distance to the interval.
        #[default]
        L1,
        /// The squared distance to the interval.
        L2,
    }
}

choice! {
    /// The choice among assignments of equal, least loss.
    #[derive(Default)]
    pub enum TieBreak for "tie_break" {
        /// The one closest to the positions that the pairwise probabilities suggest.
        #[default]
        Evidence,
        /// The one closest to the order of the labels themselves.
        LabelOrder,
    }
}

choice! {
    /// How weighted training rows become one ranking.
    #[derive(Default)]
    pub enum Aggregate for "aggregate" {
        /// A pairwise vote.
        #[default]
        Vote,
        /// Interval loss and optimal assignment.
        Interval,
        /// A Plackett-Luce fit.
        Pl,
        /// A Mallows fit.
        Mallows,
    }
}
