//! Model files as releases wrote them, which every later version must open and agree with.

use std::fs;
use std::path::{Path, PathBuf};

use labelrank::*;
use serde_json::{Value, json};

use crate::model_file::varied;
use crate::synthetic::*;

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
    let files = fs::read_dir(folder())
        .unwrap()
        .flat_map(|version| fs::read_dir(version.unwrap().path()).unwrap());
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
    assert!(methods().all(|method| opened.contains(&method)));
}

#[test]
#[ignore = "writes the files of a new method or format version; it never replaces one"]
fn record_missing_model_files() {
    let variants = [
        (
            "lwd-variant",
            Options::new(Method::Lwd)
                .distance(Distance::Cosine)
                .loss(Loss::L2)
                .tie_break(TieBreak::LabelOrder),
        ),
        (
            "vote-variant",
            Options::new(Method::Vote)
                .distance(Distance::Manhattan)
                .neighbor_weights(NeighborWeights::Distance),
        ),
    ];
    let all = methods().map(|method| (method.to_string(), Options::new(method)));
    for (name, options) in all.chain(variants.map(|(name, options)| (name.to_owned(), options))) {
        let mut bytes = Vec::new();
        let model = fit(&varied(60), &options.trees(3).components(6).confidence(0.8));
        assert!(model.options().method != Method::Auto || model.members().len() > 1);
        model.write(&mut bytes).unwrap();
        let path = folder().join(format!("v{}/{name}.lrk", bytes[8]));
        if !path.exists() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path.with_extension("json"), format!("{}\n", answers(&model))).unwrap();
            fs::write(path, bytes).unwrap();
        }
    }
}
