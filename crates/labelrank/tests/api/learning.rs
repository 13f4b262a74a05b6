use std::sync::Arc;

use labelrank::evaluation::{DropMode, drop_labels};
use labelrank::*;
use rand::RngExt;

use crate::synthetic::*;

fn tau_of(options: &Options, train: &Dataset, test: &Dataset) -> f64 {
    tau(test, &predict(&fit(train, options), test))
}

#[test]
fn every_method_learns_from_complete_gapped_and_top_k_rankings() {
    let (train, test) =
        (noisy(1, 300, 5), generate(2, 200, 5, |label, point, _| linear(label, point)));
    for (share, mode) in [(0.0, DropMode::Random), (0.4, DropMode::Random), (0.5, DropMode::Top)] {
        let train =
            with_observations(&train, drop_labels(train.observations(), share, mode, 0).unwrap());
        for method in methods().filter(|&method| method != Method::Constant) {
            let tau = tau_of(&Options::new(method).trees(40).components(40), &train, &test);
            assert!(tau > 0.68, "{method} scores {tau} with {share} dropped by {mode}");
        }
    }
}

#[test]
fn every_method_learns_from_loose_pairs_and_ties() {
    let data = generate(3, 400, 4, |label, point, _| linear(label, point));
    let mut loose = Observations::new(4).unwrap();
    for (index, row) in data.observations().rows().enumerate() {
        let [a, b, c, d] = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2]][index % 3];
        let state =
            |a, b| if row.beats(a, b) { Relation::Beats(a, b) } else { Relation::Beats(b, a) };
        let second = if index % 10 == 0 { Relation::Ties(c, d) } else { state(c, d) };
        loose.push_relations(&[state(a, b), second], Unranked::Unknown).unwrap();
    }
    for method in methods().filter(|&method| method != Method::Constant) {
        let tau = tau_of(
            &Options::new(method).trees(40).components(40),
            &with_observations(&data, loose.clone()),
            &data,
        );
        assert!(tau > 0.65, "{method} scores {tau}");
    }
}

#[test]
fn each_model_recovers_data_made_by_its_own_assumptions() {
    type Utility = fn(usize, &[f64], &mut Random) -> f64;
    let flat: Utility = |label, point, _| linear(label, point);
    let curves: Utility = |label, point, _| (2.0 * point[label % 3] + label as f64).sin();
    let bumps: Utility =
        |label, point, _| -(point[0] * point[1] - 0.5 * label as f64 + 0.7).powi(2);
    let boxes: Utility = |label, point, _| {
        ((label + usize::from(point[0] > 0.0) + 2 * usize::from(point[1] > 0.5)) % 4) as f64
    };
    let shifted: Utility =
        |label, point, _| if label == 0 { 2.0 * point[0] } else { label as f64 - 2.0 };
    let cases = [
        (Method::Linear, flat),
        (Method::Pairwise, flat),
        (Method::Additive, curves),
        (Method::Kernel, bumps),
        (Method::Forest, boxes),
        (
            Method::Ordinal,
            |label, point, _| if label == 0 { point[0] } else { -9.0 * (label - 1) as f64 },
        ),
        (Method::Auto, shifted),
    ];
    for (method, utility) in cases {
        let tau = tau_of(
            &Options::new(method),
            &generate(1, 700, 4, utility),
            &generate(2, 300, 4, utility),
        );
        assert!(tau > 0.93, "{method} scores {tau}");
    }
}

/// The probability that a model fitted on all rows as neighbors gives to label 0 above label 2.
fn first_beats_third(method: Method, data: &Dataset) -> f64 {
    let model = fit(data, &Options::new(method).neighbors(data.n_rows()));
    model.predict_details(&data.features().select(&[0]), &Runtime::new()).unwrap()[0]
        .pairwise
        .probability(0, 2)
}

#[test]
fn plackett_luce_recovers_its_strengths_from_gaps_and_from_top_k_lists() {
    let data = generate(4, 6_000, 4, |label, _, random| {
        [8_f64, 4.0, 2.0, 1.0][label].ln() + gumbel(random)
    });
    for mode in [DropMode::Random, DropMode::Top] {
        let partial =
            with_observations(&data, drop_labels(data.observations(), 0.5, mode, 0).unwrap());
        assert!((first_beats_third(Method::Pl, &partial) - 0.8).abs() < 0.02);
    }
}

