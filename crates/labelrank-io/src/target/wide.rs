//! A column of ranks or scores for each label.

use foldhash::HashSet;
use labelrank::{Labels, Unranked};

use super::costs::read_cost_of;
use super::numbers::NumberRows;
use super::results::State;
use super::shown::Shown;
use super::{Measure, Outcome, Target};
use crate::cell::Scale;
use crate::conventions::ScoreColumns;
use crate::error::{Error, Result};
use crate::memory::reserve;
use crate::notice::Notice;
use crate::options::ReadOptions;
use crate::ranking::Vocabulary;
use crate::summary::Role;
use crate::table::{Field, Row};
use crate::wording::quoted;

pub struct Wide {
    /// Each column with its label.
    fields: Vec<(Field, usize)>,
    /// Of each cell so far, if they are scores.
    states: Vec<State>,
    /// The current row. A declared label without a column stays unobserved.
    values: Vec<f64>,
    rows: NumberRows,
    /// Each label's column of costs, or none at all.
    cost_fields: Vec<Field>,
    costs: Vec<f64>,
    /// Likewise.
    propensity_fields: Vec<Field>,
    propensities: Vec<f64>,
    shown: Option<Shown>,
}

impl Wide {
    /// Takes columns that are named after their labels.
    pub fn new(
        fields: Vec<Field>,
        declared: &[String],
        measure: Measure,
        unranked: Unranked,
    ) -> Result<Self> {
        let names: Vec<String> = fields.iter().map(|field| field.name.clone()).collect();
        // Qualtrics names them so.
        let is_display_order =
            |name: &&String| name.contains("_DO_") || name.contains(" - Display Order");
        if let Some(name) = names.iter().find(is_display_order).filter(|_| declared.is_empty()) {
            let cause = "this looks like the order in which options were shown; name such columns in `ignore`, or if they are labels, declare the labels with `labels`";
            return Err(Error::new(cause).in_column(name));
        }
        let labels = Labels::new(if declared.is_empty() { &names } else { declared })?;
        let mut vocabulary = Vocabulary::new(labels.names())?;
        let with_label = |field: Field| match vocabulary.mention(&field.name) {
            Ok(label) => Ok((field, label)),
            Err(error) => Err(error.in_column(&field.name)),
        };
        let fields = fields.into_iter().map(with_label).collect::<Result<_>>()?;
        Self::of_labels(fields, labels, measure, unranked)
    }

    /// Takes each column with its label.
    pub fn of_labels(
        fields: Vec<(Field, usize)>,
        labels: Labels,
        measure: Measure,
        unranked: Unranked,
    ) -> Result<Self> {
        let mut has_column = vec![false; labels.count()];
        for (field, label) in &fields {
            if std::mem::replace(&mut has_column[*label], true) {
                return Err(Error::new("another column has the same label").in_column(&field.name));
            }
        }
        let (mut fields, indices): (Vec<Field>, Vec<usize>) = fields.into_iter().unzip();
        share_scale(&mut fields);
        check_one_unit(&fields)?;
        let values = vec![f64::NAN; labels.count()];
        Ok(Self {
            fields: fields.into_iter().zip(indices).collect(),
            states: Vec::new(),
            values,
            rows: NumberRows::new(labels, measure, unranked)?,
            cost_fields: Vec::new(),
            costs: Vec::new(),
            propensity_fields: Vec::new(),
            propensities: Vec::new(),
            shown: None,
        })
    }

    pub fn column_labels(&self) -> &Labels {
        &self.rows.labels
    }

    pub fn with_measure(mut self, measure: Measure) -> Self {
        self.rows.measure = measure;
        self
    }

    pub fn with_shown(self, shown: Option<Shown>) -> Self {
        Self { shown, ..self }
    }

    pub fn with_costs(self, cost_fields: Vec<Field>) -> Self {
        Self { cost_fields, ..self }
    }

    pub fn with_propensities(self, propensity_fields: Vec<Field>) -> Self {
        Self { propensity_fields, ..self }
    }
}

/// A workbook stores 45% as 0.45, so the columns beside it that lack the format are shares too.
fn share_scale(fields: &mut [Field]) {
    if fields.iter().any(|field| field.notation.style().scale == Scale::Shares) {
        let unsigned = fields.iter_mut().filter(|field| field.notation.symbol().is_none());
        unsigned.for_each(|field| field.notation.read_as_shares());
    }
}

