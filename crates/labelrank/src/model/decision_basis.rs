//! What a model learns from held-out rows for its decisions: costs of picks, and score intervals.

use crate::decision::{BudgetRecord, BudgetTable, CostedRow, Forecast, HeldOutGain, IntervalRule};
use crate::evidence::Need;
use crate::ranker::{Member, Reading};
use crate::stored::{Reader, Record, intact};
use crate::training::Training;
use crate::{Options, Result, Runtime, held_out, memory};

#[derive(Default)]
pub(super) struct DecisionBasis {
    pub budgets: Option<BudgetTable>,
    pub intervals: Option<IntervalRule>,
}

impl DecisionBasis {
    /// Runs in the caller's thread pool.
    pub fn fit(
        training: &Training,
        members: &[Member],
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (level, n_labels) = (options.confidence, training.n_labels());
        let measured = training.outcomes.as_ref();
        let Some(measured) = measured.filter(|it| level.is_some() || it.costs.is_some()) else {
            return Ok(Self::default());
        };
        let need = if level.is_some() { Need::Draws } else { Need::Ranks };
        let reading = Reading {
            need,
            bytes: Forecast::n_bytes(n_labels, need),
            push: &|evidence, decoder, all| {
                let ranks = decoder.ranks(evidence);
                all.push(Forecast::new(ranks, evidence, need, measured.direction, measured.cutoff));
            },
        };
        let compare = |row: usize, forecast: Forecast| {
            let (weight, scores) = (training.weight(row), measured.scores.row(row));
            let scored = (0..n_labels).filter(|&label| level.is_some() && !scores[label].is_nan());
            let gains = scored.map(|label| {
                let gain = measured.direction.sign() * scores[label];
                HeldOutGain::new(&forecast.draws, label, gain, weight)
            });
            let costed = measured.costs.as_ref().map(|costs| {
                let cell = |(label, &cost): (usize, &f64)| {
                    let expected = forecast.costs[label];
                    if forecast.order[forecast.n_available..].contains(&label) {
                        // No weight can then pick it.
                        let dearest = forecast.costs.iter().copied().fold(0.0, f64::max);
                        return [
                            forecast.gains.iter().copied().fold(0.0, f64::min),
                            dearest,
                            dearest,
                        ];
                    }
                    [forecast.gains[label], expected, if cost.is_nan() { expected } else { cost }]
                };
                CostedRow { weight, labels: costs.row(row).iter().enumerate().map(cell).collect() }
            });
            (Vec::from_iter(gains), costed)
        };
        let rows = held_out::map(training, members, options.seed, &reading, &compare, runtime)?;
        memory::require_for::<[HeldOutGain; 3]>(rows.len() * n_labels)?;
        let (mut gains, mut costed) = (Vec::new(), Vec::new());
        for row in rows {
            gains.extend(row.0);
            costed.extend(row.1);
        }
        Ok(Self {
            budgets: BudgetTable::new(&costed)?,
            intervals: level.and_then(|level| IntervalRule::new(&gains, level)),
        })
    }

    /// The last record of a model's body, which is left out when it has nothing to say.
    pub fn record(&self) -> Option<Box<dyn Record + '_>> {
        let budgets = self.budgets.as_ref().map(BudgetTable::to_record);
        (budgets.is_some() || self.intervals.is_some())
            .then(|| Box::new((budgets, self.intervals)) as Box<dyn Record>)
    }

    pub fn read(body: &mut Reader, n_labels: usize) -> Result<Self> {
        if body.0.is_empty() {
            return Ok(Self::default());
        }
        let (budgets, intervals): (Option<BudgetRecord>, Option<IntervalRule>) = body.read()?;
        intact(budgets.is_some() || intervals.is_some(), "length")?;
        intact(intervals.is_none_or(|rule| rule.is_sound()), "score intervals")?;
        let budgets = budgets.map(|record| BudgetTable::from_record(record, n_labels));
        Ok(Self { budgets: budgets.transpose()?, intervals })
    }
}
