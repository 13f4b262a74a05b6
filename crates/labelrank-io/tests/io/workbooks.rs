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
    archive(parts)
}

fn archive<const N: usize>(parts: [(&str, impl AsRef<[u8]>); N]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_ref()).unwrap();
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

/// Sheets that each hold the ranking `a>b`, followed by the rows `rest`.
fn ods(n_sheets: usize, rest: &str) -> Vec<u8> {
    let rows = ["ranking", "a>b"].map(|text| {
        ods_rows(1, 1, &format!(r#"office:value-type="string" office:string-value="{text}""#))
    });
    let sheet =
        |at| format!(r#"<table:table table:name="{at}">{}{rest}</table:table>"#, rows.concat());
    archive([
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &(0..n_sheets).map(sheet).collect::<String>()),
    ])
}

fn ods_rows(height: usize, width: usize, attributes: &str) -> String {
    let cell =
        format!(r#"<table:table-cell table:number-columns-repeated="{width}" {attributes}/>"#);
    format!(r#"<table:table-row table:number-rows-repeated="{height}">{cell}</table:table-row>"#)
}

#[test]
fn an_ods_file_is_limited_by_the_cells_that_its_sheets_span() {
    let (one, gap) =
        (r#"office:value-type="float" office:value="1""#, ods_rows(999_997, 16_384, ""));
    assert_eq!(rankings(&load(ods(2, &gap), json!({})).dataset), ["a>b"]);
    for (n_sheets, rest, n_cells) in [
        (1, gap.clone() + &ods_rows(1, 1_000, one), "span 1000000000,"),
        (1, gap.clone() + &ods_rows(1, 21, r#"table:formula="of:=1""#), "span 21000000,"),
        (3, gap + &ods_rows(1, 7, one), "span 21000000,"),
        (1, ods_rows(999_998, 21, one), "span 21000000,"),
    ] {
        refused(ods(n_sheets, &rest), json!({}), &["too many cells", n_cells, "stray cell"]);
    }
}

#[test]
fn a_damaged_ods_file_is_refused_with_its_fault() {
    let rest = ods_rows(1, 1, r#"office:value="one""#);
    refused(ods(1, &rest), json!({}), &["cannot be read", "float"]);
}

/// A record of an xlsb file, of under 128 bytes.
fn record(kind: u16, words: &[u32], texts: &[&str]) -> Vec<u8> {
    let mut body: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    for text in texts {
        body.extend((text.len() as u32).to_le_bytes());
        body.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    }
    let kind =
        if kind < 128 { vec![kind as u8] } else { vec![kind as u8 | 128, (kind >> 7) as u8] };
    [kind, vec![body.len() as u8], body].concat()
}

#[test]
fn a_far_cell_in_an_xlsb_file_costs_no_more_than_another() {
    let cell = |row, column, text| {
        [record(0, &[row, 0, 0, 0, 0], &[]), record(6, &[column, 0], &[text])].concat()
    };
    let (dimensions, start, end) =
        (record(148, &[0; 4], &[]), record(145, &[], &[]), record(146, &[], &[]));
    let cells = [cell(0, 0, "ranking"), cell(1, 0, "a>b"), cell(1_000_000, 1_000, "x")].concat();
    let book = [record(156, &[0, 1], &["r", "Runs"]), record(144, &[], &[]), record(132, &[], &[])];
    let links = |kind, target| {
        let link = format!(r#"<Relationship Id="r" Type="{OFFICE}/{kind}" Target="{target}"/>"#);
        format!("<Relationships>{link}</Relationships>").into_bytes()
    };
    let bytes = archive([
        ("_rels/.rels", links("officeDocument", "xl/workbook.bin")),
        ("xl/_rels/workbook.bin.rels", links("worksheet", "worksheets/r.bin")),
        ("xl/workbook.bin", book.concat()),
        ("xl/worksheets/r.bin", [dimensions, start, cells, end].concat()),
    ]);
    assert_eq!(rankings(&load(bytes, json!({})).dataset), ["a>b", ""]);
}
