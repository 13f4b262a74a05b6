//! Molecules, as counts of their fragments.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::base::{Error, Result};

/// The fragment that `none` alone has.
const NOTHING: (u32, u32) = (0, 1);
/// A longer text is refused, since finding the rings of a large graph takes long.
const MAX_BYTES: usize = 2_000;

/// A molecule's Morgan fingerprint: how often each atom's surroundings occur, up to two bonds away.
/// It is RDKit's unfolded count fingerprint of radius 2, which does not tell stereoisomers apart.
///
/// ```
/// use labelrank::Molecule;
///
/// let phenol = Molecule::parse("Oc1ccccc1")?;
/// assert_eq!(phenol, Molecule::parse("C1=CC=C(O)C=C1")?);
/// assert!(phenol.likeness(&Molecule::parse("Nc1ccccc1")?) > phenol.likeness(&Molecule::parse("CCO")?));
/// # Ok::<(), labelrank::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Molecule(pub(crate) Arc<[(u32, u32)]>);

fn check_text(smiles: &str) -> std::result::Result<(), String> {
    if smiles.len() > MAX_BYTES {
        return Err(format!("it is past the limit of {MAX_BYTES} characters"));
    }
    smiles
        .chars()
        .find(|it| !it.is_ascii_graphic())
        .map_or(Ok(()), |stray| Err(format!("it holds {stray:?}")))
}

/// A text that all spellings of a molecule share, and that stereoisomers do not; `None` if none is sure.
pub fn molecule_key(smiles: &str) -> Option<String> {
    check_text(smiles).ok()?;
    chematic_smiles::canonical_smiles_stable_key(&chematic_smiles::parse_rdkit_smiles(smiles).ok()?)
}

impl Molecule {
    /// Reads a SMILES string. `none` stands for leaving a reagent out, and is like no molecule.
    pub fn parse(smiles: &str) -> Result<Self> {
        let bad = |cause: String| Error::Data(format!("is not a molecule in SMILES: {cause}"));
        if smiles.eq_ignore_ascii_case("none") {
            return Ok(Self([NOTHING].into()));
        }
        // ChemAxon's extensions follow between bars.
        let smiles = smiles.split_once(" |").map_or(smiles, |it| it.0);
        check_text(smiles).map_err(bad)?;
        let graph =
            chematic_smiles::parse_rdkit_smiles(smiles).map_err(|it| bad(it.to_string()))?;
        let found = chematic_fp::rdkit_morgan_ecfp4_experimental(&graph)
            .map_err(|it| bad(it.to_string()))?;
        let mut counts = Vec::from_iter(found.sparse_counts);
        counts.sort_unstable();
        Ok(Self(counts.into()))
    }

    /// Each fragment's number, ascending, with its count.
    pub fn counts(&self) -> &[(u32, u32)] {
        &self.0
    }

    /// Tanimoto's: the fragments that both have, as a share of those that either has.
    pub fn likeness(&self, other: &Self) -> f64 {
        let (mut own, mut others, mut shared) = (self.counts(), other.counts(), 0);
        while let ([a, own_rest @ ..], [b, other_rest @ ..]) = (own, others) {
            match a.0.cmp(&b.0) {
                Ordering::Less => own = own_rest,
                Ordering::Greater => others = other_rest,
                Ordering::Equal => {
                    (own, others, shared) = (own_rest, other_rest, shared + u64::from(a.1.min(b.1)))
                }
            }
        }
        let both: u64 = self.0.iter().chain(other.counts()).map(|it| u64::from(it.1)).sum();
        shared as f64 / (both - shared).max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::base::mix;

    fn of(smiles: &str) -> Molecule {
        Molecule::parse(smiles).unwrap()
    }

    /// Hashes of the counts of RDKit 2026.09.3. Saved models hold such numbers, so they must never change.
    const FROZEN: [(&str, u64); 15] = [
        ("CCO", 0xd4b9_7b94_6f9d_4861),
        ("N12CCCN=C1CCCCC2", 0x24a7_f675_45b0_3045),
        ("O=S(C1=CC=CC=N1)(F)=O", 0x6628_b797_c529_aa26),
        ("C[C@H](N)C(=O)O", 0xe5f5_e816_4817_54f0),
        ("F/C=C/Cl", 0xd1c6_3292_75a3_1565),
        ("CC(C)(C)[O-].[K+]", 0x846b_fc8c_31f0_3239),
        ("O=C([O-])[O-].[Cs+].[Cs+]", 0xa6dd_3a7e_ca3e_6a12),
        ("c1ccc2[nH]ccc2c1", 0xda24_794c_1ff7_5bff),
        ("O=[N+]([O-])c1ccsc1", 0xc20b_7e62_6c60_cbae),
        ("C1CC2CCC1C2", 0x2930_d151_a07c_6d82),
        ("[2H]C([2H])([2H])S(C)=O", 0xabc0_1600_9a6f_f46f),
        ("Cl[Pd]Cl", 0xdb8a_ed11_241d_d43f),
        ("[Fe+2].c1ccc(P(c2ccccc2)[c-]2cccc2)cc1.c1cc[cH-]c1", 0x2d83_0e7a_84f4_d4fb),
        ("CN(C)P(=NP(=NCC)(N(C)C)N(C)C)(N(C)C)N(C)C", 0xe505_369f_7a21_cf72),
        ("O=c1cccc[nH]1", 0xb242_c835_b5e3_2bed),
    ];

    #[test]
    fn fingerprints_are_those_of_rdkit() {
        for (smiles, expected) in FROZEN {
            let terms = of(smiles)
                .0
                .iter()
                .map(|&(id, count)| mix(u64::from(id) << 32 | u64::from(count)))
                .collect::<Vec<_>>();
            assert_eq!(terms.into_iter().fold(0, u64::wrapping_add), expected, "{smiles}");
        }
    }

    #[test]
    fn spellings_of_one_molecule_agree() {
        for pair in [
            ["[H]OC([H])C", "CCO"],
            ["[Na+].CC(=O)[O-]", "[O-]C(C)=O.[Na+]"],
            ["CN(=O)=O", "C[N+](=O)[O-]"],
            ["C[C@H](N)O |&1:1|", "CC(N)O"],
            ["NONE", "none"],
        ] {
            assert_eq!(of(pair[0]), of(pair[1]));
        }
    }

    #[test]
    fn likeness_is_the_lesser_counts_over_the_greater() {
        let all =
            ["CCO", "CCCCCCO", "Oc1ccccc1", "c1ccccc1-c1ccccc1", "none", "[K+].[OH-]"].map(of);
        for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let mut both = HashMap::<u32, [u32; 2]>::new();
            a.counts().iter().for_each(|it| both.entry(it.0).or_default()[0] = it.1);
            b.counts().iter().for_each(|it| both.entry(it.0).or_default()[1] = it.1);
            let sum = |pick: fn(u32, u32) -> u32| {
                f64::from(both.values().map(|it| pick(it[0], it[1])).sum::<u32>())
            };
            assert_eq!(a.likeness(b), sum(u32::min) / sum(u32::max));
        }
    }

    #[test]
    fn what_is_no_molecule_is_refused() {
        for text in [
            "",
            "C1CC",
            "CC(C",
            "c1cccc1",
            "C(C)(C)(C)(C)C",
            "CCO ethanol",
            "DBU",
            "Cé",
            &"C".repeat(2_001),
        ] {
            assert!(Molecule::parse(text).is_err(), "{text}");
        }
    }
}
