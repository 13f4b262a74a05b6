//! The tree that `tree` grows on all training rows.

use labelrank::TreeNode;
use labelrank::internal::ShortNames;

use crate::lineup::Lineup;
use crate::number::{self, Format};

const MAX_BARS: usize = 6;

pub struct NodeView<'a> {
    pub depth: usize,
    pub condition: &'a str,
    pub rows: String,
    /// In a leaf, the leading labels: each with its log-worth, and its bar's length in percent.
    pub bars: Vec<(&'a str, String, u32)>,
    /// The other labels, best first.
    pub rest: Vec<&'a str>,
}

pub fn trees<'a>(lineup: &Lineup<'a>) -> Vec<(String, Vec<NodeView<'a>>)> {
    let view = |node: &'a TreeNode| {
        let names = ShortNames::new(node.order.iter().map(String::as_str)).names;
        let bar = |(&label, &worth): (&&'a str, &f64)| {
            let length = 100.0 * (worth - node.worths[0]).exp();
            (label, Format::Fixed(2).signed(worth), length.round() as u32)
        };
        NodeView {
            depth: node.depth,
            condition: &node.condition,
            rows: number::counted(node.n_rows, "row"),
            bars: names.iter().zip(&node.worths).take(MAX_BARS).map(bar).collect(),
            rest: names.get(MAX_BARS..).unwrap_or_default().to_vec(),
        }
    };
    let entries = lineup.entries.iter();
    entries
        .filter_map(|entry| {
            Some((entry.name.clone(), entry.main().tree.as_ref()?.iter().map(view).collect()))
        })
        .collect()
}
