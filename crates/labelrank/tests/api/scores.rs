//! What holds of every method that learns scores.

use labelrank::internal::parts;
use labelrank::*;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::synthetic::{Random, fit, labels};

const CUTOFF: f64 = 1_000.0;

fn score_methods() -> impl Iterator<Item = Options> {
    let options =
        |&method: &Method| Options::new(method).objective(Objective::Score).components(40);
    Method::ALL.iter().map(options).filter(|options| options.check().is_ok())
}

fn reads_features(options: &Options) -> bool {
    !matches!(options.method, Method::Constant | Method::ConstantScore)
}

fn with_scores(features: Features<'static>, n_labels: usize, scores: Scores) -> Dataset<'static> {
    let data = Dataset::new(labels(n_labels), features, scores.to_observations(Unranked::Unknown));
    data.unwrap().with_scores(scores).unwrap()
}

/// One normal feature, and `score(feature, label, normal noise)`.
fn draw(
    n_rows: usize,
    n_labels: usize,
    score: impl Fn(f64, usize, f64) -> f64,
) -> (Features<'static>, Vec<f64>) {
    let mut random = Random::seed_from_u64(n_rows as u64);
    let xs = Vec::from_iter((0..n_rows).map(|_| random.sample::<f64, _>(StandardNormal)));
    let cells = (0..n_rows * n_labels)
        .map(|at| score(xs[at / n_labels], at % n_labels, random.sample(StandardNormal)));
    let cells = cells.collect();
    (Features::numeric(1, xs).unwrap(), cells)
}

fn run_times(n_rows: usize, first: impl Fn(f64, f64) -> f64) -> Dataset<'static> {
    let time = |x, label, noise: f64| {
        if label == 0 { first(x, noise) } else { 10.0 * (1 + label) as f64 + 0.1 * noise }
    };
    let (features, times) = draw(n_rows, 3, time);
    with_scores(
        features,
        3,
        Scores::new(3, times, Direction::LowerIsBetter).unwrap().with_cutoff(CUTOFF).unwrap(),
    )
}

fn advise(model: &Model, xs: &[f64], decision: &Decision) -> Vec<Advice> {
    model
        .decide(&Features::numeric(1, xs.to_vec()).unwrap(), decision, None, &Runtime::new())
        .unwrap()
}

#[test]
fn every_method_expects_a_share_of_par10_for_a_solver_that_fails_at_random() {
    // One in six fails.
    let data = run_times(1_200, |_, noise| if noise > 0.967 { CUTOFF } else { 0.5 });
    for options in score_methods() {
        let advice = advise(&fit(&data, &options), &[-1.0, -0.3, 0.3, 1.0], &Decision::new());
        let mean = |label: usize| advice.iter().map(|it| it.scores[label] / 4.0).sum::<f64>();
        let errors = [mean(0) / (10.0 * CUTOFF / 6.0), mean(1) / 20.0, mean(2) / 30.0]
            .map(|it| (it - 1.0).abs());
        assert!(
            errors[0] < 0.25 && errors[1].max(errors[2]) < 0.01,
            "{}: {errors:?}",
            options.method
        );
    }
}

#[test]
fn every_method_with_features_picks_a_fast_solver_far_from_where_it_fails() {
    let data = run_times(400, |x, _| if x > 1.0 { CUTOFF } else { 0.5 });
    for options in score_methods().filter(reads_features) {
        let advice = advise(&fit(&data, &options), &[-1.0, 1.6], &Decision::new());
        let picks = advice.iter().map(|it| it.ranks.to_order().as_slice()[0]);
        assert!(picks.eq([0, 1]), "{}: {advice:?}", options.method);
    }
}

#[test]
fn every_method_expects_the_mean_of_times_that_span_orders_of_magnitude() {
    let spreads = [0.2, 1.5];
    let (features, times) =
        draw(4_000, 2, |_, label, noise| (6.0 * label as f64 + spreads[label] * noise).exp());
    let data = with_scores(features, 2, Scores::new(2, times, Direction::LowerIsBetter).unwrap());
    for options in score_methods() {
        let advice = advise(&fit(&data, &options), &[-1.0, -0.5, 0.0, 0.5, 1.0], &Decision::new());
        for (label, spread) in spreads.into_iter().enumerate() {
            let mean = advice.iter().map(|it| it.scores[label] / 5.0).sum::<f64>();
            let share = mean / (6.0 * label as f64 + spread * spread / 2.0).exp();
            assert!((share - 1.0).abs() < 0.15 * spread, "{}: {share}", options.method);
        }
    }
}

