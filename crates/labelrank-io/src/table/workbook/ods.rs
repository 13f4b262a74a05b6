//! The size and the percentages of an OpenDocument workbook, found before it is opened.
//!
//! calamine builds every sheet as a full grid, and a few bytes can repeat a cell a billion times.

use std::error::Error;
use std::io::{BufReader, Cursor, Read};
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::limits::MAX_SHEET_CELLS;

type Fallible<T> = Result<T, Box<dyn Error>>;

#[derive(Default)]
pub struct Survey {
    /// The cells from A1 to the last filled row and column, summed over the sheets.
    pub n_cells: usize,
    pub percentages: Vec<Block>,
}

/// A cell with its repeats.
pub struct Block {
    pub sheet: usize,
    rows: Range<u32>,
    columns: Range<u32>,
}

impl Block {
    pub fn cell(sheet: usize, row: u32, column: u32) -> Self {
        Self { sheet, rows: row..row + 1, columns: column..column + 1 }
    }
    pub fn places(&self) -> impl Iterator<Item = (u32, u32)> {
        self.rows.clone().flat_map(|row| self.columns.clone().map(move |column| (row, column)))
    }
}

/// `None` if the bytes are no OpenDocument file. Of a damaged one, the part before the fault.
pub fn survey(bytes: &[u8]) -> Option<Survey> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut survey = Survey::default();
    // calamine reports the fault when it gets there.
    let _ = add_sheets(archive.by_name("content.xml").ok()?, &mut survey);
    Some(survey)
}

fn add_sheets(content: impl Read, survey: &mut Survey) -> Fallible<()> {
    let mut reader = Reader::from_reader(BufReader::new(content));
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let (mut buffer, mut skipped) = (Vec::new(), Vec::new());
    let (mut n_before, mut row, mut column, mut width) = (0, 0_usize, 0_usize, 0);
    let (mut n_sheets, mut top) = (0_usize, 0);
    while survey.n_cells <= MAX_SHEET_CELLS {
        buffer.clear();
        let tag = match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) => tag,
            Event::Eof => return Ok(()),
            _ => continue,
        };
        match tag.name().as_ref() {
            "table:table" => {
                (n_sheets, n_before, row, width) = (n_sheets + 1, survey.n_cells, 0, 0)
            }
            "table:table-row" => {
                top = row;
                (row, column) =
                    (row.saturating_add(repeats(&tag, "table:number-rows-repeated")?), 0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let left = column;
                column = column.saturating_add(repeats(&tag, "table:number-columns-repeated")?);
                if is_filled(&tag) {
                    width = width.max(column);
                    survey.n_cells = row.saturating_mul(width).saturating_add(n_before);
                    let kind = tag.try_get_attribute("office:value-type")?;
                    if kind.is_some_and(|kind| kind.value == "percentage") {
                        let (rows, columns) = (top as u32..row as u32, left as u32..column as u32);
                        let sheet = n_sheets.saturating_sub(1);
                        survey.percentages.push(Block { sheet, rows, columns });
                    }
                }
                reader.read_to_end_into(tag.name(), &mut skipped)?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn repeats(tag: &BytesStart, name: &str) -> Fallible<usize> {
    Ok(tag.try_get_attribute(name)?.map_or(Ok(1), |count| count.value.parse())?)
}

fn is_filled(cell: &BytesStart) -> bool {
    let is_content = |name: &str| name.starts_with("office:") || name == "table:formula";
    cell.attributes().flatten().any(|attribute| is_content(attribute.key.as_ref()))
}
