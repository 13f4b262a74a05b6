use proptest::prelude::*;
use rand::RngExt;

use super::plackett_luce::{PRIOR_GAMES, rival_strength};
use super::*;
use crate::base::{Random, Runtime};
use crate::features::Neighbor;
use crate::forecast::Pairwise;
use crate::parts::Tally;
use crate::testing::{all_orders, config, mixed_rows, randoms};

fn weighted(random: &mut Random, n_rows: usize) -> Vec<Neighbor> {
    (0..n_rows).map(|row| Neighbor { row, weight: random.random_range(0.2..2.0) }).collect()
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn a_tally_sums_the_weights_of_the_rows_that_state_each_pair(mut random in randoms(), n_labels in 2..90_usize, n_rows in 1..70_usize, counted: bool) {
        let (rows, neighbors) = (mixed_rows(&mut random, n_labels, n_rows), weighted(&mut random, n_rows));
        let neighbors: Vec<_> = neighbors.into_iter().map(|one| Neighbor { weight: if counted { 1.0 } else { one.weight }, ..one }).collect();
        let weights: Vec<f64> = neighbors.iter().map(|neighbor| neighbor.weight).collect();
        let tally = Tally::of(&rows, Some(&weights), &Runtime::new()).unwrap();
        let (prior, mut shares) = (tally.shares().unwrap(), Pairwise::even(n_labels));
        tally.smoothed_shares(&prior, &mut shares);
        for (a, b) in (0..n_labels * n_labels).map(|both| (both / n_labels, both % n_labels)) {
            let wins: f64 = rows.rows().zip(&weights).filter(|(row, _)| row.beats(a, b)).map(|(_, weight)| weight).sum();
            prop_assert!((tally.wins(a, b) - wins).abs() < 1e-9);
        }
        let sparse = Vec::from_iter(Tally::shares_of(&[[1, 0]], &rows, &neighbors, &prior));
        prop_assert!((sparse[0] - shares.probability(1, 0)).abs() < 1e-6);
    }

    #[test]
    fn plackett_luce_strengths_maximize_the_literal_posterior(mut random in randoms(), n_labels in 2..9_usize, n_rows in 1..15_usize) {
        let (rows, neighbors) = (mixed_rows(&mut random, n_labels, n_rows), weighted(&mut random, n_rows));
        let shares = Tally::of(&mixed_rows(&mut random, n_labels, 5), None, &Runtime::new()).unwrap().shares().unwrap();
        let log_posterior = |strengths: &[f64]| {
            let mut sum = 0.0;
            for (label, own) in strengths.iter().enumerate() {
                let rival = rival_strength(&shares, label);
                sum += PRIOR_GAMES * (own * rival / (own + rival).powi(2)).ln();
                for (row, neighbor) in rows.rows().zip(&neighbors) {
                    let beaten: f64 = (0..n_labels).filter(|&other| row.beats(label, other)).map(|other| strengths[other]).sum();
                    sum += neighbor.weight * (own / (own + beaten)).ln();
                }
            }
            sum
        };
        let fitted = PlackettLuce::default().fit(&rows, &neighbors, &shares).to_vec();
        for _ in 0..50 {
            let nearby: Vec<f64> = fitted.iter().map(|strength| strength * random.random_range(0.9..1.1)).collect();
            prop_assert!(log_posterior(&nearby) < log_posterior(&fitted) + 1e-4);
        }
    }

    #[test]
    fn mallows_pair_probabilities_equal_a_sum_over_all_rankings(spread in 0.01..0.99_f64) {
        let mut agreement = Vec::new();
        mallows::fill_agreement(spread, 5, &mut agreement);
        let inversions = |order: &[usize]| (0..5).map(|at| order[..at].iter().filter(|&&above| above > order[at]).count()).sum::<usize>();
        let mass = |keep: &dyn Fn(&[usize]) -> bool| {
            all_orders(5).iter().filter(|order| keep(order)).map(|order| spread.powi(inversions(order) as i32)).sum::<f64>()
        };
        for (gap, agreement) in agreement.into_iter().enumerate().skip(1) {
            let kept = mass(&|order| order.iter().find(|&&label| label == 0 || label == gap) == Some(&0));
            prop_assert!((agreement - kept / mass(&|_| true)).abs() < 1e-9);
        }
    }
}
