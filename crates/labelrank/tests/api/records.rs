//! Every record of a model file: as formats 2 and 3 were released, as it is written now, and under damage.

use std::fs;
use std::path::{Path, PathBuf};

use labelrank::internal::parts;
use labelrank::*;
use serde_json::{Value, json};

use crate::model_file::*;
use crate::synthetic::{fit, labels};

const N_ROWS: usize = 30;
const N_LABELS: usize = 4;

/// The same numbers on every platform and in every release.
fn wave(seed: usize) -> f64 {
    (seed * seed * 37 % 101) as f64 / 50.0 - 1.0
}

/// A skewed number and a category, and what `parts` names: text, sparse, levels, offers,
/// described, scores, costs, cutoff, failures or rare. Some labels tie.
fn table(parts: &str) -> Dataset<'static> {
    let has = |part: &str| parts.contains(part);
    let n_rows = if has("levels") { 140 } else { N_ROWS };
    let names = |stem: &str, count: usize| {
        Vec::from_iter((0..count).map(|at| format!("{stem}{at} {}", ["up", "down"][at % 2])))
    };
    let n_levels = if has("levels") { n_rows } else { 2 };
    let second =
        if has("text") { Column::text } else { Column::category }("kind", names("k", n_levels));
    let cells =
        (0..n_rows).flat_map(|row| [(3.0 + 2.0 * wave(row)).powi(4), (row % n_levels) as f64]);
    let columns = vec![Column::new("x", ColumnKind::Number), second];
    let mut features = Features::new(columns, n_rows, Vec::from_iter(cells)).unwrap();
    let cells = || (0..n_rows).flat_map(|row| (0..N_LABELS).map(move |label| (row, label)));
    if has("sparse") {
        let (starts, columns) =
            (Vec::from_iter(0..=n_rows), Vec::from_iter((0..n_rows as u32).map(|row| row % 3)));
        features = features
            .with_sparse(SparseRows::new(900, &starts, &columns, &vec![1.0; n_rows]).unwrap())
            .unwrap();
    }
    if has("offers") {
        let prices =
            Features::numeric(1, Vec::from_iter((0..n_rows * N_LABELS).map(wave))).unwrap();
        features = features
            .with_offers(Offers::new(n_rows, N_LABELS, &Vec::from_iter(cells()), prices).unwrap())
            .unwrap();
    }
    let score = |(row, label): (usize, usize)| match label {
        3 if has("rare") && row > 0 || has("scores") && row % 7 == 6 => f64::NAN,
        _ => (9.0 + 2.0 * (label as f64 - 1.5) * wave(row) + wave(row * N_LABELS + label)).round(),
    };
    let direction =
        if has("cutoff") { Direction::LowerIsBetter } else { Direction::HigherIsBetter };
    let mut scores = Scores::new(N_LABELS, cells().map(score).collect(), direction).unwrap();
    let mut data =
        Dataset::new(labels(N_LABELS), features, scores.to_observations(Unranked::Unknown))
            .unwrap();
    if has("cutoff") {
        scores = scores.with_applied_cutoff(50.0).unwrap();
    }
    if has("failures") {
        scores = scores.with_cutoff(11.0).unwrap();
    }
    if has("scores") {
        data = data.with_scores(scores).unwrap();
    }
    if has("costs") {
        let costs = cells().map(|(row, label)| 2.0 + label as f64 + wave(row));
        data = data.with_costs(Costs::new(N_LABELS, costs.collect()).unwrap()).unwrap();
    }
    if has("mixed") {
        data = data.with_groups(Vec::from_iter((0..n_rows as u32).map(|row| row / 5))).unwrap();
    }
    if has("described") {
        data = data
            .with_label_features(Features::numeric(1, vec![0.0, 1.0, 2.0, 4.0]).unwrap())
            .unwrap();
    }
    data
}

