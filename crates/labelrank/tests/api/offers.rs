use labelrank::*;
use rand::{RngExt, SeedableRng};

use crate::synthetic::*;

const N_LABELS: usize = 4;

fn priced(incomes: Vec<f64>, pairs: &[(usize, usize)], prices: Vec<f64>) -> Features<'static> {
    let column = |name: &str| vec![Column::new(name, ColumnKind::Number)];
    let prices = Features::new(column("price"), pairs.len(), prices).unwrap();
    let offers = Offers::new(incomes.len(), N_LABELS, pairs, prices).unwrap();
    Features::new(column("income"), incomes.len(), incomes).unwrap().with_offers(offers).unwrap()
}

/// Each case lacks one label, and chooses by `utility(label, income, price)` and Gumbel noise.
pub fn choices(n_rows: usize, utility: impl Fn(usize, f64, f64) -> f64) -> Dataset<'static> {
    let (mut random, mut rows) = (Random::seed_from_u64(1), Observations::new(N_LABELS).unwrap());
    let (mut incomes, mut pairs, mut prices) = (Vec::new(), Vec::new(), Vec::new());
    for row in 0..n_rows {
        let (income, mut best) = (random.random_range(20.0..80.0), (f64::MIN, 0));
        for label in (0..N_LABELS).filter(|&label| label != row % N_LABELS) {
            let price = random.random_range(10.0..50.0);
            let worth = utility(label, income, price) + gumbel(&mut random);
            best = if worth > best.0 { (worth, label) } else { best };
            pairs.push((row, label));
            prices.push(price);
        }
        incomes.push(income);
        rows.push_relations(&[Relation::Ties(best.1, best.1)], Unranked::Last).unwrap();
    }
    Dataset::new(labels(N_LABELS), priced(incomes, &pairs, prices), rows).unwrap()
}

pub fn linear_choices(n_rows: usize) -> Dataset<'static> {
    choices(n_rows, |label, income, price| {
        -0.1 * price + if label == 2 { 0.04 * income - 2.0 } else { 0.0 }
    })
}

fn coefficient(model: &Model, feature: &str, label: Option<usize>) -> Coefficient {
    let all = &model.coefficients().unwrap().coefficients;
    all.iter().find(|it| it.feature == feature && it.label == label).unwrap().clone()
}

#[test]
fn the_logit_recovers_coefficients_in_the_columns_own_units() {
    let model = fit(&linear_choices(4_000), &Options::new(Method::Logit));
    for (feature, label, truth) in [
        ("price", None, -0.1),
        ("income", Some(2), 0.04),
        ("(constant)", Some(2), -2.0),
        ("income", Some(1), 0.0),
    ] {
        let found = coefficient(&model, feature, label);
        assert!((found.estimate - truth).abs() < 3.0 * found.std_error, "{found:?}");
        assert!(truth == 0.0 || found.std_error < 0.15 * truth.abs(), "{found:?}");
    }
    assert!(model.notices().is_empty());
}

#[test]
fn clustering_undoes_the_false_precision_of_repeated_rows() {
    let data = linear_choices(500);
    let rows = Vec::from_iter((0..2_000).map(|row| row / 4));
    let (features, observations) =
        (data.features().select(&rows), data.observations().select(&rows));
    let repeated = Dataset::new(labels(N_LABELS), features, observations).unwrap();
    let grouped =
        repeated.clone().with_groups(rows.iter().map(|&row| row as u32).collect()).unwrap();
    let error =
        |data| coefficient(&fit(data, &Options::new(Method::Logit)), "price", None).std_error;
    assert!((error(&repeated) / error(&grouped) - 1.0).abs() < 1e-6);
    assert!((error(&grouped) / error(&data) - 1.0).abs() < 0.1);
}

