//! One JSON record as cells with dotted names.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::Place;
use crate::error::{Error, Result};
use crate::limits::MAX_COLUMNS;
use crate::table::Value;

/// Gives `take` each key and cell of the record.
pub fn read(
    record: &str,
    place: Place,
    mut take: impl FnMut(&str, Value) -> Result<()>,
) -> Result<()> {
    let mut cells = Cells { key: String::new(), depth: 0, take: &mut take, refusal: None };
    let read =
        cells.deserialize(&mut serde_json::Deserializer::from_str(&without_constants(record)));
    read.map_err(|error| {
        cells.refusal.unwrap_or_else(|| {
            // The parser counts its lines from the start of the record.
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let record = place.number.map(|number| format!(" in record {number}"));
            Error::new(format!("invalid JSON{}: {cause}", record.unwrap_or_default()))
        })
    })
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. They become null, and text as in a CSV file.
fn without_constants(record: &str) -> Cow<'_, str> {
    const CONSTANTS: [(&str, &str); 3] =
        [("NaN", "null"), ("Infinity", "\"inf\""), ("-Infinity", "\"-inf\"")];
    if !record.contains("NaN") && !record.contains("Infinity") {
        return record.into();
    }
    let (mut plain, mut rest, mut is_quoted) = (String::new(), record, false);
    while let Some(first) = rest.chars().next() {
        let constant = CONSTANTS.iter().find(|it| !is_quoted && rest.starts_with(it.0));
        let length = rest.chars().take(if first == '\\' { 2 } else { 1 }).map(char::len_utf8).sum();
        let (old, new) = constant.copied().unwrap_or((&rest[..length], &rest[..length]));
        plain.push_str(new);
        (rest, is_quoted) = (&rest[old.len()..], is_quoted != (first == '"'));
    }
    plain.into()
}

struct Cells<'a> {
    /// The dotted name of the value that comes next.
    key: String,
    depth: usize,
    take: &'a mut dyn FnMut(&str, Value) -> Result<()>,
    /// Why `take` stopped the parser.
    refusal: Option<Error>,
}

impl Cells<'_> {
    fn give<E: de::Error>(&mut self, value: Value) -> std::result::Result<(), E> {
        (self.take)(&self.key, value).map_err(|error| {
            self.refusal = Some(error);
            E::custom("refused")
        })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Cells<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> std::result::Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Cells<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E: de::Error>(self) -> std::result::Result<(), E> {
        self.give(Value::Missing)
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> std::result::Result<(), E> {
        self.give(Value::Bool(truth))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> std::result::Result<(), E> {
        self.give(Value::Integer(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> std::result::Result<(), E> {
        // As text, an id past the signed range keeps its digits.
        let text = || Value::Text(number.to_string().into());
        self.give(number.try_into().map_or_else(|_| text(), Value::Integer))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> std::result::Result<(), E> {
        self.give(Value::Number(number))
    }

    /// JSON has no dates or categories, so a string says no more than a CSV cell does.
    fn visit_str<E: de::Error>(self, text: &str) -> std::result::Result<(), E> {
        self.give(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<(), A::Error> {
        let mut all = Vec::new();
        while let Some(item) = items.next_element()? {
            all.push(item);
            if all.len() > MAX_COLUMNS {
                while items.next_element::<IgnoredAny>()?.is_some() {}
                return self.give(Value::Error(crate::table::OTHER_LIST.into()));
            }
        }
        self.give(Value::list(&all))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> std::result::Result<(), A::Error> {
        let parent = self.key.len();
        let dot = if self.depth > 0 { "." } else { "" };
        self.depth += 1;
        while let Some(key) = entries.next_key::<String>()? {
            self.key.extend([dot, &key]);
            entries.next_value_seed(&mut *self)?;
            self.key.truncate(parent);
        }
        self.depth -= 1;
        Ok(())
    }
}
