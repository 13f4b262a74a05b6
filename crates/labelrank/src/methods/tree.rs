//! `tree`: one small tree, with Plackett-Luce worths in each leaf.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use crate::base::{List, Reader, Record, Result, Runtime, intact, memory};
use crate::data::folds;
use crate::data::{Aggregate, Scale};
use crate::features::{Neighbor, Recipe, Split, Training};
use crate::forecast::{Forecast, LabelSpace, Need, Pairwise, Predictor};
use crate::math::Matrix;
use crate::methods::{Fitted, Learner, Options, Sizes, query_by_query};
use crate::parts::{AggregationBuffers, Partition, Tally, Targets, tie_shares};

/// The most that tuning tries.
const MAX_LEAVES: usize = 128;
const LEAF_SIZE: usize = 3;
/// Any split needs a held-out gain of this many standard errors.
const LEAST_GAIN: f64 = 2.0;

pub(super) struct SmallTree;

/// The root is first. Children come after their parent, the right one just after the left.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Node {
    /// 0 for a leaf.
    pub left: usize,
    pub axis: usize,
    /// Points at or below this go left.
    pub threshold: f64,
    pub n_rows: usize,
    /// Empty except in a leaf.
    pub log_worths: Vec<f64>,
    /// The share of ties for each two labels; empty if there is none.
    ties: Vec<f64>,
}

struct Nodes(Vec<Node>);

/// The record is the nodes.
const TAG: u8 = 26;

/// The nodes from the root to a point's leaf.
pub(crate) fn path_to_leaf<'a>(
    nodes: &'a [Node],
    point: &'a [f64],
) -> impl Iterator<Item = usize> + 'a {
    std::iter::successors(Some(0), |&at| {
        let Node { left, axis, threshold, .. } = nodes[at];
        (left > 0).then(|| left + usize::from(point[axis] > threshold))
    })
}

/// The fewest leaves whose held-out error is within half a standard error of the least.
fn prune(split: &Split, leaf_size: usize, runtime: &Runtime) -> Result<usize> {
    let (rows, targets) = (&split.rows, Targets::new(&split.rows)?);
    memory::require_for::<f32>(rows.n_rows() * (MAX_LEAVES + 8))?;
    let folds = split.folds.par_iter().map(|fold| {
        let tree =
            Partition::grow(rows, &targets, fold.train.clone(), [MAX_LEAVES, leaf_size], runtime)?;
        let errors =
            |&row: &usize| (row, tree.errors(rows.points.row(row), &targets, row, MAX_LEAVES));
        Ok(Vec::from_iter(fold.test.iter().map(errors)))
    });
    let (unit_of, _) = folds::units(rows.n_rows(), rows.separable_groups());
    let mut errors = folds.collect::<Result<Vec<_>>>()?.concat();
    errors.sort_by_key(|it| unit_of[it.0]);
    let sum = |errors: &[(usize, Vec<f32>)], size: usize| {
        errors.iter().map(|(row, own)| rows.weight(*row) * f64::from(own[size])).sum::<f64>()
    };
    let best =
        (0..MAX_LEAVES).min_by(|&a, &b| sum(&errors, a).total_cmp(&sum(&errors, b))).unwrap_or(0);
    let units = Vec::from_iter(errors.chunk_by(|a, b| unit_of[a.0] == unit_of[b.0]));
    let is_within = |size: usize, n_errors: f64| {
        let (excess, count) = (sum(&errors, size) - sum(&errors, best), units.len() as f64);
        let gaps = units.iter().map(|unit| sum(unit, size) - sum(unit, best));
        excess <= n_errors * gaps.map(|gap| (gap - excess / count).powi(2)).sum::<f64>().sqrt()
    };
    Ok(1 + (0..=best)
        .find(|&size| is_within(size, if size == 0 { LEAST_GAIN } else { 0.5 }))
        .unwrap_or(best))
}

