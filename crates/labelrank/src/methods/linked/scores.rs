//! From a regression's outputs to a distribution of scores, by its residuals on training rows.
//!
//! Where runs fail, a second regression gives the chance of that, and the first only the time of a
//! success. One alone would mislead: in PAR10 it sees nothing but failures, and in logarithms it
//! takes a solver that is quick or fails for one that is always slow.

use borsh::{BorshDeserialize, BorshSerialize};
use rand::RngExt;

use super::targets::{self, Origin};
use super::{Outputs, Sample, Solvable, Solver, Solvers};
use crate::base::{Purpose, Reader, Record, Result, Sequence, intact, memory, stream};
use crate::data::par10;
use crate::features::ScoreScale;
use crate::forecast::{Draws, LabelSpace, Need, Predictor};
use crate::math::{Matrix, pick, sigmoid, spread_evenly};
use crate::methods::{Fitted, Options, Sizes};
use crate::parts::{Cells, ScorerBuffers};

/// The residuals that a model keeps. A search needs them only for the mean on a logarithmic scale.
const RESIDUALS: usize = 128;
const SEARCH_RESIDUALS: usize = 12;
/// That mean is matched to the scores of about so many cells, and of at least so many rows.
const MATCHED_CELLS: usize = 20_000;
const MATCHED_ROWS: usize = 256;
/// The share of an expected score that is squeezed into the range instead of cut to it, so that
/// labels beyond one end keep their order.
const SQUEEZED: f64 = 1e-6;
/// The record is the origin, the outputs, the residuals, and any failures with their outputs.
const TAG: u8 = 30;

struct Link {
    scale: ScoreScale,
    origin: Origin,
    /// On the modeled scale.
    residuals: Draws,
    failures: Option<Failures>,
}

#[derive(BorshSerialize, BorshDeserialize)]
struct Failures {
    /// For each label, what its output adds to.
    log_odds: Vec<f64>,
    /// Beside each residual, a number from 0 to 1. The run fails if its chance to is greater.
    luck: Matrix,
}

impl Link {
    /// Turns both regressions' outputs into modeled scores and chances of failing.
    fn undo(&self, values: &mut Vec<f64>, chances: &mut Vec<f64>, space: &LabelSpace) {
        self.origin.undo(values, space);
        chances.resize(values.len(), 0.0);
        let Some(Failures { log_odds, .. }) = &self.failures else { return };
        for (label, chance) in chances.iter_mut().enumerate() {
            let of_kin = |&(kin, share): &(usize, f64)| share * sigmoid(log_odds[kin] + *chance);
            *chance = match label < space.n_trained {
                true => of_kin(&(label, 1.0)),
                false => space.mixes[label].iter().map(of_kin).sum(),
            };
        }
    }

    /// A label's score in one draw. A new label has the residuals of its kin.
    #[inline]
    fn draw(
        &self,
        draw: usize,
        label: usize,
        [value, chance]: [f64; 2],
        space: &LabelSpace,
    ) -> f64 {
        let label = space.stand_in(label, spread_evenly(0.5, draw));
        let value = value + self.residuals.values.row(draw)[label];
        match self.failures.as_ref().zip(self.scale.cutoff) {
            None => self.scale.outcome(value),
            Some((failures, cutoff)) if failures.luck.row(draw)[label] < chance => par10(cutoff),
            Some((_, cutoff)) => self.scale.back(value).min(cutoff.next_down()),
        }
    }

    fn expect(&self, label: usize, [value, chance]: [f64; 2], space: &LabelSpace) -> f64 {
        let (scale, weights) = (&self.scale, self.residuals.weights.iter().enumerate());
        let cut = match scale.is_logarithmic() {
            true => weights.map(|(at, it)| it * self.draw(at, label, [value, 0.0], space)).sum(),
            false => scale.bound(value),
        };
        let (low, high) = (scale.forward(scale.low), scale.forward(scale.high));
        let squeezed = scale.back(low + (high - low) * sigmoid((value - low) / (high - low)));
        let success = cut + SQUEEZED * (squeezed - cut);
        scale.bound(success + scale.cutoff.map_or(0.0, |it| chance * (par10(it) - success)))
    }
}

pub(super) struct ScoreSolver<'a> {
    sample: Sample<'a>,
    space: LabelSpace,
    origin: Origin,
    values: Box<dyn Solver + 'a>,
    failures: Option<(Vec<f64>, Box<dyn Solver + 'a>)>,
}

