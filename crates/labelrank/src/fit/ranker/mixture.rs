//! A blend's forecast: the mixture of its members', by their weights.

use super::Ranker;
use super::corrected::shift_pairs;
use crate::data::Points;
use crate::forecast::{
    Decoder, Forecast, LabelSpace, MAX_DRAWS, Need, Outcomes, Predictor, RankBy, UtilityVotes, thin,
};
use crate::methods::Fitted;

/// What a fitted method says about the labels that each query is offered.
pub(super) fn among<'a>(fitted: &'a dyn Fitted, space: &'a LabelSpace) -> Predictor<'a> {
    let predictor = fitted.predictor(space);
    restricted(if fitted.reads_labels() { predictor } else { space.extend(predictor) })
}

/// Marks the labels that are not offered to a query.
fn restricted(mut inner: Predictor) -> Predictor {
    Box::new(move |queries, need, forecast, emit| {
        if queries.offers.is_none() {
            return inner(queries, need, forecast, emit);
        }
        let mut row = 0;
        inner(queries, need, forecast, &mut |forecast| {
            forecast.restrict(queries.offered(row, forecast.n_labels()), need);
            row += 1;
            emit(forecast);
        })
    })
}

/// The weighted sums of what the members say of one query. Parts that are not needed stay empty.
#[derive(Clone, Default)]
struct Sums {
    pairs: Vec<f64>,
    /// Where only a ranking is needed, members with utilities add to these in place of the pairs.
    votes: UtilityVotes,
    first: Vec<f64>,
    scores: Vec<f64>,
    /// The scores of the members that learned them, which in a file of format 2 may not be all.
    learned: Vec<f64>,
}

fn add(sums: &mut Vec<f64>, weight: f64, terms: &[f64]) {
    sums.resize(terms.len(), 0.0);
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
}

