//! A tested table with holes, as a log.

use super::row_truth::{available, gains};
use crate::base::{Notice, Result, Runtime, memory};
use crate::data::{Dataset, Objective};
use crate::features::prepare;
use crate::fit::Log;
use crate::methods::{Method, Options};

/// A row's best score can be estimated where at least this share of the cells is logged.
const SHARE_FOR_REGRET: f64 = 0.75;

/// The estimates for tested rows that lack scores.
pub(super) struct TestedLog {
    pub log: Log,
    /// Each row's place in the log, if it has a score.
    pub places: Vec<Option<usize>>,
    pub notice: Notice,
    pub has_regret: bool,
    /// The least and the greatest score, and cost.
    pub ranges: [[f64; 2]; 2],
}

impl TestedLog {
    /// `None` if there is no hole. Runs in the caller's thread pool.
    pub fn new(data: &Dataset, seed: u64, runtime: &Runtime) -> Result<Option<Self>> {
        let Some(scores) = data.scores() else { return Ok(None) };
        let mut rows = memory::collect(0..data.n_rows())?;
        rows.retain(|&row| data.is_usable_for(row, Objective::Score));
        let (mut n_logged, mut n_cells) = (0, 0);
        for &row in &rows {
            let gain = gains(data.observations().row(row), scores, row);
            n_logged += (0..scores.n_labels()).filter(|&label| gain(label).is_some()).count();
            n_cells +=
                available(data, row).into_iter().filter(|&is_available| is_available).count();
        }
        if n_logged >= n_cells {
            return Ok(None);
        }
        let recipe = Options::new(Method::Auto).seed(seed).recipe(data)?;
        let prepared = prepare(data, (data.observations(), None), rows, &recipe, None)?;
        let mut places = memory::filled(None, data.n_rows())?;
        prepared.rows.iter().enumerate().for_each(|(place, &row)| places[row] = Some(place));
        let range = |cells: &[f64]| {
            [f64::min, f64::max].map(|end| cells.iter().copied().fold(f64::NAN, end))
        };
        let (share, has_propensities) =
            (n_logged as f64 / n_cells as f64, data.propensities().is_some());
        let has_regret = share >= SHARE_FOR_REGRET;
        Ok(Some(Self {
            log: Log::estimate(&prepared.training, seed, runtime)?,
            places,
            notice: Notice::Estimated { share, has_propensities, has_regret },
            has_regret,
            ranges: [
                range(scores.values.values()),
                range(data.costs().map_or(&[], |it| it.values.values())),
            ],
        }))
    }
}
