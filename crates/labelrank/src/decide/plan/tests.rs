use rand::RngExt;

use super::*;
use crate::data::{Column, Direction, Features, Labels, Scores, Unranked};
use crate::math::{Cholesky, dot};
use crate::parts::{Belief, Site};

/// Cases with a number, labels of two parts, and about `share` of the cells.
fn screen(seed: usize, n_cases: usize, share: f64) -> Dataset<'static> {
    let mut random = stream(1, Purpose::Plan, seed);
    let mut draw = |count: usize| Vec::from_iter((0..count).map(|_| random.random::<f64>()));
    let (xs, weights, cells) = (draw(n_cases), draw(n_cases), draw(6 * n_cases));
    let cells = cells
        .iter()
        .zip(draw(6 * n_cases))
        .map(|(&score, luck)| if luck < share { score } else { f64::NAN });
    let scores = Scores::new(6, cells.collect(), Direction::HigherIsBetter).unwrap();
    let part = |name: &str, levels: &str| {
        Column::category(name, levels.chars().map(String::from).collect())
    };
    let codes = Vec::from_iter((0..6).flat_map(|at| [at / 3, at % 3].map(f64::from)));
    let parts = Features::new(vec![part("base", "ab"), part("ligand", "xyz")], 6, codes).unwrap();
    let labels = Labels::new(["a + x", "a + y", "a + z", "b + x", "b + y", "b + z"]).unwrap();
    let data = Dataset::new(
        labels,
        Features::numeric(1, xs).unwrap(),
        scores.to_observations(Unranked::Unknown),
    );
    data.and_then(|it| it.with_scores(scores)?.with_label_features(parts)?.with_weights(weights))
        .unwrap()
}

/// Conditions the table of all cells on the measured and planned ones, and then averages over the cases.
#[test]
fn means_and_covariances_are_those_of_the_whole_table() {
    let runtime = Runtime::new();
    for seed in 0..20 {
        let (n_cases, planned) = (2 + seed % 5, seed % 12);
        let data = screen(seed, n_cases, 0.5);
        let labels = Candidates::of(&data, &Planner::new(1)).unwrap();
        let (results, mut search) =
            (Results::of(&data, &labels).unwrap(), Search::new(&data, &labels).unwrap());
        let fit = search.fit(&results, Aim::General, &runtime).unwrap();
        let count = 6 * n_cases;
        let cells = Vec::from_iter((0..count).map(|at| Site { case: Some(at / 6), label: at % 6 }));
        let before = Belief::new(&fit.prior, &[]).unwrap().track(cells.clone(), &runtime).unwrap();
        let prior = Matrix::new(count, (0..count).flat_map(|at| before.covariances(at)).collect());
        let solver = |seen: &[usize]| {
            let mut among = prior.among(seen);
            among.rows_mut().enumerate().for_each(|(at, row)| row[at] += fit.prior.noise);
            Cholesky::new(among)
        };
        let mut seen = Vec::from_iter(fit.cells().iter().map(|it| 6 * it.row + it.label));
        let factors = solver(&seen).solve(fit.cells().iter().map(|it| it.value).collect());
        for (at, gain) in fit.gains.values().iter().enumerate() {
            assert!(
                (gain - dot(&crate::math::pick(prior.row(at), &seen), &factors)).abs() < 1e-3,
                "{seed}"
            );
        }

        seen.push(planned);
        let (factor, with_seen) =
            (solver(&seen), |at: usize| crate::math::pick(prior.row(at), &seen));
        let literal =
            |a: usize, b: usize| prior.row(a)[b] - dot(&with_seen(a), &factor.solve(with_seen(b)));
        let terms = |site: Site| match site.case {
            Some(case) => vec![(6 * case + site.label, 1.0)],
            None => {
                (0..n_cases).map(|case| (6 * case + site.label, results.shares[case])).collect()
            }
        };
        let sites = Vec::from_iter(cells.iter().copied().chain((0..6).map(Site::mean)));
        let mut tracked =
            fit.belief(&results, &[]).unwrap().track(sites.clone(), &runtime).unwrap();
        tracked.plan(planned);
        for a in [0, count - 1, count, count + 4] {
            for (b, found) in tracked.covariances(a).into_iter().enumerate() {
                let pairs = terms(sites[a])
                    .into_iter()
                    .flat_map(|x| terms(sites[b]).into_iter().map(move |y| (x, y)));
                let expected: f64 = pairs.map(|(x, y)| x.1 * y.1 * literal(x.0, y.0)).sum();
                assert!((found - expected).abs() < 1e-5, "{seed}: {found} for {expected}");
                assert!(a != b || (tracked.variance(a) - expected).abs() < 1e-5);
            }
        }
    }
}

#[test]
fn a_batch_has_only_open_cells_and_each_once() {
    for (seed, share) in [0.0, 0.1, 0.5, 0.9, 1.0].into_iter().enumerate() {
        let data = screen(seed, 5, share);
        for &goal in Aim::ALL {
            let planner = Planner::new(8).goal(goal);
            let plan = planner.plan(&data, &Runtime::new()).unwrap();
            let distinct = std::collections::BTreeSet::from_iter(&plan.cells);
            assert_eq!([plan.cells.len(), distinct.len()], [plan.n_open.min(8); 2]);
            assert!(
                distinct.iter().all(|it| data.scores().unwrap().row(it.case)[it.label].is_nan())
            );
            assert!((plan.labels.iter().map(|it| it.p_best).sum::<f64>() - 1.0).abs() < 1e-9);
            assert_eq!(planner.plan(&data, &Runtime::new().threads(1)).unwrap().cells, plan.cells);
        }
    }
}
