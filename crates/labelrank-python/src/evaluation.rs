//! Measures, cross-validation and consensus.

use labelrank::evaluation::{self, DropMode, Evaluation, Folds, HoldOut};
use labelrank::internal::{MAX_WORTH_LABELS, memory};
use labelrank::{Grouping, Rankings, Ranks, TiedRanks};
use labelrank_report::{consensus_html, consensus_svg, html, svg};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;
use serde::Deserialize;

use crate::arrays::{Array, Matrix, Vector, rows_of};
use crate::buffers::{OBJECT_BYTES, copy};
use crate::call;
use crate::error::{Exception, Result};
use crate::inputs::Data;
use crate::options::keywords;
use crate::terms::sentences;

type Means = Vec<(String, f64)>;
/// As a page and as a chart.
pub type Drawn = (String, String);
/// The fields of a [`Grouping`].
type By = (Vec<String>, Vec<Option<usize>>, Option<String>);

/// Each measure's mean, and the notices. Only the order of each row of `predicted` matters.
#[pyfunction]
pub fn score(
    py: Python,
    truth: Data,
    predicted: Matrix,
    top: Vec<usize>,
    threads: usize,
) -> Result<(Means, Vec<String>)> {
    let (truth, n_labels, predicted) = (truth.borrow()?, predicted.shape()[1], predicted.cells()?);
    call::long(py, threads, |runtime| {
        let rows = predicted.chunks_exact(n_labels.max(1)).enumerate().map(complete_ranks);
        // Each row's ranks are held alone, and then in the table.
        memory::require_for::<u8>(rows.len() * (OBJECT_BYTES + 6 * n_labels))?;
        let rankings = Rankings::new(n_labels, rows.collect::<Result<Vec<_>>>()?)?;
        let card = evaluation::score(&truth()?, &rankings, &top, runtime)?;
        let notices = sentences(&card.notices);
        let means = card.metrics.into_iter().map(|metric| (metric.name, metric.mean));
        Ok((means.collect(), notices))
    })
}

fn complete_ranks((index, row): (usize, &[f64])) -> Result<Ranks> {
    let mut order: Vec<usize> = (0..row.len()).collect();
    order.sort_unstable_by(|&a, &b| row[a].total_cmp(&row[b]));
    if !order.is_sorted_by(|&a, &b| row[a] < row[b]) {
        let cause = "a prediction must rank every label, with no tie and no NaN";
        return Err(Exception::at_row(index, None, cause));
    }
    Ok(labelrank::Order::new(order)?.to_ranks())
}

#[pyfunction]
pub fn tau_x(py: Python, truth: Data, predicted: Matrix) -> Result<f64> {
    let (truth, n_labels, predicted) = (truth.borrow()?, predicted.shape()[1], predicted.cells()?);
    call::long(py, 1, |_| {
        let rows = predicted.chunks_exact(n_labels.max(1)).enumerate();
        memory::require_for::<u8>(rows.len() * (OBJECT_BYTES + 2 * n_labels))?;
        let rows = rows.map(|(at, row)| {
            TiedRanks::new(row).map_err(|error| Exception::at_row(at, None, &error.to_string()))
        });
        Ok(evaluation::tau_x(&truth()?, &rows.collect::<Result<Vec<_>>>()?)?)
    })
}

#[pyfunction]
pub fn log_loss(py: Python, truth: Data, chances: Matrix) -> Result<f64> {
    let (truth, chances) = (truth.borrow()?, chances.cells()?);
    call::long(py, 1, |_| Ok(evaluation::log_loss(&truth()?, chances)?))
}

#[derive(IntoPyObject)]
pub struct Summary<'py> {
    order: Vec<usize>,
    agreement: f64,
    is_exact: bool,
    follows_worths: bool,
    pairwise: Array<'py>,
    n_compared: Array<'py>,
    worths: Bound<'py, PyAny>,
    groups: Bound<'py, PyAny>,
    drawn: Option<Drawn>,
    notices: Vec<String>,
}

