//! Writing rankings so that they read back the same.

use std::borrow::Cow;

use labelrank::{Labels, Observation, Shape};

use super::grammar::OPERATORS;
use crate::cell::{Missing, text};

/// The name as it stands in a ranking.
fn spelled(name: &str) -> Cow<'_, str> {
    let is_plain = !name.contains(OPERATORS)
        && !name.starts_with(['"', '\''])
        && text::trim(name) == name
        && !Missing::default().contains(name);
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")).into() }
}

fn joined(labels: &Labels, members: &[usize], operator: &str) -> String {
    let mut text = String::new();
    for (place, &label) in members.iter().enumerate() {
        text.extend([if place > 0 { operator } else { "" }, &spelled(&labels.names()[label])]);
    }
    text
}

/// Writes some or all labels, best first, as `a>b>c`. Panics if one is not in `labels`.
pub fn format_order(labels: &Labels, order: &[usize]) -> String {
    joined(labels, order, ">")
}

/// Writes an order as `a>b=c`, given a rank for each of the `labels`.
pub fn format_ties(labels: &Labels, order: &[usize], ranks: &[u16]) -> String {
    let classes = order.chunk_by(|&a, &b| ranks[a] == ranks[b]);
    Vec::from_iter(classes.map(|class| {
        let mut class = class.to_vec();
        class.sort_unstable();
        joined(labels, &class, "=")
    }))
    .join(">")
}

/// Writes what a row observes, as `a>b=c` or `a>b, c>d`. Panics if it has more labels than
/// `labels`.
///
/// A top-k row is written as its list, so read it back with [`labelrank::Unranked::Last`].
pub fn format_observation(labels: &Labels, observation: Observation<'_>) -> String {
    let class = |members: &Vec<usize>| joined(labels, members, "=");
    if let Some(mut classes) = observation.classes() {
        if observation.shape() == Shape::Top {
            classes.pop();
        }
        return classes.iter().map(class).collect::<Vec<_>>().join(">");
    }

    let mut classes: Vec<Vec<usize>> = Vec::new();
    for label in (0..observation.n_labels()).filter(|&label| observation.observes(label)) {
        match classes.iter_mut().find(|members| observation.ties(members[0], label)) {
            Some(members) => members.push(label),
            None => classes.push(vec![label]),
        }
    }
    // In this order, a class comes after all that beat it.
    classes.sort_by_key(|members| *observation.interval(members[0]).start());
    let mut chains = Vec::new();
    for winner in &classes {
        // Only the pairs that do not follow from others.
        let mut direct: Vec<&Vec<usize>> = Vec::new();
        for loser in classes.iter().filter(|loser| observation.beats(winner[0], loser[0])) {
            if !direct.iter().any(|between| observation.beats(between[0], loser[0])) {
                direct.push(loser);
            }
        }
        if direct.is_empty() && *observation.interval(winner[0]).start() == 1 {
            chains.push(class(winner));
        }
        chains.extend(direct.iter().map(|loser| format!("{}>{}", class(winner), class(loser))));
    }
    // Lone labels between commas would be taken for a mistyped order.
    let is_lone = |class: &Vec<usize>| class.len() == 1;
    let says_nothing = observation.shape() == Shape::Unusable && classes.iter().all(is_lone);
    chains.join(if says_nothing { "|" } else { ", " })
}
