//! The earlier rows of the cases' units, from a table that is laid out as the training table was.

use std::sync::Arc;

use labelrank::{Dataset, History, Model, Unranked};

use crate::cases::{Id, Schema, join_key};
use crate::conventions::Conventions;
use crate::dataset::Source;
use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::options::{Content, ReadOptions};
use crate::table::{Hints, Table};
use crate::wording::{phrase, quoted};

/// Rows of results, each with the name of its unit.
#[derive(Clone, Debug)]
pub struct UnitResults {
    /// With the model's labels and features.
    pub data: Arc<Dataset<'static>>,
    /// One for each row.
    pub units: Vec<String>,
}

/// The options with which the model's table was read, below those that are `given` for the results.
pub fn options(
    model: &Model,
    conventions: &Conventions,
    given: &ReadOptions,
) -> Result<ReadOptions> {
    let mut options = conventions.layout_under(given)?;
    options.labels = model.labels().names().to_vec();
    options.group.clone_from(&conventions.group);
    options.unranked = options.unranked.or(options.choice.is_none().then_some(Unranked::Unknown));
    (options.content, options.worst_score) = (Content::Test, model.worst_score());
    Ok(options.beside())
}

impl UnitResults {
    /// `None` if the table has no rows.
    pub(crate) fn read(
        table: Table,
        model: &Model,
        mut options: ReadOptions,
        hints: &Hints,
    ) -> Result<Option<(Self, Vec<Notice>)>> {
        if (0..table.header.names().len()).all(|at| table.sample(at).next().is_none()) {
            return Ok(None);
        }
        options.count_column.take_if(|name| !Id::is_in(&table, name));
        if options.group.is_some() && options.label_column.is_none() && options.features.is_none() {
            options.id.take_if(|name| !Id::is_in(&table, name));
        }
        let mut source = Source::of_table(table, &options, hints)?;
        source.training = Some((Conventions::of(model)?, model.varying_columns().to_vec()));
        let mut loaded = source.load(Schema::Given(model.columns()))?.0;
        let units = loaded.units().unwrap_or_default();
        loaded.notices.retain(|notice| !matches!(notice, Notice::LabelsWithoutColumn { .. }));
        Ok(Some((Self { data: loaded.dataset.into(), units }, loaded.notices)))
    }

    /// For cases of these units. A case without a name is a stranger.
    pub fn history(&self, units: &[String]) -> Result<History> {
        let results = Vec::from_iter(self.units.iter().map(|unit| Some(join_key(unit, true))));
        let cases = Vec::from_iter(
            units.iter().map(|unit| (!unit.is_empty()).then(|| join_key(unit, true))),
        );
        Ok(History::new(self.data.clone(), &results, &cases)?)
    }
}

pub fn unnamed(column: Option<&String>) -> Error {
    Error::new(match column {
        Some(column) => phrase!["`observed` is joined by the column ", quoted(column), ", which the cases lack"],
        None => "`observed` is joined by the model's group or id, and it has neither; fit it with `group` or `id`".into(),
    })
}
