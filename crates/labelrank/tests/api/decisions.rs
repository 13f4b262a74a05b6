use labelrank::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub const PRICES: [f64; 4] = [1.0, 2.0, 4.0, 8.0];

/// Four labels. `score` gets the row's feature, a trait of the row that no feature shows, the label
/// and noise; all but the label are uniform from 0 to 1.
fn table(n_rows: usize, seed: u64, score: impl Fn(f64, f64, usize, f64) -> f64) -> [Vec<f64>; 2] {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut xs, mut scores) = (Vec::new(), Vec::new());
    for _ in 0..n_rows {
        let (x, hidden) = (random.random(), random.random());
        scores.extend((0..4).map(|label| score(x, hidden, label, random.random())));
        xs.push(x);
    }
    [xs, scores]
}

pub fn dataset(xs: Vec<f64>, scores: Scores) -> Dataset<'static> {
    let (labels, features) = (Labels::new(["a", "b", "c", "d"]), Features::numeric(1, xs));
    let observations = scores.to_observations(Unranked::Unknown);
    let data = Dataset::new(labels.unwrap(), features.unwrap(), observations).unwrap();
    data.with_scores(scores).unwrap()
}

fn higher([xs, scores]: [Vec<f64>; 2]) -> Dataset<'static> {
    dataset(xs, Scores::new(4, scores, Direction::HigherIsBetter).unwrap())
}

/// 0 or 1. Dear labels keep their quality as the feature rises.
pub fn qualities(n_rows: usize, seed: u64) -> Dataset<'static> {
    let quality = |x, _, label, noise| f64::from(noise < 0.95 - x * (0.9 - 0.25 * label as f64));
    higher(table(n_rows, seed, quality)).with_costs(Costs::fixed(PRICES.into()).unwrap()).unwrap()
}

/// A hidden trait decides whether a and b work, or c and d; the others yield 0.
pub fn yields(n_rows: usize, seed: u64) -> Dataset<'static> {
    higher(table(n_rows, seed, |x, hidden, label, noise| {
        let works = (hidden < 0.7) == (label < 2);
        if works { 50.0 + 20.0 * x + 25.0 * noise - label as f64 } else { 0.0 }
    }))
}

/// With a cutoff of 100: a is steady but fails on three cases in ten, which b solves at once.
pub fn run_times(n_rows: usize, seed: u64) -> Dataset<'static> {
    let [xs, times] = table(n_rows, seed, |x, hidden, label, noise| match (label, hidden < 0.7) {
        (0, true) => 10.0 + 20.0 * x + 10.0 * noise,
        (1, false) => 0.5 * noise,
        (2, _) => 80.0 + 200.0 * noise,
        _ => 500.0,
    });
    let times = Scores::new(4, times, Direction::LowerIsBetter).unwrap();
    dataset(xs, times.with_cutoff(100.0).unwrap())
}

pub fn forest() -> Options {
    Options::new(Method::Forest).objective(Objective::Score).trees(20).leaf_size(20)
}

fn fit(data: &Dataset, options: Options) -> Model {
    Model::fit(data, &options, &Runtime::new()).unwrap()
}

fn decide_one(model: &Model, decision: Decision, results: Option<[f64; 4]>) -> Advice {
    let observed = results.map(|it| Scores::new(4, it.into(), model.direction().unwrap()).unwrap());
    let query = Features::numeric(1, vec![0.8]).unwrap();
    model.decide(&query, &decision, observed.as_ref(), &Runtime::new()).unwrap().remove(0)
}

fn order(advice: &Advice) -> Vec<usize> {
    advice.ranks.to_order().as_slice().to_vec()
}

#[test]
fn an_empty_decision_ranks_as_predict_does() {
    let (data, runtime) = (qualities(200, 1), Runtime::new());
    let model = fit(&data, forest());
    let advice = model.decide(data.features(), &Decision::new(), None, &runtime).unwrap();
    let rankings = model.predict(data.features(), &runtime).unwrap();
    assert!((0..200).all(|row| advice[row].ranks == rankings.ranks(row)));
    assert_eq!(advice[0].costs.as_deref(), Some(&PRICES[..]));
}

#[test]
fn a_cost_weight_orders_by_score_less_weighted_cost() {
    let model = fit(&qualities(400, 1), forest());
    for weight in [0.01, 0.07, 5.0] {
        let advice = decide_one(&model, Decision::new().cost_weight(weight), None);
        let worth = |label: &usize| weight * PRICES[*label] - advice.scores[*label];
        assert!(order(&advice).iter().is_sorted_by_key(worth));
    }
}

#[test]
fn a_budget_is_kept_on_new_rows_and_by_a_reopened_model() {
    let (model, runtime) = (fit(&qualities(1_000, 1), forest().confidence(0.9)), Runtime::new());
    let mut bytes = Vec::new();
    model.write(&mut bytes).unwrap();
    let reopened = Model::from_bytes(&bytes, &runtime).unwrap();
    let test = qualities(1_000, 2);
    for decision in [Decision::new().budget(3.0), Decision::new().budget(3.0).only([1, 2, 3])] {
        let advice = model.decide(test.features(), &decision, None, &runtime).unwrap();
        let cost = advice.iter().map(|it| PRICES[order(it)[0]]).sum::<f64>() / 1_000.0;
        assert!((2.5..=3.3).contains(&cost), "{cost}");
        assert_eq!(reopened.decide(test.features(), &decision, None, &runtime).unwrap(), advice);
    }
    assert_eq!(model.cost_weight(&Decision::new().budget(8.0)).unwrap(), 0.0);
    let error = model.check_decision(&Decision::new().budget(1.5).only([1, 3]), false).unwrap_err();
    assert_eq!(
        error.to_string(),
        "budget 1.5 cannot be kept: the least mean cost of first picks is 2"
    );
}

