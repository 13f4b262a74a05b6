//! The library's options under their names in Python.

/// The settings for which scikit-learn has a name of its own.
const RENAMED: [(&str, &str); 3] =
    [("neighbors", "n_neighbors"), ("seed", "random_state"), ("threads", "n_jobs")];

pub fn python_name(name: &str) -> &str {
    RENAMED.iter().find(|names| names.0 == name).map_or(name, |names| names.1)
}

pub fn rust_name(name: &str) -> &str {
    RENAMED.iter().find(|names| names.1 == name).map_or(name, |names| names.0)
}
