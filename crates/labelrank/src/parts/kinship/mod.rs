//! Which labels are alike, learned from their features.
//!
//! A forest splits the labels by their features, so that those in a leaf fare alike on the training
//! rows. A label that training never saw then stands for a mix of those that share its leaves.

mod rarity;

pub(crate) use self::rarity::rare_labels;
use crate::base::{Purpose, Reader, Record, Result, Runtime, intact, memory, stream};
use crate::data::folds;
use crate::features::{ScoreScale, Training};
use crate::forecast::{LabelSpace, Mix, Outcomes, mean_of};
use crate::math::Matrix;
use crate::parts::{Forest, LeafWeights, Regressed};

const TREES: usize = 100;
const MAX_CANDIDATES: usize = 64;
/// A label's profile is its mean standing in each of at most so many sets of rows.
const PROFILE: usize = 64;
const MAX_KIN: usize = 24;
/// The seen labels' own kin come from forests that did not see them, in so many folds.
const FOLDS: usize = 4;
const MAX_SHARING: f64 = 0.8;

pub(crate) struct Kinship {
    forest: Forest,
    /// The labels that training observed, which are the forest's rows.
    seen: Vec<u32>,
    /// For each trained label, the others that it is like; empty unless scores were learned.
    peers: Vec<Mix>,
    /// How much of a surprise in its peers' scores shows in a label's own.
    sharing: f64,
}

impl Kinship {
    /// `None` unless the labels have features. Runs in the caller's thread pool.
    pub fn fit(training: &Training, seed: u64, runtime: &Runtime) -> Result<Option<Self>> {
        let Some(described) = &training.encoding.descriptions else { return Ok(None) };
        let is_seen = training.seen_labels();
        let seen = Vec::from_iter((0..is_seen.len()).filter(|&label| is_seen[label]));
        let (profiles, points) = (profiles(training, seed)?, &described.points);
        let grow = |labels: &[usize], n_trees: usize| {
            let rows = Regressed {
                points: &points.try_select(labels)?,
                targets: &profiles.select(labels),
                weights: None,
                candidates: points.width().min(MAX_CANDIDATES),
            };
            Ok(Self {
                forest: Forest::regress(&rows, n_trees, 1, seed, &runtime.silent())?,
                seen: labels.iter().map(|&label| label as u32).collect(),
                peers: Vec::new(),
                sharing: 0.0,
            })
        };
        let mut kinship: Self = grow(&seen, TREES)?;
        if let Some(measured) = training.outcomes.as_ref().filter(|_| seen.len() >= FOLDS) {
            kinship.peers = vec![Vec::new(); is_seen.len()];
            let seen = Vec::from_iter(measured.labels.iter().copied().filter(|&it| is_seen[it]));
            for fold in
                folds::split(seen.len(), None, FOLDS, &mut stream(seed, Purpose::Kinship, 0))
            {
                let others = folds::complement(seen.len(), &fold).into_iter().map(|at| seen[at]);
                let grown: Result<Self> = grow(&Vec::from_iter(others), TREES / 2);
                let grown = grown?;
                for label in fold.into_iter().map(|at| seen[at]) {
                    kinship.peers[label] = grown.mix(points.row(label));
                }
            }
            kinship.sharing = sharing(&measured.scores, &kinship.peers);
        }
        Ok(Some(kinship))
    }

    fn mix(&self, point: &[f64]) -> Mix {
        let mut kin = Vec::new();
        self.forest.neighbors(point, 1, self.seen.len(), &mut LeafWeights::default(), &mut kin);
        kin.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        kin.truncate(MAX_KIN);
        let total: f64 = kin.iter().map(|kin| kin.weight).sum();
        kin.iter().map(|kin| (self.seen[kin.row] as usize, kin.weight / total)).collect()
    }

    /// `points` describe the `n_trained` labels, and then any new ones.
    pub fn space(&self, n_trained: usize, points: Matrix) -> LabelSpace {
        let mix = |(label, point): (usize, &[f64])| match self.seen.binary_search(&(label as u32)) {
            Ok(_) => vec![(label, 1.0)],
            Err(_) => self.mix(point),
        };
        let mixes = points.rows().enumerate().map(mix).collect();
        LabelSpace { n_trained, points: Some(points), mixes, borrowers: Vec::new() }
    }

