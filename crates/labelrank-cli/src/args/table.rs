//! Flags that say how to read a table.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use labelrank::{Model, Runtime, Unranked};
use labelrank_io::{Decimal, Queries, ReadOptions, Repeated};

use super::{Names, choice};
use crate::{files, terminal};

/// Not `--labels`, which a user may well mean as `--only`.
const TRAINING_FLAGS: [&str; 21] = [
    "options",
    "best",
    "worst",
    "separator",
    "repeated",
    "text",
    "choice",
    "choice-codes",
    "ranks",
    "order",
    "unranked",
    "group",
    "fold-column",
    "weight-column",
    "ignore",
    "categorical",
    "cutoff",
    "costs",
    "costs-file",
    "costs-column",
    "feature-steps",
];

/// For a table with a target.
#[derive(Args)]
pub struct TableArgs {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    outcomes: OutcomeArgs,
    #[command(flatten)]
    cases: CaseArgs,
    #[command(flatten)]
    labels: LabelArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    file: FileArgs,
}

/// For a table of new cases.
#[derive(Args)]
pub struct QueryArgs {
    #[command(flatten)]
    cases: CaseArgs,
    #[command(flatten)]
    labels: LabelArgs,
    /// Also rank the combinations of the labels' parts that were never run
    #[arg(long, help_heading = LABEL_HEADING)]
    all_combinations: bool,
    #[command(flatten)]
    file: FileArgs,
    // People tend to repeat the flags that described the training table.
    #[arg(long = "ranking", hide = true, aliases = TRAINING_FLAGS)]
    for_training: Vec<String>,
    #[arg(long, hide = true)]
    lower_is_better: bool,
    // Also for results so far, if the model does not remember their column.
    #[arg(long, hide = true)]
    scores: Vec<Names>,
}

#[derive(Args)]
#[command(next_help_heading = "Target")]
struct TargetArgs {
    /// The column with cells such as Pop>Rock=Jazz or "A>B, C>D" [default: ranking]
    #[arg(long, value_name = "COL")]
    ranking: Option<String>,
    /// Its cells are lists, best first, with this between the labels; a JSON list needs none
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    separator: Option<String>,
    /// Columns of ranks, by name or pattern ('L*'); 1 is best, and empty or 0 is unobserved
    #[arg(long, value_name = "COLS")]
    ranks: Vec<Names>,
    /// Columns of scores, by name or pattern ('yield_*'); higher is better
    #[arg(long, value_name = "COLS")]
    scores: Vec<Names>,
    /// Low scores are the good ones, as with run times
    #[arg(long)]
    lower_is_better: bool,
    /// Columns that name the first choice, the second and so on
    #[arg(long, value_name = "COLS")]
    order: Vec<Names>,
    /// Keep the first mention of a label that a row names twice [default: an error]
    #[arg(long, value_name = "WHICH", value_parser = choice(Repeated::ALL))]
    repeated: Option<Repeated>,
    /// Columns that name the labels that a case saw, for --best and --worst
    #[arg(long, value_name = "COLS")]
    options: Vec<Names>,
    /// The column with the best of them: its name, or its slot as A or 1
    #[arg(long, value_name = "COL")]
    best: Option<String>,
    /// The column with the worst of them
    #[arg(long, value_name = "COL")]
    worst: Option<String>,
    /// The chosen label: a column of its name or, in a long table, of 1 for it and 0 for the others
    #[arg(long, value_name = "COL")]
    choice: Option<String>,
    /// What the cells of --choice stand for, as in 1=train,2=car,0= (0 is then no answer)
    #[arg(long, value_name = "CODE=NAME,...", allow_hyphen_values = true)]
    choice_codes: Vec<Names>,
    /// The labels, in order; any other is then an error
    #[arg(long, value_name = "NAMES")]
    labels: Vec<Names>,
    /// Whether labels absent from a row are unobserved, or last as in a top-k list
    /// [default: unknown]
    #[arg(long, value_name = "MEANING", value_parser = choice(Unranked::ALL))]
    unranked: Option<Unranked>,
}

