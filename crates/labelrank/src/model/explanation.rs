//! What produced one prediction.

use serde::Serialize;

use super::Model;
use crate::base::{Error, Result, Runtime, memory};
use crate::data::{Features, Observation, Order, Points, Scores, Shape};
use crate::forecast::{Decoder, Forecast, Need, Pairwise, RankBy};
use crate::math::Matrix;
use crate::methods::{Fitted, Method};

/// One prediction and its grounds. Tables and lists of ranks are in the order of `labels`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The model's labels.
    pub labels: Vec<String>,
    /// The available labels, best first.
    pub order: Vec<String>,
    /// Each label's chance of being best.
    pub p_first: Vec<f64>,
    /// The shortlist, if the model is calibrated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortlist: Option<Vec<String>>,
    /// Each label's best and worst plausible rank, if the model is calibrated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Vec<[u16; 2]>>,
    /// Each label's expected score, if the model learned scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<Vec<f64>>,
    /// Each label's expected cost, if the model learned costs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub costs: Option<Vec<f64>>,
    /// The probability that each label beats each other.
    pub pairwise: Pairwise,
    /// Each two labels that are adjacent in the order, least certain first.
    pub closest_calls: Vec<CloseCall>,
    /// The words of the case's text that mattered most, if it has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Word>,
    /// The conditions that lead to the case's leaf, if the model is a tree.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
    /// The earlier rows of its unit and its own scores, which the prediction follows.
    pub n_results: usize,
    /// Its unit's tastes, if it has results and the model has [tastes](Model::tastes).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tastes: Vec<OwnTaste>,
    /// What each of the model's members says of a stranger.
    pub members: Vec<MemberExplanation>,
}

/// One taste of a known unit.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OwnTaste {
    /// The feature's or the label's name.
    pub name: String,
    /// Its mean, given the unit's results.
    pub mean: f64,
    /// Its standard deviation, given those.
    pub spread: f64,
    /// The mean of all units.
    pub usual: f64,
}

const MAX_WORDS: usize = 12;

/// A word, or two adjacent ones, in a case's text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Word {
    /// The column of text.
    pub column: String,
    /// In lower case.
    pub word: String,
    /// Its TF-IDF weight in the text.
    pub weight: f64,
    /// What it adds to the first label's lead in the `sparse` member, if the model has one. Words
    /// are listed by the size of this, and otherwise by weight.
    pub effect: Option<f64>,
}

/// The decision to put one label directly above another.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CloseCall {
    /// The label put above.
    pub winner: String,
    /// The label put below.
    pub loser: String,
    /// The probability that this is right.
    pub probability: f64,
}

/// What one member of a model says about a query.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MemberExplanation {
    /// Its method.
    pub method: Method,
    /// Its share of the blend.
    pub weight: f64,
    /// Its own order of the labels, best first.
    pub order: Vec<String>,
    /// Its own expected scores, if it learned scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<Vec<f64>>,
    /// Its own pairwise probabilities.
    pub pairwise: Pairwise,
    /// For a method that decodes by assignment: for each label, the cost of each rank.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub costs: Option<Vec<Vec<f64>>>,
    /// All the training rows that it used, heaviest first; none for a global model.
    pub neighbors: Vec<TrainingRow>,
}

/// A training row that bore on a prediction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TrainingRow {
    /// Its place among the rows of the training data, counting from 0.
    pub row: usize,
    /// Its id, if the data had ids.
    pub id: Option<String>,
    /// Its votes, with its row weight included.
    pub weight: f64,
    /// Its distance from the query, for a nearest neighbor.
    pub distance: Option<f64>,
    /// What it says, as chains of tie classes, best first. Only loose pairs need more than one
    /// chain. The labels outside a top-k list are its last class.
    pub ranking: Vec<Vec<Vec<String>>>,
    /// Each label's score, where it was observed, if the member learned scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<Vec<Option<f64>>>,
}

impl Model {
    /// Explains the prediction for one row of `features`, counting from 0.
    pub fn explain(
        &self,
        features: &Features,
        row: usize,
        runtime: &Runtime,
    ) -> Result<Explanation> {
        self.explain_given(features, row, None, runtime)
    }

    /// The same, given each row's own scores so far. The members speak as of a stranger.
    pub fn explain_given(
        &self,
        features: &Features,
        row: usize,
        observed: Option<&Scores>,
        runtime: &Runtime,
    ) -> Result<Explanation> {
        self.check_has_pairs()?;
        if row >= features.n_rows() {
            return Err(Error::Data(format!(
                "there is no such row: the table has {}",
                features.n_rows()
            )));
        }
        let observed = self
            .own_results(observed, features.n_rows())?
            .map(|it| it.select(&[row]))
            .transpose()?;
        let (features, observed) = (features.select(&[row]), observed.as_ref());
        let prediction = self.predict_details_given(&features, observed, runtime)?.swap_remove(0);
        let n_results = features.history().map_or(0, |it| it.n_results(0))
            + observed.map_or(0, |it| it.row(0).iter().filter(|it| !it.is_nan()).count());
        let mut tastes = Vec::new();
        if let Some(all) = self.tastes().filter(|_| n_results > 0) {
            let own = self.predict_tastes(&features, None, runtime)?.swap_remove(0);
            tastes.extend(all.tastes.into_iter().zip(own).map(|(it, [mean, spread])| OwnTaste {
                name: it.name,
                mean,
                spread,
                usual: it.mean,
            }));
        }
        let query = self.bind(&features)?.encode(&[0]);

        let (order, names) =
            (self.offered_order(&prediction.ranks.0, &query), self.labels().names());
        let call = |pair: &[usize]| CloseCall {
            winner: names[pair[0]].clone(),
            loser: names[pair[1]].clone(),
            probability: prediction.pairwise.probability(pair[0], pair[1]),
        };
        let mut closest_calls: Vec<CloseCall> = order.windows(2).map(call).collect();
        closest_calls.sort_by(|a, b| a.probability.total_cmp(&b.probability));

        let mut members = Vec::new();
        for member in 0..self.members.len() {
            runtime.check()?;
            members.push(self.explain_member(member, &query)?);
        }
        let confidence = prediction.confidence.as_ref();
        Ok(Explanation {
            n_results,
            tastes,
            conditions: self.conditions(query.row(0)),
            labels: names.to_vec(),
            order: self.name_all(&order),
            p_first: prediction.p_first,
            shortlist: confidence.map(|confidence| self.name_all(&confidence.shortlist)),
            intervals: confidence.map(|all| {
                all.intervals.iter().map(|ranks| [*ranks.start(), *ranks.end()]).collect()
            }),
            scores: prediction.scores,
            costs: prediction.costs,
            pairwise: prediction.pairwise,
            closest_calls,
            words: order.first().map(|&pick| self.words(&query, pick)).unwrap_or_default(),
            members,
        })
    }

