//! A progress bar, drawn only if standard error is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use labelrank::Runtime;

const TEMPLATE: &str = "{spinner} {msg} [{bar:30}] {pos}/{len}, {elapsed}";

/// Runs `work` with a runtime that shows its progress, and leaves no trace afterwards.
pub fn with_progress<T>(runtime: &Runtime, work: impl FnOnce(&Runtime) -> T) -> T {
    let bar = ProgressBar::new(1);
    if bar.is_hidden() {
        return work(runtime);
    }
    if let Ok(style) = ProgressStyle::with_template(TEMPLATE) {
        bar.set_style(style.progress_chars("=> "));
    }
    bar.set_message("working");
    bar.enable_steady_tick(Duration::from_millis(150));
    let shown = bar.clone();
    let result = work(&runtime.clone().progress(move |stage, done, total| {
        shown.set_message(stage.to_owned());
        shown.set_length(total as u64);
        shown.set_position(done as u64);
    }));
    bar.finish_and_clear();
    result
}
