use labelrank::evaluation::Evaluation;
use labelrank::*;

use crate::synthetic::*;

#[test]
fn a_choice_has_one_spelling_in_text_and_json() {
    for &rule in TieBreak::ALL {
        assert_eq!(rule.name().parse::<TieBreak>().unwrap(), rule);
        assert_eq!(serde_json::json!(rule), rule.to_string());
    }
    assert_eq!(
        "first".parse::<TieBreak>().unwrap_err().to_string(),
        r#"tie_break must be one of evidence, label-order, not "first""#
    );
}

#[test]
fn a_forest_has_200_trees_unless_told_otherwise() {
    let (data, forest) = (noisy(1, 20, 3), Options::new(Method::Forest));
    let trees = |options: &Options| {
        let model = fit(&data, options);
        (model.options().trees, model.members()[0].options.trees)
    };
    assert_eq!(trees(&forest), (None, Some(200)));
    assert_eq!(trees(&forest.trees(7)), (Some(7), Some(7)));
}

#[test]
fn more_neighbors_than_rows_give_a_notice_where_neighbors_are_used() {
    let data = noisy(1, 20, 3);
    let notices = |method, k| fit(&data, &Options::new(method).neighbors(k)).notices();
    assert!(
        notices(Method::Lwd, 21)[0]
            .to_string()
            .starts_with("21 neighbors are more than the usable rows (20)")
    );
    assert!(notices(Method::Lwd, 20).is_empty() && notices(Method::Linear, 21).is_empty());
}

#[test]
fn an_evaluation_gives_each_notice_once() {
    let methods = [Method::Lwd, Method::Vote].map(|method| Options::new(method).neighbors(19));
    let report =
        Evaluation::new(methods).top([3, 4]).cross_validate(&noisy(1, 20, 3), &Runtime::new());
    let notices: [Notice; 2] = report.unwrap().notices.try_into().unwrap();
    let [top, neighbors] = notices.map(|notice| notice.to_string());
    assert!(top.starts_with("top 4 is more than the 3 labels"));
    assert!(neighbors.starts_with("in at least one fold, 19 neighbors"));
}
