//! Gradient-boosted trees that give an output for each (case, label) pair, and in `cases`, trees
//! that give all of a case's outputs at once.

mod cases;
mod table;
mod tree;

use borsh::{BorshDeserialize, BorshSerialize};

pub(crate) use self::cases::{CaseBooster, CaseTrees};
pub(crate) use self::table::Case;
use self::table::PairTable;
use self::tree::{Derivatives, Grower, Node};
use super::CellLoss;
use super::contests::ChainTerms;
use crate::random::{Purpose, sample, stream};
use crate::stored::intact;
use crate::training::Training;
use crate::{Result, Runtime, memory};

/// A tree sees this share of the rows, with at most so many pairs.
const ROW_SHARE: f64 = 0.7;
const MAX_TREE_PAIRS: usize = 60_000;
/// It sees this share of each kind of coordinate, and at most so many of either.
const AXIS_SHARE: f64 = 0.7;
const MAX_AXES: usize = 32;
/// Rows are sampled down to this many bins.
const MAX_CELLS: usize = 100_000_000;
const MAX_PAIRS: usize = 1_000_000;

#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Ensemble(Vec<Vec<Node>>);

impl Ensemble {
    pub fn output(&self, case: &Case, slot: usize) -> f64 {
        self.0.iter().map(|nodes| tree::output(nodes, case, slot)).sum()
    }

    /// `width` is the number of a pair's coordinates.
    pub fn checked(self, width: usize) -> Result<Self> {
        intact(self.0.iter().all(|nodes| tree::is_intact(nodes, width)), "parameters")?;
        Ok(self)
    }
}

/// An ensemble that can go on growing.
pub(crate) struct Booster {
    pub ensemble: Ensemble,
    training: Training,
    table: PairTable,
    loss: CellLoss,
    pub(super) outputs: Vec<f64>,
    derivatives: Vec<Derivatives>,
    seed: u64,
}

impl Booster {
    /// `signs` are those of the varying coordinates. Runs in the caller's thread pool.
    pub fn new(training: &Training, mut loss: CellLoss, signs: &[f64], seed: u64) -> Result<Self> {
        let (n_rows, mut training) = (training.n_rows(), training.clone());
        let offered = |row| training.points.offered(row, training.n_labels()).count;
        let described = training.encoding.descriptions.as_ref().map_or(0, |it| it.points.width());
        let most = MAX_PAIRS.min(MAX_CELLS / (training.width() + described + 2 * signs.len()));
        if let excess @ 2.. = (0..n_rows).map(offered).sum::<usize>().div_ceil(most.max(1)) {
            let rows =
                sample(&mut stream(seed, Purpose::Boosting, 0), n_rows, n_rows.div_ceil(excess));
            training = training.select(&rows)?;
            loss = loss.select(&rows, &training)?;
        }
        let table = PairTable::new(&training, signs)?;
        let outputs = memory::zeros(table.labels.len())?;
        let derivatives = memory::filled(Derivatives::default(), table.labels.len())?;
        let ensemble = Ensemble::default();
        Ok(Self { ensemble, training, table, loss, outputs, derivatives, seed })
    }

    /// Adds trees until there are so many.
    pub fn grow_to(&mut self, n_trees: usize, runtime: &Runtime) -> Result<()> {
        let (n_rows, n_pairs) = (self.training.n_rows(), self.outputs.len());
        let share = ROW_SHARE.min(MAX_TREE_PAIRS as f64 / n_pairs as f64);
        for index in self.ensemble.0.len()..n_trees {
            runtime.check()?;
            let mut random = stream(self.seed, Purpose::Boosting, 1 + index);
            let (mut pairs, mut terms) = (Vec::new(), ChainTerms::default());
            for row in sample(&mut random, n_rows, (share * n_rows as f64).ceil() as usize) {
                self.derive(row, &mut terms);
                let own = self.table.starts[row]..self.table.starts[row + 1];
                pairs.extend(own.filter(|&at| self.derivatives[at].1 > 0.0).map(|at| at as u32));
            }
            let (n_own, mut axes) = (self.table.n_case_axes, Vec::new());
            for (start, count) in [(0, n_own), (n_own, self.table.axes.len() - n_own)] {
                let most = ((AXIS_SHARE * count as f64).ceil() as usize).min(MAX_AXES);
                axes.extend(sample(&mut random, count, most).into_iter().map(|axis| start + axis));
            }
            let mut grower = Grower {
                table: &self.table,
                derivatives: &self.derivatives,
                axes: &axes,
                nodes: vec![Node::default()],
                bins: vec![0],
            };
            grower.grow(0, &mut pairs, 0, [-5.0, 5.0]);
            self.outputs.iter_mut().enumerate().for_each(|(at, sum)| *sum += grower.output(at));
            self.ensemble.0.push(grower.nodes);
        }
        Ok(())
    }

    fn derive(&mut self, row: usize, terms: &mut ChainTerms) {
        let own = self.table.starts[row]..self.table.starts[row + 1];
        let (outputs, derivatives) = (&self.outputs[own.clone()], &mut self.derivatives[own]);
        derivatives.fill(Derivatives::default());
        self.loss.of_row(&self.training, row, outputs, terms, |slot, slope, curvature| {
            derivatives[slot].0 += slope;
            derivatives[slot].1 += curvature;
        });
    }
}