impl Learner for SmallTree {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["leaves", "leaf_size"]
    }

    /// Its thresholds are in the user's units.
    fn recipe(&self, _: &Options, usual: Recipe) -> Recipe {
        Recipe { scale: Scale::None, minds_wild_cells: false, ..usual }
    }

    fn tells_ties(&self, is_alone: bool) -> bool {
        is_alone
    }

    /// It wants the fewest leaves that will do, where the search would want the best number.
    fn complete(
        &self,
        training: &Training,
        mut options: Options,
        runtime: &Runtime,
    ) -> Result<Options> {
        let leaf_size = *options.leaf_size.get_or_insert(LEAF_SIZE);
        if options.leaves.is_none() {
            let split = Split::new(training, options.seed)?;
            options.leaves = split.map(|it| prune(&it, leaf_size, runtime)).transpose()?;
        }
        Ok(options)
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let (rows, n_labels) = (&training.observations, training.n_labels());
        let sizes = [options.leaves.unwrap_or(1), options.leaf_size.unwrap_or(LEAF_SIZE)];
        let all = memory::collect(0..training.n_rows())?;
        let Partition(cells) =
            Partition::grow(training, &Targets::new(training)?, all, sizes, runtime)?;
        let weighted = |at: usize| {
            Vec::from_iter(
                cells[at].rows.iter().map(|&row| Neighbor { row, weight: training.weight(row) }),
            )
        };
        memory::require_per_thread(2 * Forecast::working_bytes(n_labels))?;
        let overall = Tally::of(rows, training.weights.as_deref(), runtime)?.shares()?;
        let node = |at: usize| {
            let (cell, mut forecast, mut ties) = (&cells[at], Forecast::new(n_labels), Vec::new());
            if cell.left == 0 {
                // What a leaf's rows leave open follows its parent's.
                let (mut tally, mut prior) = (Tally::default(), Pairwise::even(n_labels));
                tally.start(n_labels);
                tally.add(rows, &weighted(cell.parent));
                tally.smoothed_shares(&overall, &mut prior);
                let (own, buffers) = (weighted(at), &mut AggregationBuffers::default());
                options.aggregation(Aggregate::Pl).run(
                    rows,
                    &own,
                    &prior,
                    Need::Ranks,
                    buffers,
                    &mut forecast,
                );
                ties = tie_shares(rows, &own).map(|it| it.values().to_vec()).unwrap_or_default();
            }
            let mean = forecast.utilities.iter().sum::<f64>() / n_labels as f64;
            let log_worths = forecast.utilities.iter().map(|utility| utility - mean).collect();
            let (axis, threshold) =
                cell.split.map_or((0, 0.0), |split| (split.axis, split.threshold));
            runtime.check().map(|()| Node {
                left: cell.left,
                axis,
                threshold,
                n_rows: cell.rows.len(),
                log_worths,
                ties,
            })
        };
        Ok(Box::new(Nodes((0..cells.len()).into_par_iter().map(node).collect::<Result<_>>()?)))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let nodes = reader.read::<List<Node>>()?.into_vec();
        let is_sound = |(at, node): (usize, &Node)| match node.left {
            0 => {
                node.log_worths.len() == sizes.n_labels
                    && node.log_worths.iter().all(|it| it.abs() < 1e6)
                    && [0, sizes.n_labels.pow(2)].contains(&node.ties.len())
            }
            left => left > at && left < nodes.len() - 1 && node.axis < sizes.width,
        };
        let mut children = Vec::from_iter(nodes.iter().map(|node| node.left).filter(|&it| it > 0));
        children.sort_unstable();
        let is_tree = nodes.len() == 2 * children.len() + 1
            && children.iter().copied().eq((1..nodes.len()).step_by(2));
        intact(is_tree && nodes.iter().enumerate().all(is_sound), "parameters")?;
        Ok(Box::new(Nodes(nodes)))
    }
}

impl Nodes {
    fn leaf(&self, point: &[f64]) -> &Node {
        &self.0[path_to_leaf(&self.0, point).last().unwrap_or(0)]
    }
}

impl Fitted for Nodes {
    fn predictor<'a>(&'a self, _: &'a LabelSpace) -> Predictor<'a> {
        query_by_query(|query, need, forecast| {
            forecast.follow_utilities(&self.leaf(query).log_worths, need)
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, &self.0)))
    }

    fn tree(&self) -> Option<&[Node]> {
        Some(&self.0)
    }

    fn knows_ties(&self) -> bool {
        self.0.iter().any(|node| !node.ties.is_empty())
    }

    fn tie_shares(&self, query: &[f64]) -> Option<Matrix> {
        let leaf = self.leaf(query);
        (!leaf.ties.is_empty()).then(|| Matrix::new(leaf.log_worths.len(), leaf.ties.clone()))
    }
}
