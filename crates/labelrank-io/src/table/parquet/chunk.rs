//! One column's values in one row group.

use std::fs::File;
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use serde_json::Value as Json;

use super::check_size;
use super::guard::{damaged, guarded};
use super::logical::{Logical, Stored};
use crate::error::{Result, refuse};
use crate::limits::MAX_COLUMNS;
use crate::table::{Cell, Row, Value};

/// Parquet stores a definition level for each value or null, which says how much of its path is
/// there, and in a list a repetition level, which is 0 where a row starts.
#[derive(Default)]
struct Levels {
    definition: Vec<i16>,
    repetition: Vec<i16>,
}

/// A decoder of any stored type, with its latest values.
trait Batch: Send {
    /// Returns the number of rows that it found.
    fn decode(&mut self, n_rows: usize, levels: &mut Levels) -> Result<usize>;
    fn get(&self, index: usize) -> Option<Stored<'_>>;
}

struct Typed<T: DataType> {
    reader: ColumnReaderImpl<T>,
    values: Vec<T::T>,
    convert: fn(&T::T) -> Stored<'_>,
}

impl<T: DataType> Batch for Typed<T> {
    fn decode(&mut self, n_rows: usize, levels: &mut Levels) -> Result<usize> {
        self.values.clear();
        let (definition, repetition) = (Some(&mut levels.definition), Some(&mut levels.repetition));
        Ok(guarded(|| self.reader.read_records(n_rows, definition, repetition, &mut self.values))?
            .0)
    }

    fn get(&self, index: usize) -> Option<Stored<'_>> {
        self.values.get(index).map(self.convert)
    }
}

fn batch(reader: ColumnReader) -> Box<dyn Batch> {
    use ColumnReader::*;
    fn typed<T: DataType>(
        reader: ColumnReaderImpl<T>,
        convert: fn(&T::T) -> Stored<'_>,
    ) -> Box<dyn Batch> {
        Box::new(Typed { reader, values: Vec::new(), convert })
    }
    match reader {
        BoolColumnReader(reader) => typed(reader, |&truth| Stored::Bool(truth)),
        Int32ColumnReader(reader) => typed(reader, |&number| Stored::Integer(number.into())),
        Int64ColumnReader(reader) => typed(reader, |&number| Stored::Integer(number)),
        Int96ColumnReader(reader) => typed(reader, |moment| Stored::Integer(moment.to_micros())),
        FloatColumnReader(reader) => typed(reader, |&number| Stored::Float(number.into())),
        DoubleColumnReader(reader) => typed(reader, |&number| Stored::Float(number)),
        ByteArrayColumnReader(reader) => typed(reader, |bytes| Stored::Bytes(bytes.data())),
        FixedLenByteArrayColumnReader(reader) => typed(reader, |bytes| Stored::Bytes(bytes.data())),
    }
}

pub struct Chunk {
    batch: Box<dyn Batch>,
    logical: Logical,
    /// The definition level of a value that is there.
    present: i16,
    /// In a list, the least definition level of an item, be it null.
    item: Option<i16>,
    /// Whether the items are in lists of their own.
    is_nested: bool,
    levels: Levels,
    next_level: usize,
    next_value: usize,
}

impl Chunk {
    /// `None` for lists that are too long to be rankings or vectors, which are never unpacked.
    pub fn open(
        file: &Arc<File>,
        group: &RowGroupMetaData,
        index: usize,
        logical: Logical,
    ) -> Result<Option<Self>> {
        let Some(metadata) = group.columns().get(index) else {
            return Err(damaged("a row group lacks the column"));
        };
        if matches!(metadata.compression(), Compression::BROTLI(_) | Compression::LZO) {
            refuse!("the data is compressed with Brotli or LZO; use snappy, zstd, gzip or lz4");
        }
        let (leaf, n_rows) = (metadata.column_descr(), group.num_rows());
        let item = (leaf.max_rep_level() > 0).then(|| leaf.repeated_ancestor_def_level());
        if item.is_some() && metadata.num_values() / n_rows > MAX_COLUMNS as i64 {
            return Ok(None);
        }
        check_size((metadata.uncompressed_size() / n_rows).try_into().unwrap_or(0))?;
        let open = || {
            // Some writers give a dictionary that is absent the offset 0, where the file's signature is.
            let dictionary = metadata.dictionary_page_offset().filter(|&offset| offset > 0);
            let metadata =
                metadata.clone().into_builder().set_dictionary_page_offset(dictionary).build()?;
            let pages = SerializedPageReader::new(file.clone(), &metadata, n_rows as usize, None)?;
            Ok(get_column_reader(metadata.column_descr_ptr(), Box::new(pages)))
        };
        Ok(Some(Self {
            batch: batch(guarded(open)?),
            is_nested: leaf.max_rep_level() > 1,
            logical,
            present: leaf.max_def_level(),
            item,
            levels: Levels::default(),
            next_level: 0,
            next_value: 0,
        }))
    }

    pub fn decode(&mut self, n_rows: usize) -> Result<()> {
        self.levels.definition.clear();
        self.levels.repetition.clear();
        (self.next_level, self.next_value) = (0, 0);
        if self.batch.decode(n_rows, &mut self.levels)? < n_rows {
            return Err(damaged("the column ends early"));
        }
        Ok(())
    }

    /// Adds the next row's cell.
    pub fn add_to(&mut self, row: &mut Row) -> Result<()> {
        if let Some(item) = self.item {
            return self.add_list(row, item);
        }
        // A column without nulls has no levels.
        let level = self.levels.definition.get(self.next_level).unwrap_or(&self.present);
        self.next_level += 1;
        if *level == self.present {
            self.logical.add_to(row, stored(&*self.batch, &mut self.next_value)?);
        } else {
            row.push_value(Cell::Missing);
        }
        Ok(())
    }

    fn add_list(&mut self, row: &mut Row, item: i16) -> Result<()> {
        let later = self.levels.repetition.iter().skip(self.next_level + 1);
        let length = 1 + later.take_while(|&&level| level > 0).count();
        let (mut items, mut bytes) = (Vec::<Json>::new(), 0);
        let levels = self
            .levels
            .definition
            .iter()
            .zip(&self.levels.repetition)
            .skip(self.next_level)
            .take(length);
        let is_null = !self.is_nested
            && self.levels.definition.get(self.next_level).is_some_and(|&level| level < item - 1);
        for (&level, &repetition) in levels.filter(|it| *it.0 >= item) {
            let value = (level == self.present)
                .then(|| stored(&*self.batch, &mut self.next_value))
                .transpose()?;
            let value = value.map_or(Json::Null, |it| self.logical.item(it));
            bytes += value.as_str().map_or(1, str::len);
            check_size(bytes)?;
            match items.last_mut().and_then(Json::as_array_mut).filter(|_| repetition > 1) {
                Some(class) => class.push(value),
                None => items.push(if self.is_nested { Json::Array(vec![value]) } else { value }),
            }
        }
        self.next_level += length;
        if is_null { Value::Missing } else { Value::list(&items) }.add_to(row);
        Ok(())
    }
}

fn stored<'a>(batch: &'a dyn Batch, next: &mut usize) -> Result<Stored<'a>> {
    *next += 1;
    batch.get(*next - 1).ok_or_else(|| damaged("the column has too few values"))
}
