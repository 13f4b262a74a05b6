//! The labels' shares over a table of cases, and what changes do to them.

mod change;

use rayon::prelude::*;
use serde::Serialize;

pub use self::change::{Change, Step};
use self::change::{column_of, described};
use super::Model;
use crate::base::{Error, Result, Runtime, limits, memory};
use crate::data::{Features, Offers, Scores};
use crate::math::{Matrix, add_scaled, sigmoid};
use crate::methods::{Method, ParameterErrors};

/// Cases are predicted about so many chances at a time, and their slopes are summed in blocks of so many.
const SLAB_CELLS: usize = 1 << 20;
const BLOCK: usize = 4_096;
/// The steps for an elasticity: all but nothing for a smooth model, and the percent itself for one with trees.
const SMOOTH_STEP: f64 = 1e-6;
const PERCENT: f64 = 0.01;

/// Nearer to 0 or 1 than this, chances are rounded, and their slopes mean nothing.
const SURE: f64 = 1e-6;

/// What to simulate. By default it is the cases as they are, with equal weights.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scenario {
    /// They are made together, in this order.
    pub changes: Vec<Change>,
    /// The numeric varying feature whose elasticities are wanted.
    pub elasticity: Option<String>,
    /// One for each case.
    pub weights: Option<Vec<f64>>,
}

/// A label's mean chance of being first, or a change in that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// From 0 to 1.
    pub share: f64,
    /// The lower end of its 95% interval for these very cases. Only a `logit` has one.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
}

/// What [`Model::simulate`] gives. Every list is in the order of the labels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulation {
    /// The names of the labels.
    pub labels: Vec<String>,
    /// The cases.
    pub n_cases: usize,
    /// Before any change. A case that has no label counts for none.
    pub shares: Vec<Share>,
    /// With changes: the shares after them, and how far those lie from the shares before.
    pub changed: Option<[Vec<Share>; 2]>,
    /// The feature, and at `[a][b]` the percent by which the share of `a` changes for 1% more of it in
    /// `b`, before any change. It is NaN where `a` has no share.
    pub elasticities: Option<(String, Vec<Vec<f64>>)>,
}

/// The shares of one set of offers, and their slopes in a logit's parameters.
struct Totals {
    shares: Vec<f64>,
    slopes: Option<Matrix>,
}

struct Market<'a> {
    model: &'a Model,
    cases: &'a Features<'a>,
    observed: Option<&'a Scores>,
    /// They sum to 1.
    weights: Vec<f64>,
    runtime: &'a Runtime,
}

