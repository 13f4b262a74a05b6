//! `mixed`: the hierarchical logit, in which each unit has tastes of its own.

mod table;

use self::table::TasteTable;
pub use self::table::{Taste, TasteEffect, Tastes};
use crate::base::{Error, Reader, Record, Result, Runtime};
use crate::data::{Observation, Offered, Scale, folds};
use crate::features::{Recipe, Training};
use crate::forecast::{Forecast, LabelSpace, Predictor, RankBy};
use crate::math::{bounded, normal_cdf};
use crate::methods::{Fitted, Learner, Options, Reads, Sizes, Trend};
use crate::parts::{
    MAX_PARAMETERS, MAX_TASTES, Population, TasteFit, TastePredictor, Terms, n_parameters,
};

/// `auto` offers it from so many units with several rows, if those have half of the rows.
const OFFERED_UNITS: usize = 5;
/// And up to this many means and slopes, and multiplications for one round.
const OFFERED_PARAMETERS: usize = 600;
const OFFERED_WORK: usize = 2_000_000_000;
/// It holds all units to a direction that this share of them may have.
const SHARED: f64 = 0.8;
/// The record is whether the rows were choices, the population and the table.
const TAG: u8 = 32;

pub(super) struct Mixed;

pub(crate) struct MixedLogit {
    /// If so it ranks by the chance of being first, and else by the pairs.
    is_of_choices: bool,
    pub population: Population,
    pub table: TasteTable,
}

/// The number of units, if enough of them have several rows to show how units differ.
pub(crate) fn repeated_units(training: &Training) -> Option<usize> {
    let (unit_of, n_units) = folds::units(training.n_rows(), Some(training.groups.as_deref()?));
    let mut sizes = vec![0; n_units];
    unit_of.into_iter().for_each(|unit| sizes[unit] += 1);
    sizes.retain(|&size| size > 1);
    (sizes.len() >= OFFERED_UNITS && 2 * sizes.iter().sum::<usize>() >= training.n_rows())
        .then_some(n_units)
}

impl Learner for Mixed {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        Vec::new()
    }

    fn reads(&self) -> Reads {
        Reads::Labels
    }

    fn learns_units(&self) -> bool {
        true
    }

    /// It shows its columns in their own units.
    fn recipe(&self, _: &Options, usual: Recipe) -> Recipe {
        Recipe { scale: Scale::Standard, ..usual }
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        let (n_units, terms) =
            (repeated_units(training)?, Terms::new(training, &options.monotony(training).ok()?));
        let size = n_parameters(training, &terms);
        let n_ranked = training.observations.rows().map(|row| row.n_observed());
        let seen = terms.count().min(terms.n_shared() + n_ranked.clone().sum::<usize>() / n_units);
        let work = n_units * (size * size + 20 * seen.pow(3))
            + n_ranked.map(|it| it * (it + seen) * (seen + 100)).sum::<usize>();
        (terms.count() <= MAX_TASTES && size <= OFFERED_PARAMETERS && work <= OFFERED_WORK)
            .then_some(options)
    }

    /// Held-out strangers cannot show that some people like what most dislike, but the spread can.
    fn admits(
        &self,
        training: &Training,
        options: &Options,
        trends: &[Trend],
        runtime: &Runtime,
    ) -> Result<Vec<Trend>> {
        let terms = Terms::new(training, &options.monotony(training)?);
        let fit = TasteFit::new(training, terms, runtime)?;
        let unnamed = vec![String::new(); training.n_labels()];
        let tastes = TasteTable::new(training, &fit).tastes(&fit.population, &unnamed).tastes;
        // At the ends of the intervals that speak most for the trend.
        let is_shared = |trend: &&Trend| {
            let at = fit.population.terms.varying.iter().position(|it| it.0 == trend.coordinate);
            at.map(|at| &tastes[at]).is_some_and(|it| {
                let mean = if trend.rises { it.mean } else { -it.mean } + 1.96 * it.mean_error;
                normal_cdf(mean / (it.spread - 1.96 * it.spread_error).max(1e-9 * it.spread))
                    > SHARED
            })
        };
        Ok(trends.iter().filter(is_shared).cloned().collect())
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let terms = Terms::new(training, &options.monotony(training)?);
        let (count, size) = (terms.count(), n_parameters(training, &terms));
        if count > MAX_TASTES {
            return Err(Error::Data(format!(
                "mixed would have {count} tastes, one for each label and each of their features, past the limit of {MAX_TASTES}"
            )));
        }
        if size > MAX_PARAMETERS {
            return Err(Error::Data(format!(
                "mixed would have {size} coefficients, past the limit of {MAX_PARAMETERS}; each feature of the case has one for each taste, so leave some out"
            )));
        }
        let fit = TasteFit::new(training, terms, runtime)?;
        let is_choice = |row: Observation| row.spans.iter().all(|span| span.lo <= 2);
        Ok(Box::new(MixedLogit {
            is_of_choices: training.observations.rows().all(is_choice),
            table: TasteTable::new(training, &fit),
            population: fit.population,
        }))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let is_of_choices = reader.read()?;
        let population = Population::read(
            reader,
            [sizes.n_labels, sizes.width, sizes.varying, sizes.described],
        )?;
        Ok(Box::new(MixedLogit {
            is_of_choices,
            table: TasteTable::read(reader, &population)?,
            population,
        }))
    }
}

impl MixedLogit {
    /// Sets a forecast from a number for each of a case's slots that is in proportion to its chance
    /// of being first, and the chance that a slot beats an earlier one.
    pub fn fill(
        &self,
        forecast: &mut Forecast,
        offered: Offered,
        first: &[f64],
        beats: impl Fn(usize, usize) -> f64,
    ) {
        let (n_labels, total) =
            (forecast.n_labels(), first.iter().sum::<f64>().max(f64::MIN_POSITIVE));
        let mut slots = vec![None; n_labels];
        (0..offered.count).for_each(|slot| slots[offered.label(slot)] = Some(slot));
        forecast.pairwise.fill(|a, b| match (slots[a], slots[b]) {
            (Some(a), Some(b)) => bounded(beats(a, b), 0.0, 1.0),
            (a, b) => 0.5 + (f64::from(a.is_some()) - f64::from(b.is_some())) / 2.0,
        });
        forecast.first =
            slots.iter().map(|slot| slot.map_or(0.0, |it| first[it] / total)).collect();
        forecast.rank_by = RankBy::Pairwise;
        if self.is_of_choices {
            let utilities =
                Vec::from_iter(forecast.first.iter().map(|chance| chance.max(1e-300).ln()));
            forecast.set_utilities(utilities.into_iter());
        }
    }
}

impl Fitted for MixedLogit {
    fn predictor<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        let predictor = TastePredictor::new(&self.population, space);
        Box::new(move |queries, _, forecast, emit| {
            for row in 0..queries.height() {
                let (chances, offered) = (
                    predictor.chances(&predictor.stranger, queries, row),
                    queries.offered(row, space.mixes.len()),
                );
                self.fill(forecast, offered, &chances.first, |a, b| chances.pairwise.row(a)[b]);
                emit(forecast);
            }
        })
    }

    fn reads_labels(&self) -> bool {
        true
    }

    fn mixed(&self) -> Option<&MixedLogit> {
        Some(self)
    }

    fn working_bytes(&self, _: usize) -> usize {
        let count = self.population.terms.count();
        size_of::<f64>() * count * (12 * count + 800)
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, self.is_of_choices, &self.population, &self.table)))
    }
}
