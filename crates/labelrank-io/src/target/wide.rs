//! A column of ranks or scores for each label.

use labelrank::{Labels, Unranked};

use super::numbers::NumberRows;
use super::{Measure, Outcome, Target};
use crate::ranking::Vocabulary;
use crate::table::{Field, Row};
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
        fields: Vec<Field>,
        declared: &[String],
        measure: Measure,
        unranked: Unranked,
    ) -> Result<Self> {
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
        self.rows.finish()
    }
}