#[pyfunction]
pub fn consensus<'py>(
    py: Python<'py>,
    data: Data,
    reference: Option<usize>,
    by: Option<By>,
    elo: bool,
    title: &str,
) -> Result<Summary<'py>> {
    let data = data.borrow()?;
    let (found, worths) = call::long(py, 0, |runtime| {
        let data = data()?;
        let are_needed = reference.is_some() || by.is_some() || elo;
        let worths = (are_needed || data.labels().count() <= MAX_WORTH_LABELS).then(|| {
            let mut worths = labelrank::worths(&data, reference, runtime)?;
            if let Some((names, of_rows, agree_with)) = by {
                let mut grouping = Grouping::new(names, of_rows);
                grouping.agree_with = agree_with;
                worths = worths.by(&data, &grouping, runtime)?;
            }
            labelrank::Result::Ok(if elo { worths.on_elo_scale() } else { worths })
        });
        let worths = worths.transpose()?;
        Ok((labelrank::consensus(&data, runtime)?, worths))
    })?;
    let width = [found.pairwise.n_labels()];
    Ok(Summary {
        drawn: worths
            .as_ref()
            .map(|it| (consensus_html(&found, it, title, None), consensus_svg(it, title))),
        groups: pythonize(py, &worths.as_ref().and_then(|it| it.groups.as_ref()))?,
        order: found.order.as_slice().to_vec(),
        agreement: found.agreement,
        is_exact: found.is_exact,
        follows_worths: found.follows_worths,
        pairwise: rows_of(py, copy(found.pairwise.as_slice())?, &width)?,
        n_compared: rows_of(py, found.n_compared.concat(), &width)?,
        worths: pythonize(py, worths.as_ref().map_or(&[][..], |it| &it.worths))?,
        notices: worths.map(|it| sentences(&it.notices)).unwrap_or_default(),
    })
}

#[derive(FromPyObject)]
pub enum Splits<'py> {
    Count(usize),
    Given(Vector<'py, u32>),
}

/// The arguments of `labelrank.evaluate` that are not data. The package always gives them all.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Protocol {
    repeats: usize,
    drop: Vec<f64>,
    drop_mode: DropMode,
    top: Vec<usize>,
    importance: bool,
    seed: u64,
    title: String,
    cost_weight: Vec<f64>,
    budget: Vec<f64>,
    portfolio: Vec<usize>,
    tries: Vec<usize>,
    schedule: bool,
    ties: bool,
    effects: bool,
    hold_out: HoldOut,
}

/// The report as a dictionary, as a page and a chart, and its notices. Without `folds`, it leaves one out
/// at a time.
#[pyfunction]
pub fn evaluate<'py>(
    methods: Vec<Bound<PyDict>>,
    data: Data,
    test: Option<Data>,
    folds: Option<Splits>,
    protocol: &Bound<'py, PyDict>,
    threads: usize,
) -> Result<(Bound<'py, PyAny>, Drawn, Vec<String>)> {
    let given: Protocol = keywords(protocol)?;
    let plan = Evaluation::new(methods.iter().map(keywords).collect::<Result<Vec<_>>>()?)
        .folds(match folds {
            None => Folds::LeaveOneOut,
            Some(Splits::Count(count)) => Folds::Random(count),
            Some(Splits::Given(folds)) => Folds::Given(copy(folds.cells()?)?),
        })
        .hold_out(given.hold_out)
        .repeats(given.repeats)
        .drop(given.drop)
        .drop_mode(given.drop_mode)
        .top(given.top)
        .importance(given.importance)
        .seed(given.seed)
        .cost_weights(given.cost_weight)
        .budgets(given.budget)
        .portfolios(given.portfolio)
        .tries(given.tries)
        .ties(given.ties)
        .effects(given.effects)
        .schedule(given.schedule);
    let (data, test) = (data.borrow()?, test.as_ref().map(Data::borrow).transpose()?);
    let (page, report) = call::long(protocol.py(), threads, |runtime| {
        let report = match test {
            Some(test) => plan.test(&data()?, &test()?, runtime)?,
            None => plan.cross_validate(&data()?, runtime)?,
        };
        Ok(((html(&report, &given.title, None), svg(&report, &given.title)), report))
    })?;
    Ok((pythonize(protocol.py(), &report)?, page, sentences(&report.notices)))
}
