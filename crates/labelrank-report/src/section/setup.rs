//! The plan and the options that reproduce the report.

use labelrank::Options;
use labelrank::evaluation::{Folds, HoldOut};
use serde_json::Value;

use crate::lineup::Lineup;
use crate::number::{self, counted};

pub struct Setup {
    /// How the rows were split, in a few words.
    pub protocol: String,
    pub facts: Vec<(&'static str, String)>,
    /// Each method's name, and its settings that are not the defaults.
    pub methods: Vec<(String, Vec<String>)>,
    pub defaults: Vec<String>,
}

impl Setup {
    pub fn new(lineup: &Lineup) -> Self {
        let (report, plan) = (lineup.report, &lineup.report.evaluation);
        let n_folds = number::whole(report.n_folds);
        let mut protocol = match plan.folds {
            _ if plan.hold_out == HoldOut::Labels => format!("{n_folds} folds of unseen labels"),
            _ if !report.is_cross_validation() => "separate training data".to_owned(),
            Folds::Given(_) => format!("cross-validation on {n_folds} given folds"),
            Folds::LeaveOneOut => format!("leave-one-out cross-validation in {n_folds} folds"),
            _ => format!("{n_folds}-fold cross-validation"),
        };
        if plan.hold_out != HoldOut::Labels
            && report.is_cross_validation()
            && report.data.n_groups.is_some()
        {
            protocol += " by group";
        }
        if plan.repeats > 1 {
            protocol += &format!(", {}", counted(plan.repeats, "repeat"));
        }

        let shares: Vec<String> = lineup.shares.iter().copied().map(number::share).collect();
        let deleted = match lineup.main_condition() {
            Some(_) => format!("{}, {}", shares.join(", "), lineup.manner()),
            None => "none".to_owned(),
        };
        let facts = vec![
            ("Protocol", protocol.clone()),
            ("Training labels deleted", deleted),
            ("Seed", plan.seed.to_string()),
            ("Version", concat!("labelrank ", env!("CARGO_PKG_VERSION")).to_owned()),
        ];

        let defaults = settings(&Options::default());
        let methods = lineup.entries.iter().filter_map(|entry| {
            let mut changed = settings(entry.options?);
            changed.retain(|setting| !defaults.contains(setting));
            Some((entry.name.clone(), changed))
        });
        Self { protocol, facts, methods: methods.collect(), defaults }
    }
}

/// Each setting that has a value, as `name=value`. Going through the serialized form means that a
/// new option cannot be forgotten here.
fn settings(options: &Options) -> Vec<String> {
    let Ok(Value::Object(fields)) = serde_json::to_value(options) else { return Vec::new() };
    let setting = |(name, value): (String, Value)| match value {
        _ if name == "method" => None,
        Value::Null => None,
        Value::String(text) => Some(format!("{name}={text}")),
        number => Some(format!("{name}={number}")),
    };
    fields.into_iter().filter_map(setting).collect()
}
