//! The cost weights that spend a budget on first picks.
//!
//! As the weight rises, each case changes its pick at a few points. Where many cases do so at about
//! the same point, no one weight spends the budget, or none that held-out rows could find. Each case
//! then has a weight of its own, spread evenly in its logarithm around the common one.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::{Error, Reader, Result, intact};
use crate::decide::{CostCurve, takeovers};

/// Rows past this many cells are left out, which bounds the table at 1.5 MB.
const MAX_CELLS: usize = 1 << 17;
/// Single precision moves a mean cost by less than this share of the largest cost.
const ROUNDING: f64 = 1e-7;
/// Mixed weights reach this far to either side, in logarithms.
const SPREAD: f64 = 0.25;
/// One weight serves all cases if it misses the budget by less than the first share of it, and the
/// weights at the ends of that range differ in what they spend by less than the second.
const STEADY: [f64; 2] = [0.01, 0.2];
/// Cases are unlike the held-out ones if their least cost is higher by so many standard errors.
const UNLIKE: f64 = 4.0;
/// So many pricings are remembered, and so many rows stand in for a stream at its start.
const MAX_KNOWN: usize = 4_096;
const USUAL_ROWS: usize = 32;

/// A cost weight, and how far those of single cases lie from it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pricing {
    pub weight: f64,
    pub spread: f64,
}

impl Pricing {
    /// The weight of a case that has this number from 0 to 1.
    pub fn weight_for(self, ticket: f64) -> f64 {
        self.weight * (self.spread * (2.0 * ticket - 1.0)).exp()
    }

    /// The share of cases whose weight is above this one.
    fn share_above(self, weight: f64) -> f64 {
        match self.spread > 0.0 && self.weight > 0.0 {
            true => (0.5 + (self.weight / weight).ln() / (2.0 * self.spread)).clamp(0.0, 1.0),
            false => f64::from(self.weight > weight),
        }
    }

    /// Each label that may be picked, with its chance, given a case's [`takeovers`].
    pub fn mix(self, takeovers: &[(f64, usize)]) -> Vec<(f64, usize)> {
        let from = |at: usize| {
            takeovers.get(at).map_or(0.0, |it| if at == 0 { 1.0 } else { self.share_above(it.0) })
        };
        let picks = takeovers.iter().enumerate().map(|(at, it)| (from(at) - from(at + 1), it.1));
        picks.filter(|pick| pick.0 > 0.0).collect()
    }
}

/// What was expected of a held-out row's labels, and what they did cost.
pub(crate) struct CostedRow {
    pub weight: f64,
    /// For each label that is available: the expected gain, the expected cost and the true cost.
    pub labels: Vec<Option<[f64; 3]>>,
}

/// Held-out rows in single precision. Unlike one curve of cost against weight, they also serve
/// any subset of the labels. It is its own record.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct BudgetTable {
    /// What the gains and the costs were divided by.
    units: [f64; 2],
    /// They sum to 1.
    weights: Vec<f64>,
    cells: Vec<Option<[f32; 3]>>,
    /// By the budget's bits and the labels.
    #[borsh(skip)]
    known: Mutex<HashMap<(u64, Vec<usize>), Pricing>>,
}

impl BudgetTable {
    /// `None` without rows.
    pub fn new(rows: &[CostedRow]) -> Option<Self> {
        let n_kept = rows.len().min(MAX_CELLS / rows.first()?.labels.len());
        let kept = || (0..n_kept).map(|at| &rows[at * rows.len() / n_kept]);
        let all = || kept().flat_map(|row| &row.labels);
        let largest =
            |at: usize| all().flatten().map(|it| it[at].abs()).fold(f64::MIN_POSITIVE, f64::max);
        let (gain_unit, cost_unit) = (largest(0), largest(1).max(largest(2)));
        let scaled = |[gain, expected, cost]: [f64; 3]| {
            [gain / gain_unit, expected / cost_unit, cost / cost_unit].map(|value| value as f32)
        };
        let total: f64 = kept().map(|row| row.weight).sum();
        Some(Self {
            units: [gain_unit, cost_unit],
            weights: kept().map(|row| row.weight / total).collect(),
            cells: all().map(|cell| cell.map(scaled)).collect(),
            known: Mutex::default(),
        })
    }