#[test]
fn no_answer_depends_on_threads_batches_the_order_of_labels_or_the_sign_of_scores() {
    let yields = |x: f64, label: usize, noise: f64| {
        if noise > 1.0 { f64::NAN } else { (x * label as f64).sin() + noise }
    };
    let times = |x, label, noise| -(3.0 * yields(x, label, noise)).exp();
    for (features, gains) in [draw(90, 5, yields), draw(90, 5, times)] {
        let mirrored = gains.chunks(5).flat_map(|row| row.iter().rev().map(|gain| -gain)).collect();
        let tables = [(gains, Direction::HigherIsBetter), (mirrored, Direction::LowerIsBetter)]
            .map(|(cells, direction)| {
                with_scores(features.clone(), 5, Scores::new(5, cells, direction).unwrap())
            });
        for options in score_methods() {
            let [plain, mirrored] = [0, 1].map(|at| {
                Model::fit(
                    &tables[at],
                    &options.clone().confidence(0.8),
                    &Runtime::new().threads(1 + at),
                )
                .unwrap()
            });
            let (decision, xs) = (Decision::new().portfolio(2), features.values());
            for (row, all) in advise(&plain, xs, &decision).into_iter().enumerate().step_by(9) {
                assert_eq!(advise(&plain, &xs[row..=row], &decision)[0], all);
                let other = advise(&mirrored, &xs[row..=row], &decision).remove(0);
                let are_opposite = |(a, b): (&f64, &f64)| (a + b).abs() <= 1e-5 * (1.0 + a.abs());
                assert!(
                    all.scores.iter().zip(other.scores.iter().rev()).all(are_opposite),
                    "{}: {all:?} {other:?}",
                    options.method
                );
                let portfolio = other.portfolio.unwrap().into_iter().map(|label| 4 - label);
                assert!(portfolio.eq(all.portfolio.unwrap()), "{}", options.method);
            }
        }
    }
}

#[test]
fn every_method_works_on_the_smallest_and_most_extreme_scores() {
    for (n_rows, size) in
        [1, 2, 10].into_iter().flat_map(|n| [0.0, 1e-300, 1.0, 1e140].map(|size| (n, size)))
    {
        let (features, cells) = draw(n_rows, 2, |_, _, noise| size * noise.abs());
        let scores = Scores::new(2, cells, Direction::LowerIsBetter).unwrap();
        for scores in [scores.clone(), scores.with_cutoff(size.max(1e-300) / 2.0).unwrap()] {
            let data = with_scores(features.clone(), 2, scores);
            for options in score_methods() {
                let model = fit(&data, &options.clone().trees(3).confidence(0.5));
                for advice in advise(&model, &[1e150, f64::NAN], &Decision::new().portfolio(1)) {
                    assert!(
                        advice.scores.iter().all(|it| (0.0..1e150).contains(it)),
                        "{}",
                        options.method
                    );
                }
            }
        }
    }
}

#[test]
fn a_typo_is_named_and_counts_as_the_next_most_extreme_score() {
    let (features, mut cells) =
        draw(400, 3, |x, label, noise| 50.0 + 10.0 * x * label as f64 + noise);
    cells[7] = 9_999.0;
    let data = with_scores(features, 3, Scores::new(3, cells, Direction::HigherIsBetter).unwrap());
    let model = fit(&data, &Options::new(Method::ConstantScore));
    assert!(model.notices()[0].to_string().starts_with("the score 9999 of \"L1\" in case 3 "));
    assert!((advise(&model, &[0.0], &Decision::new())[0].scores[1] - 50.0).abs() < 1.5);
}

