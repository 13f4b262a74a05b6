//! Tables with a row for each reagent, where a label is a combination of such.

use labelrank::internal::Combinations;
use labelrank::{Column, Features, Labels};

use super::LabelNames;
use crate::cell::text;
use crate::error::{Error, Result};
use crate::wording::{listed, quoted};

/// The place of a name among the levels of a part.
pub fn level_of(part: &Column, name: &str) -> Option<usize> {
    let key = |name: &str| text::fold(text::whole_number(name).unwrap_or(name));
    let (levels, folded) = (part.levels(), key(name));
    levels
        .iter()
        .position(|it| it == name)
        .or_else(|| levels.iter().position(|it| key(it) == folded))
}

/// Which row of such a table describes each reagent.
pub struct Reagents<'a> {
    combinations: Combinations<'a>,
    /// For each part that the table is about, the row of each level. Only `none` may lack one.
    rows: Vec<(usize, Vec<Option<usize>>)>,
}

impl<'a> Reagents<'a> {
    /// `None` unless the `names` of a table's rows, which stand under `heading`, are of reagents and
    /// not of whole labels.
    pub fn find(
        labels: &LabelNames,
        features: Option<&'a Features<'a>>,
        heading: &str,
        names: &[String],
    ) -> Result<Option<Self>> {
        let combinations = features.and_then(|it| Combinations::of(labels.labels, it));
        let Some(combinations) =
            combinations.filter(|_| names.iter().all(|it| labels.find(it).is_none()))
        else {
            return Ok(None);
        };
        let parts = combinations.parts();
        let having = |name: &String| {
            Vec::from_iter((0..parts.len()).filter(|&at| level_of(&parts[at], name).is_some()))
        };
        let having = Vec::from_iter(names.iter().map(having));
        // A name that several parts have, such as `none` or a number, does not tell.
        let tests: [&dyn Fn(usize) -> bool; 3] = [
            &|at| text::fold(parts[at].name()) == text::fold(heading),
            &|at| having.contains(&vec![at]),
            &|at| having.iter().any(|it| it.contains(&at)),
        ];
        let mut passing =
            tests.iter().map(|test| Vec::from_iter((0..parts.len()).filter(|&at| test(at))));
        let Some(covered) = passing.find(|it| !it.is_empty()) else { return Ok(None) };
        let rows = covered.into_iter().map(|at| Ok((at, rows_of(&parts[at], names)?)));
        Ok(Some(Self { combinations, rows: rows.collect::<Result<_>>()? }))
    }

    /// For each label: the columns that vary among the reagents of a part, each named `part.column`.
    pub fn describe(&self, labels: &Labels, table: &Features) -> Result<Features<'static>> {
        let (mut columns, mut sources) = (Vec::new(), Vec::new());
        for (part, rows) in &self.rows {
            for (at, column) in table.columns().iter().enumerate() {
                let cells = Vec::from_iter(
                    rows.iter().map(|row| row.map_or(f64::NAN, |it| table.row(it)[at])),
                );
                if cells.iter().any(|it| it.to_bits() != cells[0].to_bits()) {
                    columns.push(column.named(format!(
                        "{}.{}",
                        self.combinations.parts()[*part].name(),
                        column.name()
                    )));
                    sources.push((*part, cells));
                }
            }
        }
        let of_label = |label: usize| {
            sources.iter().map(move |(part, cells)| cells[self.combinations.level(label, *part)])
        };
        Ok(Features::new(
            columns,
            labels.count(),
            Vec::from_iter((0..labels.count()).flat_map(of_label)),
        )?)
    }

    /// The cost of each level of each part, given that of each row. Other parts are free.
    pub fn part_costs(&self, costs: &[f64]) -> Vec<Vec<f64>> {
        let mut all =
            Vec::from_iter(self.combinations.parts().iter().map(|it| vec![0.0; it.levels().len()]));
        for (part, rows) in &self.rows {
            all[*part] = rows.iter().map(|row| row.map_or(0.0, |it| costs[it])).collect();
        }
        all
    }

    pub fn label_cost(&self, label: usize, part_costs: &[Vec<f64>]) -> f64 {
        part_costs
            .iter()
            .enumerate()
            .map(|(part, costs)| costs[self.combinations.level(label, part)])
            .sum()
    }
}

fn rows_of(part: &Column, names: &[String]) -> Result<Vec<Option<usize>>> {
    let mut rows = vec![None; part.levels().len()];
    for (row, name) in names.iter().enumerate() {
        if level_of(part, name).is_some_and(|level| rows[level].replace(row).is_some()) {
            return Err(Error::new(format!("{} has two rows", quoted(name))));
        }
    }
    let absent = part
        .levels()
        .iter()
        .zip(&rows)
        .filter(|it| it.1.is_none() && !it.0.eq_ignore_ascii_case("none"));
    match listed(absent.map(|it| it.0)) {
        absent if absent.is_empty() => Ok(rows),
        absent => Err(Error::new(format!(
            "there are rows for some of {}, but none for {absent}",
            quoted(part.name())
        ))),
    }
}
