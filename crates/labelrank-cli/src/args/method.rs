//! Flags for a method's settings.

use anyhow::{Result, ensure};
use clap::Args;
use labelrank::internal::settings;
use labelrank::{
    Aggregate, Assume, Distance, Loss, Method, NeighborWeights, Objective, Options, Scale, TieBreak,
};
use serde_json::json;

use super::values::Tunable;
use super::{METHOD_HEADING, Names, choice};

#[derive(Args)]
#[command(next_help_heading = METHOD_HEADING)]
pub struct MethodArgs {
    /// Learn the sizes of the scores, or only their order [default: score for auto, if there are
    /// scores; else order]
    #[arg(long, value_parser = choice(Objective::ALL))]
    objective: Option<Objective>,
    /// Calibrate shortlists and intervals to hold the truth with this probability
    #[arg(long, value_name = "LEVEL")]
    confidence: Option<f64>,
    /// Calibrate on rows with gaps too, taking their labels to be missing at random
    #[arg(long, value_parser = choice(Assume::ALL))]
    assume: Option<Assume>,
    /// Varying features that may only lower a label's chance, such as its price
    #[arg(long, value_name = "COLS")]
    decreasing: Vec<Names>,
    /// Varying features that may only raise it
    #[arg(long, value_name = "COLS")]
    increasing: Vec<Names>,
    /// The source of every random choice
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// How numeric features are put on a common scale
    #[arg(long, value_parser = choice(Scale::ALL), default_value_t)]
    scale: Scale,
    /// Nearest neighbors, for lwd, pl, mallows and vote
    #[arg(long, value_name = "K", default_value = "auto")]
    neighbors: Tunable<usize>,
    /// How much each neighbor counts
    #[arg(long, value_name = "WEIGHTS", value_parser = choice(NeighborWeights::ALL), default_value_t)]
    neighbor_weights: NeighborWeights,
    /// What makes a training row near
    #[arg(long, value_parser = choice(Distance::ALL), default_value_t)]
    distance: Distance,
    /// The cost of a rank outside a label's interval, for lwd and ordinal
    #[arg(long, value_parser = choice(Loss::ALL), default_value_t)]
    loss: Loss,
    /// The choice among assignments of equal loss
    #[arg(long, value_name = "RULE", value_parser = choice(TieBreak::ALL), default_value_t)]
    tie_break: TieBreak,
    /// How a forest's rows become a ranking
    #[arg(long, value_parser = choice(Aggregate::ALL), default_value_t)]
    aggregate: Aggregate,
    /// Trees in a forest, where auto is 200, or down to 100 in a blend on many rows; or in boost
    #[arg(long, value_name = "N", default_value = "auto")]
    trees: Tunable<usize>,
    /// The most leaves of tree
    #[arg(long, value_name = "N", default_value = "auto")]
    leaves: Tunable<usize>,
    /// The fewest rows that a tree gives a query
    #[arg(long, value_name = "N", default_value = "auto")]
    leaf_size: Tunable<usize>,
    /// The L2 penalty of linear, additive, kernel, laplace, ordinal, pairwise and sparse; logit has none unless given
    #[arg(long, value_name = "X", default_value = "auto")]
    penalty: Tunable<f64>,
    /// The kernel's sharpness
    #[arg(long, value_name = "X", default_value = "auto")]
    gamma: Tunable<f64>,
    /// The kernel's landmarks
    #[arg(long, value_name = "N", default_value = "auto")]
    components: Tunable<usize>,
}

impl MethodArgs {
    /// The checked options of `method`.
    pub fn options(&self, method: Method) -> Result<Options> {
        let mut options = Options::new(method)
            .seed(self.seed)
            .decreasing(Names::flatten(&self.decreasing))
            .increasing(Names::flatten(&self.increasing))
            .scale(self.scale)
            .neighbor_weights(self.neighbor_weights)
            .distance(self.distance)
            .loss(self.loss)
            .tie_break(self.tie_break)
            .aggregate(self.aggregate);
        options.assume = self.assume;
        options.objective = self.objective;
        options.confidence = self.confidence;
        options.neighbors = self.neighbors.0;
        options.trees = self.trees.0;
        options.leaves = self.leaves.0;
        options.leaf_size = self.leaf_size.0;
        options.penalty = self.penalty.0;
        options.gamma = self.gamma.0;
        options.components = self.components.0;
        options.check()?;
        Ok(options)
    }
}

/// Refuses a setting that none of these methods could read. They all have the same settings.
pub fn check_settings_act(methods: &[Options]) -> Result<()> {
    let Some(given) = methods.first() else { return Ok(()) };
    let has_auto = methods.iter().any(|it| it.method == Method::Auto);
    let with = |&method: &Method| {
        let mut options = given.clone();
        options.method = method;
        options
    };
    let users = if has_auto { Method::ALL.iter().map(with).collect() } else { methods.to_vec() };
    let mut unused = unused_flags(given, users.iter());
    let has_own_scale = |it: &Options| matches!(it.method, Method::Logit | Method::Tree);
    if given.scale != Scale::default() && users.iter().all(has_own_scale) {
        unused.push(super::flag("scale"));
    }
    let names = Vec::from_iter(methods.iter().map(|it| it.method.to_string())).join(" or ");
    ensure!(
        unused.is_empty(),
        "{} cannot act on {names}; leave it out, or choose another --method",
        unused.join(" and ")
    );
    Ok(())
}

/// The flags of the settings in `given` that none of the methods of `users` reads.
pub fn unused_flags<'a>(given: &Options, users: impl Iterator<Item = &'a Options>) -> Vec<String> {
    const FOR_EVERY_METHOD: [&str; 8] = [
        "method",
        "objective",
        "assume",
        "decreasing",
        "increasing",
        "scale",
        "confidence",
        "seed",
    ];
    let (given, defaults) = (json!(given), json!(Options::default()));
    let used: Vec<&str> =
        users.flat_map(settings).map(|(name, _)| name).chain(FOR_EVERY_METHOD).collect();
    (given.as_object().into_iter().flatten())
        .filter(|&(name, value)| defaults[name] != *value && !used.contains(&name.as_str()))
        .map(|(name, _)| super::flag(name))
        .collect()
}
