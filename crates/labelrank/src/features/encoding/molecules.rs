//! Coordinates for molecules, whose dot product is their Tanimoto likeness.
//!
//! They are the principal components of the likeness to some landmarks. So Euclidean distance orders
//! a query's neighbors as Tanimoto does, and `gp` has that as a kernel.

use crate::base::{Result, mix};
use crate::data::{Molecule, stored};
use crate::math::{Matrix, dot, eigenvectors};

const MAX_LANDMARKS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct MoleculeAxes {
    landmarks: Vec<Molecule>,
    /// For each coordinate, a factor for each landmark.
    axes: Vec<Vec<f32>>,
    /// Whether the landmarks are only some of the training molecules. Points then get unit length, or
    /// those that the landmarks describe worst would be near to all.
    are_sample: bool,
}

pub(crate) fn hash_molecule(molecule: &Molecule) -> u64 {
    molecule.counts().iter().fold(0, |hash, it| mix(hash ^ u64::from(it.0) << 32 ^ u64::from(it.1)))
}

impl MoleculeAxes {
    pub fn learn<'a>(molecules: impl Iterator<Item = &'a Molecule>) -> Result<Self> {
        let mut all = Vec::from_iter(molecules.map(|it| (hash_molecule(it), it)));
        all.sort_unstable();
        all.dedup();
        let landmarks = Vec::from_iter(all.iter().take(MAX_LANDMARKS).map(|it| it.1.clone()));
        let mut axes = Vec::new();
        if !landmarks.is_empty() {
            let likeness =
                landmarks.iter().flat_map(|a| landmarks.iter().map(|b| a.likeness(b) as f32));
            let vectors =
                eigenvectors(&Matrix::new(landmarks.len(), likeness.collect()), |value| {
                    value.sqrt().recip()
                })?;
            axes.extend(
                (0..vectors.width()).rev().map(|axis| vectors.rows().map(|it| it[axis]).collect()),
            );
        }
        Ok(Self { landmarks, axes, are_sample: all.len() > MAX_LANDMARKS })
    }

    pub fn width(&self) -> usize {
        self.axes.len()
    }

    pub fn fill(&self, molecule: &Molecule, point: &mut [f64]) {
        let likeness = Vec::from_iter(self.landmarks.iter().map(|it| it.likeness(molecule)));
        for (slot, axis) in point.iter_mut().zip(&self.axes) {
            *slot = axis.iter().zip(&likeness).map(|(&factor, it)| f64::from(factor) * it).sum();
        }
        if self.are_sample {
            let length = dot(point, point).sqrt().max(1e-3);
            point.iter_mut().for_each(|it| *it /= length);
        }
    }

    pub fn to_record(&self) -> stored::Rule {
        let landmarks = self.landmarks.iter().map(|it| it.counts().to_vec()).collect();
        stored::Rule::Molecules { landmarks, axes: self.axes.clone(), are_sample: self.are_sample }
    }

    pub fn from_record(
        landmarks: Vec<stored::Counts>,
        axes: Vec<Vec<f32>>,
        are_sample: bool,
    ) -> Self {
        Self {
            landmarks: landmarks.into_iter().map(|it| Molecule(it.into())).collect(),
            axes,
            are_sample,
        }
    }

    pub fn is_intact(&self) -> bool {
        let is_axis = |axis: &Vec<f32>| {
            axis.len() == self.landmarks.len() && axis.iter().all(|it| it.is_finite())
        };
        self.axes.len() <= self.landmarks.len() && self.axes.iter().all(is_axis)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_product_is_the_likeness_of_any_molecule_to_a_trained_one() {
        let all = ["CCO", "CCCCO", "Oc1ccccc1", "Nc1ccccc1", "none", "CCO", "OCc1ccncc1"]
            .map(|it| Molecule::parse(it).unwrap());
        let axes = MoleculeAxes::learn(all[..6].iter()).unwrap();
        let point = |molecule| {
            let mut point = vec![0.0; axes.width()];
            axes.fill(molecule, &mut point);
            point
        };
        for (a, b) in all.iter().flat_map(|a| all[..6].iter().map(move |b| (a, b))) {
            assert!((dot(&point(a), &point(b)) - a.likeness(b)).abs() < 1e-5);
        }
    }
}
