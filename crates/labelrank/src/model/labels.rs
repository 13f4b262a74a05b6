//! The labels' own features, and ranking labels that training never saw.

use std::sync::Arc;

use super::Model;
use crate::base::{Error, Result, limits};
use crate::data::{Column, ColumnKind, Features, Labels};
use crate::features::Descriptions;

/// What stands between the parts in the name of a label that is a combination.
pub const PART_SEPARATOR: &str = " + ";

impl Model {
    /// The features that it needs for each case and label.
    pub fn varying_columns(&self) -> &[Column] {
        self.encoding.varying.as_ref().map_or(&[], |varying| varying.columns())
    }

    /// The features of the labels that it was fitted with, if they had any.
    pub fn label_features(&self) -> Option<&Features<'static>> {
        self.encoding.descriptions.as_ref().map(|described| &described.features)
    }

    fn descriptions(&self, option: &'static str) -> Result<&Descriptions> {
        let cause = "needs a model that was fitted with {label_features}, or with several columns \
                     in {label_column}";
        self.encoding.descriptions.as_deref().ok_or_else(|| Error::naming(option, cause.into()))
    }

    /// A model that also ranks those of `names` that are new to it, after its own labels. Each name
    /// has a row of `features`; a known label keeps the features that it was trained with.
    ///
    /// Nothing was calibrated for new labels, so with any the model has no confidence or budgets.
    pub fn with_labels(&self, names: &[String], features: &Features) -> Result<Self> {
        let described = self.descriptions("label_features")?;
        if names.len() != features.n_rows() {
            let (names, rows) = (names.len(), features.n_rows());
            return Err(Error::Data(format!(
                "there are {names} labels but {rows} rows of features"
            )));
        }
        let new = Vec::from_iter(
            (0..names.len()).filter(|&at| self.labels.index_of(&names[at]).is_none()),
        );
        let mut model = self.clone();
        if !new.is_empty() {
            let all = self.labels.names().iter().chain(new.iter().map(|&at| &names[at]));
            model.labels = Labels::new(all)?;
            let points = described.encoding.encode_all(&features.select(&new))?;
            model.ranker = model.ranker.with_labels(points.values());
            (model.calibration, model.basis) = (None, Arc::default());
        }
        Ok(model)
    }

    /// Where each label is a combination, named `x + y` after its first features: a model that
    /// also ranks the combinations of those parts that were never run.
    pub fn with_all_combinations(&self) -> Result<Self> {
        let features = &self.descriptions("all_combinations")?.features;
        let (columns, width) = (features.columns(), features.columns().len());
        let name = |cells: &[f64]| {
            let level = |(column, &code): (&Column, &f64)| {
                let is_level = column.kind() == ColumnKind::Category && !code.is_nan();
                is_level.then(|| column.levels()[code as usize].clone())
            };
            Some(
                columns
                    .iter()
                    .zip(cells)
                    .map(level)
                    .collect::<Option<Vec<_>>>()?
                    .join(PART_SEPARATOR),
            )
        };
        let are_parts = |&count: &usize| {
            let mut names = self.labels.names().iter().enumerate().take(features.n_rows());
            names.all(|(label, own)| name(&features.row(label)[..count]).as_ref() == Some(own))
        };
        let Some(n_parts) = (2..=width).find(are_parts) else {
            let cause = "needs a model that was fitted with several columns in {label_column}";
            return Err(Error::naming("all_combinations", cause.into()));
        };
        let sizes = Vec::from_iter(columns[..n_parts].iter().map(|column| column.levels().len()));
        let count = sizes.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
        limits::check("combinations", count, limits::MAX_LABELS)?;
        let (mut values, mut names) = (vec![f64::NAN; count * width], Vec::new());
        for (mut code, cells) in values.chunks_exact_mut(width).enumerate() {
            for (cell, size) in cells.iter_mut().zip(&sizes).rev() {
                (*cell, code) = ((code % size) as f64, code / size);
            }
            names.extend(name(&cells[..n_parts]));
        }
        self.with_labels(&names, &Features::new(columns.to_vec(), count, values)?)
    }
}
