use labelrank::evaluation::{DropMode, Evaluation, drop_labels};
use labelrank::*;

use crate::synthetic::*;

#[test]
fn every_method_covers_new_rows_at_about_the_level() {
    let plan = Evaluation::new(
        methods().map(|method| Options::new(method).trees(30).components(30).confidence(0.8)),
    );
    for result in
        plan.test(&noisy(1, 700, 5), &noisy(2, 1_500, 5), &Runtime::new()).unwrap().results
    {
        let mean = |name| result.metric(name).unwrap().mean;
        assert!(
            mean("shortlist_coverage") > 0.75 && mean("interval_coverage") > 0.76,
            "{}",
            result.method
        );
        if !result.is_baseline {
            assert!(
                mean("shortlist_coverage") < 0.86 && mean("interval_coverage") < 0.86,
                "{}",
                result.method
            );
            assert!(
                mean("shortlist_size") < 2.0 && mean("interval_width") < 3.0,
                "{}",
                result.method
            );
        }
    }
}

#[test]
fn a_shortlist_is_short_for_an_easy_query_and_long_for_a_hard_one() {
    let model = fit(&noisy(1, 500, 4), &Options::new(Method::Linear).confidence(0.9));
    let queries = Features::numeric(3, vec![0.0, -9.0, 0.0, 0.0, 0.0, 0.0]).unwrap();
    let (rankings, confidence) = model.predict_confidence(&queries, &Runtime::new()).unwrap();
    let [easy, hard]: [Confidence; 2] = confidence.try_into().unwrap();
    assert_eq!(easy.shortlist, [2]);
    assert!(hard.shortlist.len() >= 3 && rankings.order(1).as_slice().starts_with(&hard.shortlist));
}

#[test]
fn too_few_telling_rows_give_the_worst_case_and_a_warning() {
    let data = noisy(1, 60, 8);
    for (mode, calibrates_shortlists) in [(DropMode::Random, false), (DropMode::Top, true)] {
        let partial =
            with_observations(&data, drop_labels(data.observations(), 0.7, mode, 0).unwrap());
        let model = fit(&partial, &Options::new(Method::Linear).confidence(0.9));
        assert!(model.calibration().unwrap().shortfall().unwrap().to_string().contains("needs 9"));
        let (_, all) = model.predict_confidence(data.features(), &Runtime::new()).unwrap();
        assert!(all.iter().all(|one| one.intervals.iter().all(|ranks| *ranks == (1..=8))));
        assert_eq!(all.iter().any(|one| one.shortlist.len() < 8), calibrates_shortlists);
    }
}

#[test]
fn too_few_groups_give_a_notice() {
    let notices = |n_groups: u32| {
        let data = noisy(1, 90, 4).with_groups((0..90).map(|row| row % n_groups).collect());
        fit(&data.unwrap(), &Options::new(Method::Constant).confidence(0.9)).notices()
    };
    for n_groups in [1, 8] {
        assert!(
            notices(n_groups)[0]
                .to_string()
                .contains(&format!("needs 9 groups to calibrate on, and has {n_groups};"))
        );
    }
    assert!(notices(9).is_empty());
}
