use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use proptest::prelude::*;
use rand::RngExt;

use super::grid::{Code, Grid};
use super::kd_tree::KdTree;
use super::metric::{Metric, push_direction};
use super::scan::Scan;
use super::search::Index;
use super::tiles::{LINE, TILE, Tiles};
use super::*;
use crate::base::{Random, Runtime};
use crate::data::{Distance, NeighborWeights};
use crate::features::{Hit, Search, SearchBuffers, Training, weigh};
use crate::math::Matrix;
use crate::parts::{Forest, LeafWeights};
use crate::testing::{config, mixed_rows, randoms};

/// Columns that are hard on an index: duplicates, constants, 1e9 against 1e9 + 1, outliers, dust.
fn awkward_points(random: &mut Random, kinds: &[u8], n_rows: usize) -> Matrix {
    let mut cell = |kind: u8| match kind {
        0 | 1 => random.random::<f64>() * 2.0 - 1.0,
        2 => f64::from(random.random_range(0..3)),
        3 => 7.0,
        4 => 1e9 + f64::from(random.random_range(0..2)),
        5 if random.random_bool(0.01) => 1e140,
        5 => random.random::<f64>().powi(-2),
        _ => random.random::<f64>() * 1e-170,
    };
    Matrix::new(
        kinds.len(),
        kinds.iter().cycle().take(n_rows * kinds.len()).map(|&kind| cell(kind)).collect(),
    )
}

fn linear_scan(points: &Matrix, query: &[f64], distance: Distance) -> Vec<Hit> {
    let place = |point: &[f64]| {
        let mut direction = Vec::new();
        push_direction(point, &mut direction);
        if distance == Distance::Cosine { direction } else { point.to_vec() }
    };
    let (query, term) =
        (place(query), |x: f64| if distance == Distance::Manhattan { x.abs() } else { x * x });
    let key = |point| place(point).iter().zip(&query).fold(0.0, |sum, (a, b)| sum + term(a - b));
    let mut hits: Vec<Hit> =
        points.rows().enumerate().map(|(row, point)| Hit { key: key(point), row }).collect();
    hits.sort_by(|a, b| a.key.total_cmp(&b.key));
    hits
}

/// The codes in a word. A row's bytes are unsigned.
fn codes(word: i32, code: Code, is_row: bool) -> Vec<i32> {
    match code {
        Code::Byte | Code::Septet => word
            .to_ne_bytes()
            .map(|byte| if is_row { byte.into() } else { (byte as i8).into() })
            .to_vec(),
        Code::Short => vec![(word as i16).into(), word >> 16],
    }
}