#[derive(Args)]
#[command(next_help_heading = "Run times and costs")]
struct OutcomeArgs {
    /// The scores are run times, and one at or past this is a failure that counts ten times it
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    cutoff: Option<f64>,
    /// The cost column of a long table, or a pattern ('cost_*') paired with that of --scores
    #[arg(long, value_name = "COLS")]
    costs: Vec<Names>,
    /// A table with a row for each label: its name, then its fixed cost
    #[arg(long, value_name = "FILE")]
    costs_file: Option<PathBuf>,
    /// The column of --costs-file to use, if it has several
    #[arg(long, value_name = "COL")]
    costs_column: Option<String>,
    /// For ASlib: use the features of these steps, or of the default ones, and charge their time
    #[arg(long, value_name = "default|STEPS")]
    feature_steps: Vec<Names>,
}

#[derive(Args)]
#[command(next_help_heading = "Cases and their features")]
struct CaseArgs {
    /// The column that names each case, or several, as in plate,well
    #[arg(long, value_name = "COLS")]
    id: Option<String>,
    /// Skip rows in which a cell of the id is missing, such as controls
    #[arg(long)]
    skip_missing_id: bool,
    /// In a long table, with a row for each case and label: the column that names the label, or
    /// several whose combination is the label, as in base,solvent
    #[arg(long, value_name = "COLS")]
    label_column: Option<String>,
    /// A table of features, joined by --id
    #[arg(long, value_name = "FILE")]
    features: Option<PathBuf>,
}

const LABEL_HEADING: &str = "Features of the labels";

#[derive(Args)]
#[command(next_help_heading = LABEL_HEADING)]
struct LabelArgs {
    /// A table with a row for each label: its name, then its features; a prediction ranks new ones too
    #[arg(long, value_name = "FILE")]
    label_features: Option<PathBuf>,
    /// Features of each case and label: columns of a long table, or patterns such as 'cost_*'
    #[arg(long, value_name = "COLS")]
    varying: Vec<Names>,
    /// Whether each label is available: a column of a long table, or a pattern such as '*_AV'
    #[arg(long, value_name = "COLS")]
    available: Vec<Names>,
}

#[derive(Args)]
#[command(next_help_heading = "Other columns")]
struct ColumnArgs {
    /// Rows that share a value here stay together in every cross-validation
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// The column that gives each row's fold
    #[arg(long, value_name = "COL")]
    fold_column: Option<String>,
    /// The column that gives each row's weight
    #[arg(long, value_name = "COL")]
    weight_column: Option<String>,
    /// Columns that are not features
    #[arg(long, value_name = "COLS")]
    ignore: Vec<Names>,
    /// Columns that are categories, whatever they look like
    #[arg(long, value_name = "COLS")]
    categorical: Vec<Names>,
    /// Columns of free text, such as prompts, whose words are features
    #[arg(long, value_name = "COLS")]
    text: Vec<Names>,
}

#[derive(Args)]
#[command(next_help_heading = "File format")]
struct FileArgs {
    /// Cells that mean "missing", beside empty ones, NA, NaN and ?
    #[arg(long, value_name = "TEXTS", allow_hyphen_values = true)]
    na: Vec<Names>,
    /// The decimal mark, for numbers such as 1,234 that could be read both ways
    #[arg(long, value_name = "MARK", value_parser = choice(Decimal::ALL))]
    decimal: Option<Decimal>,
    /// The encoding of text that is not Unicode, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// 2 if the first two rows both name the columns, as in the exports of survey tools
    #[arg(long, value_name = "N")]
    header_rows: Option<usize>,
    /// The sheet of a workbook, by name or number
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The sheet of the --features workbook
    #[arg(long, value_name = "NAME", requires = "features")]
    features_sheet: Option<String>,
}

fn common_options(cases: &CaseArgs, labels: &LabelArgs, file: &FileArgs) -> ReadOptions {
    let mut options = ReadOptions::default();
    options.label_features.clone_from(&labels.label_features);
    options.varying = Names::flatten(&labels.varying);
    options.available = Names::flatten(&labels.available);
    options.id.clone_from(&cases.id);
    options.skip_missing_id = cases.skip_missing_id;
    options.label_column.clone_from(&cases.label_column);
    options.features.clone_from(&cases.features);
    options.na = Names::flatten(&file.na);
    options.decimal = file.decimal;
    options.header_rows = file.header_rows;
    options.encoding.clone_from(&file.encoding);
    options.sheet.clone_from(&file.sheet);
    options.features_sheet.clone_from(&file.features_sheet);
    options
}

