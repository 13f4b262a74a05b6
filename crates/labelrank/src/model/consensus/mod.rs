//! The one ranking that best sums up a table of rankings.

mod agreement;
mod differences;
mod groups;
mod worths;

pub use self::agreement::Agreement;
pub use self::groups::{Group, Grouping, Groups};
pub use self::worths::{MAX_WORTH_LABELS, Worth, Worths, worths};
use crate::base::{Result, Runtime, memory};
use crate::data::{Dataset, Order, Shape};
use crate::features::Usable;
use crate::forecast::{Decoder, Pairwise};
use crate::math::optimal_order;
use crate::parts::{Tally, standings};

/// One order for all rows. For complete rankings it agrees with the most observed pairs (Kemeny's
/// rule). That rule would favor labels that met weak rivals, so for partial rows it follows the worths.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Consensus {
    /// The labels, best first. Among equally good orders, mean rank decides.
    pub order: Order,
    /// The weighted share of the observed pairs that the order agrees with.
    pub agreement: f64,
    /// Whether it is proven that no order agrees with more, as it can be with up to 18 labels.
    pub is_exact: bool,
    /// Whether the order is that of the [`worths`], or with too many labels for those, of ratings.
    pub follows_worths: bool,
    /// How often each label beat each other; estimated through others where no row compares them.
    pub pairwise: Pairwise,
    /// For each label and each other: the cases that order the two, with weights whose mean is 1.
    pub n_compared: Vec<Vec<f64>>,
}

/// Sums up the observations, with their weights. Features are ignored.
pub fn consensus(data: &Dataset, runtime: &Runtime) -> Result<Consensus> {
    runtime.install(|| {
        let usable = Usable::new(data, data.observations(), memory::collect(0..data.n_rows())?)?;
        let (rows, weights) =
            (&data.observations().try_select(&usable.rows)?, usable.weights.as_deref());
        let tally = Tally::of(rows, weights, runtime)?;
        let standings = standings(rows, weights, &tally)?;
        let mut order = Order::from_ranks(Decoder::default().by_utility(&standings)).0;
        let by_standing = order.clone();
        let mut is_exact = optimal_order(
            &mut order,
            |a, b| tally.wins(a, b) - tally.wins(b, a),
            1e-12 * rows.n_rows() as f64,
        );

        let agreement_of = |order: &[usize]| {
            let pairs = order
                .iter()
                .enumerate()
                .flat_map(|(place, &a)| order[place + 1..].iter().map(move |&b| (a, b)));
            pairs.clone().map(|(a, b)| tally.wins(a, b)).sum::<f64>()
                / pairs.map(|(a, b)| tally.votes(a, b)).sum::<f64>()
        };
        let follows_worths =
            rows.rows().any(|row| !matches!(row.shape(), Shape::Complete | Shape::Tied));
        if follows_worths {
            let most = agreement_of(&std::mem::replace(&mut order, by_standing));
            if order.len() <= MAX_WORTH_LABELS {
                // Equal worths differ by the fit's tolerance.
                let worths = worths::log_worths(data, runtime)?;
                order.sort_by_key(|&label| (-1e6 * worths[label]).round() as i64);
            }
            is_exact &= agreement_of(&order) >= most - 1e-12;
        }
        let agreement = agreement_of(&order);
        let (labels, count) = (0..order.len(), usable.rows.len() as f64);
        let mean_weight = usable.rows.iter().map(|&row| data.count(row) / count).sum::<f64>();
        // Whole counts stay whole, though the tally's weights were divided by their mean.
        let votes = |a: usize, b: usize| f64::from((mean_weight * tally.votes(a, b)) as f32);
        memory::require_for::<f64>(order.len().pow(2))?;
        let n_compared =
            labels.clone().map(|a| labels.clone().map(|b| votes(a, b)).collect()).collect();
        Ok(Consensus {
            order: Order(order),
            agreement,
            is_exact,
            follows_worths,
            pairwise: tally.shares()?,
            n_compared,
        })
    })
}
