use labelrank::*;

use crate::synthetic::*;

fn table(levels: &[&str], rows: &[[f64; 2]]) -> Features<'static> {
    let levels = levels.iter().map(|&level| level.to_owned()).collect();
    Features::new(
        vec![Column::new("age", ColumnKind::Number), Column::category("job", levels)],
        rows.len(),
        rows.concat(),
    )
    .unwrap()
}

fn model(scale: Scale) -> Model {
    let features = table(&["cook", "nurse", "unused"], &[[20.0, 0.0], [40.0, 1.0]]);
    let observations =
        Observations::from_ranks(2, &[1.0, 2.0, 2.0, 1.0], Unranked::Unknown, &Runtime::new())
            .unwrap();
    let options = Options::new(Method::Lwd).neighbors(2).scale(scale).distance(Distance::Manhattan);
    fit(&Dataset::new(labels(2), features, observations).unwrap(), &options)
}

/// The query's distance from each of the two training rows.
fn distances(scale: Scale, query: &Features) -> [f64; 2] {
    let neighbors =
        model(scale).explain(query, 0, &Runtime::new()).unwrap().members.remove(0).neighbors;
    [0, 1].map(|row| {
        (neighbors.iter().find(|neighbor| neighbor.row == row).unwrap().distance.unwrap() * 1e6)
            .round()
            / 1e6
    })
}

#[test]
fn scaling_comes_from_the_training_rows() {
    let query = table(&["cook"], &[[50.0, 0.0]]);
    assert_eq!(distances(Scale::None, &query), [30.0, 12.0]);
    assert_eq!(distances(Scale::Minmax, &query), [1.5, 2.5]);
    assert_eq!(distances(Scale::Standard, &query), [3.0, 3.0]);
}

#[test]
fn levels_match_by_name_and_an_unseen_or_missing_one_favors_no_row() {
    assert_eq!(distances(Scale::None, &table(&["nurse", "cook"], &[[30.0, 0.0]])), [12.0, 10.0]);
    assert_eq!(distances(Scale::None, &table(&["pilot"], &[[30.0, 0.0]])), [11.0, 11.0]);
    assert_eq!(distances(Scale::None, &table(&[], &[[f64::NAN, f64::NAN]])), [11.0, 11.0]);
    assert_eq!(model(Scale::None).columns()[1].levels(), ["cook", "nurse"]);
}

#[test]
fn columns_match_by_name_and_a_missing_one_is_named() {
    let columns = vec![
        Column::category("job", vec!["cook".into()]),
        Column::new("extra", ColumnKind::Number),
        Column::new("age", ColumnKind::Number),
    ];
    assert_eq!(
        distances(Scale::None, &Features::new(columns, 1, vec![0.0, 7.0, 50.0]).unwrap()),
        [30.0, 12.0]
    );
    let error = model(Scale::None)
        .predict(&Features::numeric(2, vec![1.0, 2.0]).unwrap(), &Runtime::new())
        .unwrap_err();
    assert_eq!(error.to_string(), "the model needs the feature \"age\", which is missing");
}

#[test]
fn a_constant_column_does_not_change_a_global_model() {
    let data = noisy(1, 60, 3);
    let padded = data.features().values().chunks(3).flat_map(|row| [row, &[5.0]].concat());
    let features = Features::numeric(4, padded.collect::<Vec<_>>()).unwrap();
    let padded = Dataset::new(labels(3), features, data.observations().clone()).unwrap();
    for method in [Method::Linear, Method::Kernel] {
        let [plain, padded] = [&data, &padded].map(|data| {
            let model = fit(data, &Options::new(method).penalty(20.0).gamma(1.0));
            model.predict_details(data.features(), &Runtime::new()).unwrap()[0]
                .pairwise
                .probability(0, 1)
        });
        assert!((plain - padded).abs() < 1e-3, "{method}");
    }
}

#[test]
fn an_infinite_feature_is_refused_with_its_row_and_column() {
    let error = Features::numeric(2, vec![0.0, 0.0, 0.0, f64::INFINITY]).unwrap_err();
    assert_eq!(error.to_string(), "row 2, column \"x1\": the number is infinite");
}
