//! The x86 instructions that multiply bytes faster than shorts.

use std::arch::x86_64::{__m256i, __m512i, _mm256_maddubs_epi16, _mm512_dpbusd_epi32};

use fearless_simd::{Avx2, Avx512, i16x16, i16x32, i32x16, prelude::*};

use super::tiles::{GROUP, Kernel, LINES, Line, Tile};

fearless_simd::kernel!(
    #[inline(always)]
    fn add_products(simd: Avx512, sums: __m512i, rows: __m512i, query: __m512i) -> __m512i {
        _mm512_dpbusd_epi32(sums, rows, query)
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    fn paired_products(simd: Avx2, rows: __m256i, query: __m256i) -> __m256i {
        _mm256_maddubs_epi16(rows, query)
    }
);

#[derive(Clone, Copy)]
pub(super) struct Bytes(pub Avx512);

type Wide = i32x16<Avx512>;

impl Kernel<Avx512> for Bytes {
    #[inline(always)]
    fn simd(self) -> Avx512 {
        self.0
    }

    #[inline(always)]
    fn add(self, scores: Wide, rows: Wide, query: Wide) -> Wide {
        add_products(self.0, scores.into(), rows.into(), query.into()).simd_into(self.0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Septets(pub Avx2);

type Narrow = i32x16<Avx2>;

impl Septets {
    #[inline(always)]
    fn products(self, rows: Narrow, query: Narrow) -> i16x32<Avx2> {
        let (simd, rows, query) = (self.0, rows.split(), query.split());
        let low: i16x16<_> = paired_products(simd, rows.0.into(), query.0.into()).simd_into(simd);
        let high: i16x16<_> = paired_products(simd, rows.1.into(), query.1.into()).simd_into(simd);
        low.combine(high)
    }

    #[inline(always)]
    fn widen(self, products: i16x32<Avx2>) -> Narrow {
        products.pairwise_dot_product(i16x32::splat(self.0, 1))
    }
}

impl Kernel<Avx2> for Septets {
    #[inline(always)]
    fn simd(self) -> Avx2 {
        self.0
    }

    #[inline(always)]
    fn add(self, scores: Narrow, rows: Narrow, query: Narrow) -> Narrow {
        scores + self.widen(self.products(rows, query))
    }

    /// Two words at a time, which share one widening.
    #[inline(always)]
    fn scores<const Q: usize>(
        self,
        tile: &Tile,
        words: &[[i32; GROUP]],
        first: usize,
    ) -> [[Narrow; LINES]; Q] {
        let simd = self.0;
        assert!(first + Q <= GROUP && tile.len() == 1 + words.len());
        let mut scores = [Line::load_all(simd, &tile[0]); Q];
        let ((row_pairs, last_rows), (word_pairs, last_word)) =
            (tile[1..].as_chunks::<2>(), words.as_chunks::<2>());
        for (member, scores) in (first..).zip(&mut scores) {
            for (rows, words) in row_pairs.iter().zip(word_pairs) {
                let query = [0, 1].map(|at| words[at][member]);
                for line in 0..LINES {
                    let a = self.products(rows[0][line].load(simd), i32x16::splat(simd, query[0]));
                    let b = self.products(rows[1][line].load(simd), i32x16::splat(simd, query[1]));
                    scores[line] += self.widen(a + b);
                }
            }
            if let ([rows], [words]) = (last_rows, last_word) {
                let query = i32x16::splat(simd, words[member]);
                for line in 0..LINES {
                    scores[line] = self.add(scores[line], rows[line].load(simd), query);
                }
            }
        }
        scores
    }
}
