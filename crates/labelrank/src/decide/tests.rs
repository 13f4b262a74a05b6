use proptest::prelude::*;
use rand::RngExt;

use super::portfolio::Portfolio;
use super::schedule::{CHARGE, MAIN_SHARE, MAX_SHORT_RUNS, SHARES, Schedule};
use crate::base::Random;
use crate::decide::{BudgetTable, CostedRow, Run};
use crate::forecast::GainDraws;
use crate::testing::{all_orders, config, randoms};

/// Weights that sum to 1, and a row of gains for each.
struct Table(Vec<f64>, Vec<Vec<f64>>);

impl Table {
    fn new(random: &mut Random, n_labels: usize, gain: impl Fn(f64) -> f64) -> Self {
        let weights = Vec::from_iter((0..12).map(|_| random.random_range(0.1..1.0)));
        let total: f64 = weights.iter().sum();
        let mut row = |_| (0..n_labels).map(|_| gain(random.random())).collect();
        Self(weights.iter().map(|weight| weight / total).collect(), (0..12).map(&mut row).collect())
    }

    fn draws(&self) -> GainDraws {
        GainDraws::new(self.1[0].len(), &self.0, |draw, label| self.1[draw][label])
    }

    fn schedule(&self, candidates: &[usize]) -> Vec<Run> {
        let draws = &self.draws();
        let gains = &Vec::from_iter((0..self.1[0].len()).map(|label| draws.mean(label)));
        Schedule { left: 1.0, outlasts: &[], draws, gains, candidates, cutoff: 1.0 }.best()
    }

    fn expect(&self, value: impl Fn(&[f64]) -> f64) -> f64 {
        self.0.iter().zip(&self.1).map(|(weight, row)| weight * value(row)).sum()
    }
}

fn subsets(labels: &[usize], size: usize) -> impl Iterator<Item = Vec<usize>> {
    let masks = (0_usize..1 << labels.len()).filter(move |mask| mask.count_ones() as usize == size);
    masks.map(|mask| {
        (0..labels.len()).filter(|at| mask >> at & 1 == 1).map(|at| labels[at]).collect()
    })
}

/// The expected PAR10 and charge of (label, seconds) under a cutoff of 1.
fn schedule_loss(table: &Table, runs: &[(usize, f64)], main_share: f64) -> f64 {
    fn from(elapsed: f64, runs: &[(usize, f64)], row: &[f64]) -> f64 {
        let Some((&(label, limit), rest)) = runs.split_first() else { return 10.0 };
        let below = |limit: f64| limit.powi(3) / (limit.powi(3) - row[label].powi(3));
        let chance = if -row[label] < 1.0 { below(limit) / below(1.0) } else { 0.0 };
        let solved = elapsed + limit.min(-row[label]);
        chance * solved + (1.0 - chance) * from(elapsed + limit, rest, row)
    }
    let time = |row: &[f64]| from(0.0, runs, row);
    table.expect(time) + CHARGE * (1.0 - main_share)
}

/// The main run is at one end, and the short runs rise.
fn loss_of_found(table: &Table, runs: &[(usize, f64)]) -> f64 {
    let ends = [(&runs[..runs.len() - 1], runs[runs.len() - 1].1), (&runs[1..], runs[0].1)];
    let are_short = |runs: &[(usize, f64)]| {
        runs.iter().all(|run| SHARES.contains(&run.1)) && runs.is_sorted_by_key(|run| run.1)
    };
    let mains = ends.into_iter().filter(|end| are_short(end.0));
    mains.map(|end| schedule_loss(table, runs, end.1)).fold(f64::INFINITY, f64::min)
}

fn least_schedule_loss(table: &Table, n_labels: usize) -> f64 {
    let mut least = f64::INFINITY;
    for order in all_orders(n_labels) {
        for n_short in 0..n_labels.min(MAX_SHORT_RUNS + 1) {
            for code in 0..SHARES.len().pow(n_short as u32) {
                let share = |at: usize| SHARES[code / SHARES.len().pow(at as u32) % SHARES.len()];
                let mut shares = Vec::from_iter((0..n_short).map(share));
                let rest = 1.0 - shares.iter().sum::<f64>();
                if shares.is_sorted() && rest >= MAIN_SHARE {
                    shares.push(rest);
                    let mut runs = Vec::from_iter(order.iter().copied().zip(shares));
                    least = least.min(schedule_loss(table, &runs, rest));
                    runs.rotate_right(1);
                    least = least.min(schedule_loss(table, &runs, rest));
                }
            }
        }
    }
    least
}

