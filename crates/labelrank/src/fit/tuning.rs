//! Choosing a model's members and the settings that the user left open, from the training rows alone.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::blend;
use super::directions::{search_along, trends, without_harm};
use super::validation::Validation;
use crate::base::{Result, Runtime};
use crate::features::Training;
use crate::fit::Member;
use crate::methods::{Method, Options, Reads, settings};

const QUICK_METHODS: [Method; 4] =
    [Method::Constant, Method::Linear, Method::Sparse, Method::Forest];
const QUICK_TREES: usize = 40;

/// The members to fit, heaviest first, with all their settings.
pub(crate) fn tune(
    training: &Training,
    options: &Options,
    runtime: &Runtime,
) -> Result<Vec<Member>> {
    let options = Options { confidence: None, assume: None, ..options.clone() };
    let entries = match options.method.learner() {
        Some(learner) => vec![learner.complete(training, options.clone(), runtime)?],
        None => offers(training, &options),
    };
    choose(training, &options, entries, runtime)
}

/// A blend of a few cheap methods, for what is needed only on the way.
pub(super) fn quick_blend(
    training: &Training,
    seed: u64,
    runtime: &Runtime,
) -> Result<Vec<Member>> {
    let options = Options::new(Method::Auto).trees(QUICK_TREES).seed(seed);
    let mut entries = offers(training, &options);
    entries.retain(|it| QUICK_METHODS.contains(&it.method));
    choose(training, &options, entries, &runtime.silent())
}

fn choose(
    training: &Training,
    options: &Options,
    mut entries: Vec<Options>,
    runtime: &Runtime,
) -> Result<Vec<Member>> {
    let is_open =
        entries.len() > 1 || settings(&entries[0]).iter().any(|(_, value)| value == "null");
    let validation = if is_open { Validation::new(training, options.seed)? } else { None };
    let Some(validation) = validation else {
        let judges_itself = |it: &Options| it.method.learner().is_some_and(|it| it.judges_itself());
        let options = entries.swap_remove(entries.iter().position(judges_itself).unwrap_or(0));
        return Ok(vec![Member { weight: 1.0, options }]);
    };
    let trends = match options.method {
        Method::Auto => trends(training, options, runtime)?,
        _ => Vec::new(),
    };
    let done = AtomicUsize::new(0);
    runtime.report("tuning", 0, entries.len());
    let candidates = entries.par_iter().map(|options| {
        let candidate = search_along(&validation, options, &trends, &runtime.silent());
        runtime.report("tuning", done.fetch_add(1, Ordering::Relaxed) + 1, entries.len());
        candidate
    });
    let (mut candidates, on_trial): (Vec<_>, Vec<_>) =
        candidates.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let mut weights = blend::weights(&validation, &candidates, options.seed);
    // A trial doubles a member's search, and one that adds nothing to the blend is not worth it.
    let tried = (0..entries.len()).into_par_iter().map(|at| match &on_trial[at][..] {
        trends if trends.is_empty() || weights[at] == 0.0 => Ok(None),
        trends => {
            without_harm(&validation, &entries[at], (&candidates[at], trends), &runtime.silent())
        }
    });
    let freed = tried.collect::<Result<Vec<_>>>()?;
    if freed.iter().any(Option::is_some) {
        candidates =
            freed.into_iter().zip(candidates).map(|(new, old)| new.unwrap_or(old)).collect();
        weights = blend::weights(&validation, &candidates, options.seed);
    }
    let weighted = weights.into_iter().zip(candidates);
    let mut members =
        Vec::from_iter(weighted.map(|(weight, it)| Member { weight, options: it.options }));
    members.retain(|it| it.weight > 0.0 || it.learns_units());
    members.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    Ok(members)
}

/// What `auto` tries on these rows. The first reads no feature.
fn offers(training: &Training, options: &Options) -> Vec<Options> {
    let (objective, cases_differ) = (training.objective(), training.cases_differ());
    let offer = |&method: &Method| {
        let learner = method.learner().filter(|it| it.objectives().contains(&objective))?;
        let has_signal = match learner.reads() {
            Reads::Nothing => true,
            Reads::Cases => cases_differ && !training.encoding.is_unlabeled,
            Reads::Labels => {
                learner.learns_units() || cases_differ || training.encoding.describes_labels()
            }
        };
        let options = Options { method, ..options.clone() }.objective(objective);
        has_signal.then(|| learner.offer(training, options))?
    };
    let mut offers = Vec::from_iter(Method::ALL.iter().filter_map(offer));
    offers.sort_by_key(|options| options.reads() != Some(Reads::Nothing));
    offers
}
