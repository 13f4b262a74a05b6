//! What a user should know of a fit, short of an error.

use crate::terms::{Terms, Wording};

/// A fit has at most one notice of each variant.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// A method that reads features was given none.
    NoFeatures,
    /// More neighbors were asked for than there are rows.
    FewerRowsThanNeighbors {
        /// The neighbors asked for.
        n_neighbors: usize,
        /// The usable rows.
        n_rows: usize,
    },
    /// Too little was held out to calibrate at the confidence asked for.
    ShortCalibration {
        /// The confidence.
        level: f64,
        /// What there is too little of.
        unit: CalibrationUnit,
        /// How many the confidence needs.
        needed: usize,
        /// How many there are.
        found: usize,
    },
}

/// What a calibration counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CalibrationUnit {
    /// Rows that determine a best label.
    ShortlistRows,
    /// Rows that determine every rank.
    IntervalRows,
    /// Groups of rows.
    Groups,
}

impl Notice {
    pub(crate) fn of_neighbors(n_neighbors: Option<usize>, n_rows: usize) -> Option<Self> {
        let n_neighbors = n_neighbors.filter(|&k| k > n_rows)?;
        Some(Self::FewerRowsThanNeighbors { n_neighbors, n_rows })
    }
}

impl Wording for Notice {
    fn words(&self, _: &dyn Terms) -> String {
        match *self {
            Self::NoFeatures => "there are no features, so every case gets the same ranking".into(),
            Self::FewerRowsThanNeighbors { n_neighbors, n_rows } => format!(
                "{n_neighbors} neighbors are more than the usable rows ({n_rows}), so every row is a neighbor of every case"
            ),
            Self::ShortCalibration { level, unit, needed, found } => {
                let (what, effect) = match unit {
                    CalibrationUnit::ShortlistRows => (
                        "complete or top-k rows",
                        "shortlists hold all labels and intervals all ranks",
                    ),
                    CalibrationUnit::IntervalRows => {
                        ("complete rows", "every interval spans all ranks")
                    }
                    CalibrationUnit::Groups => (
                        "groups",
                        "on a new group, shortlists and intervals may hold the truth less often",
                    ),
                };
                format!(
                    "confidence {level} needs {needed} {what} to calibrate on, and has {found}; {effect}"
                )
            }
        }
    }
}
