use labelrank::evaluation::{Evaluation, Folds, HoldOut, Verdict};
use labelrank::*;
use rand::{RngExt, SeedableRng};

use crate::synthetic::*;

const N_LABELS: usize = 16;

/// A label's utility rises with its size where the first feature is positive, and else falls.
fn by_size(n_rows: usize) -> Dataset<'static> {
    generate(1, n_rows, N_LABELS, |label, point, random| {
        0.5 * label as f64 * point[0].signum() + gumbel(random)
    })
}

fn sizes(values: impl IntoIterator<Item = f64>) -> Features<'static> {
    Features::numeric(1, Vec::from_iter(values)).unwrap()
}

pub fn described(n_rows: usize) -> Dataset<'static> {
    by_size(n_rows).with_label_features(sizes((0..N_LABELS).map(|label| label as f64))).unwrap()
}

/// Labels of one kind do well or badly together, and a quarter of the scores are known.
pub fn kindred_scores(n_rows: usize) -> Dataset<'static> {
    let (mut random, mut cells) = (Random::seed_from_u64(2), Vec::new());
    for _ in 0..n_rows {
        let kinds: [f64; 4] = std::array::from_fn(|_| random.random_range(0.0..50.0));
        let cell = |label| {
            if random.random_bool(0.25) {
                kinds[label / 4] + random.random::<f64>()
            } else {
                f64::NAN
            }
        };
        cells.extend((0..N_LABELS).map(cell));
    }
    let scores = Scores::new(N_LABELS, cells, Direction::HigherIsBetter).unwrap();
    let features = noisy(3, n_rows, 2).features().select(&Vec::from_iter(0..n_rows));
    let kind = Column::category("kind", ["p", "q", "r", "s"].map(String::from).to_vec());
    let kinds = Features::new(
        vec![kind],
        N_LABELS,
        Vec::from_iter((0..N_LABELS).map(|it| (it / 4) as f64)),
    );
    let data = Dataset::new(labels(N_LABELS), features, scores.to_observations(Unranked::Unknown));
    data.unwrap().with_scores(scores).unwrap().with_label_features(kinds.unwrap()).unwrap()
}

#[test]
fn a_new_label_is_ranked_beside_those_that_it_resembles() {
    let (data, runtime) = (described(150), Runtime::new());
    let queries = Features::numeric(3, vec![1.5, 0.0, 0.0, -1.5, 0.0, 0.0]).unwrap();
    for method in [Method::Auto, Method::Lwd, Method::Forest, Method::Logit, Method::Boost] {
        let model = fit(&data, &Options::new(method).trees(60));
        let model =
            model.with_labels(&["L3", "large"].map(String::from), &sizes([0.0, 14.5])).unwrap();
        let mut bytes = Vec::new();
        model.write(&mut bytes).unwrap();
        for model in [Model::from_bytes(&bytes, &runtime).unwrap(), model] {
            let found = model.predict(&queries, &runtime).unwrap();
            let rank = |row| found.ranks(row).as_slice()[N_LABELS];
            assert!(found.n_labels() == 17 && rank(0) <= 4 && rank(1) >= 14, "{method}: {found:?}");
            assert_eq!(model.explain(&queries, 0, &runtime).unwrap().order.len(), 17);
        }
    }
}

#[test]
fn holding_out_labels_tells_useful_descriptions_from_useless_ones() {
    let shuffled = sizes((0..N_LABELS).map(|label| (label * 7 % N_LABELS) as f64));
    let plan = Evaluation::new([Options::new(Method::Vote)])
        .hold_out(HoldOut::Labels)
        .folds(Folds::Random(4));
    let verdict =
        |data: Dataset| plan.cross_validate(&data, &Runtime::new()).unwrap().results[0].verdict;
    assert_eq!(verdict(described(100)), Some(Verdict::Better));
    assert_ne!(verdict(by_size(100).with_label_features(shuffled).unwrap()), Some(Verdict::Better));
    let error = plan.cross_validate(&by_size(20), &Runtime::new()).unwrap_err();
    assert!(error.to_string().contains("--label-features"), "{error}");
}

#[test]
fn useless_descriptions_cost_nothing() {
    let (data, test) = (noisy(1, 300, 5), noisy(2, 500, 5));
    let junk = data.clone().with_label_features(sizes([3.0, 1.0, 4.0, 1.0, 5.0])).unwrap();
    let [plain, with_junk] =
        [data, junk].map(|it| tau(&test, &predict(&fit(&it, &Options::default()), &test)));
    assert!(with_junk > plain - 0.005, "{with_junk} against {plain}");
}

#[test]
fn a_portfolio_spreads_over_kinds_however_the_labels_fall_into_folds() {
    let data = kindred_scores(200);
    let (query, decision) = (data.features().select(&[0]), Decision::new().portfolio(4));
    for seed in 0..8 {
        let model =
            fit(&data, &Options::new(Method::Constant).objective(Objective::Score).seed(seed));
        let advice = model.decide(&query, &decision, None, &Runtime::new()).unwrap().remove(0);
        let mut kinds = Vec::from_iter(advice.portfolio.unwrap().iter().map(|label| label / 4));
        kinds.sort_unstable();
        assert_eq!(kinds, [0, 1, 2, 3], "seed {seed}");
    }
}

#[test]
fn a_result_speaks_for_similar_labels_and_a_portfolio_spreads_over_kinds() {
    let (data, runtime) = (kindred_scores(60), Runtime::new());
    let (model, query) = (fit(&data, &Options::default()), data.features().select(&[0]));
    let mut results = vec![f64::NAN; N_LABELS];
    results[0] = 0.0;
    let results = Scores::new(N_LABELS, results, Direction::HigherIsBetter).unwrap();
    let decide =
        |decision, observed| model.decide(&query, &decision, observed, &runtime).unwrap().remove(0);
    let (before, after) =
        (decide(Decision::new().portfolio(4), None), decide(Decision::new(), Some(&results)));
    let fall = |labels: std::ops::Range<usize>| {
        labels.clone().map(|it| before.scores[it] - after.scores[it]).sum::<f64>()
            / labels.len() as f64
    };
    assert!(fall(1..4) > fall(4..16) + 5.0, "{} against {}", fall(1..4), fall(4..16));
    let mut kinds = Vec::from_iter(before.portfolio.unwrap().iter().map(|label| label / 4));
    kinds.sort_unstable();
    assert_eq!(kinds, [0, 1, 2, 3]);
}
