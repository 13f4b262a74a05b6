//! A fitted tree, for people to read.

use serde::Serialize;

use super::Model;
use crate::data::Order;
use crate::forecast::Decoder;
use crate::methods::{Node, path_to_leaf};

/// The cases that meet a condition, and those of all the nodes above.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TreeNode {
    /// 0 for the root.
    pub depth: usize,
    /// Such as `rain > 120`; `all cases` for the root.
    pub condition: String,
    /// The column of the condition; `None` for the root.
    pub feature: Option<String>,
    /// The training rows among these cases.
    pub n_rows: usize,
    /// In a leaf, the labels, best first. Otherwise empty.
    pub order: Vec<String>,
    /// The Plackett-Luce log-worth of each of those, less their mean.
    pub worths: Vec<f64>,
}

impl Model {
    fn nodes(&self) -> Option<&[Node]> {
        self.ranker.members[0].1.tree()
    }

    /// The nodes of a [`Method::Tree`](crate::Method::Tree), each followed by those below it.
    pub fn tree(&self) -> Option<Vec<TreeNode>> {
        let (nodes, mut all) = (self.nodes()?, Vec::new());
        let mut pending = vec![(0, 0, None, "all cases".to_owned())];
        while let Some((at, depth, feature, condition)) = pending.pop() {
            let Node { left, axis, threshold, n_rows, ref log_worths, .. } = nodes[at];
            let mut order = Vec::new();
            if left == 0 {
                order = Order::from_ranks(Decoder::default().by_utility(log_worths)).0;
            } else {
                let (name, [below, above]) = self.encoding.conditions(axis, threshold);
                pending.extend(
                    [(left + 1, above), (left, below)]
                        .map(|(at, words)| (at, depth + 1, Some(name.clone()), words)),
                );
            }
            let worths = order.iter().map(|&label| log_worths[label]).collect();
            let order = order.into_iter().map(|label| self.labels.names()[label].clone()).collect();
            all.push(TreeNode { depth, condition, feature, n_rows, order, worths });
        }
        Some(all)
    }

    /// The conditions that lead to a point's leaf.
    pub(super) fn conditions(&self, point: &[f64]) -> Vec<String> {
        let Some(nodes) = self.nodes() else { return Vec::new() };
        let words = |node: &Node| {
            let sides = self.encoding.conditions(node.axis, node.threshold).1;
            sides[usize::from(point[node.axis] > node.threshold)].clone()
        };
        path_to_leaf(nodes, point)
            .map(|at| &nodes[at])
            .filter(|node| node.left > 0)
            .map(words)
            .collect()
    }
}
