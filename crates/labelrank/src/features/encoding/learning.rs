//! Learning an encoding in the way that a method asks for.

use rayon::prelude::*;

use super::curve::Sample;
use super::{Encoding, MAX_LEVELS, Range, Rule, frequent_levels};
use crate::base::{Error, Notice, Result};
use crate::data::{Column, ColumnKind, Distance, Features, Scale};
use crate::features::{Levels, Recipe};

/// The cells from which a curve is learned, and those that suffice to tell a wild one.
const CURVE_CELLS: usize = 4_000;
const REVIEWED_CELLS: usize = 64;
/// `auto` gives all categories together about this many indicators. The other levels are sparse.
const AUTO_INDICATORS: usize = 160;
/// A model's sparse coefficients, over all labels.
const SPARSE_COEFFICIENTS: usize = 2_000_000;

impl Encoding {
    /// `layout` is the order of the columns in a point, or is empty for their own. It also gives
    /// what the user should know of them. Runs in the caller's thread pool.
    pub fn by_recipe(
        features: &Features,
        rows: &[usize],
        layout: Vec<usize>,
        recipe: &Recipe,
        n_labels: usize,
    ) -> Result<(Self, Vec<Notice>)> {
        let Recipe { scale, distance, .. } = *recipe;
        check_distance(features, rows, distance)?;
        let ranges = Range::of(features, rows);
        let mut encoding = Self::learn_within(features, rows, scale, &ranges)?;
        (encoding.layout, encoding.is_distances) =
            (layout, distance == Some(Distance::Precomputed));

        let has_curves =
            scale == Scale::Quantile || scale == Scale::Standard && recipe.tames_columns;
        let stride = rows.len().div_ceil(if has_curves { CURVE_CELLS } else { REVIEWED_CELLS });
        let review = |(column, rule): (usize, &mut Rule)| {
            let Rule::Number { flag_missing, .. } = *rule else { return None };
            let cells = rows.iter().step_by(stride).map(|&row| features.row(row)[column]);
            let mut sorted = Vec::from_iter(cells.filter(|x| !x.is_nan()));
            sorted.sort_unstable_by(f64::total_cmp);
            let sample = Sample { sorted, ends: [ranges[column].min, ranges[column].max] };
            let curve = match scale {
                Scale::Quantile => sample.quantile_curve(),
                _ => has_curves.then(|| sample.robust_curve()).flatten(),
            };
            curve.into_iter().for_each(|curve| *rule = Rule::Curve { curve, flag_missing });
            (sample.is_wild() && recipe.minds_wild_cells)
                .then(|| features.columns()[column].name().to_owned())
        };
        let wild: Vec<_> =
            encoding.rules.par_iter_mut().with_min_len(64).enumerate().filter_map(review).collect();

        let cut = encoding.keep_levels(features, rows, recipe.levels);
        encoding.learn_sparse(
            features,
            rows,
            (SPARSE_COEFFICIENTS / n_labels).max(1_000),
            recipe.seed,
        )?;
        let notices = [(Notice::WildCells as fn(_) -> _, wild), (Notice::CutLevels, cut)];
        let notices = notices
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|(notice, columns)| notice(columns));
        Ok((encoding, notices.collect()))
    }

    /// Where the method reads sparse features, gives them all levels of the categories that have too
    /// many for indicators. Otherwise returns those categories.
    fn keep_levels(&mut self, features: &Features, rows: &[usize], levels: Levels) -> Vec<String> {
        let categories = Vec::from_iter(
            (0..self.columns.len()).filter(|&at| matches!(self.rules[at], Rule::Indicators)),
        );
        let mut sizes =
            Vec::from_iter(categories.iter().map(|&at| self.columns[at].levels().len()));
        sizes.sort_unstable();
        let fits = |most: &usize| {
            sizes.iter().map(|size| size.min(most)).sum::<usize>() <= AUTO_INDICATORS
        };
        let most = match levels {
            Levels::Rationed => (2..=MAX_LEVELS).rev().find(fits).unwrap_or(2),
            _ => MAX_LEVELS,
        };
        let mut cut = Vec::new();
        for at in categories {
            let (column, codes) =
                (&features.columns()[at], || rows.iter().map(|&row| features.row(row)[at]));
            if column.levels().len() <= most {
                continue;
            }
            let all = frequent_levels(column.levels(), codes(), usize::MAX);
            if all.len() > most && matches!(levels, Levels::Rationed | Levels::Sparse) {
                let dense = frequent_levels(column.levels(), codes(), most);
                let dense =
                    dense.iter().filter_map(|level| all.binary_search(level).ok()).collect();
                (self.rules[at], self.columns[at]) =
                    (Rule::Levels { dense }, Column::category(column.name(), all));
            } else if all.len() > most && levels == Levels::Cut {
                cut.push(column.name().to_owned());
            }
        }
        cut
    }
}

fn check_distance(features: &Features, rows: &[usize], distance: Option<Distance>) -> Result<()> {
    let Some(distance @ (Distance::Jaccard | Distance::Precomputed)) = distance else {
        return Ok(());
    };
    let (columns, is_given) = (features.columns(), distance == Distance::Precomputed);
    let are_numbers = columns.iter().all(|column| column.kind() == ColumnKind::Number);
    if is_given && !(are_numbers && columns.len() == features.n_rows()) {
        let shape = format!("{} rows of {} features", features.n_rows(), columns.len());
        let cause =
            format!("precomputed needs a number for each two training rows, but there are {shape}");
        return Err(Error::option("distance", cause));
    }
    if columns.iter().any(|column| column.kind() == ColumnKind::Molecule) {
        let cause = format!(
            "{distance} takes no molecules; the default distance already goes by their Tanimoto likeness"
        );
        return Err(Error::option("distance", cause));
    }
    if features.sparse().is_some() || columns.iter().any(|column| column.kind() == ColumnKind::Text)
    {
        return Err(Error::option(
            "distance",
            format!("{distance} takes no text or sparse features"),
        ));
    }
    for &row in rows {
        if let Some(at) = features.row(row).iter().position(|&x| x < 0.0 || is_given && x.is_nan())
        {
            let cause = format!("the distance {distance} needs numbers from 0 up");
            return Err(Error::row(row, Some(columns[at].name()), cause));
        }
    }
    Ok(())
}
