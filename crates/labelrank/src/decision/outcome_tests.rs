use proptest::prelude::*;
use rand::RngExt;

use super::next_try::{MAX_MEAN_CORRELATION, SHRINKAGE, expected_excess};
use super::portfolio::Portfolio;
use super::schedule::{CHARGE, MAIN_SHARE, MAX_SHORT_RUNS, SHARES, Schedule};
use super::*;
use crate::random::Random;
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
        Schedule { draws, gains, candidates, cutoff: 1.0 }.best()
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

/// Gauss-Jordan elimination, for a positive definite matrix.
fn solve(mut matrix: Vec<Vec<f64>>, right: impl Iterator<Item = f64>) -> Vec<f64> {
    matrix.iter_mut().zip(right).for_each(|(row, value)| row.push(value));
    for at in 0..matrix.len() {
        let pivot = Vec::from_iter(matrix[at].iter().map(|value| value / matrix[at][at]));
        for row in &mut matrix {
            let factor = row[at];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        matrix[at] = pivot;
    }
    matrix.iter().map(|row| row[row.len() - 1]).collect()
}

fn shrunk_covariance(table: &Table, n_labels: usize) -> impl Fn(usize, usize) -> f64 {
    let mean = |label: usize| table.expect(|row| row[label]);
    let sample =
        move |a: usize, b: usize| table.expect(|row| (row[a] - mean(a)) * (row[b] - mean(b)));
    let scale = move |a, b| (sample(a, a) * sample(b, b)).sqrt();
    let pairs = (0..n_labels).flat_map(|a| (0..a).map(move |b| (a, b)));
    let correlations = Vec::from_iter(pairs.map(|(a, b)| sample(a, b) / scale(a, b)));
    let common = correlations.iter().sum::<f64>() / correlations.len() as f64;
    let common = common.clamp(0.0, MAX_MEAN_CORRELATION);
    move |a, b| match a == b {
        true => sample(a, a),
        false => (1.0 - SHRINKAGE) * sample(a, b) + SHRINKAGE * common * scale(a, b),
    }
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
    fn results_entered_one_by_one_give_the_textbook_conditional(
        mut random in randoms(), n_tried in 1_usize..5,
    ) {
        let mut table = Table::new(&mut random, 6, |uniform| uniform);
        table.1.iter_mut().for_each(|row| (1..6).for_each(|at| row[at] += 0.7 * row[at - 1]));
        let [means, results] = [(); 2].map(|()| [(); 6].map(|()| random.random::<f64>()));
        let (tried, untried) = [4, 0, 5, 2, 1, 3].split_at(n_tried);
        let mut given = Posterior::new(&means, &table.draws());
        tried.iter().for_each(|&label| given.enter(label, results[label]));

        let (covariance, draws) = (shrunk_covariance(&table, 6), given.draws());
        let with_tried = |a: usize| Vec::from_iter(tried.iter().map(|&b| covariance(a, b)));
        for &label in untried {
            let among = tried.iter().map(|&a| with_tried(a)).collect();
            let slopes = solve(among, with_tried(label).into_iter());
            let along = |value: &dyn Fn(usize) -> f64| -> f64 {
                tried.iter().zip(&slopes).map(|(&it, slope)| slope * value(it)).sum()
            };
            let mean = means[label] + along(&|it| results[it] - means[it]);
            let variance = covariance(label, label) - along(&|it| covariance(label, it));
            prop_assert!((given.means[label] - mean).abs() < 1e-9);
            prop_assert!((given.spread(label).powi(2) - variance).abs() < 1e-9);
            let deviation = |it: usize| table.1[0][it] - table.expect(|row| row[it]);
            let moved = mean + deviation(label) - along(&deviation);
            prop_assert!((draws.of(label)[0] - moved).abs() < 1e-9);
        }
    }

    #[test]
    fn the_expected_excess_is_its_integral(mean in -3.0..3.0, spread in 0.1..3.0) {
        let points = (-4_000..4_000).map(|at| (f64::from(at) + 0.5) / 500.0);
        let density = |z: f64| (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt() / 500.0;
        let integral: f64 = points.map(|z| f64::max(mean + spread * z, 0.0) * density(z)).sum();
        prop_assert!((expected_excess(mean, spread) - integral).abs() < 1e-5);
    }

    #[test]
    fn a_budgets_weight_keeps_it_and_no_smaller_one_spends_more_within_it(
        mut random in randoms(), budget in 0.1..0.7,
    ) {
        let mut row = |_| {
            let cell = |_| [random.random::<f64>() * 50.0, random.random()];
            let labels = (0..5).map(cell).map(|[gain, cost]| [gain, cost, cost]).collect();
            CostedRow { weight: random.random_range(0.5..2.0), labels }
        };
        let (rows, usable) = (Vec::from_iter((0..20).map(&mut row)), [0, 2, 3, 4]);
        let cost_at = |weight: f64| {
            let paid = |row: &CostedRow| {
                let worth = |cell: &[f64; 3]| cell[0] - weight * cell[1];
                let cells = usable.iter().map(|&label| row.labels[label]);
                row.weight * cells.max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap()[2]
            };
            rows.iter().map(paid).sum::<f64>() / rows.iter().map(|row| row.weight).sum::<f64>()
        };
        let table = BudgetTable::new(&rows).unwrap().unwrap();
        match table.cost_weight(budget, &usable) {
            Ok(weight) => {
                prop_assert!(cost_at(weight) <= budget + 1e-6);
                let smaller = (0..100).map(|step| cost_at(weight * f64::from(step) / 100.0));
                prop_assert!(smaller.into_iter().all(|it| it > budget || it == cost_at(weight)));
            }
            Err(error) => {
                let least: f64 = error.to_string().rsplit(' ').next().unwrap().parse().unwrap();
                prop_assert!(budget < least && (least - cost_at(1e12)).abs() < 1e-3);
                prop_assert!(table.cost_weight(least, &usable).is_ok());
            }
        }
    }

    #[test]
    fn intervals_hold_their_share_of_the_gains_that_calibrated_them(mut random in randoms()) {
        let gain = |uniform: f64| (2.0 * uniform - 0.7).max(0.0);
        let cases = (0..99).map(|_| (Table::new(&mut random, 1, gain).draws(), gain(random.random())));
        let cases = Vec::from_iter(cases);
        let held_out = cases.iter().map(|(draws, gain)| HeldOutGain::new(draws, 0, *gain, 1.0));
        let rule = IntervalRule::new(&Vec::from_iter(held_out), 0.9).unwrap();
        let holds = |(draws, gain): &&(GainDraws, f64)| {
            let [low, high] = rule.interval(draws, 0);
            assert!(low >= 0.0);
            (low..=high + 1e-9).contains(gain)
        };
        // Gains of 0 come in together, at a reach of 0.
        prop_assert!((90..=93).contains(&cases.iter().filter(holds).count()));
    }
}
