use labelrank::{Labels, Observations, Relation, Unranked};
use labelrank_io::internal::{RankingFormat, TableWriter};
use labelrank_io::{format_observation, parse_rankings};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::*;

/// Text made of the pieces that parsers care about.
fn soup(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

const RANKING: &[&str] =
    &["a", "b", "é", "NA", ">", "=", ",", ";", "|", "\"", "'", " ", "-", "@", "\n", "\t", "日"];
const TABLE: &[&str] = &[
    "@attribute ",
    "@data\n",
    "x ",
    "numeric\n",
    "RANKING ",
    "{",
    "}",
    "a>b",
    "a",
    ",",
    ";",
    "\"",
    " \"",
    "'",
    "\\",
    "%",
    "\n",
    "\r",
    " ",
    "0 ",
    "1",
    "1,234",
    "?",
    "é",
    "\u{feff}",
    "total",
    "2020-01-01",
];
const STARTS: &[&str] = &[
    "",
    "x,ranking\n",
    "@relation r\n",
    "@relation r\n@attribute x numeric\n@attribute L RANKING {a,b}\n@data\n",
];

fn labels() -> impl Strategy<Value = Labels> {
    // Every line end in a file, even inside quotes, is read as LF.
    let name = soup(RANKING, 4).prop_map(|name| name.replace('\r', "\n"));
    let name = name.prop_filter("empty", |name| !name.is_empty());
    let names = prop::collection::btree_set(name, 2..6);
    names.prop_map(|names| Labels::new(names).unwrap())
}

fn written(format: RankingFormat, labels: &Labels, order: &[usize]) -> Vec<u8> {
    let (mut bytes, all) = (Vec::new(), Vec::from_iter(0..labels.count()));
    let mut writer = TableWriter::new(&mut bytes);
    writer.ranking_header(format, labels, &all).and_then(|()| writer.end_row()).unwrap();
    writer.ranking(format, labels, &all, order, None).and_then(|()| writer.end_row()).unwrap();
    drop(writer);
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_parsed_as_a_ranking_or_refused(text in soup(RANKING, 12), declared: bool) {
        let labels = Labels::new(["a", "b", "é"]).unwrap();
        match parse_rankings([&text], declared.then_some(&labels), Unranked::Last) {
            Ok(parsed) => prop_assert_eq!(parsed.observations.n_rows(), 1),
            Err(error) => prop_assert!(!error.cause().is_empty()),
        }
    }

    #[test]
    fn any_bytes_are_read_as_csv_or_arff_or_refused(
        start in select(STARTS),
        text in soup(TABLE, 25),
        noise in prop::collection::vec(any::<u8>(), 0..3),
    ) {
        match try_load([start.as_bytes(), text.as_bytes(), &noise].concat(), json!({})) {
            Ok(loaded) => prop_assert!(loaded.dataset.n_rows() > 0),
            Err(error) => prop_assert!(error.file().is_some(), "{}", error),
        }
    }

    #[test]
    fn a_written_order_reads_back(labels in labels(), turn in 0usize..6) {
        // These may mean no answer, and so must be declared.
        prop_assume!(labels.names().iter().all(|name| name != "-" && name != "."));
        let mut order = Vec::from_iter(0..labels.count());
        order.rotate_left(turn % labels.count());
        let found = try_load(written(RankingFormat::Ranking, &labels, &order), json!({}));
        // So must one that looks like others in a foreign notation.
        prop_assume!(!found.as_ref().is_err_and(|it| it.cause().contains("would be one label")));
        let found = found.unwrap().dataset;
        prop_assert_eq!(found.labels(), &labels);
        prop_assert_eq!(found.observations().row(0).classes().unwrap().concat(), order);
    }

    #[test]
    fn written_ranks_read_back(names in prop::collection::btree_set("[-=@'\",;>a日][ ,;|\"a]?[bé]", 2..6)) {
        let labels = Labels::new(names).unwrap();
        let order = Vec::from_iter((0..labels.count()).rev());
        let found = load(written(RankingFormat::Ranks, &labels, &order), json!({"ranks": ["*"]})).dataset;
        prop_assert_eq!(found.labels(), &labels);
        prop_assert_eq!(found.observations().row(0).classes().unwrap().concat(), order);
    }

    #[test]
    fn a_written_observation_reads_back(
        labels in labels(),
        pairs in prop::collection::vec((0usize..6, 0usize..6), 0..6),
        heights in prop::collection::vec(0u8..4, 6),
    ) {
        let relation = |&(a, b): &(usize, usize)| {
            let (a, b) = (a % labels.count(), b % labels.count());
            match heights[a].cmp(&heights[b]) {
                std::cmp::Ordering::Less => Relation::Beats(b, a),
                std::cmp::Ordering::Equal => Relation::Ties(a, b),
                std::cmp::Ordering::Greater => Relation::Beats(a, b),
            }
        };
        let mut observations = Observations::new(labels.count()).unwrap();
        observations.push_relations(&Vec::from_iter(pairs.iter().map(relation)), Unranked::Unknown).unwrap();
        let text = format_observation(&labels, observations.row(0));
        let parsed = parse_rankings([text], Some(&labels), Unranked::Unknown).unwrap();
        prop_assert_eq!(parsed.observations, observations);
    }
}
