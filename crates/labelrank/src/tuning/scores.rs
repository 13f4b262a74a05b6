//! Tuning under the objective `score`: one learner, or `auto`'s blend of them with learners of the
//! order.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::score_blend;
use crate::learner::FromOrder;
use crate::outcome::{ScoreCandidate, ScoreValidation};
use crate::ranker::Member;
use crate::training::Training;
use crate::{Method, Objective, Options, Result, Runtime};

/// What `auto` tries. The constant comes first, and learners of the order last.
const ENTRIES: [(Method, Objective); 9] = [
    (Method::Constant, Objective::Score),
    (Method::Forest, Objective::Score),
    (Method::Kernel, Objective::Score),
    (Method::Linear, Objective::Score),
    (Method::Additive, Objective::Score),
    (Method::Sparse, Objective::Score),
    (Method::Boost, Objective::Score),
    (Method::Forest, Objective::Order),
    (Method::Linear, Objective::Order),
];
/// A learner of the order takes the square of the labels for each held-out row.
const MAX_ORDERED_LABELS: usize = 256;
/// The trees with which a forest of the order is tried on each fold.
const TRIAL_TREES: usize = 20;
/// Its own search would take as long again as that trial.
const TRIAL_LEAF_SIZE: usize = 4;
/// With little weight, it is then fitted with down to this share of its trees.
const LEAST_TREE_SHARE: f64 = 0.25;

/// Runs in the caller's thread pool.
pub(super) fn tune(
    training: &Training,
    options: Options,
    runtime: &Runtime,
) -> Result<Vec<Member>> {
    let Some(learner) = options.method.score_learner() else {
        return choose(training, &options, runtime);
    };
    let mut options = learner.complete(training, options);
    let values = serde_json::json!(options);
    if learner.settings().into_iter().any(|name| values[name].is_null())
        && let Some(validation) = ScoreValidation::new(training, options.seed)?
    {
        runtime.report("tuning", 0, 1);
        options = learner.search(&validation, &options, &runtime.silent())?.options;
    }
    Ok(vec![Member { weight: 1.0, options }])
}

fn choose(training: &Training, options: &Options, runtime: &Runtime) -> Result<Vec<Member>> {
    let entries = ENTRIES
        .map(|(method, objective)| Options { method, ..options.clone() }.objective(objective));
    let offered = |options: Options| match options.score_learner() {
        Some(learner) => learner.offer(training, options),
        None => training.cases_differ().then_some(options),
    };
    let entries = Vec::from_iter(entries.into_iter().filter_map(offered));
    let n_entries = entries.len();
    let validation =
        if n_entries > 1 { ScoreValidation::new(training, options.seed)? } else { None };
    let Some(validation) = validation else {
        return Ok(vec![Member { weight: 1.0, options: entries[0].clone() }]);
    };
    let has_few_labels = training.n_labels() <= MAX_ORDERED_LABELS;
    let ordered = if has_few_labels { FromOrder::ordered(training)?.map(|it| it.1) } else { None };

    let done = AtomicUsize::new(0);
    runtime.report("tuning", 0, n_entries);
    let candidates = entries.into_par_iter().map(|options| {
        let candidate = search(training, ordered.as_ref(), &validation, options, &runtime.silent());
        runtime.report("tuning", done.fetch_add(1, Ordering::Relaxed) + 1, n_entries);
        candidate
    });
    let candidates = candidates.collect::<Result<Vec<_>>>()?;
    let mut candidates: Vec<ScoreCandidate> = candidates.into_iter().flatten().collect();

    let weighted = score_blend::weights(&validation, &mut candidates)?.into_iter().zip(candidates);
    let mut members: Vec<Member> =
        weighted.map(|(weight, candidate)| Member { weight, options: candidate.options }).collect();
    members.retain(|member| member.weight > 0.0);
    for member in members.iter_mut().filter(|it| !it.learns_scores() && options.trees.is_none()) {
        // Its noise counts by the square of its weight, and it gives no draws.
        let share = (2.0 * member.weight).clamp(LEAST_TREE_SHARE, 1.0);
        member.options.trees = member.options.trees.map(|count| (share * count as f64) as usize);
    }
    members.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    Ok(members)
}

/// `None` for a learner of the order that does not suit the data.
fn search(
    training: &Training,
    ordered: Option<&Training>,
    validation: &ScoreValidation,
    options: Options,
    runtime: &Runtime,
) -> Result<Option<ScoreCandidate>> {
    if let Some(learner) = options.score_learner() {
        return learner.search(validation, &learner.complete(training, options), runtime).map(Some);
    }
    let (Some(learner), Some(ordered)) = (options.method.learner(), ordered) else {
        return Ok(None);
    };
    let Some(offer) = learner.offer(ordered, options) else { return Ok(None) };
    let mut options = offer.options;
    if options.method == Method::Forest {
        options.leaf_size.get_or_insert(TRIAL_LEAF_SIZE);
    }
    let options = learner.tune(ordered, options, runtime)?;
    let trial = Options { trees: options.trees.map(|it| it.min(TRIAL_TREES)), ..options.clone() };
    let scores = FromOrder::held_out(learner, validation, &trial, runtime)?.scores;
    Ok(Some(ScoreCandidate { options, scores }))
}
