//! The `labelrank` command, for the script that the package installs.

use std::ffi::OsString;
use std::io::{self, Write};

use pyo3::prelude::*;

use crate::call;
use crate::error::Result;

#[pyfunction]
pub fn run_command(py: Python, args: Vec<OsString>) -> Result<u8> {
    call::brief(py, || {
        let code = labelrank_cli::run(args);
        // Only a Rust `main` would flush this on exit.
        io::stdout().flush().ok();
        Ok(code)
    })
}