/// Each names a method and the parts of its table.
const FORMAT_2: [&str; 22] = [
    "forest",
    "laplace",
    "tree",
    "linear-quantile-rare",
    "lwd-quantile",
    "sparse-text",
    "sparse-levels",
    "logit-offers-described",
    "boost-offers-described",
    "auto-text",
    "auto-offers",
    "auto-parts",
    "auto-parts-scores",
    "auto-scores-costs",
    "auto-scores-cutoff",
    "constant-scores",
    "forest-scores-costs",
    "kernel-scores",
    "boost-scores",
    "boost-scores-described",
    "sparse-scores",
    "vote-jaccard",
];

/// Those, and the ones with records that are newer.
fn cases() -> impl Iterator<Item = &'static str> {
    let newer = [
        "linear-scores-cutoff-failures",
        "boost-scores-cutoff-failures",
        "boost-scores-cutoff-failures-described",
        "sparse-scores-cutoff-failures",
        "gp-scores",
        "mixed-offers",
    ];
    FORMAT_2.into_iter().chain(newer)
}

fn model_of(case: &str) -> Model {
    let (data, method) = (table(case), case.split('-').next().unwrap());
    let mut options = Options::new(method.parse().unwrap()).trees(2).components(3).confidence(0.8);
    options.objective = case.contains("scores").then_some(Objective::Score);
    options.scale = if case.contains("quantile") { Scale::Quantile } else { Scale::Standard };
    options.distance =
        if case.contains("jaccard") { Distance::Jaccard } else { Distance::Euclidean };
    if !case.contains("parts") {
        return fit(&data, &options);
    }
    let plan = parts::plan(&data, &[], &options, &Runtime::new()).unwrap();
    let [first, second] = [0, 1]
        .map(|index| parts::fit_part(&plan, &data, (index, 2, false), &Runtime::new()).unwrap());
    parts::merge(&plan, &[&first, &second], 2 * data.n_rows()).unwrap()
}

fn path_of(format: u8, case: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/released/v{format}/{case}.lrk"))
}

fn queries(case: &str) -> Features<'static> {
    table(case).features().select(&[0, 3, 8])
}

/// Uses the model in every way.
fn answers(model: &Model, queries: &Features) -> Result<Value> {
    let runtime = Runtime::new().threads(1);
    let (mut exact, mut close) = (Vec::new(), Vec::new());
    for (prediction, tied) in model
        .predict_details(queries, &runtime)?
        .into_iter()
        .zip(model.predict_ties(queries, &runtime)?)
    {
        Ranks::new(prediction.ranks.as_slice().to_vec()).unwrap();
        let shortlist = prediction.confidence.map(|it| it.shortlist);
        exact.push(json!([prediction.ranks.as_slice(), tied.as_slice(), shortlist]));
        close.extend(
            prediction
                .pairwise
                .as_slice()
                .iter()
                .chain(prediction.scores.iter().chain(&prediction.costs).flatten())
                .copied(),
        );
    }
    let explanation = model.explain(queries, 0, &runtime)?;
    exact.push(json!([
        explanation.conditions,
        model.tree().map(|nodes| nodes.len()),
        model.notices().len()
    ]));
    if model.direction().is_some() {
        let mut decision = Decision::new();
        decision.schedule = model.cutoff().is_some();
        // A schedule of all labels would take most of the time of the tests of damage.
        decision = if decision.schedule { decision.only([0, 1]) } else { decision.portfolio(2) };
        exact.extend(
            model
                .decide(queries, &decision, None, &runtime)?
                .into_iter()
                .map(|it| json!(it.portfolio)),
        );
    }
    Ok(json!({"exact": exact, "close": close}))
}

