//! Plans, and campaigns that are replayed.

use std::path::PathBuf;

use labelrank::evaluation::Campaign;
use labelrank::{Aim, Planner};
use labelrank_io::internal::frames;
use labelrank_io::{ReadOptions, Screen as Table};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;

use crate::arrays::{Array, matrix};
use crate::call;
use crate::columns::table;
use crate::error::Result;
use crate::evaluation::Drawn;
use crate::options::{argument, keywords};
use crate::terms::sentences;

#[pyclass(frozen, module = "labelrank._native")]
pub struct Screen(Table);

#[derive(IntoPyObject)]
struct Planned<'py> {
    conclusion: String,
    goal: String,
    /// Each one's case and label.
    cells: Vec<(usize, usize)>,
    rows: Vec<Vec<String>>,
    labels: Bound<'py, PyAny>,
    order: Vec<usize>,
    scores: Array<'py>,
    n_measured: usize,
    n_open: usize,
    drawn: Drawn,
}

fn planner(batch: usize, goal: &Bound<PyAny>, seed: u64) -> Result<Planner> {
    let mut planner = Planner::new(batch).seed(seed);
    planner.goal = argument::<Option<Aim>>("goal", goal)?;
    Ok(planner)
}

#[pymethods]
impl Screen {
    #[staticmethod]
    fn read(path: PathBuf, options: &Bound<PyDict>) -> Result<Self> {
        let (py, options): (_, ReadOptions) = (options.py(), keywords(options)?);
        call::abandonable(py, move || Ok(Self(Table::read(path, &options)?)))
    }

    #[staticmethod]
    fn of_frame(columns: &Bound<PyAny>, n_rows: usize, options: &Bound<PyDict>) -> Result<Self> {
        let (py, options): (_, ReadOptions) = (columns.py(), keywords(options)?);
        let table = table("the frame", columns, n_rows)?;
        call::sized(py, n_rows, move || Ok(Self(frames::screen(&table, &options)?)))
    }

    #[getter]
    fn notices(&self) -> Vec<String> {
        sentences(&self.0.loaded.notices)
    }

    #[getter]
    fn ids(&self) -> Option<&[String]> {
        self.0.loaded.dataset.ids()
    }

    fn plan<'py>(
        &self,
        batch: usize,
        goal: &Bound<'py, PyAny>,
        seed: u64,
        all_combinations: bool,
        title: &str,
        threads: usize,
    ) -> Result<Planned<'py>> {
        let (py, planner) =
            (goal.py(), planner(batch, goal, seed)?.all_combinations(all_combinations));
        let plan = call::long(py, threads, |runtime| Ok(self.0.plan(&planner, runtime)?))?;
        let scores = (0..plan.n_cases()).flat_map(|case| plan.scores(case)).copied().collect();
        Ok(Planned {
            goal: plan.goal.to_string(),
            cells: plan.cells.iter().map(|it| (it.case, it.label)).collect(),
            rows: self.0.rows(&plan),
            labels: pythonize(py, &plan.labels)?,
            order: plan.order().to_vec(),
            scores: matrix(py, scores, plan.n_cases(), plan.labels.len())?,
            n_measured: plan.n_measured,
            n_open: plan.n_open,
            drawn: (
                labelrank_report::plan_html(&plan, self.ids(), title, None),
                labelrank_report::plan_svg(&plan, title),
            ),
            conclusion: plan.conclusion,
        })
    }

    /// `sizes` are the batches of a campaign, and the campaigns. Also gives the page and the chart.
    fn replay<'py>(
        &self,
        batch: usize,
        goal: &Bound<'py, PyAny>,
        seed: u64,
        sizes: (usize, usize),
        title: &str,
        threads: usize,
    ) -> Result<(Bound<'py, PyAny>, Drawn)> {
        let (py, mut campaign) = (goal.py(), Campaign::new(planner(batch, goal, seed)?));
        (campaign.batches, campaign.repeats) = sizes;
        let replay = call::long(py, threads, |runtime| {
            Ok(campaign.replay(&self.0.loaded.dataset, runtime)?)
        })?;
        Ok((
            pythonize(py, &replay)?,
            (
                labelrank_report::replay_html(&replay, title, None),
                labelrank_report::replay_svg(&replay, title),
            ),
        ))
    }
}
