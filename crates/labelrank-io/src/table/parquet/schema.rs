//! Parquet's tree of fields as a flat list of columns.

use labelrank::ColumnKind;
use parquet::basic::{ConvertedType, Repetition};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{SchemaDescriptor, Type};
use serde_json::Value;

use super::arrow::{self, Note};
use super::logical::Logical;
use crate::table::Declared;

pub struct Column {
    pub name: String,
    pub content: Content,
    is_category: bool,
}

pub enum Content {
    /// The leaf with this index.
    Leaf(usize, Logical),
    /// The same for lists of strings or numbers, or lists of such lists.
    List(usize, Logical),
    /// An index of pandas that the metadata alone describes.
    Range { start: i64, step: i64 },
    /// A map, or any other list.
    Nested,
}

impl Column {
    pub fn declared(&self) -> Declared {
        match self.content {
            _ if self.is_category => Declared::Kind(ColumnKind::Category),
            Content::Leaf(_, Logical::Null) => Declared::Empty,
            Content::Leaf(_, logical) => logical.kind().map_or(Declared::Nothing, Declared::Kind),
            Content::Range { .. } => Declared::Kind(ColumnKind::Number),
            Content::List(..) | Content::Nested => Declared::Nothing,
        }
    }
}

pub fn columns(metadata: &FileMetaData) -> Vec<Column> {
    let mut walk = Walk { schema: metadata.schema_descr(), n_leaves: 0, columns: Vec::new() };
    if metadata.schema().is_group() {
        metadata.schema().get_fields().iter().for_each(|field| walk.visit(field, ""));
    }
    let noted = |key: &str| {
        metadata.key_value_metadata()?.iter().find(|pair| pair.key == key)?.value.as_deref()
    };
    let notes = noted("ARROW:schema").and_then(|it| arrow::notes(it, walk.n_leaves));
    let notes = foldhash::HashMap::from_iter(notes.unwrap_or_default());
    for column in &mut walk.columns {
        match (notes.get(&column.name), &mut column.content) {
            (Some(&Note::Duration(ticks)), Content::Leaf(_, logical @ Logical::Number)) => {
                *logical = Logical::Time(ticks)
            }
            (Some(Note::Category), _) => column.is_category = true,
            _ => {}
        }
    }
    if let Some(Ok(pandas)) = noted("pandas").map(serde_json::from_str) {
        apply_pandas_index(&pandas, &mut walk.columns);
    }
    walk.columns
}

struct Walk<'a> {
    schema: &'a SchemaDescriptor,
    /// The leaves before the current field, which are numbered in this order.
    n_leaves: usize,
    columns: Vec<Column>,
}

impl Walk<'_> {
    fn visit(&mut self, field: &Type, prefix: &str) {
        let (name, info) = ([prefix, field.name()].concat(), field.get_basic_info());
        let is_collection =
            matches!(info.converted_type(), ConvertedType::LIST | ConvertedType::MAP)
                || (info.has_repetition() && info.repetition() == Repetition::REPEATED);
        if field.is_group() && !is_collection {
            let prefix = name + ".";
            return field.get_fields().iter().for_each(|field| self.visit(field, &prefix));
        }
        let index = self.n_leaves;
        self.n_leaves += count_leaves(field);
        let leaf = self.schema.columns().get(index).filter(|_| self.n_leaves == index + 1);
        let content = match leaf.map(|leaf| (leaf.max_rep_level(), Logical::of(leaf))) {
            Some((0, logical)) => Content::Leaf(index, logical),
            Some((
                1..=2,
                logical
                @ (Logical::String | Logical::Number | Logical::Unsigned(_) | Logical::Half),
            )) => Content::List(index, logical),
            _ => Content::Nested,
        };
        self.columns.push(Column { name, content, is_category: false });
    }
}

fn count_leaves(field: &Type) -> usize {
    if field.is_group() {
        field.get_fields().iter().map(|field| count_leaves(field)).sum()
    } else {
        1
    }
}

/// An index without a name gets none, as in a CSV file. One that is a named range gets a column.
fn apply_pandas_index(pandas: &Value, columns: &mut Vec<Column>) {
    for index in pandas["index_columns"].as_array().into_iter().flatten() {
        if let Some(stored) = index.as_str().filter(|name| name.starts_with("__index_level_")) {
            columns
                .iter_mut()
                .filter(|column| column.name == stored)
                .for_each(|column| column.name.clear());
        } else if let Some(name) = index["name"].as_str()
            && let Some((start, step)) = index["start"].as_i64().zip(index["step"].as_i64())
            && columns.iter().all(|column| column.name != name)
        {
            columns.push(Column {
                name: name.to_owned(),
                content: Content::Range { start, step },
                is_category: false,
            });
        }
    }
}
