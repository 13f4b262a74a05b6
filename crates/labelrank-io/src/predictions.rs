//! Any tool's predictions, lined up with the truth.

use std::path::Path;

use foldhash::HashMap;
use labelrank::internal::choice;
use labelrank::{Dataset, Labels, Observation, Order, Rankings, Unranked};

use crate::cases::{self, Id, Schema, join_key};
use crate::cell::{is_number, text};
use crate::dataset::{Loaded, Source};
use crate::error::{Error, Result, refuse};
use crate::notice::Notice;
use crate::options::{Content, RANKING, ReadOptions};
use crate::ranking::parse_names;
use crate::summary::Role;
use crate::table::{Hints, Table};
use crate::wording::{counted, listed, quoted};

/// The column in which `evaluate` numbers cases that have no ids.
const ROW: &str = "row";
/// The fields of the JSON that `predict` writes, whatever the table's id was called.
const ID: &str = "id";
const ORDER: &str = "order";

choice! {
    /// What the numbers in a table of predictions are.
    pub enum Predicted for "predicted" {
        /// 1 is best.
        Ranks,
        /// In the direction of the truth's scores; higher is better if it has none.
        Scores,
    }
}

/// What [`read_predictions`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Predictions {
    /// A complete ranking for each row of the truth, in its order.
    pub rankings: Rankings,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

/// Reads predictions for `truth`, which was read with `options`.
///
/// They are Unicode text or a workbook, and may be a ranking column, choice columns, a column for
/// each label or a long table. Rows are joined by id if both tables have ids, and else by
/// position. Labels that a row leaves out go last, and label order settles what is then still tied.
/// Those that the truth never names are passed over, unless the options declare the labels.
pub fn read_predictions(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    truth: &Loaded,
    predicted: Option<Predicted>,
) -> Result<Predictions> {
    let options = &ReadOptions { id: truth.conventions.id.clone(), ..options.clone() };
    let hints = hints(options, truth);
    let truth = &truth.dataset;
    let labels = truth.labels().names();
    let shared = ReadOptions {
        labels: labels.to_vec(),
        unranked: Some(Unranked::Last),
        na: options.na.clone(),
        decimal: options.decimal,
        admits_other_labels: options.labels.is_empty(),
        content: Content::Predictions,
        ..ReadOptions::default()
    };
    let table = Table::open(path.as_ref(), &shared, &hints)?;
    let file = table.name().to_owned();
    let layout = layout(&table, shared, options, truth, predicted)?;
    let is_list =
        options.id.as_deref().is_some_and(|id| parse_names(id).is_ok_and(|names| names.len() > 1));
    let has_unnamed_cells = is_list && layout.id.is_some() && is_own_json(&table);
    let (loaded, has_odd_ranks) =
        Source::of_table(table, &layout, &hints)?.load(Schema::Given(&[]))?;
    let mut notices = loaded.notices;
    notices.extend(has_unnamed_cells.then_some(Notice::IdCellsByPosition));
    let found = loaded.dataset;
    let has_spare_column = loaded.columns.iter().any(|column| column.role == Role::LeftOut);
    let rankings = match has_odd_ranks && predicted.is_none() {
        true => Err(Error::new(
            "the numbers are not ranks from 1; say what they are with `predicted=scores` or \
             `predicted=ranks`",
        )),
        false => line_up(&found, truth, is_list, has_spare_column, &mut notices)
            .and_then(|rows| complete(&found, &rows, truth.labels(), &mut notices)),
    };
    let rankings = rankings.map_err(|error| error.in_file(file))?;
    Ok(Predictions { rankings, notices })
}

/// The names that may head the predictions: those of the truth's target, or the labels.
fn hints(options: &ReadOptions, truth: &Loaded) -> Hints {
    let targets = truth.columns.iter().filter(|column| column.role == Role::Target);
    let names = targets.map(|column| &column.name).chain(truth.dataset.labels().names());
    // Choices are labels, and any row may hold numbers; neither must pass for the header.
    let is_choice =
        |name: &String| !options.order.is_empty() && truth.dataset.labels().names().contains(name);
    let names = names.filter(|name| !is_choice(name) && !is_number(name));
    cases::hints(options, names.map(String::as_str))
}

fn is_own_json(table: &Table) -> bool {
    [ORDER, "ranks.*", "p_first.*"]
        .iter()
        .all(|name| table.matching(name).is_ok_and(|it| !it.is_empty()))
}

