//! Telling ranks from other numbers, which would be learned backwards or without their best label.

use crate::cell::ordinal;
use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::options::{Content, ReadOptions};
use crate::table::{Field, Row};
use crate::wording::{Tally, phrase};

/// Some columns of a longer ranking skip numbers too. They show themselves by this many rows with
/// no tie, and by ranks of at most so many times the labels.
const UNTIED_ROWS: usize = 20;
const LONGER_RANKING: f64 = 3.0;

/// A cell's rank, or NaN if it is missing.
#[inline]
pub(super) fn read_rank(field: &Field, row: &Row) -> Result<f64> {
    let Some(rank) = field.number(row)?.or_else(|| ordinal(field.cell(row)).map(f64::from)) else {
        return Err(field.place(row, Error::bad_cell(field.cell(row), "is not a number")));
    };
    if rank < 0.0 {
        let cause = phrase![
            format!("the rank {rank} is negative; 1 is best, scores go in "),
            "`scores`, and codes for no answer in `na`"
        ];
        return Err(field.place(row, Error::new(cause)));
    }
    Ok(rank)
}

/// What the rows so far look like.
#[derive(Default)]
pub struct RankChecks {
    refuses: bool,
    /// Whether the user has said what unranked labels mean, and so expects some.
    expects_unranked: bool,
    /// Whether a row that is absent leaves a blank, and one that is repeated a mean.
    is_long: bool,
    pub has_means: bool,
    sorted: Vec<f64>,
    /// The rows whose least rank is 1.
    n_from_one: usize,
    n_filled: usize,
    skipping: Tally,
    /// Rows that no ranking of these labels could give.
    impossible: Tally,
    has_tie: bool,
    largest: f64,
    with_zero: Tally,
    n_with_one_zero: usize,
    n_with_blank: usize,
}

impl RankChecks {
    pub fn new(options: &ReadOptions) -> Self {
        let refuses = options.content != Content::Predictions;
        Self {
            refuses,
            is_long: options.label_column.is_some(),
            expects_unranked: options.unranked.is_some(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, ranks: &[f64], line: u64) {
        self.sorted.clear();
        self.sorted.extend(ranks.iter().filter(|&&rank| rank > 0.0));
        self.sorted.sort_unstable_by(f64::total_cmp);
        let Some(&last) = self.sorted.last() else { return };
        self.n_filled += 1;
        self.n_from_one += usize::from(self.sorted[0] == 1.0);
        self.largest = self.largest.max(last);
        self.has_tie = self.has_tie || self.sorted.windows(2).any(|pair| pair[0] == pair[1]);
        let n_unranked = ranks.len() - self.sorted.len();
        if skips(&self.sorted) {
            self.skipping.add(line);
            let is_fraction = |rank: &f64| *rank < 1.0 || (2.0 * rank).fract() != 0.0;
            let is_uneven = n_unranked == 0 || self.sorted.iter().any(is_fraction);
            if is_uneven && !self.has_means || last > ranks.len() as f64 {
                self.impossible.add(line);
            }
        }
        if n_unranked > 0 {
            let n_zeros = ranks.iter().filter(|&&rank| rank == 0.0).count();
            (n_zeros > 0).then(|| self.with_zero.add(line));
            self.n_with_one_zero += usize::from(n_zeros == 1);
            self.n_with_blank += usize::from(n_zeros < n_unranked);
        }
    }

    fn count_from_zero(&self) -> bool {
        let (n_rows, n_with_zero) = (self.n_filled, self.with_zero.count);
        let in_every_row =
            n_with_zero == n_rows && 2 * self.n_with_one_zero > n_rows && !self.expects_unranked;
        // A table marks its unranked labels in one way.
        let beside_blanks = 10 * self.n_with_blank.min(n_with_zero) > n_rows
            && 2 * self.n_with_one_zero > n_with_zero
            && (!self.is_long || n_with_zero == n_rows);
        n_with_zero > 0 && (in_every_row || beside_blanks)
    }

    /// Whether some of the numbers are not those that a ranking would have.
    pub fn are_odd(&self) -> bool {
        self.skipping.count > 0 || self.count_from_zero()
    }

    pub fn finish(&self, n_labels: usize) -> Result<Vec<Notice>> {
        let is_part_of_longer = !self.has_tie
            && self.n_filled >= UNTIED_ROWS
            && self.largest.fract() == 0.0
            && self.largest <= LONGER_RANKING * n_labels as f64
            && self.largest > n_labels as f64;
        if self.refuses
            && 5 * self.impossible.count > self.n_filled
            && self.n_from_one < self.n_filled
            && !is_part_of_longer
        {
            let cause = phrase![
                format!("these numbers are no ranks among {n_labels} labels; name the columns in "),
                "`scores` instead, and add `lower_is_better` if the least is the best"
            ];
            return Err(Error::new(cause).at_line(self.impossible.first_line));
        }
        if self.refuses && self.count_from_zero() {
            let cause = "a rank is 0, but 1 is best; if the ranks count from 0, add 1 or give them as `scores` with `lower_is_better`; if 0 marks an unranked label, mark all of those alike, and say what they mean in `unranked`";
            return Err(Error::new(cause).at_line(self.with_zero.first_line));
        }
        Ok(Vec::from_iter(self.skipping.any().map(Notice::SkippedRanks)))
    }
}

/// Whether ascending ranks follow no usual way to number ties: 1 2 2 3, 1 2 2 4, 1 3 3 4 or
/// 1 2.5 2.5 4.
fn skips(sorted: &[f64]) -> bool {
    let mut n_above = 0;
    sorted.chunk_by(|a, b| a == b).zip(1u32..).any(|(class, dense)| {
        let places = (n_above + 1) as f64..=(n_above + class.len()) as f64;
        n_above += class.len();
        class[0] != f64::from(dense) && !places.contains(&class[0])
    })
}
