//! The labels that a model ranks, in terms of those that its members were trained on.

use crate::features::Training;
use crate::forecast::{Decoder, Forecast, Need, Predictor, RankBy};
use crate::math::{Matrix, spread_evenly};

/// Labels, each with a share; the shares sum to 1.
pub(crate) type Mix = Vec<(usize, f64)>;

#[derive(Clone)]
pub(crate) struct LabelSpace {
    /// The first so many labels are those of the training set.
    pub n_trained: usize,
    /// A row for each label, if labels have features.
    pub points: Option<Matrix>,
    /// For each label: itself if training saw it often enough, and otherwise the labels that it is like.
    pub mixes: Vec<Mix>,
    /// Each new label that is like an earlier one but for its varying features, with that one; ascending.
    pub borrowers: Vec<[usize; 2]>,
}

impl LabelSpace {
    /// Every label stands for itself.
    pub fn plain(n_labels: usize, points: Option<Matrix>) -> Self {
        let mixes = (0..n_labels).map(|label| vec![(label, 1.0)]).collect();
        Self { n_trained: n_labels, points, mixes, borrowers: Vec::new() }
    }

    pub fn of(training: &Training) -> Self {
        let points = training.encoding.descriptions.as_ref().map(|it| it.points.clone());
        Self::plain(training.n_labels(), points)
    }

    #[inline]
    pub fn description(&self, label: usize) -> &[f64] {
        self.points.as_ref().map_or(&[], |points| points.row(label))
    }

    /// The label whose constant this one has: usually itself.
    #[inline]
    pub fn lender(&self, label: usize) -> usize {
        self.borrowers
            .binary_search_by_key(&label, |it| it[0])
            .map_or(label, |at| self.borrowers[at][1])
    }

    /// Gives each of the `borrowers` its lender's mix. One that has no features comes next in turn.
    pub fn lend(&mut self, borrowers: Vec<[usize; 2]>) {
        for &[label, lender] in &borrowers {
            self.mixes.resize(self.mixes.len().max(label + 1), Mix::new());
            self.mixes[label] = self.mixes[lender].clone();
        }
        self.borrowers = borrowers;
    }

    /// From a number for each trained label to one for each label.
    pub fn mix<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.mixes.iter().map(|mix| mean_of(mix, values))
    }

    /// The trained label that stands for a label in one of many draws, which has a number from 0 to 1.
    #[inline]
    pub fn stand_in(&self, label: usize, draw: f64) -> usize {
        if label < self.n_trained { label } else { self.draw_from_mix(label, draw) }
    }

    fn draw_from_mix(&self, label: usize, mut draw: f64) -> usize {
        let mix = &self.mixes[label];
        let reaches = |kin: &&(usize, f64)| {
            draw -= kin.1;
            draw < 0.0
        };
        mix.iter().find(reaches).unwrap_or(&mix[0]).0
    }

    fn is_own(&self, label: usize) -> bool {
        self.mixes[label][0].0 == label
    }

    pub fn is_plain(&self) -> bool {
        (0..self.mixes.len()).all(|label| self.is_own(label))
    }

    /// The labels that stand for themselves keep the order of `ranks`. Each other one follows as
    /// many of them as are expected to beat it.
    fn rank_among(&self, ranks: &[u16], forecast: &mut Forecast) {
        let labels = 0..self.mixes.len();
        let mut own = Vec::from_iter(labels.clone().filter(|&label| self.is_own(label)));
        own.sort_unstable_by_key(|&label| ranks[label]);
        let n_above = |label| own.iter().map(|&it| forecast.pairwise.probability(it, label)).sum();
        let mut places: Vec<f64> = labels.map(n_above).collect();
        own.iter().enumerate().for_each(|(place, &label)| places[label] = place as f64 + 0.5);
        forecast.set_utilities(places.into_iter().map(|place| -place));
    }

    /// Makes a predictor of the trained labels speak of all.
    pub fn extend<'a>(&'a self, mut inner: Predictor<'a>) -> Predictor<'a> {
        if self.is_plain() {
            return inner;
        }
        let (mut said, mut rows) = (Forecast::new(self.n_trained), Vec::new());
        let mut decoder = Decoder::default();
        Box::new(move |queries, need, forecast, emit| {
            let own_need = if need == Need::Ranks && Forecast::has_pairs(self.mixes.len()) {
                Need::Both
            } else {
                need
            };
            inner(queries, own_need, &mut said, &mut |said| {
                if own_need.pairwise() {
                    rows.clear();
                    rows.extend(said.pairwise.0.rows().flat_map(|row| self.mix(row)));
                    let against = |b: usize, kin: usize| rows[kin * self.mixes.len() + b];
                    forecast.pairwise.fill(|a, b| {
                        let terms =
                            self.mixes[a].iter().map(|&(kin, share)| share * against(b, kin));
                        terms.sum::<f64>().min(1.0)
                    });
                }
                forecast.rank_by = RankBy::Pairwise;
                if own_need == Need::Both
                    && said.rank_by != RankBy::Pairwise
                    && said.outcomes.scores.is_empty()
                {
                    self.rank_among(decoder.ranks(said), forecast);
                }
                if !said.outcomes.scores.is_empty() {
                    let (own, outcomes) = (&said.outcomes, &mut forecast.outcomes);
                    outcomes.start(self.mix(&own.scores));
                    // A mean of several labels' draws would be too sure, and perhaps no possible score.
                    for (at, (weight, draw)) in own.draws().filter(|_| need.draws()).enumerate() {
                        let of = |label| draw[self.draw_from_mix(label, spread_evenly(0.5, at))];
                        outcomes.weights.push(weight);
                        outcomes.draws.extend((0..self.mixes.len()).map(of));
                    }
                }
                emit(forecast);
            })
        })
    }
}

#[inline]
pub(crate) fn mean_of(mix: &Mix, values: &[f64]) -> f64 {
    mix.iter().map(|&(label, share)| share * values[label]).sum()
}
