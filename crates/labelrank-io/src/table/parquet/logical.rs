//! Parquet's stored values as cells, by the logical type of their column.

use half::f16;
use jiff::SignedDuration;
use labelrank::ColumnKind;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::ColumnDescriptor;
use serde_json::Value as Json;

use crate::cell::days;
use crate::table::{Cell, Row};

const BINARY: Cell = Cell::Error("binary data");

/// A value as it is stored.
#[derive(Clone, Copy)]
pub enum Stored<'a> {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Bytes(&'a [u8]),
}

#[derive(Clone, Copy)]
pub enum Logical {
    Bool,
    Number,
    /// With the mask of its stored bits.
    Unsigned(u64),
    /// With its number of decimal places.
    Decimal(i32),
    Half,
    Date,
    /// With its ticks in a second, as is `Time`, which is a time of day or a duration.
    Timestamp(i64),
    Time(i64),
    String,
    Uuid,
    Binary,
    Null,
}

impl Logical {
    pub fn of(leaf: &ColumnDescriptor) -> Self {
        let ticks = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        };
        // The converted type is the older mark. Every logical type that has one sets it too.
        match (leaf.logical_type_ref(), leaf.converted_type(), leaf.physical_type()) {
            (Some(LogicalType::Timestamp(kind)), ..) => Self::Timestamp(ticks(&kind.unit)),
            (Some(LogicalType::Time(kind)), ..) => Self::Time(ticks(&kind.unit)),
            (Some(LogicalType::Unknown), ..) => Self::Null,
            (Some(LogicalType::Uuid), ..) => Self::Uuid,
            (Some(LogicalType::Float16), ..) => Self::Half,
            (_, ConvertedType::TIMESTAMP_MILLIS, _) => Self::Timestamp(1_000),
            (_, ConvertedType::TIMESTAMP_MICROS, _) | (.., Type::INT96) => {
                Self::Timestamp(1_000_000)
            }
            (_, ConvertedType::TIME_MILLIS, _) => Self::Time(1_000),
            (_, ConvertedType::TIME_MICROS, _) => Self::Time(1_000_000),
            (_, ConvertedType::DATE, _) => Self::Date,
            (_, ConvertedType::DECIMAL, _) => Self::Decimal(leaf.type_scale()),
            (_, ConvertedType::UINT_32, _) => Self::Unsigned(u32::MAX.into()),
            (_, ConvertedType::UINT_64, _) => Self::Unsigned(u64::MAX),
            (.., Type::BOOLEAN) => Self::Bool,
            (.., Type::BYTE_ARRAY) => Self::String,
            (.., Type::FIXED_LEN_BYTE_ARRAY) => Self::Binary,
            _ => Self::Number,
        }
    }

    pub fn kind(self) -> Option<ColumnKind> {
        match self {
            Self::Bool => Some(ColumnKind::Boolean),
            Self::Date | Self::Timestamp(_) => Some(ColumnKind::Date),
            Self::String | Self::Uuid | Self::Binary => None,
            _ => Some(ColumnKind::Number),
        }
    }

    /// An item of a list. One that is neither text nor a finite number is `false`, which no list may hold.
    pub fn item(self, stored: Stored) -> Json {
        let float = |number: f64| if number.is_infinite() { false.into() } else { number.into() };
        match (self, stored) {
            (Self::Unsigned(mask), Stored::Integer(bits)) => (bits.cast_unsigned() & mask).into(),
            (Self::Half, Stored::Bytes(&[low, high])) => {
                float(f16::from_le_bytes([low, high]).into())
            }
            (_, Stored::Integer(number)) => number.into(),
            (_, Stored::Float(number)) => float(number),
            (_, Stored::Bytes(bytes)) => str::from_utf8(bytes).map_or(false.into(), Json::from),
            (_, Stored::Bool(_)) => false.into(),
        }
    }

    pub fn add_to(self, row: &mut Row, stored: Stored) {
        let cell = match (self, stored) {
            (_, Stored::Bool(truth)) => Cell::Bool(truth),
            (_, Stored::Float(number)) => Cell::Number(number),
            (Self::Date, Stored::Integer(days)) => Cell::Date(days as f64),
            (Self::Timestamp(rate), Stored::Integer(ticks)) => Cell::Date(in_days(ticks, rate)),
            (Self::Time(rate), Stored::Integer(ticks)) => Cell::Number(ticks as f64 / rate as f64),
            (Self::Unsigned(mask), Stored::Integer(bits)) => {
                return add_decimal(row, (bits.cast_unsigned() & mask).into(), 0);
            }
            (Self::Decimal(places), Stored::Integer(digits)) => {
                return add_decimal(row, digits.into(), places);
            }
            (_, Stored::Integer(number)) => return row.push_integer(number),
            (Self::Decimal(places), Stored::Bytes(bytes)) => match big_endian(bytes) {
                Some(digits) => return add_decimal(row, digits, places),
                None => Cell::Error("a decimal of over 38 digits"),
            },
            (Self::Half, Stored::Bytes(&[low, high])) => {
                Cell::Number(f16::from_le_bytes([low, high]).into())
            }
            (Self::Uuid, Stored::Bytes(bytes)) => return row.push_value(Cell::Name(&uuid(bytes))),
            (Self::String, Stored::Bytes([])) => Cell::Missing,
            (Self::String, Stored::Bytes(bytes)) => {
                str::from_utf8(bytes).map_or(BINARY, Cell::Name)
            }
            (_, Stored::Bytes(_)) => BINARY,
        };
        row.push_value(cell);
    }
}

fn in_days(ticks: i64, per_second: i64) -> f64 {
    let nanoseconds = ticks % per_second * (1_000_000_000 / per_second);
    days(SignedDuration::new(ticks / per_second, nanoseconds as i32))
}

/// Parsing rounds once, so the number is the one that the same digits give in a CSV file.
fn add_decimal(row: &mut Row, digits: i128, places: i32) {
    let number = format!("{digits}e{}", -i64::from(places)).parse().unwrap_or(f64::NAN);
    let spelling = if places == 0 { digits.to_string() } else { String::new() };
    row.push_spelled(Cell::Number(number), &spelling);
}

/// A number in two's complement, unless it overflows.
fn big_endian(bytes: &[u8]) -> Option<i128> {
    let (first, rest) = bytes.split_first()?;
    let append = |sum: i128, &byte: &u8| sum.checked_mul(256)?.checked_add(byte.into());
    rest.iter().try_fold(first.cast_signed().into(), append)
}

fn uuid(bytes: &[u8]) -> String {
    let dash = |at| if matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" };
    bytes.iter().enumerate().map(|(at, byte)| format!("{}{byte:02x}", dash(at))).collect()
}
