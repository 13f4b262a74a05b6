use labelrank::*;

use crate::synthetic::*;

pub fn save(model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.write(&mut bytes).unwrap();
    bytes
}

pub fn open(bytes: &[u8]) -> Result<Model> {
    Model::from_bytes(bytes, &Runtime::new().threads(1))
}

/// Rows of every shape, with a category, a missing cell, weights and ids.
pub fn varied(n_rows: usize) -> Dataset<'static> {
    let base = noisy(1, n_rows, 4);
    let mut observations = base.observations().select(&(0..n_rows - 3).collect::<Vec<_>>());
    observations
        .push_relations(&[Relation::Beats(0, 1), Relation::Beats(2, 3)], Unranked::Unknown)
        .unwrap();
    observations.push_ranks(&[1.0, 0.0, 0.0, 0.0], Unranked::Last).unwrap();
    observations.push_ranks(&[1.0, 0.0, 1.0, 2.0], Unranked::Unknown).unwrap();
    let columns = vec![
        Column::new("x", ColumnKind::Number),
        Column::category("kind", vec!["p".into(), "q".into()]),
    ];
    let cells = (0..n_rows).flat_map(|row| {
        let point = base.features().row(row);
        [if row == 5 { f64::NAN } else { point[0] }, f64::from(point[1] > 0.0)]
    });
    let features = Features::new(columns, n_rows, cells.collect::<Vec<_>>()).unwrap();
    let data = Dataset::new(labels(4), features, observations).unwrap();
    let data = data.with_weights((0..n_rows).map(|row| (1 + row % 3) as f64).collect()).unwrap();
    data.with_ids((0..n_rows).map(|id| id.to_string()).collect()).unwrap()
}

fn small_model(method: Method) -> Model {
    fit(&varied(11), &Options::new(method).trees(2).components(3).confidence(0.5))
}

#[test]
fn a_saved_model_predicts_and_explains_as_before() {
    let data = varied(11);
    for method in methods() {
        let model = small_model(method);
        let opened = open(&save(&model)).unwrap();
        let explain = |model: &Model| {
            serde_json::json!(
                (0..11)
                    .map(|row| model.explain(data.features(), row, &Runtime::new()).unwrap())
                    .collect::<Vec<_>>()
            )
        };
        assert_eq!(explain(&opened), explain(&model), "{method}");
        assert_eq!(save(&opened), save(&model), "{method}");
    }
}

#[test]
fn a_cut_altered_or_newer_file_is_refused_with_the_cause() {
    let bytes = save(&small_model(Method::Lwd));
    let cause = |bytes: &[u8]| open(bytes).unwrap_err().to_string();
    assert!((1..bytes.len()).all(|length| cause(&bytes[..length]).contains("cut off")));
    let altered = |at: usize| cause(&[&bytes[..at], &[bytes[at] ^ 2], &bytes[at + 1..]].concat());
    assert!(
        altered(0).contains("not a labelrank model") && altered(9).contains("format version 515")
    );
    assert!((28..bytes.len()).all(|at| altered(at).contains("checksum")));
}

