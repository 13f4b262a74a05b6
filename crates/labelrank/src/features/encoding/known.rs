//! Encoding the earlier results of the queries' units.

use std::collections::HashMap;
use std::sync::Arc;

use super::Encoder;
use crate::data::Known;

impl Encoder<'_> {
    /// What is known of each of these cases; empty without a history.
    pub(super) fn known(&self, cases: &[usize]) -> Vec<Option<Arc<Known>>> {
        let Some((history, encoder)) = self.features.history().zip(self.results.as_ref()) else {
            return Vec::new();
        };
        let (results, mut shared) = (&history.results, HashMap::new());
        let encode = |rows: &[usize]| Known {
            points: encoder.encode(rows),
            observations: results.observations().select(rows),
            scores: results.scores().map(|scores| scores.values.select(rows)),
            counts: rows.iter().map(|&row| results.count(row)).collect(),
        };
        let of_case = |&case: &usize| {
            let rows = Some(&history.rows[case]).filter(|rows| !rows.is_empty())?;
            Some(Arc::clone(shared.entry(rows.as_ptr()).or_insert_with(|| Arc::new(encode(rows)))))
        };
        cases.iter().map(of_case).collect()
    }
}
