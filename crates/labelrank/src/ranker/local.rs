//! A neighborhood joined to an aggregation, with the training rows that both refer to.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use super::Space;
use crate::aggregation::{Aggregation, Tally};
use crate::data::{Matrix, Observations};
use crate::evidence::{Evidence, Need, Pairwise};
use crate::neighborhood::{Forest, Neighbor, Search, weigh};
use crate::training::Training;
use crate::{Aggregate, Method, NeighborWeights, Options, Result, Runtime, stored};

#[derive(BorshSerialize, BorshDeserialize)]
enum Neighborhood {
    Nearest {
        search: Search,
        k: usize,
        #[borsh(serialize_with = "stored::write", deserialize_with = "stored::read")]
        weights: NeighborWeights,
    },
    Leaves {
        forest: Forest,
        leaf_size: usize,
    },
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Local {
    neighborhood: Neighborhood,
    aggregation: Aggregation,
    #[borsh(serialize_with = "Observations::write", deserialize_with = "Observations::read")]
    pub rows: Observations,
    row_weights: Option<Vec<f64>>,
    /// The whole training set's win shares.
    #[borsh(serialize_with = "Pairwise::write", deserialize_with = "Pairwise::read")]
    shares: Pairwise,
}

/// The aggregation of a local method.
pub(crate) fn aggregation(options: &Options) -> Aggregation {
    let kind = match options.method {
        Method::Lwd => Aggregate::Interval,
        Method::Pl => Aggregate::Pl,
        Method::Mallows => Aggregate::Mallows,
        Method::Forest => options.aggregate,
        _ => Aggregate::Vote,
    };
    Aggregation::new(kind, options)
}

impl Local {
    /// Runs in the caller's thread pool.
    pub fn fit(training: &Training, options: &Options, runtime: &Runtime) -> Result<Self> {
        let build = || -> Result<Neighborhood> {
            Ok(if options.method == Method::Forest {
                let (n_trees, leaf_size) =
                    (options.trees.unwrap_or(1), options.leaf_size.unwrap_or(1));
                let forest = Forest::grow(training, n_trees, leaf_size, options.seed, runtime)?;
                Neighborhood::Leaves { forest, leaf_size }
            } else {
                let search = Search::new(Arc::clone(&training.points), options.distance);
                Neighborhood::Nearest {
                    search,
                    k: options.neighbors.unwrap_or(1),
                    weights: options.neighbor_weights,
                }
            })
        };
        let (rows, row_weights) = (training.observations.clone(), training.weights.clone());
        let (neighborhood, tally) =
            rayon::join(build, || Tally::of(&rows, row_weights.as_deref(), runtime));
        Ok(Self {
            neighborhood: neighborhood?,
            aggregation: aggregation(options),
            shares: tally?.shares(),
            rows,
            row_weights,
        })
    }

    pub fn restore(&self, width: usize, n_labels: usize, n_rows: usize) -> bool {
        let are_weights = |weights: &Vec<f64>| {
            weights.len() == n_rows && weights.iter().all(|w| (1e-31..=1e9).contains(w))
        };
        n_rows > 0
            && self.rows.n_rows() == n_rows
            && self.rows.is_intact(n_labels)
            && self.row_weights.as_ref().is_none_or(are_weights)
            && self.shares.is_intact(n_labels)
            && match &self.neighborhood {
                Neighborhood::Nearest { search, k, .. } => *k > 0 && search.restore(n_rows, width),
                Neighborhood::Leaves { forest, .. } => forest.is_intact(n_rows, width),
            }
    }

    pub fn decodes_by_assignment(&self) -> bool {
        self.aggregation.kind == Aggregate::Interval
    }

    pub fn locality_order(&self, queries: &Matrix) -> Option<Vec<usize>> {
        let Neighborhood::Nearest { search, .. } = &self.neighborhood else { return None };
        search.locality_order(queries)
    }

    pub fn run(
        &self,
        queries: &Matrix,
        need: Need,
        space: &mut Space,
        emit: &mut dyn FnMut(&Evidence),
    ) {
        let Space { evidence, search: search_space, leaves, neighbors, aggregation, .. } = space;
        let mut aggregate = |neighbors: &mut [Neighbor]| {
            Neighbor::apply_row_weights(neighbors, self.row_weights.as_deref());
            self.aggregation.run(&self.rows, neighbors, &self.shares, need, aggregation, evidence);
            emit(evidence);
        };
        match &self.neighborhood {
            Neighborhood::Nearest { search, k, weights } => {
                let found = search.nearest(queries.values(), *k, &|_, _| true, search_space);
                self.rows
                    .prefetch(found.iter().flat_map(|nearest| nearest.hits()).map(|hit| hit.row));
                for nearest in found {
                    weigh(nearest.hits(), *weights, search.distance(), neighbors);
                    aggregate(neighbors);
                }
            }
            Neighborhood::Leaves { forest, leaf_size } => {
                for query in queries.rows() {
                    forest.neighbors(query, *leaf_size, self.rows.n_rows(), leaves, neighbors);
                    aggregate(neighbors);
                }
            }
        }
    }

    /// The weighted rows behind the prediction for one query, with their distances if it has any.
    pub fn neighbors(&self, query: &Matrix) -> Vec<(Neighbor, Option<f64>)> {
        let mut space = Space::new(self.rows.n_labels());
        self.run(query, Need::Pairwise, &mut space, &mut |_| {});
        let mut distances = Vec::new();
        if let Neighborhood::Nearest { search, k, .. } = &self.neighborhood {
            let nearest = search.nearest(query.values(), *k, &|_, _| true, &mut space.search);
            distances.extend(nearest[0].hits().iter().map(|hit| hit.distance(search.distance())));
        }
        space
            .neighbors
            .into_iter()
            .enumerate()
            .map(|(at, neighbor)| (neighbor, distances.get(at).copied()))
            .collect()
    }
}
