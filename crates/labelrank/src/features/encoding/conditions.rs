//! A threshold on a coordinate, in the columns' own names and units.

use super::{Encoding, Rule};
use crate::data::ColumnKind;

impl Encoding {
    /// The column of a coordinate that is not scaled, and the words for the points at or below a
    /// threshold and for those above it.
    pub fn conditions(&self, axis: usize, threshold: f64) -> (String, [String; 2]) {
        let coordinates = self.coordinates();
        let (own, name) =
            coordinates.get(axis).map_or((usize::MAX, "(none)"), |it| (it.column, &it.name));
        let sides =
            |name: &str, value: &str| [format!("{name} <= {value}"), format!("{name} > {value}")];
        let Some(column) = self.columns.get(own) else {
            return (name.into(), sides(name, &threshold.to_string()));
        };
        let (name, place) =
            (column.name(), coordinates[..axis].iter().filter(|it| it.column == own).count());
        let words = match (&self.rules[own], column.levels().get(place)) {
            (Rule::Indicators, Some(level)) => {
                [format!("{name} is not {level}"), format!("{name} is {level}")]
            }
            (&Rule::Number { fill, flag_missing, .. }, _) if place == 0 => {
                // Whole days are what people read, and they split whole days in the same way.
                let is_day = column.kind() == ColumnKind::Date && threshold.fract() == 0.5;
                let mut words = match column.kind() {
                    ColumnKind::Boolean => [format!("{name} is false"), format!("{name} is true")],
                    _ => sides(
                        name,
                        &column.spell(if is_day { threshold.floor() } else { threshold }),
                    ),
                };
                words[usize::from(fill > threshold)] +=
                    if flag_missing { " or missing" } else { "" };
                words
            }
            _ => [format!("{name} is not missing"), format!("{name} is missing")],
        };
        (name.into(), words)
    }
}
