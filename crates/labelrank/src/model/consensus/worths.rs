//! Plackett-Luce worths by maximum likelihood, with their errors.

use serde::Serialize;

use super::Groups;
use crate::base::{Error, Notice, Result, Runtime, limits, memory};
use crate::data::Dataset;
use crate::features::{Training, Usable, units};
use crate::math::{Matrix, add_scaled, critical_value, sigmoid, try_pick};
use crate::parts::{Errors, Estimate, Logit, Tally};

/// Worths take the cube of the labels, so they are for at most this many.
pub const MAX_WORTH_LABELS: usize = 500;
/// Where the likelihood has no maximum, log-worths get a normal prior with this precision.
const PRIOR: f64 = 0.1;

const ELO_ORIGIN: f64 = 1000.0;
const ELO_UNIT: f64 = 400.0 / std::f64::consts::LN_10;

const SWEEPS: usize = 100;

/// One label's strength.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Worth {
    /// Its name.
    pub label: String,
    /// The logarithm of its worth, less that of the reference or else the mean.
    pub estimate: f64,
    /// The standard error of that difference, which allows for units, weights and ties.
    pub std_error: f64,
    /// The 95% interval of the estimate, by Student's t.
    pub interval: [f64; 2],
    #[serde(skip)]
    pub(super) freedom: f64,
    /// Any two labels' difference has about the root of the sum of these errors' squares.
    pub quasi_std_error: f64,
    /// The cases that compare it with another, with weights whose mean is 1.
    pub n_seen: f64,
    /// Its chance of beating the reference, if there is one; a tie counts half.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_beats_reference: Option<f64>,
    /// The 95% interval of that chance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_interval: Option<[f64; 2]>,
    /// Its mean rank among the labels that a case observes. Tied labels share their ranks.
    pub mean_rank: f64,
    /// The share of those cases in which it is first. Tied labels share the place.
    pub first_share: f64,
    /// In a [group](super::Group): the chance of a worth so far from the other groups', for any
    /// label and group, if the groups did not differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_differs: Option<f64>,
}

impl Worth {
    /// Moves the estimate and its interval, without regard to the chances.
    pub(super) fn rescale(&mut self, factor: f64, shift: f64) {
        self.estimate = factor * self.estimate + shift;
        self.interval = self.interval.map(|it| factor * it + shift);
        self.std_error *= factor;
        self.quasi_std_error *= factor;
    }

    /// The 95% interval by the quasi-standard error, which serves to compare any two labels.
    pub fn quasi_interval(&self) -> [f64; 2] {
        let reach = critical_value(self.freedom, 0.95) * self.quasi_std_error;
        [self.estimate - reach, self.estimate + reach]
    }
}

/// What [`worths`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Worths {
    /// In the order of the labels.
    pub worths: Vec<Worth>,
    /// The label whose estimate is 0, if one was given.
    pub reference: Option<usize>,
    /// What the user should know.
    pub notices: Vec<Notice>,
    /// Whether they are [Elo ratings](Self::on_elo_scale), and not logarithms.
    pub is_elo: bool,
    /// The same in each group, after [`by`](Self::by).
    pub groups: Option<Groups>,
}

impl Worths {
    /// The labels' indices, with the greatest worth first.
    pub fn order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.worths.len());
        order.sort_by(|&a, &b| self.worths[b].estimate.total_cmp(&self.worths[a].estimate));
        order
    }

    /// The estimate of the reference, or else the mean.
    pub fn origin(&self) -> f64 {
        if self.is_elo { ELO_ORIGIN } else { 0.0 }
    }

    /// The same as Elo ratings: 1000 is the reference or the mean, and a lead of 400 wins ten times as often as it loses.
    #[must_use]
    pub fn on_elo_scale(mut self) -> Self {
        if !std::mem::replace(&mut self.is_elo, true) {
            let groups = self.groups.iter_mut().flat_map(|it| &mut it.groups);
            let all = self.worths.iter_mut().chain(groups.flat_map(|it| &mut it.worths));
            all.for_each(|it| it.rescale(ELO_UNIT, ELO_ORIGIN));
        }
        self
    }
}

/// The `wanted` rows that compare some labels, if only by a tie, and where they are in the data.
pub(super) fn comparisons(
    data: &Dataset,
    wanted: impl Fn(usize) -> bool,
) -> Result<(Training, Vec<usize>)> {
    let compares = |row: usize| {
        data.is_usable(row) || data.weight(row) > 0.0 && data.observations().row(row).has_tie()
    };
    let Usable { rows, weights } =
        Usable::weigh(data, (0..data.n_rows()).filter(|&it| wanted(it) && compares(it)).collect())?;
    let training = Training {
        weights,
        counts: data.counts().map(|all| try_pick(all, &rows)).transpose()?,
        groups: units(data, &rows)?,
        ..Training::new(Matrix::try_zeros(rows.len(), 1)?, data.observations().try_select(&rows)?)
    };
    Ok((training, rows))
}

