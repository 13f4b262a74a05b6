use labelrank::evaluation::{DropMode, drop_labels};
use labelrank::*;

use crate::synthetic::*;

fn weighted_with_gaps() -> Dataset<'static> {
    let data = noisy(1, 200, 4);
    let data = with_observations(
        &data,
        drop_labels(data.observations(), 0.3, DropMode::Random, 0).unwrap(),
    );
    let data = data.with_weights((0..200).map(|row| f64::from(1 + row % 3)).collect()).unwrap();
    data.with_ids((1..=200).map(|row| format!("case {row}")).collect()).unwrap()
}

#[test]
fn the_listed_neighbors_and_weights_give_back_the_prediction() {
    let (data, queries) = (weighted_with_gaps(), noisy(2, 20, 4));
    let lwd = Options::new(Method::Lwd).neighbors(9).neighbor_weights(NeighborWeights::Distance);
    for options in
        [lwd, Options::new(Method::Forest).aggregate(Aggregate::Interval).trees(20).leaf_size(4)]
    {
        let model = fit(&data, &options);
        for query in 0..20 {
            let member = model
                .explain(queries.features(), query, &Runtime::new())
                .unwrap()
                .members
                .remove(0);
            let mut costs = [[0.0; 4]; 4];
            for neighbor in &member.neighbors {
                assert_eq!(neighbor.id, Some(format!("case {}", neighbor.row + 1)));
                let chain = neighbor.ranking[0].concat();
                for (place, name) in chain.iter().enumerate() {
                    let label = model.labels().index_of(name).unwrap();
                    assert_eq!(
                        usize::from(*data.observations().row(neighbor.row).interval(label).start()),
                        place + 1
                    );
                    for (position, cost) in costs[label].iter_mut().enumerate() {
                        *cost += neighbor.weight
                            * position.abs_diff(position.clamp(place, place + 4 - chain.len()))
                                as f64;
                    }
                }
            }
            assert!(
                costs
                    .concat()
                    .iter()
                    .zip(member.costs.unwrap().concat())
                    .all(|(a, b)| (a - b).abs() < 1e-9)
            );
            let total = |ranks: &Ranks| {
                ranks
                    .as_slice()
                    .iter()
                    .zip(costs)
                    .map(|(&rank, row)| row[usize::from(rank) - 1])
                    .sum::<f64>()
            };
            let all = (0..256_u16).filter_map(|code| {
                Ranks::new([0, 2, 4, 6].map(|shift| 1 + (code >> shift & 3)).to_vec()).ok()
            });
            let least = all.map(|ranks| total(&ranks)).fold(f64::MAX, f64::min);
            assert!(total(&predict(&model, &queries).ranks(query)) < least + 1e-9);
        }
    }
}

#[test]
fn the_members_weights_and_votes_give_back_the_blend() {
    let data = generate(1, 300, 4, |label, point, random| {
        2.0 * linear(label, point).abs().min(2.0) + linear(label + 1, point) + gumbel(random)
    });
    let explanation =
        fit(&data, &Options::default()).explain(data.features(), 3, &Runtime::new()).unwrap();
    assert!(explanation.members.len() > 1);
    for (cell, blended) in explanation.pairwise.as_slice().iter().enumerate() {
        let sum: f64 = explanation
            .members
            .iter()
            .map(|member| member.weight * member.pairwise.as_slice()[cell])
            .sum();
        assert!((sum - blended).abs() < 1e-9);
    }
    assert!(explanation.closest_calls.is_sorted_by_key(|call| call.probability));
}