    /// The same rows, where each label has this cost.
    pub fn with_costs(&self, costs: &[f64]) -> Self {
        let unit = costs.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let priced = |(cell, cost): (&Option<[f32; 3]>, &f64)| {
            cell.map(|it| [it[0], (cost / unit) as f32, (cost / unit) as f32])
        };
        let cells = self.cells.iter().zip(costs.iter().cycle()).map(priced).collect();
        Self {
            units: [self.units[0], unit],
            weights: self.weights.clone(),
            cells,
            known: Mutex::default(),
        }
    }

    /// Those of a few rows, among these labels.
    pub fn usual_curves(&self, labels: &[usize]) -> Vec<CostCurve> {
        let curve = |(row, _): (&[Option<[f32; 3]>], f64)| {
            let usable = Vec::from_iter(labels.iter().copied().filter(|&it| row[it].is_some()));
            let part = |at: usize| {
                move |label: usize| self.units[at] * f64::from(row[label].unwrap_or_default()[at])
            };
            let picks = (!usable.is_empty()).then(|| takeovers(&usable, part(0), part(1)))?;
            Some(picks.into_iter().map(|(weight, label)| (weight, part(1)(label))).collect())
        };
        self.rows().step_by(self.weights.len().div_ceil(USUAL_ROWS)).filter_map(curve).collect()
    }

    fn rows(&self) -> impl Iterator<Item = (&[Option<[f32; 3]>], f64)> {
        self.cells
            .chunks_exact(self.cells.len() / self.weights.len())
            .zip(self.weights.iter().copied())
    }

    /// Whether every held-out row had the label, so that they say nothing of a case without it.
    pub fn always_has(&self, label: usize) -> bool {
        self.rows().all(|(row, _)| row[label].is_some())
    }

    /// The least weights at which picks among `labels` keep to the budget.
    pub fn pricing(&self, budget: f64, labels: &[usize]) -> Result<Pricing> {
        let (key, known) = ((budget.to_bits(), labels.to_vec()), || {
            self.known.lock().unwrap_or_else(PoisonError::into_inner)
        });
        if let Some(&pricing) = known().get(&key) {
            return Ok(pricing);
        }
        let (pricing, mut known) = (self.find_pricing(budget, labels)?, known());
        if known.len() == MAX_KNOWN {
            known.clear();
        }
        known.insert(key, pricing);
        Ok(pricing)
    }

    fn find_pricing(&self, budget: f64, labels: &[usize]) -> Result<Pricing> {
        let ([gain_unit, cost_unit], mut cost, mut changes) = (self.units, 0.0, Vec::new());
        let mut total = 0.0;
        for (row, weight) in self.rows() {
            let usable = Vec::from_iter(labels.iter().copied().filter(|&it| row[it].is_some()));
            if usable.is_empty() {
                continue;
            }
            let part =
                |at: usize| move |label: usize| f64::from(row[label].unwrap_or_default()[at]);
            let (picks, paid) = (takeovers(&usable, part(0), part(1)), part(2));
            (cost, total) = (cost + weight * paid(picks[0].1), total + weight);
            changes.extend(
                picks.windows(2).map(|it| (it[1].0, weight * (paid(it[1].1) - paid(it[0].1)))),
            );
        }
        let excess = |weight: f64, spread: f64| {
            let saved =
                changes.iter().map(|it| it.1 * Pricing { weight, spread }.share_above(it.0));
            (cost + saved.sum::<f64>()) / total.max(f64::MIN_POSITIVE) - budget / cost_unit
        };
        if excess(0.0, 0.0) <= ROUNDING {
            return Ok(Pricing::default());
        }
        let points = || changes.iter().map(|change| change.0).filter(|&weight| weight > 0.0);
        let mut low = points().fold(1.0, f64::min) / 2.0;
        let mut high = points().fold(low, f64::max) * 2.0;
        if excess(high, 0.0) > ROUNDING {
            return Err(refusal(budget, (excess(high, 0.0) - ROUNDING / 2.0) * cost_unit + budget));
        }
        for _ in 0..50 {
            let middle = (low * high).sqrt();
            *(if excess(middle, SPREAD) > ROUNDING { &mut low } else { &mut high }) = middle;
        }
        let [below, at, above] =
            [-SPREAD, 0.0, SPREAD].map(|it| excess(high * it.exp(), 0.0) * cost_unit);
        let is_steady = at.abs() <= STEADY[0] * budget && below - above <= STEADY[1] * budget;

        Ok(Pricing {
            weight: high * gain_unit / cost_unit,
            spread: if is_steady { 0.0 } else { SPREAD },
        })
    }