pub(super) fn fit<'a>(
    training: &'a Training,
    names: &[String],
    runtime: &Runtime,
) -> Result<(Logit<'a>, Estimate, Vec<Notice>)> {
    let problem = Logit::new(training, Vec::new(), Vec::new())?.counting_ties();
    let faults = faults(&holds_its_own(training, runtime)?, &problem.seen, names);
    let estimate = problem.fit(if faults.is_empty() { 0.0 } else { PRIOR }, None, runtime)?;
    Ok((problem, estimate, faults))
}

/// Each label's log-worth less the mean. One that was never seen has 0.
fn centered(
    Logit { blocks, seen, .. }: &Logit,
    Estimate { parameters, .. }: &Estimate,
) -> Vec<f64> {
    let mean = parameters.iter().sum::<f64>() / seen.iter().filter(|&&it| it).count() as f64;
    let own = |(block, &seen): (&Option<usize>, &bool)| {
        if seen { block.map_or(0.0, |at| parameters[at]) - mean } else { 0.0 }
    };
    blocks.iter().zip(seen).map(own).collect()
}

/// The estimates alone. Runs in the caller's thread pool.
pub(super) fn log_worths(data: &Dataset, runtime: &Runtime) -> Result<Vec<f64>> {
    let training = comparisons(data, |_| true)?.0;
    let (problem, estimate, _) = fit(&training, data.labels().names(), runtime)?;
    Ok(centered(&problem, &estimate))
}

/// Fits one worth to each label. A tie is half a win for either side. Features serve only to find
/// the rows that are one case.
pub fn worths(data: &Dataset, reference: Option<usize>, runtime: &Runtime) -> Result<Worths> {
    let (names, n_labels) = (data.labels().names(), data.labels().count());
    limits::check("labels for worths", n_labels, MAX_WORTH_LABELS)?;
    if reference.is_some_and(|label| label >= n_labels) {
        return Err(Error::option("reference", format!("must be one of the {n_labels} labels")));
    }
    runtime.install(|| {
        Usable::new(data, data.observations(), memory::collect(0..data.n_rows())?)?;
        let mut found = of(&comparisons(&*data.dealt()?, |_| true)?.0, names, reference, runtime)?;
        found.notices.extend(data.weights_notice());
        Ok(found)
    })
}

/// Runs in the caller's thread pool.
pub(super) fn of(
    training: &Training,
    names: &[String],
    reference: Option<usize>,
    runtime: &Runtime,
) -> Result<Worths> {
    let n_labels = names.len();
    let (problem, estimate, faults) = fit(training, names, runtime)?;
    let Errors { covariance: fitted, label_freedoms, .. } = problem.errors(&estimate)?;
    let (Logit { blocks, seen, .. }, centered) = (&problem, centered(&problem, &estimate));

    // Every label less the mean of those seen. One that was never seen has only the prior.
    let share = (seen.iter().filter(|&&it| it).count() as f64).recip();
    let with_mean = Vec::from_iter(
        blocks.iter().map(|at| at.map_or(0.0, |at| share * fitted.row(at).iter().sum::<f64>())),
    );
    let of_mean = share * with_mean.iter().sum::<f64>();
    let covariance = |a: usize, b: usize| match seen[a] && seen[b] {
        true => {
            blocks[a].zip(blocks[b]).map_or(0.0, |(a, b)| fitted.row(a)[b])
                - with_mean[a]
                - with_mean[b]
                + of_mean
        }
        false => f64::from(a == b) / PRIOR,
    };
    let contrast = |a: usize, b: usize| {
        (covariance(a, a) + covariance(b, b) - 2.0 * covariance(a, b)).max(0.0)
    };
    let quasi = quasi_variances(n_labels, contrast);

    let places = places(training);
    let worth = |label: usize| {
        let estimate = centered[label] - reference.map_or(0.0, |it| centered[it]);
        let std_error = reference
            .map_or_else(|| covariance(label, label).max(0.0), |it| contrast(label, it))
            .sqrt();
        let rows = training.observations.rows().enumerate().filter(|(_, row)| row.lists(label));
        let freedom = label_freedoms[label].min(label_freedoms[reference.unwrap_or(label)]);
        let reach = critical_value(freedom, 0.95) * std_error;
        let interval = [estimate - reach, estimate + reach];
        Worth {
            interval,
            freedom,
            mean_rank: places[label][0],
            first_share: places[label][1],
            p_differs: None,
            label: names[label].clone(),
            estimate,
            std_error,
            quasi_std_error: quasi[label].sqrt(),
            n_seen: f64::from(rows.fold(0.0, |sum, (row, _)| sum + problem.weight(row)) as f32),
            p_beats_reference: reference.map(|_| sigmoid(estimate)),
            p_interval: reference.map(|_| interval.map(sigmoid)),
        }
    };
    let unseen = Vec::from_iter((0..n_labels).filter(|&it| !seen[it]).map(|it| names[it].clone()));
    let notices =
        faults.into_iter().chain((!unseen.is_empty()).then_some(Notice::UnobservedLabels(unseen)));
    let notices = notices.collect();
    Ok(Worths {
        worths: (0..n_labels).map(worth).collect(),
        reference,
        notices,
        is_elo: false,
        groups: None,
    })
}

