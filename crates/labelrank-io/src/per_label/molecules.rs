//! The molecules in a long table that describe its labels, such as the SMILES of a base.

use indexmap::IndexSet;
use labelrank::{ColumnKind, Features};

use super::{LabelColumn, LabelNames};
use crate::cases::{Cases, OF_PART, Plan};
use crate::error::{Error, Result};
use crate::features::{ColumnReader, Frame, Repeats, holds_smiles};
use crate::options::ReadOptions;
use crate::summary::Role;
use crate::table::{Row, Table};

/// Reads every column of SMILES a second time, by label.
pub struct LabelMolecules {
    label: LabelColumn,
    /// One for each row of the frame.
    names: IndexSet<String>,
    frame: Frame,
}

impl LabelMolecules {
    /// `readers` are those of the cases. Call it before any row is read.
    pub fn open(
        table: &Table,
        options: &ReadOptions,
        readers: &[ColumnReader],
    ) -> Result<Option<Self>> {
        let Some(label) = &options.label_column else { return Ok(None) };
        let label = LabelColumn::require(table, label)?;
        let is_in = |patterns: &[String], at: usize| {
            patterns.iter().any(|pattern| table.matching(pattern).is_ok_and(|it| it.contains(&at)))
        };
        let parts = label.fields.iter().filter(|it| {
            is_in(&options.smiles, it.index)
                || !is_in(&options.categorical, it.index) && holds_smiles(table, it.index)
        });
        let others =
            readers.iter().filter(|it| it.part == 0 && it.kind() == Some(ColumnKind::Molecule));
        let readers = Vec::from_iter(parts.chain(others.map(|it| &it.field)).map(|field| {
            let mut reader =
                ColumnReader::fixed(field.clone(), 0, Role::Feature, ColumnKind::Molecule);
            if label.fields.len() > 1 && label.fields.iter().any(|it| it.index == field.index) {
                reader.name += OF_PART;
            }
            reader
        }));
        Ok((!readers.is_empty()).then(|| Self {
            label,
            names: IndexSet::new(),
            frame: Frame::new(readers),
        }))
    }

    pub fn read(&mut self, row: &Row) -> Result<()> {
        let name = self.label.label(row)?;
        let known = self.names.get_index_of(name.as_ref());
        if known.is_none() {
            self.names.insert(name.into_owned());
            self.frame.add_case()?;
        }
        self.frame.fill(known.unwrap_or(self.names.len() - 1), 0, row, Repeats::LeaveOut)
    }

    /// A row for each label, of the columns that are no features of the cases. Gives those their role.
    pub fn finish(
        mut self,
        labels: &LabelNames,
        cases: &Cases,
        plan: &mut Plan,
    ) -> Result<Option<Features<'static>>> {
        let mut kept = Vec::new();
        for (at, reader) in self.frame.readers.iter().enumerate() {
            let index = reader.field.index;
            match cases
                .frame
                .readers
                .iter()
                .find(|it| it.part == 0 && it.field.index == index && it.role == Role::Feature)
            {
                None => kept.push(at),
                Some(of_cases) if !of_cases.varies() => {}
                Some(_) if !reader.varies() => {
                    let summary = &mut plan.columns[0][index];
                    (summary.role, summary.kind, summary.n_levels) =
                        (Role::LabelFeature, reader.kind(), Some(reader.n_levels()));
                    kept.push(at);
                }
                Some(of_cases) => {
                    let cause = format!(
                        "the molecule differs from an earlier row with the same id, and on line {} from one with the same label, so it describes neither",
                        reader.first_difference()
                    );
                    let error = Error::new(cause)
                        .with_remedy("; correct it, or name the column in `ignore`".into());
                    return Err(error.at_line(of_cases.first_difference()).in_column(&reader.name));
                }
            }
        }
        if kept.is_empty() {
            return Ok(None);
        }
        // A declared label that has no row gets this blank one.
        self.frame.add_case()?;
        let mut rows = vec![self.names.len(); labels.labels.count()];
        for (row, name) in self.names.iter().enumerate() {
            rows[labels.require(name)?] = row;
        }
        Ok(Some(self.frame.take(&kept)?.select(&rows)))
    }
}
