//! Finding the results in a table, by where the training table had its scores.

use labelrank::{Direction, Model, Unranked};

use crate::cases::Id;
use crate::cell::{Style, text};
use crate::conventions::ScoreColumns;
use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::options::ReadOptions;
use crate::per_label::{LabelColumn, LabelNames};
use crate::ranking::{Vocabulary, resembles};
use crate::table::{Field, Table};
use crate::target::{Long, Measure, Results, Target, Wide, status_columns};
use crate::wording::{listed, phrase, quoted};

pub struct Layout<'a> {
    pub model: &'a Model,
    pub direction: Direction,
    pub training: ScoreColumns,
}

impl Layout<'_> {
    /// The reader of a long table.
    pub fn long(
        &self,
        table: &Table,
        label: &str,
        options: &ReadOptions,
    ) -> Result<Box<dyn Target>> {
        let [value] = &self.training.names[..] else {
            return Err(Error::new("a long table needs one column of results, named in `scores`"));
        };
        let results = Results::new(self.direction, options, status_columns(table, None, options)?);
        let long = Long::new(
            LabelColumn::require(table, label)?,
            self.on_scale(table.require(value, "with the results, as in training")?),
            Vocabulary::new(self.model.labels().names())?,
            Measure::Scores(results),
            Unranked::Unknown,
        );
        Ok(Box::new(long))
    }

    /// The reader of a wide table, which needs no column for a label that nobody has tried, and a
    /// notice on the columns that have no evident purpose.
    pub fn wide(
        &self,
        table: &Table,
        options: &ReadOptions,
    ) -> Result<(Box<dyn Target>, Option<Notice>)> {
        let labels = self.model.labels();
        let patterns = if self.training.label.is_none() { &self.training.names[..] } else { &[] };
        let names = LabelNames::new(labels, patterns);
        let ids = options.id.iter().flat_map(|id| Id::column_names(table, id));
        let features = self.model.columns().iter().map(|column| column.name().to_owned());
        let mut is_known = vec![false; table.header.names().len()];
        for name in ids.chain(features) {
            table.find(&name)?.into_iter().for_each(|at| is_known[at] = true);
        }
        for pattern in options.status.iter().chain(&options.ignore) {
            table.matching(pattern)?.into_iter().for_each(|at| is_known[at] = true);
        }
        let (mut fields, mut others) = (Vec::new(), Vec::new());
        for (at, name) in table.header.names().iter().enumerate() {
            match names.find(name) {
                _ if is_known[at] || !table.header.is_named(at) => {}
                Some(label) => fields.push((self.on_scale(table.field(at)), label)),
                None => others.push(name.clone()),
            }
        }
        if fields.is_empty() {
            let wanted = match &self.training.label {
                Some(label) => listed([label].into_iter().chain(&self.training.names)),
                None => listed(labels.names()),
            };
            let found = listed(table.header.names());
            let cause = format!("no column holds results; expected {wanted} (found: {found})");
            return Err(Error::new(cause));
        }
        let absent = (0..labels.count()).filter(|label| fields.iter().all(|it| it.1 != *label));
        for label in absent.map(|label| &labels.names()[label]) {
            if let Some(name) =
                others.iter().find(|name| resembles(&text::fold(name), &text::fold(label)))
            {
                let cause = phrase![
                    "the column names no label, but resembles ",
                    quoted(label),
                    "; correct it, or name it in `ignore`"
                ];
                return Err(Error::new(cause).in_column(name));
            }
        }
        let notice = (fields.len() < labels.count() && !others.is_empty())
            .then_some(Notice::UnreadColumns(others));
        let results =
            Results::new(self.direction, options, status_columns(table, Some(&names), options)?);
        let wide =
            Wide::of_labels(fields, labels.clone(), Measure::Scores(results), Unranked::Unknown)?;
        Ok((Box::new(wide), notice))
    }

    fn on_scale(&self, mut field: Field) -> Field {
        field.notation.follow(Style { scale: self.training.scale, day_first: None });
        field
    }
}
