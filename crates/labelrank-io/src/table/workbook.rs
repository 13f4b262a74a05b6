//! Excel and OpenDocument workbooks.

use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::io::Cursor;
use std::iter::Peekable;

use calamine::{
    Cell, Data, DataRef, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions,
};

use super::header::{self, Hints};
use super::ods;
use super::row::{self, Row, RowSource};
use crate::cell::text;
use crate::error::refuse;
use crate::limits::{self, MAX_SHEET_CELLS};
use crate::memory::{self, Meter, reserve};
use crate::wording::{listed, quoted};
use crate::{Error, Result};

type Book<'a> = Sheets<Cursor<&'a [u8]>>;
/// The filled cells by row and column. A stray cell far away costs no more than any other.
type Cells = BTreeMap<(u32, u32), Box<str>>;

/// One sheet's rows, without the columns that are wholly empty.
pub struct Sheet {
    columns: Vec<u32>,
    cells: Peekable<btree_map::IntoIter<(u32, u32), Box<str>>>,
}

/// The sheet that was read, its name, and a notice if it was one of several.
pub struct Chosen {
    pub sheet: Sheet,
    pub name: String,
    pub notice: Option<String>,
}

/// Opens the sheet `wanted`, or else the first visible one with the most expected columns.
pub fn open(bytes: &[u8], wanted: Option<&str>, hints: &Hints) -> Result<Chosen> {
    let mut book = open_book(bytes)?;
    let names = book.sheet_names();
    if let Some(wanted) = wanted {
        let by_number = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let by_name = || names.iter().find(|name| text::fold(name) == text::fold(wanted));
        let Some(name) =
            names.iter().find(|name| *name == wanted).or_else(by_name).or_else(by_number)
        else {
            refuse!("there is no sheet {} (found: {})", quoted(wanted), listed(&names));
        };
        let sheet = Sheet::new(load(&mut book, name)?);
        return Ok(Chosen { sheet, name: name.clone(), notice: None });
    }

    let mut filled = Vec::new();
    let mut best: Option<((usize, bool), String, Cells)> = None;
    for sheet in book.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible || sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let cells = load(&mut book, &sheet.name)?;
        let Some(fit) = fit(&cells, hints)? else { continue };
        filled.push(sheet.name.clone());
        if best.as_ref().is_none_or(|(best, ..)| fit > *best) {
            best = Some((fit, sheet.name, cells));
        }
    }
    let Some((_, name, cells)) = best else { refuse!("the workbook is empty") };
    let notice = (filled.len() > 1)
        .then(|| format!("the workbook has the sheets {}; --sheet picks another", listed(&filled)));
    Ok(Chosen { sheet: Sheet::new(cells), name, notice })
}

/// Opening ods or xls builds a grid for every sheet, so their size is limited beforehand.
fn open_book(bytes: &[u8]) -> Result<Book<'_>> {
    let too_large = |n_cells: usize| {
        Error::new(format!(
            "too many cells: the sheets span {n_cells}, empty ones included, where the limit is \
             {MAX_SHEET_CELLS}; delete any stray cell far from the table, or save it as CSV"
        ))
    };
    if let Some(n_cells) = ods::n_spanned_cells(bytes) {
        if n_cells > MAX_SHEET_CELLS {
            return Err(too_large(n_cells));
        }
        // A grid of values and one of formulas, which grow by doubling.
        memory::require(n_cells * 2 * size_of::<(Data, String)>())?;
        return Ods::new(Cursor::new(bytes)).map(Sheets::Ods).map_err(damaged);
    }
    let mut options = XlsOptions::default();
    options.max_cells = MAX_SHEET_CELLS;
    match Xls::new_with_options(Cursor::new(bytes), options) {
        Ok(book) => Ok(Sheets::Xls(book)),
        Err(XlsError::CellLimitExceeded { requested, .. }) => Err(too_large(requested)),
        Err(_) => calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
            Error::new("the file is an archive, or a workbook that is damaged or has a password")
        }),
    }
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(format!("the workbook cannot be read: {error}"))
}