impl<'a> ScoreSolver<'a> {
    pub fn new(
        solvers: &Solvers<'a>,
        sample: Sample<'a>,
        fits_cases: bool,
        seed: u64,
    ) -> Result<Self> {
        let failures = targets::failures(sample.training)?;
        let (cells, origin) = match fits_cases && failures.is_none() {
            true => targets::contrasts(sample.training, seed)?,
            false => targets::successes(sample.training, fits_cases)?,
        };
        let solver = |cells: Cells| -> Result<_> {
            Ok((cells.log_odds.clone().unwrap_or_default(), solvers(sample, Some(cells))?))
        };
        let (values, failures) = (solver(cells)?.1, failures.map(solver).transpose()?);
        Ok(Self { sample, space: LabelSpace::of(sample.all), origin, values, failures })
    }

    /// For each of these places among all rows, each label's modeled score and chance of failing.
    fn fitted(&self, link: &Link, rows: &[usize]) -> Result<Matrix<[f64; 2]>> {
        let failing = self.failures.as_ref().map(|it| it.1.outputs(rows)).transpose()?;
        let mut cells = memory::with_capacity(rows.len() * self.space.n_trained)?;
        for (at, outputs) in self.values.outputs(rows)?.rows().enumerate() {
            let mut values = outputs.to_vec();
            let mut chances = failing.as_ref().map(|it| it.row(at).to_vec()).unwrap_or_default();
            link.undo(&mut values, &mut chances, &self.space);
            cells.extend(values.into_iter().zip(chances).map(<[f64; 2]>::from));
        }
        Ok(Matrix::new(self.space.n_trained, cells))
    }

    fn solve(&mut self, options: &Options, n_residuals: usize) -> Result<Link> {
        self.values.solve(options)?;
        self.failures.iter_mut().try_for_each(|it| it.1.solve(options))?;
        let (training, optimism) = (self.sample.training, self.values.optimism());
        let ((residuals, rows), scale) =
            (Draws::new(training, n_residuals, options.seed)?, training.measured()?.scale);
        let failures = (self.failures.as_ref())
            .map(|it| Failures { log_odds: it.0.clone(), luck: residuals.values.clone() });
        let mut link = Link { scale, origin: self.origin.clone(), residuals, failures };
        let fitted = self.fitted(&link, &pick(self.sample.rows, &rows))?;
        let (mut random, weights) =
            (stream(options.seed, Purpose::Imputation, 1), &link.residuals.weights);
        for label in training.label_order() {
            let scores = Vec::from_iter(link.residuals.values.rows().map(|row| row[label]));
            let has_failed = |at: usize| scale.is_failure(scores[at]);
            let residual =
                |at: usize| optimism * (scale.forward(scores[at]) - fitted.row(at)[label][0]);
            // A failure says nothing of the time of a success, and so borrows another's residual.
            let mut others = (0..rows.len()).filter(|&at| !has_failed(at)).cycle();
            for (at, row) in link.residuals.values.rows_mut().enumerate() {
                row[label] =
                    if has_failed(at) { others.next().map_or(0.0, residual) } else { residual(at) };
            }
            let Some(Failures { luck, .. }) = &mut link.failures else { continue };
            // Runs that failed against the odds had the worst luck, and so labels fail together.
            let mut own_luck = |at: usize| {
                let (chance, share) = (fitted.row(at)[label][1], random.random::<f64>());
                if has_failed(at) { share * chance } else { chance + share * (1.0 - chance) }
            };
            let mut order = Vec::from_iter((0..rows.len()).map(|at| (own_luck(at), at)));
            order.sort_by(|a, b| a.0.total_cmp(&b.0));
            order.into_iter().fold(0.0, |below, (_, at)| {
                luck.row_mut(at)[label] = below + weights[at] / 2.0;
                below + weights[at]
            });
        }
        if scale.is_logarithmic() {
            self.match_means(&mut link)?;
        }
        Ok(link)
    }

    /// Shifts each label's residuals so that it expects its mean loss over the training rows. The
    /// mean of a few exponentials is noisy, and is far off where the errors differ from row to row.
    fn match_means(&self, link: &mut Link) -> Result<()> {
        let (training, scale) = (self.sample.training, link.scale);
        let most = (MATCHED_CELLS / training.n_labels()).max(MATCHED_ROWS);
        let rows = Vec::from_iter((0..training.n_rows()).step_by(training.n_rows().div_ceil(most)));
        let (fitted, scores) =
            (self.fitted(link, &pick(self.sample.rows, &rows))?, &training.measured()?.scores);
        let loss = |value: f64| (-scale.direction.sign() * value).min(300.0).exp();
        for label in 0..training.n_labels() {
            let (mut found, mut expected) = (0.0, 0.0);
            for (&row, fitted) in rows.iter().zip(fitted.rows()) {
                let score = scores.row(row)[label];
                if !score.is_nan() && !scale.is_failure(score) {
                    found += training.weight(row) * loss(scale.forward(score));
                    expected += training.weight(row) * loss(fitted[label][0]);
                }
            }
            let Draws { values, weights } = &mut link.residuals;
            let factor: f64 =
                values.rows().zip(&*weights).map(|(row, it)| it * loss(row[label])).sum();
            let shift = -scale.direction.sign() * (found / expected / factor).ln();
            values.rows_mut().filter(|_| shift.is_finite()).for_each(|row| row[label] += shift);
        }
        Ok(())
    }

