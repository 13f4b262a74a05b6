//! Tables whose labels are only positions.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use labelrank::{Labels, Observations};

use crate::cases::{Id, with_other_roles};
use crate::cell::text;
use crate::error::{Result, refuse};
use crate::options::ReadOptions;
use crate::table::{POSITION, Row, Table};
use crate::wording::purpose;

/// Names of the option to take none, without their spaces and marks.
const OPT_OUTS: &str =
    "none neither no nothing noneofthese nochoice nopurchase optout statusquo outside";

pub fn is_opt_out(name: &str) -> bool {
    let name = text::fold(name).replace(|it: char| !it.is_alphanumeric(), "");
    OPT_OUTS.split(' ').any(|it| it == name)
}

/// Gives a long table the column [`POSITION`], and makes that its label column.
pub fn number_rows(table: &mut Table, options: &mut ReadOptions) -> Result<()> {
    let Some(id) = &options.id else {
        refuse!(["a long table needs `id`, the column that tells which rows are one choice"])
    };
    let id = Id::require(table, id, &purpose("id"))?;
    table.number_rows(id.fields.iter().map(|it| it.index).collect());
    options.label_column = Some(POSITION.to_owned());
    Ok(())
}

/// The first rows, id by id.
fn sample_cases<'a>(table: &'a Table, options: &ReadOptions) -> Result<Vec<Vec<&'a Row>>> {
    let Some(id) = &options.id else { return Ok(Vec::new()) };
    let (id, mut cases) = (Id::require(table, id, &purpose("id"))?, IndexMap::<_, Vec<_>>::new());
    table.sample_rows().for_each(|row| cases.entry(id.text(row)).or_default().push(row));
    Ok(cases.into_values().collect())
}

/// Whether the table has a row for each option, though no column names it. In a wide panel of yes
/// and no, an id has any number of ones, and here hardly ever other than one.
fn lacks_label_column(table: &Table, options: &ReadOptions) -> Result<bool> {
    if options.label_column.is_some() || !options.choice_codes.is_empty() {
        return Ok(
            options.label_column.as_deref() == Some(POSITION) && table.find(POSITION)?.is_none()
        );
    }
    let Some(name) = &options.choice else {
        let [ranks] = &options.ranks[..] else { return Ok(false) };
        return Ok(options.unlabeled && table.matching(ranks)?.len() == 1);
    };
    let (choice, cases) = (table.require(name, purpose("choice"))?, sample_cases(table, options)?);
    let is_chosen = |row: &&Row| Ok(!choice.is_missing(row) && choice.truth(row)?);
    let n_chosen = |rows: &Vec<&Row>| {
        rows.iter().map(|row| is_chosen(row).map(usize::from)).sum::<Result<usize>>()
    };
    let Ok(counts) = cases.iter().map(n_chosen).collect::<Result<Vec<_>>>() else {
        return Ok(false);
    };
    let n_with = |fits: fn(usize) -> bool| counts.iter().filter(|&&it| fits(it)).count();
    let ids_repeat = 2 * cases.iter().filter(|it| it.len() > 1).count() > cases.len();
    let has_one_each =
        10 * n_with(|it| it > 1) <= n_with(|it| it == 1) && 2 * n_with(|it| it == 1) >= cases.len();
    // The first rows may be those of every case's first option, so the flags speak too.
    let has_patterns = options.varying.iter().any(|it| it.contains('*'));
    let is_said =
        options.id.is_some() && !has_patterns && (options.unlabeled || !options.varying.is_empty());
    Ok(is_said || ids_repeat && (options.unlabeled || has_one_each && options.labels.is_empty()))
}

/// Refuses a table that was read as one of two labels, if hardly any id has one of them other than once.
pub fn check_is_wide(
    ids: &[String],
    groups: Option<&[u32]>,
    labels: &Labels,
    answers: &Observations,
    options: &ReadOptions,
) -> Result<()> {
    let is_undeclared =
        options.choice.is_some() && options.label_column.is_none() && options.labels.is_empty();
    let yes = labels.names().iter().position(|it| ["1", "true", "yes"].contains(&&*text::fold(it)));
    let Some(yes) = yes.filter(|_| is_undeclared && labels.count() == 2) else { return Ok(()) };
    let has_one_each = |groups: Option<&[u32]>| {
        let mut counts = HashMap::<_, [usize; 2]>::default();
        for (at, (id, row)) in ids.iter().zip(answers.rows()).enumerate() {
            let [n_rows, n_chosen] = counts.entry((id, groups.map(|it| it[at]))).or_default();
            (*n_rows, *n_chosen) = (*n_rows + 1, *n_chosen + usize::from(row.beats(yes, 1 - yes)));
        }
        10 * counts.values().filter(|it| it[0] > 1 && it[1] == 1).count() > 9 * counts.len()
    };
    let remedy = if has_one_each(None) {
        "add `label_column`, or `unlabeled` with the options' features in `varying`,"
    } else if groups.is_some() && has_one_each(groups) {
        "name the group's column in `id` too, as in person,task,"
    } else {
        return Ok(());
    };
    refuse!([
        "each task has several rows, of which one is chosen; ",
        remedy,
        " if a row is one option, or name the two answers in `labels` if it is a case of its own"
    ])
}

/// Completes the options of a table whose labels are only positions. Unless they are named, the
/// varying features of a long one are the columns that differ within an id, but for one that numbers its rows.
pub fn settle(table: &mut Table, options: &mut ReadOptions, is_training: bool) -> Result<()> {
    if lacks_label_column(table, options)? {
        number_rows(table, options)?;
        options.unlabeled = true;
    }
    if options.unlabeled && !options.scores.is_empty() {
        refuse!(["`unlabeled` is for choices and rankings, not for `scores`"]);
    }
    if !options.unlabeled
        || !options.varying.is_empty()
        || options.label_column.is_none()
        || !is_training
    {
        return Ok(());
    }
    let (cases, mut taken) = (sample_cases(table, options)?, with_other_roles(table, options)?);
    for pattern in options.choice.iter().chain(&options.ranks).chain(&options.available) {
        taken.extend(table.matching(pattern)?);
    }
    if cases.iter().all(|rows| rows.len() == 1) {
        refuse!(["no id repeats in the first rows, so name the options' features in `varying`"]);
    }
    for (at, name) in table.header.names().iter().enumerate().filter(|it| !taken.contains(&it.0)) {
        let varies =
            cases.iter().any(|rows| rows.iter().any(|row| row.cell(at) != rows[0].cell(at)));
        let cells =
            cases.iter().flat_map(|rows| rows.iter().map(move |row| row.cell(at)).enumerate());
        let (n_cells, placed) = (cells.clone().count(), HashSet::from_iter(cells));
        let follows_position =
            cases.len() > 1 && Some(placed.len()) == cases.iter().map(Vec::len).max();
        let counts_rows = n_cells > 20
            && table
                .sample(at)
                .zip(table.sample(at).skip(1))
                .all(|(a, b)| a.parse::<i64>().is_ok_and(|a| b.parse() == Ok(a + 1)));
        if varies && table.header.is_named(at) {
            // A dummy for the last option follows the position too, but does not name each.
            let numbers_options = follows_position
                && HashSet::from_iter(placed.iter().map(|it| it.1)).len() == placed.len();
            if numbers_options || counts_rows { &mut options.ignore } else { &mut options.varying }
                .push(name.clone());
        }
    }
    Ok(())
}
