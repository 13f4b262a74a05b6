//! What can be wrong with a row.

use crate::data::Labels;

/// Why a row was refused. Fields count labels from 0; messages count them from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ObservationError {
    /// A preference contradicts the rest of the row.
    #[error("{}", self.describe(|label| format!("label {}", label + 1)))]
    #[non_exhaustive]
    Cycle {
        /// The label said to be better.
        winner: usize,
        /// The label said to be worse, which the row also puts above or level with the winner.
        loser: usize,
    },
    /// A rank is negative or infinite.
    #[error("{}", self.describe(|label| format!("label {}", label + 1)))]
    #[non_exhaustive]
    Rank {
        /// The label.
        label: usize,
        /// The value given as its rank.
        value: f64,
    },
    /// The row does not fit the table: it has other labels, or the table is full.
    #[error("{0}")]
    Size(String),
}

impl ObservationError {
    /// The message with the labels' names in it.
    pub fn message(&self, labels: &Labels) -> String {
        self.describe(|label| format!("{:?}", labels.names().get(label).map_or("", String::as_str)))
    }

    fn describe(&self, name: impl Fn(usize) -> String) -> String {
        match *self {
            Self::Cycle { winner, loser } => format!(
                "the preferences form a cycle: {} is above {}, but also below it or tied with it",
                name(winner),
                name(loser)
            ),
            Self::Rank { label, value } => format!(
                "the rank of {} is {value}; ranks are finite and not negative (1 is best)",
                name(label)
            ),
            Self::Size(ref message) => message.clone(),
        }
    }
}