impl Market<'_> {
    fn with(&self, offers: Offers) -> Result<Features<'_>> {
        self.cases.clone().with_offers(offers)
    }

    fn totals(&self, cases: &Features, errors: Option<&ParameterErrors>) -> Result<Totals> {
        let (model, n_rows, n_labels) = (self.model, cases.n_rows(), self.model.labels().count());
        let mut shares = vec![0.0; n_labels];
        let mut slopes = errors.map(|it| Matrix::try_zeros(n_labels, it.size())).transpose()?;
        let per_case = if self.observed.is_some() { n_labels * n_labels } else { n_labels };
        for rows in memory::collect(0..n_rows)?.chunks((SLAB_CELLS / per_case).max(1)) {
            let some = (rows.len() < n_rows).then(|| cases.select(rows));
            let (some, weights) = (some.as_ref().unwrap_or(cases), &self.weights[rows[0]..]);
            let chances = match self.observed.map(|it| it.select(rows)).transpose()? {
                None => model.predict_first(some, self.runtime)?,
                own => model
                    .predict_details_given(some, own.as_ref(), self.runtime)?
                    .into_iter()
                    .map(|it| it.p_first)
                    .collect(),
            };
            let has_labels = |&at: &usize| some.offers().is_none_or(|it| !it.labels(at).is_empty());
            (0..rows.len())
                .filter(has_labels)
                .for_each(|at| add_scaled(&mut shares, weights[at], &chances[at]));
            if let Some((errors, slopes)) = errors.zip(slopes.as_mut()) {
                for part in self.slopes(errors, some, &chances, weights)? {
                    add_scaled(slopes.values_mut(), 1.0, part.values());
                }
            }
        }
        Ok(Totals { shares, slopes })
    }

    /// Those of each block of the cases.
    fn slopes(
        &self,
        errors: &ParameterErrors,
        cases: &Features,
        chances: &[Vec<f64>],
        weights: &[f64],
    ) -> Result<Vec<Matrix>> {
        let (encoder, rows) = (self.model.bind(cases)?, memory::collect(0..cases.n_rows())?);
        let of_block = |rows: &[usize]| {
            self.runtime.check()?;
            let (points, mut design) =
                (encoder.encode(rows), Matrix::try_zeros(chances[0].len(), errors.size())?);
            let mut slopes = design.clone();
            for (at, &row) in rows.iter().enumerate() {
                errors.add_slopes(
                    (&points, at),
                    &self.model.ranker.space,
                    (&chances[row], weights[row]),
                    &mut design,
                    &mut slopes,
                );
            }
            Ok(slopes)
        };
        self.runtime.install(|| rows.par_chunks(BLOCK).map(of_block).collect())
    }

    fn elasticities(
        &self,
        offers: &Offers,
        feature: &str,
        before: &[f64],
    ) -> Result<Vec<Vec<f64>>> {
        let is_smooth = |it: &crate::fit::Member| {
            it.weight == 0.0 || [Method::Logit, Method::Mixed].contains(&it.options.method)
        };
        let step = if self.model.members().iter().all(is_smooth) { SMOOTH_STEP } else { PERCENT };
        let mut all = vec![Vec::new(); before.len()];
        for label in 0..before.len() {
            let change = Change::Feature {
                label: Some(label),
                feature: feature.to_owned(),
                step: Step::Scale(1.0 + step),
            };
            let after = match described(offers, Some(label), self.model).next().is_some() {
                true => self.totals(&self.with(change.apply(offers, self.model)?)?, None)?.shares,
                false => before.to_vec(),
            };
            let lines = all.iter_mut().zip(after).zip(before);
            lines.for_each(|((line, after), before)| line.push((after / before - 1.0) / step));
        }
        Ok(all)
    }
}

impl Totals {
    fn reach(&self, label: usize, errors: Option<&ParameterErrors>) -> Option<f64> {
        Some(errors?.reach(self.slopes.as_ref()?.row(label)))
    }

    /// The intervals are of the log-odds, and so stay between 0 and 1.
    fn as_shares(&self, errors: Option<&ParameterErrors>) -> Vec<Share> {
        let of = |(label, &share): (usize, &f64)| {
            let end = |side: f64| {
                let reach = self.reach(label, errors)? / (share * (1.0 - share));
                let is_sure = !(SURE..1.0 - SURE).contains(&share);
                Some(if is_sure {
                    share
                } else {
                    sigmoid((share / (1.0 - share)).ln() + side * reach)
                })
            };
            Share { share, low: end(-1.0), high: end(1.0) }
        };
        self.shares.iter().enumerate().map(of).collect()
    }

    fn less(mut self, before: &Self, errors: Option<&ParameterErrors>) -> Vec<Share> {
        add_scaled(&mut self.shares, -1.0, &before.shares);
        self.slopes
            .iter_mut()
            .zip(&before.slopes)
            .for_each(|(own, it)| add_scaled(own.values_mut(), -1.0, it.values()));
        let of = |(label, &share): (usize, &f64)| {
            let reach = self.reach(label, errors);
            Share { share, low: reach.map(|it| share - it), high: reach.map(|it| share + it) }
        };
        self.shares.iter().enumerate().map(of).collect()
    }
}

fn normalized(weights: Option<&[f64]>, n_cases: usize) -> Result<Vec<f64>> {
    let weights = weights
        .map_or_else(|| memory::filled(1.0, n_cases), |it| memory::collect(it.iter().copied()))?;
    if weights.len() != n_cases {
        return Err(Error::Data(format!(
            "there are {n_cases} cases but {} weights",
            weights.len()
        )));
    }
    if let Some(row) = weights.iter().position(|it| !(0.0..=limits::MAX_MAGNITUDE).contains(it)) {
        let cause = format!(
            "the weight is {}; weights run from 0 to {:e}",
            weights[row],
            limits::MAX_MAGNITUDE
        );
        return Err(Error::row(row, None, cause));
    }
    match weights.iter().sum::<f64>() {
        0.0 => Err(Error::Data("shares need a case with a positive weight".into())),
        total => Ok(weights.into_iter().map(|it| it / total).collect()),
    }
}