impl TableArgs {
    pub fn options(&self) -> ReadOptions {
        let Self { target, outcomes, columns, .. } = self;
        let mut options = common_options(&self.cases, &self.labels, &self.file);
        options.ranking.clone_from(&target.ranking);
        options.ranks = Names::flatten(&target.ranks);
        options.scores = Names::flatten(&target.scores);
        options.lower_is_better = target.lower_is_better;
        options.order = Names::flatten(&target.order);
        options.separator.clone_from(&target.separator);
        options.repeated = target.repeated;
        options.options = Names::flatten(&target.options);
        options.best.clone_from(&target.best);
        options.worst.clone_from(&target.worst);
        options.choice.clone_from(&target.choice);
        options.choice_codes = Names::flatten(&target.choice_codes);
        options.labels = Names::flatten(&target.labels);
        options.unranked = target.unranked;
        options.cutoff = outcomes.cutoff;
        options.costs = Names::flatten(&outcomes.costs);
        options.costs_file.clone_from(&outcomes.costs_file);
        options.costs_column.clone_from(&outcomes.costs_column);
        options.feature_steps = Names::flatten(&outcomes.feature_steps);
        options.group.clone_from(&columns.group);
        options.fold_column.clone_from(&columns.fold_column);
        options.weight_column.clone_from(&columns.weight_column);
        options.ignore = Names::flatten(&columns.ignore);
        options.text = Names::flatten(&columns.text);
        options.categorical = Names::flatten(&columns.categorical);
        options
    }

    /// Reads a table to learn from, and shows its notices.
    pub fn read(&self, path: &Path) -> Result<labelrank_io::Loaded> {
        let loaded = labelrank_io::read(path, &self.options())?;
        terminal::notices(&loaded.notices);
        Ok(loaded)
    }

    /// The files that are read beside the table.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = [&self.cases.features, &self.outcomes.costs_file, &self.labels.label_features];
        files.into_iter().flatten().map(PathBuf::as_path)
    }
}

impl QueryArgs {
    /// Opens a model, and adds the new labels that the flags ask for.
    pub fn load_model(&self, path: &Path, runtime: &Runtime) -> Result<Model> {
        let mut model = files::load_model(path, runtime)?;
        let (n_labels, was_calibrated) = (model.labels().count(), model.calibration().is_some());
        if let Some(path) = &self.labels.label_features {
            let options = common_options(&self.cases, &self.labels, &self.file);
            let notices;
            (model, notices) = labelrank_io::with_label_features(&model, path, &options)?;
            terminal::notices(notices);
        }
        if self.all_combinations {
            model = model.with_all_combinations()?;
        }
        if was_calibrated && model.labels().count() > n_labels {
            terminal::notices([
                "nothing is calibrated for new labels, so there are no shortlists or intervals",
            ]);
        }
        Ok(model)
    }

    /// Opens the cases, and joins the results that were `observed` so far to them.
    pub fn open(
        &self,
        path: &Path,
        model: &Model,
        observed: Option<&Path>,
        keep_going: bool,
    ) -> Result<Queries> {
        let has_idle_scores = observed.is_none() && !self.scores.is_empty();
        if self.lower_is_better || has_idle_scores || !self.for_training.is_empty() {
            terminal::notices([
                "a prediction needs no target, and the model has its features, so the flags that \
                 describe training data are not used",
            ]);
        }
        let mut options = common_options(&self.cases, &self.labels, &self.file);
        options.keep_going = keep_going;
        let mut queries = Queries::for_model(path, model, &options)?;
        if let Some(observed) = observed {
            options.scores = Names::flatten(&self.scores);
            queries.observe(observed, model, &options)?;
        }
        Ok(queries)
    }

    /// The files that are read beside the table.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.cases.features.iter().chain(&self.labels.label_features).map(PathBuf::as_path)
    }
}
