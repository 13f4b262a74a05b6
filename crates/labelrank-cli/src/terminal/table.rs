//! Plain aligned columns, which read well in a terminal, a log and a message alike.

use comfy_table::CellAlignment;
use comfy_table::presets::NOTHING;

use crate::printable::printable;

pub struct Table {
    table: comfy_table::Table,
    alignments: Vec<CellAlignment>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut table = comfy_table::Table::new();
        table
            .load_style(NOTHING)
            .set_header(header.into_iter().map(|name| printable(name.as_ref())));
        Self { alignments: vec![CellAlignment::Left; table.column_count()], table }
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
        self.table.add_row(cells.into_iter().map(|cell| printable(cell.as_ref())));
    }

    pub(super) fn render(mut self) -> String {
        for (column, &alignment) in self.table.column_iter_mut().zip(&self.alignments) {
            column.set_padding((0, 2)).set_cell_alignment(alignment);
        }
        self.table.trim_fmt()
    }
}
