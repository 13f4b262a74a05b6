//! Choosing the settings that the user left open, from the training rows and their pairs alone.

mod auto;
mod blend;
mod neighbors;
mod searches;
mod trial;

use self::trial::Trial;
use crate::ranker::Member;
use crate::training::Training;
use crate::{Method, Options, Result, Runtime};

/// The size of a forest, unless the user sets it.
const TREES: usize = 200;

/// The members to fit, with all their settings. Runs in the caller's thread pool.
pub(crate) fn tune(
    training: &Training,
    options: &Options,
    runtime: &Runtime,
) -> Result<Vec<Member>> {
    let mut options = Options { confidence: None, ..options.clone() };
    let search = match options.method {
        Method::Auto => return auto::choose(training, &options, runtime),
        Method::Lwd | Method::Pl | Method::Mallows | Method::Vote => {
            let k = options
                .neighbors
                .map_or_else(|| neighbors::choose_k(training, &options, runtime), Ok)?;
            options.neighbors = Some(k.min(training.n_rows()));
            None
        }
        Method::Forest => {
            options.trees.get_or_insert(TREES);
            options.leaf_size.is_none().then_some(searches::forest as searches::Search)
        }
        Method::Linear | Method::Additive => {
            options.penalty.is_none().then_some(searches::utilities as _)
        }
        Method::Kernel => {
            options.components.get_or_insert(searches::components(training));
            options.penalty.and(options.gamma).is_none().then_some(searches::kernel as _)
        }
        Method::Ordinal | Method::Pairwise => {
            options.penalty.is_none().then_some(searches::classifiers as _)
        }
        Method::Constant => None,
    };
    if let Some((search, trial)) =
        search.and_then(|search| Some((search, Trial::new(training, options.seed)?)))
    {
        runtime.report("tuning", 0, 1);
        options = search(&trial, &options, &runtime.silent())?.options;
    }
    Ok(vec![Member { weight: 1.0, options }])
}
