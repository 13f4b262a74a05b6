//! Where the search for the best label stands.

use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::Serialize;

use super::search::Fit;
use super::{Candidates, Results, greatest};
use crate::base::{Purpose, Random, Result, Runtime, stream};
use crate::data::{Direction, par10};
use crate::math::{Cholesky, Matrix, critical_value, dot};
use crate::parts::{Belief, Site};

const LEVEL: f64 = 0.95;
const DRAWS: usize = 4_000;
/// Several variances share the scores, so it takes about so many for a degree of freedom.
const CELLS_PER_FREEDOM: f64 = 4.0;
/// The residuals of all labels count as much as so many of a label's own.
const USUAL_CELLS: f64 = 6.0;
/// So many labels, those that may be the best, are drawn with their exact covariance. Each other one
/// follows them as far as it does, and is otherwise independent.
const CONTENDERS: usize = 128;

/// What is known of a label's mean score over all cases.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its name.
    pub label: String,
    /// Those of its parts, if it is a combination.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
    /// The expected mean; `None` until a cell is measured, and if no case can have the label.
    pub mean: Option<f64>,
    /// The lower end of a 95% interval; `None` too until two scores differ, and while only one of several cases has any.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// The chance that no label has a better mean.
    pub p_best: f64,
    /// The cases for which it was measured.
    pub n_measured: usize,
}

fn normals(count: usize, random: &mut Random) -> Vec<f64> {
    (0..count).map(|_| random.sample(StandardNormal)).collect()
}

/// Normal numbers with the covariance that has this factor.
pub(super) fn departures(factor: &Cholesky, count: usize, random: &mut Random) -> Vec<f64> {
    let normals = normals(count, random);
    (0..count).map(|at| dot(factor.row(at), &normals[..=at])).collect()
}

/// How often the mean of each of the `labels`, which stand [`by_hope`], is the highest in all draws.
/// Runs in the caller's thread pool.
fn wins(
    belief: &Belief,
    labels: &[usize],
    means: &[f64],
    widenings: &[f64],
    runtime: &Runtime,
) -> Result<Vec<u32>> {
    let tracked = belief.track(labels.iter().map(|&it| Site::mean(it)).collect(), runtime)?;
    let count = labels.len().min(CONTENDERS);
    let shared = (0..count).into_par_iter().flat_map_iter(|at| tracked.covariances(at)).collect();
    let mut loadings = Matrix::new(labels.len(), shared).transposed();
    let factor = Cholesky::new(loadings.select(&Vec::from_iter(0..count)));
    loadings.rows_mut().for_each(|line| factor.whiten(line));
    let rest =
        |(at, line): (usize, &[f64])| (tracked.variance(at) - dot(line, line)).max(0.0).sqrt();
    let rests = Vec::from_iter(loadings.rows().enumerate().map(rest));
    let winners = |index: usize| {
        let normals = normals(count + labels.len(), &mut stream(0, Purpose::Standings, index));
        let moves = loadings.rows().zip(&rests).zip(&normals[count..]);
        let moves = Vec::from_iter(
            moves.map(|((line, rest), own)| dot(line, &normals[..count]) + rest * own),
        );
        [1.0, -1.0].map(|sign| {
            greatest(
                labels
                    .iter()
                    .zip(&moves)
                    .map(|(&it, moved)| (it, means[it] + sign * widenings[it] * moved)),
            )
        })
    };
    let (drawn, mut wins): (Vec<_>, _) =
        ((0..DRAWS / 2).into_par_iter().map(winners).collect(), vec![0; means.len()]);
    drawn.into_iter().flatten().flatten().for_each(|label| wins[label] += 1);
    Ok(wins)
}

/// The `labels`, first those whose mean may be highest, and the spread of each one's mean.
/// Runs in the caller's thread pool.
pub(super) fn by_hope(
    belief: &Belief,
    means: &[f64],
    labels: Vec<usize>,
    runtime: &Runtime,
) -> Result<(Vec<usize>, Vec<f64>)> {
    let tracked = belief.track(labels.iter().map(|&it| Site::mean(it)).collect(), runtime)?;
    let mut all = Vec::from_iter(
        labels.into_iter().enumerate().map(|(at, label)| (label, tracked.variance(at).sqrt())),
    );
    let hope = |&(label, spread): &(usize, f64)| means[label] + 2.0 * spread;
    all.sort_by(|a, b| hope(b).total_cmp(&hope(a)));
    Ok(all.into_iter().unzip())
}

