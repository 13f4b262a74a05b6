//! How much weight says that one label beats another.

use borsh::{BorshDeserialize, BorshSerialize};
use fearless_simd::{Level, dispatch, i16x16, prelude::*};
use rayon::prelude::*;

use crate::base::{Result, Runtime, memory};
use crate::data::{Observations, Shape};
use crate::features::Neighbor;
use crate::forecast::Pairwise;
use crate::math::sigmoid;

const LANES: usize = 16;
/// Rows that are counted in one pass over the table.
const BATCH: usize = 32;
/// The votes that the whole training set's share gets beside a neighborhood's own.
const PRIOR_VOTES: f64 = 0.5;
/// A fixed number of partial sums makes the total the same on any number of threads.
const PARTS: usize = 16;
const RATING_SWEEPS: usize = 100;

/// Pickles of partitioned models hold its bytes, so they must stay readable.
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Tally {
    n_labels: usize,
    stride: usize,
    /// Of no meaning in the padding.
    wins: Vec<f64>,
    /// For each block of labels and row of a batch: their `lo` as winners, more than any if unobserved.
    #[borsh(skip)]
    as_winner: Vec<[[i16; LANES]; BATCH]>,
    /// The same as losers, 0 if unobserved.
    #[borsh(skip)]
    as_loser: Vec<[[i16; LANES]; BATCH]>,
}

