use std::io::{Cursor, Write};

use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::support::*;

const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Text cells side by side.
fn text(row: u8, first_column: char, cells: &[&str]) -> String {
    let cell = |(column, text)| {
        format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>"#)
    };
    (first_column..).zip(cells).map(cell).collect()
}

/// A sheet of notes, then a long table with a title, a merged id, a date and a far-off cell.
fn workbook() -> Vec<u8> {
    let sheet = |rows: &[(u32, String)], rest: &str| {
        let rows: String =
            rows.iter().map(|(row, cells)| format!(r#"<row r="{row}">{cells}</row>"#)).collect();
        format!("<worksheet><sheetData>{rows}</sheetData>{rest}</worksheet>")
    };
    let typed =
        r#"<c r="D5"><v>1.234</v></c><c r="E5" s="1"><v>25579</v></c><c r="F5" t="b"><v>1</v></c>"#;
    let runs = [
        (2, text(2, 'B', &["Spring trial"])),
        (4, text(4, 'B', &["id", "item", "y", "sown", "wet"])),
        (5, text(5, 'B', &["p", "a"]) + typed),
        (6, text(6, 'C', &["b", "2"]) + r#"<c r="XFD6"><v>7</v></c>"#),
    ];
    let link = |id, kind, target| {
        format!(r#"<Relationship Id="{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
    };
    let links =
        link("n", "worksheet", "worksheets/n.xml") + &link("r", "worksheet", "worksheets/r.xml");
    let sheets =
        r#"<sheet name="Notes" sheetId="1" r:id="n"/><sheet name="Runs" sheetId="2" r:id="r"/>"#;
    let styles =
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    let parts = [
        (
            "_rels/.rels",
            format!(
                "<Relationships>{}</Relationships>",
                link("w", "officeDocument", "xl/workbook.xml")
            ),
        ),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{sheets}</sheets></workbook>"#),
        ),
        ("xl/styles.xml", styles.to_owned()),
        ("xl/worksheets/n.xml", sheet(&[(1, text(1, 'A', &["Read me"]))], "")),
        (
            "xl/worksheets/r.xml",
            sheet(&runs, r#"<mergeCells><mergeCell ref="B5:B6"/></mergeCells>"#),
        ),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_gives_the_sheet_with_the_expected_columns() {
    let loaded = load(workbook(), json!({"id": "id", "label_column": "item", "scores": ["y"]}));
    assert_eq!(loaded.dataset.scores().unwrap().row(0), [1.234, 2.0]);
    assert_eq!(kinds(&loaded.dataset), ["sown:date", "wet:boolean"]);
    assert_eq!(values(&loaded.dataset), "[10.0, 1.0]");
    notes(&loaded, &["sheet \"Runs\"", "--sheet"]);
}

#[test]
fn a_sheet_is_chosen_by_name_or_number() {
    for sheet in ["notes", "1"] {
        refused(workbook(), json!({"sheet": sheet}), &["sheet \"Notes\"", "\"Read me\""]);
    }
    refused(workbook(), json!({"sheet": "Other"}), &["no sheet \"Other\"", "\"Runs\""]);
}