fn run_time(uniform: f64) -> f64 {
    if uniform > 0.5 { -10.0 } else { -(uniform * 2.0).powi(5) }
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn a_small_portfolio_is_the_best_subset_and_a_large_one_gains_from_no_swap(
        mut random in randoms(), size in 1_usize..6, floor in -1.0..0.8, price in 0.0..0.1,
    ) {
        let table = Table::new(&mut random, 9, |uniform| uniform * uniform);
        let charges = Vec::from_iter((0..9).map(|_| price * random.random::<f64>()));
        let (draws, candidates) = (table.draws(), [7, 0, 3, 8, 1, 5, 4]);
        let worth = |set: &[usize]| {
            let best = table.expect(|row| set.iter().map(|&it| row[it]).fold(floor, f64::max));
            best - set.iter().map(|&label| charges[label]).sum::<f64>()
        };
        let portfolio = Portfolio { draws: &draws, candidates: &candidates, floor, charges: &charges };
        let (exact, swapped) = (portfolio.best(size), portfolio.by_swaps(size));
        prop_assert!(subsets(&candidates, size).any(|set| set == exact));
        for set in subsets(&candidates, size) {
            prop_assert!(worth(&set) <= worth(&exact) + 1e-12);
            if set.iter().filter(|label| swapped.contains(label)).count() == size - 1 {
                prop_assert!(worth(&set) <= worth(&swapped) + 1e-12);
            }
        }
    }

    #[test]
    fn a_small_schedule_is_the_best_of_all(mut random in randoms(), n_labels in 1_usize..5) {
        let table = Table::new(&mut random, n_labels, run_time);
        let candidates = Vec::from_iter(0..n_labels);
        let runs = table.schedule(&candidates);
        let runs = Vec::from_iter(runs.iter().map(|run| (run.label, run.seconds)));
        prop_assert!((loss_of_found(&table, &runs) - least_schedule_loss(&table, n_labels)).abs() < 1e-9);
    }

    #[test]
    fn a_large_schedule_fills_the_cutoff_and_beats_any_one_label(mut random in randoms()) {
        let (table, candidates) = (Table::new(&mut random, 9, run_time), [8, 1, 2, 4, 5, 6]);
        let runs = table.schedule(&candidates);
        let runs = Vec::from_iter(runs.iter().map(|run| (run.label, run.seconds)));
        prop_assert!((runs.iter().map(|run| run.1).sum::<f64>() - 1.0).abs() < 1e-15);
        let used = candidates.iter().filter(|&&label| runs.iter().any(|run| run.0 == label));
        prop_assert_eq!(used.count(), runs.len());
        for label in candidates {
            prop_assert!(loss_of_found(&table, &runs) <= schedule_loss(&table, &[(label, 1.0)], 1.0) + 1e-12);
        }
    }



    #[test]
    fn a_budgets_weights_spend_it_or_it_is_refused_with_the_least_that_would_do(
        mut random in randoms(), budget in 0.1..0.7, n_kinds in prop::sample::select(vec![1, 3, 20]),
    ) {
        let mut cell = |_| [random.random::<f64>() * 50.0, random.random()];
        let kinds = Vec::from_iter((0..5 * n_kinds).map(&mut cell).map(|[gain, cost]| Some([gain, cost, cost])));
        let row = |at: usize| CostedRow { weight: random.random_range(0.5..2.0), labels: kinds[at % n_kinds * 5..][..5].to_vec() };
        let (rows, usable) = (Vec::from_iter((0..20).map(row)), [0, 2, 3, 4]);
        let cost_at = |weight: f64| {
            let paid = |row: &CostedRow| {
                let worth = |cell: &[f64; 3]| cell[0] - weight * cell[1];
                let cells = usable.iter().filter_map(|&label| row.labels[label]);
                row.weight * cells.max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap()[2]
            };
            rows.iter().map(paid).sum::<f64>() / rows.iter().map(|row| row.weight).sum::<f64>()
        };
        let table = BudgetTable::new(&rows).unwrap();
        match table.pricing(budget, &usable) {
            Ok(pricing) if pricing.weight == 0.0 => prop_assert!(cost_at(0.0) <= budget + 1e-6),
            Ok(pricing) => {
                let tickets = (0..1_000).map(|at| (f64::from(at) + 0.5) / 1_000.0);
                let spent = tickets.map(|it| cost_at(pricing.weight_for(it))).sum::<f64>() / 1_000.0;
                let slack = if pricing.spread > 0.0 { 1e-3 } else { 0.011 * budget };
                prop_assert!((spent - budget).abs() <= slack, "{spent} for {budget}");
            }
            Err(error) => {
                let least: f64 = error.to_string().rsplit(' ').next().unwrap().parse().unwrap();
                prop_assert!(budget < least && (least - cost_at(1e12)).abs() < 1e-3);
                prop_assert!(table.pricing(least, &usable).is_ok());
            }
        }
    }


}