    /// The expected scores of these places among all rows.
    pub fn expect(&mut self, options: &Options, rows: &[usize]) -> Result<Vec<f64>> {
        let link = self.solve(options, SEARCH_RESIDUALS)?;
        let fitted = self.fitted(&link, rows)?;
        let cells = fitted.rows().flat_map(|row| row.iter().enumerate());
        Ok(cells.map(|(label, &cell)| link.expect(label, cell, &self.space)).collect())
    }

    pub fn finish(mut self, options: &Options) -> Result<Regressed> {
        let link = self.solve(options, RESIDUALS)?;
        let failing = self.failures.map(|it| it.1.finish()).transpose()?;
        Ok(Regressed { link, values: self.values.finish()?, failing })
    }
}

pub(super) struct Regressed {
    link: Link,
    values: Box<dyn Outputs>,
    failing: Option<Box<dyn Outputs>>,
}

impl Regressed {
    pub fn read(
        family: &dyn Solvable,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Self> {
        let (n_labels, is_current) = (sizes.n_labels, reader.takes_tag(TAG));
        let (origin, values) = if is_current {
            let origin: Origin = reader.read()?;
            let n_outputs = n_labels + usize::from(origin.has_level);
            (origin, family.read_outputs(reader, sizes, n_outputs)?)
        } else {
            family.read_format_2(reader, sizes)?
        };
        let residuals = Draws::read(reader, n_labels)?;
        let failures: Option<Failures> = if is_current { reader.read()? } else { None };
        let failing =
            failures.as_ref().map(|_| family.read_outputs(reader, sizes, n_labels)).transpose()?;
        let has_shape = |it: &Failures| {
            it.log_odds.len() == n_labels && it.luck.has_shape(residuals.weights.len(), n_labels)
        };
        intact(
            origin.centers.len() == n_labels
                && !(origin.has_level && values.reads_labels())
                && failing.as_ref().is_none_or(|it| it.reads_labels() == values.reads_labels())
                && failures.as_ref().is_none_or(has_shape),
            "parameters",
        )?;
        Ok(Self { link: Link { scale, origin, residuals, failures }, values, failing })
    }
}

impl Fitted for Regressed {
    fn predictor<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        let (link, [mut values, mut chances]) = (&self.link, <[ScorerBuffers; 2]>::default());
        Box::new(move |queries, need, forecast, emit| {
            for row in 0..queries.height() {
                self.values.fill(queries, row, space, &mut values);
                self.failing.iter().for_each(|it| it.fill(queries, row, space, &mut chances));
                link.undo(&mut values.outputs, &mut chances.outputs, space);
                let cells =
                    values.outputs.iter().zip(&chances.outputs).map(|(&a, &b)| [a, b]).enumerate();
                let (outcomes, weights) = (&mut forecast.outcomes, &link.residuals.weights);
                outcomes.start(cells.clone().map(|(label, cell)| link.expect(label, cell, space)));
                for (at, &weight) in weights.iter().enumerate().filter(|_| need != Need::Ranks) {
                    let scores =
                        cells.clone().map(|(label, cell)| link.draw(at, label, cell, space));
                    outcomes.add_draw(weight, scores);
                }
                forecast.follow_outcomes(need, link.scale.direction, weights.len() as f64);
                emit(forecast);
            }
        })
    }

    fn reads_labels(&self) -> bool {
        self.values.reads_labels()
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let Link { origin, residuals, failures, .. } = &self.link;
        let mut records: Vec<Box<dyn Record>> =
            vec![Box::new((TAG, origin)), self.values.record(), Box::new((residuals, failures))];
        records.extend(self.failing.as_ref().map(|it| it.record()));
        Ok(Box::new(Sequence(records)))
    }

    fn sparse_effect(&self, column: usize, label: usize) -> Option<f64> {
        let unit = self.link.scale.direction.sign() * self.link.origin.unit;
        Some(unit * self.values.sparse_effect(column, label)?)
    }
}
