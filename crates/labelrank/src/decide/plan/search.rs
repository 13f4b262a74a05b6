//! The process of a screen, fitted to its results so far.

use super::{Aim, Candidates, PlannedCell, Results, each, general};
use crate::base::{Random, Result, Runtime};
use crate::data::{Dataset, Objective, Scale, folds};
use crate::features::{Descriptions, Encoding, Recipe, ScoreScale};
use crate::math::{Matrix, add_scaled};
use crate::parts::{Belief, Cell, Prior, Process, Site};

/// Up to so many results all count in the covariance. The mean always has all.
const EXACT_CELLS: usize = 2_000;
/// Without repeats, noise cannot be told from what is peculiar to a cell. It is taken to be this share of both.
const NOISE_SHARE: f64 = 0.6;

pub(crate) struct Search {
    process: Process,
    /// The cases, unit after unit.
    rows: Vec<usize>,
}

/// Gains are scores with more as better, on the process's standardized scale.
pub(crate) struct Fit<'a> {
    process: &'a Process,
    pub(super) prior: Prior<'a>,
    /// The expected gain of each case and label.
    pub(super) gains: Matrix,
    /// If scores are modeled on it, and not as they are.
    scale: Option<ScoreScale>,
    /// Whether any two scores differ, so that they have a scale.
    pub(super) has_spread: bool,
}

impl Search {
    /// Runs in the caller's thread pool.
    pub fn new(data: &Dataset, labels: &Candidates) -> Result<Self> {
        let (mut rows, n_labels) = (Vec::from_iter(0..data.n_rows()), labels.names.len());
        let recipe =
            Recipe { tames_columns: true, ..Recipe::new(Objective::Score, Scale::Standard) };
        let encoding =
            Encoding::by_recipe(data.features(), &rows, Vec::new(), &recipe, n_labels)?.0;
        let points = encoding.bind(data.features())?.par_encode(&rows)?;
        let described = labels.features.as_ref().map(Descriptions::learn).transpose()?;
        let groups = match data.groups() {
            Some(groups) => Some(groups.to_vec()),
            None => crate::features::units(data, &rows)?,
        };
        let units = groups
            .map(|it| folds::units(rows.len(), Some(&it)))
            .filter(|it| (2..rows.len()).contains(&it.1))
            .map(|it| it.0);
        rows.sort_by_key(|&row| units.as_ref().map(|units| units[row]));
        let process = Process::of_screen(
            (&encoding, &points),
            units,
            described.as_ref().map(|it| (&it.encoding, &it.points)),
            n_labels,
        )?;
        Ok(Self { process, rows })
    }

    /// Runs in the caller's thread pool.
    pub fn fit(&mut self, results: &Results, goal: Aim, runtime: &Runtime) -> Result<Fit<'_>> {
        let scale = results.scale().filter(|it| goal == Aim::Each && it.is_logarithmic());
        let cells = self.rows.iter().flat_map(|&row| {
            let measured = results.scores.row(row).iter().enumerate().filter(|it| !it.1.is_nan());
            measured.map(move |(label, &score)| Cell {
                row,
                label,
                value: results.direction.sign() * scale.map_or(score, |it| it.forward(score)),
                weight: 1.0,
            })
        });
        let cells = Vec::from_iter(cells);
        let has_spread = cells.iter().any(|it| it.value != cells[0].value);
        self.process.observe(cells);
        let process = &self.process;
        let mut variances =
            if has_spread { process.variances(runtime)? } else { process.equal_variances() };
        // The center of the scores so far is no better known than they allow.
        variances.values_mut()[0] = 1.0;
        let noise = NOISE_SHARE * variances.values()[variances.values().len() - 1];
        let prior = Prior::new(process, variances, noise, &results.shares);
        Ok(Fit { gains: prior.expected(&self.rows, runtime)?, process, prior, scale, has_spread })
    }
}

impl Fit<'_> {
    pub fn pick(
        &self,
        goal: Aim,
        results: &Results,
        batch: usize,
        random: &mut Random,
        runtime: &Runtime,
    ) -> Result<Vec<PlannedCell>> {
        match goal {
            _ if results.n_open() == 0 => Ok(Vec::new()),
            Aim::General => general::pick(self, results, batch, random, runtime),
            Aim::Each => each::pick(self, results, batch, random, runtime),
        }
    }

    pub(super) fn cells(&self) -> &[Cell] {
        &self.process.cells
    }

    /// The size of a standardized gain of 1, in scores.
    pub(super) fn unit(&self) -> f64 {
        self.process.standard.of(0)[1]
    }

    pub(super) fn score(&self, results: &Results, gain: f64) -> f64 {
        let value = results.direction.sign() * self.process.standard.gain(0, gain) + 0.0;
        self.scale.map_or(value, |it| it.back(value))
    }

    /// Each label's expected gain, on average over the cases.
    pub fn means(&self, results: &Results) -> Vec<f64> {
        let mut means = vec![0.0; results.n_labels()];
        self.gains
            .rows()
            .zip(&results.shares)
            .for_each(|(gains, &share)| add_scaled(&mut means, share, gains));
        means
    }

    /// See [`Plan::scores`](super::Plan::scores).
    pub fn filled(&self, results: &Results) -> Matrix {
        let (mut all, scale) = (results.scores.clone(), results.scale());
        let cells =
            all.values_mut().iter_mut().zip(self.gains.values()).zip(results.available.values());
        for ((cell, &gain), _) in
            cells.filter(|((cell, _), is_available)| cell.is_nan() && **is_available)
        {
            *cell = scale.map_or(f64::NAN, |it| it.bound(self.score(results, gain)));
        }
        all
    }

    /// Given all cells if they are few. Otherwise each label's cells count as one reading of its mean,
    /// beside some of those of the `cases` at hand. Runs in the caller's thread pool.
    pub(super) fn belief(&self, results: &Results, cases: &[usize]) -> Result<Belief<'_>> {
        let (cells, noise) = (self.cells(), self.prior.noise);
        let own = |it: &Cell| (Site { case: Some(it.row), label: it.label }, noise);
        if cells.len() <= EXACT_CELLS {
            return Belief::new(&self.prior, &Vec::from_iter(cells.iter().map(own)));
        }
        let (mut counts, mut observed, mut n_cases) =
            (vec![0.0; results.n_labels()], Vec::new(), 0.0);
        for of_case in cells.chunk_by(|a, b| a.row == b.row) {
            of_case.iter().for_each(|it| counts[it.label] += 1.0);
            n_cases += 1.0;
            if cases.contains(&of_case[0].row) {
                let most = (EXACT_CELLS / cases.len()).max(1);
                observed.extend(of_case.iter().step_by(of_case.len().div_ceil(most)).map(own));
            }
        }
        // A case's level is known as far as its other cells tell it.
        let [level, peculiar] = self.prior.between_cases();
        let spread = peculiar + level * n_cases / cells.len() as f64;
        let unevenness =
            results.n_cases() as f64 * results.shares.iter().map(|it| it * it).sum::<f64>();
        let mean = |(label, &count): (usize, &f64)| {
            let unseen = 1.0 - count / results.n_cases() as f64;
            (Site::mean(label), unevenness * (spread * unseen + noise) / count)
        };
        observed.extend(counts.iter().enumerate().filter(|it| *it.1 > 0.0).map(mean));
        Belief::new(&self.prior, &observed)
    }
}
