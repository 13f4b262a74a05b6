//! Writing columns of text, ranks and numbers as Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int32Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use crate::wording::quoted;

pub struct ParquetWriter<W> {
    output: W,
    /// `None` during the header. It writes to memory, since it needs a `Send` output.
    encoder: Option<SerializedFileWriter<Vec<u8>>>,
    columns: Vec<(String, Cells)>,
    next_column: usize,
    n_buffered: usize,
}

enum Cells {
    Texts(Vec<ByteArray>),
    /// The ranks, and for each row 1 if it has one, else 0.
    Ranks(Vec<i32>, Vec<i16>),
    Numbers(Vec<f64>, Vec<i16>),
}

impl<W: Write> ParquetWriter<W> {
    pub fn new(output: W) -> Self {
        Self { output, encoder: None, columns: Vec::new(), next_column: 0, n_buffered: 0 }
    }

    pub fn text(&mut self, text: &str) -> io::Result<()> {
        if self.encoder.is_none() {
            return self.add_column(text, Cells::Texts(Vec::new()));
        }
        let Some(Cells::Texts(texts)) = self.next_cells() else { return Err(misfit()) };
        texts.push(text.into());
        Ok(())
    }

    pub fn rank_header(&mut self, name: &str) -> io::Result<()> {
        self.add_column(name, Cells::Ranks(Vec::new(), Vec::new()))
    }

    /// 0 is a null.
    pub fn rank(&mut self, rank: u16) -> io::Result<()> {
        let Some(Cells::Ranks(ranks, levels)) = self.next_cells() else { return Err(misfit()) };
        levels.push(i16::from(rank > 0));
        ranks.extend((rank > 0).then_some(i32::from(rank)));
        Ok(())
    }

    pub fn number_header(&mut self, name: &str) -> io::Result<()> {
        self.add_column(name, Cells::Numbers(Vec::new(), Vec::new()))
    }

    pub fn number(&mut self, number: Option<f64>) -> io::Result<()> {
        let Some(Cells::Numbers(numbers, levels)) = self.next_cells() else { return Err(misfit()) };
        levels.push(i16::from(number.is_some()));
        numbers.extend(number);
        Ok(())
    }

    fn add_column(&mut self, name: &str, cells: Cells) -> io::Result<()> {
        if self.columns.iter().any(|(other, _)| other == name) {
            let name = quoted(name);
            return Err(io::Error::other(format!("Parquet cannot hold two columns named {name}")));
        }
        self.columns.push((name.to_owned(), cells));
        Ok(())
    }

    fn next_cells(&mut self) -> Option<&mut Cells> {
        self.next_column += 1;
        self.columns.get_mut(self.next_column - 1).map(|(_, cells)| cells)
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        if self.encoder.is_none() {
            self.encoder = Some(self.start()?);
        } else if std::mem::take(&mut self.next_column) == self.columns.len() {
            self.n_buffered += 1;
        } else {
            return Err(misfit());
        }
        Ok(())
    }

    fn start(&self) -> Result<SerializedFileWriter<Vec<u8>>, ParquetError> {
        let field = |(name, cells): &(String, Cells)| {
            let field = match cells {
                Cells::Texts(_) => Type::primitive_type_builder(name, Physical::BYTE_ARRAY)
                    .with_logical_type(Some(LogicalType::String))
                    .with_repetition(Repetition::REQUIRED),
                Cells::Ranks(..) => Type::primitive_type_builder(name, Physical::INT32)
                    .with_repetition(Repetition::OPTIONAL),
                Cells::Numbers(..) => Type::primitive_type_builder(name, Physical::DOUBLE)
                    .with_repetition(Repetition::OPTIONAL),
            };
            field.build().map(Arc::new)
        };
        let fields = self.columns.iter().map(field).collect::<Result<_, _>>()?;
        let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))
    }

    pub fn write_group(&mut self) -> io::Result<()> {
        let Some(encoder) = self.encoder.as_mut().filter(|_| self.n_buffered > 0) else {
            return Ok(());
        };
        let mut group = encoder.next_row_group()?;
        for (_, cells) in &mut self.columns {
            let mut column = group.next_column()?.ok_or_else(misfit)?;
            match cells {
                Cells::Texts(texts) => {
                    column.typed::<ByteArrayType>().write_batch(texts, None, None)?;
                    texts.clear();
                }
                Cells::Ranks(ranks, levels) => {
                    column.typed::<Int32Type>().write_batch(ranks, Some(levels), None)?;
                    ranks.clear();
                    levels.clear();
                }
                Cells::Numbers(numbers, levels) => {
                    column.typed::<DoubleType>().write_batch(numbers, Some(levels), None)?;
                    numbers.clear();
                    levels.clear();
                }
            }
            column.close()?;
        }
        group.close()?;
        self.n_buffered = 0;
        self.output.write_all(&std::mem::take(encoder.inner_mut()))
    }

    /// Writes the footer, once all rows are written.
    pub fn finish(mut self) -> io::Result<()> {
        self.output.write_all(&self.encoder.ok_or_else(misfit)?.into_inner()?)?;
        self.output.flush()
    }
}

fn misfit() -> io::Error {
    io::Error::other("a row does not fit the header")
}
