//! `forest` on scores: the training rows that share leaves with the query are its distribution.

use std::sync::{Arc, OnceLock};

use borsh::{BorshDeserialize, BorshSerialize};
use rand::RngExt;

use super::{ScoreLearner, conclude, most_draws};
use crate::data::{Matrix, Observations, Unranked};
use crate::evidence::Need;
use crate::learner::forest::{TREES, offered_trees};
use crate::learner::{Fitted, Predictor, Sizes, given_or, query_by_query};
use crate::neighborhood::{Forest, LeafWeights, Neighbor, Regressed};
use crate::outcome::{
    IMPUTED_WEIGHT, ScoreCandidate, ScoreScale, ScoreTable, ScoreValidation, TableRecord,
};
use crate::random::{Purpose, stream};
use crate::stored::{List, Reader, Record, intact};
use crate::training::Training;
use crate::{Options, Result, Runtime, memory};

const LEAF_SIZES: [usize; 7] = [2, 4, 8, 16, 32, 64, 128];
/// The trees of all folds of a search together, and the fewest for one.
const SEARCH_TREES: usize = 60;
const MIN_SEARCH_TREES: usize = 24;
/// A node tries twice the splits of the order's forest up to so many, and never fewer than it does.
const MANY_CANDIDATES: f64 = 24.0;
/// Beyond this many labels, trees split on signed sums of them.
const SKETCH_WIDTH: usize = 127;
/// The level of a row has at most this share of the variance of the differences within it. It
/// often varies far more than they do, and no choice of label depends on it.
const LEVEL_SHARE: f64 = 0.25;
/// Draws come from larger leaves until they count as this many rows, since a few have no spread.
const MIN_DRAWN_ROWS: f64 = 12.0;
/// This many rows from all over the table join the draws, with this share of the weight. They
/// stand for the case that is unlike its neighbors, against which a cheap second label insures.
const STRANGERS: usize = 128;
const STRANGER_SHARE: f64 = 0.05;

pub(super) struct ScoreForest;

struct ScoresInLeaves {
    forest: Forest,
    leaf_size: usize,
    table: Arc<ScoreTable>,
    row_weights: Option<Vec<f64>>,
    levels: Vec<f64>,
    /// With these added, a neighborhood of all rows expects each label's mean.
    offsets: Vec<f64>,
    /// The order within each row, once an explanation has asked.
    orders: OnceLock<Observations>,
}

const TAG: u8 = 17;

#[derive(BorshSerialize, BorshDeserialize)]
struct RecordV1<'a, Trees> {
    trees: Trees,
    leaf_size: usize,
    table: TableRecord<'a>,
    row_weights: Option<List<'a, f64>>,
    offsets: List<'a, f64>,
}

#[derive(Default)]
struct Buffers {
    leaves: LeafWeights,
    neighbors: Vec<Neighbor>,
    totals: Vec<f64>,
}

impl ScoreLearner for ScoreForest {
    fn settings(&self) -> Vec<&'static str> {
        vec!["trees", "leaf_size"]
    }

    fn complete(&self, _: &Training, options: Options) -> Options {
        Options { trees: options.trees.or(Some(TREES)), ..options }
    }

    fn offer(&self, training: &Training, mut options: Options) -> Option<Options> {
        options.trees.get_or_insert(offered_trees(training));
        training.cases_differ().then_some(options)
    }

    /// One deep forest for each fold serves every leaf size.
    fn search(
        &self,
        validation: &ScoreValidation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<ScoreCandidate> {
        let n_trees = (SEARCH_TREES / validation.folds.len()).max(MIN_SEARCH_TREES);
        let leaf_sizes = given_or(&options.leaf_size, &LEAF_SIZES);
        let n_trees = n_trees.min(options.trees.unwrap_or(TREES));
        let deep = options.clone().trees(n_trees).leaf_size(leaf_sizes[0]);
        let fits = validation.per_fold(|rows| ScoresInLeaves::new(rows, &deep, runtime))?;
        validation.descend(leaf_sizes, |&leaf_size| {
            runtime.check()?;
            let options = options.clone().leaf_size(leaf_size);
            validation.candidate(options, Buffers::default, |buffers, fold, row, scores| {
                fits[fold].find(validation.tested.points.row(row), leaf_size, buffers);
                fits[fold].average(buffers, scores);
            })
        })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(ScoresInLeaves::new(training, options, runtime)?))
    }

    fn read(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let record: RecordV1<Forest> = reader.read()?;
        let table = ScoreTable::from_record(record.table, scale, sizes.n_labels)?;
        let (row_weights, offsets) =
            (record.row_weights.map(List::into_vec), record.offsets.into_vec());
        let are_weights = |weights: &Vec<f64>| {
            weights.len() == sizes.n_rows && weights.iter().all(|w| (1e-31..=1e9).contains(w))
        };
        intact(
            table.observed.height() == sizes.n_rows
                && offsets.len() == sizes.n_labels
                && record.leaf_size > 0
                && row_weights.as_ref().is_none_or(are_weights),
            "parameters",
        )?;
        Ok(Box::new(ScoresInLeaves {
            forest: record.trees.checked(sizes.n_rows)?,
            leaf_size: record.leaf_size,
            levels: table.levels(|score| score)?,
            table: Arc::new(table),
            row_weights,
            offsets,
            orders: OnceLock::new(),
        }))
    }
}