impl Ranker {
    /// Where labels have offers, a blend of orders also averages its members' chances of being
    /// first, which so stay monotone in a price.
    pub(super) fn predictor<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        let members = self
            .members
            .iter()
            .take_while(|it| it.0 > 0.0)
            .map(|(weight, fitted)| (*weight, among(&**fitted, space)));
        let (mut members, scoring) = (Vec::from_iter(members), self.scoring.as_ref());
        if members.len() == 1 && scoring.is_none() && self.correction.is_none() {
            return members.remove(0).1;
        }
        let mut predict_costs =
            scoring.and_then(|it| it.costs.as_ref()).map(|it| it.predictor(space));
        let (n_labels, mut block, mut costs) = (space.mixes.len(), Vec::<Sums>::new(), Vec::new());
        let mut decoder = Decoder::default();
        restricted(Box::new(move |queries, need, forecast, emit| {
            let has_first = scoring.is_none() && (queries.offers.is_some() || self.ranks_by_first);
            let own_need =
                if scoring.is_none() || need.pairwise() { Need::Pairwise } else { Need::Ranks };
            let only_votes = need == Need::Ranks
                && scoring.is_none()
                && !has_first
                && self.correction.is_none()
                && space.is_plain();
            block.resize(queries.height(), Sums::default());
            for Sums { pairs, votes, first, scores, learned } in &mut block {
                votes.clear();
                [pairs, first, scores, learned].into_iter().for_each(Vec::clear);
            }
            // A member that is no blend leaves these as they are.
            forecast.first.clear();
            for (at, (weight, predict)) in members.iter_mut().enumerate() {
                let (weight, mut block) = (*weight, block.iter_mut());
                let is_brief = only_votes && self.members[at].1.has_utilities();
                predict(queries, if is_brief { need } else { own_need }, forecast, &mut |said| {
                    let Some(sums) = block.next() else { return };
                    if is_brief {
                        sums.votes.add(weight, &said.utilities, &mut sums.pairs);
                    } else if own_need.pairwise() {
                        add(&mut sums.pairs, weight, said.pairwise.as_slice());
                    }
                    if has_first {
                        add(&mut sums.first, weight, &said.first_chances());
                    }
                    said.first.clear();
                    add(&mut sums.scores, weight, &said.outcomes.scores);
                    if scoring.is_some_and(|it| it.tells_level(at)) {
                        add(&mut sums.learned, weight, &said.outcomes.scores);
                    }
                });
            }
            predict_costs.iter_mut().for_each(|predict| predict(queries, &mut costs));
            for (query, sums) in block.iter_mut().enumerate() {
                forecast.rank_by = RankBy::Pairwise;
                match self.correction.as_ref().map(|it| it.shifts(queries, query)) {
                    Some(shifts) if scoring.is_some() => {
                        let costs = costs.chunks_mut(n_labels).nth(query).unwrap_or_default();
                        self.shift_outcomes(&shifts, &mut sums.scores, costs);
                    }
                    Some(shifts) => {
                        shift_pairs(&shifts, n_labels, &mut sums.pairs, &mut sums.first)
                    }
                    None => {}
                }
                if let Some(scoring) = scoring {
                    let mut outcomes = std::mem::take(&mut forecast.outcomes);
                    scoring.settle(&mut sums.scores, &sums.learned);
                    outcomes.start(sums.scores.iter().copied());
                    outcomes.costs.clear();
                    outcomes.costs.extend(costs.iter().skip(query * n_labels).take(n_labels));
                    if need.draws() {
                        self.draw(&mut members, &queries.select(&[query]), forecast, &mut outcomes);
                    }
                    outcomes.correlations = need.draws().then(|| self.correlations()).flatten();
                    forecast.outcomes = outcomes;
                    forecast.rank_by_scores(scoring.scale.direction);
                } else if self.ranks_by_first {
                    forecast.set_utilities(sums.first.iter().map(|chance| chance.max(1e-300).ln()));
                }
                if only_votes {
                    let standing = |label| sums.votes.standing(label, n_labels, &sums.pairs);
                    forecast.set_center(decoder.by_standing(n_labels, standing));
                } else if own_need.pairwise() {
                    forecast.pairwise.fill(|a, b| sums.pairs[a * n_labels + b].min(1.0));
                }
                forecast.first.clone_from(&sums.first);
                emit(forecast);
            }
        }))
    }

    /// Adds the draws of one query to `outcomes`, which hold its expected scores.
    fn draw(
        &self,
        members: &mut [(f64, Predictor)],
        query: &Points,
        scratch: &mut Forecast,
        outcomes: &mut Outcomes,
    ) {
        let Some(scoring) = &self.scoring else { return };
        let empty = || Outcomes { scores: outcomes.scores.clone(), ..Outcomes::default() };
        let (mut all, mut rows, mut most) = (empty(), empty(), MAX_DRAWS);
        let is_mixed = members.len() > 1 && scoring.drawing.is_none();
        // Which runs fail together differs from case to case, and only nearby rows know how.
        let shaping = self
            .members
            .iter()
            .position(|it| it.1.keeps_rows())
            .filter(|_| is_mixed && scoring.scale.cutoff.is_some());

        for (at, (weight, predict)) in members.iter_mut().enumerate() {
            if scoring.drawing.is_none_or(|only| only == at) {
                predict(query, Need::Draws, scratch, &mut |said| {
                    most = most.max(said.outcomes.weights.len());
                    for (share, draw) in said.outcomes.draws() {
                        all.add_draw(*weight * share, draw.iter().copied());
                        if shaping == Some(at) {
                            rows.add_draw(share, draw.iter().copied());
                        }
                    }
                });
            }
        }
        if shaping.is_some() {
            rows.take_margins_of(&all);
            all = rows;
        }
        thin(all.draws(), most)
            .for_each(|(weight, draw)| outcomes.add_draw(weight, draw.iter().copied()));
        if scoring.scale.cutoff.is_none() {
            self.kinship.iter().for_each(|kinship| kinship.share_draws(outcomes, &scoring.scale));
            outcomes.center_draws(&scoring.scale);
        }
    }
}