#[test]
fn separation_keeps_finite_estimates_and_collinear_columns_get_none() {
    let separated = choices(200, |_, _, price| -1e6 * price);
    let data = noisy(1, 200, 3);
    let doubled = Vec::from_iter(
        (0..200).flat_map(|row| [1.0, 2.0].map(|it| it * data.features().row(row)[0])),
    );
    let doubled = Dataset::new(
        labels(3),
        Features::numeric(2, doubled).unwrap(),
        data.observations().clone(),
    );
    for (data, word) in [(separated, "separation"), (doubled.unwrap(), "collinear")] {
        let model = fit(&data, &Options::new(Method::Logit));
        assert!(
            model.notices().len() == 1 && model.notices()[0].to_string().starts_with(word),
            "{:?}",
            model.notices()
        );
        let all = &model.coefficients().unwrap().coefficients;
        for it in all {
            let is_finite = it.estimate.abs() < 50.0 && it.std_error < 1e3;
            assert_eq!(is_finite, word == "separation" || it.feature == "(constant)", "{it:?}");
        }
    }
}

#[test]
fn every_method_ranks_an_unavailable_label_last_and_gives_it_no_chance() {
    let (data, runtime) = (linear_choices(120), Runtime::new());
    for method in methods() {
        let model = fit(&data, &Options::new(method).trees(10).components(10).confidence(0.8));
        let ranks = predict(&model, &data);
        for (row, it) in
            model.predict_details(data.features(), &runtime).unwrap().iter().enumerate()
        {
            let absent = row % N_LABELS;
            assert_eq!((it.ranks.as_slice()[absent], it.p_first[absent]), (4, 0.0), "{method}");
            assert_eq!(it.ranks, ranks.ranks(row), "{method}");
            assert!((it.p_first.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{method}");
            assert!(!it.confidence.as_ref().unwrap().shortlist.contains(&absent));
        }
        assert_eq!(model.explain(data.features(), 0, &runtime).unwrap().order.len(), 3);
        let uses_them = matches!(
            method,
            Method::Auto | Method::Logit | Method::Boost | Method::Mixed | Method::Constant
        );
        assert_eq!(
            model.notices().iter().any(|it| it.to_string().contains("varying")),
            !uses_them,
            "{method}"
        );
    }
}

#[test]
fn an_unavailable_label_is_never_beaten_and_cannot_be_chosen() {
    let data = linear_choices(4);
    let row = data.observations().row(0);
    assert!(!row.observes(0) && row.pairs().count() == 2 && row.shape() == Shape::Top);
    let mut rows = Observations::new(N_LABELS).unwrap();
    rows.push_relations(&[Relation::Ties(0, 0)], Unranked::Last).unwrap();
    let error = Dataset::new(labels(N_LABELS), data.features().select(&[0]), rows).unwrap_err();
    assert!(error.to_string().contains("\"L0\" is chosen"), "{error}");
}

#[test]
fn a_decreasing_feature_never_raises_a_chance_even_where_the_data_says_so() {
    let data = choices(600, |_, _, price| 2.0 * (price / 4.0).sin() - 0.03 * price);
    let prices = (0..40).flat_map(|step| [10.0 + f64::from(step), 25.0, 40.0]);
    let pairs = Vec::from_iter((0..120).map(|at| (at / 3, at % 3)));
    let queries = priced(vec![50.0; 40], &pairs, prices.collect());
    for method in [Method::Auto, Method::Boost, Method::Logit] {
        let falls = |options: &Options| {
            let chances = fit(&data, options).predict_first(&queries, &Runtime::new()).unwrap();
            chances.is_sorted_by(|a, b| a[0] >= b[0] - 1e-12)
        };
        assert!(falls(&Options::new(method).decreasing(["price"])), "{method}");
        assert_eq!(falls(&Options::new(method)), method == Method::Logit, "{method}");
    }
    let error = Model::fit(&data, &Options::default().increasing(["prize"]), &Runtime::new());
    assert!(error.unwrap_err().to_string().contains("no varying feature (price)"));
}

#[test]
fn auto_learns_a_bent_effect_that_the_logit_misses() {
    let data = choices(1_200, |_, _, price| -((price - 30.0) / 8.0).powi(2));
    let plan = evaluation::Evaluation::new([Method::Auto, Method::Logit].map(Options::new));
    let plan = plan.folds(evaluation::Folds::Random(2)).importance(true);
    let report = plan.cross_validate(&data, &Runtime::new()).unwrap();
    let loss = |at: usize| report.results[at].metric("log_loss").unwrap().mean;
    assert!(loss(0) < 0.8 && loss(1) > 1.05, "{} and {}", loss(0), loss(1));
    assert_eq!(report.results[0].importance[0].column, "price");
}
