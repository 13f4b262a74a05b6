//! What a ranker that learned scores has beside its members, and how it blends them.

use std::sync::Arc;

use super::Member;
use crate::evidence::{MAX_DRAWS, Need};
use crate::kinship::{Kinship, LabelSpace};
use crate::learner::{CostModel, Predictor, Sizes};
use crate::outcome::{ScoreScale, move_mean};
use crate::stored::{Reader, Record, Sequence};
use crate::training::Training;
use crate::{Method, Result, Runtime};

pub(crate) struct Scoring {
    pub scale: ScoreScale,
    pub costs: Option<Arc<CostModel>>,
    /// For each member, whether it learned scores and so knows the level of a row.
    know_levels: Vec<bool>,
    /// The member whose draws serve: the forest, which has them from similar cases, or else the
    /// heaviest that learned scores.
    drawing: usize,
}

/// The sums over the members, for each query of a block.
#[derive(Default)]
struct Sums {
    differences: Vec<f64>,
    levels: Vec<f64>,
    pairwise: Vec<f64>,
    costs: Vec<f64>,
}

impl Scoring {
    pub fn new(scale: ScoreScale, costs: Option<Arc<CostModel>>, members: &[Member]) -> Self {
        let know_levels: Vec<bool> = members.iter().map(Member::learns_scores).collect();
        let is_forest = |it: &Member| it.learns_scores() && it.options.method == Method::Forest;
        let drawing = members.iter().position(is_forest).or(know_levels.iter().position(|&it| it));
        Self { scale, costs, know_levels, drawing: drawing.unwrap_or(0) }
    }

    /// `None` unless a member learns scores. Runs in the caller's thread pool.
    pub fn fit(training: &Training, members: &[Member], runtime: &Runtime) -> Result<Option<Self>> {
        let Some(member) = members.iter().find(|it| it.learns_scores()) else { return Ok(None) };
        let costs = CostModel::fit(training, member.options.seed, runtime)?.map(Arc::new);
        Ok(Some(Self::new(training.measured()?.scale, costs, members)))
    }

    /// The expected scores are the weighted mean of the members' differences between labels, at the
    /// mean level of those that know it.
    pub(super) fn predictor<'a>(
        &'a self,
        members: Vec<(f64, Predictor<'a>)>,
        space: &'a LabelSpace,
        kinship: Option<&'a Kinship>,
    ) -> Predictor<'a> {
        let (weights, mut predictors): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let mut costs = self.costs.as_ref().map(|costs| costs.predictor(space));
        let knowing = weights.iter().zip(&self.know_levels).filter(|pair| *pair.1);
        let level_weight: f64 = knowing.map(|(weight, _)| weight).sum();
        let mut sums = Sums::default();
        Box::new(move |queries, need, evidence, emit| {
            let (n_labels, n_queries) = (evidence.n_labels(), queries.height());
            let n_pairs = if need.pairwise() { n_labels * n_labels } else { 0 };
            for (sums, each) in [
                (&mut sums.differences, n_labels),
                (&mut sums.levels, 1),
                (&mut sums.pairwise, n_pairs),
            ] {
                sums.clear();
                sums.resize(n_queries * each, 0.0);
            }
            if let Some(predict) = &mut costs {
                predict(queries, &mut sums.costs);
            }
            let own_need = if need.pairwise() { Need::Pairwise } else { Need::Ranks };
            for (member, predict) in predictors.iter_mut().enumerate() {
                let (weight, mut query) = (weights[member], 0);
                let level_share =
                    if self.know_levels[member] { weight / level_weight } else { 0.0 };
                predict(queries, own_need, evidence, &mut |evidence| {
                    let scores = &evidence.outcomes.scores;
                    // A lone member's scores pass unrounded.
                    let level = if weights.len() > 1 {
                        scores.iter().sum::<f64>() / n_labels as f64
                    } else {
                        0.0
                    };
                    sums.levels[query] += level_share * level;
                    let cells = sums.differences[query * n_labels..].iter_mut().zip(scores);
                    cells.for_each(|(sum, score)| *sum += weight * (score - level));
                    let cells = sums.pairwise[query * n_pairs..]
                        .iter_mut()
                        .zip(evidence.pairwise.as_slice());
                    cells.for_each(|(sum, probability)| *sum += weight * probability);
                    query += 1;
                });
            }

            for query in 0..n_queries {
                evidence.outcomes.start([].into_iter());
                if need.draws() {
                    let point = queries.select(&[query]);
                    predictors[self.drawing](&point, need, evidence, &mut |_| {});
                }
                let (outcomes, cells) =
                    (&mut evidence.outcomes, query * n_labels..(query + 1) * n_labels);
                outcomes.costs.clear();
                outcomes.costs.extend_from_slice(sums.costs.get(cells.clone()).unwrap_or_default());
                outcomes.scores.clear();
                outcomes
                    .scores
                    .extend(sums.differences[cells].iter().map(|it| it + sums.levels[query]));
                fit_into_range(&mut outcomes.scores, &self.scale);
                if need.draws() && self.scale.cutoff.is_none() {
                    kinship.inspect(|kinship| kinship.share_draws(outcomes, &self.scale));
                    move_mean(outcomes, &self.scale);
                }
                if need.pairwise() {
                    let sums = &sums.pairwise[query * n_pairs..];
                    evidence.pairwise.fill(|a, b| sums[a * n_labels + b].min(1.0));
                }
                evidence.rank_by_scores(self.scale.direction);
                emit(evidence);
            }
        })
    }

    /// At most the bytes that a predictor takes for so many queries at once, beside its members.
    pub(super) fn working_bytes(&self, n_queries: usize, n_labels: usize) -> usize {
        let cells = n_queries * (n_labels + 2) * n_labels + 2 * MAX_DRAWS * (n_labels + 1);
        size_of::<f64>() * cells + self.costs.as_ref().map_or(0, |it| it.working_bytes(n_queries))
    }

    pub fn record(&self) -> Result<Box<dyn Record + '_>> {
        let own: Box<dyn Record> = Box::new((self.scale.to_record(), self.costs.is_some()));
        let costs = self.costs.as_deref().map(CostModel::record).transpose()?;
        Ok(Box::new(Sequence([own].into_iter().chain(costs).collect())))
    }

    /// There is a record only if a member learns scores.
    pub fn read(reader: &mut Reader, members: &[Member], sizes: Sizes) -> Result<Option<Self>> {
        if !members.iter().any(Member::learns_scores) {
            return Ok(None);
        }
        let (scale, has_costs): (_, bool) =
            (ScoreScale::from_record(reader.read()?)?, reader.read()?);
        let costs = has_costs.then(|| CostModel::read(reader, sizes)).transpose()?.map(Arc::new);
        Ok(Some(Self::new(scale, costs, members)))
    }
}

/// A learner of the order may expect differences that the row's level has no room for. Those scores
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
        *score = scale.bound(*score);
    }
}
