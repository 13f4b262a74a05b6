//! Tables in memory mean what the same files do.

use labelrank::{Column, ColumnKind, Features};
use labelrank_io::internal::frames::{query_features, targets, training_features};
use labelrank_io::internal::{Columns, Doubt, Value, Values};
use labelrank_io::{Conventions, Notice};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use crate::support::*;

type Table = Vec<(&'static str, Vec<Value>)>;

fn name(text: &str) -> Value {
    Value::Name(text.into())
}

fn names(texts: &[&str]) -> Vec<Value> {
    texts.iter().map(|text| name(text)).collect()
}

fn frame(table: &Table) -> Columns {
    let mut columns = Columns::new("X", table[0].1.len());
    for (name, cells) in table {
        let codes = (0..cells.len() as i32).collect();
        columns.push(*name, Values::Coded { values: cells.clone(), codes }).unwrap();
    }
    columns
}

fn csv(table: &Table) -> String {
    let spell = |cell: &Value| match cell {
        Value::Name(text) => text.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Date(days) => format!("1970-01-{:02}", days + 1.0),
        _ => "NA".to_owned(),
    };
    let mut lines = vec![table.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(",")];
    let line = |row: usize| table.iter().map(|(_, cells)| spell(&cells[row])).collect::<Vec<_>>();
    lines.extend((0..table[0].1.len()).map(|row| line(row).join(",")));
    lines.join("\n")
}

fn for_training(table: &Table) -> labelrank_io::Result<(Features<'static>, Vec<Notice>)> {
    let kinds: Vec<_> = table.iter().map(|&(name, _)| (name.to_owned(), None)).collect();
    training_features(&frame(table), &kinds)
}

fn shown(features: &Features) -> String {
    format!("{:?} {:?}", features.columns(), features.values())
}

#[test]
fn random_tables_give_the_features_and_targets_of_their_files() {
    const ROWS: usize = 24;
    const LABELS: [&str; 3] = ["a", "b", "c"];
    for seed in 0..20 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut column =
            |cell: &dyn Fn(usize) -> Value, n_values: usize, gaps: f64| -> Vec<Value> {
                let mut draw =
                    || (!rng.random_bool(gaps)).then(|| cell(rng.random_range(0..n_values)));
                (0..ROWS).map(|_| draw().unwrap_or_default()).collect()
            };
        let number = |k: usize| Value::Number(k as f64 / 8.0);
        let features: Table = vec![
            ("size", column(&number, 100, 0.2)),
            ("wet", column(&|k| Value::Bool(k == 1), 2, 0.2)),
            ("sown", column(&|k| Value::Date(k as f64), 28, 0.2)),
            ("soil", column(&|k| name(["clay", "sand", "peat"][k]), 3, 0.2)),
        ];
        let text = vec![("ranking", column(&|k| name(["a>b>c", "c>a=b", "b>a"][k]), 3, 0.1))];
        let wide: Table = LABELS.map(|label| (label, column(&number, 5, 0.2))).into();
        let rank = |k| Value::Number(1.0 + k as f64);
        let ranks = Table::from_iter(
            LABELS
                .into_iter()
                .zip([1, 3, 3])
                .map(|(label, n)| (label, column(&rank, n, 0.1 * (n - 1) as f64))),
        );
        let long = vec![
            ("id", column(&|k| Value::Number(k as f64), 5, 0.0)),
            ("item", column(&|k| name(LABELS[k]), 3, 0.0)),
            ("y", column(&number, 5, 0.2)),
        ];
        let long_ranks = [&long[..2], &[("y", column(&rank, 3, 0.2))]].concat();
        let mut choices: Table = vec![("first", Vec::new()), ("second", Vec::new())];
        for _ in 0..ROWS {
            let mut order = LABELS;
            order.shuffle(&mut rng);
            choices.iter_mut().zip(order).for_each(|((_, cells), label)| cells.push(name(label)));
        }

        let file = load(csv(&[features.clone(), text.clone()].concat()), json!({}));
        let columns = file.dataset.features().columns();
        let queried = query_features(&frame(&features), columns, Some(&file.conventions)).unwrap();
        assert_eq!(shown(&for_training(&features).unwrap().0), shown(file.dataset.features()));
        assert_eq!(shown(&queried.0), shown(file.dataset.features()));

        for (table, json) in [
            (&text, json!({})),
            (&ranks, json!({"ranks": LABELS})),
            (&wide, json!({"scores": LABELS, "unranked": "last"})),
            (&choices, json!({"order": ["first", "second"], "unranked": "unknown"})),
            (&long_ranks, json!({"id": "id", "label_column": "item", "ranks": ["y"]})),
            (&long, json!({"id": "id", "label_column": "item", "scores": ["y"]})),
        ] {
            let found = targets(&frame(table), &options(json.clone())).unwrap();
            let file = load(csv(table), json).dataset;
            assert_eq!((&found.labels, found.ids.as_deref()), (file.labels(), file.ids()));
            assert_eq!(&found.observations, file.observations());
            assert_eq!(format!("{:?}", found.scores.as_ref()), format!("{:?}", file.scores()));
        }
    }
}

