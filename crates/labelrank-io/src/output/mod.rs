//! Writing files.

mod file;
mod parquet;
mod table;

pub use file::{OutputFile, write_file};
pub use table::{RankingFormat, TableWriter};