/// Every SIMD level that this CPU has.
fn levels() -> Vec<Level> {
    let mut levels = vec![Level::new(), Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn all_indexes_equal_a_linear_scan(
        mut random in randoms(),
        kinds in prop_oneof![prop::collection::vec(0..7_u8, 1..8), prop::collection::vec(0..3_u8, 1..70)],
        n_rows in prop_oneof![4 => 1..100_usize, 4 => 100..6_000_usize, 1 => 16_000..20_000_usize],
        k in prop_oneof![4 => 1..40_usize, 1 => 120..700_usize],
        distance in prop::sample::select(vec![Distance::Euclidean, Distance::Manhattan, Distance::Cosine]),
    ) {
        let points = Arc::new(awkward_points(&mut random, &kinds, n_rows));
        let queries = [awkward_points(&mut random, &kinds, 6).values(), points.row(n_rows / 2)].concat();
        let admit = |query: usize, row: usize| query != 3 || row.is_multiple_of(3);
        let expected: Vec<Vec<Hit>> = (queries.chunks(kinds.len()).enumerate())
            .map(|(at, query)| linear_scan(&points, query, distance).into_iter().filter(|hit| admit(at, hit.row)).take(k).collect())
            .collect();
        let metric = if distance == Distance::Manhattan { Metric::Absolute } else { Metric::Squared };
        for level in levels() {
            let tree = (kinds.len() < kd_tree::MAX_WIDTH).then_some(None);
            let bytes = Scan::byte_code(level, metric).map(Some);
            for code in [tree, bytes, Some(Some(Code::Short))].into_iter().flatten() {
                let search = Search::with_index(Arc::clone(&points), distance, |points, metric| match code {
                    Some(code) => Scan::with_code(level, points, metric, code).map(Index::Scan),
                    None => KdTree::new(level, &points, metric).map(Index::KdTree),
                }).unwrap();
                let mut buffers = SearchBuffers::default();
                let found: Vec<_> = search.nearest(&queries, k, &admit, &mut buffers).iter().map(|nearest| nearest.hits().to_vec()).collect();
                prop_assert_eq!(&found, &expected, "{:?} at {:?}", code, level);
            }
        }
    }

    #[test]
    fn no_row_scores_less_than_its_true_distance_allows(
        mut random in randoms(),
        kinds in prop::collection::vec(0..7_u8, 1..12),
        (code, metric) in prop::sample::select(vec![(Code::Byte, Metric::Squared), (Code::Septet, Metric::Squared), (Code::Short, Metric::Squared), (Code::Short, Metric::Absolute)]),
    ) {
        let (points, query) = (awkward_points(&mut random, &kinds, 300), awkward_points(&mut random, &kinds, 1));
        let tiles = Tiles::new(Level::new(), &points, Grid::new(&points, metric, code)).unwrap();
        let mut words = Vec::new();
        let bounds = dispatch!(Level::new(), simd => tiles.bounds(simd, query.values(), |_, word| words.push(word)));
        for (row, point) in points.rows().enumerate() {
            let mut stored = tiles.tile(row / TILE).iter().map(|lines| lines[row % TILE / LINE].0[row % LINE]);
            let mut score = stored.next().unwrap();
            for (x, q) in stored.zip(&words).flat_map(|(x, &q)| codes(x, code, true).into_iter().zip(codes(q, code, false))) {
                score += if metric == Metric::Squared { x * q } else { -(x - q).abs() };
            }
            let key = point.iter().zip(query.values()).map(|(x, q)| metric.term(x - q)).sum();
            prop_assert!(score >= bounds.least_score(tiles.grid().steps(key)));
        }
    }

    #[test]
    fn forest_weights_sum_to_their_effective_size_and_respect_the_leaf_size(
        mut random in randoms(),
        kinds in prop::collection::vec(0..7_u8, 1..6),
        n_labels in 2..24_usize,
        leaf_size in 1..10_usize,
    ) {
        let points = Arc::new(awkward_points(&mut random, &kinds, 60));
        let training = Training::new(Arc::unwrap_or_clone(points), mixed_rows(&mut random, n_labels, 60));
        let forest = Forest::grow(&training, 5, leaf_size, 1, &Runtime::new()).unwrap();
        let forest = forest.checked(60).unwrap();
        let mut neighbors = Vec::new();
        forest.neighbors(training.points.row(9), leaf_size, 60, &mut LeafWeights::default(), &mut neighbors);
        let sum = |power| neighbors.iter().map(|neighbor| neighbor.weight.powi(power)).sum::<f64>();
        prop_assert!((sum(1) - sum(1).powi(2) / sum(2)).abs() < 1e-9 && sum(1) > leaf_size as f64 - 1e-9);
        // A training row shares every one of its own leaves.
        let own = neighbors.iter().find(|neighbor| neighbor.row == 9).unwrap().weight;
        prop_assert!(neighbors.iter().all(|neighbor| neighbor.weight <= own));
    }
}

#[test]
fn cosine_distance_is_one_minus_the_cosine_and_one_for_a_zero_vector() {
    let search = Search::new(
        Arc::new(Matrix::new(2, vec![3.0, 4.0, 0.0, 0.0, -5.0, 0.0])),
        Distance::Cosine,
    )
    .unwrap();
    let mut buffers = SearchBuffers::default();
    let hits = search.nearest(&[2.0, 0.0], 3, &|_, _| true, &mut buffers)[0].hits();
    assert!(
        hits.iter()
            .zip([0.4, 1.0, 2.0])
            .all(|(hit, expected)| (hit.distance(Distance::Cosine) - expected).abs() < 1e-12)
    );
}

#[test]
fn distance_weights_fall_from_one_to_one_over_k() {
    let hits = [1.0, 2.0, 2.0, 3.0].map(|key| Hit { key, row: 0 });
    let mut neighbors = Vec::new();
    weigh(&hits, NeighborWeights::Distance, Distance::Manhattan, &mut neighbors);
    assert_eq!(
        neighbors.iter().map(|neighbor| neighbor.weight).collect::<Vec<_>>(),
        [1.0, 0.625, 0.625, 0.25]
    );
}
