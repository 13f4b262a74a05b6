//! Whether the labels that rows leave out are unobserved or last. The readings give different answers.

use labelrank::{Observation, Observations, Shape};

use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::wording::{Tally, counted, phrase};

/// The standard errors by which each sign of top-k lists must show.
const CLEAR: f64 = 3.5;
/// In top-k lists the second sign is about this share of the first, so small tables cannot show it.
const FAINT: f64 = 0.1;
/// Where the times that labels are named vary by less than this share, both readings agree.
const UNEVEN: f64 = 0.15;
/// Enough rows to show them.
const MAX_ROWS: usize = 20_000;

fn is_partial(row: Observation) -> bool {
    let observed = || (0..row.n_labels()).map(|label| row.observes(label));
    !matches!(row.shape(), Shape::Complete | Shape::Tied)
        && observed().any(|it| it)
        && !observed().all(|it| it)
}

/// Refuses partial rows if they `are_lists`, or look like top-k lists. `line` gives a row's place.
pub fn check_absent(
    rows: &Observations,
    are_lists: bool,
    counts: Option<&[f64]>,
    line: impl Fn(usize) -> u64,
) -> Result<Option<Notice>> {
    let mut partial = Tally::default();
    rows.rows().enumerate().filter(|it| is_partial(it.1)).for_each(|it| partial.add(line(it.0)));
    if partial.count == 0 || !(are_lists || look_like_top_lists(rows, counts)) {
        return Ok(partial.any().map(Notice::AbsentLabels));
    }
    let sign = if are_lists { "" } else { ", some far more often than others, as in top-k lists" };
    let cause = phrase![
        format!("labels are absent from {}{sign}; ", counted(partial.count, "row")),
        "add `unranked=last` if each row names its best labels, or `unranked=unknown` if the others were not seen"
    ];
    Err(Error::new(cause).at_line(partial.first_line))
}

/// In top-k lists some labels are named more often than others, and those rank higher. Where the
/// labels are dealt out at random, the first is not so.
fn look_like_top_lists(rows: &Observations, counts: Option<&[f64]>) -> bool {
    let some = rows.rows().enumerate().step_by(rows.n_rows().div_ceil(MAX_ROWS));
    let some = some.filter(|it| is_partial(it.1) && it.1.shape() != Shape::Loose);
    let some = some.map(|(at, row)| (row, counts.map_or(1.0, |all| all[at])));
    let (mut named, mut n_rows) = (vec![0.0; rows.n_labels()], 0.0);
    for (row, count) in some.clone() {
        let marks = (0..row.n_labels()).map(|label| f64::from(row.observes(label)));
        named.iter_mut().zip(marks).for_each(|(times, mark)| *times += count * mark);
        n_rows += count;
    }
    let n_labels = named.len() as f64;
    let usual = named.iter().sum::<f64>() / n_labels;
    let squares = named.iter().map(|it| (it - usual).powi(2)).sum::<f64>();
    if n_rows == 0.0 || (squares / n_labels).sqrt() < UNEVEN * usual {
        return false;
    }
    let lists = Vec::from_iter(some.filter_map(|(row, count)| Some((row.classes()?, count))));
    // Pairs of which some tie are duels, in which strong labels may well be sent out more often.
    let is_duel = |classes: &Vec<Vec<usize>>| classes.iter().map(Vec::len).sum::<usize>() == 2;
    if lists.is_empty()
        || lists.iter().all(|it| is_duel(&it.0)) && lists.iter().any(|it| it.0.len() == 1)
    {
        return false;
    }
    let chi_squared = squares / (usual * (1.0 - usual / n_rows));
    // Wilson and Hilferty's cube root is about normal.
    let spread = 2.0 / (9.0 * (n_labels - 1.0));
    let unevenness = ((chi_squared / n_labels).cbrt() - 1.0 + spread) / spread.sqrt();

    let (mut sum, mut squares) = (0.0, 0.0);
    for (classes, count) in &lists {
        let middle = (classes.len() - 1) as f64 / 2.0;
        let often = |class: &Vec<usize>| {
            class.iter().map(|&label| named[label]).sum::<f64>() / class.len() as f64
        };
        let slope: f64 = classes
            .iter()
            .enumerate()
            .map(|(place, class)| (middle - place as f64) * often(class))
            .sum();
        (sum, squares) = (sum + count * slope, squares + count * slope * slope);
    }
    // Lists of one length need only not speak against it.
    let length = lists[0].0.len();
    let are_alike = length > 1 && lists.iter().all(|it| it.0.len() == length);
    let least = if are_alike { CLEAR.min(FAINT * chi_squared.sqrt() - 2.5) } else { CLEAR };
    unevenness > CLEAR && sum > least * squares.sqrt()
}
