//! How to read a table.

use std::path::PathBuf;

use labelrank::Unranked;
use labelrank::internal::choice;
use serde::{Deserialize, Serialize};

/// How to read a table. Each field is the command's flag of the same name.
///
/// Set at most one of `ranking`, `ranks`, `scores`, `order`, `choice` and `options`. With none, the target is the
/// column named `ranking`. Lists of columns take names, or patterns with `*` and `?`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The column with cells such as `Pop>Rock=Jazz`.
    pub ranking: Option<String>,
    /// One column of ranks for each label, or the rank column of a long table.
    pub ranks: Vec<String>,
    /// One column of scores for each label, or the score column of a long table.
    pub scores: Vec<String>,
    /// The columns that name the first choice, the second and so on.
    pub order: Vec<String>,
    /// The columns that name the labels that a case saw.
    pub options: Vec<String>,
    /// The column with the best of those: its name, or its slot as `A` or `1`.
    pub best: Option<String>,
    /// The column with the worst.
    pub worst: Option<String>,
    /// Reads each cell of `ranking` as a list, best first, with this between its labels.
    pub separator: Option<String>,
    /// What to do when a row names a label twice. If unset, that is an error.
    pub repeated: Option<Repeated>,
    /// The chosen label: a column of its name or, in a long table, of 1 for it and 0 for the others.
    pub choice: Option<String>,
    /// What the cells of `choice` stand for, such as `1=train`; `0=` is no answer.
    pub choice_codes: Vec<String>,
    /// Features of each case and label: columns of a long table, or patterns whose `*` is the label.
    pub varying: Vec<String>,
    /// Whether each label is available: a column of a long table, or such a pattern.
    pub available: Vec<String>,
    /// A table with a row for each label: its name, then its features.
    pub label_features: Option<PathBuf>,
    /// Whether low scores are the good ones.
    pub lower_is_better: bool,
    /// The seconds at or past which a run has failed. The scores are then run times, so low ones
    /// are the good ones.
    pub cutoff: Option<f64>,
    /// The cost column of a long table, or a pattern whose `*` matches what that of `scores` does.
    pub costs: Vec<String>,
    /// A table with a row for each label: its name, then its fixed cost.
    pub costs_file: Option<PathBuf>,
    /// The column of `costs_file` that holds the costs, if it has several.
    pub costs_column: Option<String>,
    /// The steps of an ASlib scenario whose features are used and whose time is charged; `default`
    /// stands for those that it recommends.
    pub feature_steps: Vec<String>,
    /// The labels, in order. Any other label is then an error.
    pub labels: Vec<String>,
    /// What a row's silence about a label means. If unset, partial rows get a notice.
    pub unranked: Option<Unranked>,
    /// The column that names each case. If none has this name, it is a list, such as `plate,well`.
    pub id: Option<String>,
    /// Whether to skip, with a notice, the rows in which a cell of the id is missing.
    pub skip_missing_id: bool,
    /// The column that names the label on each row of a long table, or a list of several.
    pub label_column: Option<String>,
    /// A table of features, joined by `id`.
    pub features: Option<PathBuf>,
    /// The column whose equal cells keep rows together in cross-validation.
    pub group: Option<String>,
    /// The column that gives each row's fold.
    pub fold_column: Option<String>,
    /// The column that gives each row's weight.
    pub weight_column: Option<String>,
    /// Columns that are not features.
    pub ignore: Vec<String>,
    /// Columns that are categories, whatever they look like.
    pub categorical: Vec<String>,
    /// Columns of free text, whose words are features.
    pub text: Vec<String>,
    /// Cells that mean "missing", beside empty ones, `NA`, `NaN` and `?`.
    pub na: Vec<String>,
    /// The decimal mark, for numbers such as `1,234` that could be read both ways.
    pub decimal: Option<Decimal>,
    /// The encoding of text that is not Unicode, such as `windows-1252`.
    pub encoding: Option<String>,
    /// 2 if the first two rows both name the columns.
    pub header_rows: Option<usize>,
    /// The sheet of a workbook, by name or by number from 1.
    pub sheet: Option<String>,
    /// The sheet of the `features` workbook.
    pub features_sheet: Option<String>,
    /// For [`Queries`](crate::Queries): a batch is one row, and after an error in one the next can be read.
    #[serde(skip)]
    pub keep_going: bool,
    /// Whether labels beside `labels` are read too, as those of predictions are.
    #[serde(skip)]
    pub(crate) admits_other_labels: bool,
}

impl ReadOptions {
    /// The patterns that pick a wide table's column for each label, if any do.
    pub(crate) fn label_patterns(&self) -> Vec<String> {
        let all = self.ranks.iter().chain(&self.scores).filter(|_| self.label_column.is_none());
        all.filter(|pattern| pattern.contains('*')).cloned().collect()
    }

    /// The options of a table that is read beside the main one.
    pub(crate) fn beside(&self) -> Self {
        Self { sheet: None, header_rows: None, keep_going: false, ..self.clone() }
    }

    /// The columns that the options name.
    pub(crate) fn named_columns(&self) -> Vec<&str> {
        let single = [
            &self.id,
            &self.label_column,
            &self.group,
            &self.fold_column,
            &self.weight_column,
            &self.choice,
            &self.best,
            &self.worst,
        ];
        let lists =
            [&self.ranks, &self.scores, &self.order, &self.options, &self.costs, &self.varying];
        let names = single.into_iter().flatten().chain(lists.into_iter().flatten());
        names.map(String::as_str).chain([self.ranking.as_deref().unwrap_or(RANKING)]).collect()
    }
}

/// The default name of a column of rankings.
pub(crate) const RANKING: &str = "ranking";

choice! {
    /// The mark between a number's whole part and its fraction.
    pub enum Decimal for "decimal" {
        /// As in `1,234.5`.
        Point,
        /// As in `1.234,5`.
        Comma,
    }
}

choice! {
    /// Which mention counts when a row names a label twice.
    pub enum Repeated for "repeated" {
        /// The first; the labels after a later one move up.
        First,
    }
}
