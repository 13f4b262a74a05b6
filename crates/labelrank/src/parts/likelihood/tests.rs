//! Oracles for the Plackett-Luce likelihood, and for what is fitted by it.

use proptest::prelude::*;
use rand::RngExt;

use crate::base::{Random, Runtime};
use crate::data::{Dataset, Features, Labels, Objective, Observation, Offers, Scale, SparseRows};
use crate::features::{Recipe, Training, prepare};
use crate::math::{Matrix, dot};
use crate::parts::{CellLoss, ChainTerms, Contests, Logit, SparseFit};
use crate::testing::{config, mixed_rows, randoms};

const N_ROWS: usize = 60;
const N_LABELS: usize = 4;

fn recipe() -> Recipe {
    Recipe { is_settled: true, ..Recipe::new(Objective::Order, Scale::Standard) }
}

/// One feature of the case and two of each pair, with weights and every kind of observation.
fn training(random: &mut Random) -> Training {
    let observations = mixed_rows(random, N_LABELS, N_ROWS);
    let pairs = (0..N_ROWS).flat_map(|row| (0..N_LABELS).map(move |label| (row, label)));
    let is_offered =
        |&(row, label): &(usize, usize)| row % 2 == 0 || observations.row(row).observes(label);
    let pairs = Vec::from_iter(pairs.filter(is_offered));
    let mut numbers =
        |count: usize| Vec::from_iter((0..count).map(|_| random.random_range(0.5..2.0)));
    let varying = Features::numeric(2, numbers(2 * pairs.len())).unwrap();
    let offers = Offers::new(N_ROWS, N_LABELS, &pairs, varying).unwrap();
    let features = Features::numeric(1, numbers(N_ROWS)).unwrap().with_offers(offers).unwrap();
    let data = Dataset::new(Labels::new(["a", "b", "c", "d"]).unwrap(), features, observations);
    let data = data.unwrap().with_weights(numbers(N_ROWS)).unwrap();
    let prepared =
        || prepare(&data, (data.observations(), None), (0..N_ROWS).collect(), &recipe(), None);
    Runtime::new().install(prepared).unwrap().training
}

/// The sum over all orders of `others`.
fn literal_chance_to_be_last(last: usize, others: &[usize], utilities: &[f64]) -> f64 {
    let total: f64 = others.iter().chain([&last]).map(|&label| utilities[label].exp()).sum();
    let goes_first = |&first: &usize| {
        let rest = Vec::from_iter(others.iter().copied().filter(|&label| label != first));
        utilities[first].exp() / total * literal_chance_to_be_last(last, &rest, utilities)
    };
    if others.is_empty() { 1.0 } else { others.iter().map(goes_first).sum() }
}

/// Each label that beats another is chosen from among itself and those it beats, but those that
/// beat just the one worst label all come before it.
fn literal_loss(row: Observation, utilities: &[f64]) -> f64 {
    let chosen = |winner: usize| {
        let rivals = (0..N_LABELS).filter(|&label| label == winner || row.beats(winner, label));
        rivals.map(|label| utilities[label].exp()).sum::<f64>().ln() - utilities[winner]
    };
    let (above_last, rest): (Vec<_>, Vec<_>) =
        (0..N_LABELS).partition(|&label| row.is_layered() && row.n_beaten(label) == 1);
    let last = (0..N_LABELS).find(|&it| above_last.iter().any(|&above| row.beats(above, it)));
    rest.into_iter().map(chosen).sum::<f64>()
        - last.map_or(0.0, |last| literal_chance_to_be_last(last, &above_last, utilities).ln())
}

fn literal_logit_loss(training: &Training, problem: &Logit, parameters: &[f64]) -> f64 {
    let of_row = |(index, row)| {
        let (offered, mut utilities) = (training.points.offered(index, N_LABELS), [0.0; N_LABELS]);
        for slot in 0..offered.count {
            let (label, x) = (offered.label(slot), training.points.row(index)[0]);
            let own =
                problem.blocks[label].map_or(0.0, |at| parameters[at] + parameters[at + 1] * x);
            utilities[label] = own + dot(offered.values(slot), parameters);
        }
        training.weight(index) * literal_loss(row, &utilities)
    };
    training.observations.rows().enumerate().map(of_row).sum()
}

fn moved(point: &[f64], steps: &[(usize, f64)]) -> Vec<f64> {
    let mut moved = point.to_vec();
    steps.iter().for_each(|&(at, step)| moved[at] += step);
    moved
}