    /// Refuses cases that cannot keep the budget, given the least expected cost of each, unless
    /// held-out rows could have been as dear by chance.
    pub fn check_least_costs(&self, budget: f64, labels: &[usize], least: &[f64]) -> Result<()> {
        let of_row = |(row, weight): (&[Option<[f32; 3]>], f64)| {
            let costs = labels.iter().filter_map(|&label| Some(row[label]?[1]));
            Some((f64::from(costs.reduce(f32::min)?) * self.units[1], weight))
        };
        let moment =
            |power| self.rows().filter_map(of_row).map(|it| it.1 * it.0.powi(power)).sum::<f64>();
        let variance = (moment(2) / moment(0) - (moment(1) / moment(0)).powi(2)).max(0.0);
        let (count, mean) = (least.len() as f64, least.iter().sum::<f64>() / least.len() as f64);
        match mean > budget + UNLIKE * (variance / count).sqrt() + ROUNDING * self.units[1] {
            true => Err(refusal(budget, mean)),
            false => Ok(()),
        }
    }

    pub fn read(reader: &mut Reader, n_labels: usize) -> Result<Self> {
        let table = if reader.format < 3 {
            Self::read_format_2(reader, n_labels)?
        } else {
            reader.read()?
        };
        let holds = !table.weights.is_empty()
            && table.cells.len() == table.weights.len() * n_labels
            && table.units.iter().all(|unit| unit.is_finite() && *unit > 0.0)
            && table.weights.iter().all(|weight| (0.0..=1.0).contains(weight))
            && table.cells.iter().flatten().flatten().all(|value| value.abs() <= 1.0);
        intact(holds, "held-out costs").map(|()| table)
    }

    /// There a label that is not available has the least gain or 0, and the greatest cost.
    fn read_format_2(reader: &mut Reader, n_labels: usize) -> Result<Self> {
        let (units, weights, cells): (_, _, Vec<[f32; 3]>) = reader.read()?;
        let cells = cells.chunks(n_labels).flat_map(|row| {
            let extreme =
                |at: usize, of: fn(f32, f32) -> f32| row.iter().map(|it| it[at]).fold(0.0, of);
            let absent = [extreme(0, f32::min), extreme(1, f32::max), extreme(1, f32::max)];
            row.iter().map(move |&cell| (cell != absent).then_some(cell))
        });
        Ok(Self { units, weights, cells: cells.collect(), known: Mutex::default() })
    }
}

fn refusal(budget: f64, least: f64) -> Error {
    let least = rounded_up(least.max(0.0));
    Error::option(
        "budget",
        format!("{budget} cannot be kept: the least mean cost of first picks is {least}"),
    )
}

/// To four digits, so that the budget which a message names can be kept.
fn rounded_up(cost: f64) -> f64 {
    let nearest = |value: f64| format!("{value:.3e}").parse().unwrap_or(value);
    match nearest(cost) {
        rounded if rounded >= cost => rounded,
        rounded => nearest(rounded + 10_f64.powf(cost.log10().floor() - 3.0)),
    }
}
