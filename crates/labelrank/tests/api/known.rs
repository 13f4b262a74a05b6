//! Units with results of their own.

use labelrank::*;

use crate::model_file::{open, repaired, save};
use crate::synthetic::*;

/// Twelve people with six rows each. Half like the first label best and half the last.
fn people(has_scores: bool) -> Dataset<'static> {
    let score = |at: usize| {
        let (row, label) = (at / 3, at % 3);
        let liked = if row / 6 % 2 == 0 { 2 - label } else { label };
        liked as f64 + (at * at % 17) as f64 / 12.0
    };
    let scores = Scores::new(3, (0..216).map(score).collect(), Direction::HigherIsBetter).unwrap();
    let features =
        Features::numeric(1, Vec::from_iter((0..72).map(|row| f64::from(row % 3)))).unwrap();
    let data =
        Dataset::new(labels(3), features, scores.to_observations(Unranked::Unknown)).unwrap();
    let data = data.with_groups((0..72).map(|row| row / 6).collect()).unwrap();
    if has_scores { data.with_scores(scores).unwrap() } else { data }
}

/// The first two people, and a stranger.
fn queries(data: &Dataset<'static>) -> Features<'static> {
    let history = History::new(data.clone(), data.groups().unwrap(), &[0, 1, 99]).unwrap();
    data.features().select(&[0, 0, 0]).with_history(history).unwrap()
}

#[test]
fn a_units_other_rows_decide_its_order_and_a_stranger_gets_the_usual_one() {
    let runtime = Runtime::new();
    for (method, has_scores) in
        [(Method::Auto, false), (Method::Mixed, false), (Method::Auto, true), (Method::Gp, true)]
    {
        let data = people(has_scores);
        let model = fit(&data, &Options::new(method).confidence(0.8));
        let found = model.predict_details(&queries(&data), &runtime).unwrap();
        assert!(found[0].p_first[0] > 0.6 && found[1].p_first[2] > 0.6, "{method}: {found:?}");
        assert_eq!([0, 1].map(|at| found[at].ranks.as_slice()[0]), [1, 3]);
        assert_eq!(
            found[2],
            model.predict_details(&data.features().select(&[0]), &runtime).unwrap()[0]
        );
        assert_eq!(
            found,
            open(&save(&model)).unwrap().predict_details(&queries(&data), &runtime).unwrap()
        );
        assert_eq!(model.explain(&queries(&data), 1, &runtime).unwrap().n_results, 6);
    }
}

#[test]
fn a_model_that_knows_no_units_refuses_a_history() {
    let data = people(false);
    let refusal = fit(&data, &Options::new(Method::Lwd)).predict(&queries(&data), &Runtime::new());
    assert!(refusal.unwrap_err().to_string().contains("mixed"));
}

#[test]
fn no_altered_byte_of_a_model_of_units_causes_a_panic() {
    let runtime = Runtime::new().threads(1);
    for (method, has_scores) in [(Method::Mixed, false), (Method::Gp, true)] {
        let data = people(has_scores);
        let (bytes, queries) = (save(&fit(&data, &Options::new(method))), queries(&data));
        let mut n_opened = 0;
        for (at, change) in (bytes.len() / 2..bytes.len() - 4).flat_map(|at| [(at, 1), (at, 0x7f)])
        {
            let mut altered = bytes.clone();
            altered[at] ^= change;
            let Ok(model) = open(&repaired(altered)) else { continue };
            drop((
                model.predict_details(&queries, &runtime),
                model.predict_tastes(&queries, None, &runtime),
                model.tastes(),
            ));
            n_opened += 1;
        }
        assert!(n_opened > 100);
    }
}
