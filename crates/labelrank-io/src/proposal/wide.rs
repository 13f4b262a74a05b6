//! Guesses for a table with a row for each case.

use super::long::{CHOSEN, HIGH_IS_GOOD, LOW_IS_GOOD, RANK};
use super::sample::{Column, Sample};
use crate::options::ReadOptions;

const MOST: f64 = 0.8;

/// Cells such as `a>b`, or lists.
pub(super) fn rankings(sample: &Sample, given: ReadOptions) -> Option<ReadOptions> {
    let with = |mark: &str| {
        let has_mark = |cell: &str| cell.trim_start_matches(mark).contains(mark);
        sample.columns.iter().find(|it| it.share(has_mark) > MOST && !it.is_prose())
    };
    let lists = || sample.columns.iter().find(|it| it.share(|cell| cell.starts_with("[\"")) > MOST);
    let (column, separator) = match with(">").or_else(lists) {
        Some(column) => (column, None),
        None => (with(";")?, Some(";".to_owned())),
    };
    Some(ReadOptions {
        ranking: Some(column.name.clone()),
        separator: given.separator.clone().or(separator),
        ..given
    })
}

pub(super) fn best_and_worst(sample: &Sample, given: ReadOptions) -> Option<ReadOptions> {
    let [best, worst] =
        ["best most", "worst least"].map(|it| Some(sample.called(it)?.name.clone()));
    let is_answer = |it: &Column| [&best, &worst].contains(&&Some(it.name.clone()));
    let is_shown = |it: &Column| it.could_be_key() && !is_answer(it);
    let (pattern, _) = sample.families().find(|it| it.1.iter().all(is_shown))?;
    Some(ReadOptions { options: vec![pattern], best: Some(best?), worst: Some(worst?), ..given })
}

/// Columns for the first choice, the second and so on.
pub(super) fn order(sample: &Sample, given: ReadOptions) -> Option<ReadOptions> {
    let is_place = |it: &Column| {
        !it.is_numeric()
            && [CHOSEN, RANK, "preference first second third"]
                .iter()
                .any(|words| it.is_called(words))
    };
    let are_alike = |a: &Column, b: &Column| {
        is_place(a)
            && is_place(b)
            && a.levels.iter().any(|it| !it.is_empty() && b.levels.contains(it))
    };
    let run = sample.columns.chunk_by(are_alike).find(|it| it.len() > 1)?;
    Some(ReadOptions { order: run.iter().map(|it| it.name.clone()).collect(), ..given })
}

/// Whether most rows that have several numbers have them from 1 up, with few repeats.
fn are_ranks(columns: &[Column], n_rows: usize) -> bool {
    let is_ranking = |row: usize| {
        let mut ranks =
            Vec::from_iter(columns.iter().map(|it| it.number(row)).filter(|&it| it > 0.0));
        ranks.sort_by(f64::total_cmp);
        let (count, first, last) = (ranks.len(), *ranks.first()?, *ranks.get(1..)?.last()?);
        ranks.dedup();
        Some(2 * ranks.len() > count && first == 1.0 && last <= count as f64)
    };
    let verdicts = Vec::from_iter((0..n_rows).filter_map(is_ranking));
    verdicts.iter().filter(|&&it| it).count() as f64 > MOST * verdicts.len() as f64
}

pub(super) fn ranks(sample: &Sample, given: ReadOptions) -> Option<ReadOptions> {
    let are_numbers = |all: &[Column]| all.iter().all(Column::is_numeric);
    let are_called = |all: &[Column]| all.iter().all(|it| it.is_called(RANK));
    let by_name = sample
        .families()
        .find(|(_, all)| are_numbers(all) && (are_called(all) || are_ranks(all, sample.n_rows)));
    let by_name = by_name.map(|it| vec![it.0]);
    let by_place = || {
        let is_small = |it: &Column| {
            it.is_numeric()
                && (0..sample.n_rows).all(|row| {
                    it.number(row).is_nan() || it.number(row) <= sample.columns.len() as f64
                })
        };
        let mut runs = sample.columns.chunk_by(|a, b| is_small(a) && is_small(b));
        let run = runs.find(|it| it.len() > 2 && are_ranks(it, sample.n_rows))?;
        Some(run.iter().map(|it| it.name.clone()).collect())
    };
    Some(ReadOptions { ranks: by_name.or_else(by_place)?, ..given })
}

pub(super) fn choices(sample: &Sample, given: ReadOptions) -> Option<ReadOptions> {
    let chosen = sample.called(CHOSEN).filter(|it| !it.is_numeric() && it.levels.len() > 1)?;
    let is_by_label = |it: &Column| {
        chosen.levels.iter().any(|label| !label.is_empty() && it.name.ends_with(label))
    };
    let varying = sample.families().filter(|it| it.1.iter().all(is_by_label)).map(|it| it.0);
    Some(ReadOptions { choice: Some(chosen.name.clone()), varying: varying.collect(), ..given })
}

/// A family that is named like scores, or else the only one. Numbered columns, such as `x1`, are more likely features.
pub(super) fn scores(sample: &Sample, given: ReadOptions) -> Option<ReadOptions> {
    let is_score = |it: &Column, pattern: &str| {
        it.is_numeric()
            && it.name.trim_start_matches(pattern.trim_end_matches('*')).parse::<f64>().is_err()
    };
    let mut families = Vec::from_iter(
        sample.families().filter(|(pattern, all)| all.iter().all(|it| is_score(it, pattern))),
    );
    let called = |all: &[Column], words| all.iter().all(|it| it.is_called(words));
    let costs =
        families.iter().position(|it| called(it.1, "cost price")).filter(|_| families.len() > 1);
    let costs = costs.map(|at| families.remove(at).0);
    let named = [HIGH_IS_GOOD, LOW_IS_GOOD]
        .into_iter()
        .find_map(|words| families.iter().find(|it| called(it.1, words)));
    let (pattern, columns) =
        named.or(families.first().filter(|it| families.len() == 1 && it.1.len() > 2))?;
    let lower_is_better =
        given.lower_is_better || !called(columns, HIGH_IS_GOOD) && called(columns, LOW_IS_GOOD);
    Some(ReadOptions {
        scores: vec![pattern.clone()],
        costs: costs.into_iter().collect(),
        lower_is_better,
        ..given
    })
}
