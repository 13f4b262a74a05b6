//! The words of each notice.

use std::fmt;

use labelrank::internal::{Terms, Wording};

use super::{Difference, Doubt, Lookalike, Notice, Reason};
use crate::wording::{MAX_LISTED, Phrase, Tally, counted, listed, phrase, quoted};

impl Wording for Notice {
    fn words(&self, terms: &dyn Terms) -> String {
        self.phrase().words(terms)
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.phrase().fmt(f)
    }
}

impl Notice {
    pub(super) fn phrase(&self) -> Phrase {
        let rows = |tally: &Tally| tally.located("row");
        let declare = || phrase!["declare the labels with `labels`"];
        match self {
            Self::File { file, words } => phrase![file, ": ", words.clone()],

            Self::ImpliedGroup { column, n_groups } => phrase![
                format!(
                    "column {} is named like an id, so its {n_groups} values are groups of rows, and it is no feature; ",
                    quoted(column)
                ),
                "`group` names other groups, and `categorical` learns from it"
            ],
            Self::SkippedWithoutId(tally) => phrase!["skipped ", rows(tally), " with no id"],
            Self::LeftOut { columns, reason } => left_out(columns.iter(), reason),
            Self::Varying(cells) => phrase![
                left_out(cells.iter().map(|cell| &cell.column), &Reason::VariesWithinId),
                differences(cells),
                "; name a feature of each label in `varying` or, if it is the same for all cases, give it in `label_features`"
            ],
            Self::Doubtful { column, doubt } => {
                phrase!["column ", quoted(column), " ", doubt.phrase()]
            }
            Self::MoreDoubtful { n_columns } => {
                phrase!["left out the notices on ", counted(*n_columns, "more column")]
            }
            Self::UnseenCategories { column, rows: tally, levels } => phrase![
                format!("in {}, column {} ", rows(tally), quoted(column)),
                "has a category that the model does not know: ",
                listed(levels)
            ],
            Self::LabelLikeSlip { rare, common } => {
                let [rare, common] = [rare, common]
                    .map(|(name, count)| format!("{} ({})", quoted(name), counted(*count, "time")));
                phrase![
                    format!("the label {rare} resembles {common}; "),
                    "if it is a slip, correct it, and if not, ",
                    declare()
                ]
            }
            Self::LabelsWithoutColumn { labels } => {
                phrase!["there is no column for ", listed(labels), ", so no row ranks that"]
            }
            Self::AbsentLabels(tally) => phrase![
                format!("labels are absent from {} and count as unobserved (", rows(tally)),
                "`unranked=unknown`); use `unranked=last` if the rows are top-k lists"
            ],
            Self::Contradictions(tally) => {
                phrase![
                    "learned nothing from ",
                    rows(tally),
                    " whose best is the worst, or with one option twice"
                ]
            }
            Self::BlankVarying { column, cells } => phrase![
                format!(
                    "the varying feature {} is missing for an available label ",
                    quoted(column)
                ),
                format!("in {}; it counts as the mean there", cells.located("cell"))
            ],
            Self::NothingChosen(tally) => phrase![
                format!("no label is chosen for {}, ", tally.located("id")),
                "so nothing is learned from them"
            ],
            Self::SkippedChoices(tally) => phrase![
                format!("a choice follows an empty one in {}; ", rows(tally)),
                "it moves up to fill the place"
            ],
            Self::SkippedRanks(tally) => phrase![
                format!("the ranks skip numbers in {}; ", rows(tally)),
                "only their order counts, so a skipped place is not kept for an unranked label \
                 (scores go in `scores`)"
            ],
            Self::ShortTimeOuts(count) => phrase![
                counted(*count, "run"),
                " piled up just short of the cutoff, and so count as time-outs; `status` says for each run whether it is one"
            ],
            Self::Averaged { n_pairs } => phrase![
                "averaged repeated measurements for ",
                counted(*n_pairs, "pair"),
                " of id and label"
            ],
            Self::FreeFeatures => phrase![
                "all features are used, and count as free; `feature_steps=default` uses those of \
                 the scenario's default steps and charges their time"
            ],
            Self::NoFeatureCosts => {
                "the scenario has no feature_costs.arff, so its features count as free".into()
            }
            Self::RequiredSteps(steps) => {
                phrase!["added the feature steps that the others require: ", listed(steps)]
            }
            Self::UnreadColumns(columns) => {
                phrase!["no results are read from columns that name no label: ", listed(columns)]
            }
            Self::AllStrangers { result, case } => phrase![
                "no result is that of a case, so all are strangers; ",
                format!("the results have {}, and the cases {}", quoted(result), quoted(case))
            ],
            Self::SpareResults { id, cases } => phrase![
                format!("left out the results of {} ", counted(cases.count, "id")),
                format!("that no case has (first: {} on {})", quoted(id), cases.first())
            ],
            Self::MatchedByPosition => phrase![
                "rows are matched by position; to join them, give both tables a column of ids and \
                 name it in `id`"
            ],
            Self::IdCellsByPosition => phrase![
                "JSON does not name the columns of an id, so `id` must list them in the same \
                 order as when the predictions were made"
            ],
            Self::CompletedPredictions(count) => phrase![
                format!("completed {} with ties or absent labels: ", counted(*count, "prediction")),
                "absent labels go last, and label order breaks ties"
            ],
            Self::SpareLabels(labels) => phrase![
                "the truth never names ",
                listed(labels),
                ", so the predictions are scored on the other labels"
            ],
            Self::SparePredictions(count) => {
                phrase!["left out ", counted(*count, "prediction"), " whose id is not in the truth"]
            }
        }
    }
}