/// What each label's spread is multiplied by. The variances are learned from the same few scores,
/// which widens it as by Student's t, and the label's own residuals may be larger than most.
fn widenings(fit: &Fit, n_labels: usize) -> Vec<f64> {
    let (mut sums, n_measured) = (vec![[0.0; 2]; n_labels], fit.cells().len() as f64);
    for cell in fit.cells() {
        let [squares, count] = &mut sums[cell.label];
        (*squares, *count) =
            (*squares + (cell.value - fit.gains.row(cell.row)[cell.label]).powi(2), *count + 1.0);
    }
    let usual = (sums.iter().map(|it| it[0]).sum::<f64>() / n_measured).max(f64::MIN_POSITIVE);
    let freedom = ((n_measured - 1.0) / CELLS_PER_FREEDOM).max(1.0);
    let student = critical_value(freedom, LEVEL) / critical_value(f64::INFINITY, LEVEL);
    let own = |[squares, count]: [f64; 2]| (USUAL_CELLS + squares / usual) / (USUAL_CELLS + count);
    sums.into_iter().map(|it| student * own(it).max(1.0).sqrt()).collect()
}

/// Runs in the caller's thread pool.
pub(super) fn of(
    fit: &Fit,
    results: &Results,
    labels: &Candidates,
    runtime: &Runtime,
) -> Result<Vec<Standing>> {
    let unknown = |(at, label): (usize, &String)| Standing {
        label: label.clone(),
        parts: labels.parts.get(at).cloned().unwrap_or_default(),
        mean: None,
        low: None,
        high: None,
        p_best: 0.0,
        n_measured: (0..results.n_cases()).filter(|&case| results.is_measured(case, at)).count(),
    };
    let (mut all, usable) =
        (Vec::from_iter(labels.names.iter().enumerate().map(unknown)), results.usable_labels());
    if !fit.has_spread {
        let only = results.scale().map(|it| it.low);
        usable
            .iter()
            .for_each(|&at| (all[at].mean, all[at].p_best) = (only, (usable.len() as f64).recip()));
        return Ok(all);
    }
    let (belief, means) = (fit.belief(results, &[])?, fit.means(results));
    let (usable, spreads) = by_hope(&belief, &means, usable, runtime)?;
    let widenings = widenings(fit, all.len());
    let wins = wins(&belief, &usable, &means, &widenings, runtime)?;
    // One case's results say nothing of how far the others lie from it.
    let knows_cases =
        fit.cells().iter().any(|it| results.shares[it.row] == 1.0 || it.row != fit.cells()[0].row);
    let possible =
        |score: f64| Some(results.cutoff.map_or(score, |it| score.clamp(0.0, par10(it))));
    for (label, spread) in usable.into_iter().zip(spreads) {
        let reach = critical_value(f64::INFINITY, LEVEL) * widenings[label] * fit.unit() * spread;
        let (own, mean) = (&mut all[label], fit.score(results, means[label]));
        own.mean = possible(mean);
        [own.low, own.high] =
            [mean - reach, mean + reach].map(|it| possible(it).filter(|_| knows_cases));
        own.p_best = f64::from(wins[label]) / DRAWS as f64;
    }
    Ok(all)
}

pub(super) fn order(all: &[Standing], direction: Direction) -> Vec<usize> {
    let gain = |at: usize| all[at].mean.map_or(f64::MIN, |it| direction.sign() * it);
    let mut order = Vec::from_iter(0..all.len());
    order.sort_by(|&a, &b| gain(b).total_cmp(&gain(a)));
    order
}

/// A score with the decimals that show two digits of `size`.
pub fn figure(score: f64, size: f64) -> String {
    match (1.0 - size.log10().floor()).max(0.0) {
        digits @ ..=7.0 if score.abs() < 1e15 => format!("{score:.0$}", digits as usize),
        _ if score == 0.0 || size == 0.0 => score.to_string(),
        _ => format!("{score:.2e}"),
    }
}

pub(super) fn conclusion(
    all: &[Standing],
    leader: usize,
    results: &Results,
    has_spread: bool,
) -> String {
    let Standing { label, mean, low, high, p_best, .. } = &all[leader];
    let standing = match (mean, low, high) {
        (Some(mean), Some(low), Some(high)) => {
            let chance = match 100.0 * p_best {
                ..1.0 => "under 1".into(),
                99.0.. => "over 99".into(),
                chance => format!("{chance:.0}"),
            };
            let [mean, low, high] = [mean, low, high].map(|it| figure(*it, high - low));
            format!(
                "{label} leads: its mean is {mean} ({low} to {high}), and its chance of being best is {chance}%."
            )
        }
        (Some(_), ..) if has_spread => format!("{label} leads, but only one case has results."),
        (Some(_), ..) => return "No label leads: all scores so far are equal.".into(),
        _ => return "No label leads: nothing has been measured.".into(),
    };
    let n_cases = results.shares.iter().filter(|&&it| it > 0.0).count();
    let n_available = results.available.rows().filter(|it| it[leader]).count();
    let (scores, sign) = (results.scores.row(0), results.direction.sign());
    match greatest(scores.iter().map(|it| sign * it).enumerate().filter(|it| !it.1.is_nan())) {
        Some(best) if results.n_cases() == 1 => {
            format!(
                "The best result so far is {}, with {}. {standing}",
                scores[best], all[best].label
            )
        }
        _ if n_available < n_cases => {
            format!(
                "{standing} That mean is over all {n_cases} cases, but it is available for only {n_available}."
            )
        }
        _ => standing,
    }
}
