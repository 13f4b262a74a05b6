//! The covariance of a logit's estimate, and its degrees of freedom.
//!
//! For independent rows of equal weight it is the inverse Hessian. Otherwise it is the sandwich over
//! units. A unit pulls the estimate towards itself, so its score is too small, the more so the more
//! it weighs. Each is scaled up for that, as by Bell and McCaffrey (2002), along its own direction.
//! With few groups that is not enough, and it is the jackknife, by one Newton step without each.

use super::{Buffers, Estimate, Logit, Sums};
use crate::base::{Result, memory};
use crate::data::folds;
use crate::math::{Matrix, add_scaled, dot, freedom_of};

/// A label of more units than this has the degrees of freedom of the whole table.
const MANY_UNITS: usize = 2_000;
/// A unit that decides a direction alone says nothing of the error there.
const MAX_LEVERAGE: f64 = 0.95;
/// The most groups and parameters for the jackknife.
const JACKKNIFE: [usize; 2] = [50, 500];

pub(crate) struct Errors {
    pub covariance: Matrix,
    /// If rows belong together.
    pub n_clusters: Option<usize>,
    /// The degrees of freedom of the whole table; infinite without the sandwich.
    pub freedom: f64,
    /// Those of the units that observe each label.
    pub label_freedoms: Vec<f64>,
}