pub fn repaired(mut bytes: Vec<u8>) -> Vec<u8> {
    let end = bytes.len() - 4;
    let checksum = crc32fast::hash(&bytes[..end]);
    bytes[end..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// Repairs the checksum, then uses the model in every way if it opens. Says whether it did.
fn survives(bytes: Vec<u8>, queries: &Features) -> bool {
    let Ok(model) = open(&repaired(bytes)) else { return false };
    for prediction in model.predict_details(queries, &Runtime::new()).unwrap_or_default() {
        Ranks::new(prediction.ranks.as_slice().to_vec()).unwrap();
        model.explain(queries, 0, &Runtime::new()).unwrap();
    }
    true
}

#[test]
fn no_altered_byte_in_the_trees_of_format_1_causes_a_panic() {
    let (bytes, queries) =
        (include_bytes!("../released/v1/forest.lrk"), varied(11).features().select(&[2]));
    let altered = |at: usize| [&bytes[..at], &[bytes[at] ^ 3], &bytes[at + 1..]].concat();
    assert!((0..bytes.len() - 4).filter(|&at| !survives(altered(at), &queries)).count() > 1_000);
}

#[test]
fn no_altered_byte_with_a_repaired_checksum_causes_a_panic() {
    let queries = varied(11).features().select(&[2, 5]);
    for method in [
        Method::Lwd,
        Method::Forest,
        Method::Ordinal,
        Method::Additive,
        Method::Kernel,
        Method::Constant,
    ] {
        let bytes = save(&small_model(method));
        let mut n_refused = 0;
        for (at, value) in (0..bytes.len() - 4)
            .flat_map(|at| [0, 0x7f, 0xff, bytes[at].wrapping_add(1)].map(|value| (at, value)))
        {
            n_refused += usize::from(!survives(
                [&bytes[..at], &[value], &bytes[at + 1..]].concat(),
                &queries,
            ));
        }
        assert!(n_refused > 1_000 && survives(bytes, &queries), "{method}");
    }
}

pub fn pointers(value: &serde_json::Value, path: &str, all: &mut Vec<String>) {
    all.push(path.to_owned());
    let fields = value.as_object().into_iter().flatten().map(|(key, field)| (key.clone(), field));
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(at, item)| (at.to_string(), item));
    fields.chain(items).for_each(|(key, child)| pointers(child, &format!("{path}/{key}"), all));
}

pub fn header_of(bytes: &[u8]) -> (serde_json::Value, usize) {
    let length = usize::try_from(u64::from_le_bytes(bytes[12..20].try_into().unwrap())).unwrap();
    (serde_json::from_slice(&bytes[28..28 + length]).unwrap(), length)
}

pub fn with_header(bytes: &[u8], header: &serde_json::Value) -> Vec<u8> {
    let (text, rest) = (header.to_string().into_bytes(), 28 + header_of(bytes).1);
    let length = (text.len() as u64).to_le_bytes();
    repaired([&bytes[..12], &length, &bytes[20..28], &text, &bytes[rest..]].concat())
}

#[test]
fn an_unknown_setting_asks_for_an_upgrade_only_if_a_later_release_wrote_it() {
    let bytes = save(&small_model(Method::Lwd));
    let cause = |header: &serde_json::Value| {
        open(&with_header(&bytes, header)).err().map(|error| error.to_string())
    };
    let (mut unknown, mut later) = (header_of(&bytes).0, header_of(&bytes).0);
    later["labelrank"] = "900.0.0".into();
    assert_eq!(cause(&later), None);
    (unknown["options"]["newer"], later["options"]["newer"]) = (1.into(), 1.into());
    assert!(cause(&unknown).unwrap().contains("damaged"));
    assert!(cause(&later).unwrap().contains("from labelrank 900.0.0"));
}

#[test]
fn members_that_the_body_contradicts_are_refused() {
    let bytes = save(&small_model(Method::Lwd));
    for (field, value) in
        [("/members/0/weight", (-5).into()), ("/members/0/options/method", "linear".into())]
    {
        let mut header = header_of(&bytes).0;
        *header.pointer_mut(field).unwrap() = value;
        assert!(open(&with_header(&bytes, &header)).unwrap_err().to_string().contains("members"));
    }
}

#[test]
fn no_altered_header_field_causes_a_panic() {
    let queries = varied(11).features().select(&[2, 5]);
    let values = serde_json::json!([
        null,
        0,
        -1,
        1e308,
        u64::MAX,
        true,
        "",
        "indicators",
        "category",
        [],
        ["a", "b"],
        {}
    ]);
    for method in [Method::Lwd, Method::Forest, Method::Kernel] {
        let bytes = save(&small_model(method));
        let (header, mut fields) = (header_of(&bytes).0, Vec::new());
        pointers(&header, "", &mut fields);
        let mut n_refused = 0;
        for (field, value) in fields
            .iter()
            .flat_map(|field| values.as_array().unwrap().iter().map(move |value| (field, value)))
        {
            let mut header = header.clone();
            *header.pointer_mut(field).unwrap() = value.clone();
            n_refused += usize::from(!survives(with_header(&bytes, &header), &queries));
        }
        assert!(n_refused > 6 * fields.len(), "{method}");
    }
}

#[test]
fn a_file_of_format_1_says_the_same_once_it_is_saved_again() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/v1");
    let paths = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "lrk").collect();
    assert!(paths.len() >= 14);
    for path in paths {
        let model = open(&std::fs::read(&path).unwrap()).unwrap();
        let (again, data) = (save(&model), varied(200));
        let details =
            |model: &Model| model.predict_details(data.features(), &Runtime::new()).unwrap();
        assert!(details(&open(&again).unwrap()) == details(&model), "{path:?}");
    }
}