impl Model {
    /// Each label's mean chance of being first over some cases, and what the `scenario` does to it.
    /// `observed` holds the cases' own scores so far, as for [`decide`](Self::decide).
    ///
    /// ```
    /// use labelrank::*;
    ///
    /// let runtime = Runtime::new();
    /// let pairs = Vec::from_iter((0..8).map(|at| (at / 2, at % 2)));
    /// let prices = Features::new(vec![Column::new("price", ColumnKind::Number)], 8, vec![2.0, 5.0, 3.0, 4.0, 4.0, 2.0, 1.0, 1.5])?;
    /// let trips = Features::new(Vec::new(), 4, Vec::new())?.with_offers(Offers::new(4, 2, &pairs, prices)?)?;
    /// let taken = Observations::from_ranks(2, &[1.0, 2.0, 2.0, 1.0, 2.0, 1.0, 1.0, 2.0], Unranked::Unknown, &runtime)?;
    /// let data = Dataset::new(Labels::new(["bus", "car"])?, trips.clone(), taken)?;
    /// let model = Model::fit(&data, &Options::new(Method::Logit), &runtime)?;
    ///
    /// let mut scenario = Scenario::default();
    /// scenario.changes.push(Change::parse("car:price+20%", &model)?);
    /// let [_, difference] = model.simulate(&trips, None, &scenario, &runtime)?.changed.unwrap();
    /// assert!(difference[1].share < 0.0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn simulate(
        &self,
        cases: &Features,
        observed: Option<&Scores>,
        scenario: &Scenario,
        runtime: &Runtime,
    ) -> Result<Simulation> {
        let (n_cases, n_labels) = (cases.n_rows(), self.labels().count());
        let weights = normalized(scenario.weights.as_deref(), n_cases)?;
        let feature =
            scenario.elasticity.as_ref().map(|it| column_of(self, it, "elasticity")).transpose()?;
        if let Some(column) = feature.filter(|it| it.is_coded()) {
            return Err(Error::option(
                "elasticity",
                format!("names {:?}, which is no number", column.name()),
            ));
        }
        self.bind(cases)?;
        let (market, errors) =
            (Market { model: self, cases, observed, weights, runtime }, self.parameter_errors());
        let changed = (!scenario.changes.is_empty()).then(|| {
            let offers =
                cases.offers().cloned().map_or_else(|| all_offered(n_cases, n_labels), Ok)?;
            market.with(
                scenario.changes.iter().try_fold(offers, |offers, it| it.apply(&offers, self))?,
            )
        });
        let (changed, before) = (changed.transpose()?, market.totals(cases, errors)?);
        let after = changed.map(|it| market.totals(&it, errors)).transpose()?;
        let elasticities = feature.zip(cases.offers()).map(|(it, offers)| {
            market
                .elasticities(offers, it.name(), &before.shares)
                .map(|all| (it.name().to_owned(), all))
        });
        Ok(Simulation {
            labels: self.labels().names().to_vec(),
            n_cases,
            shares: before.as_shares(errors),
            changed: after.map(|it| [it.as_shares(errors), it.less(&before, errors)]),
            elasticities: elasticities.transpose()?,
        })
    }

    /// `None` also if some label is ranked by its likeness to others, whose error is not known.
    fn parameter_errors(&self) -> Option<&ParameterErrors> {
        let space = &self.ranker.space;
        let is_known = |label: usize| space.lender(label) < space.n_trained;
        let are_known = (0..self.labels().count()).all(is_known) && self.ranker.rare.is_empty();
        self.coefficients().filter(|_| are_known)?.parameters.as_ref()
    }
}

fn all_offered(n_cases: usize, n_labels: usize) -> Result<Offers> {
    limits::check_table(n_cases, n_labels)?;
    let pairs = memory::collect((0..n_cases * n_labels).map(|at| (at / n_labels, at % n_labels)))?;
    Offers::new(n_cases, n_labels, &pairs, Features::new(Vec::new(), pairs.len(), Vec::new())?)
}