impl Logit<'_> {
    pub fn errors(&self, estimate: &Estimate) -> Result<Errors> {
        let (training, bread) = (self.training, estimate.hessian.inverse());
        let (n_rows, groups) = (training.n_rows(), training.separable_groups());
        let sampling = |row: usize| self.weight(row) / training.count(row);
        let is_weighted = (0..n_rows).any(|row| (sampling(row) - 1.0).abs() > 1e-9);
        if groups.is_none() && !is_weighted && !self.is_tied.contains(&true) {
            let label_freedoms = vec![f64::INFINITY; self.blocks.len()];
            return Ok(Errors {
                covariance: bread,
                n_clusters: None,
                freedom: f64::INFINITY,
                label_freedoms,
            });
        }
        let (unit_of, n_units) = folds::units(n_rows, groups);
        let mut rows = memory::collect(0..n_rows)?;
        rows.sort_by_key(|&row| unit_of[row]);
        let units = rows.chunk_by(|&a, &b| unit_of[a] == unit_of[b]);
        // Without groups, a counted row is so many units.
        let count = |unit: &[usize]| if groups.is_some() { 1.0 } else { training.count(unit[0]) };
        let weight = |unit: &[usize]| unit.iter().map(|&row| self.weight(row)).sum::<f64>();
        let cases = |unit: &[usize]| unit.iter().map(|&row| training.count(row)).sum::<f64>();
        let usual =
            rows.iter().map(|&row| self.weight(row) * sampling(row)).sum::<f64>() / weight(&rows);

        let mut observers = vec![Vec::new(); self.blocks.len()];
        for (index, unit) in units.clone().enumerate() {
            for (label, all) in
                observers.iter_mut().enumerate().filter(|it| it.1.len() <= MANY_UNITS)
            {
                let own =
                    unit.iter().filter(|&&row| training.observations.row(row).observes(label));
                let own: f64 = own.map(|&row| self.weight(row)).sum();
                all.extend((own > 0.0).then(|| (own / count(unit), count(unit), index)));
            }
        }
        let alone = observers.iter().filter(|all| all.len() == 1 && all[0].1 == 1.0);
        let alone = Vec::from_iter(alone.map(|all| all[0].2));

        let mut meat = Sums {
            loss: 0.0,
            gradient: vec![0.0; self.size],
            hessian: Matrix::try_zeros(self.size, self.size)?,
        };
        // The penalty is evidence too, and no unit's score shows its error.
        self.penalty(&estimate.parameters, &estimate.penalty, Some(&mut meat));
        let (mut meat, mut buffers) = (meat.hessian, Buffers::default());
        for (index, unit) in units.clone().enumerate() {
            // Nor does the score of a label's only unit, so its curvature stands in.
            let (mut score, mut curvature) =
                (vec![0.0; self.size], alone.contains(&index).then_some(&mut meat));
            for &row in unit {
                self.add_row(
                    row,
                    &estimate.parameters,
                    &mut buffers,
                    &mut score,
                    curvature.as_deref_mut(),
                );
            }
            let kept = if groups.is_some()
                && n_units <= JACKKNIFE[0]
                && self.size <= JACKKNIFE[1]
                && !alone.contains(&index)
            {
                score = self.score_without(unit, estimate, &bread, &score)?;
                n_units as f64 / (n_units as f64 - 1.0)
            } else {
                let own = (self.leverage(unit, estimate, &bread, &score, &mut buffers)
                    / count(unit))
                .min(MAX_LEVERAGE);
                1.0 - 2.0 * own + own * (usual * cases(unit) / weight(unit)).min(1.0).max(own)
            };
            let lines = meat.rows_mut().zip(&score).enumerate().filter(|line| *line.1.1 != 0.0);
            lines.for_each(|(at, (line, x))| {
                add_scaled(line, x / (kept * count(unit)), &score[..=at])
            });
        }
        meat.mirror();
        let freedom = freedom_of(units.map(|unit| (weight(unit) / count(unit), count(unit))));
        let of_label = |all: &Vec<(f64, f64, usize)>| match all.len() {
            1..=MANY_UNITS => freedom_of(all.iter().map(|it| (it.0, it.1))),
            _ => freedom,
        };
        Ok(Errors {
            covariance: bread.times(&meat).times(&bread),
            n_clusters: groups.map(|_| n_units),
            freedom,
            label_freedoms: observers.iter().map(of_label).collect(),
        })
    }

    /// The unit's score at the estimate of the other units, as a geometric series in its leverage.
    fn score_without(
        &self,
        unit: &[usize],
        estimate: &Estimate,
        bread: &Matrix,
        score: &[f64],
    ) -> Result<Vec<f64>> {
        let (mut curvature, mut buffers) =
            (Matrix::try_zeros(self.size, self.size)?, Buffers::default());
        let mut sum = vec![0.0; self.size];
        for &row in unit {
            self.add_row(row, &estimate.parameters, &mut buffers, &mut sum, Some(&mut curvature));
        }
        curvature.mirror();
        for _ in 0..(1.0 - MAX_LEVERAGE).recip() as usize {
            let step = bread.apply(&sum);
            sum = curvature.rows().zip(score).map(|(row, own)| own + dot(row, &step)).collect();
        }
        Ok(sum)
    }

    /// The unit's share of the curvature, in the direction in which its score moves the estimate.
    fn leverage(
        &self,
        unit: &[usize],
        estimate: &Estimate,
        bread: &Matrix,
        score: &[f64],
        buffers: &mut Buffers,
    ) -> f64 {
        let (mut step, mut moves) = (vec![0.0; self.size], Vec::new());
        bread
            .rows()
            .zip(score)
            .filter(|it| *it.1 != 0.0)
            .for_each(|(row, &x)| add_scaled(&mut step, x, row));
        let mut own = 0.0;
        for &row in unit {
            self.utilities(row, &step, &mut buffers.case, &mut moves);
            self.utilities(row, &estimate.parameters, &mut buffers.case, &mut buffers.utilities);
            for chain in self.contests.of(row) {
                self.set(row, chain, buffers);
                // The curvatures of a chain sum to 0 along each line.
                for (a, b) in (0..chain.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                    let gap = moves[usize::from(chain[a].slot)] - moves[usize::from(chain[b].slot)];
                    own -= self.weight(row) * buffers.terms.curvature(a, b) * gap * gap;
                }
            }
        }
        (own / dot(&step, score)).max(0.0)
    }
}
