//! What a model learns from held-out rows for its decisions: costs of picks, and score intervals.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::base::{Purpose, Reader, Result, Runtime, stream};
use crate::decide::{BudgetTable, CostedRow, Outlook};
use crate::features::{Source, Training};
use crate::fit::{Member, Reading, ScoreIntervals, held_out};
use crate::forecast::{Decoder, Forecast, Need};

/// Intervals for cases with results are calibrated on rows of about so many cells, each with fewer than so many results.
const CELLS_GIVEN: usize = 50_000;
const MAX_TRIED: usize = 25;

#[derive(Default)]
pub(super) struct DecisionBasis {
    pub budgets: Option<BudgetTable>,
    pub intervals: Option<ScoreIntervals>,
    /// For a case that has some scores of its own.
    pub intervals_given: Option<ScoreIntervals>,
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
        let direction = measured.scale.direction;
        let held_out = |row: usize, outlook: &Outlook, labels: &[usize]| {
            let gain = |&label: &usize| {
                let gains =
                    [outlook.gains[label], direction.sign() * measured.scores.row(row)[label]];
                ScoreIntervals::hold_out(&outlook.draws, label, gains, training.weight(row))
            };
            Vec::from_iter(labels.iter().map(gain))
        };
        let compare = |row: usize, outlook: Outlook| {
            let (scores, costs) = (measured.scores.row(row), costed(training, row, &outlook));
            let mut labels = Vec::from_iter(
                measured
                    .labels
                    .iter()
                    .copied()
                    .filter(|&it| level.is_some() && !scores[it].is_nan()),
            );
            let (alone, mut given) = (held_out(row, &outlook, &labels), Vec::new());
            if labels.len() > 1
                && row
                    .is_multiple_of((training.n_rows() * training.n_labels()).div_ceil(CELLS_GIVEN))
            {
                let mut random = stream(source.recipe.seed, Purpose::Results, 2 + row);
                labels.shuffle(&mut random);
                let (tried, untried) =
                    labels.split_at(random.random_range(1..labels.len().min(MAX_TRIED)));
                let mut results = vec![f64::NAN; scores.len()];
                tried.iter().for_each(|&label| results[label] = scores[label]);
                given = held_out(row, &outlook.given_results(&results, direction), untried);
            }
            ([alone, given], costs)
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
        let (overall, mut gains, mut costed) = (means(&[]), [Vec::new(), Vec::new()], Vec::new());
        for (train, rows) in
            held_out::map((training, source), |_| true, (members, false), &reading, runtime)?
        {
            // Each fold's model favors other labels by chance, and a budget must suit the final one.
            let shifts = overall.iter().zip(means(&train)).map(|(all, own)| all - own);
            let shifts =
                Vec::from_iter(shifts.map(|shift| measured.scale.direction.sign() * shift));
            for (own_gains, mut own_costs) in rows {
                let cells = own_costs.iter_mut().flat_map(|row| row.labels.iter_mut().zip(&shifts));
                cells.for_each(|(cell, shift)| cell.iter_mut().for_each(|cell| cell[0] += shift));
                gains.iter_mut().zip(own_gains).for_each(|(all, own)| all.extend(own));
                costed.extend(own_costs);
            }
        }
        let [intervals, intervals_given] = gains.map(|gains| {
            ScoreIntervals::new(&gains, training.n_labels(), training.level_for_rows(level?))
        });
        Ok(Self { budgets: BudgetTable::new(&costed), intervals, intervals_given })
    }

    pub fn record(&self) -> impl borsh::BorshSerialize {
        (
            &self.budgets,
            [&self.intervals, &self.intervals_given]
                .map(|it| it.as_ref().map(ScoreIntervals::record)),
        )
    }

    /// The last record of a body. Before format 3 it is left out when it has nothing to say.
    pub fn read(body: &mut Reader, n_labels: usize) -> Result<Self> {
        if body.format < 3 && body.bytes.is_empty() {
            return Ok(Self::default());
        }
        let budgets =
            body.read::<bool>()?.then(|| BudgetTable::read(body, n_labels)).transpose()?;
        let mut read = |since: u32| {
            (body.format >= since && body.read::<bool>()?)
                .then(|| ScoreIntervals::read(body, n_labels))
                .transpose()
        };
        Ok(Self { budgets, intervals: read(1)?, intervals_given: read(3)? })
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
