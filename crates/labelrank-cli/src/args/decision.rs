//! Flags that ask for a decision.

use std::path::PathBuf;

use clap::Args;
use labelrank::Decision;
use labelrank::evaluation::Evaluation;

use super::distinct;

/// One decision for each new case.
#[derive(Args)]
#[command(next_help_heading = "Decisions, for a model that learned scores")]
pub struct DecisionArgs {
    /// Order by expected score, made worse by W times the expected cost
    #[arg(long, value_name = "W", allow_negative_numbers = true)]
    cost_weight: Option<f64>,
    /// Pick the best labels whose mean cost stays within B
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    pub budget: Option<f64>,
    /// Choose the K labels to run side by side, so that the best of them is as good as can be
    #[arg(long, value_name = "K")]
    portfolio: Option<usize>,
    /// The cases' or their units' results so far, laid out as in training. With scores, the label most worth trying next then leads
    #[arg(long, value_name = "FILE", help_heading = "Known cases")]
    pub observed: Option<PathBuf>,
    /// For run times: share the cutoff among labels that run one after another
    #[arg(long)]
    pub schedule: bool,
    /// The seconds of the cutoff that are gone, beside those of the runs in --observed
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, requires = "schedule")]
    pub elapsed: Option<f64>,
    /// Draw the first pick by Thompson sampling, and give its propensity to log
    #[arg(long)]
    explore: bool,
}

impl DecisionArgs {
    pub fn is_given(&self) -> bool {
        let Self { cost_weight, budget, portfolio, schedule, explore, .. } = self;
        cost_weight.or(*budget).is_some() || portfolio.is_some() || *schedule || *explore
    }

    pub fn decision(&self) -> Decision {
        let mut decision = Decision::new().schedule(self.schedule).explore(self.explore);
        decision.elapsed = self.elapsed;
        decision.cost_weight = self.cost_weight;
        decision.budget = self.budget;
        decision.portfolio = self.portfolio;
        decision
    }
}

/// The decisions to measure.
#[derive(Args)]
#[command(next_help_heading = "Decisions to measure, each beside its own baseline")]
pub struct DecisionListArgs {
    /// First picks by expected score, made worse by W times the expected cost
    #[arg(long, value_name = "W,...", value_delimiter = ',', allow_negative_numbers = true)]
    cost_weight: Vec<f64>,
    /// First picks whose mean cost is meant to stay within B
    #[arg(long, value_name = "B,...", value_delimiter = ',', allow_negative_numbers = true)]
    budget: Vec<f64>,
    /// K labels that run side by side
    #[arg(long, value_name = "K,...", value_delimiter = ',')]
    portfolio: Vec<usize>,
    /// K tries in turn, each chosen from the results so far, as by predict --observed
    #[arg(long, value_name = "K,...", value_delimiter = ',')]
    tries: Vec<usize>,
    /// For run times: labels that share the cutoff
    #[arg(long)]
    schedule: bool,
}

impl DecisionListArgs {
    pub fn add_to(&self, plan: Evaluation) -> Evaluation {
        plan.cost_weights(distinct(&self.cost_weight))
            .budgets(distinct(&self.budget))
            .portfolios(distinct(&self.portfolio))
            .tries(distinct(&self.tries))
            .schedule(self.schedule)
    }
}
