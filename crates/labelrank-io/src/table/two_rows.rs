//! A header of two rows: codes above questions, or a question above its options.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::row::Row;
use super::tidy::has_import_ids;
use crate::error::{Result, refuse};
use crate::wording::{Phrase, phrase};

const MAX_PAIRS: usize = 50;

/// The filled cells of the first row, each with the one below it and its place.
fn pairs(rows: &VecDeque<Row>) -> impl Iterator<Item = (usize, [&str; 2])> {
    let mut filled = rows.iter().filter(|row| !row.is_blank());
    let both = filled.next().zip(filled.next()).into_iter();
    let pairs =
        both.flat_map(|(upper, lower)| upper.cells().zip(lower.cells()).map(<[&str; 2]>::from));
    pairs.enumerate().filter(|it| !it.1[0].is_empty())
}

/// Those of a header that no row of data has. The cells of a checkbox do repeat its name.
pub fn telling_pairs(rows: &VecDeque<Row>) -> Vec<[String; 2]> {
    let is_telling = |&(at, [_, lower]): &(usize, [&str; 2])| {
        lower.contains(char::is_alphabetic)
            && rows.iter().filter(|row| row.cell(at) == lower).count() == 1
    };
    pairs(rows).filter(is_telling).take(MAX_PAIRS).map(|it| it.1.map(str::to_owned)).collect()
}

/// Whether the table has some of these upper cells, and below each the same cell as before.
pub fn has_the_same(rows: &VecDeque<Row>, before: &[[String; 2]]) -> bool {
    let shared = pairs(rows).filter(|(_, own)| before.iter().any(|it| it[0] == own[0]));
    shared.map(|(_, own)| before.iter().any(|it| *it == own)).reduce(|a, b| a && b) == Some(true)
}

/// Removes the header from the first rows. Returns the columns' names, and their other names.
pub fn take_header(
    rows: &mut VecDeque<Row>,
    notices: &mut Vec<Phrase>,
) -> Result<(Row, Vec<[String; 2]>)> {
    let mut filled = std::iter::from_fn(|| rows.pop_front()).filter(|row| !row.is_blank());
    let Some((upper, lower)) = filled.next().zip(filled.next()) else {
        refuse!("the file has fewer rows than its header should");
    };
    if rows.front().is_some_and(has_import_ids) {
        rows.pop_front();
    }
    // Below names that are all there, a number is more likely an answer than an option.
    if upper.n_filled() == upper.width() && lower.cells().any(|cell| cell.parse::<f64>().is_ok()) {
        let doubt = format!(
            "line {} is read as names, but has numbers; if it is data, leave out ",
            lower.line
        );
        notices.push(phrase![doubt, "`header_rows`"]);
    }
    // A merged cell holds its text in its first column.
    let mut spanning = "";
    let pairs = Vec::from_iter((0..upper.width().max(lower.width())).map(|at| {
        if !upper.cell(at).is_empty() || lower.cell(at).is_empty() {
            spanning = upper.cell(at);
        }
        [spanning, lower.cell(at)]
    }));
    let [n_above, n_below] = [0, 1].map(|level| {
        let mut counts = HashMap::<&str, usize>::default();
        pairs.iter().for_each(|pair| *counts.entry(pair[level]).or_default() += 1);
        counts
    });
    let mut names = Row::default();
    names.start(lower.line);
    for &[above, below] in &pairs {
        match () {
            () if !below.is_empty() && (n_below[below] == 1 || above.is_empty()) => {
                names.push(below)
            }
            () if below.is_empty() || n_above[above] == 1 => names.push(above),
            () => names.push(&format!("{above} - {below}")),
        }
    }
    Ok((names, pairs.into_iter().map(|pair| pair.map(str::to_owned)).collect()))
}
