//! What a user should know about a table, short of an error.

mod sentences;

use labelrank::internal::{Flags, Wording};

use crate::wording::{Phrase, Tally};

/// One thing to tell. Each interface words it in its own terms, through [`Wording`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the sentence of each variant says what it is")]
pub enum Notice {
    // The table as such.
    File { file: String, words: Phrase },
    Plain(String),

    // Cases.
    RepeatedId { id: String, line: u64 },

    // Features.
    LeftOut { columns: Vec<String>, reason: Reason },
    Doubtful { column: String, doubt: Doubt },
    MoreDoubtful { n_columns: usize },
    UnseenCategories { column: String, rows: Tally, levels: Vec<String> },

    // Labels.
    LabelLikeNoAnswer { label: String },
    LabelInForeignNotation { label: String },
    LabelLikeSlip { rare: (String, usize), common: (String, usize) },
    LabelsWithoutColumn { labels: Vec<String> },

    // Rankings.
    AbsentLabels(Tally),
    LoneLabels(Tally),
    SkippedChoices(Tally),
    SkippedRanks(Tally),
    RanksFromZero,
    Averaged { n_pairs: usize },

    // Predictions.
    MatchedByPosition,
    CompletedPredictions(usize),
    SparePredictions(usize),
}

/// Why a column is no feature.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the words of each variant say what it is")]
pub enum Reason {
    Ignored,
    Unnamed,
    HoldsRankings,
    AlsoInFeatures,
    VariesWithinId,
    Empty,
    Constant,
    NearlyUnique,
    /// Nearly unique, and likely not meant as text.
    Lookalike(Lookalike),
}

/// What a column of text resembles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the words of each variant say what it is")]
pub enum Lookalike {
    Numbers,
    NumbersWithUnits,
    Dates,
}

/// Why a feature that is kept may not be what the user thinks.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the words of each variant say what it is")]
pub enum Doubt {
    LikelyId,
    WildValue { value: f64, others: (f64, f64) },
    Lookalike(Lookalike),
    CaseTwins(String, String),
}

impl From<String> for Notice {
    fn from(sentence: String) -> Self {
        Self::Plain(sentence)
    }
}

/// The notices in the command's terms, as the Rust API and JSON give them.
pub fn sentences(notices: &[Notice]) -> Vec<String> {
    notices.iter().map(|notice| notice.words(&Flags)).collect()
}
