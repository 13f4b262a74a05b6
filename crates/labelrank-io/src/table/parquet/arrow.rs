//! What Arrow's writers note beside a Parquet schema, which has no durations and no categories.

use base64::prelude::{BASE64_STANDARD, Engine};
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TimeUnit, TypeRef};

/// A damaged note may nest without end.
const MAX_DEPTH: usize = 16;

pub enum Note {
    /// With its ticks in a second.
    Duration(i64),
    Category,
}

/// The notes on the columns, by their dotted names. `None` if they cannot be read.
pub fn notes(encoded: &str, n_columns: usize) -> Option<Vec<(String, Note)>> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    // A message follows its length, and since Arrow 0.15 a marker before that.
    let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
    let MessageHeaderRef::Schema(schema) =
        MessageRef::read_as_root(message).ok()?.header().ok()??
    else {
        return None;
    };
    let top = schema.fields().ok()??.iter().map(|field| Some((field.ok()?, String::new(), 0)));
    let (mut pending, mut notes): (Vec<(FieldRef, _, _)>, _) =
        (top.collect::<Option<_>>()?, Vec::new());
    for _ in 0..MAX_DEPTH * n_columns {
        let Some((field, prefix, depth)) = pending.pop() else { break };
        let name = prefix + field.name().ok()??;
        match field.type_().ok()?? {
            TypeRef::Duration(duration) => {
                let ticks = match duration.unit().ok()? {
                    TimeUnit::Second => 1,
                    TimeUnit::Millisecond => 1_000,
                    TimeUnit::Microsecond => 1_000_000,
                    TimeUnit::Nanosecond => 1_000_000_000,
                };
                notes.push((name, Note::Duration(ticks)));
            }
            TypeRef::Struct(_) if depth < MAX_DEPTH => {
                for child in field.children().ok()??.iter().take(n_columns) {
                    pending.push((child.ok()?, format!("{name}."), depth + 1));
                }
            }
            TypeRef::Int(_) | TypeRef::FloatingPoint(_) if field.dictionary().ok()?.is_some() => {
                notes.push((name, Note::Category))
            }
            _ => {}
        }
    }
    Some(notes)
}