/// What the trees split on: each row's modeled scores less their mean, and then that mean.
fn targets(table: &ScoreTable, seed: u64) -> Result<Matrix<f32>> {
    let (means, scale) = (table.means(), &table.scale);
    let width = means.width().min(SKETCH_WIDTH);
    let mut random = stream(seed, Purpose::Sketch, 0);
    let signs =
        Vec::from_iter((0..means.width()).map(|_| if random.random() { 1.0 } else { -1.0 }));
    let mut targets = Matrix::<f64>::try_zeros(means.height(), width + 1)?;
    for (target, scores) in targets.rows_mut().zip(means.rows()) {
        let values = scores.iter().map(|&score| scale.forward(score));
        let level = values.clone().sum::<f64>() / scores.len() as f64;
        values
            .enumerate()
            .for_each(|(at, value)| target[at % width] += signs[at] * (value - level));
        target[width] = level * (scores.len() as f64).sqrt();
    }
    let centers = targets.column_means(|_| 1.0);
    targets
        .rows_mut()
        .for_each(|row| row.iter_mut().zip(&centers).for_each(|(x, mean)| *x -= mean));
    let squares = |cells: &[f64]| cells.iter().map(|x| x * x / means.height() as f64).sum::<f64>();
    let within: f64 = targets.rows().map(|row| squares(&row[..width])).sum();
    let between: f64 = targets.rows().map(|row| squares(&row[width..])).sum();
    let kept = if within > 1e-12 * between { between.min(LEVEL_SHARE * within) } else { between };
    let unit = (within + kept).sqrt().max(f64::MIN_POSITIVE);
    let damping = if between > 0.0 { (kept / between).sqrt() } else { 0.0 };
    targets.rows_mut().for_each(|row| row[width] *= damping);
    Ok(Matrix::new(width + 1, memory::collect(targets.values().iter().map(|x| (x / unit) as f32))?))
}

impl ScoresInLeaves {
    fn new(training: &Training, options: &Options, runtime: &Runtime) -> Result<Self> {
        let (n_trees, leaf_size) = (options.trees.unwrap_or(1), options.leaf_size.unwrap_or(1));
        let table = training.score_table(options.seed)?;
        let targets = targets(&table, options.seed)?;
        let root = (training.width() as f64).sqrt();
        let rows = Regressed {
            points: &training.points,
            targets: &targets,
            weights: training.weights.as_deref(),
            candidates: (3.0 * root).min(MANY_CANDIDATES.max(1.5 * root)).ceil() as usize,
        };
        let mut fitted = Self {
            forest: Forest::regress(&rows, n_trees, leaf_size, options.seed, runtime)?,
            leaf_size,
            levels: table.levels(|score| score)?,
            table,
            row_weights: training.weights.as_deref().map(memory::copy).transpose()?,
            offsets: vec![0.0; training.n_labels()],
            orders: OnceLock::new(),
        };
        if fitted.table.has_holes() {
            let all =
                (0..training.n_rows()).map(|row| Neighbor { row, weight: training.weight(row) });
            let mut buffers = Buffers { neighbors: memory::collect(all)?, ..Buffers::default() };
            let mut overall = vec![0.0; training.n_labels()];
            fitted.average(&mut buffers, &mut overall);
            let means = fitted.table.means().column_means(|row| training.weight(row));
            fitted.offsets = means.iter().zip(overall).map(|(mean, found)| mean - found).collect();
        }
        Ok(fitted)
    }

    /// Returns the number of rows that the neighbors count as.
    fn find(&self, query: &[f64], leaf_size: usize, buffers: &mut Buffers) -> f64 {
        let Buffers { leaves, neighbors, .. } = buffers;
        self.forest.neighbors(query, leaf_size, self.table.observed.height(), leaves, neighbors);
        Neighbor::apply_row_weights(neighbors, self.row_weights.as_deref());
        neighbors.iter().map(|neighbor| neighbor.weight).sum()
    }

