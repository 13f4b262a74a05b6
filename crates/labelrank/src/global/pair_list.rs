//! Each row's observed pairs, or a sample of them where they are many.

use rand::RngExt;
use rayon::prelude::*;

use crate::data::{Observation, Observations};
use crate::random::{Purpose, Random, stream};

const BLOCK: usize = 1_024;

pub(crate) struct PairList {
    /// (winner, loser), row after row.
    pairs: Vec<[u16; 2]>,
    /// Where each row starts, and where the last ends.
    starts: Vec<usize>,
}

impl PairList {
    /// Keeps at most `most` pairs of each row. Runs in the caller's thread pool.
    pub fn new(rows: &Observations, most: usize, seed: u64) -> Self {
        let mut starts = vec![0];
        for row in rows.rows() {
            starts.push(starts[starts.len() - 1] + row.n_pairs().min(most));
        }
        let blocks = (0..rows.n_rows().div_ceil(BLOCK)).into_par_iter().flat_map_iter(|block| {
            let (mut random, mut pairs) = (stream(seed, Purpose::Pairs, block), Vec::new());
            for row in (block * BLOCK..rows.n_rows()).take(BLOCK) {
                push_pairs(rows.row(row), most, &mut random, &mut pairs);
            }
            pairs
        });
        Self { pairs: blocks.collect(), starts }
    }

    #[inline]
    pub fn of(&self, row: usize) -> &[[u16; 2]] {
        &self.pairs[self.starts[row]..self.starts[row + 1]]
    }
}

fn push_pairs(row: Observation, most: usize, random: &mut Random, pairs: &mut Vec<[u16; 2]>) {
    let pack = |(winner, loser): (usize, usize)| [winner as u16, loser as u16];
    if row.n_pairs() <= most {
        return pairs.extend(row.pairs().map(pack));
    }
    let winners: Vec<usize> =
        (0..row.n_labels()).filter(|&label| row.beaten_by(label) > 0).collect();
    let losers: Vec<usize> = (0..row.n_labels()).filter(|&label| row.spans[label].lo > 1).collect();
    let mut draw = |labels: &[usize]| labels[random.random_range(0..labels.len())];
    let draws = std::iter::repeat_with(|| (draw(&winners), draw(&losers)));
    pairs.extend(draws.filter(|&(winner, loser)| row.beats(winner, loser)).take(most).map(pack));
}