    fn words(&self, query: &Points, pick: usize) -> Vec<Word> {
        let word = |&(at, weight): &(u32, f32)| {
            let ((column, word), weight) = (self.encoding.term(at as usize)?, f64::from(weight));
            let effect =
                self.ranker.members.iter().find_map(|it| it.1.sparse_effect(at as usize, pick));
            Some(Word {
                column: column.into(),
                word: word.into(),
                weight,
                effect: effect.map(|it| it * weight),
            })
        };
        let mut words = Vec::from_iter(query.sparse_row(0).iter().filter_map(word));
        let size = |word: &Word| word.effect.map_or(word.weight, f64::abs);
        words.sort_by(|a, b| size(b).total_cmp(&size(a)));
        words.truncate(MAX_WORDS);
        words
    }

    fn offered_order(&self, ranks: &[u16], query: &Points) -> Vec<usize> {
        let mut order = Order::from_ranks(ranks).0;
        order.truncate(query.offered(0, ranks.len()).count);
        order
    }

    fn explain_member(&self, index: usize, query: &Points) -> Result<MemberExplanation> {
        let member = &self.members[index];
        let neighbors = self.training_rows(self.ranker.members[index].1.as_ref(), query)?;
        let n_labels = self.labels().count();
        memory::require_for::<u8>(2 * self.ranker.working_bytes(1))?;
        let mut forecast = Forecast::new(n_labels);
        self.ranker.member_predictor(index)(query, Need::Both, &mut forecast, &mut |_| {});
        if let Some(direction) = self.direction() {
            forecast.rank_by_scores(direction);
        }
        let order = self.offered_order(Decoder::default().ranks(&forecast), query);
        let costs_of =
            |label| (0..n_labels).map(|position| forecast.costs.at(position, label)).collect();
        let has_costs = matches!(forecast.rank_by, RankBy::Costs(_));
        Ok(MemberExplanation {
            method: member.options.method,
            weight: member.weight,
            order: self.name_all(&order),
            costs: has_costs.then(|| (0..n_labels).map(costs_of).collect()),
            scores: Some(forecast.outcomes.scores).filter(|scores| !scores.is_empty()),
            pairwise: forecast.pairwise,
            neighbors,
        })
    }

    fn training_rows(&self, fitted: &dyn Fitted, query: &Matrix) -> Result<Vec<TrainingRow>> {
        let Some(rows) = fitted.rows() else { return Ok(Vec::new()) };
        memory::require_for::<u8>(2 * fitted.working_bytes(1))?;
        let mut neighbors = fitted.neighbors(query.values());
        neighbors.sort_by(|a, b| b.0.weight.total_cmp(&a.0.weight));
        // Each row names every label, as a string in a list of its own.
        let names = self.labels().names().iter().map(|name| name.len() + 128).sum::<usize>();
        memory::require_for::<u8>(neighbors.len() * (names + size_of::<TrainingRow>()))?;
        let name_chain =
            |chain: &Vec<Vec<usize>>| chain.iter().map(|class| self.name_all(class)).collect();
        let named = neighbors.into_iter().map(|(neighbor, distance)| TrainingRow {
            row: self.source_rows[fitted.training_row(neighbor.row)] as usize,
            id: self.ids.get(fitted.training_row(neighbor.row)).cloned(),
            weight: neighbor.weight,
            distance,
            ranking: chains(rows.row(neighbor.row)).iter().map(name_chain).collect(),
            scores: fitted.scores().map(|all| {
                all.row(neighbor.row)
                    .iter()
                    .map(|&score| (!score.is_nan()).then_some(score))
                    .collect()
            }),
        });
        Ok(named.collect())
    }

    fn name_all(&self, labels: &[usize]) -> Vec<String> {
        labels.iter().map(|&label| self.labels().names()[label].clone()).collect()
    }
}

/// A loose row becomes one chain for each preference that does not follow from the others.
fn chains(row: Observation) -> Vec<Vec<Vec<usize>>> {
    if row.shape() != Shape::Loose {
        return row.classes().into_iter().collect();
    }
    let labels = 0..row.n_labels();
    let class =
        |label: usize| labels.clone().filter(|&other| row.ties(label, other)).collect::<Vec<_>>();
    let leads_class = |label: usize| !(0..label).any(|other| row.ties(label, other));
    let is_direct = |winner, loser| {
        !labels.clone().any(|between| row.beats(winner, between) && row.beats(between, loser))
    };
    let direct = row.pairs().filter(|&(winner, loser)| {
        leads_class(winner) && leads_class(loser) && is_direct(winner, loser)
    });
    direct.map(|(winner, loser)| vec![class(winner), class(loser)]).collect()
}
