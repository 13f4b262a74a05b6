//! How alike two cases, or two labels, are.

use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::{Result, memory};
use crate::data::ColumnKind;
use crate::features::Encoding;
use crate::math::{Cholesky, Matrix, dot};

/// So many categories and molecules get a kernel each. Any others only count in the smooth one.
const MAX_CATEGORIES: usize = 6;
/// The smooth kernel is exact for up to the greater number of points. It has fewer landmarks where
/// a pass over the cases would take more multiplications than the last.
const LANDMARKS: [usize; 3] = [32, 400, 100_000_000];

#[derive(Clone, BorshSerialize, BorshDeserialize)]
enum Kernel {
    Constant,
    /// The dot product of these coordinates: 1 where a category is the same, or Tanimoto's likeness.
    Level(usize, usize),
    /// Matérn's of order 3/2 on all coordinates, with this length. Its features are its values at the landmarks.
    Smooth(f64, Matrix),
    /// 1 for the same one of so many labels.
    Identity(usize),
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

fn matern(length: f64, a: &[f64], b: &[f64]) -> f64 {
    let reach = (3_f64.sqrt() * distance(a, b) / length).min(100.0);
    (1.0 + reach) * (-reach).exp()
}

impl Kernel {
    fn width(&self) -> usize {
        match self {
            Self::Constant => 1,
            Self::Level(start, end) => end - start,
            Self::Smooth(_, landmarks) => landmarks.height(),
            Self::Identity(count) => *count,
        }
    }
}

/// A case or a label: its number, and its point.
pub(crate) type Item<'a> = (usize, &'a [f64]);
/// Those of an item's features that are not 0.
pub(crate) type Sparse = Vec<(usize, f64)>;

/// The kernels of one side. It is its own record.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Kernels(Vec<Kernel>);

impl Kernels {
    /// The smooth kernel's landmarks are some of the points at `order`.
    fn new(described: Option<(&Encoding, &Matrix)>, order: &[usize], most: usize) -> Self {
        let mut all = vec![Kernel::Constant];
        let Some((encoding, points)) = described else { return Self(all) };
        let (coordinates, mut start, mut is_covered) = (encoding.coordinates(), 0, true);
        for own in coordinates.chunk_by(|a, b| a.column == b.column) {
            let axes = start..start + own.len();
            start = axes.end;
            if points.rows().all(|point| point[axes.clone()] == points.row(0)[axes.clone()]) {
                continue;
            }
            let is_category = encoding
                .columns()
                .get(own[0].column)
                .is_some_and(|it| matches!(it.kind(), ColumnKind::Category | ColumnKind::Molecule));
            match is_category && all.len() <= MAX_CATEGORIES {
                true => all.push(Kernel::Level(axes.start, axes.end)),
                false => is_covered = false,
            }
        }
        if !is_covered {
            let landmarks = points.select(&order[..order.len().min(most)]);
            let pairs = landmarks
                .rows()
                .enumerate()
                .flat_map(|(at, a)| landmarks.rows().take(at).map(move |b| distance(a, b)));
            let length = pairs.clone().sum::<f64>() / pairs.count().max(1) as f64;
            all.push(Kernel::Smooth(length.max(1e-100), landmarks));
        }
        Self(all)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.0.iter().map(Kernel::width).sum()
    }

    /// Whether they can serve points of this width.
    pub fn fit(&self, width: usize) -> bool {
        self.0.iter().all(|kernel| match kernel {
            Kernel::Constant => true,
            Kernel::Level(start, end) => start < end && *end <= width,
            Kernel::Smooth(length, landmarks) => {
                *length > 0.0 && landmarks.width() == width && landmarks.height() > 0
            }
            Kernel::Identity(count) => *count <= crate::base::limits::MAX_LABELS,
        })
    }

