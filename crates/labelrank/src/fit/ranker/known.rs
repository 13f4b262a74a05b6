//! From a stranger's forecast to that for a unit whose earlier results are known.

use std::cell::LazyCell;
use std::rc::Rc;
use std::sync::Arc;

use super::Ranker;
use crate::data::{Known, Points};
use crate::features::ScoreScale;
use crate::forecast::{Correlations, Forecast, LabelSpace, Need, Predictor};
use crate::math::{Matrix, sigmoid};
use crate::methods::{GaussianProcess, MixedLogit};
use crate::parts::{Chances, TastePredictor};

/// Fills the forecast for one query, given what `learn` made of its unit's results.
type Update<'a, T> = Box<dyn FnMut(&mut Predictor, &T, &Points, Need, &mut Forecast) + 'a>;

/// Consecutive queries of one unit share what is learned of it.
fn by_unit<'a, T: 'a>(
    mut stranger: Predictor<'a>,
    mut learn: impl FnMut(&mut Predictor, &Known, &mut Forecast) -> T + 'a,
    mut update: Update<'a, T>,
) -> Predictor<'a> {
    let mut last = None::<(Arc<Known>, T)>;
    Box::new(move |queries, need, forecast, emit| {
        if queries.known.iter().all(Option::is_none) {
            return stranger(queries, need, forecast, emit);
        }
        for (row, known) in queries.known.iter().enumerate() {
            let query = queries.select(&[row]);
            let Some(known) = known else {
                stranger(&query, need, forecast, emit);
                continue;
            };
            last.take_if(|last| !Arc::ptr_eq(&last.0, known));
            let (_, learned) =
                last.get_or_insert_with(|| (known.clone(), learn(&mut stranger, known, forecast)));
            update(&mut stranger, learned, &query, need, forecast);
            forecast.is_known = true;
            emit(forecast);
            forecast.is_known = false;
            forecast.first.clear();
        }
    })
}

impl Ranker {
    /// With its weight, which is 0 if it only serves known units.
    pub fn mixed(&self) -> Option<(f64, &MixedLogit)> {
        self.members.iter().find_map(|(weight, fitted)| Some((*weight, fitted.mixed()?)))
    }

    pub fn process(&self) -> Option<&GaussianProcess> {
        self.members.iter().find_map(|(_, fitted)| fitted.process())
    }

    /// Whether a unit's other rows can change a forecast.
    pub fn knows_units(&self) -> bool {
        self.mixed().is_some() || self.process().is_some_and(GaussianProcess::has_units)
    }

    /// The correlation of each two labels' scores in one case, if a member models it.
    pub(super) fn correlations(&self) -> Option<Arc<Correlations>> {
        self.correlations
            .get_or_init(|| self.process()?.correlations(&self.space).map(Arc::new))
            .clone()
    }

    pub(super) fn knowing<'a>(&'a self, stranger: Predictor<'a>) -> Predictor<'a> {
        match (self.mixed(), self.process().zip(self.scoring.as_ref())) {
            (Some((weight, mixed)), _) => by_tastes(stranger, mixed, weight, &self.space),
            (_, Some((process, scoring))) if process.has_units() => {
                by_residuals(stranger, process, scoring.scale, &self.space)
            }
            _ => stranger,
        }
    }
}

/// A person's own chances, with what the other members know beyond `mixed` as far as the person is
/// still a stranger. That goes in as a factor on the odds; or as a mixture, where the chances must
/// keep to a direction in some feature.
fn by_tastes<'a>(
    stranger: Predictor<'a>,
    mixed: &'a MixedLogit,
    weight: f64,
    space: &'a LabelSpace,
) -> Predictor<'a> {
    let tastes = Rc::new(LazyCell::new(|| TastePredictor::new(&mixed.population, space)));
    let shared = tastes.clone();
    let learn = move |_: &mut Predictor, known: &Known, _: &mut Forecast| shared.person(known);
    by_unit(
        stranger,
        learn,
        Box::new(move |stranger, person, query, _, forecast| {
            stranger(query, Need::Both, forecast, &mut |_| {});
            let (offered, doubt) = (query.offered(0, space.mixes.len()), tastes.doubt(person));
            let (blend, all_first) = (forecast.pairwise.clone(), forecast.first_chances());
            let Chances { first, pairwise } = tastes.chances(person, query, 0);
            let usual = (weight < 1.0 && !mixed.population.terms.has_signs())
                .then(|| tastes.chances(&tastes.stranger, query, 0));
            let share = (1.0 - weight) * doubt.powi(4);
            let of_slot = |slot: usize| match (&usual, all_first[offered.label(slot)]) {
                (Some(usual), all) => {
                    first[slot] * (all.max(1e-12) / usual.first[slot].max(1e-12)).powf(doubt)
                }
                (None, all) => first[slot] + share * (all - first[slot]),
            };
            let log_odds = |chance: f64| (chance.max(1e-12) / (1.0 - chance).max(1e-12)).ln();
            mixed.fill(
                forecast,
                offered,
                &Vec::from_iter((0..offered.count).map(of_slot)),
                |a, b| {
                    let (own, all) =
                        (pairwise.row(a)[b], blend.probability(offered.label(a), offered.label(b)));
                    match &usual {
                        Some(usual) => sigmoid(
                            log_odds(own)
                                + doubt * (log_odds(all) - log_odds(usual.pairwise.row(a)[b])),
                        ),
                        None => own + share * (all - own),
                    }
                },
            );
        }),
    )
}

/// The draws move as the unit's other rows lay from their own forecasts.
fn by_residuals<'a>(
    stranger: Predictor<'a>,
    process: &'a GaussianProcess,
    scale: ScoreScale,
    space: &'a LabelSpace,
) -> Predictor<'a> {
    let learn = move |stranger: &mut Predictor, known: &Known, forecast: &mut Forecast| {
        let mut residuals = vec![(0.0, 0.0); space.mixes.len()];
        let mut rows = known.scores.iter().flat_map(Matrix::rows).zip(&known.counts);
        stranger(&known.points, Need::Ranks, forecast, &mut |said| {
            let Some((scores, count)) = rows.next() else { return };
            for ((sums, score), mean) in residuals
                .iter_mut()
                .zip(scores)
                .zip(&said.outcomes.scores)
                .filter(|it| !it.0.1.is_nan())
            {
                *sums = (sums.0 + count, sums.1 + count * (scale.bound(*score) - mean));
            }
        });
        residuals.iter_mut().for_each(|it| it.1 /= it.0.max(1.0));
        process.given(space, &residuals)
    };
    by_unit(
        stranger,
        learn,
        Box::new(move |stranger, moves: &Vec<[f64; 2]>, query, need, forecast| {
            stranger(query, Need::Draws, forecast, &mut |_| {});
            let (means, outcomes) = (forecast.outcomes.scores.clone(), &mut forecast.outcomes);
            for (draw, weight) in
                outcomes.draws.chunks_exact_mut(moves.len()).zip(&outcomes.weights)
            {
                for (label, (score, [shift, factor])) in draw.iter_mut().zip(moves).enumerate() {
                    let moved =
                        scale.possible(means[label] + shift + factor * (*score - means[label]));
                    outcomes.scores[label] += weight * (moved - std::mem::replace(score, moved));
                }
            }
            outcomes.scores.iter_mut().for_each(|score| *score = scale.bound(*score));
            let n_draws = outcomes.weights.len() as f64;
            forecast.follow_outcomes(need, scale.direction, n_draws);
            forecast.restrict(query.offered(0, moves.len()), need);
        }),
    )
}
