//! Complete rankings that agree with rows that have gaps, for calibrating on them.
//!
//! A held-out prediction gives each label a worth. Under Plackett-Luce the labels finish in an
//! exponential race at those rates, so the observed ones can be made to finish in their known order,
//! and the others fall in between. That is right if the gaps are random and the worths are.

use rand::RngExt;
use rand_distr::Exp1;

use crate::base::Random;
use crate::data::{Observation, Observations, Unranked};
use crate::forecast::Forecast;

/// Surer probabilities would make a label's worth hang on its weakest rivals.
const LEAST_PROBABILITY: f64 = 1e-3;

/// Each label's mean log odds against the others; `None` if it is not available.
pub(super) fn utilities(forecast: &Forecast) -> Vec<Option<f64>> {
    let labels = || (0..forecast.n_labels()).filter(|&label| forecast.is_available(label));
    let utility = |own: usize| {
        let chances = labels().map(|other| forecast.pairwise.probability(own, other));
        let odds = chances.map(|p| ((p + LEAST_PROBABILITY) / (1.0 - p + LEAST_PROBABILITY)).ln());
        odds.sum::<f64>() / labels().count() as f64
    };
    (0..forecast.n_labels())
        .map(|label| forecast.is_available(label).then(|| utility(label)))
        .collect()
}

/// The factor of the utilities under which the rows' observed orders are likeliest.
pub(super) fn sharpness<'a>(
    rows: impl Iterator<Item = (Observation<'a>, &'a [Option<f64>])>,
) -> f64 {
    let classes = |(row, utilities): (Observation, &[Option<f64>])| {
        let of_class =
            |class: Vec<usize>| Vec::from_iter(class.into_iter().filter_map(|it| utilities[it]));
        Some(Vec::from_iter(row.classes()?.into_iter().rev().map(of_class)))
    };
    let rows = Vec::from_iter(rows.filter_map(classes));
    let loss = |factor: f64| {
        let mut loss = 0.0;
        for classes in &rows {
            let mut below = 0.0;
            for class in classes {
                let worths = class.iter().map(|utility| (factor * utility).exp());
                loss += worths.clone().map(|worth| (below / worth).ln_1p()).sum::<f64>();
                below += worths.sum::<f64>();
            }
        }
        loss
    };
    let factors = (-20..=14).map(|step| 1.15_f64.powi(step));
    factors
        .map(|factor| (loss(factor), factor))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(1.0, |it| it.1)
}

/// Adds one complete ranking to `into`. The row's classes must be ordered.
pub(super) fn complete(
    row: Observation,
    utilities: &[Option<f64>],
    sharpness: f64,
    random: &mut Random,
    into: &mut Observations,
) {
    let rate = |label: usize| utilities[label].map_or(0.0, |utility| (sharpness * utility).exp());
    let mut times =
        Vec::from_iter((0..utilities.len()).map(|it| random.sample::<f64, _>(Exp1) / rate(it)));
    // Within a class, the labels' own times draw their order.
    let mut observed = Vec::from_iter((0..times.len()).filter(|&label| row.observes(label)));
    observed.sort_by(|&a, &b| {
        row.spans[a].lo.cmp(&row.spans[b].lo).then(times[a].total_cmp(&times[b]))
    });
    let mut rates = Vec::from_iter(observed.iter().map(|&label| rate(label)));
    (1..rates.len()).rev().for_each(|at| rates[at - 1] += rates[at]);
    let mut now = 0.0_f64;
    for (label, remaining) in observed.into_iter().zip(rates) {
        now = (now + random.sample::<f64, _>(Exp1) / remaining).next_up();
        times[label] = now;
    }
    into.push_keys(|label| times[label].min(f64::MAX), Unranked::Unknown);
}
