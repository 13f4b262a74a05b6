//! Losses on an output for each label that a row is offered.

use super::contests::{ChainTerms, Contests};
use crate::base::Result;
use crate::features::Training;
use crate::math::Matrix;

pub(crate) enum CellLoss {
    /// The likelihood of the rows' orders, with the outputs as utilities.
    Order(Contests),
    Cells(Cells),
}

/// Near a good fit, a chance's loss curves about this much where a squared error's curves by 1.
const CHANCE_CURVATURE: f64 = 0.15;

/// A target for each row and output.
pub(crate) struct Cells {
    pub values: Matrix<f32>,
    /// With the rows' own; 0 where nothing is known.
    pub weights: Matrix<f32>,
    /// If set, the targets are chances, whose log-odds are the outputs plus one of these each.
    /// Otherwise the loss is half the squared error.
    pub log_odds: Option<Vec<f64>>,
}

impl Cells {
    /// The weighted loss of an output, with its slope and its curvature.
    #[inline(always)]
    pub fn at(&self, row: usize, at: usize, output: f64) -> [f64; 3] {
        let (target, weight) =
            (f64::from(self.values.row(row)[at]), f64::from(self.weights.row(row)[at]));
        let Some(log_odds) = self.log_odds.as_ref().filter(|_| weight > 0.0) else {
            return [(output - target).powi(2) / 2.0, output - target, 1.0].map(|it| weight * it);
        };
        let margin = output + log_odds[at];
        let odds = f64::from((-margin.abs() as f32).exp());
        let chance = if margin > 0.0 { 1.0 } else { odds } / (1.0 + odds);
        let loss = f64::from((1.0 + odds as f32).ln()) + margin.max(0.0) - target * margin;
        // In these units one penalty suits both losses.
        [loss, chance - target, chance * (1.0 - chance)].map(|it| weight * it / CHANCE_CURVATURE)
    }
}

impl CellLoss {
    /// Of the cells, or without any of the rows' orders.
    pub fn new(training: &Training, cells: Option<Cells>) -> Result<Self> {
        cells.map_or_else(|| Contests::new(training).map(Self::Order), |it| Ok(Self::Cells(it)))
    }

    /// The same for these rows, which make up `selected`.
    pub fn select(&self, rows: &[usize], selected: &Training) -> Result<Self> {
        match self {
            Self::Order(_) => Self::new(selected, None),
            Self::Cells(Cells { values, weights, log_odds }) => Ok(Self::Cells(Cells {
                values: values.try_select(rows)?,
                weights: weights.try_select(rows)?,
                log_odds: log_odds.clone(),
            })),
        }
    }

    /// A row's weighted loss, given an output for each slot. `add` gets slots with a part of their
    /// slope and curvature.
    #[inline]
    pub fn of_row(
        &self,
        training: &Training,
        row: usize,
        outputs: &[f64],
        terms: &mut ChainTerms,
        mut add: impl FnMut(usize, f64, f64),
    ) -> f64 {
        let (weight, mut loss) = (training.weight(row), 0.0);
        match self {
            Self::Order(contests) => {
                for chain in contests.of(row) {
                    loss += weight * terms.set(chain, outputs);
                    for (at, entry) in chain.iter().enumerate() {
                        let curvature = terms.curvature(at, at).max(1e-9);
                        add(entry.slot.into(), weight * terms.slope(at), weight * curvature);
                    }
                }
            }
            Self::Cells(cells) => {
                let offered = training.points.offered(row, training.n_labels());
                for (slot, &output) in outputs.iter().enumerate() {
                    let [own, slope, curvature] = cells.at(row, offered.label(slot), output);
                    loss += own;
                    add(slot, slope, curvature);
                }
            }
        }
        loss
    }
}