fn second_difference(loss: impl Fn(&[f64]) -> f64, point: &[f64], a: usize, b: usize) -> f64 {
    let corner = |x: f64, y: f64| x * y * loss(&moved(point, &[(a, x * 1e-3), (b, y * 1e-3)]));
    (corner(1.0, 1.0) + corner(1.0, -1.0) + corner(-1.0, 1.0) + corner(-1.0, -1.0)) / 4e-6
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn chains_give_the_literal_loss_and_its_derivatives(mut random in randoms()) {
        let mut training = training(&mut random);
        training.points = std::sync::Arc::new(Matrix::clone(&training.points).into());
        let (contests, mut terms) = (Contests::new(&training).unwrap(), ChainTerms::default());
        let utilities = Vec::from_iter((0..N_LABELS).map(|_| random.random_range(-2.0..2.0)));
        for (index, row) in training.observations.rows().enumerate() {
            let (mut loss, mut slopes, mut curvatures) = (0.0, [0.0; N_LABELS], [[0.0; N_LABELS]; N_LABELS]);
            for chain in contests.of(index) {
                loss += terms.set(chain, &utilities);
                for (a, own) in chain.iter().map(|it| usize::from(it.slot)).enumerate() {
                    slopes[own] += terms.slope(a);
                    chain.iter().enumerate().for_each(|(b, it)| curvatures[own][usize::from(it.slot)] += terms.curvature(a, b));
                }
            }
            let literal = |utilities: &[f64]| literal_loss(row, utilities);
            prop_assert!((loss - literal(&utilities)).abs() < 1e-8);
            for (a, b) in (0..N_LABELS).flat_map(|a| (0..N_LABELS).map(move |b| (a, b))) {
                let rise = literal(&moved(&utilities, &[(a, 1e-6)])) - literal(&moved(&utilities, &[(a, -1e-6)]));
                prop_assert!((slopes[a] - rise / 2e-6).abs() < 1e-6);
                prop_assert!((curvatures[a][b] - second_difference(literal, &utilities, a, b)).abs() < 1e-4);
            }
        }
    }

    #[test]
    fn the_logit_is_at_the_maximum_and_has_the_hessian_of_the_loss(mut random in randoms()) {
        let (training, runtime) = (training(&mut random), Runtime::new());
        let mut problem = Logit::new(&training, vec![0], vec![0.0; 2]).unwrap();
        let (estimate, _) = runtime.install(|| problem.maximize(&runtime)).unwrap();
        let (loss, best) = (|it: &[f64]| literal_logit_loss(&training, &problem, it), &estimate.parameters);
        prop_assert!((estimate.log_likelihood + loss(best)).abs() < 1e-8);
        let covariance = estimate.hessian.inverse();
        for a in 0..problem.size {
            prop_assert!([-1e-3, 1e-3].iter().all(|&step| loss(&moved(best, &[(a, step)])) > loss(best)));
            let hessian = Vec::from_iter((0..problem.size).map(|b| second_difference(loss, best, a, b)));
            for (b, row) in covariance.rows().enumerate() {
                prop_assert!((dot(&hessian, row) - f64::from(a == b)).abs() < 1e-3);
            }
        }
    }

    #[test]
    fn the_sparse_loss_is_the_literal_one_and_has_its_gradient(mut random in randoms()) {
        let values = Vec::from_iter((0..N_ROWS).map(|_| random.random_range(-1.0..1.0)));
        let columns = Vec::from_iter((0..N_ROWS as u32).map(|row| row % 3));
        let rows = SparseRows::new(3, &Vec::from_iter(0..=N_ROWS), &columns, &values).unwrap();
        let labels = Labels::new(["a", "b", "c", "d"]).unwrap();
        let features = Features::numeric(1, values).unwrap().with_sparse(rows).unwrap();
        let data = Dataset::new(labels, features, mixed_rows(&mut random, N_LABELS, N_ROWS)).unwrap();
        let prepared = || prepare(&data, (data.observations(), None), (0..N_ROWS).collect(), &recipe(), None);
        let training = Runtime::new().install(prepared).unwrap().training;
        let inputs = |row: usize| {
            let (mut inputs, factor) = (vec![0.0; 3], (training.width() as f64).sqrt());
            training.points.sparse_row(row).iter().for_each(|&(at, x)| inputs[at as usize] = x.into());
            inputs.extend(training.points.row(row).iter().map(|x| x / factor).chain([10.0]));
            inputs
        };
        let literal = |point: &[f64]| {
            let of_row = |(index, row)| {
                let utility = |label| inputs(index).iter().zip(point.chunks(N_LABELS)).map(|(x, all)| x * all[label]).sum();
                literal_loss(row, &Vec::from_iter((0..N_LABELS).map(utility)))
            };
            training.observations.rows().enumerate().map(of_row).sum::<f64>() + dot(point, point)
        };
        let point = Vec::from_iter((0..inputs(0).len() * N_LABELS).map(|_| random.random_range(-0.2..0.2)));
        let (fit, mut gradient) = (SparseFit::new(&training, CellLoss::new(&training, None).unwrap()).unwrap(), point.clone());
        prop_assert!((fit.loss(2.0, &point, &mut gradient) - literal(&point)).abs() < 1e-8);
        for (at, slope) in gradient.into_iter().enumerate() {
            let rise = literal(&moved(&point, &[(at, 1e-6)])) - literal(&moved(&point, &[(at, -1e-6)]));
            prop_assert!((slope - rise / 2e-6).abs() < 1e-4);
        }
    }

    #[test]
    fn a_coefficient_with_a_sign_is_the_best_that_has_it(mut random in randoms()) {
        let (training, runtime) = (training(&mut random), Runtime::new());
        let problem = Logit::new(&training, vec![0], vec![1.0, -1.0]).unwrap();
        let best = runtime.install(|| problem.fit(0.0, None, &runtime)).unwrap().parameters;
        prop_assert!(best[0] >= 0.0 && best[1] <= 0.0);
        let loss = |it: &[f64]| literal_logit_loss(&training, &problem, it);
        for step in (0..problem.size).flat_map(|at| [(at, 1e-3), (at, -1e-3)]) {
            let other = moved(&best, &[step]);
            prop_assert!(other[0] < 0.0 || other[1] > 0.0 || loss(&other) > loss(&best));
        }
    }


}