    fn add_strangers(&self, n_votes: f64, neighbors: &mut Vec<Neighbor>) {
        let n_rows = self.table.observed.height();
        let rows = (0..n_rows).step_by(n_rows.div_ceil(STRANGERS));
        let weight = |row: usize| self.row_weights.as_ref().map_or(1.0, |weights| weights[row]);
        let unit = STRANGER_SHARE * n_votes / rows.clone().map(weight).sum::<f64>();
        neighbors.extend(rows.map(|row| Neighbor { row, weight: unit * weight(row) }));
    }

    /// The neighbors' mean level, plus each label's mean difference from it, in which imputed
    /// cells count less. Without holes that is just the mean score.
    fn average(&self, Buffers { neighbors, totals, .. }: &mut Buffers, scores: &mut [f64]) {
        let (table, mut level) = (&*self.table, 0.0);
        let total: f64 = neighbors.iter().map(|neighbor| neighbor.weight).sum();
        scores.fill(0.0);
        totals.clear();
        totals.resize(scores.len(), if table.has_holes() { 0.0 } else { total });
        for &Neighbor { row, weight } in neighbors.iter() {
            let means = table.means().row(row);
            if !table.has_holes() {
                scores.iter_mut().zip(means).for_each(|(sum, score)| *sum += weight * score);
                continue;
            }
            let own = means.iter().sum::<f64>() / means.len() as f64;
            level += weight * self.levels[row] / total;
            for (label, observed) in table.observed.row(row).iter().enumerate() {
                let weight = if observed.is_nan() { IMPUTED_WEIGHT * weight } else { weight };
                scores[label] += weight * (means[label] - own);
                totals[label] += weight;
            }
        }
        scores.iter_mut().zip(totals).for_each(|(score, total)| *score /= *total);
        if table.has_holes() {
            level -= scores.iter().sum::<f64>() / scores.len() as f64;
        }
        for (score, offset) in scores.iter_mut().zip(&self.offsets) {
            *score = table.scale.bound(level + *score + offset);
        }
    }
}

impl Fitted for ScoresInLeaves {
    fn predictor(&self) -> Predictor<'_> {
        let mut buffers = Buffers::default();
        query_by_query(move |query, need, evidence| {
            let (outcomes, mut leaf_size) = (&mut evidence.outcomes, self.leaf_size);
            let mut n_votes = self.find(query, leaf_size, &mut buffers);
            outcomes.start(self.offsets.iter().copied());
            self.average(&mut buffers, &mut outcomes.scores);
            while need.draws()
                && n_votes < MIN_DRAWN_ROWS
                && leaf_size < self.table.observed.height()
            {
                leaf_size *= 2;
                n_votes = self.find(query, leaf_size, &mut buffers);
            }
            if need.draws() {
                self.add_strangers(n_votes, &mut buffers.neighbors);
            }
            if need != Need::Ranks {
                let most = most_draws(need, self.offsets.len());
                self.table.draw(&buffers.neighbors, most, |_, weight, scores| {
                    outcomes.weights.push(weight);
                    outcomes.draws.extend_from_slice(scores);
                });
            }
            conclude(evidence, need, &self.table.scale, n_votes);
        })
    }

    fn working_bytes(&self, _: usize) -> usize {
        (size_of::<f64>() + 2 * size_of::<Neighbor>()) * self.table.observed.height()
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let record = RecordV1 {
            trees: &self.forest,
            leaf_size: self.leaf_size,
            table: self.table.to_record()?,
            row_weights: self.row_weights.as_deref().map(List::lent),
            offsets: List::lent(&self.offsets),
        };
        Ok(Box::new((TAG, record)))
    }

    fn keeps_rows(&self) -> bool {
        true
    }

    fn rows(&self) -> Option<&Observations> {
        Some(self.orders.get_or_init(|| {
            let (scores, sign) = (&self.table.observed, self.table.scale.direction.sign());
            let mut orders = Observations::empty(scores.width());
            scores.rows().for_each(|row| orders.push_keys(|at| -sign * row[at], Unranked::Unknown));
            orders
        }))
    }

    fn scores(&self) -> Option<&Matrix> {
        Some(&self.table.observed)
    }

    fn neighbors(&self, query: &[f64]) -> Vec<(Neighbor, Option<f64>)> {
        let mut buffers = Buffers::default();
        self.find(query, self.leaf_size, &mut buffers);
        buffers.neighbors.into_iter().map(|neighbor| (neighbor, None)).collect()
    }
}
