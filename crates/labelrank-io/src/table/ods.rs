//! The size of an OpenDocument workbook, found before it is opened.
//!
//! calamine builds every sheet as a full grid, and a few bytes can repeat a cell a billion times.

use std::error::Error;
use std::io::{BufReader, Cursor, Read};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// The cells from A1 to the last filled row and column, summed over the sheets, or `None` if the
/// bytes are no OpenDocument file. Of a damaged file, the part before the fault is counted.
pub fn n_spanned_cells(bytes: &[u8]) -> Option<usize> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut n_cells = 0;
    // calamine reports the fault when it gets there.
    let _ = add_sheets(archive.by_name("content.xml").ok()?, &mut n_cells);
    Some(n_cells)
}

fn add_sheets(content: impl Read, n_cells: &mut usize) -> Fallible<()> {
    let mut reader = Reader::from_reader(BufReader::new(content));
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let (mut buffer, mut skipped) = (Vec::new(), Vec::new());
    let (mut n_before, mut row, mut column, mut width) = (0, 0_usize, 0_usize, 0);
    loop {
        buffer.clear();
        let tag = match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) => tag,
            Event::Eof => return Ok(()),
            _ => continue,
        };
        match tag.name().as_ref() {
            "table:table" => (n_before, row, width) = (*n_cells, 0, 0),
            "table:table-row" => {
                (row, column) =
                    (row.saturating_add(repeats(&tag, "table:number-rows-repeated")?), 0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                column = column.saturating_add(repeats(&tag, "table:number-columns-repeated")?);
                if is_filled(&tag) {
                    width = width.max(column);
                    *n_cells = row.saturating_mul(width).saturating_add(n_before);
                }
                reader.read_to_end_into(tag.name(), &mut skipped)?;
            }
            _ => {}
        }
    }
}

fn repeats(tag: &BytesStart, name: &str) -> Fallible<usize> {
    Ok(tag.try_get_attribute(name)?.map_or(Ok(1), |count| count.value.parse())?)
}

fn is_filled(cell: &BytesStart) -> bool {
    let is_content = |name: &str| name.starts_with("office:") || name == "table:formula";
    cell.attributes().flatten().any(|attribute| is_content(attribute.key.as_ref()))
}
