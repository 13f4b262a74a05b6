//! Excel and OpenDocument workbooks.

mod binary;
mod entry;
mod ods;

use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::io::Cursor;
use std::iter::Peekable;

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions};

use self::entry::Entry;
use super::header::{self, Hints};
use super::row::{Cell, Row, RowSource, Rows};
use crate::cell::text;
use crate::error::{Error, Result, refuse};
use crate::limits::{self, MAX_SHEET_CELLS};
use crate::memory::{self, Meter, reserve};
use crate::wording::{Phrase, listed, phrase, quoted};

/// The filled cells by row and column. A stray cell far away costs no more than any other.
type Cells = BTreeMap<(u32, u32), Entry>;

struct Book<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    /// The cells of an ods or xls file that show percentages, which calamine does not tell.
    percentages: Vec<ods::Block>,
}

/// One sheet's rows, without the columns that are wholly empty.
pub struct Sheet {
    /// The places among the columns of those that hold a duration.
    pub durations: Vec<usize>,
    columns: Vec<u32>,
    cells: Peekable<btree_map::IntoIter<(u32, u32), Entry>>,
}

/// The sheet that was read, its name, and a notice if it was one of several.
pub struct Chosen {
    pub sheet: Sheet,
    pub name: String,
    pub notice: Option<Phrase>,
}

/// Opens the sheet `wanted`, or else the first visible one with the most expected columns.
pub fn open(bytes: &[u8], wanted: Option<&str>, hints: &Hints) -> Result<Chosen> {
    let mut book = open_book(bytes)?;
    let names = book.sheets.sheet_names();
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
    for sheet in book.sheets.sheets_metadata().to_vec() {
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
    let notice = (filled.len() > 1).then(|| {
        phrase!["the workbook has the sheets ", listed(&filled), "; `sheet` picks another"]
    });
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
    if let Some(ods::Survey { n_cells, percentages }) = ods::survey(bytes) {
        if n_cells > MAX_SHEET_CELLS {
            return Err(too_large(n_cells));
        }
        // A grid of values and one of formulas, which grow by doubling.
        memory::require(n_cells * 2 * size_of::<(Data, String)>())?;
        let sheets = Sheets::Ods(Ods::new(Cursor::new(bytes)).map_err(damaged)?);
        return Ok(Book { sheets, percentages });
    }
    let mut options = XlsOptions::default();
    options.max_cells = MAX_SHEET_CELLS;
    let sheets = match Xls::new_with_options(Cursor::new(bytes), options) {
        Ok(book) => Ok(Sheets::Xls(book)),
        Err(XlsError::CellLimitExceeded { requested, .. }) => Err(too_large(requested)),
        Err(_) => calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
            Error::new("the file is an archive, or a workbook that is damaged or has a password")
        }),
    };
    let percentages = match &sheets {
        Ok(Sheets::Xls(_)) => binary::xls_percentages(bytes).map_err(damaged)?,
        Ok(Sheets::Xlsb(_)) if binary::xlsb_has_percentages(bytes) => {
            refuse!(
                "the xlsb workbook has percentages, which cannot be told from other numbers; save it as xlsx"
            )
        }
        _ => Vec::new(),
    };
    Ok(Book { sheets: sheets?, percentages })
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
    let rows = Vec::from(Rows::new(Box::new(Sheet::new(start)), ROWS, false, false)?.ahead);
    Ok(header::locate(&rows, hints).map(|at| (hints.count_in(&rows[at]), rows[at].n_filled() > 1)))
}

fn load(book: &mut Book, name: &str) -> Result<Cells> {
    let mut filling = Filling::default();
    match &mut book.sheets {
        Sheets::Xlsx(book) => {
            let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
            let formats = reader.styles().iter().map(|style| style.number_format.as_ref());
            let shows_percent: Vec<bool> = formats
                .map(|format| format.is_some_and(|format| entry::is_percent(&format.format_code)))
                .collect();
            while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
                let mut entry = Entry::new(cell.get_value().clone().into());
                if shows_percent.get(style) == Some(&true) {
                    entry.show_as_percent();
                }
                filling.insert(cell.get_position(), entry)?;
            }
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
                    filling.insert((row, column), cell.clone())?;
                }
            }
        }
        Sheets::Xlsb(book) => {
            let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = reader.next_cell().map_err(damaged)? {
                filling.insert(cell.get_position(), Entry::new(cell.get_value().clone().into()))?;
            }
        }
        sheets => {
            let range = sheets.worksheet_range(name).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, data) in range.used_cells() {
                filling
                    .insert((top + row as u32, left + column as u32), Entry::new(data.clone()))?;
            }
            let sheet = sheets.sheet_names().iter().position(|other| other == name);
            let blocks = book.percentages.iter().filter(|block| Some(block.sheet) == sheet);
            for place in blocks.flat_map(ods::Block::places) {
                filling.cells.entry(place).and_modify(Entry::show_as_percent);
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
    fn insert(&mut self, place: (u32, u32), entry: Entry) -> Result<()> {
        if entry.is_filled() {
            self.meter.count(2, entry.n_bytes())?;
            self.cells.insert(place, entry);
        }
        Ok(limits::check("cells in a sheet", self.cells.len(), MAX_SHEET_CELLS)?)
    }
}

impl Sheet {
    fn new(cells: Cells) -> Self {
        // Collecting would first copy every key.
        let mut columns = BTreeSet::new();
        columns.extend(cells.keys().map(|&(_, column)| column));
        let timed =
            BTreeSet::from_iter(cells.iter().filter(|it| it.1.is_duration()).map(|it| it.0.1));
        let durations =
            columns.iter().enumerate().filter(|it| timed.contains(it.1)).map(|it| it.0).collect();
        Self {
            durations,
            columns: columns.into_iter().collect(),
            cells: cells.into_iter().peekable(),
        }
    }
}

impl RowSource for Sheet {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let Some(&((index, _), _)) = self.cells.peek() else { return Ok(false) };
        row.start(u64::from(index) + 1);
        for &column in &self.columns {
            match self.cells.next_if(|(place, _)| *place == (index, column)) {
                Some((_, entry)) => entry.add_to(row),
                None => row.push_value(Cell::Missing),
            }
        }
        Ok(true)
    }
}
