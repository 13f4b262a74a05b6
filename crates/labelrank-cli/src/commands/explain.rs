//! `labelrank explain`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use labelrank::{Explanation, Labels, MemberExplanation, Pairwise, Runtime, TrainingRow};
use labelrank_io::{Batch, Queries, format_order};
use serde_json::json;

use crate::args::{Mode, QueryArgs};
use crate::terminal::{self, Page, Table, amount, counted, percent};

/// Tables of labels show only this many of the leading ones; JSON has all.
const MAX_LABELS_SHOWN: usize = 10;
const MAX_CALLS_SHOWN: usize = 3;
const BATCH_CELLS: usize = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  labelrank explain model.lrk new.csv --row 3";

/// Show what produced one prediction
#[derive(Args)]
#[command(before_help = EXAMPLES)]
pub struct Explain {
    /// A model saved by fit
    model: PathBuf,
    #[arg(help = super::DATA)]
    data: PathBuf,
    /// The case to explain, counted from 1 as in the output of predict
    #[arg(long, value_name = "N", default_value = "1")]
    row: NonZeroUsize,
    /// How many of the training rows that weighed most to show; JSON has all
    #[arg(long, value_name = "N", default_value_t = 10)]
    show: usize,
    /// The case's or its unit's results so far, laid out as in training
    #[arg(long, value_name = "FILE")]
    observed: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: QueryArgs,
}

impl Explain {
    pub fn run(self, runtime: &Runtime) -> Result<()> {
        let model =
            self.table.load_model(&self.model, &self.data, self.observed.as_deref(), runtime)?;
        let mut queries =
            self.table.open(&self.data, &model, self.observed.as_deref(), Mode::Plain)?;
        let batch = self.seek(&mut queries, BATCH_CELLS / (model.columns().len() + 1))?;
        terminal::notices(queries.notices());
        let last = batch.features.n_rows() - 1;
        let mut explanation =
            model.explain_given(&batch.features, last, batch.observed.as_ref(), runtime)?;
        // The command counts rows from 1 everywhere, as --row does.
        let neighbors = explanation.members.iter_mut().flat_map(|member| &mut member.neighbors);
        neighbors.for_each(|neighbor| neighbor.row += 1);
        let id = batch.ids.as_ref().map(|ids| &ids[last]);
        if self.json {
            #[derive(serde::Serialize)]
            struct Document<'a> {
                #[serde(flatten)]
                case: serde_json::Value,
                #[serde(flatten)]
                explanation: &'a Explanation,
            }
            let case = json!({"row": self.row, "id": id});
            return terminal::print_json(&Document { case, explanation: &explanation });
        }
        let case =
            format!("Row {}{}", self.row, id.map(|id| format!(" ({id})")).unwrap_or_default());
        View { labels: model.labels(), max_rows: self.show }.page(&case, &explanation).print()
    }

    /// The batch that ends with the wanted case.
    fn seek(&self, queries: &mut Queries, max_rows: usize) -> Result<Batch> {
        let mut n_read = 0;
        while let Some(batch) = queries.next_batch(max_rows.min(self.row.get() - n_read))? {
            n_read += batch.features.n_rows();
            if n_read == self.row.get() {
                return Ok(batch);
            }
        }
        bail!("--row {}: {} has {}", self.row, self.data.display(), counted(n_read, "row"))
    }
}

struct View<'a> {
    labels: &'a Labels,
    max_rows: usize,
}

