//! `labelrank examples`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::files::Output;
use crate::terminal::Page;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("../../../../examples/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = embedded![
    "LICENSES.md",
    "README.md",
    "breadwheat.csv",
    "cars_us.csv.gz",
    "deoxyf_raw.csv",
    "listeners.csv",
    "modecanada.csv",
    "music.csv",
    "nicabean_traits.csv.gz",
    "qp_runs.csv",
    "routing_log.jsonl.gz",
    "routing_models.csv",
    "routing_prompts.jsonl.gz",
    "starwars.csv"
];

/// Write the example tables of the guides into a folder
#[derive(Args)]
#[command(before_help = "Example:\n  labelrank examples")]
pub struct Examples {
    /// It is made if need be; no file in it is replaced
    #[arg(default_value = "examples")]
    folder: PathBuf,
}

impl Examples {
    pub fn run(self) -> Result<()> {
        let files = FILES.iter().map(|&(name, bytes)| (self.folder.join(name), bytes));
        for (path, bytes) in files.clone().filter(|it| it.0.exists()) {
            ensure!(
                fs::read(&path).is_ok_and(|found| found == bytes),
                "{}: this other file would be lost; name a new folder",
                path.display()
            );
        }
        let folder = self.folder.display();
        fs::create_dir_all(&self.folder).with_context(|| folder.to_string())?;
        for (path, bytes) in files.filter(|it| !it.0.exists()) {
            let mut output = Output::create(&path)?;
            output.write_all(bytes)?;
            output.commit()?;
        }
        let mut page = Page::default();
        page.text([format!("The examples are in {folder}; its README.md says what they are.")]);
        page.print()
    }
}