fn left_out<'a>(columns: impl ExactSizeIterator<Item = &'a String>, reason: &Reason) -> Phrase {
    let (noun, subject) = if columns.len() == 1 { ("column", "it") } else { ("columns", "each") };
    phrase![format!("left out {noun} {}, since {subject} ", listed(columns)), reason.phrase()]
}

fn differences(cells: &[Difference]) -> String {
    let one = |Difference { column, cell, place }: &Difference| {
        format!("{} on {}, column {}", quoted(cell), place.first(), quoted(column))
    };
    let shown: Vec<String> = cells.iter().take(MAX_LISTED).map(one).collect();
    format!(" (first to differ: {})", shown.join("; "))
}

impl Reason {
    /// The rest of a sentence that starts with "it".
    pub(crate) fn phrase(&self) -> Phrase {
        match self {
            Self::Ignored => "is ignored".into(),
            Self::Unnamed => "has no name".into(),
            Self::HoldsRankings => "holds rankings and might give away the answer".into(),
            Self::AlsoInFeatures => "is also in the table of features".into(),
            Self::VariesWithinId => "varies within an id".into(),
            Self::Empty => "has no values".into(),
            Self::OnlyErrors => "has only errors in place of values".into(),
            Self::Constant => "has the same text in every row".into(),
            Self::LikeId => phrase![
                "counts the rows or is named like an id (`numeric` or `categorical` keeps it)"
            ],
            Self::OtherAnswer => {
                phrase!["looks like another answer, which no new case has (`categorical` keeps it)"]
            }
            Self::NearlyUnique => phrase![
                "is text that differs in nearly every row (`categorical` keeps it, and `text` \
                 learns from its words)"
            ],
            Self::Lookalike(lookalike) => lookalike.text().into(),
        }
    }
}

impl Lookalike {
    fn text(self) -> &'static str {
        match self {
            Self::Numbers => {
                "holds numbers as text, and is read as categories; give it a numeric or a \
                 categorical type"
            }
            Self::NumbersWithUnits => {
                "has numbers with units, which count as text (remove the units)"
            }
            Self::Dates => {
                "has dates of an unknown form, which count as text (write them as 2024-01-31)"
            }
        }
    }
}

impl Doubt {
    /// The rest of a sentence that starts with the column's name.
    fn phrase(&self) -> Phrase {
        match self {
            &Self::WildValue { value, others: (from, to) } => {
                let [value, from, to] = [value, from, to].map(shown);
                phrase![
                    format!("has {value} among values from {from} to {to}, "),
                    "which then look almost alike to a model; correct it, or name it in `na` if \
                     it means missing"
                ]
            }
            Self::Lookalike(lookalike) => lookalike.text().into(),
            Self::CaseTwins(first, second) => phrase![
                format!("has both {} and {}, ", quoted(first), quoted(second)),
                "which count as two categories"
            ],
        }
    }
}

fn shown(value: f64) -> String {
    // Unlike Display, Debug gives huge numbers an exponent.
    format!("{value:?}").trim_end_matches(".0").to_owned()
}
