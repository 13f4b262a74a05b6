//! Writing files.

mod csv;
mod file;

pub use self::csv::{CsvWriter, RankingFormat};
pub use file::{OutputFile, write_file};
