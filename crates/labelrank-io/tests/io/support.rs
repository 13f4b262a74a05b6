use std::path::PathBuf;

use labelrank::{Dataset, Method, Model, Options, Runtime};
use labelrank_io::{Conventions, Loaded, Notice, ReadOptions, format_observation, read};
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
    says(&sentences(&loaded.notices).join("\n"), parts);
}

pub fn sentences(notices: &[Notice]) -> Vec<String> {
    notices.iter().map(Notice::to_string).collect()
}

/// A model that remembers how `training` was read.
pub fn model_of(training: &Loaded) -> Model {
    model_with(training, &training.conventions.to_json())
}

/// A model with the columns of `training`, which remembers these `conventions`.
pub fn model_with(training: &Loaded, conventions: &str) -> Model {
    let fitted = Model::fit(&training.dataset, &Options::new(Method::Constant), &Runtime::new());
    let mut model = fitted.unwrap();
    model.metadata_mut().insert(Conventions::METADATA_KEY.to_owned(), conventions.to_owned());
    model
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
