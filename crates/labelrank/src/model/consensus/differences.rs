//! Whether groups differ in their worths, by a permutation test.
//!
//! Under the worths of all groups together, each label wins somewhat more or less in each group than
//! expected. These score statistics are standardized, and compared with those of shuffled groups: the
//! greatest, as by Westfall and Young (1993), and the sum of their squares, which sees many small
//! differences. Each has half of the level. Only the pooled worths are fitted, so a small group in
//! which a label always wins does no harm.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::base::{Purpose, Result, Runtime, stream};
use crate::data::folds;
use crate::features::Training;
use crate::math::Matrix;
use crate::parts::{Estimate, Logit};

/// The least and the most shuffles, and the additions that all may take between those.
const SHUFFLES: [usize; 2] = [399, 1_999];
const WORK: usize = 1_000_000_000;

/// What the rows of one unit and one group say of a label.
struct Residual {
    label: usize,
    slope: f64,
    /// Of the slope. A counted row is many cases as observed, but one when it is shuffled.
    variances: [f64; 2],
}

pub(super) struct Differences {
    /// One for each unit and group that it has rows in, with that group.
    blocks: Vec<Vec<Residual>>,
    groups: Vec<usize>,
    /// The blocks that may trade groups: those of each unit that has several, and all others.
    strata: Vec<Vec<usize>>,
    /// The numbers of groups and labels.
    shape: [usize; 2],
    /// That of an ordinary residual. It is added to each cell's, so that a rare label cannot stand out by chance.
    usual_variances: [f64; 2],
}

pub(super) struct Tested {
    pub p_value: f64,
    /// For each group and label.
    pub cells: Matrix,
}

impl Differences {
    pub fn new(
        pooled: &Training,
        (problem, estimate): (&Logit, &Estimate),
        of_rows: &[usize],
        shape: [usize; 2],
    ) -> Self {
        let units = pooled.separable_groups();
        let (unit_of, mut rows) =
            (folds::units(of_rows.len(), units).0, Vec::from_iter(0..of_rows.len()));
        rows.sort_by_key(|&row| (unit_of[row], of_rows[row]));
        let (mut blocks, mut groups, mut strata) = (Vec::new(), Vec::new(), vec![Vec::new()]);
        let (mut residuals, mut totals, mut n_residuals) =
            (problem.residuals(&estimate.parameters), [0.0; 2], [0.0; 2]);
        for unit in rows.chunk_by(|&a, &b| unit_of[a] == unit_of[b]) {
            let start = blocks.len();
            for own in unit.chunk_by(|&a, &b| of_rows[a] == of_rows[b]) {
                let mut block = Vec::new();
                for &row in own {
                    let (weight, count) = (
                        problem.weight(row),
                        if units.is_some() { 1.0 } else { pooled.count(row) },
                    );
                    residuals(row, &mut |label, slope, curvature| {
                        let variances = [count, 1.0].map(|it| weight * weight * curvature / it);
                        totals = [0, 1].map(|at| totals[at] + variances[at]);
                        n_residuals = [n_residuals[0] + count, n_residuals[1] + 1.0];
                        block.push(Residual { label, slope: weight * slope, variances });
                    });
                }
                blocks.push(merged(block));
                groups.push(of_rows[own[0]]);
            }
            match blocks.len() - start {
                1 => strata[0].push(start),
                _ => strata.push((start..blocks.len()).collect()),
            }
        }
        let usual_variances =
            [0, 1].map(|at| (totals[at] / n_residuals[at]).max(f64::MIN_POSITIVE));
        Self { blocks, groups, strata, shape, usual_variances }
    }

    /// The square of the statistic of each group and label, if the blocks are in these `groups`.
    fn squares(&self, groups: &[usize], is_shuffled: bool) -> Vec<f64> {
        let ([n_groups, n_labels], kind) = (self.shape, usize::from(is_shuffled));
        let (mut cells, mut totals) =
            (vec![[0.0; 2]; n_groups * n_labels], vec![[0.0; 2]; n_labels]);
        let add = |sums: &mut [f64; 2], [slope, variance]: [f64; 2]| {
            *sums = [sums[0] + slope, sums[1] + variance]
        };
        for (block, group) in self.blocks.iter().zip(groups) {
            block.iter().for_each(|it| {
                add(&mut cells[group * n_labels + it.label], [it.slope, it.variances[kind]])
            });
        }
        cells.iter().enumerate().for_each(|(at, &cell)| add(&mut totals[at % n_labels], cell));
        // The pooled worth has already followed each group by its share.
        let square =
            |(&[slope, variance], &[all_slopes, all_variances]): (&[f64; 2], &[f64; 2])| {
                let share = variance / all_variances.max(f64::MIN_POSITIVE);
                (slope - share * all_slopes).powi(2)
                    / (variance * (1.0 - share) + self.usual_variances[kind])
            };
        cells.iter().zip(totals.iter().cycle()).map(square).collect()
    }

    /// Runs in the caller's thread pool.
    pub fn test(&self, runtime: &Runtime) -> Result<Tested> {
        let summary =
            |squares: &[f64]| [squares.iter().copied().fold(0.0, f64::max), squares.iter().sum()];
        let shuffle = |index: usize| {
            runtime.check()?;
            let (mut random, mut groups, mut own) =
                (stream(0, Purpose::Permutation, index), self.groups.clone(), Vec::new());
            for stratum in &self.strata {
                own.clear();
                own.extend(stratum.iter().map(|&block| groups[block]));
                own.shuffle(&mut random);
                stratum.iter().zip(&own).for_each(|(&block, &group)| groups[block] = group);
            }
            Ok(summary(&self.squares(&groups, true)))
        };
        let size: usize = self.blocks.iter().map(|block| 1 + block.len()).sum();
        let count = (WORK / size).clamp(SHUFFLES[0], SHUFFLES[1]);
        let shuffled = (0..count).into_par_iter().map(shuffle).collect::<Result<Vec<_>>>()?;
        // Equal statistics differ by rounding.
        let p_value = |kind: usize, observed: f64| {
            let n_greater =
                shuffled.iter().filter(|it| it[kind] >= observed * (1.0 - 1e-9) - 1e-9).count();
            (2.0 * (n_greater + 1) as f64 / (count + 1) as f64).min(1.0)
        };
        let squares = self.squares(&self.groups, false);
        let [greatest, sum] = summary(&squares);
        Ok(Tested {
            p_value: p_value(0, greatest).min(p_value(1, sum)),
            cells: Matrix::new(
                self.shape[1],
                squares.into_iter().map(|it| p_value(0, it)).collect(),
            ),
        })
    }
}

/// One residual for each label.
fn merged(mut block: Vec<Residual>) -> Vec<Residual> {
    block.sort_by_key(|it| it.label);
    block.dedup_by(|next, kept| {
        let is_same = next.label == kept.label;
        if is_same {
            kept.slope += next.slope;
            kept.variances = [0, 1].map(|at| kept.variances[at] + next.variances[at]);
        }
        is_same
    });
    block
}
