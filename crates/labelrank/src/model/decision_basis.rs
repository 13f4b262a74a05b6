//! What a model learns from held-out rows for its decisions: costs of picks, score intervals and a presolver.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::base::{Purpose, Reader, Result, Runtime, intact, stream};
use crate::data::Dataset;
use crate::decide::{BudgetTable, CostedRow, Outlook, Presolving, Run};
use crate::features::{Source, Training};
use crate::fit::held_out::Judged;
use crate::fit::{Reading, ScoreIntervals, held_out};
use crate::forecast::{Decoder, Forecast, Need};

/// Intervals for cases with results are calibrated on rows of about so many cells, each with fewer than so many results.
const CELLS_GIVEN: usize = 50_000;
const MAX_TRIED: usize = 25;

#[derive(Clone, Default)]
pub(super) struct DecisionBasis {
    pub budgets: Option<Arc<BudgetTable>>,
    pub presolver: Option<Run>,
    pub intervals: Option<ScoreIntervals>,
    /// For a case that has some scores of its own.
    pub intervals_given: Option<ScoreIntervals>,
}

impl DecisionBasis {
    /// Runs in the caller's thread pool.
    pub fn fit(
        data: &Dataset,
        (training, source): (&Training, Source),
        members: Judged,
        level: Option<f64>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let measured = training.outcomes.as_ref();
        let timed = Presolving::of(data, source.rows, measured.and_then(|it| it.scale.cutoff));
        let Some(measured) =
            measured.filter(|it| level.is_some() || it.costs.is_some() || timed.is_some())
        else {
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
            let timed = timed
                .and_then(|it| it.time(source.rows[row], training.weight(row), &outlook, scores));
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
            ([alone, given], costs, timed)
        };

        let push = &|row, forecast: &Forecast, decoder: &mut Decoder, all: &mut Vec<_>| {
            all.push(compare(row, Outlook::new(forecast, decoder, &measured.scale)))
        };
        let need = if level.is_some() || timed.is_some() { Need::Draws } else { Need::Ranks };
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
        let mut timed_rows = Vec::new();
        for (train, rows) in
            held_out::map((training, source), |_| true, (members, false), &reading, runtime)?
        {
            // Each fold's model favors other labels by chance, and a budget must suit the final one.
            let shifts = overall.iter().zip(means(&train)).map(|(all, own)| all - own);
            let shifts =
                Vec::from_iter(shifts.map(|shift| measured.scale.direction.sign() * shift));
            for (own_gains, mut own_costs, own_time) in rows {
                timed_rows.extend(own_time);
                let cells = own_costs.iter_mut().flat_map(|row| row.labels.iter_mut().zip(&shifts));
                cells.for_each(|(cell, shift)| cell.iter_mut().for_each(|cell| cell[0] += shift));
                gains.iter_mut().zip(own_gains).for_each(|(all, own)| all.extend(own));
                costed.extend(own_costs);
            }
        }
        let [intervals, intervals_given] = gains.map(|gains| {
            ScoreIntervals::new(&gains, training.n_labels(), training.level_for_rows(level?))
        });
        let presolver = timed.and_then(|it| it.best(&timed_rows, &measured.labels));
        Ok(Self {
            budgets: BudgetTable::new(&costed).map(Arc::new),
            presolver,
            intervals,
            intervals_given,
        })
    }

    pub fn record(&self) -> impl borsh::BorshSerialize {
        (
            self.budgets.as_deref(),
            [&self.intervals, &self.intervals_given]
                .map(|it| it.as_ref().map(ScoreIntervals::record)),
            self.presolver.map(|run| (run.label, run.seconds)),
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
        let (intervals, intervals_given) = (read(1)?, read(3)?);
        let presolver: Option<(usize, f64)> = if body.format < 3 { None } else { body.read()? };
        intact(
            presolver.is_none_or(|run| run.0 < n_labels && run.1.is_finite() && run.1 > 0.0),
            "presolver",
        )?;
        let presolver = presolver.map(|(label, seconds)| Run { label, seconds });
        Ok(Self { budgets: budgets.map(Arc::new), presolver, intervals, intervals_given })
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
