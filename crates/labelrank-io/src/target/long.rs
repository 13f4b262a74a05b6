//! A row for each measurement: a case, a label and a rank or score.

use labelrank::Unranked;

use super::costs::read_cost_of;
use super::numbers::NumberRows;
use super::ranks::RankChecks;
use super::results::State;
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

struct Measurement {
    case: u32,
    label: u16,
    state: State,
    value: f64,
}

pub struct Long {
    label: LabelColumn,
    value: Field,
    /// Whether the value only says if the label was chosen.
    is_choice: bool,
    vocabulary: Vocabulary,
    measure: Measure,
    unranked: Unranked,
    measurements: Vec<Measurement>,
    /// Whether the last row added one.
    has_measured: bool,
    cost: Option<Field>,
    costs: Vec<Measurement>,
    propensity: Option<Field>,
    propensities: Vec<Measurement>,
    /// See [`Results::spent`](super::Results::spent).
    spent: Vec<Measurement>,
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

            vocabulary,
            measure,
            unranked,

            measurements: Vec::new(),
            has_measured: false,
            cost: None,
            costs: Vec::new(),
            propensity: None,
            propensities: Vec::new(),
            spent: Vec::new(),
        }
    }

    /// `chosen` has 1 for the label that a case chose, and 0 for the others.
    pub fn of_choices(label: LabelColumn, chosen: Field, vocabulary: Vocabulary) -> Self {
        Self {
            is_choice: true,
            ..Self::new(
                label,
                chosen,
                vocabulary,
                Measure::Ranks(RankChecks::default()),
                Unranked::Last,
            )
        }
    }

    pub fn with_costs(self, cost: Option<Field>) -> Self {
        Self { cost, ..self }
    }

    pub fn with_propensities(self, propensity: Option<Field>) -> Self {
        Self { propensity, ..self }
    }

    fn settle(&mut self) -> Result<Option<Notice>> {
        let Some(results) = self.measure.results() else { return Ok(None) };
        crate::memory::require(9 * self.measurements.len())?;
        let (mut values, states): (Vec<_>, Vec<_>) =
            self.measurements.iter().map(|it| (it.value, it.state)).unzip();
        let spent =
            self.measurements.iter().zip(results.spent(&values, &states).unwrap_or_default());
        self.spent.extend(
            spent.filter(|it| !it.1.is_nan()).map(|(it, value)| Measurement { value, ..*it }),
        );
        let notice = results.settle(&mut values, &states)?;
        self.measurements.iter_mut().zip(values).for_each(|(it, value)| it.value = value);
        self.measurements.retain(|it| !it.value.is_nan());
        Ok(notice)
    }
}

impl Target for Long {
    fn columns(&self) -> Vec<(usize, Role)> {
        let status = self.measure.columns();
        let labels = self.label.fields.iter().map(|field| (field.index, Role::Label));
        let own = labels.chain([(self.value.index, Role::Target)]);
        let chances = self.propensity.iter().map(|it| (it.index, Role::Propensity));
        status
            .chain(own)
            .chain(chances)
            .chain(self.cost.iter().map(|cost| (cost.index, Role::Cost)))
            .collect()
    }

    fn score_columns(&self, options: &ReadOptions) -> Option<ScoreColumns> {
        let columns = ScoreColumns::new(
            vec![self.value.name.clone()],
            self.value.notation.style().scale,
            options,
        );
        self.measure
            .results()
            .map(|_| ScoreColumns { label: Some(self.label.name.clone()), ..columns })
    }

    fn last_cell(&self) -> Option<(usize, usize)> {
        let last = self.measurements.last().filter(|_| self.has_measured && !self.is_choice)?;
        Some((last.case as usize, last.label.into()))
    }

    fn has_last_failed(&self) -> bool {
        self.has_measured && self.measurements.last().is_some_and(|it| it.state.is_failure())
    }

