//! A table of results so far, from which to plan the next.

mod rows;

use std::io::{self, Write};
use std::path::Path;

use labelrank::{Plan, Planner, Runtime};

use self::rows::Rows;
use crate::cases::Schema;
use crate::dataset::{Loaded, Source};
use crate::error::{Result, refuse};
use crate::options::{Content, ReadOptions};
use crate::output::TableWriter;

/// A table in which any score, or every one, may still be empty.
///
/// ```
/// use labelrank::{Planner, Runtime};
/// use labelrank_io::{ReadOptions, Screen};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("screen.csv");
/// std::fs::write(&path, "base,yield\nDBU,40\nBTMG,\n")?;
/// let mut options = ReadOptions::default();
/// (options.label_column, options.scores) = (Some("base".into()), vec!["yield".into()]);
///
/// let screen = Screen::read(&path, &options)?;
/// let plan = screen.plan(&Planner::new(8), &Runtime::new())?;
/// assert_eq!(screen.rows(&plan), [["base", "yield"], ["BTMG", ""]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Screen {
    /// Its cases and labels. The parts of an id are features of the case, and a cell without a row
    /// is available.
    pub loaded: Loaded,
    rows: Rows,
}

impl Screen {
    /// Reads a table, or the folder of an ASlib scenario.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        Self::of_source(
            |options| Source::open(path, options, Schema::Inferred),
            options,
            crate::aslib::is_scenario(path),
        )
    }

    pub(crate) fn of_source(
        open: impl FnOnce(&ReadOptions) -> Result<Source>,
        options: &ReadOptions,
        is_scenario: bool,
    ) -> Result<Self> {
        if options.scores.is_empty() && !is_scenario {
            refuse!(["a plan needs `scores`: where the results stand, though all may be empty"]);
        }
        let source = open(&ReadOptions { content: Content::Screen, ..options.clone() })?;
        let mut rows = Rows::new(&source.input, &source.options)?;
        let loaded = source.load_showing(Schema::Inferred, &mut |case, row| rows.add(case, row))?.0;
        Ok(Self { loaded, rows })
    }

    /// See [`Planner::plan`]. Costs by reagent also hold for the combinations that the table lacks.
    pub fn plan(&self, planner: &Planner, runtime: &Runtime) -> labelrank::Result<Plan> {
        let mut planner = planner.clone();
        if !self.loaded.part_costs.is_empty() {
            planner.part_costs.clone_from(&self.loaded.part_costs);
        }
        planner.plan(&self.loaded.dataset, runtime)
    }

    /// The header, and a row for each cell of its `plan`. Those of a long table have its columns, with
    /// the score empty. Those of a wide one name the case and the label.
    pub fn rows(&self, plan: &Plan) -> Vec<Vec<String>> {
        self.rows.of(plan, &self.loaded)
    }

    /// Writes those as CSV, with the table's own delimiter unless the output `has_tabs`.
    pub fn write(&self, plan: &Plan, output: impl Write, has_tabs: bool) -> io::Result<()> {
        let mut writer =
            TableWriter::delimited(output, if has_tabs { b'\t' } else { self.rows.delimiter });
        for row in self.rows(plan) {
            row.iter().try_for_each(|cell| writer.cell(cell))?;
            writer.end_row()?;
        }
        writer.finish()
    }
}
