//! A row for each measurement: a case, a label and a rank or score.

use labelrank::{Direction, Unranked};

use super::costs::read_cost_of;
use super::numbers::{NumberRows, PENALTY_FACTOR, penalized};
use super::{Measure, Outcome, Target};
use crate::cell::to_15_digits;
use crate::conventions::ScoreColumns;
use crate::error::{Error, Result};
use crate::limits;
use crate::memory::reserve;
use crate::notice::Notice;
use crate::options::ReadOptions;
use crate::per_label::LabelColumn;
use crate::ranking::Vocabulary;
use crate::summary::Role;
use crate::table::{Field, Row};
use crate::wording::Tally;

/// Stands for the score of a failed run until the worst score is known.
const FAILED: f64 = f64::INFINITY;

struct Measurement {
    case: u32,
    label: u16,
    value: f64,
}

pub struct Long {
    label: LabelColumn,
    value: Field,
    /// Whether the value only says if the label was chosen.
    is_choice: bool,
    /// In a table of runs, any cell but `ok` here is a failure. Without a cutoff its score is the
    /// stored value, or if there is none, just below the worst in the table.
    status: Option<Field>,
    vocabulary: Vocabulary,
    measure: Measure,
    unranked: Unranked,
    cutoff: Option<f64>,
    measurements: Vec<Measurement>,
    cost: Option<Field>,
    costs: Vec<Measurement>,
}

impl Long {
    pub fn new(
        label: LabelColumn,
        value: Field,
        vocabulary: Vocabulary,
        measure: Measure,
        unranked: Unranked,
    ) -> Self {
        Self {
            label,
            value,
            is_choice: false,
            status: None,
            vocabulary,
            measure,
            unranked,
            cutoff: None,
            measurements: Vec::new(),
            cost: None,
            costs: Vec::new(),
        }
    }

    /// `chosen` has 1 for the label that a case chose, and 0 for the others.
    pub fn of_choices(label: LabelColumn, chosen: Field, vocabulary: Vocabulary) -> Self {
        Self {
            is_choice: true,
            ..Self::new(label, chosen, vocabulary, Measure::Ranks, Unranked::Last)
        }
    }

    pub fn with_status(self, status: Option<Field>) -> Self {
        Self { status, ..self }
    }

    pub fn with_cutoff(self, cutoff: Option<f64>) -> Self {
        Self { cutoff, ..self }
    }

    pub fn with_costs(self, cost: Option<Field>) -> Self {
        Self { cost, ..self }
    }

    fn failure_score(&self) -> f64 {
        let scores = self.measurements.iter().map(|m| m.value).filter(|&value| value != FAILED);
        // A margin far above rounding keeps an average of failures below every success.
        let margin = |worst: f64| 1e-9 * worst.abs().max(1.0);
        let past_worst = match self.measure {
            Measure::Scores(Direction::HigherIsBetter) => {
                scores.reduce(f64::min).map(|x| x - margin(x))
            }
            _ => scores.reduce(f64::max).map(|x| x + margin(x)),
        };
        self.cutoff.map(|cutoff| PENALTY_FACTOR * cutoff).or(past_worst).unwrap_or(0.0)
    }
}

impl Target for Long {
    fn columns(&self) -> Vec<(usize, Role)> {
        let status = self.status.iter().map(|status| (status.index, Role::Target));
        let labels = self.label.fields.iter().map(|field| (field.index, Role::Label));
        let own = labels.chain([(self.value.index, Role::Target)]);
        status.chain(own).chain(self.cost.iter().map(|cost| (cost.index, Role::Cost))).collect()
    }

    fn score_columns(&self, _: &ReadOptions) -> Option<ScoreColumns> {
        (self.measure != Measure::Ranks).then(|| ScoreColumns {
            names: vec![self.value.name.clone()],
            label: Some(self.label.name.clone()),
            status: self.status.as_ref().map(|status| status.name.clone()),
            scale: self.value.notation.style().scale,
        })
    }

