//! What produced one prediction.

use serde::Serialize;

use super::Model;
use crate::data::{Features, Matrix, Observation, Order, Shape};
use crate::evidence::{Evidence, Need, Pairwise};
use crate::ranker::{Learner, Local, Space};
use crate::{Error, Method, Result, Runtime};

/// One prediction and its grounds. Tables and lists of ranks are in the order of `labels`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The model's labels.
    pub labels: Vec<String>,
    /// The predicted labels, best first.
    pub order: Vec<String>,
    /// The shortlist, if the model is calibrated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortlist: Option<Vec<String>>,
    /// Each label's best and worst plausible rank, if the model is calibrated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Vec<[u16; 2]>>,
    /// The probability that each label beats each other.
    pub pairwise: Pairwise,
    /// Each two labels that are adjacent in the order, least certain first.
    pub closest_calls: Vec<CloseCall>,
    /// What each of the model's members says.
    pub members: Vec<MemberExplanation>,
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
}

impl Model {
    /// Explains the prediction for one row of `features`, counting from 0.
    pub fn explain(
        &self,
        features: &Features,
        row: usize,
        runtime: &Runtime,
    ) -> Result<Explanation> {
        if row >= features.n_rows() {
            return Err(Error::Data(format!(
                "there is no such row: the table has {}",
                features.n_rows()
            )));
        }
        let query = self.encoder(features)?.encode(&[row]);
        let mut space = Space::new(self.labels().count());
        let mut predictions = Vec::new();
        self.body.ranker.run(&query, Need::Both, &mut space, &mut |evidence| {
            predictions.push(self.details(evidence))
        });
        let prediction = predictions.swap_remove(0);

        let (order, names) = (prediction.ranks.to_order(), self.labels().names());
        let call = |pair: &[usize]| CloseCall {
            winner: names[pair[0]].clone(),
            loser: names[pair[1]].clone(),
            probability: prediction.pairwise.probability(pair[0], pair[1]),
        };
        let mut closest_calls: Vec<CloseCall> = order.as_slice().windows(2).map(call).collect();
        closest_calls.sort_by(|a, b| a.probability.total_cmp(&b.probability));

        let mut members = Vec::new();
        for (member, (weight, learner)) in self.members().iter().zip(&self.body.ranker.learners) {
            runtime.check()?;
            learner.run(&query, Need::Both, &mut space, &mut |evidence| {
                members.push(self.explain_member(
                    member.options.method,
                    *weight,
                    learner,
                    &query,
                    evidence,
                ));
            });
        }
        let confidence = prediction.confidence.as_ref();
        Ok(Explanation {
            labels: names.to_vec(),
            order: self.name_all(order.as_slice()),
            shortlist: confidence.map(|confidence| self.name_all(&confidence.shortlist)),
            intervals: confidence.map(|all| {
                all.intervals.iter().map(|ranks| [*ranks.start(), *ranks.end()]).collect()
            }),
            pairwise: prediction.pairwise,
            closest_calls,
            members,
        })
    }

    fn explain_member(
        &self,
        method: Method,
        weight: f64,
        learner: &Learner,
        query: &Matrix,
        evidence: &Evidence,
    ) -> MemberExplanation {
        let all = 0..self.labels().count();
        let costs_of =
            |label| all.clone().map(|position| evidence.costs.at(position, label)).collect();
        MemberExplanation {
            method,
            weight,
            order: self.name_all(Order::from_ranks(&evidence.ranks).as_slice()),
            pairwise: evidence.pairwise.clone(),
            costs: learner.decodes_by_assignment().then(|| all.clone().map(costs_of).collect()),
            neighbors: learner
                .as_local()
                .map_or_else(Vec::new, |local| self.training_rows(local, query)),
        }
    }

    fn training_rows(&self, local: &Local, query: &Matrix) -> Vec<TrainingRow> {
        let mut neighbors = local.neighbors(query);
        neighbors.sort_by(|a, b| b.0.weight.total_cmp(&a.0.weight));
        let name_chain =
            |chain: &Vec<Vec<usize>>| chain.iter().map(|class| self.name_all(class)).collect();
        let rows = neighbors.into_iter().map(|(neighbor, distance)| TrainingRow {
            row: self.body.source_rows[neighbor.row] as usize,
            id: self.body.ids.get(neighbor.row).cloned(),
            weight: neighbor.weight,
            distance,
            ranking: chains(local.rows.row(neighbor.row)).iter().map(name_chain).collect(),
        });
        rows.collect()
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