#[test]
fn released_files_give_their_recorded_answers() {
    for (format, case) in FORMAT_2.map(|it| (2, it)).into_iter().chain(cases().map(|it| (3, it))) {
        let bytes = fs::read(path_of(format, case)).unwrap();
        let found = answers(&open(&bytes).unwrap(), &queries(case)).unwrap();
        let saved_again = open(&save(&open(&bytes).unwrap())).unwrap();
        assert_eq!(answers(&saved_again, &queries(case)).unwrap(), found, "{case}");
        let recorded: Value = serde_json::from_slice(
            &fs::read(path_of(format, case).with_extension("json")).unwrap(),
        )
        .unwrap();
        assert_eq!((bytes[8], &found["exact"]), (format, &recorded["exact"]), "{case}");
        let [found, recorded] = [&found, &recorded].map(|it| it["close"].as_array().unwrap());
        let is_close =
            |(a, b): (&Value, &Value)| (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-4;
        assert!(
            found.len() == recorded.len() && found.iter().zip(recorded).all(is_close),
            "{case}"
        );
    }
}

#[test]
#[ignore = "it records a new format, once, before its release"]
fn record_the_files_of_this_format() {
    let format = save(&model_of("tree"))[8];
    fs::create_dir(path_of(format, "any").parent().unwrap()).unwrap();
    for case in cases() {
        let (model, path) = (model_of(case), path_of(format, case));
        fs::write(&path, save(&model)).unwrap();
        fs::write(
            path.with_extension("json"),
            answers(&model, &queries(case)).unwrap().to_string(),
        )
        .unwrap();
    }
}

#[test]
fn a_saved_model_answers_as_before() {
    for case in cases() {
        let (model, queries) = (model_of(case), queries(case));
        let opened = open(&save(&model)).unwrap();
        assert_eq!(
            answers(&opened, &queries).unwrap(),
            answers(&model, &queries).unwrap(),
            "{case}"
        );
        assert!(save(&opened) == save(&model), "{case}");
    }
}

/// Whether the file is refused. If not, its model must not panic.
fn is_refused(bytes: Vec<u8>, queries: &Features) -> bool {
    open(&repaired(bytes)).map(|model| answers(&model, queries)).is_err()
}

#[test]
fn no_altered_byte_of_a_body_causes_a_panic() {
    // Format 2 differs only in the records of scores and of trees.
    let released = FORMAT_2
        .into_iter()
        .filter(|case| ["scores", "boost", "forest"].iter().any(|it| case.contains(it)));
    let released = released.map(|case| (case, fs::read(path_of(2, case)).unwrap()));
    let all = Vec::from_iter(released.chain(cases().map(|case| (case, save(&model_of(case))))));
    let try_damage = |(case, bytes): &(&str, Vec<u8>)| {
        let queries = queries(case);
        let body = 28 + header_of(bytes).1..bytes.len() - 4;
        // Lengths and tags crowd at both ends.
        let is_tried = |at: &usize| {
            at - body.start < 200
                || body.end - at < 100
                || at.is_multiple_of(body.len() / 1_800 * 6 + 1)
        };
        let altered = |at: usize| {
            let value = [0x7f, 0xff, bytes[at] ^ 1][at % 3];
            [&bytes[..at], &[value], &bytes[at + 1..]].concat()
        };
        let files = body.clone().filter(is_tried).map(altered);
        assert!(files.filter(|file| is_refused(file.clone(), &queries)).count() > 15, "{case}");
    };
    // This is by far the longest test, and would leave the other cores idle.
    std::thread::scope(|scope| {
        for some in all.chunks(8) {
            scope.spawn(|| some.iter().for_each(try_damage));
        }
    });
}

#[test]
fn no_altered_header_field_causes_a_panic() {
    let values = json!([null, 0, 3, 1e308, u64::MAX, true, "auto", "score", "words", [], [[9, 1]]]);
    for case in
        ["auto-text", "logit-offers-described", "linear-quantile-rare", "auto-parts-scores", "tree"]
    {
        let (bytes, queries) = (fs::read(path_of(2, case)).unwrap(), queries(case));
        let (header, mut fields, mut n_refused) = (header_of(&bytes).0, Vec::new(), 0);
        pointers(&header, "", &mut fields);
        for (field, value) in fields
            .iter()
            .flat_map(|field| values.as_array().unwrap().iter().map(move |value| (field, value)))
        {
            let mut header = header.clone();
            *header.pointer_mut(field).unwrap() = value.clone();
            n_refused += usize::from(is_refused(with_header(&bytes, &header), &queries));
        }
        assert!(n_refused > 5 * fields.len(), "{case}");
    }
}
