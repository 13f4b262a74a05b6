use std::io::{Cursor, Write};

use labelrank_io::Queries;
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
    let typed =
        r#"<c r="D5"><v>1.234</v></c><c r="E5" s="1"><v>25579</v></c><c r="F5" t="b"><v>1</v></c>"#;
    let runs = [
        (2, text(2, 'B', &["Spring trial"])),
        (4, text(4, 'B', &["id", "item", "y", "sown", "wet"])),
        (5, text(5, 'B', &["p", "a"]) + typed),
        (6, text(6, 'C', &["b", "2"]) + r#"<c r="XFD6"><v>7</v></c>"#),
    ];
    xlsx(&runs, r#"<mergeCells><mergeCell ref="B5:B6"/></mergeCells>"#)
}

/// A sheet of notes, then one with these rows. Styles 1 to 4 are a date, a percentage, a number
/// followed by a quoted `%`, and a time.
fn xlsx(runs: &[(u32, String)], rest: &str) -> Vec<u8> {
    let sheet = |rows: &[(u32, String)], rest: &str| {
        let rows: String =
            rows.iter().map(|(row, cells)| format!(r#"<row r="{row}">{cells}</row>"#)).collect();
        format!("<worksheet><sheetData>{rows}</sheetData>{rest}</worksheet>")
    };
    let link = |id, kind, target| {
        format!(r#"<Relationship Id="{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
    };
    let links =
        link("n", "worksheet", "worksheets/n.xml") + &link("r", "worksheet", "worksheets/r.xml");
    let sheets =
        r#"<sheet name="Notes" sheetId="1" r:id="n"/><sheet name="Runs" sheetId="2" r:id="r"/>"#;
    let styles = r#"<styleSheet>
        <numFmts><numFmt numFmtId="164" formatCode="0&quot;%&quot;"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="164"/>
        <xf numFmtId="20"/></cellXfs></styleSheet>"#;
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
        ("xl/worksheets/r.xml", sheet(runs, rest)),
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

/// A column `x` with these cells, beside rankings.
fn xlsx_column(cells: &[&str]) -> Vec<u8> {
    let row = |(row, cell): (u8, &&str)| {
        (row.into(), text(row, 'A', &["a>b"]) + &format!(r#"<c r="B{row}" {cell}</c>"#))
    };
    let header = (1, text(1, 'A', &["ranking", "x"]));
    xlsx(&Vec::from_iter([header].into_iter().chain((2..).zip(cells).map(row))), "")
}

/// The same in ods, from the cells' attributes.
fn ods_column(cells: &[&str]) -> Vec<u8> {
    let text = |text| format!(r#"office:value-type="string" office:string-value="{text}""#);
    let row = |first, cell: &str| {
        let cells = format!("<table:table-cell {}/><table:table-cell {cell}/>", text(first));
        format!("<table:table-row>{cells}</table:table-row>")
    };
    let rows: String = cells.iter().map(|cell| row("a>b", cell)).collect();
    ods_file(&format!(
        r#"<table:table table:name="t">{}{rows}</table:table>"#,
        row("ranking", &text("x"))
    ))
}

/// The workbook's value, and what `10%` in a CSV file is worth to a model of it.
fn beside_ten_percent(workbook: Vec<u8>) -> [f64; 2] {
    let (loaded, folder) = (load(workbook, json!({})), Folder::new());
    let path = folder.file("new.csv", "x\n10%\n");
    let queries = Queries::for_model(path, &model_of(&loaded), &options(json!({})));
    let batch = queries.unwrap().next_batch(1).unwrap().unwrap();
    [loaded.dataset.features().values()[0], batch.features.values()[0]]
}

#[test]
fn a_stored_number_is_not_read_by_the_notation_of_the_text_beside_it() {
    let cells = ["><v>1.125</v>", r#"t="inlineStr"><is><t>3,5</t></is>"#];
    assert_eq!(values(&load(xlsx_column(&cells), json!({})).dataset), "[1.125, 3.5]");
}

#[test]
fn percentages_keep_their_scale_at_prediction() {
    assert_eq!(beside_ten_percent(xlsx_column(&[r#"s="2"><v>0.45</v>"#])), [45.0, 10.0]);
    assert_eq!(values(&load(xlsx_column(&[r#"s="3"><v>45</v>"#]), json!({})).dataset), "[45.0]");
    let share = r#"office:value-type="percentage" office:value="0.45""#;
    assert_eq!(beside_ten_percent(ods_column(&[share])), [45.0, 10.0]);
}

#[test]
fn a_failed_formula_is_an_error_that_names_the_cell() {
    let failed = r#"t="e"><v>#DIV/0!</v>"#;
    let cells = ["><v>1</v>", failed, failed];
    refused(xlsx_column(&cells), json!({}), &["line 3, column \"x\"", "#DIV/0!"]);
}

#[test]
fn times_and_dates_are_the_same_in_ods_and_xlsx() {
    for (in_xlsx, in_ods, expected) in [
        (r#"s="4"><v>0.375</v>"#, r#"office:time-value="PT09H00M00S""#, ("x:number", "[32400.0]")),
        (
            r#"s="1"><v>25570.5</v>"#,
            r#"office:date-value="1970-01-02T12:00:00""#,
            ("x:date", "[1.5]"),
        ),
    ] {
        for workbook in [xlsx_column(&[in_xlsx]), ods_column(&[in_ods])] {
            let dataset = load(workbook, json!({})).dataset;
            assert_eq!((&*kinds(&dataset)[0], &*values(&dataset)), expected);
        }
    }
}

/// Sheets that each hold the ranking `a>b`, followed by the rows `rest`.
fn ods(n_sheets: usize, rest: &str) -> Vec<u8> {
    let rows = ["ranking", "a>b"].map(|text| {
        ods_rows(1, 1, &format!(r#"office:value-type="string" office:string-value="{text}""#))
    });
    let sheet =
        |at| format!(r#"<table:table table:name="{at}">{}{rest}</table:table>"#, rows.concat());
    ods_file(&(0..n_sheets).map(sheet).collect::<String>())
}

fn ods_file(content: &str) -> Vec<u8> {
    archive([
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", content),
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