#[test]
fn a_portfolio_takes_labels_that_do_not_fail_together() {
    let model = fit(&yields(300, 1), forest());
    let advice = decide_one(&model, Decision::new().portfolio(2), None);
    assert!(order(&advice)[..2].iter().all(|&label| label < 2));
    let portfolio = advice.portfolio.unwrap();
    assert!(portfolio[0] < 2 && portfolio[1] >= 2, "{portfolio:?}");

    let advice = decide_one(&model, Decision::new().portfolio(9).only([3, 0]), None);
    assert_eq!(order(&advice)[..2], [0, 3]);
    assert_eq!(advice.portfolio.unwrap(), [0, 3]);
}

#[test]
fn a_failure_turns_the_next_try_away_from_labels_like_it() {
    let (model, nan) = (fit(&yields(300, 1), forest().confidence(0.9)), f64::NAN);
    let advice = decide_one(&model, Decision::new().portfolio(2), Some([0.0, nan, nan, nan]));
    assert_eq!(order(&advice)[2..], [1, 0]);
    assert_eq!(advice.portfolio.as_deref(), Some(&order(&advice)[..2]));
    assert!(advice.scores[0] == 0.0 && advice.scores[1] < advice.scores[2]);
    assert_eq!(advice.score_intervals.unwrap()[0], [0.0, 0.0]);

    let nothing_yet = decide_one(&model, Decision::new(), Some([nan; 4]));
    assert_eq!(nothing_yet, decide_one(&model, Decision::new(), None));
    let all_done = decide_one(&model, Decision::new().portfolio(2), Some([1.0, 4.0, 2.0, 3.0]));
    assert_eq!((order(&all_done), all_done.portfolio), (vec![1, 3, 2, 0], Some(vec![])));
}

#[test]
fn a_schedule_gives_the_sprinter_a_short_run_first() {
    let model = fit(&run_times(300, 1), forest());
    let runs = decide_one(&model, Decision::new().schedule(true), None).schedule.unwrap();
    assert_eq!(Vec::from_iter(runs.iter().map(|it| (it.label, it.seconds))), [(1, 3.0), (0, 97.0)]);
    let runs = decide_one(&model, Decision::new().schedule(true).only([2]), None).schedule.unwrap();
    assert_eq!((runs.len(), runs[0].label, runs[0].seconds), (1, 2, 100.0));

    let timed_out =
        decide_one(&model, Decision::new(), Some([100.0, f64::NAN, f64::NAN, f64::NAN]));
    assert_eq!((order(&timed_out)[0], timed_out.scores[0]), (1, 1_000.0));
}

#[test]
fn score_intervals_cover_their_level_for_each_kind_of_score() {
    for make in [qualities, yields, run_times] {
        let (model, test) = (fit(&make(600, 1), forest().confidence(0.9)), make(1_000, 2));
        let advice =
            model.decide(test.features(), &Decision::new(), None, &Runtime::new()).unwrap();
        let held = advice.iter().enumerate().flat_map(|(row, advice)| {
            let cells =
                advice.score_intervals.iter().flatten().zip(test.scores().unwrap().row(row));
            cells.filter(|([low, high], score)| (low..=high).contains(score))
        });
        let coverage = held.count() as f64 / 4_000.0;
        assert!((0.87..=0.95).contains(&coverage), "{coverage}");
    }
}

#[test]
fn a_decision_that_cannot_be_served_says_how_to_fit_for_it() {
    let data = yields(40, 1);
    let (by_order, by_score) = (fit(&data, Options::new(Method::Constant)), fit(&data, forest()));
    let new = Decision::new;
    let cases = [
        (&by_order, new(), "objective must be score when fitting with --scores"),
        (&by_order, new().portfolio(2), "fitted with --scores and --objective score"),
        (&by_score, new().budget(1.0), "budget needs a model that was fitted with --costs or"),
        (&by_score, new().schedule(true), "schedule needs a model that was fitted with --cutoff"),
        (&by_score, new().budget(1.0).cost_weight(1.0), "cannot be used with --cost-weight"),
        (&by_score, new().cost_weight(f64::NAN), "cost_weight must be from 0"),
        (&by_score, new().portfolio(0), "portfolio must be at least 1"),
        (&by_score, new().only([4]), "only has the index 4"),
    ];
    for (model, decision, words) in cases {
        let error = model.decide(data.features(), &decision, None, &Runtime::new()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    let short = Scores::new(4, vec![0.0; 4], Direction::HigherIsBetter).unwrap();
    let error =
        by_score.decide(data.features(), &new(), Some(&short), &Runtime::new()).unwrap_err();
    assert_eq!(error.to_string(), "observed has 1 rows of 4 labels, not 40 of 4");
}