#[test]
fn mallows_recovers_its_spread() {
    // All six rankings, each as often as a spread of one half around (1, 2, 3) makes it.
    let rankings = [
        ([1, 2, 3], 8),
        ([2, 1, 3], 4),
        ([1, 3, 2], 4),
        ([2, 3, 1], 2),
        ([3, 1, 2], 2),
        ([3, 2, 1], 1),
    ];
    let ranks: Vec<f64> = rankings
        .iter()
        .flat_map(|(ranks, times)| ranks.map(f64::from).repeat(50 * times))
        .collect();
    let data = from_ranks(1, vec![0.0; ranks.len() / 3], 3, &ranks);
    assert!((first_beats_third(Method::Mallows, &data) - 16.0 / 21.0).abs() < 0.005);
}

#[test]
fn shuffled_targets_score_about_zero_and_auto_falls_back_to_the_constant() {
    let [train, test] = [5, 6].map(|seed| generate(seed, 400, 5, |_, _, random| random.random()));
    for method in methods() {
        let tau = tau_of(&Options::new(method).trees(40).components(40), &train, &test);
        assert!(tau.abs() < 0.07, "{method} scores {tau}");
    }
    assert_eq!(fit(&train, &Options::default()).members()[0].options.method, Method::Constant);
}

#[test]
fn predictions_do_not_depend_on_threads_or_batch_size() {
    let (train, test) = (noisy(7, 1_300, 4), noisy(8, 150, 4));
    let train =
        train.with_weights((0..1_300).map(|row| f64::from(1 + row % 7) / 10.0).collect()).unwrap();
    for method in methods() {
        let options = Options::new(method).trees(20).components(30);
        let [one, two] = [1, 2].map(|threads| {
            let runtime = Runtime::new().threads(threads);
            let model = Model::fit(&train, &options, &runtime).unwrap();
            (model.predict_details(test.features(), &runtime).unwrap(), model)
        });
        assert_eq!(one.0, two.0, "{method}");
        let ranks = predict(&one.1, &test);
        for row in [0, 77, 149] {
            assert_eq!(
                one.1.predict_details(&test.features().select(&[row]), &Runtime::new()).unwrap()[0],
                two.0[row]
            );
            assert_eq!(ranks.ranks(row), two.0[row].ranks, "{method}");
        }
    }
}

#[test]
fn every_method_works_on_the_smallest_and_most_extreme_data() {
    for n_rows in [1, 2, 3, 10] {
        for size in [0.0, 1e-300, 1.0, 1e150] {
            let features = (0..2 * n_rows).map(|cell| size * [1.0, -1.0, 0.5][cell % 3]).collect();
            let data = from_ranks(2, features, 2, &[1.0, 2.0, 2.0, 1.0].repeat(5)[..2 * n_rows]);
            for (method, scale) in
                methods().flat_map(|method| [(method, Scale::Standard), (method, Scale::None)])
            {
                let model = fit(&data, &Options::new(method).scale(scale).trees(3).confidence(0.5));
                let queries = Features::numeric(2, vec![1e150, -1e150, f64::NAN, 0.0]).unwrap();
                for prediction in model.predict_details(&queries, &Runtime::new()).unwrap() {
                    assert!(
                        prediction.pairwise.as_slice().iter().all(|p| (0.0..=1.0).contains(p)),
                        "{method}"
                    );
                }
            }
        }
    }
}

#[test]
fn every_method_learns_many_labels() {
    let [train, test] =
        [1, 2].map(|seed| generate(seed, 120, 40, |label, point, _| linear(label, point)));
    for method in methods().filter(|&method| method != Method::Constant) {
        // A boosted tree tells only a few labels apart.
        let n_trees = if method == Method::Boost { 200 } else { 20 };
        let tau = tau_of(
            &Options::new(method).trees(n_trees).components(30).neighbors(5).penalty(1.0),
            &train,
            &test,
        );
        assert!(tau > 0.7, "{method} scores {tau}");
    }
}

