use labelrank_io::{Predicted, format_order, read_predictions};
use serde_json::json;

use crate::support::*;

/// The predictions for the cases p and q, then the notices.
fn lined_up(content: &str, predicted: Option<Predicted>) -> Result<Vec<String>, String> {
    let json = json!({"id": "id", "scores": ["a", "b", "c"], "lower_is_better": true});
    let truth = load("id,a,b,c\np,1,2,3\nq,3,2,1\n", json.clone());
    let found =
        read_predictions(Folder::new().file("out.csv", content), &options(json), &truth, predicted)
            .map_err(|error| error.to_string())?;
    let orders = (0..2)
        .map(|row| format_order(truth.dataset.labels(), found.rankings.order(row).as_slice()));
    Ok(orders.chain(sentences(&found.notices)).collect())
}

#[test]
fn orders_and_ranks_are_joined_by_id() {
    for table in ["id,ranking\nq,c>a>b\np,b>a>c\n", "c,b,a,id\n1,3,2,q\n3,1,2,p\n"] {
        assert_eq!(lined_up(table, None).unwrap(), ["b>a>c", "c>a>b"]);
    }
}

#[test]
fn ties_and_top_lists_are_completed_with_a_notice() {
    let found = lined_up("ranking\nc=b>a\nc\n", None).unwrap();
    assert_eq!(found[..2], ["b>c>a", "c>a>b"]);
    says(&found[2..].join("\n"), &["matched by position", "completed 2 predictions"]);
}

#[test]
fn scores_are_not_mistaken_for_ranks() {
    let table = "id,a,b,c\np,0.3,0.2,0.1\nq,0,5,9\n";
    says(&lined_up(table, None).unwrap_err(), &["--predicted scores"]);
    assert_eq!(lined_up(table, Some(Predicted::Scores)).unwrap(), ["c>b>a", "a>b>c"]);
}

#[test]
fn rows_that_do_not_line_up_are_refused() {
    says(&lined_up("id,ranking\np,a>b\n", None).unwrap_err(), &["no prediction for the id \"q\""]);
    says(&lined_up("id,ranking\np,a>b\np,b>a\n", None).unwrap_err(), &["more than one"]);
    says(&lined_up("ranking\na>b\n", None).unwrap_err(), &["1 prediction but 2 rows"]);
}

#[test]
fn row_numbers_join_predictions_to_a_truth_without_ids() {
    let truth = load("ranking\na>b\nb>a\n", json!({}));
    let first = |content: &str| {
        let folder = Folder::new();
        let path = folder.file("out.csv", content);
        let found = read_predictions(path, &options(json!({})), &truth, None).unwrap();
        (format_order(truth.dataset.labels(), found.rankings.order(0).as_slice()), found.notices)
    };
    assert_eq!(first("row,ranking\n2,b>a\n1,a>b\n"), ("a>b".to_owned(), Vec::new()));
    let (order, notices) = first("row,ranking\n7,b>a\n0,a>b\n");
    assert_eq!(order, "b>a");
    says(&sentences(&notices).join("\n"), &["matched by position"]);
}

/// The predictions for any truth, then the notices.
fn scored(truth: &str, json: serde_json::Value, content: &str) -> Result<Vec<String>, String> {
    let (truth, folder) = (load(truth, json.clone()), Folder::new());
    let found = read_predictions(folder.file("out.csv", content), &options(json), &truth, None)
        .map_err(|error| error.to_string())?;
    let orders = (0..truth.dataset.n_rows())
        .map(|row| format_order(truth.dataset.labels(), found.rankings.order(row).as_slice()));
    Ok(orders.chain(sentences(&found.notices)).collect())
}

#[test]
fn labels_that_the_truth_never_names_are_passed_over() {
    let truth = "id,item,rank\np,a,1\np,b,2\n";
    let mut json = json!({"id": "id", "label_column": "item", "ranks": ["rank"]});
    for table in [
        "id,ranking\np,b>a>c\n",
        "id,ranking\np,\"b>c, c>a\"\n",
        "id,item,rank\np,c,1\np,a,3\np,b,2\n",
    ] {
        let found = scored(truth, json.clone(), table).unwrap();
        assert_eq!((found[0].as_str(), found.len()), ("b>a", 2), "{found:?}");
        says(&found[1], &["never names \"c\""]);
    }
    says(&scored(truth, json.clone(), "id,ranking\np,x1>y1\n").unwrap_err(), &["unknown label"]);
    json["labels"] = json!(["a", "b"]);
    says(&scored(truth, json, "id,ranking\np,b>a>c\n").unwrap_err(), &["unknown label \"c\""]);
}

#[test]
fn a_row_of_labels_is_not_taken_for_the_header() {
    let json = json!({"id": "id", "order": ["choice*"]});
    let table = "id,choice1,choice2\n1,a,b\n2,b,a\n";
    assert_eq!(scored(table, json, table).unwrap(), ["a>b", "b>a"]);

    let json = json!({"id": "id", "label_column": "item", "ranks": ["y"]});
    let truth = "id,item,y\n1,1,3\n1,2,2\n1,3,1\n";
    let found = scored(truth, json, "id,item,rank\n1,2,3\n1,3,2\n1,1,1\n");
    assert_eq!(found.unwrap(), ["1>3>2"]);
}
