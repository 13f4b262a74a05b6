//! Model files of format 1 as the release wrote them, which every later version must open and agree with.

use std::fs;
use std::path::{Path, PathBuf};

use labelrank::*;
use serde_json::{Value, json};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")
}

fn answers(model: &Model) -> Value {
    let columns = vec![
        Column::new("x", ColumnKind::Number),
        Column::category("kind", vec!["q".into(), "p".into(), "new".into()]),
    ];
    let queries =
        Features::new(columns, 4, vec![-1.2, 0.0, 0.4, 1.0, 2.5, 2.0, f64::NAN, f64::NAN]).unwrap();
    let answer = |prediction: Prediction| {
        let confidence = prediction.confidence.unwrap();
        let intervals: Vec<_> =
            confidence.intervals.into_iter().map(|ranks| ranks.into_inner()).collect();
        json!({"exact": [prediction.ranks.as_slice(), confidence.shortlist, intervals], "pairwise": prediction.pairwise.as_slice()})
    };
    model.predict_details(&queries, &Runtime::new()).unwrap().into_iter().map(answer).collect()
}

#[test]
fn released_model_files_give_their_recorded_predictions() {
    let files = fs::read_dir(folder().join("v1")).unwrap();
    let mut opened = Vec::new();
    for path in
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "lrk")
    {
        let model = Model::from_bytes(&fs::read(&path).unwrap(), &Runtime::new()).unwrap();
        let recorded: Value =
            serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        let found = answers(&model);
        for row in 0..4 {
            assert_eq!(found[row]["exact"], recorded[row]["exact"], "{path:?}");
            let probability =
                |all: &Value, cell: usize| all[row]["pairwise"][cell].as_f64().unwrap();
            assert!(
                (0..16)
                    .all(|cell| (probability(&found, cell) - probability(&recorded, cell)).abs()
                        < 1e-4),
                "{path:?}"
            );
        }
        opened.push(model.options().method);
    }
    assert_eq!(opened.len(), 14);
}