#[test]
fn a_row_that_states_no_preference_or_has_no_weight_takes_no_neighbors_place() {
    let data = from_ranks(
        1,
        vec![0.0, 0.1, 0.2, 5.0, 9.0],
        2,
        &[1.0, 0.0, 1.0, 1.0, 1.0, 2.0, 2.0, 1.0, 1.0, 2.0],
    );
    let data = data.with_weights(vec![1.0, 1.0, 0.0, 1.0, 1.0]).unwrap();
    assert_eq!(
        predict(&fit(&data, &Options::new(Method::Lwd).neighbors(1)), &data).ranks(0).as_slice(),
        [2, 1]
    );
}

#[test]
fn every_method_follows_the_heavier_rows() {
    let data = from_ranks(1, vec![0.0; 30], 2, &[1.0, 2.0, 1.0, 2.0, 2.0, 1.0].repeat(10));
    let data = data.with_weights([1.0, 1.0, 5.0].repeat(10)).unwrap();
    for method in methods() {
        assert_eq!(
            predict(&fit(&data, &Options::new(method).neighbors(30)), &data).ranks(0).as_slice(),
            [2, 1],
            "{method}"
        );
    }
}

#[test]
fn the_tie_rules_place_an_unobserved_label_by_evidence_or_by_label_order() {
    let data = from_ranks(1, vec![0.0, 9.0], 3, &[0.0, 1.0, 2.0, 3.0, 1.0, 2.0]);
    let first = |rule| {
        predict(&fit(&data, &Options::new(Method::Lwd).neighbors(1).tie_break(rule)), &data)
            .ranks(0)
    };
    assert_eq!(first(TieBreak::Evidence).as_slice(), [3, 1, 2]);
    assert_eq!(first(TieBreak::LabelOrder).as_slice(), [1, 2, 3]);
}

#[test]
fn tuning_does_not_mistake_a_groups_copies_for_signal() {
    let copies: Vec<usize> = (0..320).map(|row| row / 4).collect();
    // Without groups, then with them. Noise sometimes looks like signal, so take several samples.
    let (mut constant_weights, mut single_neighbors) = ([0.0; 2], [0; 2]);
    for seed in 0..8 {
        let base = generate(seed, 80, 4, |_, _, random| random.random());
        let data = near_copies(&base, &copies);
        let grouped =
            data.clone().with_groups(copies.iter().map(|&row| row as u32).collect()).unwrap();
        for (at, data) in [data, grouped].iter().enumerate() {
            let auto = fit(data, &Options::default().trees(20).components(20));
            let constants =
                auto.members().iter().filter(|member| member.options.method == Method::Constant);
            constant_weights[at] += constants.map(|member| member.weight / 8.0).sum::<f64>();
            single_neighbors[at] += usize::from(
                fit(data, &Options::new(Method::Lwd)).members()[0].options.neighbors == Some(1),
            );
        }
    }
    assert!(constant_weights[0] < 0.05 && constant_weights[1] > 0.75, "{constant_weights:?}");
    assert!(single_neighbors[0] == 8 && single_neighbors[1] <= 3, "{single_neighbors:?}");
}

#[test]
fn a_consensus_follows_the_majority_where_mean_rank_does_not() {
    let ranks = [[1.0, 2.0, 3.0].repeat(3), [3.0, 1.0, 2.0].repeat(2)].concat();
    let data = from_ranks(1, vec![0.0; 5], 3, &ranks);
    let found = consensus(&data, &Runtime::new()).unwrap();
    assert_eq!((found.order.as_slice(), found.agreement), ([0, 1, 2].as_slice(), 11.0 / 15.0));
    assert_eq!(
        predict(&fit(&data, &Options::new(Method::Constant)), &data).order(0).as_slice(),
        [1, 0, 2]
    );
}

#[test]
fn a_light_region_keeps_its_own_ranking() {
    let ranks = [[1.0, 2.0].repeat(20), [2.0, 1.0].repeat(20)].concat();
    let data =
        from_ranks(1, (0..40).map(|row| f64::from(row + row / 20 * 500)).collect(), 2, &ranks);
    let data = data.with_weights([[1.0; 20], [1e4; 20]].concat()).unwrap();
    for method in [Method::Vote, Method::Pl, Method::Mallows, Method::Forest] {
        let model = fit(&data, &Options::new(method).neighbors(5).leaf_size(2));
        assert_eq!(predict(&model, &data).ranks(3).as_slice(), [1, 2], "{method}");
    }
}

