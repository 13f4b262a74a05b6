//! Grown trees, whose leaves' steps add up to the outputs.

use borsh::{BorshDeserialize, BorshSerialize};

use super::table::Case;
use crate::base::{Reader, Result, damaged, intact};
use crate::data::Points;
use crate::forecast::LabelSpace;
use crate::math::Matrix;
use crate::parts::Items;

/// The axis of a split that asks for one label.
pub(super) const LABEL: u32 = u32::MAX;

/// Values up to `value` go to `left`, and the others to the next node; on the axis [`LABEL`], the
/// label `value` alone goes left. If `left` is 0 it is a leaf, and `axis` is its row of the steps.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Node {
    pub left: u32,
    pub axis: u32,
    pub value: f64,
}

/// It is its own record.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Ensemble {
    /// The steps in a leaf. Trees with one are on pairs.
    width: usize,
    trees: Vec<(Vec<Node>, Matrix<f32>)>,
}

/// A tree on cases as format 2 has it: values up to `end` go to the next node.
#[derive(BorshDeserialize)]
enum CaseNode {
    Leaf(Vec<f32>),
    Split { axis: u32, end: f64, right: u32 },
}

impl Ensemble {
    pub(super) fn new(width: usize) -> Self {
        Self { width, trees: Vec::new() }
    }

    pub fn items(&self) -> Items {
        if self.width == 1 { Items::Pairs } else { Items::Cases }
    }

    pub fn n_trees(&self) -> usize {
        self.trees.len()
    }

    pub(super) fn push(&mut self, nodes: Vec<Node>, steps: Matrix<f32>) {
        self.trees.push((nodes, steps));
    }

    #[inline]
    fn steps(&self, goes_left: impl Fn(&Node) -> bool) -> impl Iterator<Item = &[f32]> {
        self.trees.iter().map(move |(nodes, steps)| {
            let mut node = &nodes[0];
            while node.left != 0 {
                node = &nodes[node.left as usize + usize::from(!goes_left(node))];
            }
            steps.row(node.axis as usize)
        })
    }

    /// Trees on pairs give one for each label of the space, and 0 for those that are not offered.
    pub fn outputs(&self, points: &Points, row: usize, space: &LabelSpace, outputs: &mut Vec<f64>) {
        let point = points.row(row);
        outputs.clear();
        if self.items() == Items::Cases {
            outputs.resize(self.width, 0.0);
            for steps in self.steps(|node| point[node.axis as usize] <= node.value) {
                outputs.iter_mut().zip(steps).for_each(|(sum, &step)| *sum += f64::from(step));
            }
            return;
        }
        outputs.resize(space.mixes.len(), 0.0);
        let case = Case::new(point, points.offered(row, outputs.len()), space);
        for (slot, label) in (0..case.offered.count).map(|slot| (slot, case.offered.label(slot))) {
            let own = space.lender(label) as f64;
            let goes_left = |node: &Node| match node.axis {
                LABEL => own == node.value,
                axis => case.value(slot, axis as usize) <= node.value,
            };
            outputs[label] = self.steps(goes_left).map(|steps| f64::from(steps[0])).sum();
        }
    }

    /// Trees that were just read, if every path ends in a leaf of small steps. The widths are those
    /// of a case and of a pair.
    pub fn checked(self, [of_case, of_pair]: [usize; 2], n_outputs: usize) -> Result<Self> {
        let has_axis = |axis: u32| match self.items() {
            Items::Pairs => axis == LABEL || (axis as usize) < of_pair,
            Items::Cases => (axis as usize) < of_case,
        };
        let is_intact = |(nodes, steps): &(Vec<Node>, Matrix<f32>)| {
            let is_sound = |(at, node): (usize, &Node)| match node.left as usize {
                0 => (node.axis as usize) < steps.height(),
                left => left > at && left + 1 < nodes.len() && has_axis(node.axis),
            };
            (steps.width() == self.width && steps.values().iter().all(|step| step.abs() < 1e6))
                && !nodes.is_empty()
                && nodes.iter().enumerate().all(is_sound)
        };
        let has_width = self.width == 1 || self.width == n_outputs;
        intact(has_width && self.trees.iter().all(is_intact), "parameters").map(|()| self)
    }

    /// The trees on pairs of format 2, whose leaves hold their step as their value. Unchecked.
    pub fn read_pair_trees(reader: &mut Reader) -> Result<Self> {
        let mut ensemble = Self::new(1);
        for mut nodes in reader.read::<Vec<Vec<Node>>>()? {
            let mut steps = Vec::new();
            for leaf in nodes.iter_mut().filter(|node| node.left == 0) {
                leaf.axis = steps.len() as u32;
                steps.push(leaf.value as f32);
            }
            ensemble.push(nodes, Matrix::new(1, steps));
        }
        Ok(ensemble)
    }

    /// The trees on cases of format 2, with so many steps in a leaf. Unchecked.
    pub fn read_case_trees(reader: &mut Reader, width: usize) -> Result<Self> {
        let mut ensemble = Self::new(width);
        for stored in reader.read::<Vec<Vec<CaseNode>>>()? {
            let (mut nodes, mut steps, mut sources) = (Vec::new(), Vec::new(), vec![0]);
            while let Some(&at) = sources.get(nodes.len()) {
                nodes.push(match stored.get(at).filter(|_| sources.len() <= stored.len()) {
                    Some(CaseNode::Leaf(own)) if own.len() == width => {
                        steps.extend_from_slice(own);
                        Node { axis: (steps.len() / width - 1) as u32, ..Node::default() }
                    }
                    Some(&CaseNode::Split { axis, end, right }) => {
                        sources.extend([at + 1, right as usize]);
                        Node { left: sources.len() as u32 - 2, axis, value: end }
                    }
                    _ => return Err(damaged("invalid parameters")),
                });
            }
            ensemble.push(nodes, Matrix::new(width, steps));
        }
        Ok(ensemble)
    }
}
