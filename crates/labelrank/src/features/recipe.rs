//! What a method asks of its training set.

use crate::data::{Distance, Objective, Scale};

#[derive(Clone, Copy)]
pub(crate) struct Recipe {
    pub objective: Objective,
    pub scale: Scale,
    /// That of a method of nearest neighbors.
    pub distance: Option<Distance>,
    pub levels: Levels,
    /// Whether a skewed or wild column gets a curve that tames it.
    pub tames_columns: bool,
    /// Whether a wild feature harms the method, and so gets a notice.
    pub minds_wild_cells: bool,
    /// Whether the fit draws nothing at random, so that the order of rows and columns is idle.
    pub is_settled: bool,
    /// Whether rows are held out even so, to calibrate.
    pub calibrates: bool,
    /// Whether it gives standard errors, which go by unit.
    pub has_errors: bool,
    pub seed: u64,
}

/// What becomes of a category's levels past the most frequent.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Levels {
    /// They count as unknown, with a notice.
    Cut,
    /// The method reads no feature.
    Unread,
    /// They are sparse features.
    Sparse,
    /// The same, and all categories share a fixed number of indicators.
    Rationed,
}

impl Recipe {
    pub fn new(objective: Objective, scale: Scale) -> Self {
        Self {
            objective,
            scale,
            distance: None,
            levels: Levels::Cut,
            tames_columns: false,
            minds_wild_cells: true,
            is_settled: false,
            calibrates: false,
            has_errors: false,
            seed: 0,
        }
    }
}
