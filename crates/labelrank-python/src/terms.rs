//! The library's options under their names in Python.

use labelrank::internal::{Terms, Wording};

/// The settings for which scikit-learn has a name of its own.
const RENAMED: [(&str, &str); 3] =
    [("neighbors", "n_neighbors"), ("seed", "random_state"), ("threads", "n_jobs")];

/// Options as keyword arguments.
pub struct Keywords;

impl Terms for Keywords {
    fn option(&self, name: &str) -> String {
        format!("`{}`", python_name(name))
    }

    fn option_set_to(&self, name: &str, value: &str) -> String {
        match value.parse::<f64>() {
            Ok(_) => format!("{}={value}", python_name(name)),
            Err(_) => format!("{}={value:?}", python_name(name)),
        }
    }
}

pub fn sentences(notices: &[impl Wording]) -> Vec<String> {
    notices.iter().map(|notice| notice.words(&Keywords)).collect()
}

pub fn python_name(name: &str) -> &str {
    RENAMED.iter().find(|names| names.0 == name).map_or(name, |names| names.1)
}

pub fn rust_name(name: &str) -> &str {
    RENAMED.iter().find(|names| names.1 == name).map_or(name, |names| names.0)
}