    /// Each kernel's features.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.0
            .iter()
            .scan(0, |end, kernel| Some(std::mem::replace(end, *end + kernel.width())..*end))
    }

    pub fn likeness(&self, kernel: usize, a: Item, b: Item) -> f64 {
        match self.0[kernel] {
            _ if a.0 == b.0 => 1.0,
            Kernel::Constant => 1.0,
            Kernel::Level(start, end) => dot(&a.1[start..end], &b.1[start..end]),
            Kernel::Smooth(length, _) => matern(length, a.1, b.1),
            Kernel::Identity(_) => 0.0,
        }
    }

    pub fn features(&self, (index, point): Item) -> Sparse {
        let mut all = Sparse::new();
        for (kernel, span) in self.0.iter().zip(self.spans()) {
            match kernel {
                Kernel::Constant => all.push((span.start, 1.0)),
                Kernel::Level(start, end) => all
                    .extend(span.zip(point[*start..*end].iter().copied()).filter(|it| it.1 != 0.0)),
                Kernel::Smooth(length, landmarks) => {
                    all.extend(span.zip(landmarks.rows().map(|it| matern(*length, it, point))))
                }
                Kernel::Identity(count) => {
                    all.extend((index < *count).then_some((span.start + index, 1.0)))
                }
            }
        }
        all
    }

    /// What makes the products of features equal the kernels.
    pub fn whitening(&self) -> Whitening {
        Whitening(self.0.iter().zip(self.spans()).find_map(|(kernel, span)| {
            let Kernel::Smooth(length, landmarks) = kernel else { return None };
            let gram =
                landmarks.rows().flat_map(|a| landmarks.rows().map(|b| matern(*length, a, b)));
            let mut gram = Matrix::new(landmarks.height(), gram.collect());
            gram.rows_mut().enumerate().for_each(|(at, line)| line[at] += 1e-8);
            Some((span, Cholesky::new(gram)))
        }))
    }
}

/// The smooth kernel's features and the factor of its landmarks' likeness, if there is one.
pub(crate) struct Whitening(Option<(Range<usize>, Cholesky)>);

impl Whitening {
    pub fn apply(&self, mut features: Sparse) -> Sparse {
        if let Some((span, factor)) = &self.0 {
            let start = features.partition_point(|it| it.0 < span.start);
            let own = &mut features[start..start + span.len()];
            let mut values = Vec::from_iter(own.iter().map(|it| it.1));
            factor.whiten(&mut values);
            own.iter_mut().zip(values).for_each(|(cell, value)| cell.1 = value);
        }
        features
    }

    /// Turns each row, of weights for whitened features, into those for the plain ones.
    pub fn undo(&self, weights: &mut Matrix) {
        if let Some((span, factor)) = &self.0 {
            weights.rows_mut().for_each(|line| factor.solve_upper(&mut line[span.clone()]));
        }
    }
}

/// The training cases, or the labels. Cases have two more kernels, which no new case shares: that
/// of their unit, if they have units, and their identity.
pub(crate) struct Side {
    pub kernels: Kernels,
    pub whitening: Whitening,
    /// Whitened.
    pub features: Vec<Sparse>,
    points: Matrix,
    pub units: Option<Vec<usize>>,
    n_private: usize,
}

impl Side {
    fn new(
        kernels: Kernels,
        points: Matrix,
        units: Option<Vec<usize>>,
        n_private: usize,
    ) -> Result<Self> {
        let whitening = kernels.whitening();
        memory::require_for::<(usize, f64)>(
            points.height() * (kernels.features((0, points.row(0))).len() + 4),
        )?;
        let features =
            points.rows().enumerate().map(|item| whitening.apply(kernels.features(item))).collect();
        Ok(Self { kernels, whitening, features, points, units, n_private })
    }

    pub(super) fn of_labels(
        described: Option<(&Encoding, &Matrix)>,
        order: &[usize],
    ) -> Result<Self> {
        let mut kernels = Kernels::new(described, order, LANDMARKS[1]);
        kernels.0.push(Kernel::Identity(order.len()));
        Self::new(
            kernels,
            described.map_or_else(|| Matrix::zeros(order.len(), 1), |it| it.1.clone()),
            None,
            0,
        )
    }

    pub(super) fn of_cases(
        described: (&Encoding, &Matrix),
        units: Option<Vec<usize>>,
        label_width: usize,
    ) -> Result<Self> {
        let (n_rows, n_private) = (described.1.height(), 1 + usize::from(units.is_some()));
        let most = (LANDMARKS[2] / (n_rows * label_width)).clamp(LANDMARKS[0], LANDMARKS[1]);
        let rows = memory::collect(0..n_rows)?;
        Self::new(
            Kernels::new(Some(described), &rows, most),
            described.1.try_select(&rows)?,
            units,
            n_private,
        )
    }

    pub fn count(&self) -> usize {
        self.kernels.count() + self.n_private
    }

    pub fn unit(&self, row: usize) -> usize {
        self.units.as_ref().map_or(row, |units| units[row])
    }

    pub fn likeness(&self, kernel: usize, a: usize, b: usize) -> f64 {
        match self.count() - kernel {
            _ if kernel < self.kernels.count() => {
                self.kernels.likeness(kernel, (a, self.points.row(a)), (b, self.points.row(b)))
            }
            1 => f64::from(a == b),
            _ => f64::from(self.unit(a) == self.unit(b)),
        }
    }
}