#[test]
fn labels_that_met_only_their_equals_are_ordered_through_them() {
    // Each row compares two adjacent labels, so all the inner ones win half their games.
    let mut ranks = vec![0.0; 50 * 6];
    for (index, row) in ranks.chunks_mut(6).enumerate() {
        (row[5 - index % 5], row[4 - index % 5]) = (1.0, 2.0);
    }
    let data = from_ranks(1, vec![0.0; 50], 6, &ranks);
    for method in [Method::Constant, Method::Auto, Method::Vote] {
        let model = fit(&data, &Options::new(method).neighbors(5));
        assert_eq!(predict(&model, &data).order(0).as_slice(), [5, 4, 3, 2, 1, 0], "{method}");
    }
}

#[test]
fn a_few_identical_rankings_of_many_labels_are_learned_exactly() {
    let data = generate(1, 10, 50, |label, _, _| (label * 7 % 50) as f64);
    assert_eq!(tau_of(&Options::new(Method::Linear), &data, &data), 1.0);
}

#[test]
fn a_forest_samples_the_huge_leaves_of_identical_points() {
    let data = from_ranks(1, vec![0.0; 5_000], 2, &[1.0, 2.0].repeat(5_000));
    let model = fit(&data, &Options::new(Method::Forest).trees(4).leaf_size(1));
    let n_used =
        model.explain(data.features(), 0, &Runtime::new()).unwrap().members[0].neighbors.len();
    assert!((128..140).contains(&n_used));
}

#[test]
fn an_interrupted_fit_stops_with_an_error() {
    let runtime = Runtime::new().interrupt(Arc::new(true.into()));
    for method in methods() {
        assert!(matches!(
            Model::fit(&noisy(1, 50, 3), &Options::new(method), &runtime),
            Err(Error::Interrupted)
        ));
    }
}

/// A base learner that answers as the nearest training row does.
struct Memory(Vec<(Vec<f64>, bool)>);

impl BaseLearner for Memory {
    type Classifier = Self;

    fn fit(&self, task: BinaryTask) -> Result<Self> {
        Ok(Self(
            task.features
                .chunks(task.n_features)
                .map(<[f64]>::to_vec)
                .zip(task.answers.iter().copied())
                .collect(),
        ))
    }
}

impl Classifier for Memory {
    fn probability(&self, features: &[f64]) -> f64 {
        let distance =
            |row: &[f64]| row.iter().zip(features).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        self.0.iter().min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0))).unwrap().1.into()
    }
}

#[test]
fn labelwise_decomposition_over_a_nearest_neighbor_learner_is_lwd() {
    let (train, test, runtime) = (noisy(1, 60, 5), noisy(2, 40, 5), Runtime::new());
    let train = with_observations(
        &train,
        drop_labels(train.observations(), 0.3, DropMode::Random, 0).unwrap(),
    );
    let options = Options::new(Method::Lwd).neighbors(1).tie_break(TieBreak::LabelOrder);
    let ranker = LabelwiseRanker::fit(&train, &Memory(Vec::new()), &options, &runtime).unwrap();
    assert_eq!(
        ranker.predict(test.features(), &runtime).unwrap(),
        predict(&fit(&train, &options), &test)
    );
}

#[test]
fn ordinal_probabilities_follow_the_row_weights() {
    // Half of the rows say each, but those that put the first label first have 90% of the weight.
    let data = from_ranks(1, vec![0.0; 200], 2, &[1.0, 2.0, 2.0, 1.0].repeat(100));
    let data = data.with_weights([9.0, 1.0].repeat(100)).unwrap();
    let model = fit(&data, &Options::new(Method::Ordinal).penalty(1.0));
    let found =
        model.explain(data.features(), 0, &Runtime::new()).unwrap().pairwise.probability(0, 1);
    assert!((found - 0.9).abs() < 0.01, "{found}");
}
