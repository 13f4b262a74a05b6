//! Splitting rows for cross-validation.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use rand::seq::SliceRandom;

use crate::base::Random;

/// The rows of each group, in order of first appearance. Without groups, each row is its own.
pub(crate) fn units(n_rows: usize, groups: Option<&[u32]>) -> (Vec<usize>, usize) {
    let Some(groups) = groups else { return ((0..n_rows).collect(), n_rows) };
    let mut numbers = HashMap::new();
    let unit_of = groups.iter().map(|group| {
        let next = numbers.len();
        *numbers.entry(group).or_insert(next)
    });
    (unit_of.collect(), numbers.len())
}

/// The test rows of at most `n_folds` non-empty folds of about equal size that keep groups whole.
pub(crate) fn split(
    n_rows: usize,
    groups: Option<&[u32]>,
    n_folds: usize,
    random: &mut Random,
) -> Vec<Vec<usize>> {
    let (unit_of, n_units) = units(n_rows, groups);
    let mut sizes = vec![0_usize; n_units];
    unit_of.iter().for_each(|&unit| sizes[unit] += 1);
    let mut order: Vec<usize> = (0..n_units).collect();
    order.shuffle(random);

    let mut folds = vec![Vec::new(); n_folds.min(n_units)];
    let mut emptiest: BinaryHeap<_> = (0..folds.len()).map(|fold| Reverse((0, fold))).collect();
    let mut fold_of = vec![0; n_units];
    for unit in order {
        if let Some(mut top) = emptiest.peek_mut() {
            let Reverse((size, fold)) = &mut *top;
            *size += sizes[unit];
            fold_of[unit] = *fold;
        }
    }
    for (row, &unit) in unit_of.iter().enumerate() {
        folds[fold_of[unit]].push(row);
    }
    folds
}

/// The rows below `n_rows` that are not in the ascending list `rows`.
pub(crate) fn complement(n_rows: usize, rows: &[usize]) -> Vec<usize> {
    let mut excluded = rows.iter().peekable();
    (0..n_rows).filter(|row| excluded.next_if_eq(&row).is_none()).collect()
}

/// Those of them that share no group with `rows` either.
pub(crate) fn apart_from(n_rows: usize, groups: Option<&[u32]>, rows: &[usize]) -> Vec<usize> {
    let mut others = complement(n_rows, rows);
    if let Some(groups) = groups {
        let taken: HashSet<u32> = rows.iter().map(|&row| groups[row]).collect();
        others.retain(|&row| !taken.contains(&groups[row]));
    }
    others
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Purpose;
    use crate::base::stream;

    #[test]
    fn folds_cover_each_row_once_keep_groups_whole_and_are_capped_at_the_groups() {
        let groups: Vec<u32> = (0..100).map(|row| row * row % 7 * 1000).collect();
        let folds = split(100, Some(&groups), 10, &mut stream(1, Purpose::TuningFolds, 0));
        assert_eq!(folds.len(), 4);
        assert!(folds.iter().all(|fold| fold.iter().all(|&row| groups[row] == groups[fold[0]])));
        let mut rows = folds.concat();
        rows.sort_unstable();
        assert_eq!(rows, (0..100).collect::<Vec<_>>());
    }

    #[test]
    fn folds_of_ungrouped_rows_differ_in_size_by_at_most_one() {
        let folds = split(23, None, 5, &mut stream(1, Purpose::TuningFolds, 0));
        assert_eq!(folds.iter().map(Vec::len).collect::<Vec<_>>(), [5, 5, 5, 4, 4]);
    }
}
