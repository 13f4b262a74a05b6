//! What rows say about some of the labels alone.

use std::sync::Arc;

use super::filling::rank_key;
use super::{Observations, Relation, Unranked};
use crate::base::{Error, Result, memory};
use crate::data::{Observation, Shape};

impl Observations {
    /// Makes the labels unobserved that `mark(row, kept)` does not keep. A top-k list stays one.
    pub(crate) fn among(&self, mut mark: impl FnMut(usize, &mut [bool])) -> Result<Self> {
        // Two ranks for each label, in vectors that may double as they grow.
        memory::require_for::<[u16; 4]>(self.n_rows() * self.n_labels())?;
        let (mut result, mut kept) = (Self::empty(self.n_labels()), vec![true; self.n_labels()]);
        for (index, row) in self.rows().enumerate() {
            mark(index, &mut kept);
            if row.classes_are_ordered() {
                result.push_ordered_among(row, &kept);
                continue;
            }
            let labels = Vec::from_iter((0..kept.len()).filter(|&it| kept[it] && row.observes(it)));
            let pairs = labels.iter().flat_map(|&a| labels.iter().map(move |&b| (a, b)));
            let relations = pairs.filter_map(|(a, b)| match row.beats(a, b) {
                true => Some(Relation::Beats(a, b)),
                false => row.ties(a, b).then_some(Relation::Ties(a, b)),
            });
            (result.push_relations(&Vec::from_iter(relations), Unranked::Unknown))
                .map_err(|error| Error::row(index, None, error))?;
        }
        Ok(result)
    }

    fn push_ordered_among(&mut self, row: Observation, kept: &[bool]) {
        let key =
            |label: usize| rank_key(if kept[label] { row.spans[label].lo.into() } else { 0.0 });
        self.push_keys(key, Unranked::Unknown);
        let is_in_tail = |label: usize| kept[label] && row.observes(label) && !row.lists(label);
        if let Some(shape @ (Shape::Tied | Shape::Gaps)) =
            Arc::make_mut(&mut self.0).shapes.last_mut()
            && (0..kept.len()).any(is_in_tail)
        {
            *shape = Shape::Top;
        }
    }
}