/// How many expected names the sheet's header has, then whether it is more than a note.
fn fit(cells: &Cells, hints: &Hints) -> Result<Option<(usize, bool)>> {
    const ROWS: usize = 100;
    let top = cells.keys().next().map_or(0, |&(row, _)| row);
    let start = cells.range(..(top.saturating_add(ROWS as u32), 0));
    let start = start.map(|(&place, cell)| (place, cell.clone())).collect();
    let rows = row::sample(&mut Sheet::new(start), ROWS, false)?;
    Ok(header::locate(&rows, hints).map(|at| (hints.count_in(&rows[at]), rows[at].n_filled() > 1)))
}

fn load(book: &mut Book, name: &str) -> Result<Cells> {
    let mut filling = Filling::default();
    match book {
        Sheets::Xlsx(book) => {
            let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
            filling.stream(|| reader.next_cell().map_err(damaged))?;
            drop(reader);
            // A cell merged down several rows, such as an id, belongs to each of them.
            let mut rows: Vec<u32> = Vec::new();
            reserve!(rows, filling.cells.len());
            rows.extend(filling.cells.keys().map(|&(row, _)| row));
            rows.dedup();
            for region in book.merge_cells_by_sheet_name(name).map_err(damaged)? {
                let ((top, column), (bottom, _)) = (region.start, region.end);
                let Some(cell) = filling.cells.get(&region.start).cloned() else { continue };
                let below = &rows[rows.partition_point(|&row| row < top)..];
                for &row in below.iter().take_while(|&&row| row <= bottom) {
                    filling.insert((row, column), &cell)?;
                }
            }
        }
        Sheets::Xlsb(book) => {
            let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
            filling.stream(|| reader.next_cell().map_err(damaged))?;
        }
        _ => {
            let range = book.worksheet_range(name).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, data) in range.used_cells() {
                filling.insert((top + row as u32, left + column as u32), &as_text(data))?;
            }
        }
    }
    Ok(filling.cells)
}

/// The cells of a sheet that is being read.
#[derive(Default)]
struct Filling {
    cells: Cells,
    meter: Meter,
}

impl Filling {
    fn stream<'a>(
        &mut self,
        mut next: impl FnMut() -> Result<Option<Cell<DataRef<'a>>>>,
    ) -> Result<()> {
        while let Some(cell) = next()? {
            self.insert(cell.get_position(), &as_text(&cell.get_value().clone().into()))?;
        }
        Ok(())
    }

    fn insert(&mut self, place: (u32, u32), cell: &str) -> Result<()> {
        if !text::trim(cell).is_empty() {
            self.meter.count(2, cell.len())?;
            self.cells.insert(place, cell.into());
        }
        Ok(limits::check("cells in a sheet", self.cells.len(), MAX_SHEET_CELLS)?)
    }
}

fn as_text(data: &Data) -> String {
    match data {
        // Less than a day is a time without a date, which stays a number.
        Data::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            match (hour, minute, second) {
                (0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
                _ => format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"),
            }
        }
        other => other.to_string(),
    }
}

impl Sheet {
    fn new(cells: Cells) -> Self {
        // Collecting would first copy every key.
        let mut columns = BTreeSet::new();
        columns.extend(cells.keys().map(|&(_, column)| column));
        Self { columns: columns.into_iter().collect(), cells: cells.into_iter().peekable() }
    }
}

impl RowSource for Sheet {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let Some(&((index, _), _)) = self.cells.peek() else { return Ok(false) };
        row.start(u64::from(index) + 1);
        for &column in &self.columns {
            let cell = self.cells.next_if(|(place, _)| *place == (index, column));
            row.push(cell.as_ref().map_or("", |(_, cell)| cell));
        }
        Ok(true)
    }
}
