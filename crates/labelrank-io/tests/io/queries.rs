use labelrank_io::{Loaded, Queries};
use serde_json::{Value, json};

use crate::support::*;

fn training() -> Loaded {
    let table =
        "id,item,y,leaf_size,soil\np,a,1,3,Clay\np,b,2,3,Clay\nq,a,2,-,Sand\nq,b,1,-,Sand\n";
    load(table, json!({"id": "id", "label_column": "item", "scores": ["y"], "na": ["-"]}))
}

/// Each batch of at most two cases as text, then the notices.
fn batches(content: &str, json: Value) -> Result<Vec<String>, String> {
    let (folder, model) = (Folder::new(), model_of(&training()));
    let path = folder.file("new.csv", content);
    let run = || -> labelrank_io::Result<Vec<String>> {
        let mut queries = Queries::for_model(path, &model, &options(json))?;
        let mut found = Vec::new();
        while let Some(batch) = queries.next_batch(2)? {
            found.push(format!(
                "{:?} {:?}",
                batch.ids.unwrap_or_default(),
                batch.features.values()
            ));
        }
        Ok([found, sentences(&queries.notices())].concat())
    };
    run().map_err(|error| error.to_string())
}

#[test]
fn columns_match_by_name_and_extra_ones_are_ignored() {
    let found = batches("junk,SOIL,junk,Leaf size\nx,sand,1,1\n7,Clay,1,-\n,Peat,1,3\n", json!({}))
        .unwrap();
    assert_eq!(found[..2], ["[] [1.0, 1.0, NaN, 0.0]", "[] [3.0, 2.0]"]);
    says(&found[2], &["1 row (line 4)", "\"soil\"", "does not know"]);
}

#[test]
fn a_long_table_gives_one_case_for_each_id() {
    let table = "id,item,leaf_size,soil\nu,a,1,Clay\nv,a,2,Clay\nw,a,3,Clay\nu,b,1,Clay\n";
    let expected = ["[\"u\", \"v\"] [1.0, 0.0, 2.0, 0.0]", "[\"w\"] [3.0, 0.0]"];
    assert_eq!(batches(table, json!({})).unwrap(), expected);
    let varying = batches(&format!("{table}v,b,9,Clay\n"), json!({})).unwrap_err();
    says(&varying, &["line 6, column \"leaf_size\"", "same id"]);
}

#[test]
fn features_are_joined_by_the_remembered_id() {
    let folder = Folder::new();
    let features = folder.file("farms.csv", "id,leaf_size,soil\nv,2,Sand\nu,1,Clay\n");
    let found = batches("id\nu\nv\n", json!({"features": features})).unwrap();
    assert_eq!(found, ["[\"u\", \"v\"] [1.0, 0.0, 2.0, 1.0]"]);
}

#[test]
fn faults_name_their_place() {
    says(
        &batches("leaf_size\n1\n", json!({})).unwrap_err(),
        &["new.csv, line 1", "no column \"soil\""],
    );
    let stray = batches("leaf_size,soil\nbig,Clay\n", json!({})).unwrap_err();
    says(&stray, &["new.csv, line 2, column \"leaf_size\"", "not a number"]);
    says(&batches("leaf_size,soil\n1,Clay\n", json!({"id": "key"})).unwrap_err(), &["for --id"]);
}
