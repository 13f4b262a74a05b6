//! A forest's record. Its splits are stored byte plane by byte plane, and deflated.

use std::io::{self, Read, Write};

use borsh::{BorshDeserialize, BorshSerialize};
use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use rayon::prelude::*;

use super::Forest;
use super::packed::{PADDING, PackedTree, Widths};
use super::tree::{Node, Tree};
use crate::base::{Bytes, List, Reader, Result, damaged, intact, memory};

/// A low level keeps saving quick.
const LEVEL: u32 = 2;

/// It is its own record.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
struct StoredTree {
    n_splits: u32,
    planes: Bytes,
    rows: Bytes,
}

impl StoredTree {
    fn new(tree: &PackedTree, widths: Widths) -> io::Result<Self> {
        let (width, n_splits) = (widths.of_split(), tree.counts(widths).0);
        let mut planes = DeflateEncoder::new(Vec::new(), Compression::new(LEVEL));
        for byte in 0..width {
            planes.write_all(&Vec::from_iter(
                tree.splits.0.chunks_exact(width).map(|split| split[byte]),
            ))?;
            // It ends a block, so that each plane gets a code of its own.
            planes.flush()?;
        }
        Ok(Self {
            n_splits: n_splits as u32,
            planes: Bytes(planes.finish()?),
            rows: tree.rows.clone(),
        })
    }

    fn unpack(self, widths: Widths) -> Result<PackedTree> {
        let (width, n_splits) = (widths.of_split(), self.n_splits as usize);
        // So a short file cannot claim much memory.
        intact(n_splits < self.rows.0.len(), "parameters")?;
        let (mut plane, mut splits) =
            (memory::zeros(n_splits)?, memory::zeros(n_splits * width + PADDING.len())?);
        let mut planes = DeflateDecoder::new(&self.planes.0[..]);
        for byte in 0..width {
            planes.read_exact(&mut plane).map_err(damaged)?;
            splits.chunks_exact_mut(width).zip(&plane).for_each(|(split, &it)| split[byte] = it);
        }
        Ok(PackedTree { splits: Bytes(splits), rows: self.rows })
    }
}

impl Forest {
    pub fn record(&self) -> Result<impl BorshSerialize + use<>> {
        let n_bytes = self.trees.iter().map(|it| it.splits.0.len() + it.rows.0.len()).sum();
        memory::require(n_bytes)?;
        let trees = self.trees.iter().map(|tree| StoredTree::new(tree, self.widths));
        Ok((self.widths, trees.collect::<io::Result<Vec<_>>>().map_err(damaged)?))
    }

    /// No query can then make it panic. Runs in the caller's thread pool.
    pub fn read(reader: &mut Reader, n_rows: usize) -> Result<Self> {
        let widths: Widths = reader.read()?;
        intact(widths.are_sound(), "parameters")?;
        let trees = match reader.format {
            ..3 => reader.read::<List<PackedTree>>()?.into_vec(),
            _ => {
                let stored = reader.read::<List<StoredTree>>()?.into_vec().into_par_iter();
                stored.map(|tree| tree.unpack(widths)).collect::<Result<_>>()?
            }
        };
        Self { widths, trees }.checked(n_rows)
    }

    /// The trees of format 1, with their thresholds exactly.
    pub fn read_unpacked(reader: &mut Reader, n_rows: usize, width: usize) -> Result<Self> {
        let trees: List<(List<Node>, List<u32>)> = reader.read()?;
        intact(u32::try_from(n_rows).is_ok(), "parameters")?;
        let widths = Widths::new(n_rows, width, true);
        let trees = trees.into_items().map(|(nodes, rows)| {
            let tree = Tree { nodes: nodes.into_vec(), rows: rows.into_vec() };
            intact(tree.is_intact(n_rows, width), "parameters")
                .map(|()| PackedTree::new(&tree, widths))
        });
        Self { widths, trees: trees.collect::<Result<_>>()? }.checked(n_rows)
    }

    pub fn checked(self, n_rows: usize) -> Result<Self> {
        let are_intact = self.trees.iter().all(|tree| tree.is_intact(n_rows, self.widths));
        intact(!self.trees.is_empty() && are_intact, "parameters").map(|()| self)
    }
}
