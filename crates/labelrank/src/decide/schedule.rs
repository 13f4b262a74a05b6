//! Sharing a cutoff among solvers: a few short runs, shortest first, and a main run before or
//! after them.
//!
//! A schedule's loss is its expected PAR10, plus a charge for the time given to short runs. Draws
//! are few, so a drawn time is taken as only about right. A schedule would otherwise fit their
//! accidents, and stop a run just after the time that it happened to take.

use super::portfolio::first_best;
use crate::data::par10;
use crate::forecast::GainDraws;

/// The shares of the cutoff that a short run may get.
pub(super) const SHARES: [f64; 9] = [0.001, 0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.45];
pub(super) const MAX_SHORT_RUNS: usize = 6;
/// The main run keeps at least this share.
pub(super) const MAIN_SHARE: f64 = 0.245;
/// The loss, in cutoffs, for giving short runs a whole cutoff.
pub(super) const CHARGE: f64 = 0.1;
/// Every schedule is tried if there are no more labels than this.
const EXACT_LABELS: usize = 4;

/// One step of a schedule: a label, and how long it may run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// The label's index.
    pub label: usize,
    /// The time after which it is stopped.
    pub seconds: f64,
}

#[derive(Clone)]
struct Plan {
    /// Each label with its share, by rising share.
    short: Vec<(usize, f64)>,
    main: usize,
}

impl Plan {
    fn short_share(&self) -> f64 {
        self.short.iter().map(|run| run.1).sum()
    }

    fn uses(&self, label: usize) -> bool {
        label == self.main || self.short.iter().any(|run| run.0 == label)
    }

    fn runs(&self, left: f64) -> Vec<Run> {
        let short = self.short.iter().map(|&(label, share)| Run { label, seconds: share * left });
        let mut runs = Vec::from_iter(short);
        let seconds = left - runs.iter().map(|run| run.seconds).sum::<f64>();
        runs.push(Run { label: self.main, seconds });
        runs
    }
}

/// The PAR10 of following `runs` after `elapsed` seconds, where each label takes `time`.
pub(crate) fn time_taken(
    runs: &[Run],
    mut elapsed: f64,
    cutoff: f64,
    time: impl Fn(usize) -> f64,
) -> f64 {
    for run in runs {
        let time = time(run.label);
        if time <= run.seconds && time < cutoff {
            return elapsed + time;
        }
        elapsed += run.seconds;
    }
    par10(cutoff)
}

/// The draws' gains are negated run times.
pub(crate) struct Schedule<'a> {
    pub draws: &'a GainDraws,
    /// Each label's expected gain.
    pub gains: &'a [f64],
    /// The labels to choose from, the most promising first.
    pub candidates: &'a [usize],
    pub cutoff: f64,
    /// The part of it that is left.
    pub left: f64,
    /// For each label, the seconds that it is known to outlast; or empty.
    pub outlasts: &'a [f64],
}