/// Labels 0 and 1 are steady, and the others erratic.
#[test]
fn a_new_label_varies_as_its_kin_do() {
    let (features, cells) =
        draw(300, 4, |_, label, noise| if label < 2 { 10.0 + 0.01 * noise } else { 5.0 * noise });
    let data = with_scores(features, 4, Scores::new(4, cells, Direction::HigherIsBetter).unwrap());
    let data =
        data.with_label_features(Features::numeric(1, vec![0.0, 0.1, 5.0, 5.1]).unwrap()).unwrap();
    let model = fit(&data, &Options::new(Method::Boost).objective(Objective::Score));
    let model =
        model.with_labels(&["erratic".into()], &Features::numeric(1, vec![5.2]).unwrap()).unwrap();
    // With steady residuals it would never pass 10, and so add nothing beside the first label.
    let pairwise = &model
        .predict_details(&Features::numeric(1, vec![0.0]).unwrap(), &Runtime::new())
        .unwrap()[0]
        .pairwise;
    assert!((0.02..0.15).contains(&pairwise.probability(4, 0)), "{}", pairwise.probability(4, 0));
}

#[test]
fn a_budget_gives_a_case_one_pick_in_any_batch_and_mixes_equal_cases() {
    let (_, cells) = draw(200, 2, |_, label, noise| 40.0 + 15.0 * label as f64 + 5.0 * noise);
    let blank = |n_rows: usize| Features::new(Vec::new(), n_rows, Vec::new()).unwrap();
    let data =
        with_scores(blank(200), 2, Scores::new(2, cells, Direction::HigherIsBetter).unwrap());
    let model =
        fit(&data.with_costs(Costs::fixed(vec![2.0, 11.0]).unwrap()).unwrap(), &Options::default());
    let picks = |ids: Option<&[String]>, batch: usize| {
        let mut decider = model.decider(&Decision::new().budget(9.0)).unwrap();
        let batches = (0..2_000).step_by(batch).flat_map(|start| {
            let ids = ids.map(|ids| &ids[start..start + batch]);
            decider.decide(&blank(batch), ids, None, &Runtime::new()).unwrap()
        });
        Vec::from_iter(batches.map(|advice| [2.0, 11.0][advice.ranks.to_order().as_slice()[0]]))
    };
    let mut ids = Vec::from_iter((0..2_000).map(|id| id.to_string()));
    // Turns are even, and ids have a standard error of 0.08.
    for (ids, slack) in [(None, 0.02), (Some(&ids[..]), 0.3)] {
        assert_eq!(picks(ids, 1), picks(ids, 2_000));
        assert!((picks(ids, 2_000).iter().sum::<f64>() / 2_000.0 - 9.0).abs() < slack);
    }
    let forward = picks(Some(&ids), 2_000);
    ids.reverse();
    assert!(picks(Some(&ids), 2_000).iter().rev().eq(&forward));
}

#[test]
fn the_chances_of_a_clusters_model_do_not_depend_on_the_batch() {
    let table = |n_rows: usize, slope: f64| {
        let (features, cells) = draw(n_rows, 3, |x, label, noise| slope * x * label as f64 + noise);
        let pairs = Vec::from_iter(
            (0..3 * n_rows).map(|at| (at / 3, at % 3)).filter(|it| (it.0 + it.1) % 7 > 0),
        );
        let none = Features::new(Vec::new(), pairs.len(), Vec::new()).unwrap();
        let is_offered = |at: usize| pairs.contains(&(at / 3, at % 3));
        let cells =
            cells.iter().enumerate().map(|(at, &x)| if is_offered(at) { x } else { f64::NAN });
        let scores = Scores::new(3, cells.collect(), Direction::HigherIsBetter).unwrap();
        let features = features.with_offers(Offers::new(n_rows, 3, &pairs, none).unwrap()).unwrap();
        Dataset::new(labels(3), features, scores.to_observations(Unranked::Unknown)).unwrap()
    };
    let (tables, runtime) = ([table(150, 2.0), table(151, 0.0)], Runtime::new());
    let plan = parts::plan(&tables[0], &[], &Options::default(), &runtime).unwrap();
    let [blend, lone] =
        [0, 1].map(|at| parts::fit_part(&plan, &tables[at], (at, 2, false), &runtime).unwrap());
    assert!(blend.members().len() > 1 && lone.members().len() == 1);
    let (model, queries) =
        (parts::merge(&plan, &[&blend, &lone], 301).unwrap(), tables[0].features());
    for (row, chances) in model.predict_first(queries, &runtime).unwrap().into_iter().enumerate() {
        assert_eq!(model.predict_first(&queries.select(&[row]), &runtime).unwrap(), [chances]);
    }
}
