use std::path::PathBuf;

use labelrank::Dataset;
use labelrank_io::{Loaded, ReadOptions, format_observation, read};
use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }
}

pub fn options(json: Value) -> ReadOptions {
    serde_json::from_value(json).unwrap()
}

pub fn try_load(content: impl AsRef<[u8]>, json: Value) -> labelrank_io::Result<Loaded> {
    read(Folder::new().file("data.csv", content), &options(json))
}

#[track_caller]
pub fn load(content: impl AsRef<[u8]>, json: Value) -> Loaded {
    try_load(content, json).unwrap()
}

/// Checks that the content is refused with a message that has all the `parts`.
#[track_caller]
pub fn refused(content: impl AsRef<[u8]>, json: Value, parts: &[&str]) {
    says(&try_load(content, json).unwrap_err().to_string(), parts);
}

#[track_caller]
pub fn says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

#[track_caller]
pub fn notes(loaded: &Loaded, parts: &[&str]) {
    says(&loaded.notices.join("\n"), parts);
}

pub fn rankings(dataset: &Dataset) -> Vec<String> {
    dataset.observations().rows().map(|row| format_observation(dataset.labels(), row)).collect()
}

/// Each feature as `name:kind`.
pub fn kinds(dataset: &Dataset) -> Vec<String> {
    let columns = dataset.features().columns().iter();
    columns.map(|column| format!("{}:{}", column.name(), column.kind())).collect()
}

/// The values as text, in which missing cells compare equal.
pub fn values(dataset: &Dataset) -> String {
    format!("{:?}", dataset.features().values())
}
