//! Plain aligned columns, which read well in a terminal, a log and a message alike.

use comfy_table::CellAlignment;
use comfy_table::presets::NOTHING;

use crate::printable::printable;

pub struct Table {
    /// The header, and then the others.
    rows: Vec<Vec<String>>,
    alignments: Vec<CellAlignment>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let header = Vec::from_iter(header.into_iter().map(|name| name.as_ref().to_owned()));
        Self { alignments: vec![CellAlignment::Left; header.len()], rows: vec![header] }
    }

    /// Aligns these columns to the right.
    pub fn numbers(mut self, columns: impl IntoIterator<Item = usize>) -> Self {
        let n_columns = self.alignments.len();
        for column in columns.into_iter().take_while(|&column| column < n_columns) {
            self.alignments[column] = CellAlignment::Right;
        }
        self
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| cell.as_ref().to_owned()).collect());
    }

    /// `shown` may shorten a cell.
    pub(super) fn render(self, mut shown: impl FnMut(String) -> String) -> String {
        let mut rows = self
            .rows
            .into_iter()
            .map(|row| Vec::from_iter(row.into_iter().map(|cell| printable(&shown(cell)))));
        let mut table = comfy_table::Table::new();
        table.load_style(NOTHING).set_header(rows.next().unwrap_or_default()).add_rows(rows);
        for (column, &alignment) in table.column_iter_mut().zip(&self.alignments) {
            column.set_padding((0, 2)).set_cell_alignment(alignment);
        }
        table.trim_fmt()
    }
}