    fn read(&mut self, case: usize, row: &Row) -> Result<()> {
        let exact = self.vocabulary.is_declared().then(|| self.label.exact_name(row)).flatten();
        let declared = exact.filter(|name| self.vocabulary.declares(name));
        let name = declared.map_or_else(|| self.label.label(row), |name| Ok(name.into()))?;
        let label = self.vocabulary.mention(&name).map_err(|error| self.label.place(row, error))?;
        limits::check_table(case + 1, self.vocabulary.names().len())?;
        let (value, state) = match self.is_choice {
            true if self.value.is_missing(row) || !self.value.truth(row)? => {
                (f64::NAN, State::Measured)
            }
            true => (1.0, State::Measured),
            false => self.measure.read(&self.value, 0, row)?,
        };
        let cost = self.cost.as_ref().map(|field| read_cost_of(value, field, row)).transpose()?;
        if let Some(value) = cost.filter(|cost| !cost.is_nan()) {
            reserve!(self.costs, 1);
            self.costs.push(Measurement { case: case as u32, label: label as u16, state, value });
        }
        self.has_measured = !value.is_nan() || state.is_failure();
        if let Some(field) = self.propensity.as_ref().filter(|_| self.has_measured) {
            reserve!(self.propensities, 1);
            let value = super::propensity::read(field, row)?;
            self.propensities.push(Measurement {
                case: case as u32,
                label: label as u16,
                state,
                value,
            });
        }
        if self.has_measured {
            reserve!(self.measurements, 1);
            self.measurements.push(Measurement {
                case: case as u32,
                label: label as u16,
                state,
                value,
            });
        }
        Ok(limits::check("measurements", self.measurements.len(), labelrank::limits::MAX_CELLS)?)
    }

    fn finish(mut self: Box<Self>, lines: &[u64]) -> Result<Outcome> {
        let (notice, has_ranks) = (self.settle()?, self.measure.results().is_none());
        let known = self
            .vocabulary
            .finish(false, |_| None)
            .map_err(|error| error.in_column(&self.label.name))?;
        let n_labels = known.labels.count();
        limits::check_table(lines.len(), n_labels)?;
        if let Measure::Ranks(checks) = &mut self.measure {
            checks.has_means = cells_of(&mut self.measurements).any(|cell| cell.len() > 1);
        }
        let mut rows = NumberRows::new(known.labels, self.measure, self.unranked)?;

        let mut cells = cells_of(&mut self.measurements).peekable();
        let (mut values, mut n_repeated) = (vec![0.0; n_labels], 0);
        let mut undecided = Tally::default();
        for (case, &line) in lines.iter().enumerate() {
            values.fill(f64::NAN);
            while let Some(cell) = cells.next_if(|cell| cell[0].case as usize == case) {
                // A rank of 0 is unobserved, so it must not enter an average.
                let n_zeros = cell.iter().take_while(|it| has_ranks && it.value == 0.0).count();
                let cell = &cell[n_zeros.min(cell.len() - 1)..];
                values[known.renumbered[usize::from(cell[0].label)]] =
                    mean(cell.iter().map(|it| it.value));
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
        let table = |all: &mut [Measurement]| -> Result<Vec<f64>> {
            let mut table = Vec::new();
            reserve!(table, lines.len() * n_labels);
            table.resize(lines.len() * n_labels, f64::NAN);
            for cell in cells_of(all) {
                let label = known.renumbered[usize::from(cell[0].label)];
                table[cell[0].case as usize * n_labels + label] =
                    mean(cell.iter().map(|it| it.value));
            }
            Ok(table)
        };
        // Of a label that was stopped twice, the longer run counts.
        self.spent.sort_by(|a, b| {
            (a.case, a.label).cmp(&(b.case, b.label)).then(b.value.total_cmp(&a.value))
        });
        self.spent.dedup_by_key(|it| (it.case, it.label));
        if !self.spent.is_empty() {
            outcome.stop_runs(table(&mut self.spent)?)?;
        }
        outcome.costs = self.cost.map(|_| table(&mut self.costs)).transpose()?;
        outcome.propensities =
            self.propensity.map(|_| table(&mut self.propensities)).transpose()?;
        outcome.notices.extend(known.notices.into_iter().chain(notice));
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
