//! Which settings each method reads.

use crate::ranker::aggregation;
use crate::{Aggregate, Method, Options};

/// The names and values of the settings that the method uses.
pub fn settings(options: &Options) -> Vec<(&'static str, String)> {
    let mut names = match options.method {
        Method::Lwd | Method::Pl | Method::Mallows | Method::Vote => {
            vec!["neighbors", "neighbor_weights", "distance"]
        }
        Method::Forest => vec!["trees", "leaf_size", "aggregate"],
        Method::Kernel => vec!["penalty", "gamma", "components"],
        Method::Linear | Method::Additive | Method::Pairwise | Method::Ordinal => {
            vec!["penalty"]
        }
        Method::Constant | Method::Auto => vec![],
    };
    if options.method == Method::Ordinal || aggregation(options).kind == Aggregate::Interval {
        names.extend(["loss", "tie_break"]);
    }
    let values = serde_json::json!(options);
    let text =
        |name: &str| values[name].as_str().map_or_else(|| values[name].to_string(), str::to_owned);
    names.into_iter().map(|name| (name, text(name))).collect()
}
