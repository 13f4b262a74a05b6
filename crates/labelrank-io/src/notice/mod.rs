//! What a user should know about a table, short of an error.

mod sentences;

use crate::wording::{Phrase, Tally};

/// One thing to tell. It displays as a sentence that names options as the command's flags.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the sentence of each variant says what it is")]
pub enum Notice {
    // The table as such.
    File { file: String, words: Phrase },

    // Cases.
    ImpliedGroup { column: String, n_groups: usize },
    SkippedWithoutId(Tally),

    // Features.
    LeftOut { columns: Vec<String>, reason: Reason },
    Varying(Vec<Difference>),

    Doubtful { column: String, doubt: Doubt },
    MoreDoubtful { n_columns: usize },
    UnseenCategories { column: String, rows: Tally, levels: Vec<String> },
    BlankVarying { column: String, cells: Tally },

    // Labels.
    LabelLikeSlip { rare: (String, usize), common: (String, usize) },
    LabelsWithoutColumn { labels: Vec<String> },

    // Rankings.
    AbsentLabels(Tally),
    NothingChosen(Tally),
    Contradictions(Tally),
    SkippedChoices(Tally),
    SkippedRanks(Tally),
    ShortTimeOuts(usize),
    Averaged { n_pairs: usize },

    // Feature steps.
    FreeFeatures,
    NoFeatureCosts,
    RequiredSteps(Vec<String>),

    // Results so far.
    UnreadColumns(Vec<String>),
    SpareResults { id: String, cases: Tally },
    AllStrangers { result: String, case: String },

    // Predictions.
    MatchedByPosition,
    IdCellsByPosition,
    CompletedPredictions(usize),
    SparePredictions(usize),
    SpareLabels(Vec<String>),
}

/// A column's first cell that differs from an earlier one with the same id.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Difference {
    pub column: String,
    pub cell: String,
    pub place: Tally,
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
    OnlyErrors,
    Constant,
    LikeId,
    OtherAnswer,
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
    WildValue { value: f64, others: (f64, f64) },
    Lookalike(Lookalike),
    CaseTwins(String, String),
}

impl Notice {
    /// Makes its places rows in place of lines, if the table `counts_rows`.
    pub(crate) fn counting_rows(mut self, counts_rows: bool) -> Self {
        match &mut self {
            Self::UnseenCategories { rows: tally, .. }
            | Self::SpareResults { cases: tally, .. }
            | Self::SkippedWithoutId(tally)
            | Self::AbsentLabels(tally)
            | Self::Contradictions(tally)
            | Self::SkippedChoices(tally)
            | Self::SkippedRanks(tally) => tally.counts_rows = counts_rows,
            Self::Varying(cells) => {
                cells.iter_mut().for_each(|cell| cell.place.counts_rows = counts_rows);
            }
            _ => {}
        }
        self
    }
}

/// Names the file in each, since beside another table a line means nothing without it.
pub fn in_file(file: &str, notices: Vec<Notice>) -> Vec<Notice> {
    let named = |notice| match notice {
        Notice::File { .. } => notice,
        _ => Notice::File { file: file.to_owned(), words: notice.phrase() },
    };
    notices.into_iter().map(named).collect()
}