#[test]
fn every_column_is_kept_and_text_stays_a_category() {
    let digits: Vec<Value> = (0..12).map(|k| name(&format!("0{k}"))).collect();
    let table = vec![("", vec![Value::Missing; 12]), (" z", digits), ("z", vec![name("NA"); 12])];
    let (features, notices) = for_training(&table).unwrap();
    let columns = features.columns().iter().map(|column| (column.name(), column.levels().len()));
    assert_eq!(Vec::from_iter(columns), [("", 0), (" z", 12), ("z", 1)]);
    assert!(matches!(notices[..], [Notice::Doubtful { doubt: Doubt::Lookalike(_), .. }]));
}

#[test]
fn an_error_names_the_row_and_no_option_of_files() {
    let table = vec![("x", vec![Value::Number(1.0), name("2"), name("high")])];
    let message = for_training(&table).unwrap_err().to_string();
    assert_eq!(message, "row 3, column \"x\": \"high\" is not a number");
}

#[test]
fn a_model_s_conventions_apply_to_typed_cells() {
    let training = "x;sown;ranking\n1,5;31/01/1970;a>b\n";
    let file = load(training, json!({"na": ["-999"]}));
    let table = vec![
        ("x", vec![Value::Number(-999.0), name("NA"), name("1,250"), Value::Number(1.125)]),
        ("sown", vec![name("31.01.1970"), name("01/02/1970"), name("-999"), Value::Date(3.0)]),
    ];
    let found =
        query_features(&frame(&table), file.dataset.features().columns(), Some(&file.conventions));
    let expected = "[NaN, 30.0, NaN, 31.0, 1.25, NaN, 1.125, 3.0]";
    assert_eq!(format!("{:?}", found.unwrap().0.values()), expected);
    assert!(file.conventions.changes_numbers() && !Conventions::default().changes_numbers());
}

#[test]
fn typed_cells_find_the_levels_of_a_model() {
    let levels = ["NA", "20", "True", "1e-05"].map(str::to_owned);
    let columns = [Column::category("x", levels.into()), Column::new("y", ColumnKind::Number)];
    let typed = [Value::Number(20.0), Value::Bool(true), Value::Number(1e-5)];
    let cells = [names(&["NA", "?", "new"]), typed.into()].concat();
    let table = vec![("x", cells), ("y", vec![Value::Bool(true); 6])];
    let (found, notices) =
        query_features(&frame(&table), &columns, Some(&Conventions::default())).unwrap();
    let firsts: Vec<f64> = (0..6).map(|row| found.row(row)[0]).collect();
    assert_eq!(format!("{firsts:?}"), "[0.0, NaN, 4.0, 1.0, 2.0, 3.0]");
    let [Notice::UnseenCategories { levels, rows, .. }] = &notices[..] else {
        panic!("{notices:?}")
    };
    assert_eq!(
        (&levels[..], rows.first_line, rows.counts_rows),
        (&["new".to_owned()][..], 3, true)
    );
}

#[test]
fn repeats_in_a_long_frame_are_averaged_without_unobserved_ranks_or_rounding() {
    let classes = |items: &[&str], values: &[f64], measure: &str| {
        let values = values.iter().map(|&value| Value::Number(value)).collect();
        let table =
            vec![("id", vec![name("p"); items.len()]), ("item", names(items)), ("y", values)];
        let json = json!({"id": "id", "label_column": "item", measure: ["y"]});
        let found = targets(&frame(&table), &options(json)).unwrap();
        labelrank_io::format_observation(&found.labels, found.observations.row(0))
    };
    assert_eq!(classes(&["a", "a", "b", "c"], &[3.0, 0.0, 2.0, 1.0], "ranks"), "c>b>a");
    assert_eq!(classes(&["a", "a", "b"], &[0.1, 0.2, 0.15], "scores"), "a=b");
}

#[test]
fn a_declared_label_is_matched_exactly_before_it_is_tidied() {
    let labels = ["'=x", "e\u{301}", "é", " é"];
    let ranks = (1..=4).map(|rank| Value::Number(rank.into())).collect();
    let long = vec![("id", vec![name("p"); 4]), ("item", names(&labels)), ("y", ranks)];
    let choices = ["c1", "c2", "c3", "c4"].into_iter().zip(labels.map(|label| names(&[label])));
    for (table, mut json) in [
        (long, json!({"id": "id", "label_column": "item", "ranks": ["y"]})),
        (choices.collect(), json!({"order": ["c*"]})),
    ] {
        json["labels"] = json!(labels);
        let found = targets(&frame(&table), &options(json)).unwrap();
        assert_eq!(found.observations.row(0).classes().unwrap(), [[0], [1], [2], [3]]);
    }
}

#[test]
fn a_date_may_be_a_short_iso_form() {
    let table = vec![("x", names(&["1971", "1970-02", "19700103"]))];
    let columns = [Column::new("x", ColumnKind::Date)];
    let (found, _) =
        query_features(&frame(&table), &columns, Some(&Conventions::default())).unwrap();
    assert_eq!(found.values(), [365.0, 31.0, 2.0]);
}
