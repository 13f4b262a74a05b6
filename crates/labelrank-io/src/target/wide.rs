//! A column of ranks or scores for each label.

use foldhash::HashSet;
use labelrank::{Labels, Unranked};

use super::numbers::NumberRows;
use super::{Measure, Outcome, Target};
use crate::cell::Scale;
use crate::notice::Notice;
use crate::ranking::Vocabulary;
use crate::table::{Field, Row};
use crate::wording::quoted;
use crate::{Error, Result, Role};

pub struct Wide {
    /// Each column with its label.
    fields: Vec<(Field, usize)>,
    measure: Measure,
    /// The current row. A declared label without a column stays unobserved.
    values: Vec<f64>,
    rows: NumberRows,
}

impl Wide {
    pub fn new(
        mut fields: Vec<Field>,
        declared: &[String],
        measure: Measure,
        unranked: Unranked,
    ) -> Result<Self> {
        share_scale(&mut fields);
        check_one_unit(&fields)?;
        let names: Vec<String> = fields.iter().map(|field| field.name.clone()).collect();
        let labels = Labels::new(if declared.is_empty() { &names } else { declared })?;
        let mut vocabulary = Vocabulary::new(labels.names())?;
        let mut has_column = vec![false; labels.count()];
        let mut labelled = Vec::new();
        for field in fields {
            let label =
                vocabulary.mention(&field.name).map_err(|error| error.in_column(&field.name))?;
            if std::mem::replace(&mut has_column[label], true) {
                return Err(Error::new("another column has the same label").in_column(&field.name));
            }
            labelled.push((field, label));
        }
        let values = vec![f64::NAN; labels.count()];
        Ok(Self {
            fields: labelled,
            measure,
            values,
            rows: NumberRows::new(labels, measure, unranked)?,
        })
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
        self.fields.iter().map(|(field, _)| (field.index, Role::Target)).collect()
    }

    fn read(&mut self, _: usize, row: &Row) -> Result<()> {
        for (field, label) in &self.fields {
            self.values[*label] = self.measure.read(field, row)?;
        }
        self.rows.push(&self.values, row.line)
    }

    fn finish(self: Box<Self>, _: &[u64]) -> Result<Outcome> {
        let mut outcome = self.rows.finish()?;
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