impl Schedule<'_> {
    /// Runs of different labels, whose seconds sum to the time that is left.
    pub fn best(&self) -> Vec<Run> {
        let is_small = self.candidates.len() <= EXACT_LABELS;
        self.arranged(&if is_small { self.exact() } else { self.by_steps() }).1
    }

    fn exact(&self) -> Plan {
        let mut plans = Vec::from_iter(self.mains().iter().map(|&main| self.alone(main)));
        let mut next = 0;
        while let Some(plan) = plans.get(next).cloned() {
            let longest = plan.short.last().map_or(0.0, |run| run.1);
            plans.extend(self.extensions(&plan, self.candidates, longest));
            next += 1;
        }
        self.least_loss(plans)
    }

    /// Takes the best of the plans one change away, until none is better.
    fn by_steps(&self) -> Plan {
        let mut plan = self.alone(self.candidates[0]);
        loop {
            let better = self.least_loss(self.neighbors(&plan));
            if self.loss(&better) >= self.loss(&plan) {
                return plan;
            }
            plan = better;
        }
    }

    /// Where the draws are only a sample, the expected times know more, and pick the main run.
    fn mains(&self) -> &[usize] {
        let agrees =
            |&it: &usize| (self.draws.mean(it) - self.gains[it]).abs() < 1e-9 * self.cutoff;
        if self.candidates.iter().all(agrees) { self.candidates } else { &self.candidates[..1] }
    }

    fn alone(&self, main: usize) -> Plan {
        Plan { short: Vec::new(), main }
    }

    /// Another main label, or a short run added, removed or given another share.
    fn neighbors(&self, plan: &Plan) -> Vec<Plan> {
        let with_main = |&main: &usize| {
            let swapped = |&(label, share)| (if label == main { plan.main } else { label }, share);
            Plan { short: plan.short.iter().map(swapped).collect(), main }
        };
        let mut plans = Vec::from_iter(self.mains().iter().map(with_main));
        plans.extend(self.extensions(plan, self.candidates, 0.0));
        for at in 0..plan.short.len() {
            let mut shorter = plan.clone();
            let (label, _) = shorter.short.remove(at);
            plans.push(shorter.clone());
            plans.extend(self.extensions(&shorter, &[label], 0.0));
        }
        plans
    }

    /// The plans with one more short run of one of these labels, of at least this share.
    fn extensions(&self, plan: &Plan, labels: &[usize], least: f64) -> Vec<Plan> {
        let has_room = plan.short.len() < MAX_SHORT_RUNS;
        let allowed = least..=1.0 - MAIN_SHARE - plan.short_share();
        let mut plans = Vec::new();
        for &label in labels.iter().filter(|&&label| has_room && !plan.uses(label)) {
            for share in SHARES
                .into_iter()
                .filter(|share| allowed.contains(share) && self.may_end(label, share * self.left))
            {
                let mut longer = plan.clone();
                let at = plan.short.partition_point(|run| run.1 <= share);
                longer.short.insert(at, (label, share));
                plans.push(longer);
            }
        }
        plans
    }

    fn may_end(&self, label: usize, seconds: f64) -> bool {
        self.outlasts.get(label).is_none_or(|&least| seconds > least)
    }

    fn least_loss(&self, plans: Vec<Plan>) -> Plan {
        first_best(plans.into_iter().map(|plan| (-self.loss(&plan), plan))).1
    }

    fn loss(&self, plan: &Plan) -> f64 {
        self.arranged(plan).0 + CHARGE * self.left * plan.short_share()
    }

    /// The runs with the main one last or first, whichever takes less time, and that time.
    fn arranged(&self, plan: &Plan) -> (f64, Vec<Run>) {
        let last = plan.runs(self.left);
        let mut first = last.clone();
        first.rotate_right(1);
        let (gain, runs) = first_best([last, first].into_iter().map(|it| (-self.time(&it), it)));
        (-gain, runs)
    }

    fn time(&self, runs: &[Run]) -> f64 {
        let mut unsolved = self.draws.weights().to_vec();
        let mut elapsed = vec![0.0; unsolved.len()];
        let per_cutoff = self.cutoff.recip();
        for &Run { label, seconds } in runs {
            let (per_run, gains) = (seconds.recip(), self.draws.of(label));
            let limit = if self.may_end(label, seconds) { self.cutoff } else { 0.0 };
            for ((unsolved, elapsed), gain) in unsolved.iter_mut().zip(&mut elapsed).zip(gains) {
                // The true time is log-logistic around the drawn one, and within the cutoff.
                let time = -gain;
                let chance = (1.0 + (time * per_cutoff).powi(3)) / (1.0 + (time * per_run).powi(3));
                let chance = if time < limit { chance } else { 0.0 };
                *elapsed += *unsolved * (seconds - chance * (seconds - time).max(0.0));
                *unsolved *= 1.0 - chance;
            }
        }
        let penalty = par10(self.cutoff) - self.cutoff;
        elapsed.iter().zip(unsolved).map(|(elapsed, unsolved)| elapsed + unsolved * penalty).sum()
    }
}