impl View<'_> {
    fn indices(&self, names: &[String]) -> Vec<usize> {
        names.iter().filter_map(|name| self.labels.index_of(name)).collect()
    }

    fn order(&self, names: &[String]) -> String {
        format_order(self.labels, &self.indices(names))
    }

    fn page(&self, case: &str, explanation: &Explanation) -> Page {
        let mut page = Page::about(self.labels.names());
        let shortlist =
            explanation.shortlist.iter().map(|names| format!("Shortlist: {}", self.order(names)));
        page.text(
            [format!("{case}: {}", self.order(&explanation.order))].into_iter().chain(shortlist),
        );
        page.table(self.expectations(explanation));

        if explanation.n_results > 0 {
            page.text([format!(
                "This follows {} of its own.",
                counted(explanation.n_results, "result")
            )]);
        }
        if !explanation.tastes.is_empty() {
            let mut tastes =
                Table::new(["taste", "its own", "spread", "of all units"]).numbers(1..);
            explanation.tastes.iter().for_each(|it| {
                tastes.row(
                    [it.name.clone()].into_iter().chain([it.mean, it.spread, it.usual].map(amount)),
                )
            });
            page.titled("Its tastes", tastes);
        }
        if !explanation.conditions.is_empty() {
            page.text([format!("Its leaf: {}", explanation.conditions.join(", and "))]);
        }

        if let Some((pick, first)) = explanation.order.first().zip(explanation.words.first()) {
            let measure =
                if first.effect.is_some() { format!("effect on {pick}") } else { "weight".into() };
            let mut words = Table::new(["column", "words", &measure]).numbers([2]);
            for word in &explanation.words {
                words.row([&word.column, &word.word, &amount(word.effect.unwrap_or(word.weight))]);
            }
            page.titled("Words that mattered most", words);
        }

        let mut calls = Table::new(["above", "below", "probability"]).numbers([2]);
        for call in explanation.closest_calls.iter().take(MAX_CALLS_SHOWN) {
            calls.row([&call.winner, &call.loser, &percent(call.probability)]);
        }
        page.titled("Closest calls", calls);

        match &explanation.members[..] {
            [MemberExplanation { costs: Some(costs), order, .. }] => page.titled(
                "Cost of each rank for each label; * marks the assignment of least cost",
                self.costs(costs, order),
            ),
            _ => page.titled(
                "Probability that the label of a row beats that of a column",
                self.pairwise(&explanation.pairwise, &explanation.order),
            ),
        }
        if explanation.members.len() > 1 {
            let mut members = Table::new(["member", "weight", "vote"]).numbers([1]);
            for member in &explanation.members {
                members.row([
                    member.method.to_string(),
                    percent(member.weight),
                    self.order(&member.order),
                ]);
            }
            page.titled("Members of the blend", members);
        }
        for member in explanation.members.iter().filter(|member| {
            !member.neighbors.is_empty() && self.max_rows > 0 && !explanation.order.is_empty()
        }) {
            let (method, all) = (member.method, member.neighbors.len());
            let title = format!(
                "Training rows that weighed most in {method} ({} of {all})",
                all.min(self.max_rows)
            );
            page.titled(&title, self.neighbors(&member.neighbors, &explanation.order));
        }
        if self.labels.count() > MAX_LABELS_SHOWN {
            page.text([format!(
                "Tables show the {MAX_LABELS_SHOWN} leading labels; --json has all."
            )]);
        }
        page
    }

    /// What is expected of each leading label.
    fn expectations(&self, explanation: &Explanation) -> Table {
        let Explanation { scores, costs, intervals, .. } = explanation;
        let amounts = |values: &Vec<f64>| Vec::from_iter(values.iter().copied().map(amount));
        let ends = |end: usize| {
            intervals.as_ref().map(|all| all.iter().map(|ranks| ranks[end].to_string()).collect())
        };
        let columns = [
            ("label", Some(self.labels.names().to_vec())),
            ("chance to be best", Some(explanation.p_first.iter().copied().map(percent).collect())),
            ("expected score", scores.as_ref().map(amounts)),
            ("expected cost", costs.as_ref().map(amounts)),
            ("best rank", ends(0)),
            ("worst rank", ends(1)),
        ];
        let columns = columns.into_iter().filter_map(|(name, cells)| Some((name, cells?)));
        let (header, columns): (Vec<_>, Vec<_>) = columns.unzip();
        let mut table = Table::new(header).numbers(1..);
        for label in self.indices(&explanation.order).into_iter().take(MAX_LABELS_SHOWN) {
            table.row(columns.iter().map(|cells| &cells[label]));
        }
        table
    }

    /// A table with a row and a column for each leading label; `cell` takes their places.
    fn square(
        &self,
        order: &[usize],
        heading: impl Fn(usize) -> String,
        cell: impl Fn(usize, usize) -> String,
    ) -> Table {
        let places = 0..order.len().min(MAX_LABELS_SHOWN);
        let mut table =
            Table::new([String::new()].into_iter().chain(places.clone().map(heading))).numbers(1..);
        for row in places.clone() {
            let cells = places.clone().map(|column| cell(row, column));
            table.row([self.labels.names()[order[row]].clone()].into_iter().chain(cells));
        }
        table
    }

    fn costs(&self, costs: &[Vec<f64>], order: &[String]) -> Table {
        let order = self.indices(order);
        let cell = |row: usize, rank: usize| {
            format!("{}{}", if row == rank { "*" } else { "" }, amount(costs[order[row]][rank]))
        };
        self.square(&order, |place| format!("rank {}", place + 1), cell)
    }

    fn pairwise(&self, pairwise: &Pairwise, names: &[String]) -> Table {
        let order = self.indices(names);
        let cell = |row: usize, column: usize| match row == column {
            true => String::new(),
            false => format!("{:.2}", pairwise.probability(order[row], order[column])),
        };
        self.square(&order, |place| names[place].clone(), cell)
    }

    fn neighbors(&self, rows: &[TrainingRow], order: &[String]) -> Table {
        let pick = self.indices(order)[0];
        let score = rows[0].scores.as_ref().map(|_| format!("score of {}", order[0]));
        let total: f64 = rows.iter().map(|row| row.weight).sum();
        let (id, distance) =
            (rows[0].id.as_ref().map(|_| "id"), rows[0].distance.map(|_| "distance"));
        let header: Vec<&str> =
            [Some("row"), id, Some("weight"), distance, score.as_deref(), Some("ranking")]
                .into_iter()
                .flatten()
                .collect();
        let mut table = Table::new(&header).numbers(0..header.len() - 1);
        for row in rows.iter().take(self.max_rows) {
            let class = |names: &Vec<String>| {
                let spelled = self
                    .indices(names)
                    .into_iter()
                    .map(|label| format_order(self.labels, &[label]));
                spelled.collect::<Vec<_>>().join("=")
            };
            let chains = row
                .ranking
                .iter()
                .map(|chain| chain.iter().map(class).collect::<Vec<_>>().join(">"));
            let cells = [
                Some(row.row.to_string()),
                row.id.clone(),
                Some(percent(row.weight / total)),
                row.distance.map(amount),
                row.scores.as_ref().map(|scores| {
                    scores.get(pick).copied().flatten().map(amount).unwrap_or_default()
                }),
                Some(chains.collect::<Vec<_>>().join(", ")),
            ];
            table.row(cells.into_iter().flatten());
        }
        table
    }
}
