//! `labelrank._native`: the library's types as Python objects.
//!
//! The module is private to the Python package, which checks the types and shapes of what users
//! pass. `python/labelrank/_native.pyi` lists what it offers.

mod arrays;
mod buffers;
mod call;
mod columns;
mod command;
mod decision;
mod error;
mod evaluation;
mod frames;
mod inputs;
mod known;
mod labelwise;
mod market;
mod model;
mod observations;
mod options;
mod partitioned;
mod parts;
mod planning;
mod table;
mod terms;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        command::run_command,
        decision::Decider,
        evaluation::{consensus, evaluate, log_loss, score, tau_x},
        frames::{query_features, read_targets, training_features},
        known::{Known, with_observed_labels},
        labelwise::Decomposition,
        market::{read_weights, simulate, willingness_to_pay, with_positions_in},
        model::Model,
        observations::{Observations, check_size, label_order},
        partitioned::{Plan, Shard, extent, merge_candidates, merge_extents, merge_totals, totals},
        parts::{
            corrected, fit_part, merge_parts, outline, plan_parts, recalibrated, residual_sums,
            residuals, survey_labels, survey_levels,
        },
        planning::Screen,
        table::{read_cases, read_defaults, read_frame, read_table, write_file},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The module has its own copy of Rust's runtime, so other extensions keep their hooks.
    #[pymodule_init]
    fn init(_module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        labelrank_io::internal::silence_caught_panics();
        Ok(())
    }
}