impl Tally {
    /// The tally of all rows. Runs in the caller's thread pool.
    pub fn of(rows: &Observations, weights: Option<&[f64]>, runtime: &Runtime) -> Result<Self> {
        let per_part = rows.n_rows().div_ceil(PARTS).max(1_024);
        let parts = (0..rows.n_rows().max(1)).into_par_iter().step_by(per_part).map(|start| {
            let mut tally = Self::default();
            let stride = rows.n_labels().next_multiple_of(LANES);
            memory::reserve_exact(&mut tally.wins, rows.n_labels() * stride)?;
            tally.start(rows.n_labels());
            let end = rows.n_rows().min(start + per_part);
            let mut batch = Vec::with_capacity(BATCH);
            for first in (start..end).step_by(BATCH) {
                runtime.check()?;
                batch.clear();
                let weighted = |row: usize| Neighbor {
                    row,
                    weight: weights.map_or(1.0, |weights| weights[row]),
                };
                batch.extend((first..end.min(first + BATCH)).map(weighted));
                tally.add(rows, &batch);
            }
            Ok(tally)
        });
        Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().reduce(Self::merge).unwrap_or_default())
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.wins.iter_mut().zip(other.wins).for_each(|(wins, more)| *wins += more);
        self
    }

    pub fn start(&mut self, n_labels: usize) {
        (self.n_labels, self.stride) = (n_labels, n_labels.next_multiple_of(LANES));
        self.wins.clear();
        self.wins.resize(n_labels * self.stride, 0.0);
        self.as_winner.resize(self.stride / LANES, [[0; LANES]; BATCH]);
        self.as_loser.resize(self.stride / LANES, [[0; LANES]; BATCH]);
    }

    pub fn add(&mut self, rows: &Observations, neighbors: &[Neighbor]) {
        dispatch!(Level::new(), simd => {
            for batch in neighbors.chunks(BATCH) {
                self.add_batch(simd, rows, batch);
            }
        });
    }

    #[inline(always)]
    fn add_batch<S: Simd>(&mut self, simd: S, rows: &Observations, batch: &[Neighbor]) {
        let mut weights = [0.0; BATCH];
        let mut n_rows = 0;
        for neighbor in batch {
            let row = rows.row(neighbor.row);
            // With few of many labels observed, listing the pairs beats visiting the whole table.
            if row.shape() == Shape::Loose
                || (self.n_labels > 64 && 16 * row.n_observed() < self.n_labels)
            {
                row.pairs().for_each(|(winner, loser)| {
                    self.wins[winner * self.stride + loser] += neighbor.weight
                });
                continue;
            }
            for (block, (as_winner, as_loser)) in
                self.as_winner.iter_mut().zip(&mut self.as_loser).enumerate()
            {
                let (lo, _) = rows.ends(simd, neighbor.row, block * LANES);
                lo.store_array(&mut as_loser[n_rows]);
                (((lo - 1) & 0x3fff) + 1).store_array(&mut as_winner[n_rows]);
            }
            weights[n_rows] = neighbor.weight;
            n_rows += 1;
        }
        let weights = &weights[..n_rows];
        let are_counts = weights.iter().all(|&weight| weight == 1.0);
        for (label, wins) in self.wins.chunks_exact_mut(self.stride).enumerate() {
            let as_winner =
                self.as_winner[label / LANES][..n_rows].iter().map(|lo| lo[label % LANES]);
            for (wins, as_loser) in wins.chunks_exact_mut(LANES).zip(&self.as_loser) {
                let duels = as_winner.clone().zip(as_loser);
                if are_counts {
                    let (mut counts, one) = (i16x16::splat(simd, 0), i16x16::splat(simd, 1));
                    for (winner, losers) in duels {
                        counts += i16x16::from_slice(simd, losers)
                            .simd_gt(winner)
                            .select(one, i16x16::splat(simd, 0));
                    }
                    wins.iter_mut()
                        .zip(counts.as_slice())
                        .for_each(|(wins, &count)| *wins += f64::from(count));
                } else {
                    let mut sums = [0.0; LANES];
                    for ((winner, losers), &weight) in duels.zip(weights) {
                        for lane in 0..LANES {
                            sums[lane] += if losers[lane] > winner { weight } else { 0.0 };
                        }
                    }
                    wins.iter_mut().zip(sums).for_each(|(wins, sum)| *wins += sum);
                }
            }
        }
    }

    #[inline(always)]
    pub fn wins(&self, winner: usize, loser: usize) -> f64 {
        self.wins[winner * self.stride + loser]
    }

    /// The weight of the rows that order the two labels.
    #[inline(always)]
    pub fn votes(&self, a: usize, b: usize) -> f64 {
        self.wins(a, b) + self.wins(b, a)
    }

    /// Each pair's win share. A pair that no row orders follows the labels' [ratings](Self::ratings).
    pub fn shares(&self) -> Result<Pairwise> {
        let are_all_ordered = (0..self.n_labels).all(|a| (0..a).all(|b| self.votes(a, b) > 0.0));
        let ratings = if are_all_ordered { Vec::new() } else { self.ratings()? };
        let mut shares = Pairwise::try_even(self.n_labels)?;
        shares.fill(|a, b| match self.votes(a, b) > 0.0 {
            true => self.wins(a, b) / self.votes(a, b),
            false => sigmoid(2.0 * (ratings[a] - ratings[b])),
        });
        Ok(shares)
    }

    /// Numbers whose differences best fit the pairs' mean outcomes, +1 or -1, by least squares.
    ///
    /// For complete rankings they order the labels by mean rank. Unlike mean rank, they allow for
    /// a label having met only strong rivals, or only weak ones. One idle vote draws each to 0.
    pub fn ratings(&self) -> Result<Vec<f64>> {
        let labels = 0..self.n_labels;
        let rivals = |a: usize| {
            labels.clone().map(move |b| (b, self.votes(a, b))).filter(|rival| rival.1 > 0.0)
        };
        let n_rivals: usize = labels.clone().map(|a| rivals(a).count()).sum();
        memory::require_for::<(usize, f64)>(2 * n_rivals)?;
        let rivals: Vec<Vec<(usize, f64)>> = labels.clone().map(|a| rivals(a).collect()).collect();
        let margin = |a: usize| labels.clone().map(|b| self.wins(a, b) - self.wins(b, a)).sum();
        let margins: Vec<f64> = labels.clone().map(margin).collect();
        let mut ratings = vec![0.0; self.n_labels];
        for a in (0..RATING_SWEEPS).flat_map(|_| labels.clone()) {
            let add = |(sum, total): (f64, f64), &(b, votes): &(usize, f64)| {
                (sum + votes * ratings[b], total + votes)
            };
            let (sum, total) = rivals[a].iter().fold((margins[a], 1.0), add);
            ratings[a] = sum / total;
        }
        // Sweeps are slow to settle the ratings' common level, which says where an unseen label goes.
        let seen: Vec<usize> = labels.filter(|&a| !rivals[a].is_empty()).collect();
        let level = seen.iter().map(|&a| ratings[a]).sum::<f64>() / seen.len() as f64;
        seen.iter().for_each(|&a| ratings[a] -= level);
        Ok(ratings)
    }

    /// Each pair's win share, with half a vote for the share in `prior`.
    pub fn smoothed_shares(&self, prior: &Pairwise, shares: &mut Pairwise) {
        shares.fill(|a, b| smooth(self.wins(a, b), self.wins(b, a), prior.probability(a, b)));
    }

    /// The smoothed shares of a few (winner, loser) pairs, without counting all the others.
    pub fn shares_of(
        pairs: &[[u16; 2]],
        rows: &Observations,
        neighbors: &[Neighbor],
        prior: &Pairwise,
    ) -> impl Iterator<Item = f64> {
        let mut counts = vec![[0.0; 2]; pairs.len()];
        for neighbor in neighbors {
            let row = rows.row(neighbor.row);
            for (count, &[a, b]) in counts.iter_mut().zip(pairs) {
                count[0] += neighbor.weight * f64::from(row.beats(a.into(), b.into()));
                count[1] += neighbor.weight * f64::from(row.beats(b.into(), a.into()));
            }
        }
        let share = |([wins, losses], &[a, b]): ([f64; 2], &[u16; 2])| {
            smooth(wins, losses, prior.probability(a.into(), b.into()))
        };
        counts.into_iter().zip(pairs).map(share)
    }

    /// The weight for `a` above `b` minus the weight against, given the smoothed share.
    #[inline(always)]
    pub fn smoothed_margin(&self, a: usize, b: usize, smoothed: &Pairwise) -> f64 {
        (2.0 * smoothed.probability(a, b) - 1.0) * (self.votes(a, b) + PRIOR_VOTES)
    }
}

/// How high each label tends to stand: by mean mid-rank, or by rating if some rows have gaps.
pub(crate) fn standings(
    rows: &Observations,
    weights: Option<&[f64]>,
    tally: &Tally,
) -> Result<Vec<f64>> {
    if rows.has_gaps() {
        return tally.ratings();
    }
    let mut sums = vec![0.0; rows.n_labels()];
    for (index, row) in rows.rows().enumerate() {
        let weight = weights.map_or(1.0, |weights| weights[index]);
        sums.iter_mut().enumerate().for_each(|(label, sum)| *sum += weight * row.net_wins(label));
    }
    Ok(sums.into_iter().map(|sum| sum / rows.n_rows() as f64).collect())
}

#[inline(always)]
fn smooth(wins: f64, losses: f64, prior: f64) -> f64 {
    (wins + PRIOR_VOTES * prior) / (wins + losses + PRIOR_VOTES)
}