/// Each label's mean rank and its share of first places; NaN if no row observes it.
fn places(training: &Training) -> Vec<[f64; 2]> {
    let mut sums = vec![[0.0; 3]; training.n_labels()];
    for (at, row) in training.observations.rows().enumerate() {
        let (weight, middle) = (training.weight(at), (row.n_observed() + 1) as f64 / 2.0);
        let n_first = row.spans.iter().filter(|span| span.lo == 1).count() as f64;
        for (label, sums) in sums.iter_mut().enumerate().filter(|it| row.observes(it.0)) {
            let first = f64::from(row.spans[label].lo == 1) / n_first;
            add_scaled(sums, weight, &[middle - row.net_wins(label) / 2.0, first, 1.0]);
        }
    }
    sums.into_iter().map(|[ranks, firsts, total]| [ranks / total, firsts / total]).collect()
}

/// For each label and each other, whether it ever beats or ties that.
fn holds_its_own(training: &Training, runtime: &Runtime) -> Result<Vec<Vec<bool>>> {
    let (tally, labels) =
        (Tally::of(&training.observations, None, runtime)?, 0..training.n_labels());
    let mut all = Vec::from_iter(
        labels.clone().map(|a| Vec::from_iter(labels.clone().map(|b| tally.wins(a, b) > 0.0))),
    );
    for row in training.observations.rows().filter(|row| row.classes_are_ordered() && row.has_tie())
    {
        for class in row.classes().into_iter().flatten().filter(|class| row.lists(class[0])) {
            for pair in class.windows(2) {
                (all[pair[0]][pair[1]], all[pair[1]][pair[0]]) = (true, true);
            }
        }
    }
    Ok(all)
}

/// The likelihood has a maximum just if a chain of wins or ties leads from every label to every other.
fn faults(beats: &[Vec<bool>], seen: &[bool], names: &[String]) -> Vec<Notice> {
    let labels = || (0..seen.len()).filter(|&label| seen[label]);
    let wins = |label: usize| labels().any(|other| beats[label][other]);
    let loses = |label: usize| labels().any(|other| beats[other][label]);
    let n_rivals = |&label: &usize| {
        (
            wins(label) && loses(label),
            labels().filter(|&it| beats[label][it] || beats[it][label]).count(),
        )
    };
    let reached = |beats: &dyn Fn(usize, usize) -> bool| {
        let (mut reached, mut pending) =
            (vec![false; seen.len()], Vec::from_iter(labels().max_by_key(n_rivals)));
        while let Some(label) = pending.pop() {
            if !std::mem::replace(&mut reached[label], true) {
                pending.extend(labels().filter(|&other| !reached[other] && beats(label, other)));
            }
        }
        reached
    };
    let (below, above) = (reached(&|a, b| beats[a][b]), reached(&|a, b| beats[b][a]));
    let notice = |kind: fn(Vec<String>) -> Notice, is_it: &dyn Fn(usize) -> bool| {
        let names = Vec::from_iter(labels().filter(|&it| is_it(it)).map(|it| names[it].clone()));
        (!names.is_empty()).then(|| kind(names))
    };
    [
        notice(Notice::NeverWins, &|label| !wins(label)),
        notice(Notice::NeverLoses, &|label| !loses(label)),
        notice(Notice::Unconnected, &|label| {
            wins(label) && loses(label) && !(below[label] && above[label])
        }),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Firth and de Menezes (2004): the q that best fit `ln(q_a + q_b)` to the logarithm of each
/// difference's variance, by Gauss-Newton steps in one label at a time.
fn quasi_variances(count: usize, variance: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let others = |a: usize| (0..count).filter(move |&b| b != a);
    let logs = Matrix::new(
        count,
        (0..count * count).map(|at| variance(at / count, at % count).max(1e-100).ln()).collect(),
    );
    let least = |a: usize| others(a).map(|b| logs.row(a)[b]).fold(f64::MAX, f64::min).exp() / 2.0;
    let mut quasi = Vec::from_iter((0..count).map(least));
    for a in (0..SWEEPS).flat_map(|_| 0..count) {
        let (slope, curvature) = others(a).fold((0.0, 0.0), |(slope, curvature), b| {
            let sum = quasi[a] + quasi[b];
            (slope + (logs.row(a)[b] - sum.ln()) / sum, curvature + sum.powi(-2))
        });
        quasi[a] = (quasi[a] + slope / curvature).max(quasi[a] / 2.0);
    }
    quasi
}

#[cfg(test)]
mod tests {
    #[test]
    fn quasi_variances_are_exact_where_the_errors_are_independent() {
        let own = [0.5, 0.01, 2.0, 0.3];
        let found = super::quasi_variances(4, |a, b| own[a] + own[b]);
        assert!(found.iter().zip(own).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?}");
    }
}
