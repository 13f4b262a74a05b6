//! What a ranker that learned scores has beside its members.

use std::sync::Arc;

use super::super::costs::CostModel;
use super::super::evidence::Evidence;
use crate::base::{Reader, Record, Result, Runtime, Sequence, intact};
use crate::features::{Measured, ScoreScale, Training};
use crate::fit::Member;
use crate::methods::{Method, Sizes};

#[derive(Clone)]
pub(crate) struct Scoring {
    pub scale: ScoreScale,
    pub(super) costs: Option<Arc<CostModel>>,
    /// A model of format 2 has none.
    pub(super) evidence: Option<Evidence>,
    /// A blend of format 2 draws from this member alone, and was calibrated so.
    pub(super) drawing: Option<usize>,
    /// If such a blend has members of the order: the others, which know a row's level, and their weight.
    levels: Option<(Vec<bool>, f64)>,
}

impl Scoring {
    /// `None` unless the rows have scores.
    pub(super) fn fit(training: &Training, seed: u64, runtime: &Runtime) -> Result<Option<Self>> {
        let Some(Measured { scale, .. }) = training.outcomes else { return Ok(None) };
        let costs = CostModel::fit(training, seed, runtime)?.map(Arc::new);
        Ok(Some(Self {
            scale,
            costs,
            evidence: Some(Evidence::of(training)?),
            drawing: None,
            levels: None,
        }))
    }

    pub fn has_costs(&self) -> bool {
        self.costs.is_some()
    }

    /// From now on each label has this cost.
    pub fn set_costs(&mut self, costs: Vec<f64>) {
        self.costs = Some(Arc::new(CostModel::Fixed(costs)));
    }

    /// The standard error of each label's expected score.
    pub fn errors(&self, n_labels: usize) -> Option<Vec<f64>> {
        self.evidence.as_ref().map(|it| it.errors(n_labels))
    }

    pub(super) fn tells_level(&self, member: usize) -> bool {
        self.levels.as_ref().is_some_and(|it| it.0[member])
    }

    /// Makes the weighted sum of the members' scores the expected ones. `learned` is that of the
    /// members that [tell the level](Self::tells_level).
    pub(super) fn settle(&self, scores: &mut [f64], learned: &[f64]) {
        if let Some((_, weight)) = self.levels {
            let excess = learned.iter().sum::<f64>() / weight - scores.iter().sum::<f64>();
            scores.iter_mut().for_each(|score| *score += excess / learned.len() as f64);
            fit_into_range(scores, &self.scale);
        }
        scores.iter_mut().for_each(|score| *score = self.scale.bound(*score));
    }

    pub fn record(&self) -> Result<Box<dyn Record + '_>> {
        let own: Box<dyn Record> =
            Box::new((self.scale.record(), self.drawing, &self.evidence, self.costs.is_some()));
        let costs = self.costs.as_deref().map(CostModel::record).transpose()?;
        Ok(Box::new(Sequence([own].into_iter().chain(costs).collect())))
    }

    /// There is a record only if a member learns scores.
    pub fn read(reader: &mut Reader, members: &[Member], sizes: Sizes) -> Result<Option<Self>> {
        let learning = || members.iter().enumerate().filter(|it| it.1.learns_scores());
        let Some(first) = learning().next() else { return Ok(None) };
        let scale = ScoreScale::read(reader)?;
        let drawing = match reader.format {
            ..3 => {
                Some(learning().find(|it| it.1.options.method == Method::Forest).unwrap_or(first).0)
            }
            _ => reader.read()?,
        };
        intact(drawing.is_none_or(|at| learning().any(|it| it.0 == at)), "members")?;
        let levels = (learning().count() < members.len()).then(|| {
            (
                members.iter().map(Member::learns_scores).collect(),
                learning().map(|it| it.1.weight).sum(),
            )
        });
        let evidence = Evidence::read(reader, sizes.n_labels)?;
        let costs = reader.read::<bool>()?.then(|| CostModel::read(reader, sizes)).transpose()?;
        Ok(Some(Self { scale, costs: costs.map(Arc::new), evidence, drawing, levels }))
    }
}

/// A member of the order may expect differences that the row's level has no room for. Those scores
/// that lie on the same side of the level then shrink towards it, and so keep their order.
fn fit_into_range(scores: &mut [f64], scale: &ScoreScale) {
    let level = scale.bound(scores.iter().sum::<f64>() / scores.len() as f64);
    let least = scores.iter().copied().fold(scale.low, f64::min);
    let most = scores.iter().copied().fold(scale.high, f64::max);
    for score in scores {
        let (reach, end) = if *score < level { (least, scale.low) } else { (most, scale.high) };
        if reach != end {
            *score = level + (*score - level) * ((end - level) / (reach - level));
        }
    }
}