/// Cells of one row are compared, and `20%` may or may not be more than `0.5`.
fn check_one_unit(fields: &[Field]) -> Result<()> {
    let signed = fields.iter().find_map(|field| Some((field, field.notation.symbol()?)));
    let Some((signed, sign)) = signed else { return Ok(()) };
    let other = fields.iter().find(|field| field.notation.differs_in_symbol(&signed.notation));
    let Some(other) = other else { return Ok(()) };
    let cause = format!(
        "the numbers lack the sign {sign}, which those in column {} have; write them all in one way",
        quoted(&signed.name)
    );
    Err(Error::new(cause).in_column(&other.name))
}

impl Target for Wide {
    fn columns(&self) -> Vec<(usize, Role)> {
        let costs = self.cost_fields.iter().map(|field| (field.index, Role::Cost));
        self.fields
            .iter()
            .map(|(field, _)| (field.index, Role::Target))
            .chain(costs)
            .chain(self.propensity_fields.iter().map(|field| (field.index, Role::Propensity)))
            .chain(self.shown.iter().map(|it| (it.field.index, Role::Target)))
            .chain(self.rows.measure.columns())
            .collect()
    }

    fn labels(&self) -> Option<&Labels> {
        Some(self.column_labels())
    }

    fn score_columns(&self, options: &ReadOptions) -> Option<ScoreColumns> {
        let mut scales = self.fields.iter().map(|(field, _)| field.notation.style().scale);
        let scale = scales.find(|&scale| scale != Scale::Plain).unwrap_or_default();
        self.rows
            .measure
            .results()
            .map(|_| ScoreColumns::new(options.scores.clone(), scale, options))
    }

    fn read(&mut self, _: usize, row: &Row) -> Result<()> {
        let start = self.rows.scores.len();
        reserve!(self.states, self.values.len());
        self.states.resize(start + self.values.len(), State::Measured);
        for &(ref field, label) in &self.fields {
            (self.values[label], self.states[start + label]) =
                self.rows.measure.read(field, label, row)?;
        }
        if let Some(shown) = &self.shown {
            let mut marks = Vec::from_iter(self.fields.iter().map(|it| self.values[it.1]));
            shown.complete(row, &mut marks)?;
            self.fields.iter().zip(marks).for_each(|(it, rank)| self.values[it.1] = rank);
        }
        reserve!(self.costs, self.cost_fields.len());
        for (field, &score) in self.cost_fields.iter().zip(&self.values) {
            self.costs.push(read_cost_of(score, field, row)?);
        }
        reserve!(self.propensities, self.propensity_fields.len());
        for (label, field) in self.propensity_fields.iter().enumerate() {
            let is_logged = !self.values[label].is_nan() || self.states[start + label].is_failure();
            self.propensities.push(if is_logged {
                super::propensity::read(field, row)?
            } else {
                f64::NAN
            });
        }
        self.rows.push(&self.values, row.line)
    }

    fn finish(mut self: Box<Self>, _: &[u64]) -> Result<Outcome> {
        let NumberRows { measure, scores, .. } = &mut self.rows;
        let spent = measure.results().and_then(|it| it.spent(scores, &self.states));
        let notice = measure.results().map(|it| it.settle(scores, &self.states)).transpose()?;
        let mut outcome = self.rows.finish()?;
        outcome.notices.extend(notice.flatten());
        spent.into_iter().try_for_each(|seconds| outcome.stop_runs(seconds))?;
        outcome.costs = (!self.cost_fields.is_empty()).then_some(self.costs);
        outcome.propensities = (!self.propensity_fields.is_empty()).then_some(self.propensities);
        let with_column: HashSet<usize> = self.fields.iter().map(|&(_, label)| label).collect();
        let names = outcome.labels.names().iter().enumerate();
        let absent = names.filter(|(at, _)| !with_column.contains(at));
        let labels: Vec<String> = absent.map(|(_, name)| name.clone()).collect();
        if !labels.is_empty() {
            outcome.notices.push(Notice::LabelsWithoutColumn { labels });
        }
        Ok(outcome)
    }
}
