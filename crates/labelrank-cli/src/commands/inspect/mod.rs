//! `labelrank inspect`.

mod model;
mod table;
mod tastes;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use labelrank::Runtime;

use crate::args::TableArgs;
use crate::{files, terminal};

/// Show how a table is read, or what a model holds
#[derive(Args)]
pub struct Inspect {
    /// A table or an ASlib folder, - for standard input, or a model saved by fit
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TableArgs,
}

impl Inspect {
    pub fn run(self, runtime: &Runtime) -> Result<()> {
        // A model that is cut off inside its signature should still be reported as a model.
        if files::is_model(&self.file) || self.file.extension().is_some_and(|end| end == "lrk") {
            let model = files::load_model(&self.file, runtime)?;
            terminal::notices(model.notices());
            return if self.json { model::json(&model) } else { model::page(&model).print() };
        }
        let loaded = self.table.read(&self.file)?;
        if self.json { table::json(&loaded) } else { table::page(&loaded).print() }
    }
}