/// The options that read the table, going by the columns that it has.
fn layout(
    table: &Table,
    mut layout: ReadOptions,
    truth_options: &ReadOptions,
    truth: &Dataset,
    predicted: Option<Predicted>,
) -> Result<ReadOptions> {
    let has = |name: &String| !matches!(table.matching(name).as_deref(), Ok([]));
    let has_label = |name: &String| !matches!(table.find(name), Ok(None));
    if is_own_json(table) {
        let id = Some(ID.to_owned()).filter(|id| has(id) && truth.ids().is_some());
        return Ok(ReadOptions { ranking: Some(ORDER.to_owned()), id, ..layout });
    }
    layout.id = truth_options.id.clone().filter(|id| Id::column_names(table, id).iter().all(has));
    layout.skip_missing_id = truth_options.skip_missing_id && layout.id.is_some();
    if truth.ids().is_none() && !layout.labels.iter().any(|name| text::fold(name) == ROW) {
        layout.id = Some(ROW.to_owned()).filter(has);
    }
    let ranking = [truth_options.ranking.clone(), Some(RANKING.to_owned())];
    let value_names = ["rank".to_owned(), "score".to_owned()];
    let mut values = truth_options.ranks.iter().chain(&truth_options.scores).chain(&value_names);

    let columns = if let Some(name) = ranking.into_iter().flatten().find(has) {
        return Ok(ReadOptions { ranking: Some(name), ..layout });
    } else if !truth_options.order.is_empty() && truth_options.order.iter().all(has) {
        return Ok(ReadOptions { order: truth_options.order.clone(), ..layout });
    } else if layout.labels.iter().all(has_label) {
        layout.labels.clone()
    } else if let (Some(label), Some(value)) = (
        truth_options.label_column.clone().filter(|name| Id::is_in(table, name)),
        values.find(|name| has(name)),
    ) {
        layout.label_column = Some(label);
        vec![value.clone()]
    } else {
        let absent = layout.labels.iter().find(|name| !has_label(name)).map_or("", String::as_str);
        let purpose = format!("of predictions, nor one for each label, such as {}", quoted(absent));
        return Err(table.lacks(RANKING, &purpose));
    };
    Ok(match predicted {
        Some(Predicted::Scores) => {
            let direction = truth.scores().map(labelrank::Scores::direction);
            let lower_is_better = direction == Some(labelrank::Direction::LowerIsBetter);
            ReadOptions { scores: columns, lower_is_better, ..layout }
        }
        _ => ReadOptions { ranks: columns, ..layout },
    })
}

/// The row of `found` for each row of the truth.
fn line_up(
    found: &Dataset,
    truth: &Dataset,
    is_list: bool,
    has_spare_column: bool,
    notices: &mut Vec<Notice>,
) -> Result<Vec<usize>> {
    Ok(match (found.ids(), truth.ids()) {
        (Some(found), Some(wanted)) if found != wanted => {
            rows_by_id(found, wanted, is_list, notices)?
        }
        _ if found.n_rows() != truth.n_rows() => refuse!([
            format!("there are {} ", counted(found.n_rows(), "prediction")),
            format!("but {} of truth; without ", counted(truth.n_rows(), "row")),
            "`id` they are matched by position"
        ]),
        (Some(numbers), None) if counts_rows(numbers) => {
            let wanted: Vec<String> = (1..=truth.n_rows()).map(|row| row.to_string()).collect();
            rows_by_id(numbers, &wanted, false, notices)?
        }
        (found, wanted) => {
            if found.is_some() != wanted.is_some() || (found.is_none() && has_spare_column) {
                notices.push(Notice::MatchedByPosition);
            }
            Vec::from_iter(0..truth.n_rows())
        }
    })
}

/// The given rows as complete rankings of the truth's `labels`, with which those of `found` start.
fn complete(
    found: &Dataset,
    rows: &[usize],
    labels: &Labels,
    notices: &mut Vec<Notice>,
) -> Result<Rankings> {
    let n_labels = labels.count();
    let rows = rows.iter().map(|&row| found.observations().row(row));
    if let spare @ [first, ..] = &found.labels().names()[n_labels..] {
        // An absent label goes last, so one that beats none may never have been named.
        let is_placed = |row: Observation| {
            (0..n_labels).any(|label| (0..row.n_labels()).any(|other| row.beats(label, other)))
        };
        if !rows.clone().any(is_placed) {
            refuse!("unknown label {} (known: {})", quoted(first), listed(labels.names()));
        }
        notices.push(Notice::SpareLabels(spare.to_vec()));
    }
    let (mut ranks, mut n_completed) = (Vec::new(), 0);
    for row in rows {
        // Sorting by the number of labels above keeps every preference, even among loose pairs.
        let mut order = Vec::from_iter(0..n_labels);
        order.sort_by_key(|&label| *row.interval(label).start());
        n_completed += usize::from(!order.windows(2).all(|pair| row.beats(pair[0], pair[1])));
        ranks.push(Order::new(order)?.to_ranks());
    }
    if n_completed > 0 {
        notices.push(Notice::CompletedPredictions(n_completed));
    }
    Ok(Rankings::new(n_labels, ranks)?)
}

/// Whether the cells are the numbers from 1, in any order.
fn counts_rows(cells: &[String]) -> bool {
    let mut numbers: Vec<_> =
        cells.iter().map(|cell| join_key(cell, false).parse::<usize>().ok()).collect();
    numbers.sort_unstable();
    numbers.into_iter().eq((1..=cells.len()).map(Some))
}

fn rows_by_id(
    found: &[String],
    wanted: &[String],
    is_list: bool,
    notices: &mut Vec<Notice>,
) -> Result<Vec<usize>> {
    let mut row_of = HashMap::default();
    for (row, id) in found.iter().enumerate() {
        if row_of.insert(join_key(id, is_list), row).is_some() {
            refuse!(
                "the id {} has more than one prediction; keep the rows of one method and run",
                quoted(id)
            );
        }
    }
    let row = |id: &String| match row_of.get(&join_key(id, is_list)) {
        Some(&row) => Ok(row),
        None => refuse!("there is no prediction for the id {}", quoted(id)),
    };
    let rows = wanted.iter().map(row).collect::<Result<Vec<usize>>>()?;
    let n_spare = found.len() - rows.iter().collect::<foldhash::HashSet<_>>().len();
    if n_spare > 0 {
        notices.push(Notice::SparePredictions(n_spare));
    }
    Ok(rows)
}
