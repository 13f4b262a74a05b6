//! What each feature is worth in the units of a price.

use labelrank::Willingness;
use serde_json::{Value, json};

use crate::terminal::{Page, Table, amount};

pub fn add_json(document: &mut Value, found: &Willingness) {
    document["price"] = json!(found.price);
    document["price_doubt"] = json!(found.doubt);
    document["willingness_to_pay"] = json!(found.payments);
}

pub fn add(page: &mut Page, found: &Willingness) {
    if found.doubt.is_some() {
        return page.text(&found.doubt);
    }
    let has_spread = found.payments.iter().any(|it| it.spread.is_some());
    let header = [
        "feature",
        "label",
        if has_spread { "median" } else { "estimate" },
        "95% interval",
        "spread",
        "middle half of people",
    ];
    let mut table = Table::new(&header[..if has_spread { 6 } else { 4 }]).numbers(2..);
    let range = |ends: [f64; 2]| ends.map(amount).join(" to ");
    for it in &found.payments {
        let interval = it.low.zip(it.high).map(|ends| range(ends.into()));
        let cells = [
            it.feature.clone(),
            it.label.clone().unwrap_or_default(),
            amount(it.estimate),
            interval.unwrap_or_default(),
        ];
        table.row(cells.into_iter().chain(it.spread.map(amount)).chain(it.quartiles.map(range)));
    }
    page.titled(
        &format!("Willingness to pay for one more unit, in the units of {}", found.price),
        table,
    );
}
