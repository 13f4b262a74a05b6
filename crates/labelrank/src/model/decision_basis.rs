//! What a model learns from held-out rows for its decisions: costs of picks, and score intervals.

use crate::base::{Reader, Result, Runtime};
use crate::decide::{BudgetTable, CostedRow, Outlook};
use crate::features::{Source, Training};
use crate::fit::{Member, Reading, ScoreIntervals, held_out};
use crate::forecast::{Decoder, Forecast, Need};

#[derive(Default)]
pub(super) struct DecisionBasis {
    pub budgets: Option<BudgetTable>,
    pub intervals: Option<ScoreIntervals>,
}

impl DecisionBasis {
    /// Runs in the caller's thread pool.
    pub fn fit(
        (training, source): (&Training, Source),
        members: &[Member],
        level: Option<f64>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let measured = training.outcomes.as_ref();
        let Some(measured) = measured.filter(|it| level.is_some() || it.costs.is_some()) else {
            return Ok(Self::default());
        };
        let compare = |row: usize, outlook: Outlook| {
            let scores = measured.scores.row(row).iter().enumerate();
            let gains =
                scores.filter(|it| level.is_some() && !it.1.is_nan()).map(|(label, score)| {
                    let gains = [outlook.gains[label], measured.scale.direction.sign() * score];
                    ScoreIntervals::hold_out(&outlook.draws, label, gains, training.weight(row))
                });
            (Vec::from_iter(gains), costed(training, row, &outlook))
        };

        let push = &|row, forecast: &Forecast, decoder: &mut Decoder, all: &mut Vec<_>| {
            all.push(compare(row, Outlook::new(forecast, decoder, &measured.scale)))
        };
        let need = if level.is_some() { Need::Draws } else { Need::Ranks };
        let reading = Reading { need, bytes: 80 * training.n_labels(), push };
        let table = training.score_table(source.recipe.seed)?;
        let means = |rows: &[usize]| {
            let weight = |row| {
                training.weight(row)
                    * f64::from(rows.is_empty() || rows.binary_search(&row).is_ok())
            };
            table.means().column_means(weight)
        };
        let (overall, mut gains, mut costed) = (means(&[]), Vec::new(), Vec::new());
        for (train, rows) in
            held_out::map((training, source), |_| true, members, &reading, runtime)?
        {
            // Each fold's model favors other labels by chance, and a budget must suit the final one.
            let shifts = overall.iter().zip(means(&train)).map(|(all, own)| all - own);
            let shifts =
                Vec::from_iter(shifts.map(|shift| measured.scale.direction.sign() * shift));
            for (own_gains, mut own_costs) in rows {
                let cells = own_costs.iter_mut().flat_map(|row| row.labels.iter_mut().zip(&shifts));
                cells.for_each(|(cell, shift)| cell.iter_mut().for_each(|cell| cell[0] += shift));
                gains.extend(own_gains);
                costed.extend(own_costs);
            }
        }
        let intervals = level.and_then(|level| {
            ScoreIntervals::new(&gains, training.n_labels(), training.level_for_rows(level))
        });
        Ok(Self { budgets: BudgetTable::new(&costed), intervals })
    }

    pub fn record(&self) -> impl borsh::BorshSerialize {
        (&self.budgets, self.intervals.as_ref().map(ScoreIntervals::record))
    }

    /// The last record of a body. Before format 3 it is left out when it has nothing to say.
    pub fn read(body: &mut Reader, n_labels: usize) -> Result<Self> {
        if body.format < 3 && body.bytes.is_empty() {
            return Ok(Self::default());
        }
        Ok(Self {
            budgets: body.read::<bool>()?.then(|| BudgetTable::read(body, n_labels)).transpose()?,
            intervals: body
                .read::<bool>()?
                .then(|| ScoreIntervals::read(body, n_labels))
                .transpose()?,
        })
    }
}

/// `None` without costs. One that was not observed is taken to be as expected.
fn costed(training: &Training, row: usize, outlook: &Outlook) -> Option<CostedRow> {
    let costs = training.outcomes.as_ref()?.costs.as_ref()?.row(row);
    let mut labels = vec![None; costs.len()];
    for &label in &outlook.order[..outlook.n_available] {
        let expected = outlook.costs[label];
        let paid = if costs[label].is_nan() { expected } else { costs[label] };
        labels[label] = Some([outlook.gains[label], expected, paid]);
    }
    Some(CostedRow { weight: training.weight(row), labels })
}
