//! The default method: tune each learner that offers itself for the data, then blend them.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::blend;
use crate::ranker::Member;
use crate::training::Training;
use crate::validation::Validation;
use crate::{Method, Options, Result, Runtime};

/// Runs in the caller's thread pool.
pub(super) fn choose(
    training: &Training,
    options: &Options,
    runtime: &Runtime,
) -> Result<Vec<Member>> {
    let base = |method| Options { method, ..options.clone() };
    let cases_differ = training.cases_differ();
    let has_signal = cases_differ || training.encoding.describes_labels();
    let validation = if has_signal { Validation::new(training, options.seed)? } else { None };
    let Some(validation) = validation else {
        return Ok(vec![Member { weight: 1.0, options: base(Method::Constant) }]);
    };

    let offers = Method::WITH_SPECIAL.iter().filter(|&&it| it != Method::ConstantScore).filter_map(
        |&method| {
            let learner = method.learner().filter(|it| cases_differ || !it.needs_features())?;
            Some((learner, learner.offer(training, base(method))?))
        },
    );
    let mut offers: Vec<_> = offers.collect();
    offers.sort_by_key(|(_, offer)| offer.place);
    let done = AtomicUsize::new(0);
    runtime.report("tuning", 0, offers.len());
    let candidates = offers.par_iter().map(|(learner, offer)| {
        let candidate = learner.search(&validation, &offer.options, &runtime.silent());
        runtime.report("tuning", done.fetch_add(1, Ordering::Relaxed) + 1, offers.len());
        candidate
    });
    let candidates = candidates.collect::<Result<Vec<_>>>()?;

    let weighted =
        blend::weights(&validation, &candidates, options.seed).into_iter().zip(candidates);
    let mut members: Vec<Member> =
        weighted.map(|(weight, candidate)| Member { weight, options: candidate.options }).collect();
    members.retain(|member| member.weight > 0.0);
    members.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    Ok(members)
}
