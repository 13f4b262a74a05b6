//! One module for each subcommand, with its own flags.

mod completions;
mod consensus;
mod evaluate;
mod examples;
mod explain;
mod fit;
mod inspect;
mod plan;
mod predict;
mod report;
mod score;
mod simulate;

pub use completions::Completions;
pub use consensus::Consensus;
pub use evaluate::Evaluate;
pub use examples::Examples;
pub use explain::Explain;
pub use fit::Fit;
pub use inspect::Inspect;
pub use plan::Plan;
pub use predict::Predict;
pub use score::Score;
pub use simulate::Simulate;

use labelrank::evaluation::DataSummary;
use labelrank::{Direction, Model};

use crate::terminal::counted;

/// The help for every argument that is a table.
const DATA: &str = "A CSV, TSV, workbook, Parquet, JSON, ARFF or PrefLib file, an ASlib folder, or - for standard input";

/// The size of a data set in one line.
fn describe(data: &DataSummary, n_features: Option<usize>) -> String {
    let direction = data.direction.map(|direction| match direction {
        Direction::HigherIsBetter => "higher scores are better".to_owned(),
        Direction::LowerIsBetter => "lower scores are better".to_owned(),
    });
    let counts = [
        (Some(data.n_rows), "row"),
        (Some(data.labels.len()), "label"),
        (n_features, "feature"),
        (data.n_groups, "group"),
    ];
    let counts = counts.into_iter().filter_map(|(count, noun)| Some(counted(count?, noun)));
    counts.chain(direction).collect::<Vec<_>>().join(", ")
}

/// What a model knows of its labels, as the object of "learned".
fn learned(model: &Model) -> String {
    let labels = counted(model.labels().count(), "label");
    let what = if model.has_costs() { "scores and costs" } else { "scores" };
    match (model.direction(), model.cutoff()) {
        (None, _) => format!("the order of {labels}"),
        (_, Some(cutoff)) => format!("the {what} of {labels} (run times, cut off at {cutoff} s)"),
        (Some(Direction::HigherIsBetter), _) => {
            format!("the {what} of {labels} (higher is better)")
        }
        (Some(Direction::LowerIsBetter), _) => format!("the {what} of {labels} (lower is better)"),
    }
}