    /// Makes each label's draws move with those of its peers. Their mean stays the same, and
    /// their spread about so.
    pub fn share_draws(&self, outcomes: &mut Outcomes, scale: &ScoreScale) {
        let n_labels = outcomes.scores.len();
        let mut means = vec![0.0; n_labels];
        for (weight, draw) in outcomes.draws() {
            means.iter_mut().zip(draw).for_each(|(mean, score)| *mean += weight * score);
        }
        let deviations = outcomes.draws.iter().zip(means.iter().cycle()).map(|(x, mean)| x - mean);
        let mut deviations = Matrix::new(n_labels, deviations.collect());
        // What all labels share stays as it is, or it would swamp what peers do.
        let levels =
            Vec::from_iter(deviations.rows().map(|it| it.iter().sum::<f64>() / n_labels as f64));
        deviations
            .rows_mut()
            .zip(&levels)
            .for_each(|(draw, level)| draw.iter_mut().for_each(|x| *x -= level));
        let spread = |values: &[f64]| {
            values
                .iter()
                .zip(&outcomes.weights)
                .map(|(x, weight)| weight * x * x)
                .sum::<f64>()
                .sqrt()
        };
        for (label, peers) in self.peers.iter().enumerate().filter(|_| self.sharing > 0.0) {
            let own = Vec::from_iter(deviations.rows().map(|draw| draw[label]));
            let shared = deviations.rows().map(|draw| {
                (1.0 - self.sharing) * draw[label] + self.sharing * mean_of(peers, draw)
            });
            let shared = Vec::from_iter(shared);
            let factor = spread(&own) / spread(&shared).max(f64::MIN_POSITIVE);
            let cells =
                outcomes.draws[label..].iter_mut().step_by(n_labels).zip(shared).zip(&levels);
            cells.for_each(|((score, x), level)| {
                *score = scale.bound(means[label] + level + factor * x)
            });
        }
    }

    pub fn record(&self) -> Result<impl Record> {
        Ok((self.forest.record()?, &self.seen, &self.peers, self.sharing))
    }

    pub fn read(reader: &mut Reader, n_labels: usize) -> Result<Self> {
        let forest = Forest::read(reader, n_labels)?;
        let (seen, peers, sharing): (Vec<u32>, Vec<Mix>, f64) = reader.read()?;
        let is_peer =
            |&(label, share): &(usize, f64)| label < n_labels && (0.0..=1.0).contains(&share);
        intact(
            seen.is_sorted_by(|a, b| a < b)
                && seen.last().is_some_and(|&label| (label as usize) < n_labels)
                && [0, n_labels].contains(&peers.len())
                && peers.iter().flatten().all(is_peer)
                && (0.0..=1.0).contains(&sharing),
            "kinship of labels",
        )?;
        Ok(Self { forest: forest.checked(seen.len())?, seen, peers, sharing })
    }
}

/// A row for each label, at about unit variance.
fn profiles(training: &Training, seed: u64) -> Result<Matrix<f32>> {
    let (n_labels, width) = (training.n_labels(), training.n_rows().min(PROFILE));
    let table = training.outcomes.as_ref().map(|_| training.score_table(seed)).transpose()?;
    let mut sums = vec![vec![(0.0, 0.0); width]; n_labels];
    for (index, row) in training.observations.rows().enumerate() {
        let standings = match &table {
            Some(table) => {
                let values = table.means().row(index).iter().map(|&it| table.scale.forward(it));
                let level = values.clone().sum::<f64>() / n_labels as f64;
                Vec::from_iter(values.map(|value| value - level).enumerate())
            }
            None => {
                let (labels, count) =
                    ((0..n_labels).filter(|&it| row.observes(it)), row.n_observed());
                labels.map(|label| (label, row.net_wins(label) / count as f64)).collect()
            }
        };
        for (label, standing) in standings {
            let (sum, weight) = (&mut sums[label][index % width], training.weight(index));
            *sum = (sum.0 + weight * standing, sum.1 + weight);
        }
    }
    let profile = |sums: &Vec<(f64, f64)>| {
        let (sum, weight) = sums.iter().fold((0.0, 1e-30), |a, b| (a.0 + b.0, a.1 + b.1));
        Vec::from_iter(sums.iter().map(|it| if it.1 > 0.0 { it.0 / it.1 } else { sum / weight }))
    };
    let cells = Vec::from_iter(sums.iter().flat_map(profile));
    let unit = cells.iter().fold(f64::MIN_POSITIVE, |most, x| x.abs().max(most));
    Ok(Matrix::new(width, memory::collect(cells.iter().map(|x| (x / unit) as f32))?))
}

/// The slope of a score's surprise, given its row and label, on that of its peers in the row.
fn sharing(scores: &Matrix, peers: &[Mix]) -> f64 {
    let (means, mut products, mut squares) = (scores.column_means(|_| 1.0), 0.0, 0.0);
    for row in scores.rows().step_by(scores.values().len().div_ceil(1 << 20)) {
        let surprises = Vec::from_iter(row.iter().zip(&means).map(|(score, mean)| score - mean));
        let known = surprises.iter().filter(|it| !it.is_nan());
        let level = known.clone().sum::<f64>() / known.count() as f64;
        for (own, peers) in surprises.iter().zip(peers).filter(|it| !it.0.is_nan()) {
            for &(peer, share) in peers.iter().filter(|it| !surprises[it.0].is_nan()) {
                products += share * (own - level) * (surprises[peer] - level);
                squares += share * (surprises[peer] - level).powi(2);
            }
        }
    }
    // A label's peers together say about twice what one of them does.
    if squares > 0.0 { (2.0 * products / squares).clamp(0.0, MAX_SHARING) } else { 0.0 }
}
