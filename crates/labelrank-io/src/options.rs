//! How to read a table.
//!
//! A field of [`ReadOptions`] is all that a flag needs. The command takes its flags and their help
//! from the struct, and Python its keywords.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use labelrank::Unranked;
use labelrank::internal::choice;
use serde::{Deserialize, Serialize};

const TARGET: &str = "Target";
const OUTCOMES: &str = "Failures, costs and logs";
const CASES: &str = "Cases and their features";
/// The heading of the flags that describe the labels.
pub const LABELS: &str = "Features of the labels";
const COLUMNS: &str = "Other columns";
const FORMAT: &str = "File format";
/// The headings of the flags that describe training data alone. The others apply to new cases too.
pub const FOR_TRAINING: [&str; 3] = [TARGET, OUTCOMES, COLUMNS];

/// How to read a table. Each field is the command's flag, and Python's keyword, of the same name.
///
/// Set at most one of `ranking`, `ranks`, `scores`, `order`, `choice` and `options`. With none, the
/// target is the column named `ranking`. Lists of columns take names, or patterns with `*` and `?`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The column with cells such as Pop>Rock=Jazz or "A>B, C>D" [default: ranking]
    #[arg(long, help_heading = TARGET, value_name = "COL")]
    pub ranking: Option<String>,
    /// Its cells are lists, best first, with this between the labels; a JSON list needs none
    #[arg(long, help_heading = TARGET, value_name = "TEXT", allow_hyphen_values = true)]
    pub separator: Option<String>,
    /// Columns of ranks, by name or pattern ('L*'); 1 is best, and empty or 0 is unobserved
    #[arg(long, help_heading = TARGET, value_name = "COLS")]
    pub ranks: Vec<String>,
    /// Columns of scores, by name or pattern ('yield_*'); higher is better
    #[arg(long, help_heading = TARGET, value_name = "COLS")]
    pub scores: Vec<String>,
    /// Low scores are the good ones, as with run times
    #[arg(long, help_heading = TARGET)]
    pub lower_is_better: bool,
    /// Columns that name the first choice, the second and so on
    #[arg(long, help_heading = TARGET, value_name = "COLS")]
    pub order: Vec<String>,
    /// Keep the first mention of a label that a row names twice [default: an error]
    #[arg(long, help_heading = TARGET, value_name = "WHICH", value_parser = one_of(Repeated::ALL))]
    pub repeated: Option<Repeated>,
    /// Columns that name the labels that a case saw, for --best and --worst
    #[arg(long, help_heading = TARGET, value_name = "COLS")]
    pub options: Vec<String>,
    /// The column with the best of them: its name, its slot as A or 1, its column, or "tie"
    #[arg(long, help_heading = TARGET, value_name = "COL")]
    pub best: Option<String>,
    /// The column with the worst of them
    #[arg(long, help_heading = TARGET, value_name = "COL")]
    pub worst: Option<String>,
    /// Whether --best and --worst hold names or slots, where they could be either
    #[arg(long, help_heading = TARGET, value_name = "KIND", value_parser = one_of(Answers::ALL))]
    pub answers: Option<Answers>,
    /// Learn nothing from a row whose best is its worst, or that has one option twice [default: an error]
    #[arg(long, help_heading = TARGET)]
    pub skip_contradictions: bool,
    /// The chosen label: a column of its name or, in a long table, of 1 for it and 0 for the others
    #[arg(long, help_heading = TARGET, value_name = "COL")]
    pub choice: Option<String>,
    /// The labels are only positions, so options differ by their features alone; a long table without --label-column is such
    #[arg(long, help_heading = TARGET)]
    pub unlabeled: bool,
    /// What the cells of --choice stand for, as in 1=train,2=car,0= (0 is then no answer)
    #[arg(long, help_heading = TARGET, value_name = "CODE=NAME,...", allow_hyphen_values = true)]
    pub choice_codes: Vec<String>,
    /// The labels, in order; any other is then an error
    #[arg(long, help_heading = TARGET, value_name = "NAMES")]
    pub labels: Vec<String>,
    /// Whether labels absent from a row are unobserved, or last as in a top-k list
    #[arg(long, help_heading = TARGET, value_name = "MEANING", value_parser = one_of(Unranked::ALL))]
    pub unranked: Option<Unranked>,

    /// The scores are run times, and one at or past this is a failure that counts ten times it
    #[arg(long, help_heading = OUTCOMES, value_name = "SECONDS", allow_negative_numbers = true)]
    pub cutoff: Option<f64>,
    /// The column that says whether a run succeeded, or a pattern ('status_*') paired with that of --scores
    #[arg(long, help_heading = OUTCOMES, value_name = "COL")]
    pub status: Option<String>,
    /// The cells of --status that mean success [default: ok, solved, true and the like]
    #[arg(long, help_heading = OUTCOMES, value_name = "VALUES", allow_hyphen_values = true)]
    pub ok: Vec<String>,
    /// Cells among the scores that mean failure, such as TIMEOUT or trace
    #[arg(long, help_heading = OUTCOMES, value_name = "VALUES", allow_hyphen_values = true)]
    pub failed: Vec<String>,
    /// The cost column of a long table, or a pattern ('cost_*') paired with that of --scores
    #[arg(long, help_heading = OUTCOMES, value_name = "COLS")]
    pub costs: Vec<String>,
    /// A table with a row for each label: its name, then its fixed cost
    #[arg(long, help_heading = OUTCOMES, value_name = "FILE")]
    pub costs_file: Option<PathBuf>,
    /// The column of --costs-file to use, if it has several
    #[arg(long, help_heading = OUTCOMES, value_name = "COL")]
    pub costs_column: Option<String>,
    /// In a log: the column with the chance that each score was going to be recorded [default: estimated]
    #[arg(long, help_heading = OUTCOMES, value_name = "COL")]
    pub propensity: Option<String>,
    /// The column with the seconds that each case's features took, which count towards the cutoff
    #[arg(long, help_heading = OUTCOMES, value_name = "COL")]
    pub feature_seconds: Option<String>,
    /// For ASlib: use the features of these steps, or of the default ones, and charge their time
    #[arg(long, help_heading = OUTCOMES, value_name = "default|STEPS")]
    pub feature_steps: Vec<String>,

    /// The column that names each case, or several, as in plate,well
    #[arg(long, help_heading = CASES, value_name = "COLS")]
    pub id: Option<String>,
    /// Skip rows in which a cell of the id is missing, such as controls
    #[arg(long, help_heading = CASES)]
    pub skip_missing_id: bool,
    /// In a long table, with a row for each case and label: the column that names the label, or
    /// several whose combination is the label, as in base,solvent
    #[arg(long, help_heading = CASES, value_name = "COLS")]
    pub label_column: Option<String>,
    /// A table of features, joined by --id
    #[arg(long, help_heading = CASES, value_name = "FILE")]
    pub features: Option<PathBuf>,

    /// A table with a row for each label: its name, then its features; a prediction ranks new ones too
    #[arg(long, help_heading = LABELS, value_name = "FILE")]
    pub label_features: Option<PathBuf>,
    /// Features of each case and label: columns of a long table, or patterns such as 'cost_*'
    #[arg(long, help_heading = LABELS, value_name = "COLS")]
    pub varying: Vec<String>,
    /// Whether each label is available: a column of a long table, or a pattern such as '*_AV'
    #[arg(long, help_heading = LABELS, value_name = "COLS")]
    pub available: Vec<String>,

    /// Rows that share a value here count as one, in every cross-validation and standard error
    #[arg(long, help_heading = COLUMNS, value_name = "COL")]
    pub group: Option<String>,
    /// The column that gives each row's fold
    #[arg(long, help_heading = COLUMNS, value_name = "COL")]
    pub fold_column: Option<String>,
    /// The column of sampling weights, whose scale does not matter
    #[arg(long, help_heading = COLUMNS, value_name = "COL")]
    pub weight_column: Option<String>,
    /// The column that says how many cases each row stands for
    #[arg(long, help_heading = COLUMNS, value_name = "COL")]
    pub count_column: Option<String>,
    /// Columns that are not features
    #[arg(long, help_heading = COLUMNS, value_name = "COLS")]
    pub ignore: Vec<String>,
    /// Columns that are categories, whatever they look like
    #[arg(long, help_heading = COLUMNS, value_name = "COLS")]
    pub categorical: Vec<String>,
    /// Columns of numbers that are features, though they look like an id or a status
    #[arg(long, help_heading = COLUMNS, value_name = "COLS")]
    pub numeric: Vec<String>,
    /// Columns of free text, such as prompts, whose words are features
    #[arg(long, help_heading = COLUMNS, value_name = "COLS")]
    pub text: Vec<String>,
    /// Columns of molecules in SMILES, of cases or labels [default: those that plainly are]
    #[arg(long, help_heading = COLUMNS, value_name = "COLS")]
    pub smiles: Vec<String>,

    /// Cells that mean "missing", beside empty ones, NA, NaN and ?
    #[arg(long, help_heading = FORMAT, value_name = "TEXTS", allow_hyphen_values = true)]
    pub na: Vec<String>,
    /// The decimal mark, for numbers such as 1,234 that could be read both ways
    #[arg(long, help_heading = FORMAT, value_name = "MARK", value_parser = one_of(Decimal::ALL))]
    pub decimal: Option<Decimal>,
    /// The encoding of text that is not Unicode, such as windows-1252
    #[arg(long, help_heading = FORMAT, value_name = "NAME")]
    pub encoding: Option<String>,
    /// 2 if the first two rows both name the columns, as in the exports of survey tools
    #[arg(long, help_heading = FORMAT, value_name = "N")]
    pub header_rows: Option<usize>,
    /// The sheet of a workbook, by name or number
    #[arg(long, help_heading = FORMAT, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The sheet of the --features workbook
    #[arg(long, help_heading = FORMAT, value_name = "NAME", requires = "features")]
    pub features_sheet: Option<String>,

    /// The column that gives [`Loaded::by`](crate::Loaded::by). In a long table, the rows of one id
    /// are a case for each of its values, as a farm's are for each trait.
    #[arg(skip)]
    pub by: Option<String>,
    /// For [`Queries`](crate::Queries): a batch is one row, and after an error in one the next can be read.
    #[arg(skip)]
    #[serde(skip)]
    pub keep_going: bool,
    /// For [`Queries`](crate::Queries): a batch has the weights and counts of the columns that are
    /// named here, or else of those that the model remembers, if the table has them.
    #[arg(skip)]
    #[serde(skip)]
    pub weighs_cases: bool,
    /// For [`Queries`](crate::Queries): a case may have its own `only`, `budget`, `cost_weight` and `elapsed`.
    #[arg(skip)]
    #[serde(skip)]
    pub takes_requests: bool,
    /// Whether labels beside `labels` are read too, as those of predictions are.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) admits_other_labels: bool,
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) content: Content,
    /// The worst score of the training table, if this is another. A failure scores no better.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) worst_score: Option<f64>,
}

/// What a table holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Content {
    #[default]
    Examples,
    /// Read with the flags of the training table, which may have another format.
    Test,
    /// Results so far, of which there may be none.
    Screen,
    /// New cases' own results so far.
    SoFar,
    /// Any tool's answers, which have checks of their own.
    Predictions,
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
            &self.count_column,
            &self.by,
            &self.status,
            &self.propensity,
            &self.feature_seconds,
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

/// A flag's parser for one of the library's enums, whose variants help and completions then list.
pub fn one_of<T>(values: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Into<&'static str> + FromStr<Err = labelrank::Error> + Copy + Send + Sync + 'static,
{
    let names = values.iter().map(|&value| -> &str { value.into() });
    PossibleValuesParser::new(names).try_map(|name| name.parse())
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

choice! {
    /// How the best and the worst of a row's options are given.
    pub enum Answers for "answers" {
        /// As the label's name.
        Names,
        /// As its place among the options: `A` or `1` for the first.
        Slots,
    }
}
