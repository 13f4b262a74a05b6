//! `forest` on scores: the training rows that share leaves with the query are its distribution.

use std::sync::{Arc, OnceLock};

use rand::RngExt;

use crate::base::{Purpose, Reader, Record, Result, Runtime, intact, memory, stream};
use crate::data::{Observations, Unranked};
use crate::features::{Neighbor, ScoreScale, ScoreTable, Training};
use crate::forecast::{Draws, LabelSpace, Need, Outcomes, Predictor};
use crate::math::Matrix;
use crate::methods::{Fitted, Options, Sizes, query_by_query};
use crate::parts::{Forest, LeafWeights, Local, Regressed};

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

pub(super) struct ScoresInLeaves {
    forest: Forest,
    leaf_size: usize,
    table: Arc<ScoreTable>,
    row_weights: Option<Vec<f64>>,
    levels: Vec<[f64; 2]>,
    /// With these added, a neighborhood of all rows expects each label's mean.
    offsets: Vec<f64>,
    /// Whether it was fitted with levels whatever its scores, as a model of format 2 was.
    is_leveled: bool,
    /// The order within each row, once an explanation has asked.
    orders: OnceLock<Observations>,
}

/// The record is the trees, the leaf size, the table, the row weights and the offsets.
const TAG: u8 = 17;

#[derive(Default)]
pub(super) struct Buffers {
    leaves: LeafWeights,
    neighbors: Vec<Neighbor>,
    totals: Vec<f64>,
}

/// What the trees split on: each row's modeled scores less their mean, and then that mean.
fn targets(table: &ScoreTable, labels: &[usize], seed: u64) -> Result<Matrix<f32>> {
    let (means, scale) = (table.means(), &table.scale);
    let width = means.width().min(SKETCH_WIDTH);
    let mut random = stream(seed, Purpose::Sketch, 0);
    let signs =
        Vec::from_iter((0..means.width()).map(|_| if random.random() { 1.0 } else { -1.0 }));

    let mut targets = Matrix::<f64>::try_zeros(means.height(), width + 1)?;
    for (target, scores) in targets.rows_mut().zip(means.rows()) {
        let values = labels.iter().map(|&label| scale.forward(scores[label]));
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
    pub fn new(training: &Training, options: &Options, runtime: &Runtime) -> Result<Self> {
        let (n_trees, leaf_size) = (options.trees.unwrap_or(1), options.leaf_size.unwrap_or(1));
        let table = training.score_table(options.seed)?;
        let targets = targets(&table, &training.label_order(), options.seed)?;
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
            levels: table.score_levels()?,
            table,
            row_weights: training.weights.as_deref().map(memory::copy).transpose()?,
            offsets: vec![0.0; training.n_labels()],
            is_leveled: false,
            orders: OnceLock::new(),
        };
        if fitted.has_levels() {
            let all =
                (0..training.n_rows()).map(|row| Neighbor { row, weight: training.weight(row) });
            let mut buffers = Buffers { neighbors: memory::collect(all)?, ..Buffers::default() };
            let mut overall = vec![0.0; training.n_labels()];
            fitted.average(&mut buffers, &mut overall);
            let means = training.label_means(fitted.table.means());
            fitted.offsets = means.iter().zip(overall).map(|(mean, found)| mean - found).collect();
        }
        Ok(fitted)
    }

    pub fn read(reader: &mut Reader, sizes: Sizes, scale: ScoreScale) -> Result<Self> {
        reader.expect_tag(TAG)?;
        let (forest, leaf_size) = (Forest::read(reader, sizes.n_rows)?, reader.read()?);
        let table = ScoreTable::read(reader, scale, sizes.n_labels)?;
        let row_weights = Local::read_row_weights(reader, sizes.n_rows)?;
        let offsets: Vec<f64> = reader.read()?;
        let has_shape = table.observed.height() == sizes.n_rows && offsets.len() == sizes.n_labels;
        intact(has_shape && leaf_size > 0, "parameters")?;
        let (levels, table) = (table.score_levels()?, Arc::new(table));
        let is_leveled = offsets.iter().any(|&offset| offset != 0.0);
        Ok(Self {
            forest,
            leaf_size,
            table,
            row_weights,
            levels,
            offsets,
            is_leveled,
            orders: OnceLock::new(),
        })
    }

    /// Adds each label's expected score, and returns the number of rows that the neighbors count as.
    pub fn expect(
        &self,
        query: &[f64],
        leaf_size: usize,
        buffers: &mut Buffers,
        scores: &mut Vec<f64>,
    ) -> f64 {
        let (n_votes, start) = (self.find(query, leaf_size, buffers), scores.len());
        scores.resize(start + self.offsets.len(), 0.0);
        self.average(buffers, &mut scores[start..]);
        n_votes
    }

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

    /// Whether rows with holes are compared by their levels. Run times are not: one solver's
    /// failures would drown the times of the others.
    fn has_levels(&self) -> bool {
        self.table.has_holes() && (self.is_leveled || !self.table.scale.is_logarithmic())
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
            let [own, own_level] = if self.has_levels() { self.levels[row] } else { [0.0; 2] };
            level += weight * own_level / total;
            for label in 0..scores.len() {
                let weight = table.weight(row, label) * weight;
                scores[label] += weight * (means[label] - own);
                totals[label] += weight;
            }
        }
        scores.iter_mut().zip(totals).for_each(|(score, total)| *score /= *total);
        if self.has_levels() {
            level -= scores.iter().sum::<f64>() / scores.len() as f64;
            scores
                .iter_mut()
                .zip(&self.offsets)
                .for_each(|(score, offset)| *score += level + offset);
        }
        scores.iter_mut().for_each(|score| *score = table.scale.bound(*score));
    }
}

impl Fitted for ScoresInLeaves {
    fn predictor<'a>(&'a self, _: &'a LabelSpace) -> Predictor<'a> {
        let mut buffers = Buffers::default();
        query_by_query(move |query, need, forecast| {
            let (outcomes, mut leaf_size) = (&mut forecast.outcomes, self.leaf_size);
            outcomes.start([]);
            let mut n_votes = self.expect(query, leaf_size, &mut buffers, &mut outcomes.scores);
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
                let most = Outcomes::most_draws(need, self.offsets.len());
                for (weight, (_, scores)) in
                    Draws::among(&self.table, buffers.neighbors.iter().copied(), most)
                {
                    outcomes.add_draw(weight, scores.iter().copied());
                }
            }
            forecast.follow_outcomes(need, self.table.scale.direction, n_votes);
        })
    }

    fn working_bytes(&self, _: usize) -> usize {
        (size_of::<f64>() + 2 * size_of::<Neighbor>()) * self.table.observed.height()
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let Self { forest, leaf_size, table, row_weights, offsets, .. } = self;
        Ok(Box::new((TAG, forest.record()?, leaf_size, table.record()?, row_weights, offsets)))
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
