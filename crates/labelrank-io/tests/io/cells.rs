//! What typed cells, percentages and errors mean.

use std::io::{Cursor, Write};

use labelrank_io::{Loaded, Queries, read_test};
use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::support::*;

/// A workbook of a table whose cells stand between bars. Cells are typed as a spreadsheet types
/// what is entered, so an apostrophe makes one text.
fn xlsx(table: &str) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let content = |cell: &str| match cell.strip_suffix('%').map(str::parse::<f64>) {
        Some(Ok(points)) => format!(r#"s="1"><v>{}</v>"#, points / 100.0),
        _ if cell.parse::<f64>().is_ok() => format!("><v>{cell}</v>"),
        _ if cell.starts_with('#') => format!(r#"t="e"><v>{cell}</v>"#),
        _ if matches!(cell, "TRUE" | "FALSE") => {
            format!(r#"t="b"><v>{}</v>"#, u8::from(cell == "TRUE"))
        }
        _ => format!(r#"t="inlineStr"><is><t>{}</t></is>"#, cell.trim_start_matches('\'')),
    };
    let mut rows = String::new();
    for (row, line) in (1..).zip(table.lines()) {
        let cells = ('A'..).zip(line.split('|'));
        let cells =
            cells.map(|(column, cell)| format!(r#"<c r="{column}{row}" {}</c>"#, content(cell)));
        rows += &format!(r#"<row r="{row}">{}</row>"#, cells.collect::<String>());
    }
    let link = |kind, target| {
        let link = format!(r#"<Relationship Id="r" Type="{OFFICE}/{kind}" Target="{target}"/>"#);
        format!("<Relationships>{link}</Relationships>")
    };
    let sheets = r#"<sheets><sheet name="S" sheetId="1" r:id="r"/></sheets>"#;
    let formats = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="9"/></cellXfs>"#;
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/s.xml")),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{OFFICE}">{sheets}</workbook>"#)),
        ("xl/styles.xml", format!("<styleSheet>{formats}</styleSheet>")),
        ("xl/worksheets/s.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(part.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn as_text_and_workbook(table: &str) -> [Vec<u8>; 2] {
    [table.into(), xlsx(table)]
}

/// A table whose feature `x` has these cells.
fn with_feature(cells: &[&str]) -> String {
    cells.iter().fold("x|ranking\n".to_owned(), |table, cell| table + cell + "|a>b\n")
}

fn scores(loaded: &Loaded) -> Vec<&[f64]> {
    (0..loaded.dataset.n_rows()).map(|row| loaded.dataset.scores().unwrap().row(row)).collect()
}

/// The values and notices of new cases, for a model of `training` that keeps `conventions`.
fn queried(training: &Loaded, conventions: &str, content: impl AsRef<[u8]>) -> (Vec<f64>, String) {
    let (folder, model) = (Folder::new(), model_with(training, conventions));
    let path = folder.file("new", content);
    let mut queries = Queries::for_model(path, &model, &options(json!({}))).unwrap();
    let batch = queries.next_batch(100).unwrap().unwrap();
    (batch.features.values().to_vec(), sentences(&queries.notices()).join("\n"))
}

#[test]
fn a_number_is_not_read_by_the_decimal_mark_of_text_beside_it() {
    let loaded = load(xlsx("a|b|x\n1.125|2|2.375\n3,5|1|0,5\n"), json!({"scores": ["a", "b"]}));
    assert_eq!(scores(&loaded), [[1.125, 2.0], [3.5, 1.0]]);
    assert_eq!(values(&loaded.dataset), "[2.375, 0.5]");
    let loaded = load(xlsx(&with_feature(&["1.125"])), json!({"decimal": "comma"}));
    assert_eq!(values(&loaded.dataset), "[1.125]");
}

#[test]
fn percentages_have_one_scale_in_text_and_workbooks() {
    let forms = as_text_and_workbook(&with_feature(&["45%", "7%", "0", "12.5%"]));
    for training in &forms {
        let training = load(training, json!({}));
        assert_eq!(values(&training.dataset), "[45.0, 7.0, 0.0, 12.5]");
        for new in as_text_and_workbook("x\n10%\n") {
            let found = queried(&training, &training.conventions.to_json(), new);
            assert_eq!(found, (vec![10.0], String::new()));
        }
    }
    for table in as_text_and_workbook("a|b\n45%|7%\n") {
        assert_eq!(scores(&load(table, json!({"scores": ["a", "b"]}))), [[45.0, 7.0]]);
    }
}

#[test]
fn bare_numbers_count_as_they_would_in_the_training_table() {
    let [text, book] = as_text_and_workbook(&with_feature(&["45%", "7%"]));
    for (training, bare) in [(text, "10"), (book, "0.1")] {
        let (training, folder) = (load(training, json!({})), Folder::new());
        for new in as_text_and_workbook(&with_feature(&[bare])) {
            assert_eq!(queried(&training, &training.conventions.to_json(), &new).0, [10.0]);
            let test = read_test(folder.file("test", new), &options(json!({})), &training);
            assert_eq!(values(&test.unwrap().dataset), "[10.0]");
        }
    }
}

#[test]
fn a_workbook_s_cells_without_the_percent_format_keep_their_proportion() {
    let loaded = load(xlsx("a|b|x\n45%|0.5|0.3\n'20%|0.1|25%\n"), json!({"scores": ["a", "b"]}));
    assert_eq!(scores(&loaded), [[45.0, 50.0], [20.0, 10.0]]);
    assert_eq!(values(&loaded.dataset), "[30.0, 25.0]");
}

#[test]
fn percentages_are_refused_by_a_model_that_learned_plain_numbers() {
    let (model, folder) = (model_of(&load(with_feature(&["1", "2"]), json!({}))), Folder::new());
    for new in as_text_and_workbook("x\n10%\n") {
        let refusal =
            Queries::for_model(folder.file("new", new), &model, &options(json!({}))).unwrap_err();
        says(&refusal.to_string(), &["column \"x\"", "45 or 0.45"]);
    }
}

#[test]
fn a_model_remembers_whether_days_come_first() {
    for (clear, days) in [("31/01/1970", 31.0), ("01/31/1970", 1.0)] {
        let training = load(with_feature(&[clear]), json!({}));
        assert_eq!(
            queried(&training, &training.conventions.to_json(), "x\n01/02/1970\n").0,
            [days]
        );
    }
}

#[test]
fn an_error_cell_is_named_whatever_its_column_holds() {
    let error = "#DIV/0!";
    for (table, json, place) in [
        (with_feature(&["1", error, error, "2", error, error]), json!({}), "\"x\": \"#DIV/0!\""),
        (with_feature(&["clay", "#REF!", "clay"]), json!({}), "\"x\": \"#REF!\""),
        (with_feature(&["TRUE", "#NUM!", "FALSE"]), json!({}), "\"x\": \"#NUM!\""),
        (with_feature(&["p", "#REF!"]), json!({"group": "x"}), "\"x\": \"#REF!\""),
        ("c1|c2\na|b\nb|#REF!\n".into(), json!({"order": ["c*"]}), "\"c2\": \"#REF!\""),
        ("x|ranking\n1|a>b\n2|#NAME?\n".into(), json!({}), "\"ranking\": \"#NAME?\""),
        ("a|b\n1|2\n#VALUE!|2\n".into(), json!({"scores": ["*"]}), "\"a\": \"#VALUE!\""),
        (
            "id|item|y\np|a|1\np|#REF!|2\n".into(),
            json!({"id": "id", "label_column": "item", "scores": ["y"]}),
            "\"item\": \"#REF!\"",
        ),
    ] {
        for content in as_text_and_workbook(&table) {
            refused(content, json.clone(), &["line 3", place]);
        }
    }
}

#[test]
fn error_cells_can_be_missing_and_do_no_harm_in_a_column_that_is_left_out() {
    for table in as_text_and_workbook(&with_feature(&["#DIV/0!", "#DIV/0!", "2"])) {
        assert_eq!(values(&load(table, json!({"na": ["#DIV/0!"]})).dataset), "[NaN, NaN, 2.0]");
    }
    for cells in [&["#REF!", "#REF!"][..], &["fine", "#NAME?", "good", "so so", "bad"]] {
        for table in as_text_and_workbook(&with_feature(cells)) {
            notes(&load(table, json!({})), &["left out column \"x\""]);
        }
    }
}

#[test]
fn truth_values_are_scores_but_no_ranks() {
    for table in as_text_and_workbook("a|b\nTRUE|FALSE\nno|Yes\n") {
        assert_eq!(scores(&load(&table, json!({"scores": ["*"]}))), [[1.0, 0.0], [0.0, 1.0]]);
        refused(table, json!({"ranks": ["*"]}), &["line 2", "not a number"]);
    }
    let long = json!({"id": "id", "label_column": "item", "scores": ["ok"]});
    assert_eq!(rankings(&load("id,item,ok\np,a,no\np,b,yes\n", long).dataset), ["b>a"]);
}

#[test]
fn a_row_s_own_weight_multiplies_that_of_its_column() {
    let header = "@relation r\n@attribute w numeric\n@attribute ranking string\n@data\n";
    let table = format!("{header}2,a>b\n3,b>a,{{5}}\n4,a>b\n");
    assert_eq!(load(&table, json!({})).dataset.weights().unwrap(), [1.0, 5.0, 1.0]);
    let both = load(&table, json!({"weight_column": "w"}));
    assert_eq!(both.dataset.weights().unwrap(), [2.0, 15.0, 4.0]);

    let header = "@relation r\n@attribute id string\n@attribute item string\n\
                  @attribute y numeric\n@data\n";
    let json = json!({"id": "id", "label_column": "item", "scores": ["y"]});
    let same = load(format!("{header}p,a,1,{{2}}\np,b,2,{{2}}\n"), json.clone());
    assert_eq!(same.dataset.weights().unwrap(), [2.0]);
    refused(format!("{header}p,a,1,{{2}}\np,b,2\n"), json, &["line 7", "weight differs"]);
}

#[test]
fn records_are_placed_by_row_and_a_list_is_no_category() {
    let records = r#"[{"x": 1, "ranking": "a>b"}, {"x": [1, 2], "ranking": "b>c"}]"#;
    for json in [json!({}), json!({"categorical": ["x"]})] {
        refused(records, json, &["row 1, column \"x\"", "no list of numbers", "--ignore"]);
    }
    notes(&load(records, json!({"ignore": ["x"]})), &["first on row 1"]);
}
