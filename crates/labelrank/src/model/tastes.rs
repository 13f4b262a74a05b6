//! How a model's units differ, and what it believes of one.

use super::{Model, Pool};
use crate::base::{Error, Result, Runtime, limits, memory};
use crate::data::{Features, Scores};
use crate::decide::Outlook;
use crate::math::add_scaled;
use crate::methods::Tastes;
use crate::parts::TastePredictor;
use rayon::prelude::*;

/// Cases that share their buffers.
const BLOCK: usize = 64;

impl Model {
    /// Whether the earlier results of a case's unit, given as its [`History`](crate::History), can change its answers.
    pub fn knows_units(&self) -> bool {
        self.ranker.knows_units()
    }

    /// Fails unless it can use results so far: a unit's earlier rows, or a case's own scores.
    pub fn check_takes_results(&self) -> Result<()> {
        if self.knows_units() || self.direction().is_some() {
            Ok(())
        } else {
            Err(Self::lacks_units())
        }
    }

    /// The spread of tastes, if `mixed` is among its members.
    pub fn tastes(&self) -> Option<Tastes> {
        let mixed = self.ranker.mixed()?.1;
        Some(mixed.table.tastes(&mixed.population, self.labels().names()))
    }

    /// What [`predict_tastes`](Self::predict_tastes) gives: the names of its [tastes](Self::tastes), or of the labels if it learned scores.
    pub fn taste_names(&self) -> Result<Vec<String>> {
        match self.ranker.mixed() {
            Some((_, mixed)) => {
                Ok(mixed.table.names(&self.labels().names()[..mixed.population.terms.n_labels]))
            }
            None if self.direction().is_some() => Ok(self.labels().names().to_vec()),
            None => Err(Error::naming(
                "method",
                "must be mixed for a model to have tastes, unless it is auto with {group}".into(),
            )),
        }
    }

    pub(super) fn lacks_units() -> Error {
        Error::naming("observed", "needs a model that knows how cases differ; fit it with {group} on several rows of each, with {method mixed}, or with {scores} and {objective score}".into())
    }

    /// For each row, the mean and the standard deviation of each of its [tastes](Self::taste_names),
    /// given its history and any results that are `observed` for that very case.
    pub fn predict_tastes(
        &self,
        features: &Features,
        observed: Option<&Scores>,
        runtime: &Runtime,
    ) -> Result<Vec<Vec<[f64; 2]>>> {
        let count = self.taste_names()?.len();
        limits::check_table(features.n_rows(), count)?;
        memory::require_for::<[f64; 3]>(features.n_rows() * count)?;
        let Some((_, mixed)) = self.ranker.mixed() else {
            let (scale, observed) = (self.scale()?, self.own_results(observed, features.n_rows())?);
            let moments = |row: usize, outlook: Outlook| {
                let outlook = outlook.given_results(
                    observed.as_ref().map_or(&[], |it| it.row(row)),
                    scale.direction,
                );
                let moments = |(label, gain): (usize, &f64)| {
                    [scale.direction.sign() * gain + 0.0, outlook.draws.spread(label)]
                };
                outlook.gains.iter().enumerate().map(moments).collect()
            };
            return self.map_outlooks(Pool::Own, features, true, &moments, runtime);
        };
        let (encoder, rows) = (self.bind(features)?, memory::collect(0..features.n_rows())?);
        let of_block = |rows: &[usize]| {
            runtime.check()?;
            let (predictor, queries) =
                (TastePredictor::new(&mixed.population, &self.ranker.space), encoder.encode(rows));
            let of_row = |row: usize| {
                let own = queries
                    .known
                    .get(row)
                    .and_then(Option::as_ref)
                    .map(|known| predictor.person(known));
                let (person, mut means) = (
                    own.as_ref().unwrap_or(&predictor.stranger),
                    predictor.usual(queries.row(row)),
                );
                add_scaled(&mut means, 1.0, &person.mean);
                mixed.table.moments(&mixed.population.terms, means, person.covariance.clone())
            };
            Ok(Vec::from_iter((0..rows.len()).map(of_row)))
        };
        runtime.install(|| {
            Ok(rows.par_chunks(BLOCK).map(of_block).collect::<Result<Vec<_>>>()?.concat())
        })
    }
}
