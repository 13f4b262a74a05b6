//! Ids of several columns, and rows without one.

use labelrank_io::{Queries, format_order, read, read_predictions};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const LONG: &str = "plate,well,item,y,x\n1,A,a,1,5\n1,B,a,4,6\n2,A,a,2,7\n\
                    1.0,A,b,2,5\n1,B,b,3,6\n2,A,b,3,7\n";

fn long(id: &str, skips: bool) -> Value {
    json!({"id": id, "label_column": "item", "scores": ["y"], "skip_missing_id": skips})
}

#[test]
fn several_columns_name_a_case_and_are_no_features() {
    let loaded = load(LONG, long("plate,well", false));
    assert_eq!(loaded.dataset.ids().unwrap(), ["1,A", "1,B", "2,A"]);
    assert_eq!(rankings(&loaded.dataset), ["b>a", "a>b", "b>a"]);
    assert_eq!(kinds(&loaded.dataset), ["x:number"]);
    refused(LONG, long("plate,row", false), &["no column \"row\" for --id"]);
    refused(LONG, long("plate,Plate", false), &["names the column twice"]);

    let wide = load("p,w,a,b\n1,1,5,6\n", json!({"id": "p,w", "scores": ["*"]}));
    assert_eq!(wide.dataset.labels().names(), ["a", "b"]);
}

#[test]
fn a_column_with_a_comma_in_its_name_wins() {
    let loaded = load("\"a,b\",a,b,ranking\n\"p,q\",1,2,x>y\n", json!({"id": "a,b"}));
    assert_eq!(loaded.dataset.ids().unwrap(), ["p,q"]);
    assert_eq!(kinds(&loaded.dataset), ["a:number", "b:number"]);
}

#[test]
fn features_and_predictions_are_joined_by_all_the_columns() {
    let folder = Folder::new();
    let mut options = options(long("plate,well", false));
    options.features = Some(folder.file("f.csv", "well,plate,z\nA,2,30\nB,1.0,20\nA,1,10\n"));
    let truth = read(folder.file("runs.csv", LONG), &options).unwrap();
    assert_eq!(values(&truth.dataset), "[5.0, 10.0, 6.0, 20.0, 7.0, 30.0]");

    for table in [
        "well,plate,ranking\nB,1,b>a\nA,2.0,a>b\nA,1,a>b\n",
        "\"plate,well\",ranking\n\"1,B\",b>a\n\"2,A\",a>b\n\"1,A\",a>b\n",
    ] {
        let found = read_predictions(folder.file("p.csv", table), &options, &truth, None).unwrap();
        let order =
            |row| format_order(truth.dataset.labels(), found.rankings.order(row).as_slice());
        assert_eq!([0, 1, 2].map(order), ["a>b", "b>a", "a>b"]);
        assert!(found.notices.is_empty());
    }
}

/// Opens new cases for a model that remembers the id `plate,well`.
fn queries(folder: &Folder, content: &str, json: Value) -> Queries {
    let model = model_of(&load(LONG, long("plate,well", false)));
    Queries::for_model(folder.file("new.csv", content), &model, &options(json)).unwrap()
}

#[test]
fn a_model_uses_its_id_where_new_cases_have_all_of_it() {
    let folder = Folder::new();
    assert_eq!(
        queries(&folder, "x,Well,plate\n1,A,3\n", json!({})).id_columns(),
        ["plate", "Well"]
    );
    assert_eq!(queries(&folder, "x,well\n1,A\n", json!({})).id_columns(), [""; 0]);
}

#[test]
fn rows_without_an_id_are_skipped_only_on_request() {
    let table = format!("{LONG},A,a,0,\nNA,B,b,0,\n");
    refused(&table, long("plate,well", false), &["line 8", "\"plate\"", "--skip-missing-id"]);
    let loaded = load(&table, long("plate,well", true));
    assert_eq!(loaded.dataset.n_rows(), 3);
    notes(&loaded, &["skipped 2 rows (first on line 8) with no id"]);
    refused("id,item,y\n,a,1\n", long("id", true), &["none has an id"]);
    refused("ranking\na>b\n", json!({"skip_missing_id": true}), &["needs --id"]);

    let folder = Folder::new();
    let mut new = queries(&folder, "plate,well,x\n,A,1\n3,A,2\n", json!({"skip_missing_id": true}));
    assert_eq!(new.next_batch(1).unwrap().unwrap().ids.unwrap(), ["3,A"]);
    says(&sentences(&new.notices()).concat(), &["skipped 1 row"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_cells_of_an_id_come_back_apart(cells in proptest::array::uniform2("[a,\"]{0,4}")) {
        let [plate, well] = cells.clone().map(|cell| cell.replace('"', "\"\""));
        let folder = Folder::new();
        let mut new = queries(&folder, &format!("plate,well,x\n\"{plate}\",\"{well}\",1\n"), json!({}));
        let ids = new.next_batch(1).unwrap().unwrap().ids.unwrap();
        prop_assert_eq!(new.id_cells(&ids[0]), cells);
    }
}
