//! The split gains against sums of squares taken row by row.

use fearless_simd::{Level, dispatch};
use rand::{RngExt, SeedableRng};

use super::{GrowthInputs, LANES, gain_by_counts, gain_by_weight, sum};
use crate::base::Random;
use crate::math::Matrix;

struct Row {
    weight: f64,
    targets: Vec<Option<f64>>,
}

/// The weight of the rows that observe a target, and their squared deviations from its mean.
fn weight_and_squares(rows: &[Row], target: usize) -> (f64, f64) {
    let seen = || rows.iter().filter_map(|row| Some((row.weight, row.targets[target]?)));
    let weight: f64 = seen().map(|(weight, _)| weight).sum();
    let mean = seen().map(|(weight, value)| weight * value).sum::<f64>() / weight;
    (weight, seen().map(|(weight, value)| weight * (value - mean).powi(2)).sum())
}

fn literal_gain(rows: &[Row], n_left: usize, has_counts: bool) -> f64 {
    let fall = |target| {
        let [(left, in_left), (right, in_right), (_, in_all)] =
            [&rows[..n_left], &rows[n_left..], rows].map(|rows| weight_and_squares(rows, target));
        // What the difference of the two sides' means is worth, in rows.
        let worth = (left.recip() + right.recip()).recip();
        (in_all - in_left - in_right) * if has_counts { worth / (worth + 0.5) } else { 1.0 }
    };
    (0..rows[0].targets.len()).map(fall).sum()
}

fn fast_gain(rows: &[Row], side: &[u32], has_counts: bool, has_weights: bool) -> f64 {
    let half = rows[0].targets.len().next_multiple_of(LANES);
    let width = if has_counts { 2 * half } else { half };
    let mut values = vec![0.0; rows.len() * width];
    for (row, cells) in rows.iter().zip(values.chunks_mut(width)) {
        for (at, value) in row.targets.iter().enumerate().filter_map(|(at, x)| Some((at, (*x)?))) {
            cells[at] = (row.weight * value) as f32;
            if has_counts {
                cells[half + at] = row.weight as f32;
            }
        }
    }
    let weights: Vec<f64> = rows.iter().map(|row| row.weight).collect();
    let inputs = GrowthInputs {
        rounds: 1,
        coordinates: &Matrix::new(rows.len(), vec![0.0; rows.len()]),
        targets: &Matrix::new(width, values),
        has_counts,
        weights: has_weights.then_some(&weights),
        leaf_size: 1,
        candidates: 1,
    };
    let all: Vec<u32> = (0..rows.len() as u32).collect();
    let (mut part, mut total) = (vec![0.0; width], vec![0.0; width]);
    f64::from(dispatch!(Level::new(), simd => {
        let weight = sum(simd, &inputs, side, &mut part);
        let total_weight = sum(simd, &inputs, &all, &mut total);
        match has_counts {
            true => gain_by_counts(simd, &part, &total),
            false => gain_by_weight(simd, &part, &total, weight, total_weight),
        }
    }))
}

#[test]
fn a_split_gains_the_fall_in_the_sum_of_squares_from_either_side() {
    let mut random = Random::seed_from_u64(0);
    for _ in 0..400 {
        let (has_counts, has_weights) = (random.random(), random.random());
        let (n_rows, n_targets) = (random.random_range(2..30), random.random_range(1..40));
        let missing = if has_counts { random.random_range(0.0..0.9) } else { 0.0 };
        let row = |_| Row {
            weight: if has_weights { random.random_range(0.1..3.0) } else { 1.0 },
            targets: (0..n_targets)
                .map(|_| (!random.random_bool(missing)).then(|| random.random_range(-1.0..1.0)))
                .collect(),
        };
        let rows: Vec<Row> = (0..n_rows).map(row).collect();
        let n_left = random.random_range(1..n_rows);
        let literal = literal_gain(&rows, n_left as usize, has_counts);
        for side in [0..n_left, n_left..n_rows] {
            let fast = fast_gain(&rows, &side.collect::<Vec<u32>>(), has_counts, has_weights);
            assert!((fast - literal).abs() < 1e-4 * (1.0 + literal), "{fast} is not {literal}");
        }
    }
}

#[test]
fn a_packed_tree_gives_the_leaves_of_a_walk_through_its_nodes() {
    use super::super::packed::{PackedTree, Widths};
    use super::{Thresholds, Tree};

    let mut random = Random::seed_from_u64(1);
    for (n_rows, is_precise) in [(1, false), (40, true), (300, false)] {
        let coordinates = &Matrix::new(n_rows, (0..3 * n_rows).map(|_| random.random()).collect());
        let targets = &Matrix::new(LANES, (0..LANES * n_rows).map(|_| random.random()).collect());
        let inputs = GrowthInputs {
            rounds: 1,
            coordinates,
            targets,
            has_counts: false,
            weights: None,
            leaf_size: 1,
            candidates: 2,
        };
        let mut tree = Tree::grow(
            &inputs,
            (0..n_rows as u32).collect(),
            Thresholds::BetweenRows,
            random.clone(),
        );
        tree.shorten_thresholds(coordinates);
        for node in tree.nodes.iter().filter(|node| node.left != 0) {
            let is_left =
                |&row: &u32| coordinates.row(node.axis as usize)[row as usize] <= node.threshold;
            let side = |child: u32| tree.rows[tree.nodes[child as usize].range()].iter();
            assert!(side(node.left).all(is_left) && !side(node.left + 1).any(is_left));
            assert_eq!(f64::from(node.threshold as f32), node.threshold);
        }
        assert!(tree.is_intact(n_rows, 3));
        let widths = Widths::new(n_rows, 3, is_precise);
        let packed = PackedTree::new(&tree, widths);
        for leaf_size in (1..9).cycle().take(200) {
            let query: [f64; 3] = random.random();
            let child = |node: &super::Node| {
                let child = tree.nodes.get(
                    node.left as usize + usize::from(query[node.axis as usize] > node.threshold),
                );
                child.copied().filter(|child| node.left != 0 && child.range().len() >= leaf_size)
            };
            let leaf = std::iter::successors(Some(tree.nodes[0]), child).last().unwrap();
            let found = packed
                .leaf(&query, leaf_size, widths)
                .map(|place| packed.row(place, widths) as u32);
            assert_eq!(Vec::from_iter(found), tree.rows[leaf.range()]);
        }
    }
}