    fn read(&mut self, case: usize, row: &Row) -> Result<()> {
        let exact = self.vocabulary.is_declared().then(|| self.label.exact_name(row)).flatten();
        let declared = exact.filter(|name| self.vocabulary.declares(name));
        let name = declared.map_or_else(|| self.label.label(row), |name| Ok(name.into()))?;
        let label = self.vocabulary.mention(&name).map_err(|error| self.label.place(row, error))?;
        limits::check_table(case + 1, self.vocabulary.names().len())?;
        let value = match &self.status {
            Some(status) if !status.cell(row).eq_ignore_ascii_case("ok") => {
                let stored = self.cutoff.is_none().then(|| self.measure.read(&self.value, row));
                stored.transpose()?.filter(|score| !score.is_nan()).unwrap_or(FAILED)
            }
            _ if self.is_choice && self.value.is_missing(row) => f64::NAN,
            _ if self.is_choice => self.value.truth(row)?.into(),
            _ => penalized(self.measure.read(&self.value, row)?, self.cutoff, &self.value, row)?,
        };
        let cost = self.cost.as_ref().map(|field| read_cost_of(value, field, row)).transpose()?;
        if let Some(value) = cost.filter(|cost| !cost.is_nan()) {
            reserve!(self.costs, 1);
            self.costs.push(Measurement { case: case as u32, label: label as u16, value });
        }
        // A rank of 0 is unobserved, so it must not enter an average.
        if !(value.is_nan() || self.measure == Measure::Ranks && value == 0.0) {
            reserve!(self.measurements, 1);
            self.measurements.push(Measurement { case: case as u32, label: label as u16, value });
        }
        Ok(limits::check("measurements", self.measurements.len(), labelrank::limits::MAX_CELLS)?)
    }

    fn finish(mut self: Box<Self>, lines: &[u64]) -> Result<Outcome> {
        let failure_score = self.failure_score();
        let known = self.vocabulary.finish().map_err(|error| error.in_column(&self.label.name))?;
        let n_labels = known.labels.count();
        limits::check_table(lines.len(), n_labels)?;
        let mut rows = NumberRows::new(known.labels, self.measure, self.unranked)?;
        rows.cutoff = self.cutoff;

        let mut cells = cells_of(&mut self.measurements).peekable();
        let (mut values, mut n_repeated) = (vec![0.0; n_labels], 0);
        let mut undecided = Tally::default();
        for (case, &line) in lines.iter().enumerate() {
            values.fill(f64::NAN);
            while let Some(cell) = cells.next_if(|cell| cell[0].case as usize == case) {
                let scores =
                    cell.iter().map(|m| if m.value == FAILED { failure_score } else { m.value });
                values[known.renumbered[usize::from(cell[0].label)]] = mean(scores);
                n_repeated += usize::from(cell.len() > 1);
            }
            let n_chosen = self.is_choice.then(|| values.iter().filter(|it| !it.is_nan()).count());
            if n_chosen == Some(0) {
                undecided.add(line);
            } else if n_chosen > Some(1) {
                let error = Error::new("the id that starts here has more than one chosen label");
                return Err(error.at_line(line).in_column(&self.value.name));
            }
            rows.push(&values, line)?;
        }
        let mut outcome = rows.finish()?;
        outcome.parts = self.label.parts(&outcome.labels)?;
        if self.cost.is_some() {
            let costs = outcome.costs.insert(Vec::new());
            reserve!(costs, lines.len() * n_labels);
            costs.resize(lines.len() * n_labels, f64::NAN);
            for cell in cells_of(&mut self.costs) {
                let label = known.renumbered[usize::from(cell[0].label)];
                costs[cell[0].case as usize * n_labels + label] =
                    mean(cell.iter().map(|m| m.value));
            }
        }
        outcome.notices.extend(known.notices);
        outcome.notices.extend(undecided.any().map(Notice::NothingChosen));
        if n_repeated > 0 {
            outcome.notices.push(Notice::Averaged { n_pairs: n_repeated });
        }
        Ok(outcome)
    }
}

/// The measurements of each case and label, in that order.
fn cells_of(measurements: &mut [Measurement]) -> impl Iterator<Item = &[Measurement]> {
    // Sorting by value too makes each average independent of the order of the rows.
    measurements.sort_unstable_by(|a, b| {
        (a.case, a.label).cmp(&(b.case, b.label)).then(a.value.total_cmp(&b.value))
    });
    measurements.chunk_by(|a, b| (a.case, a.label) == (b.case, b.label))
}

/// The mean to 15 digits if there are several values, so that 0.1 and 0.2 tie with 0.15.
fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len();
    let mean = values.sum::<f64>() / count as f64;
    if count == 1 { mean } else { to_15_digits(mean) }
}
