//! Each row's observed pairs, or a sample of them where they are many.

use rand::RngExt;
use rayon::prelude::*;

use crate::base::{Purpose, Random, Result, memory, stream};
use crate::data::{Observation, Observations};

const BLOCK: usize = 1_024;

pub(crate) struct PairList {
    /// (winner, loser), row after row.
    pairs: Vec<[u16; 2]>,
    /// Where each row starts, and where the last ends.
    starts: Vec<usize>,
}

impl PairList {
    /// Keeps at most `most` pairs of each row. Runs in the caller's thread pool.
    pub fn new(rows: &Observations, most: usize, seed: u64) -> Result<Self> {
        let mut starts = memory::with_capacity(rows.n_rows() + 1)?;
        starts.push(0);
        for row in rows.rows() {
            starts.push(starts[starts.len() - 1] + row.n_pairs().min(most));
        }
        let mut pairs = memory::zeros(starts[rows.n_rows()])?;
        let mut rest = pairs.as_mut_slice();
        let blocks = (0..rows.n_rows()).step_by(BLOCK).map(|first| {
            let block = first..rows.n_rows().min(first + BLOCK);
            let slots = rest.split_off_mut(..starts[block.end] - starts[first]);
            (block, slots.unwrap_or_default())
        });
        Vec::from_iter(blocks).into_par_iter().for_each(|(block, mut slots)| {
            let mut random = stream(seed, Purpose::Pairs, block.start / BLOCK);
            for row in block {
                let own = slots.split_off_mut(..starts[row + 1] - starts[row]);
                fill_pairs(rows.row(row), &mut random, own.unwrap_or_default());
            }
        });
        Ok(Self { pairs, starts })
    }

    /// The pairs of all rows together.
    pub fn count(&self) -> usize {
        self.pairs.len()
    }

    #[inline]
    pub fn of(&self, row: usize) -> &[[u16; 2]] {
        &self.pairs[self.starts[row]..self.starts[row + 1]]
    }
}

fn fill_pairs(row: Observation, random: &mut Random, slots: &mut [[u16; 2]]) {
    let put = |(slot, (winner, loser)): (&mut [u16; 2], (usize, usize))| {
        *slot = [winner as u16, loser as u16]
    };
    if slots.is_empty() || row.n_pairs() == slots.len() {
        return slots.iter_mut().zip(row.pairs()).for_each(put);
    }
    let winners: Vec<usize> =
        (0..row.n_labels()).filter(|&label| row.n_beaten(label) > 0).collect();
    let losers: Vec<usize> = (0..row.n_labels()).filter(|&label| row.spans[label].lo > 1).collect();
    let mut draw = |labels: &[usize]| labels[random.random_range(0..labels.len())];
    let draws = std::iter::repeat_with(|| (draw(&winners), draw(&losers)));
    slots.iter_mut().zip(draws.filter(|&(winner, loser)| row.beats(winner, loser))).for_each(put);
}
